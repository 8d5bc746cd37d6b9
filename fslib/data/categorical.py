"""A categorical column of the schema: its levels, and which of them a new row's cell means."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Hashable
from decimal import Decimal
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fslib.data.numbers import MISSING
from fslib.data.sheet import Sheet, as_text
from fslib.errors import listed, quoted

UNSEEN = -1  # the code of a level that the training rows lacked
#: In lower case, as spreadsheets export them in English, German, French and Spanish.
BOOLEANS = dict.fromkeys(["true", "wahr", "vrai", "verdadero"], True)
BOOLEANS |= dict.fromkeys(["false", "falsch", "faux", "falso"], False)
_NUMBER = re.compile(r"[-+]?\d+([.,]\d*)?([eE][-+]?\d{1,3})?")
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([., '\u00a0\u202f]\d{3})+")


class Categorical(NamedTuple):
    name: str
    levels: tuple[str, ...]
    has_missing: bool

    def read(self, sheet: Sheet, at: int) -> np.ndarray:
        """New rows' codes. Another program may have written 3 as 3.0, or True as TRUE."""
        encoded = as_text(sheet.cells[at]).dictionary_encode()
        spellings = encoded.dictionary.to_pylist()
        known = self._codes_by_meaning()
        codes = np.array([_first_known(spelling, known) for spelling in spellings], float)
        values = codes[encoded.indices.to_numpy()]
        unseen = [spelling for spelling, code in zip(spellings, codes, strict=True) if code == UNSEEN]
        if unseen:
            sheet.notices.append(
                f"Column {quoted(self.name)} has {np.count_nonzero(values == UNSEEN):,} row(s) with a level "
                f"that training never saw: {listed(unseen)}."
            )
        return values

    def _codes_by_meaning(self) -> dict[Hashable, float]:
        """A meaning that two levels share, such as that of 1.1 and 1.10, leads to neither."""
        codes = defaultdict(set)
        for code, level in enumerate(self.levels):
            for meaning in _meanings(level):
                codes[meaning].add(code)
        known: dict[Hashable, float] = {
            meaning: min(found) for meaning, found in codes.items() if len(found) == 1
        }
        known |= {level: code for code, level in enumerate(self.levels)}
        if self.has_missing or None not in known:
            known[None] = np.nan
        return known


def learn_categorical(sheet: Sheet, at: int) -> tuple[Categorical, np.ndarray]:
    """The column, and its codes with NaN for a missing value."""
    name = sheet.names[at]
    codes, levels = levels_of(as_text(sheet.cells[at]))
    word_of_level, words = _numbered(levels, _as_word)
    if len(words) < len(levels):
        kept = set(words)
        at = next(at for at, level in enumerate(levels) if level not in kept)
        case = f"{quoted(words[word_of_level[at]])} and {quoted(levels[at])} in {quoted(name)}"
        sheet.note("Levels that differ only in case or in a full stop are read as one", case)
    is_missing = codes < 0
    return Categorical(name, tuple(words), bool(is_missing.any())), np.where(
        is_missing, np.nan, word_of_level[codes]
    )


def levels_of(texts: pa.Array) -> tuple[np.ndarray, list[str]]:
    """Each cell's position among the sorted levels, with -1 for an empty one."""
    spellings = sorted(spelling for spelling in pc.unique(texts).to_pylist() if spelling)
    code_of_spelling, levels = _numbered(spellings, _standard)
    positions = pc.index_in(texts, pa.array(spellings, texts.type)).fill_null(-1).to_numpy()
    return code_of_spelling[positions], levels


def _numbered(spellings: list[str], key: Callable[[str], str]) -> tuple[np.ndarray, list[str]]:
    """A number for each spelling, shared by those with one key, and then -1; and the first of each number."""
    first_with_key: dict[str, str] = {}
    keys = list(map(key, spellings))
    for spelling, its_key in zip(spellings, keys, strict=True):
        first_with_key.setdefault(its_key, spelling)
    number_of = {its_key: number for number, its_key in enumerate(first_with_key)}
    return np.array([*(number_of[its_key] for its_key in keys), -1]), list(first_with_key.values())


def _standard(spelling: str) -> str:
    """Without what only the program that wrote it decides: 3.0 for 3, TRUE for True, or a form of Unicode."""
    text = " ".join(unicodedata.normalize("NFKC", spelling).split())
    if text.lower() in BOOLEANS:
        return str(BOOLEANS[text.lower()])
    text = re.sub(r"(?<=\d{4}-\d\d-\d\d)[ T]00:00:00(\.0+)?$", "", text)  # a date that was stored as a time
    return re.sub(r"^(-?\d+)[.,]00?$", r"\1", text)


def _as_word(spelling: str) -> str:
    """Also without what a typist decides. In short or mixed codes, such as Aa or mRNA, case may matter."""
    text = _standard(spelling)
    is_word = bool(re.search(r"[^\W\d]{3}", text))
    has_usual_case = text.islower() or text.isupper() or text.istitle() or text == text.capitalize()
    return text.casefold().removesuffix(".") if is_word and has_usual_case else text


def _meanings(spelling: str) -> list[Hashable]:
    """What a cell may stand for, the surest first: its text, a number, or with None a missing value."""
    meanings: list[Hashable] = [spelling, _standard(spelling), _as_word(spelling)]
    if spelling.lower() in BOOLEANS:
        meanings.append(Decimal(BOOLEANS[spelling.lower()]))
    if _NUMBER.fullmatch(spelling):
        number = Decimal(spelling.replace(",", "."))
        meanings.append(number)
        if number != number.to_integral_value():  # single precision keeps seven digits
            meanings.append(Decimal(f"{number:.7g}"))
    if spelling.endswith("%") and _NUMBER.fullmatch(spelling[:-1]):
        meanings.append(Decimal(spelling[:-1].replace(",", ".")) / 100)
    if _GROUPED.fullmatch(spelling):
        meanings.append(Decimal(re.sub(r"[^-\d]", "", spelling)))
    if spelling.lower() in MISSING:
        meanings.append(None)
    return meanings


def _first_known(spelling: str, known: dict[Hashable, float]) -> float:
    return next((known[meaning] for meaning in _meanings(spelling) if meaning in known), UNSEEN)
