"""Conditions that hold in every row or in none, because of how they are written."""

from xlreg.cells.formula.expressions import COMPARISONS, Node, is_condition
from xlreg.cells.model.date_notation import check_notation, sure_dating
from xlreg.cells.read.columns import Column, is_date
from xlreg.cells.read.options import DEFAULTS, Options
from xlreg.cells.read.ranges import Block, nearest
from xlreg.cells.read.values import text_of
from xlreg.errors import XlregError

MOST_SEARCHED = 2000  # levels, for a near one


def check_conditions(table: Block, nodes: list[Node], options: Options = DEFAULTS) -> None:
    for part in (part for node in nodes for part in node.walk() if is_condition(part)):
        sides = {operand.kind: operand for operand in part.operands}
        if part.kind == "chain" and part.value[0] in COMPARISONS:
            _check_date(table, *part.operands)
            _check_date(table, *reversed(part.operands))
        is_named = set(sides) == {"column", "text"} and part.value[0] in ("=", "<>")
        if is_named and options.absent == "stop":
            _check_level(table.column(sides["column"].value), sides["text"].value, options)


def _check_date(table: Block, variable: Node, value: Node) -> None:
    """Date >= 2022 compares a serial number with a year, and Date >= 2022-01 with 2021."""
    is_typed = value.kind == "chain" and all(part.kind == "number" for part in value.operands)
    if is_typed and {"-", "/"} >= set(value.value):
        if variable.kind == "year" or (
            variable.kind == "column" and sure_dating(table, variable.value)
        ):
            raise XlregError(
                f"{value.label[:40]} would be worked out as arithmetic; put a date in quotes, as "
                "in '2024-01', or give a span's two ends, as in year >= 2020 and year <= 2024."
            )
    elif value.kind == "number" and variable.kind == "column":
        check_notation(table, variable.value, value.value)
    elif value.kind == "number" and variable.kind == "year" and not _is_year(value.value):
        raise XlregError(f"{variable.label[:40]} is a year such as 2024; {value.label} is none.")


def _is_year(number: float) -> bool:
    return number == 0 or 1000 <= number <= 9999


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
