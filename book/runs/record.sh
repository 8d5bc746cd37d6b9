#!/usr/bin/env bash
# The commands behind the recorded runs. Each does only what its folder lacks, so this also resumes.
# The data comes from the mirror in FSLIB_DATA_DIR. Usage: record.sh [FOLDER], by default this one.
set -euo pipefail
out=${1:-$(dirname "$0")}

fslib run --out "$out/clustering" --datasets clustering --methods clustering,mrmr,cmim,laplacian,random --models nb,tree
fslib run --out "$out/validation" --datasets validation

y=fslib.yardsticks
fslib run --out "$out/exhaustive" --datasets searchable --models lda \
  --methods $y.exhaustive:BestForLDA,auto,jmi,cmim,cfs,rfe,random
fslib run --out "$out/parts" --protocol modern --set own_size=false --datasets modern --models linear,knn \
  --methods auto,$y.parts:no_bends,$y.parts:no_products,$y.parts:no_bar,$y.parts:no_memory,$y.parts:plain
methods=auto,plain-jmi,random,jmi,cmim,mrmr,cfs,gini,anova,boosting,relieff,spec,l1,forest,rfe,rfs
fslib run --out "$out/modern" --protocol modern --datasets modern \
  --methods $methods,$y.packages:MRMRSelection,$y.packages:Boruta

# About four CPU-hours. The size rule was frozen before it met these tables. `auto` is the size by formula.
c=$y.contest
entrants=auto,fslib:AutoSelector,$c:auto_for_linear,$c:auto_for_boosting,$c:rfecv_for_linear,$c:rfecv_for_boosting
fslib run --out "$out/contest" --protocol modern --set sizes= --set max_rows=2500 --datasets fresh \
  --models linear,boosting,knn --methods $entrants,$c:auto_for_knn,$c:Lasso,$c:Boruta

# About a CPU-hour. `auto`'s settings were frozen before it met the test tables.
fslib run --out "$out/unsupervised" --task unsupervised --datasets unsupervised \
  --set sizes=10,20,50 --set folds=5 --set max_rows=1000 \
  --methods auto,variance,laplacian,spec,random,$y.unsupervised:MCFS,$y.unsupervised:NDFS

# The rivals need the extra `discoveries`, and are slow, so they meet the first ten tables of each design.
fslib simulate --out "$out/false-discoveries" --methods fdr,ipss,knockoffs --tables 10
fslib simulate --out "$out/false-discoveries" --methods fdr,linear --tables 200
fslib resample prostate-ge --out "$out/false-discoveries"

# From thesis to corrected. The last two fields, classifier_input and metric, give the corrected run itself.
changes=()
for step in 1-gini:gini_variant=default 2-spec:spec_variant=default 3-others:other_variants=default \
  4-bins:bins_from=training 5-leaks:leaks=drop 6-folds:split=stratified 7-values:selector_input=values; do
  changes+=(--set "${step#*:}")
  fslib run --out "$out/steps/${step%:*}" --protocol thesis "${changes[@]}" --datasets study
done

for seed in 2 3; do
  fslib run --out "$out/seeds/$seed" --set "seed=$seed" --datasets study
done

# The thesis run on the compiled engine, and with another seed.
fslib run --out "$out/engines/compiled" --protocol thesis --datasets study
fslib run --out "$out/engines/seed-2" --protocol thesis --set seed=2 --datasets study --models mlp

# Hours each. Claims about training time rest on scikit-learn's MLP, which the thesis used.
fslib run --out "$out/thesis" --protocol thesis --datasets study --engine sklearn
fslib run --out "$out/corrected" --datasets study --engine sklearn
