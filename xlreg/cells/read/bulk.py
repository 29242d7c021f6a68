"""Many cells as numbers in one step. Each function gives up on what needs a look at each cell."""

import math
import struct
from collections.abc import Sequence
from itertools import chain, starmap
from operator import itemgetter
from typing import Any

import numpy as np

from xlreg.cells.read.values import COM_ERROR_BASE, COM_ERRORS, ERROR_NUMBERS, Cell
from xlreg.errors import NA
from xlreg.stats.arrays import Array

_USUAL_GAPS: dict[Cell, float] = dict.fromkeys(
    [None, "", NA, COM_ERROR_BASE + ERROR_NUMBERS[NA]], math.nan
)


def rows_as_numbers(rows: Sequence[Sequence[Cell]], width: int) -> Array | None:
    """(rows, width), if every cell is a number, or every cell spells one plainly."""
    try:
        # Each row has a cost of its own, so a single column is read as one long row.
        lines: Sequence[Any] = [only_column(rows)] if width == 1 else rows
        if type(rows[0][0]) is str:
            spelled = lines_as_numbers(list(map(";".join, lines)), len(lines[0]))
            return None if spelled is None else spelled.reshape(len(rows), width)
        matrix = _packed(lines).reshape(len(rows), width)
    except (struct.error, TypeError, ValueError, IndexError, OverflowError):
        return None
    return None if _may_hold_errors(matrix) or _has_false_among_numbers(rows, matrix) else matrix


def only_column(rows: Sequence[Sequence[Cell]]) -> list[Cell]:
    """A ValueError unless each row has one cell."""
    return [cell for (cell,) in rows]


def _packed(rows: Sequence[Sequence[Cell]]) -> Array:
    """Equal rows of numbers, end to end. It is quicker than np.array, and converts no text."""
    return np.frombuffer(b"".join(starmap(struct.Struct(f"{len(rows[0])}d").pack, rows)))


def lines_as_numbers(lines: Sequence[str], width: int) -> Array | None:
    """(lines, width), from lines with a semicolon between their cells."""
    # numpy would also take "inf" and "nan", and pass over comments and empty lines.
    if not lines[0].strip() or not (_is_plain(lines[0]) and _is_plain("".join(lines))):
        return None
    try:
        matrix = np.loadtxt(lines, delimiter=";", comments=None, ndmin=2)
    except ValueError:
        return None
    return matrix if matrix.shape == (len(lines), width) else None


def _is_plain(text: str) -> bool:
    return text.isascii() and not text.encode().translate(None, b"+-.0123456789eE ;")


def floats_and_gaps(cells: Sequence[Cell]) -> Array | None:
    """A column that holds nothing else. Its array says all that its cells do."""
    try:
        return _packed([[cell if type(cell) is float else _USUAL_GAPS[cell] for cell in cells]])
    except (KeyError, TypeError):
        return None


def cells_as_numbers(cells: Sequence[Cell]) -> Array | None:
    """A column of numbers and blanks, some of them integers or logical values."""
    try:
        numbers = np.fromiter(cells, float, len(cells))
    except OverflowError:
        return None
    return None if _may_hold_errors(numbers) else numbers


def all_finite(numbers: Array) -> bool:
    """One quick pass with no copy. Numbers too large to square also give False."""
    flat = numbers.ravel(order="K")
    return math.isfinite(np.vdot(flat, flat))


def _may_hold_errors(numbers: Array) -> bool:
    """Whether any number could be COM's integer for an error cell."""
    if not numbers.size or np.fmin.reduce(numbers, axis=None) >= COM_ERRORS.stop:
        return False
    return bool(((numbers >= COM_ERRORS.start) & (numbers < COM_ERRORS.stop)).any())


def _has_false_among_numbers(rows: Sequence[Sequence[Cell]], matrix: Array) -> bool:
    """Packing makes 0 of a FALSE that may stand for a gap."""
    if np.count_nonzero(matrix) == matrix.size:
        return False
    with_zeros = np.flatnonzero(~matrix.all(axis=0)).tolist()
    # Many dummies are searched sooner row by row, as their cells lie in memory.
    if 2 * len(with_zeros) > len(rows[0]) and bool not in set(map(type, chain(*rows))):
        return False
    for j in with_zeros:
        kinds = set(map(type, map(itemgetter(j), rows)))
        if bool in kinds and len(kinds) > 1:
            return True
    return False
