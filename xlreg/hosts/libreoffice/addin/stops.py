"""Stops the calls that Calc would misread and that could not be mended.

A function is not told which cell calls it, so it stops throughout that workbook.
"""

from __future__ import annotations

import contextlib
import re
from typing import Any

from com.sun.star.frame.InfobarType import WARNING
from com.sun.star.sheet.CellFlags import FORMULA
from com.sun.star.uno import RuntimeException

from .pause import reload_component

INFOBAR = "xlreg"
COMPARES = re.compile(r"=|<>|LOOKUP|MATCH|SWITCH|UNIQUE|[A-Z]IFS?\(")

reasons: dict[str, dict[str, str]] = {}  # by the document's RuntimeUID, then the function's name


def change(document: Any, stopped: dict[str, str]) -> bool:
    """Stops these functions in a document, and no others. False if that was so already."""
    if stopped == reasons.get(document.RuntimeUID, {}):
        return False
    reasons[document.RuntimeUID] = stopped
    if not stopped:
        del reasons[document.RuntimeUID]
    reload_component()
    return True


def reason(place: str, cell: Any) -> str:
    remedy = (
        "unprotect its sheet once; you can then protect it again"
        if cell.Spreadsheet.isProtected()
        else "put its ranges and inline arrays in cells of this workbook, and refer to those"
    )
    return f"Calc would misread {place}, and xlreg cannot adjust it; {remedy}."


def show(document: Any) -> None:
    """In a bar above the sheet, since a single cell has no room for a reason."""
    view = document.CurrentController
    text = next(iter(reasons.get(document.RuntimeUID, {}).values()), "")
    if view is not None and view.hasInfobar(INFOBAR):
        view.removeInfobar(INFOBAR)
    if view is not None and text:
        with contextlib.suppress(RuntimeException):  # a hidden window has no bars
            view.appendInfobar(INFOBAR, "xlreg", text, WARNING, (), True)


def is_text_compared(block: Any, document: Any) -> bool:
    """Whether another formula may compare a table's text. Calc traces only within a sheet."""
    home, own = block.Spreadsheet.Name, block[0, 0].getFormula()
    readers = _formulas(block.queryDependents(True)) - {own}
    for sheet in document.Sheets:
        if sheet.Name != home:
            readers |= {text for text in _formulas(sheet) if home.replace("'", "''") in text}
    return any(COMPARES.search(text.lstrip("{=")) for text in readers)


def _formulas(cells: Any) -> set[str]:
    blocks = cells.queryContentCells(FORMULA)
    return {text for block in blocks for row in block.getFormulaArray() for text in row}
