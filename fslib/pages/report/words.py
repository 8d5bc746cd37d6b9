"""The advice in sentences, a table and JSON, for the report and for the chapter that teaches it."""

import json
from dataclasses import dataclass

import numpy as np
import pandas as pd

from fslib.advice import OWN_ORDER
from fslib.advice.chance import SELECTIONS
from fslib.advice.recommend import NOTHING_SHOWN, best_guess
from fslib.advice.result import Advice
from fslib.analysis.names import count, label, series
from fslib.data import Table
from fslib.errors import listed, quoted
from fslib.evaluation.methods import BASELINE
from fslib.evaluation.metrics import METRICS
from fslib.pages.report import meanings
from fslib.selectors.association import USUAL_RATE


@dataclass(frozen=True)
class Wording:
    """What the report says of the advice on a table, a passage at a time."""

    table: Table
    advice: Advice
    model: str

    columns_caption = (
        "“Folds” is how often the folds pick the column. “Permuted labels” is how often the same method "
        f"picks it in {SELECTIONS} permutations, or random reorderings, of the labels. q is from a test of "
        "the column alone: of all columns with a q this small, expect at most that share to be false alarms."
    )
    curves_caption = (
        "The grey band is the tolerance under the score with all columns, and the ring marks the advice."
    )
    curves_alt = "Cross-validated score against the number of columns, for each method."

    def _number(self, value: float, sign: str = "") -> str:
        """A score, with digits that suit its metric."""
        if not METRICS[self.advice.metric].in_target_units:
            digits = ".3f"
        elif self.advice.baseline >= 1000:
            digits = ",.0f"  # four significant digits would turn to an exponent
        else:
            digits = ".4g"
        return format(value, sign + digits)

    def what_to_keep(self) -> str:
        advice = self.advice
        width = len(self.table.columns)
        if advice.method == BASELINE:
            return f"Keep all {width:,} columns." if width > 1 else "Keep the one column."
        names = listed(advice.columns, 12)
        order = "the model's own order" if advice.method == OWN_ORDER else label(advice.method)
        return f"Keep {len(advice.columns)} of the {width:,} columns, chosen by {order}: {names}."

    def what_to_expect(self) -> str:
        measure = METRICS[self.advice.metric]
        low, high = map(self._number, self.advice.interval)
        text = (
            f"With the model {quoted(self.model)}, expect {measure.label} of about "
            f"{self._number(self.advice.score)} on new rows (95% interval {low} to {high})."
        )
        if NOTHING_SHOWN in self.advice.warnings:
            guess = measure.score(best_guess(self.table.without_lone_classes()))
            text += f" Guessing gives {self._number(guess)}, so nothing here is shown to predict the target."
        return f"{text} Every column together gives {self._number(self.advice.baseline)}."

    def against_all_columns(self) -> str:
        advice = self.advice
        low, high = advice.difference_interval
        if low == high == 0:
            return "Selecting did just as well as keeping every column, on every test row."
        change = (
            f"it changes {METRICS[advice.metric].label} by {self._number(advice.difference, '+')} (95% "
            f"interval {self._number(low, '+')} to {self._number(high, '+')})"
        )
        if low <= 0 <= high:
            return f"Selecting cannot be told apart from keeping every column: {change}."
        verdict = "better" if METRICS[advice.metric].sign * advice.difference > 0 else "worse"
        return f"Selecting does {verdict} than keeping every column: {change}."

    def how_it_was_chosen(self) -> str:
        tolerance = self.advice.tolerance
        allowed = f"{tolerance:.1%}" if METRICS[self.advice.metric].in_target_units else f"{tolerance:g}"
        folds = (
            "the rows are split into five folds, and each fold tests a model that was trained on the others"
            if self.table.time is None
            else "time is cut into periods, or folds, and each tests a model trained on the earlier ones"
        )
        return (
            "Each order of the columns was tried at smaller and smaller sizes, by cross-validation: "
            f"{folds}. The advice is the smallest subset that scores within {allowed} of all columns, and "
            "whose predictions are about as close to the truth as those of the best subset."
        )

    def what_the_terms_mean(self) -> list[str]:
        """For a reader who has only the report."""
        metric = self.advice.metric
        model = meanings.MODELS.get(self.model, "the one that was asked for.")
        terms = [
            f"The score is {label(metric)}: {meanings.METRICS[metric]}",
            f"The model {quoted(self.model)} is {model}",
        ]
        for method in self.advice.curves["method"].unique():
            if method == OWN_ORDER:
                terms.append(f"The model's own order {meanings.OWN_ORDER}")
            elif method != BASELINE:
                terms.append(f"The method {label(method)} {meanings.METHODS.get(method, 'is a plug-in.')}")
        return terms

    def what_was_read(self) -> str:
        table = self.table
        if table.classes:
            sizes = map("{} ({:,})".format, map(quoted, table.classes), np.bincount(table.y))
            holds = f"has {len(table.classes)} classes: {series(sizes)}."
        else:
            holds = (
                f"holds numbers from {table.y.min():,.6g} to {table.y.max():,.6g}, so this is a regression."
            )
        shape = f"{count(len(table.y), 'row')} and {count(len(table.columns), 'usable feature')}"
        return f"{table.name} has {shape}. The target, {quoted(table.target)}, {holds}"

    def assumptions(self) -> list[str]:
        reading = self.table.reading
        notes = []
        if reading.get("drop"):
            notes.append(f"Dropped as you asked: {listed(reading['drop'])}.")
        if self.advice.keep:
            notes.append(f"Kept as you asked: {listed(self.advice.keep)}.")
        if reading.get("weight"):
            notes.append(f"Rows are weighted by {quoted(reading['weight'])}, except in the q-values.")
        if reading.get("time"):
            notes.append(f"Training always precedes testing, by {quoted(reading['time'])}.")
        if reading.get("group"):
            notes.append(f"Rows with the same {quoted(reading['group'])} stay in one fold.")
        elif not reading.get("time"):
            notes.append(
                "Rows are taken to be independent. If several come from one patient or site, name that "
                "column as the group. If they are a series, name its time."
            )
        return notes + [notice for notice in self.advice.notices if notice not in self.advice.warnings]

    def how_it_was_scored(self) -> str:
        again = (
            "rows were split into five parts in another way. The whole choice was made again on four parts "
            "and tested on the fifth"
            if self.table.time is None
            else "whole choice was made again on the past alone, and tested on the next period"
        )
        return (
            "These curves guided the choice, so none of their points is the score to expect. For that, the "
            f"{again}, in turn, which gave {self._number(self.advice.score)}. Other splits "
            "bring other luck, so that can lie above the curves as well as below them."
        )

    def what_stands_out(self) -> str:
        advice = self.advice
        found = [name for name in advice.columns if advice.q_values[name] <= USUAL_RATE]
        shown = f"shown to be associated with the target, at a false discovery rate of {USUAL_RATE:.0%}"
        rest = "may matter together with other columns, or be noise, however steadily they are picked"
        if len(found) == len(advice.columns):
            return f"On its own, every advised column is {shown}."
        if not found:
            return f"On its own, no advised column is {shown}. They {rest}."
        return f"On their own, these advised columns are {shown}: {listed(found, 12)}. The others {rest}."

    def column_table(self) -> pd.DataFrame:
        """The advised columns, best first, and then others that a fold picked or that stand out."""
        advice = self.advice
        others = advice.stability[(advice.stability > 0) | (advice.q_values <= USUAL_RATE)]
        others = others.drop(advice.columns, errors="ignore").sort_values(ascending=False, kind="stable")
        shares = pd.DataFrame(
            {"folds": advice.stability, "permuted labels": advice.chance, "q": advice.q_values}
        )
        shares.insert(0, "advised", shares.index.isin(advice.columns))
        return shares.loc[[*advice.columns, *others.index]].rename_axis("column")

    def as_json(self) -> str:
        advice = self.advice
        whole = ["task", "metric", "method", "columns", "score", "interval", "baseline"]
        whole += ["difference", "difference_interval", "tolerance", "keep", "notices"]
        fields = {name: getattr(advice, name) for name in whole}
        for name in "stability", "chance", "p_values", "q_values":
            fields[name] = getattr(advice, name)[advice.columns].to_dict()
        return json.dumps({"classifier": self.model, **fields, "warnings": advice.warnings}, indent=2) + "\n"
