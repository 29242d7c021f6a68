"""Split the lines of a text file into cells, a block of lines at a time.

The `csv` module can split any block. In a long file, Arrow splits those whose lines are rows of one
width, several times as quickly and on several cores.
"""

import csv
import io
from collections.abc import Collection, Container
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from itertools import zip_longest
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from xlreg.cells.read.levels import factorize
from xlreg.cells.read.ranges import name_key
from xlreg.errors import XlregError
from xlreg.files.formats.blocks import LineBlock, blocks_of
from xlreg.files.grid import NUMBER, RawColumn, RawGrid, check_size, is_long_identifier
from xlreg.files.numbers import COMMA, POINT, decimal_marks
from xlreg.files.xlsx.addresses import LAST_COLUMN
from xlreg.stats.arrays import Indices

if TYPE_CHECKING:
    from xlreg.files.formats.long_text import EvenReader


class _Rows(NamedTuple):
    pieces: list[RawColumn]  # one for each column
    starts: Indices  # the line of the block on which each row starts, from 0
    cell_counts: Indices | int


def csv_rows(text: str, delimiter: str, strict: bool = False) -> Any:
    lines, is_padded = io.StringIO(_tight(text, delimiter) + "\n"), _is_padded(text, delimiter)
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=is_padded, strict=strict)


def _tight(text: str, delimiter: str) -> str:
    """Between aligned columns, any run of spaces and tabs is one delimiter."""
    if delimiter != " ":
        return text
    codes = np.frombuffer(f"\n{text}\n".replace("\t", " ").encode(), np.uint8)
    is_spare = (codes[1:] == ord(" ")) & ((codes[:-1] == ord(" ")) | (codes[:-1] == ord("\n")))
    return codes[1:][~is_spare].tobytes().replace(b" \n", b"\n")[:-1].decode()


def _is_padded(text: str, delimiter: str) -> bool:
    """Spaces after a delimiter are skipped only where they must be, since " - " can mean zero."""
    return '"' in text and " " in text and f'{delimiter} "' in text


def split(
    text: str, name: str, delimiter: str, identifiers: Collection[str], decimal: str | None
) -> RawGrid:
    """`decimal` is the mark that the user has named, if any."""
    blocks = list(blocks_of(text))
    splitter = _Splitter(text, name, delimiter, blocks[-1].top + blocks[-1].lines)
    grid = splitter.grid(blocks[:1])
    if len(blocks) == 1:
        return grid

    from xlreg.files.formats.long_text import EvenReader  # a short file need not wait for Arrow

    sample = grid.take(np.arange(len(grid) // 2, len(grid))).columns  # below any title
    as_text = _text_columns(grid, identifiers)
    distinct = {
        j
        for j in as_text
        if _all_differ(sample[j]) and not _is_headed_by(grid.columns[j], identifiers)
    }
    points_only = decimal != COMMA and _has_points_only(grid)
    while True:  # once, unless the first block is unlike the others
        even = EvenReader(sample, delimiter, as_text, distinct, points_only)
        grid = replace(splitter, even=even).grid(blocks)
        late = _text_columns(grid, identifiers, as_text)
        still_points_only = points_only and _has_points_only(grid)
        if not late and still_points_only == points_only:
            return grid
        as_text, points_only = as_text | late, still_points_only


def _text_columns(
    grid: RawGrid, identifiers: Collection[str], known: Container[int] = ()
) -> set[int]:
    """Columns of words and of identifiers keep their spelling."""

    def is_text(column: RawColumn) -> bool:
        if column.main_kind != NUMBER or any(map(is_long_identifier, column.shapes_in_use)):
            return True
        return _is_headed_by(column, identifiers)

    return {j for j, column in enumerate(grid.columns) if j not in known and is_text(column)}


def _is_headed_by(column: RawColumn, names: Collection[str]) -> bool:
    return bool(names) and any(name_key(cell) in names for cell in set(column.cells))


def _all_differ(column: RawColumn) -> bool:
    return len(set(column.cells)) > 0.95 * len(column.cells)


def _has_points_only(grid: RawGrid) -> bool:
    """Whether no number speaks for a decimal comma, as 1,5 and 1.000.000 do."""
    shapes = (shape for column in grid.columns for shape in column.shapes_in_use)
    return not any(decimal_marks(s) for s in shapes if COMMA in s or s.count(POINT) > 1)


@dataclass(frozen=True)
class _Splitter:
    text: str
    name: str
    delimiter: str
    lines: int
    even: "EvenReader | None" = None

    def grid(self, blocks: list[LineBlock]) -> RawGrid:
        lines = blocks[-1].top + blocks[-1].lines
        row_numbers, cell_counts = np.empty(lines, np.intp), np.empty(lines, np.int16)
        numbers: list[np.ndarray] = []
        others: list[list[RawColumn]] = []  # without their numbers, which would take twice the room
        height = 0
        with ThreadPoolExecutor(self.even.threads if self.even else 1) as pool:
            for block, rows in zip(blocks, pool.map(self._rows, blocks), strict=True):
                added = slice(height, height + len(rows.starts))
                row_numbers[added] = block.top + 1 + rows.starts
                cell_counts[added] = rows.cell_counts
                for j, piece in enumerate(rows.pieces):
                    if j == len(numbers):
                        numbers.append(np.full(lines, np.nan))
                        others.append([])
                    numbers[j][added] = piece.numbers
                    others[j].append(replace(piece, numbers=np.empty(0), rows=height + piece.rows))
                height = added.stop
        columns = [RawColumn.of_pieces(n[:height], p) for n, p in zip(numbers, others, strict=True)]
        grid = RawGrid(self.name, columns, row_numbers[:height], delimiter=self.delimiter)
        return replace(grid, cell_counts=cell_counts[:height])

    def _rows(self, block: LineBlock) -> _Rows:
        return self._even_rows(block) or self._any_rows(block)

    def _even_rows(self, block: LineBlock) -> _Rows | None:
        if self.even is None or not block.top:
            return None
        text = _tight(self.text[block.span], self.delimiter)
        if _is_padded(text, self.delimiter):
            return None
        width = _first_width(text, self.delimiter)
        if not 0 < width <= LAST_COLUMN or not (pieces := self.even.pieces(text, width)):
            return None
        is_line_by_line = len(pieces[0]) == block.lines
        starts = np.arange(block.lines) if is_line_by_line else _row_starts(text, self.delimiter)
        if len(pieces[0]) != len(starts):
            return None
        self._check_size(block, len(starts), width)
        return _Rows(pieces, starts, width)

    def _any_rows(self, block: LineBlock) -> _Rows:
        text = self.text[block.span]
        rows, starts = self._by_csv(text, block.top)
        if not block.top and _has_row_names(rows, text.split("\n")):
            rows[0].insert(0, "")
        self._check_size(block, len(rows), max(map(len, rows)))
        columns, every = zip_longest(*rows, fillvalue=""), np.arange(len(rows))
        no_numbers = np.full(len(rows), np.nan)
        pieces = [RawColumn.of_distinct(no_numbers, every, *factorize(texts)) for texts in columns]
        return _Rows(pieces, starts, np.array(list(map(len, rows))))

    def _check_size(self, block: LineBlock, height: int, width: int) -> None:
        """The whole file is judged by each block, so that too long a file stops early."""
        check_size(self.name, self.lines * height // block.lines, width)

    def _by_csv(self, text: str, top: int) -> tuple[list[list[str]], Indices]:
        reader, lines = csv_rows(text, self.delimiter), text.split("\n")
        rows, starts = [], [0]
        try:
            for row in reader:
                # A stray quote swallows the lines below it. A cell of several lines ends properly.
                if reader.line_num > starts[-1] + 1:
                    record = "\n".join(lines[starts[-1] : reader.line_num])
                    list(csv_rows(record, self.delimiter, strict=True))
                rows.append(row)
                starts.append(reader.line_num)
        except csv.Error:
            raise XlregError(
                f"{self.name} has a quotation mark in row {top + 1 + starts[-1]} that is not"
                " closed; close it."
            ) from None
        return rows, np.array(starts[:-1])


def _first_width(text: str, delimiter: str) -> int:
    """That of the first row that is not empty."""
    try:
        return len(next(filter(None, csv_rows(text[: len(text) // 8], delimiter)), []))
    except csv.Error:
        return 0


def _row_starts(text: str, delimiter: str) -> Indices:
    """Arrow does not tell which cells have several lines. Empty if a quotation mark is astray."""
    reader = csv_rows(text, delimiter, strict=True)
    try:
        return np.array([0, *(reader.line_num for _ in reader)][:-1])
    except csv.Error:
        return np.arange(0)


def _has_row_names(rows: list[list[str]], lines: list[str]) -> bool:
    """R's write.table quotes its row names, though no number, and gives them no header cell."""
    width = len(rows[0]) + 1
    return (
        {len(row) for row in rows[1:]} == {width}
        and all(line.startswith('"') and line.count('"') < 2 * width for line in lines)
        and any(row[-1] for row in rows[1:])
    )
