"""Finds the cells that Excel would hold as FALSE.

To Calc, FALSE is a format of the number 0. A formula's FALSE is shown as 0 once its cell has a
number format, or was filled from one that held a number, so then only the formula can tell.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from com.sun.star.sheet.FormulaResult import VALUE

from .wire import FALSE, FALSE_OR_ZERO

KEYS_PER_LOCALE, LOGICAL_KEY = 10_000, 99  # how Calc numbers its built-in number formats
LONGEST_CHAIN = 8  # of cells that copy one another

_ALL, _FIRST, _REST = slice(None), slice(1), slice(1, None)
# The arguments whose values a function hands on unchanged.
PASSED_ON = {
    **dict.fromkeys(["", "HSTACK", "IFERROR", "IFNA", "VSTACK"], _ALL),
    **dict.fromkeys(["CHOOSECOLS", "CHOOSEROWS", "DROP", "FILTER", "INDEX"], _FIRST),
    **dict.fromkeys(["SORT", "SORTBY", "TAKE", "TRANSPOSE"], _FIRST),
    **dict.fromkeys(["CHOOSE", "IF"], _REST),
    "IFS": slice(1, None, 2),
    "LET": slice(-1, None),
    "SWITCH": slice(2, None),
}
_CALL = re.compile(r"(?:COM\.MICROSOFT\.)?([A-Z]*)\((.*)\)", re.DOTALL)
_PUNCTUATION = re.compile(r"""'[^']*'|"[^"]*"|[(){};]""")
CELL = re.compile(r"(?:\$?(?:'((?:[^']|'')+)'|(\w+))\.)?(\$?[A-Z]+\$?\d+)")
_NEVER_ZERO = re.compile(r'-?[\d.]*[1-9][\d.]*|"[^"]*"|NA\(\)|TRUE\(\)|#N/A')


def logical(cells: Any) -> list[Any]:
    """The addresses of the cells shown as TRUE or FALSE."""
    found = filter(_is_logical, cells.UniqueCellFormatRanges)
    return [address for group in found for address in group.RangeAddresses]


def hidden(cells: Any, document: Any) -> dict[tuple[int, int], str]:
    """By row and column, the formulas that give 0 and mean FALSE or FALSE_OR_ZERO."""
    found = {}
    for sheet, row, column, formula in _zeros(cells):
        meanings = _meanings(formula, sheet, document, LONGEST_CHAIN)
        if FALSE in meanings:
            found[row, column] = FALSE if len(meanings) == 1 else FALSE_OR_ZERO
    return found


def footprint(document: Any) -> list[Any]:
    """Empty if no cell can be FALSE; otherwise it changes whenever those cells do.

    It is taken after every edit, so it follows no references and parses a filled formula once.
    """
    shown = [address for sheet in document.Sheets for address in logical(sheet)]
    zeros = [[zero[1:] for zero in _zeros(sheet)] for sheet in document.Sheets]
    texts = "\0".join(formula for on_sheet in zeros for _, _, formula in on_sheet)
    forms = set(texts.encode().translate(None, b"0123456789").decode().split("\0"))
    has_false = shown or any("FALSE()" in _outcomes(form.strip("{=}")) for form in forms)
    return [shown, zeros] if has_false else []


def sheet_name(address: re.Match[str]) -> str:
    """Of a match of `CELL`; empty if it names none."""
    return (address[1] or address[2] or "").replace("''", "'")


def _is_logical(cells: Any) -> bool:
    return cells.NumberFormat % KEYS_PER_LOCALE == LOGICAL_KEY


def _zeros(cells: Any) -> Iterator[tuple[Any, int, int, str]]:
    """The sheet, row, column and text of each formula that gives 0."""
    for block in cells.queryFormulaCells(VALUE):
        values = block.getDataArray()
        if rows := [r for r, row in enumerate(values) if 0.0 in row]:
            sheet, area = block.Spreadsheet, block.RangeAddress
            formulas = block[rows[0] : rows[-1] + 1, :].getFormulaArray()
            for r in rows:
                for c, formula in enumerate(formulas[r - rows[0]]):
                    if values[r][c] == 0:
                        yield sheet, area.StartRow + r, area.StartColumn + c, formula


def _outcomes(expression: str) -> Iterator[str]:
    """The parts of a formula's text, one of which becomes its value."""
    call = _CALL.fullmatch(expression := expression.strip())
    if not (call and call[1] in PASSED_ON and (arguments := _split(call[2]))):
        yield expression
        return
    if call[1] == "IF" and len(arguments) == 2:
        yield "FALSE()"
    for argument in arguments[PASSED_ON[call[1]]]:
        yield from _outcomes(argument)


def _split(text: str) -> list[str]:
    """A call's arguments; none if its bracket closes early, as in IF(a;b)+IF(c;d)."""
    arguments, start, depth = [], 0, 0
    for mark in _PUNCTUATION.finditer(text):
        depth += (mark[0] in "({") - (mark[0] in ")}")
        if depth < 0:
            return []
        if mark[0] == ";" and not depth:
            arguments.append(text[start : mark.start()])
            start = mark.end()
    return [*arguments, text[start:]]


def _meanings(formula: str, sheet: Any, document: Any, steps: int) -> set[str | float]:
    """Which of FALSE and 0 a formula that gave 0 can have meant."""
    meanings: set[str | float] = set()
    for outcome in _outcomes(formula.strip("{=}")):
        if outcome == "FALSE()":
            meanings.add(FALSE)
        elif steps and (address := CELL.fullmatch(outcome)):
            name = sheet_name(address)
            meanings |= _held(
                (document.Sheets[name] if name else sheet)[address[3]], document, steps
            )
        elif not _NEVER_ZERO.fullmatch(outcome):
            meanings.add(0.0)
    return meanings


def _held(cell: Any, document: Any, steps: int) -> set[str | float]:
    if cell.getValue():
        return set()
    formula = cell.getFormula()
    if formula and _is_logical(cell):
        return {FALSE}
    return _meanings(formula, cell.Spreadsheet, document, steps - 1)
