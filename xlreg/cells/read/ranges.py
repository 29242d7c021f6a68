"""Ranges and tables: their shape, their header, and their columns on demand."""

import contextlib
import copy
import difflib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from operator import itemgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from xlreg.cells.read.bulk import only_column, rows_as_numbers
from xlreg.cells.read.columns import Categorical, Column, is_date
from xlreg.cells.read.extremes import Extremes
from xlreg.cells.read.levels import factorize
from xlreg.cells.read.values import Cell, Cells, error_in, is_blank, text_of
from xlreg.errors import XlregError
from xlreg.stats.arrays import Array, Indices

Rows = Any  # a sequence of equally long rows, or a two-dimensional array


@dataclass(slots=True)
class Layout:
    """Where the data lie in their range, so that results can line up with them."""

    height: int  # of the whole range
    top: int  # the rows above the data: blanks, then the header
    stop: int  # only blanks follow
    has_header: bool = False
    across: bool = False  # the variables run along rows


class Block:
    """Named columns of equal height. A column is converted once, when it is first needed."""

    index: "Block | None" = None  # a data frame may keep its dates apart from its columns

    def __init__(
        self,
        names: Sequence[str],
        cells_of: Callable[[int], Any],
        row_numbers: Sequence[int],
        rows: Rows = None,
    ) -> None:
        self.names, self.cells_of, self.row_numbers = names, cells_of, row_numbers
        self.height = len(row_numbers)
        self._rows = rows
        self._matrix: Array | None = None  # the rows as numbers, once `matrix` has read them so
        self._has_tried_matrix = False
        self._extremes: Extremes | None = None
        self._columns: dict[int, Column] = {}

    @classmethod
    def from_columns(
        cls, columns: Mapping[Any, Any], row_numbers: Sequence[int] | None = None
    ) -> "Block":
        """`row_numbers` are what messages call the rows; by default they count from 1."""
        keys = list(columns)
        if row_numbers is None:
            row_numbers = range(1, len(columns[keys[0]]) + 1 if keys else 1)
        return cls([text_of(key) for key in keys], partial(entry, columns, keys), row_numbers)

    @classmethod
    def from_rows(cls, rows: Rows, layout: Layout, argument: str) -> "Block":
        width = width_of(rows)
        is_numbered = width > 1 or argument == "x"
        names = [f"{argument}{j + 1}" for j in range(width)] if is_numbered else [argument]
        if layout.has_header:
            header = rows[layout.top - 1]
            names = [text_of(cell) or name for cell, name in zip(header, names, strict=False)]
        data = rows[layout.top : layout.stop]
        row_numbers = range(layout.top + 1, layout.stop + 1)
        return cls(names, partial(column_of, data), row_numbers, data)

    def column(self, j: int) -> Column:
        if j not in self._columns:
            numbers = None if self._matrix is None else self._matrix[:, j]
            # TRUE, text and a long ID must stay what they are.
            is_floats = numbers is not None and type(self._rows[0][j]) is float
            cells = numbers if numbers is not None and is_floats else self.cells_of(j)
            if len(cells) != self.height:
                raise unequal_heights(self.names[j], len(cells), "the table", self.height)
            self._columns[j] = Column(self.names[j], cells, self.row_numbers, numbers)
        return self._columns[j]

    def sample(self, j: int, rows: Sequence[int]) -> list[Cell]:
        """Some cells of a column as they stand, or none if the column cannot be read."""
        if isinstance(self._rows, (tuple, list)):
            try:
                return [self._rows[row][j] for row in rows]
            except (IndexError, TypeError):
                return []
        try:
            cells = self.cells_of(j)
        except XlregError:
            return []
        if len(cells) < self.height:
            return []
        if isinstance(cells, np.ndarray):
            return plain_cells(cells[_as_index(rows)])
        return [cells[row] for row in rows]

    def distinct(self, j: int) -> tuple[list[Cell], Indices]:
        """A column's different cells as they stand, and each row's place among them."""
        if j in self._columns and isinstance(self._columns[j].cells, (tuple, list)):
            return self._columns[j].distinct
        # It may be ragged, or hold something that is no cell's value.
        with contextlib.suppress(IndexError, TypeError):
            if isinstance(self._rows, (tuple, list)):
                return factorize([row[j] for row in self._rows])
            if len(cells := self.sample(j, range(self.height))) == self.height:
                return factorize(cells)
        return [None], np.zeros(self.height, np.intp)

    def found_numbers(self, j: int) -> Array:
        """A column's numbers, with NaN for any other cell. Nothing is refused."""
        if isinstance(self._rows, np.ndarray) and self._rows.dtype == float:
            return np.asarray(self._rows[:, j])
        return self.column(j).found_numbers if self._matrix is None else self._matrix[:, j]

    def is_all_numbers(self, read: bool) -> bool:
        """Whether every cell is known to be a number. Rows of cells are tried only if `read`."""
        if isinstance(self._rows, np.ndarray):
            return self._rows.dtype.kind in "biuf"
        return (self.matrix() if read else self._matrix) is not None

    def is_known_numbers(self, j: int) -> bool:
        """The same for one column, with no cell read."""
        return self.is_all_numbers(read=False)

    def with_blank_rows(self, rows: Sequence[int]) -> "Block":
        blanked = copy.copy(self)
        blanked.cells_of = lambda j: with_blanks(self.cells_of(j), rows)
        blanked._rows = blanked._matrix = blanked._extremes = None
        blanked._columns = {}
        blanked.index = self.index and self.index.with_blank_rows(rows)
        return blanked

    def holds_dates(self, j: int) -> bool:
        """As `Column.holds_dates`, but a column that starts with no date is left unread."""
        if self.is_known_numbers(j):
            return False
        rows = [*range(min(self.height, 20)), *range(20, self.height, self.height // 20 + 1)]
        cells = self.sample(j, rows)
        return any(map(is_date, cells)) and self.column(j).holds_dates

    def matrix(self) -> Array | None:
        """All the columns in one step, if every cell is a number; NaN and infinity included."""
        rows = self._rows
        if isinstance(rows, np.ndarray):
            is_numbers = rows.dtype.kind in "biuf" and type(rows) is not Categorical
            return rows.astype(float, copy=False) if is_numbers else None
        if rows and not self._has_tried_matrix:
            self._has_tried_matrix, self._matrix = True, rows_as_numbers(rows, len(self.names))
        return self._matrix

    def extremes(self) -> Extremes | None:
        """Those of the `matrix`, if there is one."""
        if self._extremes is None and (matrix := self.matrix()) is not None and matrix.size:
            self._extremes = Extremes.of(matrix)
        return self._extremes

    @cached_property
    def _places(self) -> dict[str, list[int]]:
        places: dict[str, list[int]] = {}
        for j, name in enumerate(self.names):
            places.setdefault(name_key(name), []).append(j)
        return places

    def has(self, name: str) -> bool:
        return name_key(name) in self._places

    def find(self, name: str) -> int:
        """The column with this header, in any letter case unless only that tells two apart."""
        places = self._places.get(name_key(name), [])
        if len(places) > 1:
            places = [j for j in places if self.names[j] == name] or places
        if len(places) > 1:
            raise XlregError(f'{len(places)} columns are named "{name}"; give each its own header.')
        if not places:
            near = ", ".join(map(quoted, nearest(name, self.names)))
            raise XlregError(f'No column is named "{name}"; the nearest are {near}.')
        return places[0]

    def find_quoted(self, name: str) -> int:
        """The same for a name that may be in brackets, as a formula would have it."""
        return self.find(name if self.has(name) else name.strip("[]"))


def _as_index(rows: Sequence[int]) -> slice | list[int]:
    return slice(rows.start, rows.stop, rows.step) if isinstance(rows, range) else list(rows)


def plain_cells(cells: NDArray[Any]) -> list[Cell]:
    """An array as plain cells. Left alone, numpy would make integers of fine dates."""
    return (cells.astype("M8[us]") if cells.dtype.kind == "M" else cells).tolist()


def with_blanks(cells: Cells, rows: Sequence[int]) -> Cells:
    if not isinstance(cells, np.ndarray):
        blank = set(rows)
        return [None if row in blank else cell for row, cell in enumerate(cells)]
    blanked = cells.copy() if cells.dtype.kind in "fM" else cells.astype(object)
    blanked[list(rows)] = None
    return blanked


def quoted(name: str) -> str:
    """A column's name as a formula must spell it."""
    return name if name.isidentifier() else f"[{name}]"


def column_of(rows: Rows, j: int) -> Cells:
    if isinstance(rows, np.ndarray):
        return rows[:, j]
    try:
        if j == 0 and rows and width_of(rows) == 1:
            return only_column(rows)
        if j == 0 and len(set(map(len, rows))) > 1:
            raise IndexError
        return list(map(itemgetter(j), rows))
    except (IndexError, TypeError, ValueError):
        raise XlregError("The rows of a range differ in length; give a rectangle.") from None


def entry(columns: Mapping[Any, Cells], keys: list[Any], j: int) -> Cells:
    return columns[keys[j]]


def name_key(name: str) -> str:
    return " ".join(name.casefold().split())


def nearest(name: str, names: Sequence[str], likeness: float = 0.0) -> list[str]:
    by_key = {name_key(candidate)[:60]: candidate for candidate in names}
    keys = difflib.get_close_matches(name_key(name)[:60], by_key, 4, likeness)
    return [by_key[key] for key in keys]


def single(cells: Any) -> Any:
    """A range of one cell as that cell."""
    while isinstance(cells, (tuple, list)) and len(cells) == 1:
        cells = cells[0]
    return cells


def as_rows(cells: object, argument: str) -> Rows:
    """A flat sequence is one row, as hosts deliver it; a flat array is one column."""
    if isinstance(cells, np.ndarray):
        if cells.ndim not in (1, 2):
            raise XlregError(f"{argument} has {cells.ndim} dimensions; give a column or a table.")
        rows: Rows = cells[:, None] if cells.ndim == 1 else cells
    elif not isinstance(cells, (tuple, list)):
        raise_if_error(cells, argument)
        rows = ((cells,),)
    else:
        rows = cells if cells and isinstance(cells[0], (tuple, list)) else (cells,)
    if not len(rows) or not width_of(rows):
        raise XlregError(f"{argument} is empty; select its cells.")
    return rows


def raise_if_error(cell: object, argument: str) -> None:
    if code := error_in(cell):
        raise XlregError(f"{argument} is {code}; mend it, and select one block of cells.", code)


def width_of(rows: Rows) -> int:
    return len(rows[0])


def transposed(rows: Rows) -> Rows:
    return rows.T if isinstance(rows, np.ndarray) else list(zip(*rows, strict=False))


def filled_span(rows: Rows) -> tuple[int, int]:
    """The first row that holds anything, and the row after the last."""
    top, stop = 0, len(rows)
    if isinstance(rows, np.ndarray):
        return top, stop
    while stop and _is_blank_row(rows[stop - 1]):
        # A whole column ends in a million equal rows, which count() compares at C speed.
        blank, step = rows[stop - 1], 16384
        while step:
            if step <= stop and rows[stop - step : stop].count(blank) == step:
                stop -= step
            else:
                step //= 4
    while top < stop and _is_blank_row(rows[top]):
        top += 1
    return (top, stop) if stop else (len(rows), 0)


def _is_blank_row(row: object) -> bool:
    if not isinstance(row, (tuple, list)):
        raise XlregError("A range mixes rows and single values; give a list of equal rows.")
    return all(map(is_blank, row))


def unequal_heights(name: str, height: int, other: str, expected: int) -> XlregError:
    return XlregError(
        f"{name} has {height} rows but {other} has {expected}; select ranges of the same height."
    )
