"""The argument `at`: variables held at one value in every row, as in "exper = 10"."""

import numpy as np

from xlreg.cells.formula.expressions import ExpressionParser, Node, chain
from xlreg.cells.formula.variables import Variables
from xlreg.cells.model.conditions import check_conditions
from xlreg.cells.model.design import Design
from xlreg.cells.read.columns import Column
from xlreg.cells.read.values import Cell, text_of
from xlreg.errors import XlregError
from xlreg.stats.arrays import Array

Held = dict[Node, Cell]


def read_held(text: str, design: Design) -> Held:
    held: Held = {}
    parser = ExpressionParser(text.replace(";", ","), design.spec.source.table, "at")
    in_model = {part for node in design.spec.formula.nodes for part in node.walk()}
    while parser.token.kind != "end":
        start, variable = parser.token, parser.operand()
        if variable not in in_model or variable.kind in ("number", "text"):
            raise parser.fault(f"{variable.label[:40]} is not one of the predictors.", start)
        if variable in held:
            raise parser.fault("this variable is set twice; keep one.", start)
        if not parser.take("=", "=="):
            raise parser.fault("expected a name, = and a value, as in exper = 10.")
        value = held[variable.operands[0] if variable.kind == "C" else variable] = _value(parser)
        if isinstance(value, float):
            number = Node("number", text_of(value), value)
            check_conditions(parser.table, [chain(variable, [("=", number)])])
        if not parser.take(",", "and") and parser.token.kind != "end":
            raise parser.fault("expected a comma before the next variable.")
    return held


def _value(parser: ExpressionParser) -> Cell:
    """A number, or a level's name, which needs quotes only if it holds signs."""
    is_negative, token = parser.take("-"), parser.token
    if token.kind in ("sign", "end") or (is_negative and token.kind != "number"):
        raise parser.fault("expected a number, or a level or a date in quotes.")
    parser.place += 1
    if token.kind == "number":
        return -float(token.text) if is_negative else float(token.text)
    return {"true": True, "false": False}.get(token.text.casefold(), token.text)


class HeldVariables(Variables):
    """A design's variables, with some of them the same in every row."""

    def __init__(self, design: Design, held: Held) -> None:
        table = design.spec.source.table
        given = {
            node: Column(node.label, _repeated(value, table.height), table.row_numbers)
            for node, value in held.items()
        }
        columns = {node.value: given[node] for node in held if node.kind == "column"}
        super().__init__(
            lambda j: columns[j] if j in columns else table.column(j),
            table.row_numbers,
            design.spec.options,
            design.clock,
            design.scales,
            given=given,
        )

    def numbers(self, node: Node) -> Array:
        if node in self.given and not self.given[node].is_numeric:
            raise XlregError(f"at must give {node.label[:40]} a number, or a date in quotes.")
        return super().numbers(node)


def _repeated(value: Cell, height: int) -> Array | list[Cell]:
    return np.full(height, value) if isinstance(value, float) else [value] * height
