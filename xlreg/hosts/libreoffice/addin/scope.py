"""What the parts of a formula stand for, seen from its cell."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from typing import Any

from com.sun.star.sheet.ReferenceFlags import COLUMN_RELATIVE, ROW_RELATIVE, SHEET_RELATIVE

from . import falses
from .syntax import Expression, Grammar, TokenCall, is_ours, name_of

# These make one value of plain ranges, and those an array of single values.
AGGREGATES = {"AVERAGE", "COLUMNS", "COUNT", "COUNTA", "MAX", "MEDIAN", "MIN", "ROWS", "SUM"}
ARRAY_MAKERS = {"FILTERXML", "INDIRECT", "MUNIT", "OFFSET", "RANDARRAY", "SEQUENCE", "TEXTSPLIT"}


class Snapshot:
    """What all the formulas of a document share, for as long as it does not change."""

    def __init__(self, document: Any, grammar: Grammar, has_falses: bool) -> None:
        self.document, self.grammar = document, grammar
        self.has_falses = has_falses  # whether any cell may be FALSE
        self._met: set[Any] = set()

    @cached_property
    def _names(self) -> dict[Any, Any]:
        scopes = enumerate((self.document, *self.document.Sheets), -1)
        return {(n, name.TokenIndex): name for n, scope in scopes for name in scope.NamedRanges}

    def named(self, item: Any) -> Any:
        """The defined name that a token stands for, if any."""
        return self._names.get(_name_key(item))

    def newly_named(self, item: Any) -> Any:
        """The same, but only the first time, since a name needs mending once."""
        key = _name_key(item)
        is_new = key not in self._met
        self._met.add(key)
        return self._names.get(key) if is_new else None

    def is_one_cell(self, item: Any) -> bool:
        if name := self.named(item):
            return bool(falses.CELL.fullmatch(name.Content))
        return _kind(item) == "SingleReference"


class Scope:
    def __init__(self, book: Snapshot, cell: Any) -> None:
        self._book, self._grammar, self._cell = book, book.grammar, cell

    def cells(self, item: Any) -> Any:
        """The several cells behind a token: an address, a table or a name."""
        if _kind(item) in ("TableRefToken", "ComplexReference"):
            reference = getattr(item.Data, "Reference", item.Data)
            return _addressed(reference, self._book.document, self._cell.CellAddress)
        name = self._book.named(item)
        return name.ReferredCells if name and not self._book.is_one_cell(item) else None

    def may_be_empty_cell(self, item: Any, in_rule: bool) -> bool:
        """A rule and a table's Sales[@price] do not show which cell they mean, so they all may."""
        if _kind(item) == "TableRefToken":
            return self.cells(item) is None
        cell = self._one_cell(item)
        return cell is not None and (in_rule or cell.getFormulaArray() == (("",),))

    def is_cell_with_zero(self, item: Any) -> bool:
        cell = self._one_cell(item)
        return cell is not None and cell.getDataArray() == ((0.0,),)

    def _one_cell(self, item: Any) -> Any:
        if not self._book.is_one_cell(item):
            return None
        if name := self._book.named(item):
            return name.ReferredCells
        column, row, sheet = _corner(item.Data, self._cell.CellAddress)
        return self._book.document.Sheets.getCellByPosition(column, row, sheet)

    def may_be_array(self, expression: Expression) -> bool:
        for item in expression:
            if isinstance(item, TokenCall):
                parts = item.arguments
                if item.name in AGGREGATES:
                    parts = [p for p in parts if self.cells(self._grammar.sole(p)) is None]
                if item.name in ARRAY_MAKERS or is_ours(item) or any(map(self.may_be_array, parts)):
                    return True
            elif self._grammar.may_be_many(item) and not self._book.is_one_cell(item):
                return True
        return False

    def is_reference(self, expression: Expression) -> bool:
        """Whether it works out a block of cells, as a name for a growing range does."""
        item = self._grammar.sole(expression)
        if name := self._book.named(item):
            tree = self._grammar.parse(name.getTokens()) or []
            is_alias = self._book.named(self._grammar.sole(tree))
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
        return self._book.has_falses and bool(
            falses.logical(cells) or falses.hidden(cells, self._book.document)
        )


def _name_key(item: Any) -> tuple[int, int] | None:
    """A name's sheet, or -1, and its index."""
    return (max(-1, item.Data.Sheet), item.Data.Index) if _kind(item) == "NameToken" else None


def _kind(item: Any) -> str:
    return getattr(getattr(item, "Data", None), "typeName", "").rpartition(".")[2]


def _corner(end: Any, origin: Any) -> tuple[int, int, int]:
    return (
        origin.Column + end.RelativeColumn if end.Flags & COLUMN_RELATIVE else end.Column,
        origin.Row + end.RelativeRow if end.Flags & ROW_RELATIVE else end.Row,
        origin.Sheet + end.RelativeSheet if end.Flags & SHEET_RELATIVE else end.Sheet,
    )


def _addressed(reference: Any, document: Any, origin: Any) -> Any:
    left, top, sheet = _corner(reference.Reference1, origin)
    right, bottom, _ = _corner(reference.Reference2, origin)
    if (left, top) == (right, bottom):
        return None
    return document.Sheets.getCellRangeByPosition(left, top, right, bottom, sheet)
