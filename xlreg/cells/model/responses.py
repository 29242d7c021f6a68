"""The left side of a model: one response, or several that share their predictors."""

from typing import NamedTuple

import numpy as np

from xlreg.cells.formula.expressions import Node, column_node
from xlreg.cells.formula.parser import columns_in
from xlreg.cells.formula.variables import Variables
from xlreg.cells.model.date_columns import is_dated
from xlreg.cells.model.outcomes import read_two_words
from xlreg.cells.model.spec import Spec
from xlreg.cells.read.columns import Column
from xlreg.cells.read.options import Options
from xlreg.cells.read.ranges import Block
from xlreg.errors import XlregError
from xlreg.stats.arrays import Array, Mask


class Responses(NamedTuple):
    names: list[str]
    values: Array  # (all the rows of data, m), NaN where missing

    def only(self) -> Array:
        if len(self.names) > 1:
            raise XlregError(f"y has {len(self.names)} columns; select one, or use OLS_MANY.")
        return self.values[:, 0]


def read_responses(spec: Spec, variables: Variables, usable: Mask) -> Responses:
    if spec.family == "logit" and (column := outcome_column(spec)) and column.is_words:
        name, outcomes = read_two_words(column, spec.options, usable)
        return Responses([name], outcomes[:, None])
    if spec.stated is not None:
        nodes = spec.stated.responses or _other_numbers(spec)
        values = [variables.numbers(node) for node in nodes]
        return Responses([node.label for node in nodes], _side_by_side(values))

    block, missing = spec.source.responses, spec.options.code
    assert block is not None
    if plain := plain_matrix(block, spec.options):
        return Responses(list(block.names), plain.values)
    columns = map(block.column, range(len(block.names)))
    return Responses(list(block.names), _side_by_side([c.numbers(missing) for c in columns]))


def outcome_column(spec: Spec) -> Column | None:
    """The response, if it is one column as it stands."""
    if (block := spec.source.responses) is not None:
        return block.column(0) if len(block.names) == 1 else None
    node = spec.formula.responses[0]
    return spec.source.table.column(node.value) if node.kind == "column" else None


class PlainMatrix(NamedTuple):
    values: Array
    may_have_gaps: bool


def plain_matrix(block: Block, options: Options) -> PlainMatrix | None:
    """All the columns at once, if they are numbers and NaN. Else reading each names the fault."""
    extremes = block.extremes() if options.code is None else None
    if extremes is None or extremes.has_infinity or (matrix := block.matrix()) is None:
        return None
    return PlainMatrix(matrix, extremes.may_have_gaps)


def _side_by_side(columns: list[Array]) -> Array:
    return columns[0][:, None] if len(columns) == 1 else np.array(columns).T


def _other_numbers(spec: Spec) -> list[Node]:
    """An empty left side stands for every column of numbers that has no other job."""
    table = spec.source.table
    taken = {*columns_in(spec.formula.all_nodes), *spec.columns_set_aside}
    nodes = [
        column_node(table, j)
        for j in range(len(table.names))
        if j not in taken and not is_dated(table, j) and not table.column(j).is_words
    ]
    if not nodes:
        raise XlregError("The table has no other column of numbers to explain; add one.")
    return nodes
