"""XLREG_RANGE, which reads the ranges that Calc will not hand to a function itself.

A parameter that takes any value never sees a range with an error cell (Calc shows Err:504), gets
FALSE as 0, and gets every row of A:A at a second per column. A parameter that takes a range object
has none of these faults, but refuses arrays. So the functions take values, and this one turns a
range into them.
"""

from __future__ import annotations

from typing import Any

from com.sun.star.sheet.FormulaResult import ERROR

from . import falses, wire

ERROR_TEXTS = {code: text for text, code in wire.ERROR_CODES.items()}
LOGICAL_TEXTS = {0.0: wire.FALSE, 1.0: wire.TRUE}


def needs_reading(cells: Any) -> bool:
    """Whether Calc would refuse the range, or be slow to hand it over."""
    return bool(_blank_rows(cells) or cells.queryFormulaCells(ERROR).Count)


def read(cells: Any, document: Any) -> Any:
    area, blank_rows = cells.RangeAddress, _blank_rows(cells)
    right, bottom = area.EndColumn - area.StartColumn, area.EndRow - area.StartRow - blank_rows
    filled = cells.getCellRangeByPosition(0, 0, right, bottom)
    rows = list(filled.getDataArray())
    for r, row in enumerate(rows):
        if None in row:
            rows[r] = tuple(
                _error_text(cells.getCellByPosition(c, r)) if cell is None else cell
                for c, cell in enumerate(row)
            )
    for block in falses.logical(filled):
        first, stop = block.StartColumn - area.StartColumn, block.EndColumn - area.StartColumn + 1
        for r in range(block.StartRow - area.StartRow, block.EndRow - area.StartRow + 1):
            words = (LOGICAL_TEXTS.get(cell, cell) for cell in rows[r][first:stop])
            rows[r] = (*rows[r][:first], *words, *rows[r][stop:])
    for (row, column), meaning in falses.hidden(filled, document).items():
        r, c = row - area.StartRow, column - area.StartColumn
        if rows[r][c] == 0:  # and not shown as FALSE
            rows[r] = (*rows[r][:c], meaning, *rows[r][c + 1 :])
    if blank_rows:
        rows.append((f"{wire.BLANK_ROWS}{blank_rows}",) * (right + 1))
    return tuple(rows)


def _error_text(cell: Any) -> str:
    """Text, because a real error inside an array would stop Calc from calling the function."""
    return ERROR_TEXTS.get(cell.getError(), "#VALUE!")


def _blank_rows(cells: Any) -> int:
    """How many of a range's rows lie below all that its sheet holds, if they are many."""
    area = cells.RangeAddress
    if area.EndRow - area.StartRow < wire.TALL:
        return 0
    cursor = cells.Spreadsheet.createCursor()
    cursor.gotoEndOfUsedArea(False)
    count = area.EndRow - max(cursor.RangeAddress.EndRow, area.StartRow)
    return count if count >= wire.TALL else 0
