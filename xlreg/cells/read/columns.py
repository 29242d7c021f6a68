"""What a column of cells means: numbers with gaps, dates, or categories.

Blanks, #N/A and NaN are missing, and so are words like NA; zero is data. Any other error value
becomes the result. Text that is plainly a number or a date is that number. Text that only looks
like one is refused, since guessing a separator or making it a category would give a wrong answer.
"""

import datetime
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain, compress
from typing import Any

import numpy as np

from xlreg.cells.read.bulk import all_finite, cells_as_numbers, floats_and_gaps, lines_as_numbers
from xlreg.cells.read.dates import UnclearDates, looks_like_date, read_dates, read_time
from xlreg.cells.read.levels import Levels, cell_levels, factorize, number_levels
from xlreg.cells.read.spelling import (
    DASHES,
    Case,
    are_quantities,
    gaps_among,
    is_missing_word,
    is_quantity,
    looks_numeric,
)
from xlreg.cells.read.values import (
    EPOCH,
    Cell,
    Cells,
    date_serial,
    error_in,
    is_blank,
    number_in,
    text_of,
)
from xlreg.errors import NA, NUM, XlregError
from xlreg.stats.arrays import Array, Indices


class Categorical(np.ndarray):
    """Cells that their data frame declares to be categories, even if they are numbers."""


def is_name(cell: object) -> bool:
    """Whether a cell could head a column, rather than be a value in it."""
    if not isinstance(cell, str) or error_in(cell):
        return False
    return not looks_numeric(cell) and not is_missing_word(cell)


def is_date(cell: object) -> bool:
    return isinstance(cell, datetime.date) or (isinstance(cell, str) and looks_like_date(cell))


class Column:
    def __init__(
        self, name: str, cells: Cells, row_numbers: Sequence[int], numbers: Array | None = None
    ) -> None:
        """Give `numbers` if every cell has already been read as one."""
        self.name, self.row_numbers = name, row_numbers
        self._is_categorical = type(cells) is Categorical
        if isinstance(cells, np.ndarray) and cells.dtype.kind not in "biufM":
            cells = cells.tolist()
        self.cells: Any = cells  # Cells; which kind is told by isinstance where it matters
        self._words: list[Cell] = []  # the distinct cells that are no numbers, blanks or #N/A
        self._odd_words: list[Cell] = []  # those of them that start with no letter
        self._text_dates: dict[str, float] = {}  # the serial number of each
        self._unclear_dates: UnclearDates | None = None
        self._levels: dict[tuple[str, Case], Levels] = {}
        if numbers is None:
            numbers = self._read_in_bulk()
        # NaN for whatever is no number, with nothing refused.
        self.found_numbers = self._read_each_cell() if numbers is None else numbers

    def _read_in_bulk(self) -> Array | None:
        cells = self.cells
        if isinstance(cells, np.ndarray):
            if cells.dtype.kind == "M":
                return (np.asarray(cells) - np.datetime64(EPOCH.date())) / np.timedelta64(1, "D")
            return np.asarray(cells, float)
        if (numbers := floats_and_gaps(cells)) is not None:
            self.cells = numbers
            return numbers
        kinds = set(map(type, cells))
        if kinds == {str}:
            matrix = lines_as_numbers(cells, 1)
            return None if matrix is None else matrix[:, 0]
        if kinds == {datetime.datetime}:  # moments seldom repeat
            return np.fromiter(map(date_serial, cells), float, len(cells))
        if bool in kinds and len(kinds) > 1 and _false_is_a_gap(cells):
            self.cells = [None if cell is False else cell for cell in cells]
        return cells_as_numbers(self.cells) if kinds <= {float, bool, int, type(None)} else None

    def _read_each_cell(self) -> Array:
        """Each different cell is read once. Those that are no numbers are kept as words."""
        distinct, places = self.distinct
        is_word = [type(cell) is str and cell[:1].isalpha() for cell in distinct]
        numbers = np.full(len(distinct), np.nan)
        others = np.flatnonzero(~np.array(is_word))
        meanings = [_number_or_time(distinct[place]) for place in others.tolist()]
        numbers[others] = np.array(meanings, dtype=float)
        for place, meaning in zip(others.tolist(), meanings, strict=True):
            if meaning is None and not _is_gap(distinct[place]):
                is_word[place] = True
                self._odd_words.append(distinct[place])
        # This is how a sheet saves its FALSE as text.
        if "FALSE" in distinct and "TRUE" not in distinct and _false_is_a_gap(distinct):
            is_word[distinct.index("FALSE")] = False
        self._words = list(compress(distinct, is_word))
        self._read_text_dates()
        if self._text_dates:
            numbers[is_word] = [
                self._text_dates.get(str(word), np.nan) for word in compress(distinct, is_word)
            ]
        return numbers[places]

    @cached_property
    def distinct(self) -> tuple[list[Cell], Indices]:
        """The different cells, and each row's place among them."""
        try:
            return factorize(self.cells)
        except TypeError:
            raise XlregError(f"{self.name} holds something that is not a cell's value.") from None

    def _read_text_dates(self) -> None:
        """If most of the words are dates, they are no longer words, and the others are faults."""
        first_words = [word for word in self._words[:20] if not _is_missing(word)]
        if 2 * sum(map(is_date, first_words)) <= len(first_words):
            return
        texts = [word for word in self._words if isinstance(word, str) and looks_like_date(word)]
        try:
            self._text_dates = {text: date_serial(d) for text, d in read_dates(texts).items()}
        except UnclearDates as unclear:
            self._unclear_dates = unclear
        self._words = [word for word in self._words if word not in self._text_dates]
        self._odd_words = [word for word in self._odd_words if word not in self._text_dates]

    @cached_property
    def is_words(self) -> bool:
        """Whether the column stands for categories without being told so by C()."""
        if self._is_categorical:
            return True
        if self.is_numeric or self._unclear_dates or not np.isnan(self.found_numbers).all():
            return False
        if any(looks_numeric(text_of(word)) for word in self._odd_words):
            return False
        return not are_quantities(text_of(word) for word in self._words if not _is_missing(word))

    @property
    def is_numeric(self) -> bool:
        return all(map(_is_missing, self._words))

    @cached_property
    def holds_dates(self) -> bool:
        """Whether the cells are dates or spell them. Serial numbers alone do not count."""
        if self._text_dates or self._unclear_dates:
            return True
        if isinstance(self.cells, np.ndarray):
            return self.cells.dtype.kind == "M"
        return any(issubclass(kind, datetime.date) for kind in set(map(type, self.cells)))

    def date_readings(self) -> list[Array]:
        """The serial numbers under each way of reading the dates: two for 01/02/2024."""
        if self._unclear_dates is None or not self._unclear_dates.readings:
            return [self.numbers()]
        return [
            Column(self.name, [dates.get(c, c) for c in self.cells], self.row_numbers).numbers()
            for dates in self._unclear_dates.readings
        ]

    def numbers(self, missing: float | None = None) -> Array:
        """NaN where missing, and dates as serial numbers. The caller must not change the array."""
        if not self.is_numeric:
            self._raise_error_cell()
            raise self._not_numbers()
        numbers = self.found_numbers
        if not all_finite(numbers) and np.isinf(numbers).any():
            row = self.row_numbers[int(np.isinf(numbers).argmax())]
            raise XlregError(f"{self.name}, row {row}: the number is infinite; correct it.", NUM)
        if missing is None:
            return numbers
        if getattr(self.cells, "dtype", None) == np.float32:
            missing = float(np.float32(missing))
        return np.where(numbers == missing, np.nan, numbers)

    def _not_numbers(self) -> XlregError:
        if unclear := self._unclear_dates:
            row, _ = self._first([unclear.text])
            return XlregError(
                f'{self.name} has "{unclear.text[:40]}" in row {row}, {unclear}; enter the column '
                "as real dates, or write them like 2024-01-31."
            )
        suspects = [word for word in self._words if not _is_missing(word)]
        if np.isnan(self.found_numbers).all():  # words, but for a level such as "<12"
            suspects = [word for word in suspects if looks_numeric(text_of(word))] or suspects
        row, cell = self._first(suspects)
        text = text_of(cell)[:40]
        remedy = "correct or clear it"
        if looks_numeric(text) or is_quantity(text):
            remedy = "type it as a number, without separators or units; for categories use C()"
        elif row == 1:
            remedy += ", or set labels=true if that row holds the names"
        return XlregError(f'{self.name}, row {row}: "{text}" is not a number; {remedy}.')

    def levels(
        self, missing: float | None = None, case: Case = "ignore", like: Levels | None = None
    ) -> Levels:
        """Categories, groups or clusters. New rows are matched `like` the rows of their fit."""
        if like is not None:
            return self._read_levels(missing, case, like)
        # One column is often a panel's absorbed effect, its clusters and its units.
        if (key := (str(missing), case)) not in self._levels:
            self._levels[key] = self._read_levels(missing, case, None)
        return self._levels[key]

    def _read_levels(self, missing: float | None, case: Case, like: Levels | None) -> Levels:
        self._raise_error_cell()
        if isinstance(self.cells, np.ndarray):
            return number_levels(self.numbers(missing), self.cells)
        distinct, places = self.distinct
        numbers = np.empty(len(distinct))
        numbers[places] = self.found_numbers
        is_word = np.isnan(numbers)
        if np.count_nonzero(is_word) > len(self._words):  # some are blank
            words = set(self._words)
            is_word = np.array([cell in words for cell in distinct])
        is_level = is_word | (np.isfinite(numbers) & (numbers != missing))
        for gap in self._gaps(like):
            is_level[distinct.index(gap)] = False
        named = list(compress(distinct, is_level.tolist()))
        levels = cell_levels(named, is_word[is_level], case, self._text_dates, like)
        codes = np.full(len(distinct), -1)
        codes[is_level] = levels.codes
        return replace(levels, codes=codes[places])

    def _gaps(self, like: Levels | None) -> Collection[Cell]:
        """The words that name no level."""
        if like is not None:
            return [word for word in self._words if _is_missing(word) and like.find(word) is None]
        if not self._is_among_numbers():
            return gaps_among([word for word in self._words if isinstance(word, str)])
        if doubtful := list(filter(_may_be_zero, self._words)):
            row, word = self._first(doubtful)
            raise XlregError(
                f'{self.name}, row {row}: "{text_of(word)}" among numbers may be a gap or a '
                "category; clear it, or type 0."
            )
        return list(filter(_is_missing, self._words))

    def _is_among_numbers(self) -> bool:
        """Whether, gaps aside, the cells spell numbers, dates or logical values."""
        others = (text_of(w) for w in self._words if not (_is_missing(w) or _may_be_zero(w)))
        if (first := next(others, None)) is None:
            return not np.isnan(self.found_numbers).all()
        if first.upper() in ("TRUE", "FALSE"):
            return all(word.upper() in ("TRUE", "FALSE") for word in others)
        return self._unclear_dates is not None or are_quantities(chain([first], others))

    def text_numbers(self) -> int:
        """How many cells held a number or a date as text."""
        if isinstance(self.cells, np.ndarray) or str not in set(map(type, self.cells)):
            return 0
        is_text = np.array([type(cell) is str for cell in self.cells])
        return int(np.count_nonzero(is_text & ~np.isnan(self.found_numbers)))

    def _raise_error_cell(self) -> None:
        if errors := [word for word in self._odd_words if error_in(word)]:
            row, cell = self._first(errors)
            code = text_of(cell)
            raise XlregError(f"{self.name}, row {row} holds {code}; mend or clear that cell.", code)

    def _first(self, wanted: Collection[Cell]) -> tuple[int, Cell]:
        wanted = set(wanted)
        return next((self.row_numbers[i], c) for i, c in enumerate(self.cells) if c in wanted)


def _false_is_a_gap(cells: Sequence[Cell]) -> bool:
    """IF(condition, range) leaves FALSE in the rows that fail, and SLOPE passes over those.

    FALSE is data beside one other value, and in a column of TRUE, FALSE, 1 and 0.
    """
    others = set()
    for cell in cells:
        is_absent = is_blank(cell) or cell != cell or error_in(cell) or _is_missing(cell)
        if type(cell) is not bool and cell != "FALSE" and not is_absent:
            others.add(text_of(cell))
            if len(others) > 2:
                return True
    is_logical = others == {"0", "1"} and any(cell is True for cell in cells)
    return len(others) == 2 and not is_logical


def _is_missing(word: Cell) -> bool:
    return isinstance(word, str) and is_missing_word(word) and not _may_be_zero(word)


def _may_be_zero(word: Cell) -> bool:
    """A file takes these for gaps, and has a flag to say otherwise. A cell is refused."""
    return text_of(word) in DASHES or text_of(word).casefold() == "none"


def _is_gap(cell: Cell) -> bool:
    return is_blank(cell) or error_in(cell) == NA


def _number_or_time(cell: Cell) -> float | None:
    if type(cell) is float:
        return cell
    if isinstance(cell, datetime.date):
        return date_serial(cell)
    return read_time(cell) if isinstance(cell, str) and ":" in cell else number_in(cell)
