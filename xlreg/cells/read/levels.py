"""A column as categories. Dummies, groups and clusters all tell rows apart in this one way."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress, count
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from xlreg.cells.read.spelling import Case, Key, category_key, tidy_words
from xlreg.cells.read.values import Cell, text_of
from xlreg.stats.arrays import Array, Indices, Mask

Item = TypeVar("Item", bound=Hashable)
_MANY = 1000


@dataclass(frozen=True)
class Matching:
    """What a column's own cells decide about which spellings are one level."""

    case: Case = "ignore"
    spelled: frozenset[float | str] = frozenset()  # numbers written in two ways, as 7 and 007
    dates: Mapping[str, float] = field(default_factory=dict)  # serial numbers of text dates

    def key(self, cell: Cell) -> Key:
        if isinstance(cell, str):
            cell = self.dates.get(cell, cell)
        is_word, value, spelling = category_key(cell, exact=True)
        spelling_counts = self.case == "exact" if is_word else value in self.spelled
        return is_word, value, spelling if spelling_counts else ""


@dataclass
class Levels:
    """A code for each row, -1 where it is missing, and what each code stands for."""

    codes: Indices
    values: list[Cell]  # each level as it first appears, in that order
    matching: Matching = Matching()
    merged: dict[int, list[str]] = field(default_factory=dict)  # by code: its several spellings

    def label(self, code: int) -> str:
        return text_of(self.values[code])

    @cached_property
    def keys(self) -> list[Key]:
        """For each code, what it sorts by and is matched by."""
        return [self.matching.key(value) for value in self.values]

    def find(self, cell: Cell) -> int | None:
        """The code of a level that is named by its value, or by its label as a date is."""
        key = self.matching.key(cell)
        if key in self.keys:
            return self.keys.index(key)
        labels = [self.matching.key(text_of(value)) for value in self.values]
        return labels.index(key) if key in labels else None


def factorize(items: Sequence[Item]) -> tuple[list[Item], Indices]:
    """The distinct items in order of first appearance, and each item's place among them."""
    if len(items) > _MANY and len(set(items[:_MANY])) == _MANY:
        # These may be IDs, and sorting their hashes proves that far sooner than a dict would.
        hashes = np.sort(np.fromiter(map(hash, items), np.int64, len(items)))
        if (hashes[1:] != hashes[:-1]).all():
            return list(items), np.arange(len(items))
    places: dict[Item, int] = defaultdict(count().__next__)  # a new item takes the next place
    codes = np.fromiter(map(places.__getitem__, items), np.intp, len(items))
    return list(places), codes


def cell_levels(
    cells: list[Cell], is_word: Mask, case: Case, dates: Mapping[str, float], like: Levels | None
) -> Levels:
    """The levels of some distinct cells, none of them missing: a code for each of those cells."""
    words = tidy_words(list(map(str, compress(cells, is_word.tolist()))))
    numbers = list(compress(cells, (~is_word).tolist()))
    if like is None:
        matching = Matching(_case_that_counts(words, numbers, case), _spelled_twice(numbers), dates)
    else:
        matching = replace(like.matching, dates={**dates, **like.matching.dates})
    # A word stands in for its key, which would take longer to make.
    identities: list[Any] = words if matching.case == "exact" else list(map(str.casefold, words))
    if numbers:
        word_keys, number_keys = iter(identities), map(matching.key, numbers)
        identities = [next(word_keys if flag else number_keys) for flag in is_word.tolist()]
    distinct, codes = factorize(identities)
    if len(distinct) == len(cells):
        return Levels(codes, cells, matching)

    spellings: list[list[Cell]] = [[] for _ in distinct]
    for cell, code in zip(cells, codes.tolist(), strict=True):
        spellings[code].append(cell)
    merged = {
        code: labels
        for code, same in enumerate(spellings)
        if len(same) > 1 and len(labels := list(dict.fromkeys(map(text_of, same)))) > 1
    }
    return Levels(codes, [same[0] for same in spellings], matching, merged)


def _case_that_counts(words: list[str], numbers: list[Cell], case: Case) -> Case:
    """Where nothing but letter case tells the rows apart, as in AA, Aa and aa, it is meant to."""
    is_one_word = not numbers and all(word.casefold() == words[0].casefold() for word in words)
    return "exact" if is_one_word and len(set(words)) > 1 else case


def _spelled_twice(numbers: list[Cell]) -> frozenset[float | str]:
    if not any(isinstance(cell, str) for cell in numbers):
        return frozenset()
    keys = {category_key(cell, exact=True) for cell in numbers}
    spellings = Counter(value for is_word, value, _ in keys if not is_word)
    return frozenset(number for number, times in spellings.items() if times > 1)


def number_levels(numbers: Array, cells: NDArray[Any]) -> Levels:
    """The levels of an array, with no loop in Python. `numbers` is NaN where a cell is missing."""
    is_present = ~np.isnan(numbers)
    is_full = bool(is_present.all())
    present = np.arange(len(numbers)) if is_full else np.flatnonzero(is_present)
    # Whole numbers are compared as they are: a long ID would lose digits as a double.
    keys = cells if cells.dtype.kind in "iu" else numbers
    slots = _slots(keys if is_full else keys[present])
    first_row_of_slot = np.full(int(slots.max(initial=0)) + 1, len(numbers))
    np.minimum.at(first_row_of_slot, slots, present)
    filled = np.flatnonzero(first_row_of_slot < len(numbers))
    filled = filled[np.argsort(first_row_of_slot[filled])]
    first_rows = first_row_of_slot[filled]
    code_of_slot = np.empty(len(first_row_of_slot), np.intp)
    code_of_slot[filled] = np.arange(len(filled))
    codes = code_of_slot[slots]
    if not is_full:
        codes = np.full(len(numbers), -1)
        codes[present] = code_of_slot[slots]
    values = cells[first_rows]
    return Levels(codes, (values.astype("M8[us]") if values.dtype.kind == "M" else values).tolist())


def _slots(keys: NDArray[Any]) -> Indices:
    """A small number for each distinct key. Whole numbers in a narrow range need no sorting."""
    low, high = (float(keys.min()), float(keys.max())) if len(keys) else (0.0, np.inf)
    if high - low < 2 * len(keys) and abs(low) < 2**52:
        whole = keys.astype(np.intp, copy=False)
        if keys.dtype.kind in "iu" or np.array_equal(whole, keys):
            return whole - int(low)
    return np.unique(keys, return_inverse=True)[1]
