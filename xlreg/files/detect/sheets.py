"""Choose the sheet of a workbook that holds the user's names."""

from typing import NamedTuple

import numpy as np

from xlreg.cells.read.wording import listed
from xlreg.errors import XlregError
from xlreg.files.detect.headers import ranked_headers
from xlreg.files.detect.locate import names_down_a_column
from xlreg.files.formats.workbooks import Workbook
from xlreg.files.grid import RawGrid
from xlreg.files.wanted import Wanted


class _Merit(NamedTuple):
    found: int  # how many of the names the sheet holds
    found_in_header: int = 0
    has_table: bool = False  # rather than the few rows of a cover sheet
    has_header: bool = False


def best_sheet(book: Workbook, wanted: Wanted, keep_totals: bool, is_joined: bool) -> RawGrid:
    """A file that `is_joined` to another need hold only some of the names."""
    best, best_merit = RawGrid(book.source, [], np.arange(0)), _Merit(-2)
    equals: list[str] = []  # the sheets of the best merit
    perfect = _Merit(len(wanted.names), len(wanted.names), True, True)
    for name in book.visible or book.names:
        try:
            grid = book.grid(name, keep_totals)
        except XlregError:
            if best_merit < perfect:
                raise
            continue  # once a sheet will do, the faults of the others do not matter
        if (merit := _merit(grid, wanted)) > best_merit:
            best, best_merit, equals = grid, merit, []
        if merit == best_merit:
            equals.append(name)
        if best_merit >= perfect and not wanted.names:
            break
    has_names = best_merit.found > 0 and (is_joined or best_merit.found >= len(wanted.names))
    if len(equals) > 1 and has_names and best_merit.has_table:
        raise XlregError(
            f"The sheets {listed(equals)} of {book.source} each hold the model's columns; choose "
            "one with --sheet."
        )
    if len(book.visible) > 1:
        best.notes.append(f"The sheets are {', '.join(book.visible)}; --sheet picks another.")
    return best


def _merit(sheet: RawGrid, wanted: Wanted) -> _Merit:
    for header in ranked_headers(sheet, wanted)[:1]:
        down = names_down_a_column(sheet, wanted)[0] if header.found < len(wanted.names) else 0
        found = max(header.found, down)
        return _Merit(found, header.found, header.has_table, header.row is not None)
    return _Merit(-1)
