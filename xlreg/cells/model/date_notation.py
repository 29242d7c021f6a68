"""Numbers that stand for dates, where arithmetic on them would mislead.

A predictor such as 202011, 202012, 202101 jumps by 89 in a month, and 2024 beside serial numbers
is a day in 1905.
"""

import contextlib
from collections.abc import Iterator

import numpy as np

from xlreg.cells.formula.expressions import DATE_PARTS, Node, is_condition
from xlreg.cells.formula.parser import Formula
from xlreg.cells.model.date_columns import (
    Dating,
    YearLast,
    are_years,
    dating_among_labels,
    distinct_moments,
    starts_like_dates,
)
from xlreg.cells.read.ranges import Block, quoted
from xlreg.cells.read.values import text_of
from xlreg.errors import XlregError

EARLIEST = 1600  # no such date is a smaller number
LONGEST_YEAR = 366
# Any two of 2022, 44562, 202201 and 20220101 differ by more than this factor.
NOTATIONS_APART = 3


def sure_dating(table: Block, j: int) -> Dating | None:
    """That of a column which surely holds days or years."""
    with contextlib.suppress(XlregError):  # dates that cannot be read stop the fit later
        dating = dating_among_labels(table, j)
        if dating is not None and dating.is_sure and (dating.is_calendar or are_years(dating)):
            return dating
    return None


def check_notation(table: Block, j: int, number: float) -> None:
    """That a number is written as a column's dates are. 0 is before them all in any notation."""
    own = table.found_numbers(j)
    if not number > 0 or (own[:1] < EARLIEST).any():
        return
    is_alike = (own < number * NOTATIONS_APART) & (own > number / NOTATIONS_APART)
    if not is_alike.any() and not np.isnan(own).all() and (dating := sure_dating(table, j)):
        name = quoted(table.names[j])[:40]
        remedy = f"give a date such as '2024-01-31', or write year({name})"
        raise XlregError(
            f"{name} holds dates, and {text_of(number)} is not written as they are; "
            f"{remedy if dating.is_calendar else 'give a year such as 2024'}."
        )


def check_no_packed_dates(table: Block, formula: Formula | None) -> None:
    """Without a formula, every column is a predictor."""
    if formula is not None:
        columns = {j for node in formula.coded_nodes for j in _quantities(node)}
    elif (matrix := table.matrix()) is not None and len(matrix):
        columns = {j for j, first in enumerate(matrix[0].tolist()) if not first < EARLIEST}
    else:
        columns = set(range(len(table.names)))
    for j in sorted(columns):
        if starts_like_dates(table, j) and _is_packed(table, j):
            raise XlregError(
                f"{table.names[j][:40]} holds dates such as "
                f"{text_of(float(np.nanmax(table.found_numbers(j))))}, which are not evenly spaced "
                "as numbers; use trend() in a model formula, or real dates. If they are not "
                "dates, set time=none."
            )


def _quantities(node: Node) -> Iterator[int]:
    """The columns whose size counts in a term."""
    if node.kind == "column":
        yield node.value
    elif node.kind not in ("C", *DATE_PARTS) and not is_condition(node):
        for operand in node.operands:
            yield from _quantities(operand)


def _is_packed(table: Block, j: int) -> bool:
    try:
        dating = dating_among_labels(table, j)
    except YearLast:
        raise
    except XlregError:
        return False  # dates that cannot be read stop the fit later
    if dating is None or not dating.is_packed:
        return False
    days = np.diff(distinct_moments(dating.moments))
    return not np.isin(days, (LONGEST_YEAR - 1, LONGEST_YEAR)).all()  # one a year is even
