"""Whether a column to predict holds classes or a quantity, and the classes if it holds those."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fslib.data import numbers
from fslib.data.sheet import Sheet, as_text, levels_of
from fslib.errors import InputError, listed, unknown
from fslib.task_names import CLASSIFICATION, REGRESSION

FEW_VALUES = 20
MAX_CLASSES = 200


def likely_task(sheet: Sheet, at: int, asked: str | None) -> tuple[str, list[str]]:
    """The task that was asked for or else the likelier one, with a notice if it could be either."""
    if asked not in (None, CLASSIFICATION, REGRESSION):
        raise unknown("task", asked, (CLASSIFICATION, REGRESSION))
    cells = sheet.cells[at]
    if asked or pa.types.is_dictionary(cells.type):
        return asked or CLASSIFICATION, []
    counted = pc.value_counts(numbers.tidied(as_text(cells)).drop_null())
    values, counts = counted.field("values"), counted.field("counts").to_numpy()
    if len(values) <= 2 or 2 * numbers.are_numbers(values).true_count <= len(values):
        return CLASSIFICATION, []
    fractional = pc.any(pc.match_substring_regex(values, r"[.,]\d*[1-9]|[eE]-")).as_py()
    if len(values) > FEW_VALUES:
        some_are_rare = counts.min() == 1 or 10 * counts.min() < counts.max()
        is_quantity = fractional or some_are_rare or len(values) > MAX_CLASSES
    else:
        is_quantity = (fractional or 2 * len(values) > FEW_VALUES) and 2 * len(values) > counts.sum()
    task, other = (REGRESSION, CLASSIFICATION) if is_quantity else (CLASSIFICATION, REGRESSION)
    if len(values) > MAX_CLASSES:
        return task, []
    return task, [
        f"The target {sheet.names[at]!r} holds {len(values)} different numbers, and is taken for a {task}. "
        f"If that is wrong, give --task {other}."
    ]


def unlabelled(cells: pa.Array) -> np.ndarray:
    """The rows with an empty target; among numbers, also those with a mark such as NA."""
    text = as_text(cells)
    empty, marked = pc.equal(text, ""), numbers.with_nulls(text)
    if marked.null_count > empty.true_count and not pa.types.is_dictionary(cells.type):
        values = numbers.tidied(pc.unique(marked.drop_null()))
        if len(values) > 1 and 2 * numbers.are_numbers(values).true_count > len(values):
            return np.flatnonzero(marked.is_null())
    return np.flatnonzero(empty)


def doubtful_classes(y: np.ndarray, classes: list[str]) -> list[str]:
    notices, names = [], pa.array(classes, pa.string())
    if len(set(map(str.casefold, classes))) < len(classes):
        notices.append(f"Classes that differ only in letter case are kept apart: {listed(classes, 20)}.")
    if (values := numbers.plain(names)) is not None and len(set(values)) < len(values):
        notices.append(f"Classes that are equal as numbers are kept apart: {listed(classes, 20)}.")
    if marks := names.filter(numbers.with_nulls(names).is_null()).to_pylist():
        notices.append(
            f"Taken as classes: {listed(marks)}. If that marks a missing label, empty those cells."
        )
    if lone := [classes[at] for at in np.flatnonzero(np.bincount(y) == 1)]:
        notices.append(f"Classes of a single row, which may be misspelt: {listed(lone)}.")
    return notices


def check_quantity(sheet: Sheet, at: int) -> None:
    cells = numbers.tidied(as_text(sheet.cells[at]))
    if (row := pc.index(numbers.are_numbers(cells), False).as_py()) >= 0:
        raise InputError(
            f"A regression needs numbers, and the target {sheet.names[at]!r} has {cells[row].as_py()!r} in "
            f"{sheet.where(row)}. Correct or empty that cell; or, for classes, give --task classification."
        )
    if len(pc.unique(cells.drop_null())) < 2:
        raise InputError(f"The target {sheet.names[at]!r} does not vary. Name another column.")


def classes_of(name: str, cells: pa.Array, certain: bool) -> tuple[np.ndarray, list[str]]:
    """Each row's position among the classes, and the classes."""
    y, classes = levels_of(as_text(cells))
    values = numbers.plain(pc.replace_substring(pa.array(classes, pa.string()), ",", "."))
    if values is not None:  # 2 comes before 10, and 1.0 is 1. But 1.10 may be a code, and not 1.1
        spelling = np.where(values == np.round(values), 0, list(map(len, classes)))
        keys = np.column_stack([values, spelling])
        _, first, merged = np.unique(keys, axis=0, return_index=True, return_inverse=True)
        y, classes = merged.ravel()[y], [classes[at] for at in first]
    labelled = len(y)
    if len(classes) < 2:
        found = f"one class, {classes[0]!r}" if classes else "no labels"
        raise InputError(f"The target {name!r} has {found}. Name a column with two or more classes.")
    if len(classes) > (MAX_CLASSES if certain else min(max(FEW_VALUES, labelled / 2), MAX_CLASSES)):
        cause = "like an identifier" if values is None else "continuous"
        remedy = "group these values first" if values is None else "give --task regression"
        raise InputError(
            f"The target {name!r} has {len(classes)} different values in {labelled} rows, so it looks "
            f"{cause}. Name a column of classes, or {remedy}."
        )
    return y.astype(np.intp), classes
