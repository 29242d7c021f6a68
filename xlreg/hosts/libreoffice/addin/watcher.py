"""Decides when formulas are mended: as a spreadsheet is loaded, and just after it changes.

Calc does not call a function whose arguments it refuses, so the faults have to be looked for.
"""

from __future__ import annotations

import contextlib
import re
import threading
from collections.abc import Callable, Iterator
from functools import cached_property, partial
from typing import Any

import unohelper
from com.sun.star.awt import XCallback
from com.sun.star.container import NoSuchElementException
from com.sun.star.document import XDocumentEventListener
from com.sun.star.lang import IndexOutOfBoundsException
from com.sun.star.sheet.CellFlags import FORMULA
from com.sun.star.sheet.FormulaResult import ERROR
from com.sun.star.util import XChangesListener, XModifyListener

from . import COMMAND_MARK, falses, rules, stops
from .formulas import Mender
from .pause import pause
from .scope import Snapshot
from .syntax import OUR_FUNCTION, Grammar
from .zeros import Formula, LoneZero, lone_zeros

# A spreadsheet with more cells than this and no xlreg formula is not searched at every change.
MANY_CELLS = 10_000
MANY_ROWS = 200
# One call on short ranges and constants, as filled down by the thousand. If it shows a number and
# no argument is FALSE, 0 or empty it is sound, and matching it is far quicker than examining its
# tokens. A closing 0 may have been typed as FALSE.
_CELL = r"\$?[A-Z]+\$?\d{1,4}"
PLAIN_CALL = re.compile(
    rf"""=[\w.]+\((?:(?:\$?\w+\.)?{_CELL}(?::{_CELL})?\b|"[^"]*"|(?!; *0 *\))[\d.; ])*\)"""
)


class Documents(unohelper.Base, XDocumentEventListener):
    """Gives a Watcher to each spreadsheet that is open, or is opened later."""

    def __init__(self) -> None:
        self._queue: Any = None
        self._watchers: dict[str, Watcher] = {}

    def start_watching(self, context: Any) -> None:
        if self._queue is not None:
            return
        self._queue = context.ServiceManager.createInstance("com.sun.star.awt.AsyncCallback")
        everything = context.getByName("/singletons/com.sun.star.frame.theGlobalEventBroadcaster")
        everything.addDocumentEventListener(self)
        for document in filter(_is_spreadsheet, everything):
            self.watcher_of(document).modified(None)

    def documentEventOccured(self, event: Any) -> None:
        if event.EventName in ("OnCreate", "OnLoadFinished") and _is_spreadsheet(event.Source):
            self.watcher_of(event.Source).mend()
        elif event.EventName == "OnViewCreated" and _is_spreadsheet(event.Source):
            stops.show(event.Source)
        elif event.EventName == "OnUnload" and _is_spreadsheet(event.Source):
            self._watchers.pop(event.Source.RuntimeUID, None)
            stops.change(event.Source, {})

    def disposing(self, event: Any) -> None:
        self._watchers.clear()

    def watcher_of(self, document: Any) -> Watcher:
        if document.RuntimeUID not in self._watchers:
            self._watchers[document.RuntimeUID] = Watcher(document, self._queue)
        return self._watchers[document.RuntimeUID]


documents = Documents()


class Watcher(unohelper.Base, XModifyListener, XChangesListener, XCallback):
    def __init__(self, document: Any, queue: Any) -> None:
        self._document, self._queue = document, queue
        self._asleep = self._queued = self._has_changed = False
        self._state: Any = None  # all that mending depends on, besides the formula itself
        self._seen: set[Formula] = set()  # the formulas examined since
        self._zeros: set[LoneZero] = set()
        document.addModifyListener(self)
        document.addChangesListener(self)

    def changesOccurred(self, event: Any) -> None:
        """Only typing and pasting say which cells they changed."""
        if self._asleep and any(self._search(change.ReplacedElement) for change in event.Changes):
            self._asleep = False
            self.modified(event)

    def modified(self, event: Any) -> None:
        self._has_changed = True
        if not self._queued:
            self._queued = True
            self._queue.addCallback(self, None)  # Calc is still in the middle of the change

    def notify(self, data: Any) -> None:
        document = self._document
        if document is not None and document.IsUndoEnabled and document.UndoManager.isLocked():
            # Calc runs its queue even in the middle of a long undo.
            threading.Timer(0.1, self._queue.addCallback, [self, None]).start()
            return
        try:
            if document is not None and (not self._asleep or rules.calling_rules(document)):
                self._has_changed = False
                self.mend()
                # Calc takes edits while it loads a linked file for a formula that is mended. Only
                # one more look, since mending counts as a change too.
                if self._has_changed and self._document is not None:
                    self.mend()
        finally:
            self._queued = False

    def disposing(self, event: Any) -> None:
        self._document = None

    def mend(self) -> None:
        undo = self._document.UndoManager
        if undo.isRedoPossible() and undo.CurrentRedoActionTitle.startswith(COMMAND_MARK):
            undo.clearRedo()  # Calc would garble the array formulas that the command entered
        unmended = self._mend_formulas()
        if pause.end():
            _unrecorded(self._document, [self._document.calculateAll])
            unmended = self._mend_formulas()
        if stops.change(self._document, unmended):
            _unrecorded(self._document, [self._document.calculateAll])
            stops.show(self._document)

    def _mend_formulas(self) -> dict[str, str]:
        """Gives the functions that are still misread somewhere, each with the reason."""
        document, sheets = self._document, list(self._document.Sheets)
        blocks = [block for sheet in sheets for block in self._search(sheet)]
        calling = rules.calling_rules(document)
        self._asleep = not (blocks or calling) and sum(map(_cells_used, sheets)) > MANY_CELLS
        if not (blocks or calling):
            return {}
        errors = [sheet.queryFormulaCells(ERROR).RangeAddressesAsString for sheet in sheets]
        false_cells = falses.footprint(document)
        names = [(name.Name, name.Content) for name in rules.names(document)]
        is_plain = dict(pair for block in blocks for pair in _formulas(block))
        zeros = lone_zeros(is_plain, sheets, dict(names))
        formulas = {formula for formula, plain in is_plain.items() if false_cells or not plain}
        formulas |= {zero.formula for zero in zeros}
        state = errors, false_cells, names, [sheet.isProtected() for sheet in sheets]
        unseen = formulas - self._seen if state == self._state else formulas
        unseen = unseen | {zero.formula for zero in zeros - self._zeros}
        self._state, self._seen, self._zeros = state, formulas, zeros
        mender = partial(Mender, Snapshot(document, self._grammar, bool(false_cells)))
        edits, doubtful = [], []
        for formula in sorted(unseen):
            sheet, row, column, text = formula
            cell = sheets[sheet].getCellByPosition(column, row)
            examined = mender(cell, text.startswith("{"))
            needed = _unless_broken(examined.edits)
            if needed or examined.is_misread:
                edits += needed
                self._seen.remove(formula)  # an undo or a redo may bring it back
            if examined.is_misread or examined.shows_unequal_text:
                doubtful.append(cell)
        for rule in calling:
            edits += _unless_broken(partial(mender(rule.cell, False).rule_edits, rule))
        if edits:
            _unrecorded(document, edits)
            mender = partial(Mender, Snapshot(document, self._grammar, bool(false_cells)))
            calling = calling and rules.calling_rules(document)
        return self._still_misread(mender, doubtful, calling)

    def _still_misread(
        self, mender: Callable[[Any, bool], Mender], cells: list[Any], calling: list[rules.Rule]
    ) -> dict[str, str]:
        """Calc does not say when it refuses an edit, so each formula is examined once more."""
        unmended: dict[str, str] = {}
        for cell in cells:
            again = mender(cell, cell.getFormula().startswith("{"))
            _unless_broken(again.edits)
            if again.is_misread or (
                again.shows_unequal_text and stops.is_text_compared(again.block, self._document)
            ):
                place = f"the formula in {cell.AbsoluteName.replace('$', '')}"
                unmended |= dict.fromkeys(again.functions, stops.reason(place, cell))
        for rule in calling:
            again = mender(rule.cell, False)
            _unless_broken(partial(again.rule_edits, rule))
            if again.is_misread:
                unmended |= dict.fromkeys(again.functions, stops.reason(rule.title, rule.cell))
        return unmended

    @cached_property
    def _grammar(self) -> Grammar:
        return Grammar(self._document)

    def _search(self, cells: Any) -> list[Any]:
        """The blocks of cells whose formulas name one of our functions."""
        formulas = cells.queryContentCells(FORMULA)
        if not formulas.Count:
            return []
        for block in list(_tall_arrays(formulas)):  # each of its cells would be turned into text
            with contextlib.suppress(NoSuchElementException):  # a change touched only a part of it
                formulas.removeRangeAddress(block.RangeAddress)
            formulas.addRangeAddress(block[0, 0].RangeAddress, False)
        search = formulas.createSearchDescriptor()
        search.SearchWildcard, search.SearchRegularExpression = False, True
        search.SearchString = OUR_FUNCTION.pattern
        return list(formulas.findAll(search) or [])


def _is_spreadsheet(document: Any) -> bool:
    return hasattr(document, "calculateAll")


def _unless_broken(examine: Callable[[], list[Any]]) -> list[Any]:
    try:
        return examine()
    except IndexOutOfBoundsException:  # the formula holds a #REF!
        return []


def _cells_used(sheet: Any) -> int:
    cursor = sheet.createCursor()
    cursor.gotoEndOfUsedArea(False)
    return (cursor.RangeAddress.EndRow + 1) * (cursor.RangeAddress.EndColumn + 1)


def _tall_arrays(formulas: Any) -> Iterator[Any]:
    """The array formulas that pass through the middle of a tall block of formulas."""
    found = set()
    for area in formulas:
        for column in range(area.Columns.Count if area.Rows.Count > MANY_ROWS else 0):
            block = area.Spreadsheet.createCursorByRange(area[area.Rows.Count // 2, column])
            block.collapseToCurrentArray()
            if block.Rows.Count > 1 and block.AbsoluteName not in found:
                found.add(block.AbsoluteName)
                yield block


def _formulas(block: Any) -> Iterator[tuple[Formula, bool]]:
    """Each, and whether it is a plain call that shows a number."""
    area, rows, values = block.RangeAddress, block.getFormulaArray(), block.getDataArray()
    for r, row in enumerate(rows):
        for c, text in enumerate(row):
            repeated = (r and rows[r - 1][c] == text) or (c and row[c - 1] == text)
            if repeated and text.startswith("{"):
                continue  # an array formula is mended at its first cell
            is_plain = isinstance(values[r][c], float) and bool(PLAIN_CALL.fullmatch(text))
            yield Formula(area.Sheet, area.StartRow + r, area.StartColumn + c, text), is_plain


def _unrecorded(document: Any, edits: list[Callable[[], None]]) -> None:
    """Mending is no edit of the user's: it is not undone by Ctrl+Z, and asks for no saving."""
    was_modified, may_change = document.isModified(), document.IsChangeReadOnlyEnabled
    document.IsChangeReadOnlyEnabled = True  # an attachment opens read-only
    for edit in edits:
        document.UndoManager.lock()  # for each edit, since Calc lifts the lock as it calculates
        try:
            edit()
        finally:
            document.UndoManager.unlock()
    if document.isModified() and not was_modified:
        document.setModified(False)
    document.IsChangeReadOnlyEnabled = may_change
