"""What the parts of a formula stand for, seen from its cell."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from . import falses, ranges
from .syntax import Expression, Grammar, TokenCall, is_ours, name_of

# These make one value of plain ranges, and those an array of single values.
AGGREGATES = {"AVERAGE", "COLUMNS", "COUNT", "COUNTA", "MAX", "MEDIAN", "MIN", "ROWS", "SUM"}
ARRAY_MAKERS = {"FILTERXML", "INDIRECT", "MUNIT", "OFFSET", "RANDARRAY", "SEQUENCE", "TEXTSPLIT"}


class Scope:
    def __init__(self, document: Any, grammar: Grammar, cell: Any, has_falses: bool) -> None:
        self._document, self._grammar, self._cell = document, grammar, cell
        self.has_falses = has_falses  # whether any cell of the workbook may be FALSE

    def cells(self, item: Any) -> Any:
        return ranges.referred_to(getattr(item, "Data", None), self._document, self._cell)

    def may_be_array(self, expression: Expression) -> bool:
        for item in expression:
            if isinstance(item, TokenCall):
                parts = item.arguments
                if item.name in AGGREGATES:
                    parts = [p for p in parts if self.cells(self._grammar.sole(p)) is None]
                if item.name in ARRAY_MAKERS or is_ours(item) or any(map(self.may_be_array, parts)):
                    return True
            elif self._grammar.may_be_many(item) and not ranges.is_one_cell(
                item.Data, self._document
            ):
                return True
        return False

    def is_reference(self, expression: Expression) -> bool:
        """Whether it works out a block of cells, as a name for a growing range does."""
        item = self._grammar.sole(expression)
        if name := ranges.named(getattr(item, "Data", None), self._document):
            tree = self._grammar.parse(name.getTokens()) or []
            is_alias = ranges.named(getattr(self._grammar.sole(tree), "Data", None), self._document)
            return not is_alias and self.is_reference(tree)
        if name_of(item) == "INDEX":
            cells, *places = item.arguments
            is_plain = self.cells(self._grammar.sole(cells)) is not None
            return is_plain and not any(map(self.may_be_array, places))
        ends = self._grammar.bare(expression)
        is_span = len(ends) == 3 and self._grammar.is_colon(ends[1])
        return is_span or name_of(item) in ("INDIRECT", "OFFSET")

    def sources(self, expression: Expression) -> Iterator[Expression]:
        """The parts of an expression whose values become its own."""
        item = self._grammar.sole(expression)
        if name_of(item) and item.name in falses.PASSED_ON and not self.is_reference(expression):
            for argument in item.arguments[falses.PASSED_ON[item.name]]:
                yield from self.sources(argument)
        else:
            yield expression

    def holds_false(self, cells: Any) -> bool:
        return self.has_falses and bool(
            falses.logical(cells) or falses.hidden(cells, self._document)
        )
