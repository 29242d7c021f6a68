"""Mends the xlreg formulas that mean less to Calc than they do to Excel.

A mended formula is ordinary if it was, and in a saved .xlsx it means to Excel what it meant before.
Mending it again changes nothing.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import partial
from itertools import chain
from typing import Any

from . import COLUMNS_FUNCTION, RANGE_FUNCTION, ROWS_FUNCTION, ZERO_FUNCTION, ranges
from .rules import Rule, name_rule
from .scope import Scope, Snapshot
from .settings import FUNCTIONS, REQUIRED, TABLE_FUNCTIONS, ZERO_REFUSERS
from .syntax import Expression, TokenCall, call, is_damaged, is_ours, name_of, walk

REFERENCE_MAKERS = {"CHOOSE", "IF", "INDEX", "INDIRECT", "OFFSET", "XLOOKUP"}
LOOKUPS = {"HLOOKUP", "LOOKUP", "MATCH", "SWITCH", "UNIQUE", "VLOOKUP", "XLOOKUP", "XMATCH"}
# Calc does not know our functions in an .xlsx file's rules, and keeps their names in lower case.
UNBOUND = re.compile(rf"\b(?:{'|'.join(FUNCTIONS).lower()})\(")


class Mender:
    """Mends one cell's formula, an array formula given by its first cell, or a rule.

    Afterwards, the attributes say what would be wrong if its edits were not made.
    """

    def __init__(self, book: Snapshot, cell: Any, is_array: bool) -> None:
        self._book, self._scope = book, Scope(book, cell)
        self._grammar, self._is_array = book.grammar, is_array
        self._cell = self.block = cell
        if is_array:
            self.block = cell.Spreadsheet.createCursorByRange(cell)
            self.block.collapseToCurrentArray()
        self.is_misread = False  # it would give a wrong value, and no error
        self.shows_unequal_text = False  # other formulas would find its text equal to none
        self._is_rule = False
        self._edits: list[Callable[[], None]] = []

    @property
    def functions(self) -> set[str]:
        return {item.name for item in walk(self._tree) if is_ours(item)}

    def edits(self) -> list[Callable[[], None]]:
        """The changes to the document that would mend it."""
        before = self._grammar.read(self._cell.getTokens(), self._cell.getFormula())
        self._tree = self._grammar.parse(map(self._bound, before)) or []
        self._mend(self._tree, None, self._is_array)
        after = list(self._grammar.tokens(self._tree))
        if not after or after == before:
            return self._edits
        cell, block = self._cell, self.block
        if not any(map(is_damaged, before)):
            enter = block.setArrayTokens if self._is_array else cell.setTokens
            self._edits.append(partial(enter, tuple(after)))
            # An error, or text in an inline array such as {"EU","UK"}, works only if parsed again.
            if not {"#", "{"}.isdisjoint(cell.getFormula()[1:]):
                self._edits.append(self._parse_again)
        elif not self._is_array:  # its text is whole, and as an array formula it is not misread
            self._edits.append(partial(cell.setArrayFormula, cell.getFormula()))
        return self._edits

    def rule_edits(self, rule: Rule) -> list[Callable[[], None]]:
        """The same for a rule that calls xlreg. It serves many cells, with other ranges in each."""
        self._is_rule = True
        before = self._grammar.read(rule.tokens(), rule.text)
        self._tree = self._grammar.parse(map(self._bound, before)) or []
        self._mend(self._tree, None, False)
        self._rewrite(rule, before, self._tree)
        return self._edits

    def _bound(self, token: Any) -> Any:
        """Excel saves a call behind a link to its add-in, as in [1]!OLS_SLOPE(...)."""
        if token.OpCode == self._grammar.unknown:
            name = str(token.Data).rpartition("!")[2].upper()
            if name in FUNCTIONS:
                return self._grammar.function(name)
        return token

    def _mend(self, expression: Expression, parent: TokenCall | None, in_array: bool) -> None:
        """Mend the calls of ours in an expression, which Calc may already take as an array."""
        for place, written in enumerate(expression):
            if not isinstance(written, TokenCall):
                continue
            table = self._shared_table(written)
            item = table or written
            mended = [item]
            if item.name in FUNCTIONS:
                self._mend_blanks(item)
                item.arguments[:] = [self._argument(argument, item) for argument in item.arguments]
                self._mend_closing_zero(item)
                if table or self._must_share(item, parent):
                    mended = self._shared(
                        item, in_array or self._grammar.sole(self._tree) is written
                    )
            else:
                # A variable of LET may become an argument, so it too must be an array.
                binds = item.name == "LET" and any(map(is_ours, walk([item])))
                if binds:
                    self._mend_computation([item])
                    self.is_misread |= not in_array
                    mended = mended if in_array else _as_array(mended)
                for argument in item.arguments:
                    self._mend(argument, item, in_array or binds or item.name == "TRANSPOSE")
            expression[place] = mended[0]

    def _argument(self, argument: Expression, owner: TokenCall) -> Expression:
        """An argument that reaches xlreg whole: every row of it, and its #N/A too."""
        written, argument = argument, self._unwrapped(argument)
        item = self._grammar.sole(argument)
        cells = self._scope.cells(item)
        if cells is not None:
            has_false = self._scope.holds_false(cells)
            self.is_misread |= has_false
            is_read = has_false or self._is_rule or ranges.needs_reading(cells)
            return call(RANGE_FUNCTION, [item]) if is_read else argument
        is_whole = name_of(item) == RANGE_FUNCTION or isinstance(getattr(item, "Data", None), tuple)
        # As an array of one, the worker can tell FALSE from the 0 of a blank cell.
        is_logical = name_of(item) == "FALSE" or any(map(self._grammar.is_comparison, argument))
        if is_whole or not (is_logical or self._scope.may_be_array(argument)):
            self._mend(argument, owner, self._is_array)
            return argument
        self._mend(argument, owner, True)
        self._mend_computation(argument)
        self._mend_typed_false(item)
        self._mend_passed_on(argument)
        self.is_misread |= written is argument and not self._is_array
        # Calc calls no add-in with an error inside an array, but xlreg reads the error's text.
        return _as_array(call("IFNA", argument, self._grammar.constant("#N/A")))

    def _unwrapped(self, argument: Expression) -> Expression:
        item = self._grammar.sole(argument)
        if name_of(item) == "TRANSPOSE" == name_of(inner := self._grammar.sole(item.arguments[0])):
            item = self._grammar.sole(inner.arguments[0])
        if name_of(item) == "IFNA" and item.arguments[1:] == [self._grammar.constant("#N/A")]:
            return item.arguments[0]
        return argument

    def _mend_computation(self, expression: Expression) -> None:
        for item in walk(expression):
            if name_of(item) == "IF" and len(item.arguments) > 1:
                self._mend_false(item)
            elif name_of(item) == "LET" and not self._is_array:
                for value in item.arguments[1:-1:2]:  # Calc would keep one cell of a reference
                    is_reference = name_of(self._grammar.sole(value)) in REFERENCE_MAKERS
                    if is_reference or any(map(self._grammar.is_colon, value)):
                        value[:] = _as_array(value[:])
            elif name := self._book.newly_named(item):
                self._mend_name(name)

    def _mend_false(self, choice: TokenCall) -> None:
        """FALSE beside a range's numbers must be missing, and beside a constant it must be 0.

        To Calc a written FALSE is 0, and the FALSE of an IF without a third argument is missing.
        """
        test, *branches = choice.arguments
        false = [name_of(self._grammar.sole(branch)) == "FALSE" for branch in branches]
        if len(branches) == 1 and not self._scope.may_be_array(branches[0]):
            choice.arguments.append(call("FALSE", []))
        elif false == [False, True] and self._scope.may_be_array(branches[0]):
            choice.arguments[:] = [test, branches[0]]
        elif false == [True, False] and self._scope.may_be_array(branches[1]):
            choice.arguments[:] = [call("NOT", test), branches[1]]
        else:
            return
        self.is_misread = True

    def _mend_typed_false(self, choice: Any) -> None:
        """Calc turns a typed IF(test, A1:A8, FALSE) into IF(test, A1:A8, 0)."""
        branches = choice.arguments[1:] if name_of(choice) == "IF" else []
        items, zero = list(map(self._grammar.sole, branches)), self._grammar.constant(0.0)
        if zero[0] in items and any(self._scope.cells(item) is not None for item in items):
            branches[items.index(zero[0])][:] = call(ZERO_FUNCTION, zero)
            self.is_misread = True

    def _mend_closing_zero(self, ours: TokenCall) -> None:
        """The 0 or FALSE of OLS_SLOPE(y, x, 0) would reach xlreg as an empty cell does."""
        own = [self._grammar.bare(argument) for argument in ours.arguments[2:]]
        if ours.name not in ZERO_REFUSERS or len(own) not in (1, 2):
            return
        if all(argument == self._grammar.constant(0.0) for argument in own):
            helper = ZERO_FUNCTION
        elif len(own) == 1 and self._scope.is_cell_with_zero(self._grammar.sole(own[0])):
            helper = RANGE_FUNCTION
        else:
            return
        ours.arguments[2] = call(helper, own[0])
        self.is_misread = True

    def _mend_blanks(self, ours: TokenCall) -> None:
        """An empty cell would come as 0, which only an optional argument takes for no value."""
        for argument in ours.arguments[: REQUIRED[ours.name]]:
            for source in self._scope.sources(argument):
                item = self._grammar.sole(source)
                if self._scope.may_be_empty_cell(item, in_rule=self._is_rule):
                    source[:] = call(RANGE_FUNCTION, [item])
                    self.is_misread = True

    def _mend_passed_on(self, argument: Expression) -> None:
        """A cell's FALSE must also come through OFFSET, IF, FILTER and their like."""
        for source in self._scope.sources(argument):
            item = self._grammar.sole(source)
            if (cells := self._scope.cells(item)) is not None:
                has_false = self._scope.holds_false(cells)
            else:  # which cells it will be is not known yet
                has_false = self._scope.is_reference(source) and self._book.has_falses
            if has_false:
                source[:] = call(RANGE_FUNCTION, self._grammar.bare(source))
                self.is_misread = True

    def _mend_name(self, name: Any) -> None:
        before = self._grammar.read(name.getTokens(), name.Content)
        tree = self._grammar.parse(before) or []
        if name_of(self._grammar.sole(tree)) in ("IF", "LET"):
            self._mend_computation(tree)
            self._rewrite(name_rule(name, self._cell), before, tree)

    def _rewrite(self, rule: Rule, before: list[Any], tree: Expression) -> None:
        after = list(self._grammar.tokens(tree))
        is_unbound = UNBOUND.search(rule.text)
        if after and (after != before or is_unbound) and not any(map(is_damaged, before)):
            self._edits.append(partial(rule.rewrite, tuple(after)))

    # Calc compares texts by their place in its pool of shared strings, where it forgets to put the
    # texts of an add-in's array. So they equal no other text, until INDEX has fetched each.

    def _must_share(self, table: TokenCall, parent: TokenCall | None) -> bool:
        if is_ours(parent):
            return False
        is_shown = self._is_array or self._grammar.sole(self._tree) is table
        has_text = is_shown and not self._is_rule and self._shows_text()
        is_compared = self._is_compared(table, parent)
        self.shows_unequal_text |= has_text
        self.is_misread |= is_compared
        return has_text or is_compared

    def _shows_text(self) -> bool:
        kinds = set(map(type, chain(*self.block.getDataArray())))
        may_be_stopped = type(None) in kinds and self._cell.Spreadsheet.isProtected()
        return str in kinds or (self._is_array and may_be_stopped)

    def _is_compared(self, table: TokenCall, parent: TokenCall | None) -> bool:
        if parent and parent.name == "INDEX" and len(parent.arguments) == 3:
            places = [self._grammar.sole(place) for place in parent.arguments[1:]]
            if all(place and getattr(place, "Data", None) != 0 for place in places):
                return False  # it fetches one cell
        return table.name in TABLE_FUNCTIONS and self._compares(self._tree)

    def _compares(self, expression: Expression) -> bool:
        for item in expression:
            if self._grammar.is_equality(item) or name_of(item) in LOOKUPS:
                return True
            is_native = isinstance(item, TokenCall) and not is_ours(item)
            if is_native and any(map(self._compares, item.arguments)):
                return True
        return False

    def _shared(self, table: TokenCall, in_array: bool) -> Expression:
        zero = self._grammar.constant(0.0)
        index = call("INDEX", [table], call(ROWS_FUNCTION, zero), call(COLUMNS_FUNCTION, zero))
        return index if in_array else _as_array(index)

    def _shared_table(self, item: TokenCall) -> Any:
        """What `_shared` wrapped. In an .xlsx file its two helpers have become (0)."""
        if item.name != "INDEX" or len(item.arguments) != 3:
            return None
        for place in item.arguments[1:]:
            inner = [part.arguments for part in place if isinstance(part, TokenCall)]
            if inner != [[self._grammar.constant(0.0)]]:
                return None
        table = self._grammar.sole(item.arguments[0])
        if not is_ours(table):  # the user has put something else there
            item.arguments[1:] = [self._grammar.constant(0.0)] * 2
        return table if is_ours(table) else None

    def _parse_again(self) -> None:
        if self._is_array:
            self.block.setArrayFormula(self._cell.getFormula()[1:-1])
        else:
            self._cell.setFormula(self._cell.getFormula())


def _as_array(expression: Expression) -> Expression:
    """Outside TRANSPOSE, an ordinary formula computes D2:D99="EU" for its own row only.

    Even an array formula does so for SUBTOTAL(103,OFFSET(...)) within IFNA.
    """
    return call("TRANSPOSE", call("TRANSPOSE", expression))
