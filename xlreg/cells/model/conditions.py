"""Conditions that hold in every row or in none, because of how they are written."""

import contextlib

import numpy as np

from xlreg.cells.formula.expressions import Node, is_condition
from xlreg.cells.model.date_columns import dating_among_labels
from xlreg.cells.read.columns import Column, is_date
from xlreg.cells.read.options import DEFAULTS, Options
from xlreg.cells.read.ranges import Block, nearest, quoted
from xlreg.cells.read.values import text_of
from xlreg.errors import XlregError

EARLIEST_YEAR = 1600  # a smaller number, as in Date > 0, is no date in any notation
# Any two of 2022, 44562, 202201 and 20220101 differ by more than this factor.
NOTATIONS_APART = 3
MOST_SEARCHED = 2000  # levels, for a near one


def check_conditions(table: Block, nodes: list[Node], options: Options = DEFAULTS) -> None:
    for part in (part for node in nodes for part in node.walk() if is_condition(part)):
        sides = {operand.kind: operand for operand in part.operands}
        if set(sides) == {"column", "number"}:
            _check_date(table, sides["column"].value, sides["number"])
        is_named = set(sides) == {"column", "text"} and part.value[0] in ("=", "<>")
        if is_named and options.absent == "stop":
            _check_level(table.column(sides["column"].value), sides["text"].value, options)


def _check_date(table: Block, j: int, number: Node) -> None:
    """Date >= 2022 compares a serial number with a year."""
    if number.value < EARLIEST_YEAR:
        return
    ratios = table.found_numbers(j) / number.value
    is_alike = (ratios < NOTATIONS_APART) & (ratios > 1 / NOTATIONS_APART)
    if not is_alike.any() and not np.isnan(ratios).all() and _holds_days(table, j):
        name = quoted(table.names[j])[:40]
        raise XlregError(
            f"{name} holds dates, and {number.label} is not written as they are; "
            f"give a date such as '2024-01-31', or write year({name})."
        )


def _check_level(column: Column, text: str, options: Options) -> None:
    """An empty column, as of outliers not yet marked, has no level that could have been meant."""
    if not text or is_date(text):
        return
    levels = column.levels(options.missing, options.case)
    if levels.values and levels.find(text) is None:
        near = nearest(text, list(map(text_of, levels.values[:MOST_SEARCHED])))
        named = ", ".join(f"'{level[:30]}'" for level in near)
        raise XlregError(
            f"No row of {column.name} is '{text[:60]}'; the nearest are {named}. Correct the "
            "condition, or set absent=allow if that level may be absent."
        )


def _holds_days(table: Block, j: int) -> bool:
    with contextlib.suppress(XlregError):  # dates that cannot be read stop the fit later
        dating = dating_among_labels(table, j)
        return dating is not None and dating.is_sure and dating.is_calendar
    return False
