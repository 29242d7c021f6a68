"""A file's cells before any table is found in them, and what kind of thing each cell holds."""

import datetime
import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from xlreg.cells.read.dates import looks_like_date, read_time
from xlreg.cells.read.levels import factorize
from xlreg.cells.read.spelling import DASHES, is_missing_word
from xlreg.cells.read.values import ERROR_NUMBERS, Cell
from xlreg.errors import XlregError
from xlreg.files.numbers import decimal_marks
from xlreg.files.xlsx.addresses import LAST_COLUMN, Area
from xlreg.stats.arrays import Array, Indices, Mask

MOST_CELLS = 12_000_000

# A marker stands in for a value, as NA and #DIV/0! do. Numbers and dates are values.
BLANK, MARKER, WORD, NUMBER, DATE = range(5)
Kinds = NDArray[np.int8]

# Stands in a cell whose formula has no stored value.
UNCALCULATED = "#UNCALCULATED!"
# Stands for the shapes of names and hashes in a long file, until their column is read.
ANY_WORD = "any word 0"  # no true shape has a 0

_NINES = bytes.maketrans(b"012345678", b"9" * 9)
_MANY_SHAPES = 200
_STORED_DATE = "9999-99-99"  # the shape given to a workbook's dates


class Stock(Protocol):
    """Some cells, as an array holds them. A million IDs are quicker left where they were parsed."""

    def __len__(self) -> int: ...

    def take(self, places: Indices, /) -> NDArray[Any]: ...


class _ChainedStock:
    """Those of a column's pieces, end to end. Its cells are taken in the order of the pieces."""

    def __init__(self, stocks: list[Stock]) -> None:
        self._stocks, self.starts = stocks, np.cumsum([0, *map(len, stocks)])

    def __len__(self) -> int:
        return self.starts[-1]

    def take(self, places: Indices, /) -> NDArray[Any]:
        cells, edges = np.empty(len(places), object), places.searchsorted(self.starts)
        for piece in np.flatnonzero(np.diff(edges)):
            run = slice(edges[piece], edges[piece + 1])
            cells[run] = self._stocks[piece].take(places[run] - self.starts[piece])
        return cells


@dataclass
class RawColumn:
    """A column as the file has it: the numbers that came ready, and the other cells.

    A text's shape is the text with every digit turned into 9. A million numbers have a few dozen
    shapes, so whatever depends only on spelling is decided once for each shape.
    """

    numbers: Array  # (height,), NaN wherever no number came ready
    rows: Indices  # (others,), rising: where the other cells are. The rest are blank
    stock: Stock
    places: Indices  # (others,): each one's place in `stock`
    shapes: list[str]  # distinct
    shape_of: Indices  # (others,): each one's place in `shapes`

    @classmethod
    def of_distinct(
        cls, numbers: Array, rows: Indices, distinct: Sequence[Cell], places: NDArray[Any]
    ) -> "RawColumn":
        """`places` tell which of the distinct cells stands in each of `rows`."""
        texts: Any = distinct
        if set(map(type, distinct)) != {str}:
            texts = [_STORED_DATE if isinstance(c, datetime.date) else str(c) for c in distinct]
        shapes, shape_of = factorize("\0".join(texts).encode().translate(_NINES).split(b"\0"))
        stock = np.fromiter(distinct, object, len(distinct))
        return cls(numbers, rows, stock, places, list(map(bytes.decode, shapes)), shape_of[places])

    @classmethod
    def of_pieces(cls, numbers: Array, pieces: list["RawColumn"]) -> "RawColumn":
        """The pieces' `rows` are those of the whole column."""
        stock = _ChainedStock([piece.stock for piece in pieces])
        shapes, merged = factorize([shape for piece in pieces for shape in piece.shapes])
        places, shape_of = [], []
        for piece, start in zip(pieces, stock.starts, strict=False):
            places.append(start + piece.places)
            shape_of.append(merged[piece.shape_of])
            merged = merged[len(piece.shapes) :]
        rows = np.concatenate([piece.rows for piece in pieces])
        column = cls(numbers, rows, stock, np.concatenate(places), shapes, np.concatenate(shape_of))
        return column.only(column.has_shape(bool)) if "" in shapes else column

    @classmethod
    def of(cls, cells: Sequence[Cell]) -> "RawColumn":
        numbers = np.array([cell if type(cell) is float else np.nan for cell in cells])
        rows = [row for row in np.flatnonzero(np.isnan(numbers)).tolist() if cells[row] is not None]
        return cls.of_distinct(
            numbers, np.array(rows, np.intp), *factorize([cells[i] for i in rows])
        )

    def __len__(self) -> int:
        return len(self.numbers)

    def take(self, rows: Indices) -> "RawColumn":
        """The cells of some rows, which are in rising order."""
        if isinstance(run := _as_run(rows), slice):
            part = self.only(slice(*self.rows.searchsorted([run.start, run.stop])))
            return replace(part, numbers=self.numbers[run], rows=part.rows - run.start)
        is_taken = np.zeros(len(self), bool)
        is_taken[rows] = True
        part = self.only(np.flatnonzero(is_taken[self.rows]))
        return replace(part, numbers=self.numbers[rows], rows=rows.searchsorted(part.rows))

    def only(self, kept: Mask | Indices | slice) -> "RawColumn":
        """The column with those of its other cells that are not `kept` made blank."""
        rows, places, shape_of = self.rows[kept], self.places[kept], self.shape_of[kept]
        return RawColumn(self.numbers, rows, self.stock, places, self.shapes, shape_of)

    def texts(self, test: Callable[[str], object]) -> list[str]:
        """Those whose shapes pass a test."""
        return [cell for cell in self.cells[self.has_shape(test)].tolist() if type(cell) is str]

    def has_shape(self, test: Callable[[str], object]) -> Mask:
        """Which of the other cells have a shape that passes a test."""
        return self._for_shapes(lambda shape: bool(test(shape)), np.bool_)

    def _for_shapes(self, function: Callable[[str], int], dtype: type) -> np.ndarray:
        results = {shape: function(shape) for shape in self.shapes_in_use}
        return np.array([results.get(shape, 0) for shape in self.shapes], dtype)[self.shape_of]

    def sample(self, rows: Sequence[int] | Indices) -> list[Cell]:
        """The cells of some rows, in any order."""
        distinct, places = np.unique(np.asarray(rows, np.intp), return_inverse=True)
        return list(map(self.take(distinct).tolist().__getitem__, places.tolist()))

    def tolist(self) -> list[Cell]:
        cells = np.full(len(self), None)
        is_ready = ~np.isnan(self.numbers)
        cells[is_ready] = self.numbers[is_ready]
        cells[self.rows] = self.cells
        return cells.tolist()

    @functools.cached_property
    def cells(self) -> NDArray[Any]:
        """(others,) of Cell"""
        return self.stock.take(self.places)

    @functools.cached_property
    def shapes_in_use(self) -> list[str]:
        return [self.shapes[place] for place in np.flatnonzero(np.bincount(self.shape_of))]

    @functools.cached_property
    def kinds(self) -> Kinds:
        kinds = ~np.isnan(self.numbers) * np.int8(NUMBER)
        # Names and hashes have nearly as many shapes as cells, so a sample speaks for them all.
        sample = list(map(kind_of_shape, self.shapes_in_use[_MANY_SHAPES : 2 * _MANY_SHAPES]))
        if sample.count(WORD) > 0.9 * _MANY_SHAPES and 4 * len(self.shapes_in_use) > len(self):
            kinds[self.rows[self.has_shape(str.strip)]] = WORD
        else:
            kinds[self.rows] = self._for_shapes(kind_of_shape, np.int8)
        return kinds

    @functools.cached_property
    def main_kind(self) -> int:
        return max((NUMBER, DATE, WORD), key=lambda kind: np.count_nonzero(self.kinds == kind))


@dataclass
class RawGrid:
    source: str
    columns: list[RawColumn]
    row_numbers: Indices  # the line or sheet row on which each row starts
    first_column: int = 1
    notes: list[str] = field(default_factory=list)
    # Of a text file:
    delimiter: str = ""
    is_unicode: bool = True  # or in an encoding that the user named
    cell_counts: NDArray[np.int16] | None = None  # on each row's line
    # Of a sheet:
    hidden_rows: Sequence[int] = ()

    def __len__(self) -> int:
        return len(self.row_numbers)

    @functools.cached_property
    def kinds(self) -> Kinds:
        """(width, height)"""
        kinds = np.array([column.kinds for column in self.columns], np.int8)
        return kinds.reshape(len(self.columns), len(self))

    def rows(self, indices: Sequence[int] | Indices) -> list[tuple[Cell, ...]]:
        """The cells of some rows, which are in rising order."""
        part = self.take(np.asarray(indices, np.intp))
        return list(zip(*(column.tolist() for column in part.columns), strict=True))

    def take(self, rows: Indices) -> "RawGrid":
        run = _as_run(rows)
        return replace(
            self,
            columns=[column.take(rows) for column in self.columns],
            row_numbers=self.row_numbers[run],
            cell_counts=None if self.cell_counts is None else self.cell_counts[run],
        )

    def within(self, area: Area) -> "RawGrid":
        start, stop = (max(edge - self.first_column, 0) for edge in (area.left, area.right + 1))
        part = replace(
            self, columns=self.columns[start:stop], first_column=self.first_column + start
        )
        return part.take(np.arange(*self.row_numbers.searchsorted([area.top, area.bottom + 1])))

    def area(self, top: int, bottom: int) -> Area:
        """The address of the rows from one index to another."""
        right = self.first_column + len(self.columns) - 1
        return Area(self.row_numbers[top], self.first_column, self.row_numbers[bottom], right)


def _as_run(rows: Indices) -> Indices | slice:
    """Rising rows as a slice where none is skipped, since that takes no copy."""
    is_run = len(rows) > 0 and rows[-1] - rows[0] == len(rows) - 1
    return slice(rows[0], rows[-1] + 1) if is_run else rows


@functools.lru_cache(maxsize=4096)  # the files of a batch share their shapes
def kind_of_shape(shape: str) -> int:
    text = shape.strip()
    if not text or (len(text) > 2 and not text.strip("-=_*")):  # a rule drawn across the page
        return BLANK
    if text[0] == "9" and text.lstrip("9").isalpha():
        return WORD  # 3M may be three million, three months or a firm; its column tells
    if decimal_marks(shape) or shape == UNCALCULATED:
        return NUMBER
    if is_missing_word(text) or text in DASHES or text.replace("/9", "/0") in ERROR_NUMBERS:
        return MARKER
    is_time = ":" in text and read_time(text.replace("9", "1")) is not None
    return DATE if is_time or looks_like_date(text) else WORD


def is_long_identifier(shape: str) -> bool:
    """Whether it has more digits than a double holds."""
    return shape.strip().startswith("9" * 16)


def check_size(source: str, height: int, width: int) -> None:
    if height * width > MOST_CELLS or width > LAST_COLUMN:
        raise XlregError(
            f"{source} spans {height:,} rows and {width:,} columns, and the limit is"
            f" {MOST_CELLS:,} cells and {LAST_COLUMN:,} columns; save a copy with only those"
            " that you need."
        )
