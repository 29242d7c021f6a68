"""The commands of the xlreg menu. The module xlreg.menu decides what they offer and draw."""

from __future__ import annotations

import contextlib
import re
import tempfile
import traceback
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import uno
import unohelper
from com.sun.star.sheet.CellFlags import DATETIME, FORMULA, STRING, VALUE
from com.sun.star.task import XJobExecutor
from com.sun.star.util.NumberFormat import DATE

from . import COMMAND_MARK, dialogs, ranges
from .client import Worker, WorkerError
from .drawing import draw_sheet
from .objects import create, dispatch, named_values
from .settings import PYTHON
from .watcher import documents

CONTENTS = VALUE | DATETIME | STRING | FORMULA
XLSX = "Calc MS Excel 2007 XML"

helper = Worker(PYTHON, "xlreg.menu")


class Refusal(Exception):
    """A fault that the user can mend."""


class Menu(unohelper.Base, XJobExecutor):
    def __init__(self, context: Any) -> None:
        documents.start_watching(context)
        self._desktop = create("frame.Desktop")
        self._document = self._desktop.CurrentComponent
        self._view = self._document.CurrentController
        self._window = self._view.Frame.ContainerWindow

    def trigger(self, command: str) -> None:
        try:
            dispatch(self._view, "AcceptFormula")  # the user may still be typing in a cell
            getattr(self, command)()
        except Refusal as fault:
            dialogs.tell(self._window, "xlreg", str(fault))
        except WorkerError as fault:
            dialogs.tell(self._window, "xlreg", f"{fault}; run xlreg doctor in a terminal.")
        except Exception:  # LibreOffice would say nothing
            report = f"This is a fault in xlreg; please report it.\n\n{traceback.format_exc(-2)}"
            dialogs.tell(self._window, "xlreg", report)

    def regression(self) -> None:
        document, selection = self._document, self._selected_table()
        if document.isReadonly() or document.isProtected():
            raise Refusal(
                "This workbook is read-only or protected, so no sheet can be added to it."
            )
        prompt, model = _ask("offer_model", selection, self._active_cell().CellAddress.Column + 1)
        reason = ""
        while model := dialogs.ask_text(self._window, "Regression", reason + prompt, model):
            try:
                name, plan = _ask("report", selection, model, document.Sheets.ElementNames)
            except Refusal as fault:
                reason = f"{fault}\n\n"
                continue
            with _one_step(document, "Regression"):
                sheet = draw_sheet(document, name, plan)
            self._view.ActiveSheet = sheet  # within the step, this would cut it to 100 changes
            dispatch(self._view, "ToggleSheetGrid")
            documents.watcher_of(document).mend()
            return

    def save_values(self) -> None:
        url, title = self._document.URL, "Save a copy as values"
        is_file = url.startswith("file:")
        own = Path(uno.fileUrlToSystemPath(url)) if is_file else Path.home() / self._document.Title
        chosen = dialogs.ask_path(title, own.with_name(f"{own.stem} (values).xlsx"))
        if chosen is None:
            return
        target = chosen if chosen.suffix.lower() == ".xlsx" else Path(f"{chosen}.xlsx")
        if target.exists() and own.exists() and target.samefile(own):
            raise Refusal("That is this workbook's own file. Give the copy another name.")
        if target.exists() and target != chosen:  # so the dialog has not asked
            raise Refusal(f"{target} already exists. Give the copy another name.")
        with tempfile.TemporaryDirectory() as folder:
            draft = Path(folder, target.name)
            self._document.storeToURL(draft.as_uri(), named_values(FilterName=XLSX))
            notes = _ask("save_values", str(draft), str(target))
        dialogs.tell(self._window, title, "\n\n".join([f"Saved {target}", *notes]))

    def examples(self) -> None:
        labels = _ask("example_names")
        choice = dialogs.ask_choice(self._window, "Examples", "Open a copy of:", [*labels.values()])
        if choice is not None:
            url = Path(_ask("example_file", [*labels][choice])).as_uri()
            self._desktop.loadComponentFromURL(url, "_blank", 0, named_values(AsTemplate=True))

    def fit_block(self) -> None:
        sheet = self._view.ActiveSheet
        block = sheet.createCursorByRange(self._active_cell())
        block.collapseToCurrentArray()
        area = block.RangeAddress
        corner = sheet[area.StartRow, area.StartColumn]
        if not corner.queryContentCells(FORMULA).Count:
            raise Refusal("Select a cell of the table whose block should fit its result.")
        if sheet.isProtected() or self._document.isReadonly():
            raise Refusal("This sheet is read-only or protected, so the block cannot be changed.")
        formula = corner.Formula[1:-1] if corner.Formula.startswith("{") else corner.Formula
        with _one_step(self._document, "Fit block to result"):
            block.clearContents(CONTENTS)
            fitted = _free_block(corner, *_size_of(formula, corner))
            fitted.setArrayFormula(formula)
            if not corner.Formula:
                raise Refusal(f"Calc cannot put an array formula in {_address(fitted)}.")
        self._view.select(fitted)

    def _selected_table(self) -> Any:
        """The selection if it is a block, or else the table around the cursor."""
        sheet, selection = self._view.ActiveSheet, self._view.Selection
        if not hasattr(selection, "queryIntersection"):  # a chart or a picture
            raise Refusal("Select a cell in a table first.")
        cells = sheet.createCursorByRange(self._active_cell())
        cells.collapseToCurrentRegion()
        if hasattr(selection, "Rows") and min(selection.Rows.Count, selection.Columns.Count) > 1:
            used = sheet.createCursor()
            used.gotoStartOfUsedArea(False)
            used.gotoEndOfUsedArea(True)
            cells = next(iter(selection.queryIntersection(used.RangeAddress)), cells)
        formats, area = self._document.NumberFormats, cells.RangeAddress
        middle = [cells[cells.Rows.Count // 2, c] for c in range(cells.Columns.Count)]
        dated = [bool(formats.getByKey(cell.NumberFormat).Type & DATE) for cell in middle]
        rows = ranges.read(cells, self._document)
        return sheet.Name, area.StartRow + 1, area.StartColumn + 1, rows, dated

    def _active_cell(self) -> Any:
        """Only the view's saved state says where the cursor is: three fields, then each sheet's."""
        sheet = self._view.ActiveSheet
        state = self._view.ViewData.split(";")[3 + sheet.RangeAddress.Sheet]
        column, row = map(int, re.split("[/+]", state)[:2])
        return sheet[row, column]


@contextlib.contextmanager
def _one_step(document: Any, title: str) -> Iterator[None]:
    """Changes that one undo takes back, and that a fault takes back at once."""
    undo, was_modified = document.UndoManager, document.isModified()
    undo.enterUndoContext(COMMAND_MARK + title)
    document.lockControllers()
    try:
        try:
            yield
        finally:
            document.unlockControllers()
            undo.leaveUndoContext()
    except Exception:
        undo.undo()
        undo.clearRedo()
        document.setModified(was_modified)
        raise


def _size_of(formula: str, cell: Any) -> Iterator[int]:
    """The rows and columns of a formula's result, tried in its own cell, which must be empty."""
    for measure in "ROWS", "COLUMNS":
        cell.setArrayFormula(f"=IFERROR({measure}({formula[1:]});1)")
        count = max(1, int(cell.Value))
        cell.clearContents(CONTENTS)
        yield count


def _free_block(corner: Any, height: int, width: int) -> Any:
    sheet, top, left = corner.Spreadsheet, corner.CellAddress.Row, corner.CellAddress.Column
    if top + height > sheet.Rows.Count or left + width > sheet.Columns.Count:
        raise Refusal("The result would run off the sheet; move the formula.")
    block = sheet[top : top + height, left : left + width]
    needs = f"The result needs {_address(block)}"
    if filled := list(block.queryContentCells(CONTENTS)):
        raise Refusal(f"{needs}, but {_address(filled[0][0, 0])} is filled. Make room first.")
    with_merged = sheet.createCursorByRange(block)
    with_merged.collapseToMergedArea()
    if block.IsMerged or with_merged.RangeAddress != block.RangeAddress:
        raise Refusal(f"{needs}, where cells are merged. Unmerge them first.")
    return block


def _ask(request: str, *arguments: Any) -> Any:
    reason, answer = helper.call(request, arguments)
    if reason:
        raise Refusal(reason)
    return answer


def _address(cells: Any) -> str:
    return cells.AbsoluteName.rpartition(".")[2].replace("$", "")
