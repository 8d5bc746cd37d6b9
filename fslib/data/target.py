"""The column to predict: its task, by the one rule that every entry point uses, and its values."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fslib.data import numbers
from fslib.data.categorical import levels_of
from fslib.data.labels import mistyped_label, notes_on_classes
from fslib.data.missing_codes import missing_code_warning, missing_codes
from fslib.data.numbers import DecimalMark
from fslib.data.numeric import learn_numeric
from fslib.data.sheet import Sheet, as_text, is_text
from fslib.errors import InputError, option, quoted, unknown
from fslib.task_names import CLASSIFICATION, REGRESSION, TASK_NAMES, UNSUPERVISED

FEW_VALUES = 20
MAX_CLASSES = 200


class Target(NamedTuple):
    task: str
    values: np.ndarray  # positions in ``classes``, or the numbers of a regression
    classes: list[str]
    notices: list[str]
    warnings: list[str]  # those of the notices that may well change the answer


def no_target(n_rows: int) -> Target:
    return Target(UNSUPERVISED, np.zeros(n_rows, np.intp), [], [], [])


def task_of_numbers(distinct: np.ndarray, counts: np.ndarray) -> str:
    """The task of a numeric target, from its different values and the rows that each has."""
    if len(distinct) <= 2:
        return CLASSIFICATION
    if (distinct != np.round(distinct)).any() or len(distinct) > MAX_CLASSES:
        return REGRESSION
    if len(distinct) > FEW_VALUES:
        return REGRESSION if counts.min() == 1 or _is_uneven(counts) else CLASSIFICATION
    most_rows_differ = 2 * len(distinct) > counts.sum()
    return REGRESSION if most_rows_differ and len(distinct) > 10 else CLASSIFICATION


def _is_uneven(counts: np.ndarray) -> bool:
    return 10 * counts.min() < counts.max()


def _is_doubtful(task: str, distinct: np.ndarray, counts: np.ndarray) -> bool:
    """Whole numbers may be counts or prices, or else codes. Codes tend to be consecutive, and all common."""
    if (distinct != np.round(distinct)).any():
        return False
    is_consecutive = np.ptp(distinct) == len(distinct) - 1
    like_counts = len(distinct) > 5 and _is_uneven(counts)
    like_prices = len(distinct) > 10 and not is_consecutive
    return task == REGRESSION or like_counts or like_prices


def read_target(sheet: Sheet, at: int, asked: str | None, mark: DecimalMark | None = None) -> Target:
    """For a sheet in which every row has a target. An unsupervised task has classes, to be judged by."""
    if asked not in (None, *TASK_NAMES):
        raise unknown("task", asked, TASK_NAMES)
    cells = sheet.cells[at]
    if pa.types.is_temporal(cells.type) and not pa.types.is_duration(cells.type):
        raise InputError(
            f"The target {quoted(sheet.names[at])} holds dates or times. Turn them into a duration first."
        )
    task, notices, warnings = (asked, [], []) if asked else _inferred_task(sheet, at)
    if task == REGRESSION:
        values = _regression_values(sheet, at, mark)
        doubts = _missing_code(sheet.names[at], values)
        return Target(task, values, [], notices + doubts, warnings + doubts)

    codes, classes = _classes(sheet, at)
    is_certain = asked == CLASSIFICATION or pa.types.is_dictionary(cells.type)
    if not is_certain:
        check_class_count(sheet.names[at], classes, len(codes), max(FEW_VALUES, len(codes) // 2))
    slip = mistyped_label(sheet, codes, classes)
    if slip and not is_certain:
        raise InputError(
            f"{slip} Correct it; or, if both are classes, give {option('task', CLASSIFICATION)}."
        )
    doubts = [f"{slip} They are kept apart."] if slip else []
    as_numbers = numbers.plain(pa.array(classes)) if len(classes) > 2 else None
    if as_numbers is not None:
        doubts += _missing_code(sheet.names[at], as_numbers[codes])
    return Target(
        task, codes, classes, notices + doubts + notes_on_classes(codes, classes), warnings + doubts
    )


def _missing_code(name: str, values: np.ndarray) -> list[str]:
    found = missing_codes(values)
    return [missing_code_warning([f"the target {quoted(name)} has {found}"])] if found else []


def _inferred_task(sheet: Sheet, at: int) -> tuple[str, list[str], list[str]]:
    """With a notice wherever numbers could be either. It is a warning if the rule may well be wrong."""
    values = _values_if_numeric(sheet.cells[at])
    if values is None:
        return CLASSIFICATION, [], []
    distinct, counts = np.unique(values, return_counts=True)
    task = task_of_numbers(distinct, counts)
    if not 2 < len(distinct) <= MAX_CLASSES:
        return task, [], []
    other = CLASSIFICATION if task == REGRESSION else REGRESSION
    notice = (
        f"The target {quoted(sheet.names[at])} holds {len(distinct)} different numbers, and is taken for a "
        f"{task}. If that is wrong, give {option('task', other)}."
    )
    return task, [notice], [notice] if _is_doubtful(task, distinct, counts) else []


def _values_if_numeric(cells: pa.Array) -> np.ndarray | None:
    """Its numbers under any decimal mark, unless it reads as labels."""
    if not is_text(cells):
        return numbers.stored_numbers(cells)
    texts = as_text(cells)
    values = numbers.if_numbers(cells)
    n_spellings = len(pc.unique(texts))
    if values is not None:
        # 1.1 and 1.10 are codes, and not one number.
        are_codes = n_spellings <= FEW_VALUES and len(_labels(texts)[1]) > len(np.unique(values))
        return None if are_codes else values
    is_number = numbers.written(cells, limits=True).is_number()
    numeric = cells.filter(is_number)
    if n_spellings > FEW_VALUES and 2 * len(pc.unique(as_text(numeric))) > n_spellings:
        found = numbers.written(numeric, limits=True)  # a regression then names the cell that is no number
        return found.values(found.marks[0]) if found.marks else None
    return None


def unlabelled(cells: pa.Array) -> np.ndarray:
    """The rows with an empty target; among numbers, also those with a mark such as NA."""
    stored = numbers.stored_numbers(cells)
    if stored is not None:
        return np.flatnonzero(np.isnan(stored))
    texts = as_text(cells)
    is_empty = pc.equal(texts, "")
    marked = numbers.with_nulls(texts)
    if marked.null_count > is_empty.true_count and is_text(cells):
        spellings = pc.unique(marked.drop_null())
        if len(spellings) > 1 and 2 * numbers.written(spellings).is_number().true_count > len(spellings):
            return np.flatnonzero(marked.is_null())
    return np.flatnonzero(is_empty)


def _regression_values(sheet: Sheet, at: int, mark: DecimalMark | None) -> np.ndarray:
    sheet = sheet.decoded([at])
    name = sheet.names[at]
    cells = sheet.cells[at]
    if pa.types.is_boolean(cells.type):
        sheet.cells[at] = cells.cast(pa.float64())
    elif numbers.stored_numbers(cells) is None and numbers.plain(cells) is None:
        row = pc.index(numbers.written(cells).is_number(), False).as_py()
        if row >= 0:
            raise InputError(
                f"A regression target must be numbers, and {quoted(name)} has "
                f"{quoted(as_text(cells)[row].as_py())} in "
                f"{sheet.where(row)}. Correct or empty that cell; or give {option('task', CLASSIFICATION)}."
            )
    learnt = learn_numeric(sheet, at, mark or DecimalMark(sheet, [at]))
    if learnt is None or np.isnan(learnt[1]).any():
        raise InputError(
            f"A regression target must be numbers, and {quoted(name)} is not. Name another column."
        )
    values = learnt[1] + 0.0  # one zero
    if not len(values) or values.min() == values.max():
        raise InputError(f"The target {quoted(name)} is constant, so there is nothing to predict.")
    return values


def _classes(sheet: Sheet, at: int) -> tuple[np.ndarray, list[str]]:
    """Each row's position among the classes, and the classes."""
    cells = sheet.cells[at]
    if pa.types.is_integer(cells.type) or pa.types.is_floating(cells.type):
        distinct, codes = np.unique(cells.to_numpy(), return_inverse=True)
        classes = as_text(pa.array(distinct)).to_pylist()
    else:
        codes, classes = _labels(as_text(cells))
    if {"inf", "-inf"} & set(classes):
        raise InputError(
            f"The target {quoted(sheet.names[at])} has an infinity. Correct it, or drop that row."
        )
    if len(classes) < 2:
        found = f"one class, {quoted(classes[0])}" if classes else "no labels"
        raise InputError(
            f"The target {quoted(sheet.names[at])} is constant: it has {found}. It needs two or more."
        )
    return codes.astype(np.intp), classes


def _labels(texts: pa.Array) -> tuple[np.ndarray, list[str]]:
    codes, classes = levels_of(texts)
    values = numbers.plain(pc.replace_substring(pa.array(classes, pa.string()), ",", "."))
    if values is None:
        return codes, classes
    # 2 comes before 10, and 01 is 1. But 1.10 may be a code, and not 1.1.
    spelling = np.where(values == np.round(values), 0, list(map(len, classes)))
    keys = np.column_stack([values, spelling])
    _, first, merged = np.unique(keys, axis=0, return_index=True, return_inverse=True)
    return merged.ravel()[codes], [classes[at] for at in first]


def check_class_count(name: str, classes: list[str], n_rows: int, most: int) -> None:
    if len(classes) <= most:
        return
    if numbers.if_numbers(pa.array(classes)) is None:
        cause = "like an identifier"
        remedy = "group these values first"
    else:
        cause = "continuous"
        remedy = f"give {option('task', REGRESSION)}"
    raise InputError(
        f"The target {quoted(name)} has {len(classes)} different values in {n_rows} rows, so it looks "
        f"{cause}. Name a column of classes, or {remedy}."
    )
