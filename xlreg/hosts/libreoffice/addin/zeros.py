"""Finds the arguments that are one cell, empty or holding 0. Calc hands over 0 for both.

This runs after every edit, so it goes by the formulas' text, and reads each column only once.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import Any, NamedTuple

from com.sun.star.lang import WrappedTargetException

from .falses import CELL, sheet_name

_LONE_ARGUMENT = re.compile(r"[(;]\s*((?:\$?'(?:[^']|'')+')?[\w.$]+)\s*(?=[;)])")


class Formula(NamedTuple):
    sheet: int
    row: int
    column: int
    text: str


class LoneZero(NamedTuple):
    formula: Formula
    row: int  # of the argument's cell
    letters: str
    is_empty: bool


def lone_zeros(
    formulas: Iterable[Formula], sheets: list[Any], names: dict[str, str]
) -> set[LoneZero]:
    """`names` gives what each defined name stands for."""
    places = {sheet.Name: place for place, sheet in enumerate(sheets)}
    by_column: dict[tuple[int, str], list[tuple[int, Formula]]] = defaultdict(list)
    for formula in formulas:
        for argument in _LONE_ARGUMENT.findall(formula.text):
            if address := CELL.fullmatch(names.get(argument, argument)):
                sheet = places.get(sheet_name(address), formula.sheet)
                cell = address[3].replace("$", "")
                letters = cell.rstrip("0123456789")
                by_column[sheet, letters].append((int(cell[len(letters) :]), formula))
    found = set()
    for (sheet, letters), wanted in by_column.items():
        top, bottom = min(wanted)[0], max(wanted)[0]
        try:
            values = sheets[sheet][f"{letters}{top}:{letters}{bottom}"].getDataArray()
        except WrappedTargetException:  # a word such as YEAR2024 only looks like an address
            continue
        for row, formula in wanted:
            if (value := values[row - top][0]) in ("", 0):
                found.add(LoneZero(formula, row, letters, value == ""))
    return found
