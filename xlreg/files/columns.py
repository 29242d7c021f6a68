"""Turn a column as the file spells it into plain cells, or say what about it is ambiguous."""

import contextlib
import re
import unicodedata
from dataclasses import dataclass, replace

import numpy as np

from xlreg.cells.read.dates import (
    ISO,
    Order,
    UnclearDates,
    iso_date,
    looks_like_date,
    read_dates,
    read_time,
)
from xlreg.cells.read.spelling import DASHES, is_missing_word
from xlreg.cells.read.values import Cell, number_in, text_of
from xlreg.errors import NA
from xlreg.files.decimals import likely_mark, proven_marks, reads_both_ways
from xlreg.files.grid import (
    ANY_WORD,
    BLANK,
    DATE,
    MARKER,
    NUMBER,
    UNCALCULATED,
    WORD,
    RawColumn,
    is_long_identifier,
    kind_of_shape,
)
from xlreg.files.missing import MissingCodes
from xlreg.files.numbers import (
    COMMA,
    POINT,
    currency_in,
    decimal_marks,
    parse_in_bulk,
    parse_number,
    scale_in,
    suits_bulk,
)
from xlreg.stats.arrays import Array, Indices, Mask

Values = Array | list[Cell]

_MEASURE = re.compile(r"(.*9)(\s[^\d\s]{1,9}|[a-zKMBT\u00b0][^\d\s]{0,4})")
# Such as 2.5 metres, Rp 2.000 or 12 lb; unlike E11.9, 1st or 2 rooms.
_NUMBER_AMONG_WORDS = re.compile(r"(?:\S{1,3} )?-?[9.,]*9[.,]9+(?:[^9.,]\D*)?|9+ [a-z]{1,2}")
_BOOLEANS = {"true": True, "false": False}


@dataclass(frozen=True)
class FileColumn:
    """With a `doubt`, which completes "Column x", the values are the file's own text."""

    values: Values
    doubt: str = ""


@dataclass(frozen=True)
class Spelling:
    """What the user's flags and the file as a whole tell about numbers and dates."""

    decimal: str | None
    dates: Order | None
    missing: MissingCodes
    delimiter: str
    marks: frozenset[str]  # the decimal marks that the file's columns prove


class _Doubt(Exception):
    pass


def _as_identifiers(raw: RawColumn, numbers: Array) -> Values:
    """The file's own text, if as numbers two different cells would be the same."""
    raw = raw.only(~np.isnan(numbers[raw.rows]))
    spellings = set(map(text_of, {*raw.cells, *np.unique(raw.numbers).tolist()})) - {"nan"}
    distinct_numbers = np.unique(numbers[~np.isnan(numbers)])
    if len(spellings) > len(distinct_numbers) and None not in map(number_in, spellings):
        return [text_of(cell) or None for cell in raw.tolist()]
    return numbers


def _tidy(cell: Cell) -> Cell:
    return unicodedata.normalize("NFC", cell).strip() or None if type(cell) is str else cell


def _is_gap(shape: str) -> bool:
    """Among numbers or dates. Any other error value goes on to the fit, which names it."""
    text = shape.strip()
    return kind_of_shape(shape) == BLANK or is_missing_word(text) or text in DASHES or text == NA


@dataclass(frozen=True)
class Unread:
    """A column that is converted on first use, so a doubt about it never stops other fits."""

    raw: RawColumn
    row_numbers: Indices
    spelling: Spelling
    is_identifier: bool

    def converted(self) -> FileColumn:
        if ANY_WORD in self.raw.shapes_in_use:
            return replace(self, raw=RawColumn.of(self.raw.tolist())).converted()
        try:
            values = self._values()
        except _Doubt as doubt:
            cells = [None if cell == UNCALCULATED else _tidy(cell) for cell in self.raw.tolist()]
            return FileColumn(cells, str(doubt))
        is_long = any(map(is_long_identifier, self.raw.shapes_in_use))
        if isinstance(values, np.ndarray) and (self.is_identifier or is_long):
            values = _as_identifiers(self.raw, values)
        return FileColumn(values)

    def _values(self) -> Values:
        raw = self.raw
        if UNCALCULATED in self.raw.shapes_in_use:
            row = self.row_numbers[raw.rows[raw.has_shape(UNCALCULATED.__eq__).argmax()]]
            raise _Doubt(
                f"has formulas with no stored value, the first in row {row}; calculate the"
                " workbook with xlreg recalc -o, or save it from a spreadsheet program."
            )
        if raw.main_kind == DATE:
            return self._dates()
        if raw.main_kind == WORD and (unit := self._common_unit()):
            bare = [c.strip().removesuffix(unit) if type(c) is str else c for c in raw.tolist()]
            return replace(self, raw=RawColumn.of(bare))._values()
        return self._numbers() if raw.main_kind == NUMBER or self._is_scaled() else self._words()

    def _words(self) -> Values:
        """A column that is mostly numbers, in whatever spelling, never becomes categories."""
        raw = self.raw
        is_number = raw.has_shape(lambda shape: _NUMBER_AMONG_WORDS.fullmatch(shape.strip()))
        if not self.is_identifier and 2 * is_number.sum() > np.count_nonzero(raw.kinds >= WORD):
            raise _Doubt(
                f"is mostly numbers with words beside them, as {self._first(is_number)}; give the"
                " numbers alone, or for categories use C()."
            )
        cells = replace(raw, numbers=self.spelling.missing.blanked(raw.numbers)).tolist()
        tidy = {cell: _tidy(cell) for cell in set(self.raw.cells) if type(cell) is str}
        answers = {text_of(word).lower() for word in tidy.values()} - {"", "na", "#n/a"}
        if answers <= _BOOLEANS.keys():
            tidy = {cell: _BOOLEANS.get(text_of(cell).lower()) for cell in tidy}
        return list(map(tidy.get, cells, cells))  # type: ignore[arg-type]

    def _common_unit(self) -> str:
        """What follows the number in every cell, as in 12 kg. Such a column is no category."""
        units = set()
        for shape in self.raw.shapes_in_use:
            if kind_of_shape(shape) > MARKER:
                measure = _MEASURE.fullmatch(shape.strip())
                if kind_of_shape(shape) != WORD or measure is None or not decimal_marks(measure[1]):
                    return ""
                units.add(measure[2])
        return units.pop() if len(units) == 1 else ""

    def _is_scaled(self) -> bool:
        """Whether cells such as 3M are millions, as 1.5M or 900K beside them show."""
        shapes = self.raw.shapes_in_use
        if not all(decimal_marks(shape) for shape in shapes if kind_of_shape(shape) > MARKER):
            return False
        scaled = list(filter(scale_in, shapes))
        letters = {scale_in(shape).upper() for shape in scaled}
        return len(letters) > 1 or "K" in letters or NUMBER in map(kind_of_shape, scaled)

    def _numbers(self) -> Values:
        raw = self.raw
        if (is_date := raw.has_shape(lambda shape: kind_of_shape(shape) == DATE)).any():
            where = self._first(is_date)
            raise _Doubt(f"has a date among its numbers ({where}); type the number there again.")
        is_scaled = self._is_scaled()
        shapes = {
            shape
            for shape in self.raw.shapes_in_use
            if kind_of_shape(shape) == NUMBER or (is_scaled and scale_in(shape))
        }
        if len(currencies := sorted(set(map(currency_in, shapes)) - {""})) > 1:
            raise _Doubt(f"mixes {' and '.join(currencies)}; convert it to one currency.")

        is_number, mark = raw.has_shape(shapes.__contains__), self._decimal_mark()
        numbers, rest = raw.numbers.copy(), raw.only(~is_number)
        bulk = {shape for shape in shapes if suits_bulk(shape, mark)}
        in_bulk = raw.has_shape(bulk.__contains__)
        numbers[raw.rows[in_bulk]] = parse_in_bulk(raw.cells[in_bulk].tolist(), bulk, mark)
        singly = is_number & ~in_bulk
        numbers[raw.rows[singly]] = [parse_number(text, mark) for text in raw.cells[singly]]
        if self.spelling.missing.none:
            numbers[rest.rows[rest.has_shape(lambda shape: shape.strip() in DASHES)]] = 0
        if any("%" in shape for shape in shapes):
            self._check_all_percent(numbers)

        # Words and error values go on to the fit, which knows what each means.
        words = rest.only(~rest.has_shape(_is_gap))
        words = replace(words, numbers=self.spelling.missing.blanked(numbers))
        return list(map(_tidy, words.tolist())) if len(words.cells) else words.numbers

    def _decimal_mark(self) -> str:
        spelling, proven = self.spelling, proven_marks(self.raw)
        if len(proven) == 2:
            point, comma = self._proof_of(POINT), self._proof_of(COMMA)
            raise _Doubt(f"mixes decimal points ({point}) and commas ({comma}); use one of them.")
        if spelling.decimal and (other := proven - {spelling.decimal}):
            where = self._proof_of(other.pop())
            raise _Doubt(f"has {where}, which does not fit --decimal; correct the flag.")
        if spelling.decimal or proven:
            return spelling.decimal or proven.pop()
        if mark := likely_mark(self.raw, spelling.marks, spelling.delimiter):
            return mark
        where = self._first(self.raw.has_shape(reads_both_ways))
        raise _Doubt(
            f"has {where}, whose separator may mark decimals or thousands;"
            " give the decimal mark with --decimal point or --decimal comma."
        )

    def _check_all_percent(self, numbers: Array) -> None:
        raw = self.raw
        # A sheet holds a cell that shows 6.2% as the number 0.062.
        is_bare: Mask = abs(raw.numbers) > (0 if self.spelling.delimiter else 1)
        has_sign = raw.has_shape(lambda shape: "%" in shape)
        lacks_sign = raw.rows[~has_sign]
        is_bare[lacks_sign] = abs(numbers[lacks_sign]) > 0
        if is_bare.any():
            raise _Doubt(
                f"mixes percentages ({self._first(has_sign)}) and plain numbers"
                f" ({self._quote(is_bare.argmax())}); give all of them a % sign, or none."
            )

    def _dates(self) -> Values:
        raw = self.raw.only(~self.raw.has_shape(_is_gap))
        cells = raw.tolist()
        if all(ISO.fullmatch(shape) and ":" in shape for shape in raw.shapes_in_use):
            with contextlib.suppress(ValueError):  # moments seldom repeat, so none is looked up
                return [iso_date(cell) if type(cell) is str else cell for cell in cells]
        texts = raw.texts(looks_like_date)
        try:
            meanings: dict[Cell, Cell] = dict(read_dates(texts, self.spelling.dates).items())
        except UnclearDates as unclear:
            flags = " or ".join(f"--dates {order}" for order in unclear.orders)
            remedy = f"give the order with {flags}" if flags else "correct it"
            if len(unclear.orders) == 1:
                remedy = f"if it is the year say {flags}, and if the day, add the year"
            where = self._quote(cells.index(unclear.text))
            raise _Doubt(f"has {where}, {unclear}; {remedy}.") from None
        for cell in set(raw.cells).difference(meanings):
            time = read_time(cell) if type(cell) is str else None
            meanings[cell] = _tidy(cell) if time is None else time
        return list(map(meanings.get, cells, cells))

    def _proof_of(self, mark: str) -> str:
        return self._first(np.array([decimal_marks(str(cell)) == mark for cell in self.raw.cells]))

    def _first(self, marked: Mask) -> str:
        return self._quote(self.raw.rows[marked.argmax()])

    def _quote(self, row: int | np.intp) -> str:
        return f'"{text_of(self.raw.sample([int(row)])[0])}" in row {self.row_numbers[row]}'
