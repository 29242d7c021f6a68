"""The table that a file holds: named columns of plain cells, and where each row came from."""

import dataclasses
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike

from xlreg.cells.read.frames import as_table
from xlreg.cells.read.ranges import Block, name_key, plain_cells, quoted
from xlreg.cells.read.values import Cell
from xlreg.errors import XlregError
from xlreg.files.columns import FileColumn, Unread, Values
from xlreg.files.missing import MissingCodes
from xlreg.stats.arrays import Indices, Mask

NO_CODES = MissingCodes()


@dataclass
class Table:
    source: str
    columns: dict[str, FileColumn | Unread]
    row_numbers: Indices
    notes: list[str] = field(default_factory=list)  # what was left out or assumed
    options: dict[str, str] = field(default_factory=dict)  # what the reading flags tell the fit
    hint: str = ""  # follows the message about a name that the table lacks
    visible: tuple[str, ...] = ()  # added columns, which are 0 in the rows hidden in the file

    @classmethod
    def from_columns(
        cls, data: Any, source: str = "data", missing: MissingCodes = NO_CODES
    ) -> "Table":
        """A table of a mapping from names to columns, or of a DataFrame."""
        block = as_table(data)
        if not isinstance(block, Block):
            raise XlregError(f"{source} must be a file, a DataFrame or a dict of columns.")
        values = [_plain(block.cells_of(j), missing) for j in range(len(block.names))]
        if len(set(map(len, values))) > 1 or len(set(block.names)) < len(block.names):
            raise XlregError(f"{source} needs columns of one length, each with its own name.")
        columns = zip(block.names, map(FileColumn, values), strict=True)
        return cls(source, dict(columns), np.arange(block.height) + 1)

    def __len__(self) -> int:
        return len(self.row_numbers)

    @property
    def names(self) -> list[str]:
        return list(self.columns)

    def find(self, name: str) -> str:
        """A column's name as the file spells it, given that in any letter case."""
        if name in self.columns:
            return name
        return self.names[self.block().find_quoted(name)]

    def filtered(self, where: str | None) -> str | None:
        """A filter that leaves out the hidden rows too. They keep their places in time."""
        if not self.visible:
            return where
        own = [f"({quoted(where) if self.block().has(where) else where})"] if where else []
        return " and ".join([*own, *map(quoted, self.visible)])

    def hidden_rows(self) -> Mask:
        shown = [np.asarray(self.column(name)) == 1 for name in self.visible]
        return ~np.all([np.ones(len(self), bool), *shown], axis=0)

    def block(self) -> Block:
        """The table as a model formula reads it."""
        return _TableBlock(self)

    def column(self, name: str) -> Values:
        """An array for a column of numbers, with NaN where one is missing; else plain cells."""
        name = self.find(name)
        column = self.converted(name)
        if column.doubt:
            raise XlregError(f"Column {name} of {self.source} {column.doubt}")
        return column.values

    def shown(self, name: str) -> Values:
        """A column for display: where `column` would raise, the file's own text."""
        return self.converted(self.find(name)).values

    def take(self, indices: ArrayLike) -> "Table":
        """The table of some rows. They are read as they are in the whole file."""
        rows = np.asarray(indices, np.intp)
        columns: dict[str, FileColumn | Unread] = {}
        for name in self.columns:
            whole = self.converted(name)
            values = whole.values
            part = [values[i] for i in rows.tolist()] if isinstance(values, list) else values[rows]
            columns[name] = FileColumn(part, whole.doubt)
        return dataclasses.replace(self, columns=columns, row_numbers=self.row_numbers[rows])

    def converted(self, name: str) -> FileColumn:
        column = self.columns[name]
        if isinstance(column, Unread):
            column = self.columns[name] = column.converted()
        return column


class _TableBlock(Block):
    def __init__(self, table: Table) -> None:
        names, row_numbers = table.names, cast(Sequence[int], table.row_numbers)
        super().__init__(names, lambda j: table.column(names[j]), row_numbers)
        self._table = table

    def find(self, name: str) -> int:
        if self.has(name):
            return super().find(name)
        lettered = re.compile(rf"{re.escape(name_key(name))} \([a-z]{{1,3}}\)'*")
        if len(shared := [own for own in self.names if lettered.fullmatch(name_key(own))]) > 1:
            raise XlregError(
                f"{self._table.source} has {len(shared)} columns named {name}; write"
                f" {' or '.join(f'[{own}]' for own in shared)}, or leave one out with --range."
            )
        try:
            return super().find(name)
        except XlregError as fault:
            raise XlregError(f"{fault} {self._table.hint}".strip()) from None

    def sample(self, j: int, rows: Sequence[int]) -> list[Cell]:
        """A look at a column neither converts it nor raises its doubt."""
        column = self._table.columns[self.names[j]]
        if isinstance(column, Unread):
            return column.raw.sample(rows)
        if isinstance(column.values, list):
            return [column.values[row] for row in rows]
        return column.values[list(rows)].tolist()


def _plain(column: Any, missing: MissingCodes) -> Values:
    """Numbers as an array, unless a whole number is too long for a double."""
    if isinstance(column, np.ndarray):
        kind = column.dtype.kind
        if kind == "f" or (kind in "iu" and (abs(column) < 2**53).all()):
            return missing.blanked(column.astype(float, copy=False))
        column = plain_cells(column)
    if all(c is None or type(c) is float or (type(c) is int and abs(c) < 2**53) for c in column):
        return missing.blanked(np.array(column, float))
    return [None if missing.covers(cell) else cell for cell in column]
