# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # How feature selection works
#
# **Why would a model do better with fewer columns, and how do we choose which to keep?**
#
# <!-- export: theory-answer -->
#
# *Aims:* tell irrelevant from redundant features, compute the information measures, and follow eight
# filter methods by hand. *Prerequisites:* basic probability, and what a classifier is. *Time:* 90 minutes.

# %% tags=["parameters"]
from fslib.book import Seed, Several

seed: Seed = 0  # Seeds the generated data
repeats: Several = 30  # Times each experiment is repeated

# %%
from fslib.book import examples, mark, plots, say, series, show, table, when, widget

# %% [markdown]
# ## Two kinds of useless column
#
# A {term}`feature` is a column that a model may use, and the *class* is what it is asked to predict.
# A feature is **irrelevant** if it says nothing about the class, alone or in any company. It is
# **redundant** if what it says is already said by others. We start with two useful columns, add more and
# more of each kind, and watch what happens in {numref}`fig-useless`. The classifier is KNN, which gives a
# new row the class of the known rows nearest to it.

# %% tags=["lesson"]
import numpy as np
import pandas as pd
from sklearn.neighbors import KNeighborsClassifier

import fslib

rng = np.random.default_rng(seed)

# %% tags=["lesson"]
trials = []
for _ in range(repeats):
    y = np.arange(400) % 2
    useful = rng.normal(size=(400, 2)) + 1.5 * y[:, None]
    noise = rng.normal(size=(400, 64))
    copies = np.tile(useful, 32) + 0.1 * noise
    for kind, more in ("irrelevant", noise), ("redundant", copies):
        for added in 0, 2, 4, 8, 16, 32, 64:
            X = np.hstack([useful, more[:, :added]])
            knn = KNeighborsClassifier().fit(X[:100], y[:100])
            trials.append((kind, added, knn.score(X[100:], y[100:])))

useless = pd.DataFrame(trials, columns=["kind", "added", "accuracy"])
accuracy = useless.pivot_table("accuracy", "kind", "added")
accuracy.round(2)

# %%
show(
    plots.useless(useful[:, 0], {"irrelevant": noise[:, 0], "redundant": copies[:, 0]}, y, useless),
    "Left and middle: the vertical axis adds nothing in either case. Right: what adding such columns "
    "costs; bands hold the middle half of the repeats.",
    "Two scatter plots of two classes, and accuracy against the number of irrelevant or redundant columns.",
    name="useless",
)
most_added = accuracy.columns[-1]
clean = accuracy.loc["irrelevant"].iloc[0]
noisy = accuracy.loc["irrelevant", most_added]
say(
    f"With the two useful columns, accuracy is {clean:.0%}. With {most_added} irrelevant ones added it is "
    f"{noisy:.0%}, and with as many redundant ones {accuracy.loc['redundant', most_added]:.0%}.",
    "Noise enters every distance. A copy only repeats a difference that was there, so its main cost is "
    "time and storage.",
)

# %% [markdown]
# ## The curse of dimensionality, and peaking
#
# In many dimensions all points are about equally far apart, so "nearest" loses its meaning. And even a
# *useful* column has a price, because the model must estimate something more from the same rows. Below,
# column $j$ separates the classes by $2/j$ standard deviations. Each one helps an ideal classifier. A real
# one improves at first and then declines, which is called **peaking**. {numref}`fig-peaking` shows both
# effects, with a linear classifier (LDA).

# %%
from scipy.spatial.distance import pdist

spreads = []
for _ in range(repeats):
    for dimensions in 2, 4, 8, 16, 32, 64, 128, 256:
        distances = pdist(rng.random((60, dimensions)))
        spreads.append((dimensions, distances.std() / distances.mean()))
contrast = pd.DataFrame(spreads, columns=["dimensions", "spread"])

# %% tags=["lesson"]
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

trials = []
for _ in range(repeats):
    y = np.arange(1400) % 2
    X = rng.normal(size=(1400, 36)) + y[:, None] * 2 / np.arange(1, 37)
    for rows in 40, 400:
        for columns in 1, 2, 3, 5, 8, 12, 18, 26, 36:
            lda = LinearDiscriminantAnalysis().fit(X[:rows, :columns], y[:rows])
            trials.append((rows, columns, lda.score(X[400:, :columns], y[400:])))

peaking = pd.DataFrame(trials, columns=["rows", "columns", "accuracy"])
curves = peaking.pivot_table("accuracy", "rows", "columns")
curves.round(2)

# %%
show(
    plots.peaking(contrast, peaking),
    "Left: distances between random points grow alike. Right: look for the peak of each curve, and for "
    "how more rows soften the fall.",
    "The relative spread of distances falls with dimension; accuracy against columns for a small and a "
    "large training set.",
    name="peaking",
)
few = curves.iloc[0]
say(
    f"With {few.name} rows, accuracy peaks at {few.max():.0%} on {few.idxmax()} columns, and is "
    f"{few.iloc[-1]:.0%} on all {few.index[-1]}. With {curves.index[-1]} rows the peak is at "
    f"{curves.iloc[-1].idxmax()} columns."
)

# %% [markdown]
# ## Selection against extraction
#
# **Extraction**, such as principal component analysis (PCA), builds a few new features from all the old
# ones. **Selection** keeps a few of the old ones as they are. Only selection spares you from measuring the
# rest, and only its features keep their names. In {numref}`fig-extraction`, both reduce a table of
# wines to two dimensions.

# %% tags=["lesson"]
from sklearn.datasets import load_wine
from sklearn.decomposition import PCA
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

wine, cultivar = load_wine(return_X_y=True, as_frame=True)
reducers = {"JMI": fslib.JMI(2), "PCA": PCA(2)}  # JMI is a method of selection
reached = {}
for name, reducer in reducers.items():
    model = make_pipeline(StandardScaler(), reducer, LinearDiscriminantAnalysis())
    reached[name] = cross_val_score(model, wine, cultivar).mean()
    print(f"{name}: {reached[name]:.0%}")

# %%
reduced = {}
for name, reducer in reducers.items():
    reducing = make_pipeline(StandardScaler(), reducer).set_output(transform="pandas")
    reduced[name] = reducing.fit_transform(wine, cultivar)
show(
    plots.extraction(reduced, cultivar, reached),
    f"Selection (left) needs two measurements of a new wine; extraction (right) needs all {wine.shape[1]}. "
    "Axes are in standard deviations of the inputs.",
    "The three wine cultivars on two selected columns, and on two principal components.",
    name="extraction",
)
say(
    when(
        reached["JMI"] < reached["PCA"],
        "Using every column makes extraction the more accurate here, by "
        f"{100 * (reached['PCA'] - reached['JMI']):.0f} points. That is the price of measuring less.",
    )
)

# %% [markdown]
# ## A map of the methods
#
# Three questions place a method.
#
# - **Supervision.** Does it use the labels? Supervised methods do, unsupervised ones look only at the shape
#   of the data, and semi-supervised ones have labels for some rows.
# - **Strategy.** A *filter* scores columns without a model. A *wrapper* trains a model on each candidate
#   subset. An *embedded* method is a model that drops columns as it learns. [The search
#   chapter](search.ipynb) compares the three.
# - **Criterion.** What makes a column good: a statistic, information, preserving which rows are similar, or
#   a weight in a *sparse* model, one that sets most weights to zero?
#
# Njoku's thesis {cite:p}`njoku2021` studies eight {term}`filters <filter>`, and this chapter takes them in
# turn. {cite:t}`guyon2003` and {cite:t}`li2017` survey many more.
#
# | Method | Criterion | Uses labels | Penalises redundancy |
# | --- | --- | --- | --- |
# | Gini | statistical | yes | no |
# | CFS | statistical | yes | yes |
# | mRMR | information | yes | yes |
# | JMI | information | yes | yes |
# | CMIM | information | yes | yes |
# | ReliefF | similarity | yes | no |
# | SPEC | similarity | no | no |
# | RFS | sparse learning | yes | indirectly |
#
# ## Measuring information
#
# Most examples use this table. The class $Y$ is 1 when A is 1 and at least one of B and C is. The
# column "copy" repeats A.

# %% tags=["lesson"]
A = [0, 0, 0, 0, 1, 1, 1, 1]
B = [0, 0, 1, 1, 0, 0, 1, 1]
C = [0, 1, 0, 1, 0, 1, 0, 1]
X8 = pd.DataFrame({"A": A, "copy": A, "B": B, "C": C})
y8 = X8.A & (X8.B | X8.C)
X8.assign(Y=y8)

# %% [markdown]
# **Entropy** is the uncertainty of a variable, in bits. **Conditional entropy** is what remains of it once
# another is known, and **mutual information** is the part that went away.
#
# $$H(Y) = -\sum_y p(y) \log_2 p(y)$$
#
# $$H(Y \mid X) = \sum_x p(x)\, H(Y \mid X = x)$$
#
# $$I(X;Y) = H(Y) - H(Y \mid X)$$
#
# **Conditional mutual information** is what $X$ adds when $Z$ is known already. **Symmetric uncertainty**
# rescales mutual information to run from 0 to 1, which takes away some of the advantage of many values.
#
# $$I(Y;X \mid Z) = H(Y \mid Z) - H(Y \mid X, Z)$$
#
# $$SU(X,Y) = \frac{2\, I(X;Y)}{H(X) + H(Y)}$$
#
# By hand: three rows of eight have $Y = 1$, so $H(Y) = \frac38 \log_2 \frac83 + \frac58 \log_2 \frac85$.
# Where A is 0 the class is certain, and where A is 1 it splits three to one, so
# $H(Y \mid A) = \frac12 (\frac34 \log_2 \frac43 + \frac14 \log_2 4)$.

# %% tags=["lesson"]
print(f"H(Y)           = {fslib.entropy(y8):.3f}")
print(f"H(Y | A)       = {fslib.conditional_entropy(y8, X8.A):.3f}")
print(f"I(A; Y)        = {fslib.mutual_information(X8.A, y8):.3f}")
print(f"SU(A, Y)       = {fslib.symmetric_uncertainty(X8.A, y8):.3f}")
print(f"I(Y; B | A)    = {fslib.conditional_mutual_information(y8, X8.B, X8.A):.3f}")
print(f"I(Y; copy | A) = {fslib.conditional_mutual_information(y8, X8['copy'], X8.A):.3f}")

# %% [markdown]
# These measures need discrete values. fslib's counting methods first cut each column into ten bins of equal
# width; [the datasets chapter](datasets.ipynb) shows what that choice does.
#
# ## Two traps
#
# **Equal widths trust the extremes.** One slip of the keyboard stretches the range, and every other row
# falls into the same bin. Bins with equal numbers of *rows* depend only on the order of the values.
#
# **Counting rewards many values.** In a small sample no column splits the classes quite evenly, so even
# noise has some information, and more bins give it more. The remedy is to subtract what the column would
# score with the labels in a random order. That is called *correcting for chance*.
#
# Asked as `fslib.JMI(robust=True)`, a method applies both remedies. By default it only clips outliers, which
# disarms the first trap, and with `clip_outliers=False` it is the textbook's.
# Here is the first trap, with a strong column and one mistyped value in it.

# %% tags=["lesson"]
strong = np.random.default_rng(seed).normal(2 * (np.arange(200) % 2))[:, None]
print("rows in each bin:", np.bincount(fslib.discretize(strong).ravel()))
strong[0] = 99999
print("after one slip:  ", np.bincount(fslib.discretize(strong).ravel()))

# %% [markdown]
# {numref}`table-traps` shows what both traps do to a ranking. Its tables have 200 rows, such a strong column,
# a weak yes/no column, and 20 columns of noise. The middle row comes from a second ranking,
# after the slip.


# %%
def order(selector, X, y=None):
    return list(X.columns[selector.fit(X, y).order_])


def places(options):
    y = np.arange(200) % 2
    X = pd.DataFrame(rng.normal(size=(200, 20))).add_prefix("noise ")
    X["strong"] = rng.normal(2 * y)
    X["yes/no"] = rng.random(200) < 0.35 + 0.3 * y
    slipped = X.assign(strong=X["strong"].mask(X.index == 0, 99999))
    before = order(fslib.JMI(22, **options), X, y)
    after = order(fslib.JMI(22, **options), slipped, y)
    return before.index("strong"), after.index("strong"), before.index("yes/no")


forms = {"textbook": {"clip_outliers": False}, "default": {}, "robust": {"robust": True}}
traps = {
    name: 1 + np.median([places(options) for _ in range(repeats)], axis=0) for name, options in forms.items()
}
table(
    pd.DataFrame(traps, ["strong", "strong, with one 99999", "yes/no"]).rename_axis("column"),
    f"Each column's place among 22 in the ranking of JMI, a method that counts: the median over {repeats} "
    "tables. 1 is best.",
    "g",
    name="traps",
)
say(
    when(
        traps["textbook"][1:].min() > 18 > 5 > max(traps["robust"].max(), traps["default"][1]),
        "In the textbook's form, one slip buries the best column, and the yes/no column ranks below nearly "
        "all the noise. Clipping saves the first, and the robust ranking keeps both near the top.",
    )
)

# %% [markdown]
# The thesis used equal widths, so our repeats of it do too. The advice on
# [your own data](your-data.ipynb) always applies the remedies.
#
# ## Gini
#
# **Idea.** A good column has a threshold that splits the rows into two pure groups. The impurity of a
# group $G$ is the chance that two rows drawn from it differ in class {cite:p}`breiman1984`. A column
# scores the mean impurity of its best split. Smaller is better.
#
# $$\text{impurity}(G) = 1 - \sum_c p(c \mid G)^2$$
#
# $$J(X) = \min_{\text{splits}} \sum_G p(G)\, \text{impurity}(G)$$
#
# **By hand.** A leaves one pure half and one that splits three to one, so
# $J(A) = \frac12 \cdot 0 + \frac12 (1 - \frac9{16} - \frac1{16})$.

# %% tags=["lesson"]
print(fslib.Gini().fit(X8, y8).scores_)  # for A, copy, B and C

# %% [markdown]
# **Where it fails.** It looks at one column at a time, so it sees neither redundancy nor teamwork.
# {numref}`table-xor` is a case of teamwork.

# %%
Xx, yx = examples.xor_with_a_hint()
table(
    Xx.assign(Y=yx),
    "The XOR table: Y is 1 when A and B differ. “hint” matches Y in six rows, and “copy” repeats it.",
    name="xor",
)
say(
    f"Asked for two columns of the eight-row table, Gini keeps {series(order(fslib.Gini(2), X8, y8))}.",
    f"On the XOR table it keeps {series(order(fslib.Gini(2), Xx, yx))}, although A and B together give the "
    "class exactly.",
)

# %% [markdown]
# ## mRMR
#
# The next four methods are **greedy**: they grow a set $S$ one column at a time, starting from the most
# informative, and never take a pick back.
#
# **Idea.** *Minimum redundancy, maximum relevance* {cite:p}`peng2005` rewards
# information about the class, and charges for information shared with earlier picks.
#
# $$J(X) = I(X;Y) - \frac{1}{|S|} \sum_{Z \in S} I(X;Z)$$
#
# **By hand.** After A, the copy shares a whole bit with it. B and C are independent of A and pay
# nothing, as {numref}`table-mrmr` shows.

# %%
table(
    examples.terms("mRMR", X8, y8, ["A"]).rename_axis("X"),
    "mRMR's second pick on the eight-row table. The largest J wins.",
    ".3f",
    name="mrmr",
)

# %% [markdown]
# **Where it fails.** It charges for all shared information, useful or not. Suppose we measure a signal plus
# a disturbance, and also the disturbance alone. The second column would clean the first, but mRMR sees only
# the overlap.

# %% tags=["lesson"]
signal = rng.integers(0, 2, 2000)
disturbance = rng.integers(0, 4, 2000)
disturbed = pd.DataFrame({"the measurement": signal + disturbance, "the disturbance": disturbance})
disturbed["the junk"] = rng.integers(0, 4, 2000)

for selector in fslib.MRMR(2), fslib.JMI(2):
    print(selector, "keeps", selector.fit(disturbed, signal).get_feature_names_out())

# %%
say(
    when(
        "the junk" in order(fslib.MRMR(2), disturbed, signal)
        and "the junk" not in order(fslib.JMI(2), disturbed, signal),
        "mRMR would rather have a column of junk. JMI, which comes next, takes the disturbance.",
    )
)

# %% [markdown]
# ## JMI
#
# **Idea.** *Joint mutual information* {cite:p}`yang1999` asks what a candidate adds to each earlier pick,
# and sums the answers. We use the form that {cite:t}`brown2012` give it. Conditioning lets it see pairs
# that work together.
#
# $$J(X) = \sum_{Z \in S} I(Y;X \mid Z)$$
#
# **By hand.** Given A, the copy adds nothing. B halves the rows where A is 1 into a pure pair and a mixed
# pair, so $H(Y \mid A, B) = \frac14$, and B adds $H(Y \mid A) - \frac14$. {numref}`table-jmi` is the
# step after that.

# %%
table(
    examples.terms("JMI", X8, y8, ["A", "B"]).rename_axis("X"),
    "JMI's third pick on the eight-row table. The largest J wins. It is summed before rounding.",
    ".3f",
    name="jmi",
)

# %% [markdown]
# **Where it fails.** In a sum, one zero does not disqualify. A copy of a strong pick still earns credit
# against all the other picks.

# %% tags=["lesson"]
for selector in fslib.JMI(3), fslib.CMIM(3):  # the class depends on A, B and C
    print(selector, "picks", *X8.columns[selector.fit(X8, y8).order_])

# %% [markdown]
# ## CMIM
#
# **Idea.** *Conditional mutual information maximisation* {cite:p}`fleuret2004` takes the same terms,
# and judges a candidate by the worst. One pick that makes it redundant is enough to rule it out.
#
# $$J(X) = \min_{Z \in S} I(Y;X \mid Z)$$
#
# **By hand.** Take the smaller term in each row of JMI's table, which gives {numref}`table-cmim`.

# %%
table(
    examples.terms("CMIM", X8, y8, ["A", "B"]).rename_axis("X"),
    "CMIM's third pick on the eight-row table. The largest J wins.",
    ".3f",
    name="cmim",
)

# %% [markdown]
# **Where it fails.** It conditions on one pick at a time, so it cannot see three columns that matter only
# together. Let the class say whether three columns of bits hold an odd or an even number of ones.
# Beside them are three weak hints, each a noisy copy of the class.

# %% tags=["lesson"]
bits = rng.integers(0, 2, (2000, 3))
parity = bits.sum(axis=1) % 2
hints = parity[:, None] ^ (rng.random((2000, 3)) < 0.35)
triple = pd.DataFrame(np.hstack([bits, hints]))
triple.columns = ["bit 1", "bit 2", "bit 3", "hint 1", "hint 2", "hint 3"]

kept = fslib.CMIM(3).fit(triple, parity).get_feature_names_out()
print(f"CMIM keeps {kept}: {fslib.mutual_information(triple[kept], parity):.2f} bits about the class")
print(f"the three bits hold {fslib.mutual_information(bits, parity):.2f}")

# %% [markdown] tags=["site"]
# ## Try it: guess the next pick
#
# Choose a table and a method, guess which column comes next, and then see every term. In a tie, the column
# further left wins.

# %% tags=["site"]
widget("stepper", examples.stepper_data())

# %% [markdown]
# ## CFS
#
# **Idea.** *Correlation-based feature selection* {cite:p}`hall1999` scores a whole subset. Its merit
# is high when the $k$ columns correlate with the class and not with each other. Correlation here means
# symmetric uncertainty. fslib adds whichever column gives the best merit.
#
# $$\text{merit}(S) = \frac{\sum_{X \in S} SU(X,Y)}{\sqrt{k + 2 \sum_{\{X,Z\} \subseteq S} SU(X,Z)}}$$
#
# **By hand.** For A alone the merit is $SU(A,Y)$. Adding the copy doubles the top, and makes the bottom
# $\sqrt{2 + 2}$, so nothing changes. Adding B instead raises the top a little, and the bottom to
# $\sqrt2$, which is worse. So the copy is the second pick, and B only the third.

# %% tags=["lesson"]
a = fslib.symmetric_uncertainty(X8.A, y8)
b = fslib.symmetric_uncertainty(X8.B, y8)
print(f"A           {a:.3f}")
print(f"A, copy     {(a + a) / np.sqrt(2 + 2):.3f}")
print(f"A, B        {(a + b) / np.sqrt(2):.3f}")
print(f"A, copy, B  {(a + a + b) / np.sqrt(3 + 2):.3f}")

cfs = fslib.CFS(3).fit(X8, y8)
print("CFS picks", *X8.columns[cfs.order_], "with merits", cfs.scores_[cfs.order_].round(3))

# %% [markdown]
# **Where it fails.** Next to one strong column, a weak but necessary one lowers the merit.

# %%
say(
    f"Left to choose its own size, CFS keeps only {series(order(fslib.CFS(), X8, y8))}, though the class "
    "also depends on B and C."
)

# %% [markdown]
# ## ReliefF
#
# **Idea.** For each row, find its nearest rows in its own class (*hits*) and in each other class
# (*misses*). A good column differs at the misses and not at the hits {cite:p}`kononenko1994`.
# Neighbours are found using all the columns, so ReliefF can see interactions.
#
# $$J(X) = \frac1n \sum_{i=1}^n \big[ \text{miss}_i - d(i, \text{hits}) \big]$$
#
# $$\text{miss}_i = \sum_{c \ne y_i} \frac{p(c)}{1 - p(y_i)}\, d(i, \text{misses}_c)$$
#
# Here $d$ is the mean absolute difference in $X$ between row $i$ and those neighbours, over the range of $X$.
#
# **By hand.** Take three classes of two rows, one neighbour, and a column equal to the class, 0, 1 or 2.
# Hits differ by nothing. For the outer classes the misses differ by $\frac12$ and 1, for the middle class by
# $\frac12$ twice, and each has weight $\frac12$. The score is the mean of $\frac34$, $\frac12$ and $\frac34$.

# %% tags=["lesson"]
classes = np.array([0, 0, 1, 1, 2, 2])
print(fslib.ReliefF(n_neighbors=1).fit(classes[:, None], classes).scores_.round(3))

# %% [markdown]
# **Where it fails.** It needs neighbours that are really near, and irrelevant columns take those away.

# %%
found = {}
for columns in 4, 400:
    draws = (examples.hidden_pair(80, columns, seed + repeat) for repeat in range(repeats))
    found[columns] = np.mean([{"pair 1", "pair 2"} <= set(order(fslib.ReliefF(4), *draw)) for draw in draws])
say(
    "On 80 rows, we hid two columns that give the class only together. Among 4 columns of noise, ReliefF "
    "had both in",
    f"its top four in {found[4]:.0%} of the repeats. Among 400, in {found[400]:.0%}.",
)

# %% [markdown]
# ## SPEC
#
# **Idea.** A good column has similar values in similar rows {cite:p}`zhao2007`. That needs no labels. The
# similarity $W_{ij}$ of two rows is 1 if they are the same, and falls with their distance at a rate $\gamma$:
#
# $$W_{ij} = e^{-\gamma \lVert x_i - x_j \rVert^2}$$
#
# A column $f$ is scored by how much it differs between similar rows, against how much it varies in all.
# Smaller is better. Here $d_i = \sum_j W_{ij}$ is row $i$'s *degree*, its total similarity to all the rows,
# and $\bar f$ is the column's mean, weighted by degree.
#
# $$\varphi_2 = \frac{\sum_{i<j} W_{ij} (f_i - f_j)^2}{\sum_i d_i (f_i - \bar f)^2}$$
#
# This is the second of the paper's three scores. [The reference](api.md) describes the others.
#
# **By hand.** Four rows form two distant pairs, and within a pair $W = \frac12$. So every degree is
# $\frac32$, counting the row itself. A column $(0, 1, 0, 1)$ differs within both pairs, and has
# $\varphi_2 = 1 / (4 \cdot \frac32 \cdot \frac14)$. A column that only tells the pairs apart scores 0.

# %% tags=["lesson"]
pairs = np.array([[0, 0], [0, 1], [9, 0], [9, 1]])
print(fslib.SPEC(gamma=np.log(2)).fit(pairs).scores_.round(3))

# %% [markdown]
# **Where it fails.** It finds the strongest structure in the table, which need not be the class. Below,
# three columns reflect where a sample was taken, and one marker reflects the class.

# %% tags=["lesson"]
y = np.arange(300) % 2
site = rng.integers(0, 2, (300, 1))  # which of two took the sample
batches = pd.DataFrame(6 * site + rng.normal(size=(300, 3)), columns=["site 1", "site 2", "site 3"])
batches["marker"] = 3 * y + rng.normal(size=300)

for selector in fslib.SPEC(4), fslib.Gini(4):
    print(selector, "ranks", list(batches.columns[selector.fit(batches, y).order_]))

# %% [markdown]
# ## RFS
#
# **Idea.** Predict each class from a weighted sum of the columns, and charge for every column that is used.
# This is *robust feature selection* {cite:p}`nie2010`. Below, $x_i$ is a row, $y_i$ has a 1 for its class and
# a 0 for each other, $b$ is a constant, and $\lVert \cdot \rVert$ is a vector's length. The weights $W$ have
# a row $w_j$ for each column. The first sum is the error, and the second is the charge, at a rate $\gamma$.
# It drives the weights of needless columns to zero, and the rest are ranked by $\lVert w_j \rVert$.
#
# $$\min_{W, b} \sum_i \lVert x_i W + b - y_i \rVert + \gamma \sum_j \lVert w_j \rVert$$
#
# **By hand.** Let one column be $-1$ in the first class and $+1$ in the second. Then
# $w = (-\frac12, \frac12)$ and $b = (\frac12, \frac12)$ fit exactly, with $\lVert w \rVert = 1/\sqrt2$.
# Smaller weights would save a little charge but add error in every row, so for a small $\gamma$ these are the
# best. A second, unrelated column gets nothing.

# %% tags=["lesson"]
signs = np.array([[-1, -1], [-1, 1], [1, -1], [1, 1]])
print(fslib.RFS().fit(signs, [0, 0, 1, 1]).scores_.round(3))

# %% [markdown]
# **Where it fails.** The map is linear. Suppose the class is whether a dose lies in a middle range.
# The dose gives it exactly, and a second column is only a weak hint.

# %% tags=["lesson"]
dose = np.linspace(-1, 1, 400)
in_range = (np.abs(dose) < 0.5).astype(int)
doses = pd.DataFrame({"the dose": dose, "a weak hint": in_range + rng.normal(size=400)})

for selector in fslib.RFS(1), fslib.JMI(1):
    print(selector, "prefers", *selector.fit(doses, in_range).get_feature_names_out())

# %% [markdown]
# ## The four classifiers
#
# The study judges a subset by four classifiers, none of which selects features itself.
# {numref}`fig-classifiers` shows them at work.
#
# - **Naive Bayes (NB)** takes the columns to be independent within a class, and picks the $c$ that maximises
#   $p(c) \prod_j p(x_j \mid c)$. It counts a redundant column twice.
# - **K nearest neighbours (KNN)** lets the five closest training rows vote. It does its work when it
#   predicts, and every column enters the distance.
# - **Linear discriminant analysis (LDA)** models the classes as Gaussians with one shared covariance, which
#   gives straight boundaries. That covariance takes many rows to estimate.
# - A **multilayer perceptron (MLP)** passes the columns through a hidden layer of 100 units, trained by
#   gradient descent. It can bend its boundary freely, and is by far the slowest to train.

# %%
from sklearn.datasets import make_moons
from sklearn.naive_bayes import GaussianNB
from sklearn.neural_network import MLPClassifier

mlp = MLPClassifier(learning_rate_init=0.02, max_iter=3000, random_state=seed)
models = {"nb": GaussianNB(), "knn": KNeighborsClassifier(), "lda": LinearDiscriminantAnalysis(), "mlp": mlp}
show(
    plots.boundaries(models, *make_moons(160, noise=0.25, random_state=seed)),
    "The same rows, and the boundary that each classifier draws.",
    "Four decision boundaries on two interleaved crescents.",
    name="classifiers",
)

# %% [markdown]
# ## Take-away
#
# Every filter is a guess about what makes a column useful, and each guess has a table that defeats it.
# Which guesses work on real data is an empirical question, and the rest of this book is about it.

# %%
say(
    when(
        noisy < clean - 0.03 and few.iloc[-1] < few.max() - 0.03,
        f"Because every column costs something to learn from. In this chapter's experiments, {most_added} "
        f"irrelevant columns take a classifier from {clean:.0%} down to {noisy:.0%}. With few rows even "
        f"useful ones can hurt: {few.max():.0%} at the best size, and {few.iloc[-1]:.0%} with all.",
    ),
    "The methods here, called filters, choose by scoring columns, alone or against those already chosen. "
    "Each has a kind of table that defeats it.",
    export="theory-answer",
)

# %% [markdown]
# ## Quiz and exercises
#
# 1. Can a column with $I(X;Y) = 0$ be relevant?
# 2. Which of JMI and CMIM can pick an exact copy of an earlier pick while useful columns remain?

# %% [markdown] tags=["solution"]
# 1. Yes: A in the XOR table. It is useless alone, and decisive beside B.
# 2. JMI. The copy has one term of zero, which ends CMIM's interest but is only one part of JMI's sum.

# %% [markdown] tags=["exercise"]
# **By hand.** Of ten rows, $X$ is 0 in five, all of class 0. It is 1 in the other five, three of which are of
# class 1. Compute $I(X;Y)$ in bits, to two decimals.

# %% tags=["solution"]
# Where X is 0 the class is certain, and where X is 1 it splits two to three.
information = fslib.entropy([0] * 7 + [1] * 3) - (0 + fslib.entropy([0, 0, 1, 1, 1])) / 2
print(f"{information:.3f}")

# %% tags=["check"]
mark("theory 1", information)

# %% [markdown] tags=["exercise"]
# **In code: fall into a trap.** The next cell makes pure noise. Keep the 20 best columns by
# `fslib.Gini(20).fit_transform(pure_noise, coin)`, and then take the mean of `cross_val_score` for a
# `GaussianNB` on them. What accuracy do you get, and what should it be?

# %% tags=["lesson"]
from sklearn.naive_bayes import GaussianNB

pure_noise = np.random.default_rng(0).normal(size=(100, 5000))
coin = np.arange(100) % 2

# %% tags=["solution"]
leaky = cross_val_score(GaussianNB(), fslib.Gini(20).fit_transform(pure_noise, coin), coin).mean()
print(f"{leaky:.0%}, where there is nothing to learn")

# %% tags=["check"]
mark("theory 2", leaky)

# %% [markdown] tags=["exercise"]
# **In code: climb out.** The selector saw the labels of the rows that were later used for testing. This is
# a form of {term}`leakage`. Fix it, so that each fold selects from its own training rows.

# %% tags=["solution"]
honest = cross_val_score(make_pipeline(fslib.Gini(20), GaussianNB()), pure_noise, coin).mean()
print(f"{honest:.0%}")

# %% tags=["check"]
mark("theory 3", honest)

# %% [markdown] tags=["exercise"]
# **Change a parameter.** Set `repeats` to 2, and try several values of `seed`. Which moves more: the place of
# the peak with 40 rows, or with 400?

# %% tags=["solution"]
peaking["repeat"] = peaking.groupby(["rows", "columns"]).cumcount()
peaks = peaking.loc[peaking.groupby(["rows", "repeat"])["accuracy"].idxmax()]
for rows, columns in peaks.groupby("rows")["columns"]:
    print(f"{rows} rows: single repeats peak anywhere in {np.unique(columns)}")
print("The flatter a curve's top, the less its peak means.")
