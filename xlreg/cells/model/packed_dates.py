"""A predictor such as 202011, 202012, 202101 jumps by 89 in a month, and bends any trend."""

import contextlib
from collections.abc import Iterator

import numpy as np

from xlreg.cells.formula.expressions import DATE_PARTS, Node, is_condition
from xlreg.cells.formula.parser import Formula
from xlreg.cells.model.date_columns import dating_among_labels, starts_like_dates
from xlreg.cells.read.ranges import Block
from xlreg.cells.read.values import text_of
from xlreg.errors import XlregError

EARLIEST = 1600  # no such date is a smaller number
LONGEST_YEAR = 366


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
    with contextlib.suppress(XlregError):  # dates that cannot be read stop the fit later
        dating = dating_among_labels(table, j)
        if dating is not None and dating.is_packed:
            days = np.diff(np.unique(dating.moments[~np.isnan(dating.moments)]))
            return not np.isin(days, (LONGEST_YEAR - 1, LONGEST_YEAR)).all()  # one a year is even
    return False
