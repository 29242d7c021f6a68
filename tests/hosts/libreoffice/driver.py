"""The half of tests/office.py that runs in LibreOffice's Python. It owns the office process."""

import contextlib
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
import traceback
import uuid

import uno
import unohelper
from com.sun.star.accessibility.AccessibleRole import (
    ALERT,
    DIALOG,
    LABEL,
    LIST,
    STATIC,
    TABLE,
    TEXT,
    TREE,
)
from com.sun.star.awt import XCallback
from com.sun.star.beans import PropertyValue
from com.sun.star.connection import NoConnectException
from com.sun.star.lang import DisposedException, IndexOutOfBoundsException
from com.sun.star.task import XInteractionHandler
from com.sun.star.ucb import XCommandEnvironment
from com.sun.star.util import URL

FILTERS = {
    "xlsx": "Calc MS Excel 2007 XML",
    "ods": "calc8",
    "pdf": "calc_pdf_Export",
    "html": "HTML (StarCalc)",
}
TEXTS = LABEL, STATIC, TEXT
QUEUE = "com.sun.star.awt.AsyncCallback"
NEVER_RUN_MACROS, ALWAYS_RUN_MACROS = 0, 4


def properties(**values):
    return tuple(PropertyValue(Name=name, Value=value) for name, value in values.items())


class Book:
    def __init__(self, context, document):
        self.context, self.document = context, document
        self.dialogs = []  # those shown so far

    def recalculate(self):
        """Calculate every formula afresh: on loading, Calc keeps stored values, even wrong ones."""
        self.document.calculateAll()

    def read(self, address):
        """One cell's value, or the rows of a block."""
        rows = self._rows(self._block(address))
        return rows if ":" in address else rows[0][0]

    def values(self):
        """Each sheet's name, with its rows from A1 to the last cell used."""
        sheets = {}
        for sheet in self.document.Sheets:
            cursor = sheet.createCursor()
            cursor.gotoEndOfUsedArea(False)
            end = cursor.RangeAddress
            used = sheet.getCellRangeByPosition(0, 0, end.EndColumn, end.EndRow)
            sheets[sheet.Name] = self._rows(used)
        return sheets

    def formula(self, address):
        """A cell's formula as the formula bar shows it; an array formula is in braces."""
        return self._block(address).FormulaLocal

    def write(self, address, content):
        """Enter a formula, a number, text or None; or rows of the last three, from the address."""
        cell = self._block(address)
        if isinstance(content, str) and content.startswith("="):
            cell.FormulaLocal = content
            return
        rows = content if isinstance(content, (list, tuple)) else [[content]]
        cursor = cell.Spreadsheet.createCursorByRange(cell)
        cursor.collapseToSize(len(rows[0]), len(rows))
        cursor.setDataArray([["" if value is None else value for value in row] for row in rows])

    def write_array(self, address, formula):
        """Enter a formula over a block, as Ctrl+Shift+Enter does."""
        block = self._block(address)
        corner = block.getCellByPosition(0, 0)
        corner.FormulaLocal = formula
        block.setArrayFormula(corner.getFormula())

    def type(self, address, text):
        """Enter text through the user interface, which raises events that `write` does not."""
        self.command(address, "EnterString", {"StringName": text})

    def command(self, address, name, arguments=None):
        """Select cells and give one of Calc's own commands, such as Copy."""
        view = self.document.CurrentController
        view.select(self._block(address))
        url = URL(Complete=f".uno:{name}", Protocol=".uno:", Path=name)
        view.queryDispatch(url, "", 0).dispatch(url, properties(**(arguments or {})))

    def choose(self, address, title):
        """Select cells and choose from the xlreg menu. Gives what `next_dialog` does."""
        view = self.document.CurrentController
        view.select(self._block(address))
        view.Frame.activate()
        provider = self.context.getByName(
            "/singletons/com.sun.star.configuration.theDefaultProvider"
        )
        path = properties(nodepath="/org.openoffice.Office.Addons/AddonUI/OfficeMenuBar")
        service = "com.sun.star.configuration.ConfigurationAccess"
        menu = provider.createInstanceWithArguments(service, path)["org.xlreg"].Submenu
        [url] = [menu[item].URL for item in menu.ElementNames if menu[item].Title == title]
        self._start(url)
        return self.next_dialog()

    def next_dialog(self):
        """The texts in the dialog that the command shows next, or None once it has ended."""
        toolkit = self.context.ServiceManager.createInstance("com.sun.star.awt.Toolkit")
        for _ in range(1200):
            if self.chosen.done.wait(0.05):
                return None
            with contextlib.suppress(
                DisposedException, IndexOutOfBoundsException
            ):  # a window has just closed
                for window in map(toolkit.getTopWindow, range(toolkit.TopWindowCount)):
                    is_dialog = window.AccessibleContext.AccessibleRole in (ALERT, DIALOG)
                    if is_dialog and window.isVisible() and window not in self.dialogs:
                        self.dialogs.append(window)
                        return [p.Text for p in parts_of(window) if p.AccessibleRole in TEXTS]
        raise TimeoutError("the command is stuck")

    def answer(self, text=None, button="OK"):
        """Type over the dialog's field, if there is text, and press a button."""
        parts = list(parts_of(self.dialogs[-1]))
        if text is not None:
            fields = [part for part in parts if part.AccessibleRole == TEXT]
            named = [field for field in fields if field.AccessibleName == "File name:"]
            (named or fields)[0].setText(text)
        [pressed] = [part for part in parts if part.AccessibleName == button]
        self._post(lambda: pressed.doAccessibleAction(0))
        return self.next_dialog()

    def hide_rows(self, address):
        self._block(address).Rows.IsVisible = False

    def show_as_dates(self, address):
        self._block(address).NumberFormat = 37

    def open_documents(self):
        desktop = self.context.getByName("/singletons/com.sun.star.frame.theDesktop")
        return [(document.URL, document.Sheets.ElementNames) for document in desktop.Components]

    def sheet_names(self):
        return list(self.document.Sheets.ElementNames)

    def charts(self, sheet):
        """By each chart's title, the x and y values of each of its series."""
        charts = {}
        for chart in (frame.EmbeddedObject for frame in self.document.Sheets[sheet].Charts):
            [kind] = chart.FirstDiagram.CoordinateSystems[0].ChartTypes
            charts[chart.TitleObject.Text[0].String] = [
                {part.Values.Role: list(part.Values.Data) for part in series.DataSequences}
                for series in kind.DataSeries
            ]
        return charts

    def undo(self):
        self._finish(".uno:Undo")

    def redo(self):
        self._finish(".uno:Redo")

    def _post(self, work):
        """Work in the office's main loop, as a click does."""
        self.context.ServiceManager.createInstance(QUEUE).addCallback(task := Task(work), None)
        return task

    def _start(self, url):
        helper = self.context.ServiceManager.createInstance("com.sun.star.frame.DispatchHelper")
        frame = self.document.CurrentController.Frame
        self.chosen = self._post(lambda: helper.executeDispatch(frame, url, "", 0, ()))

    def _finish(self, url):
        self._start(url)
        self.chosen.done.wait(60)

    def unprotect(self, password):
        self.document.Sheets[0].unprotect(password)

    def define(self, name, content):
        """Add a defined name, or change its content, which is in the syntax of Calc's API."""
        names = self.document.NamedRanges
        if name not in names:
            names.addNewByName(name, content, self._block("A1").CellAddress, 0)
        names[name].Content = content

    def invalid_cells(self):
        """How many cells of the first sheet break their validation."""
        sheet = self.document.Sheets[0]
        sheet.showInvalid()
        return sheet.DrawPage.Count

    def infobar(self):
        return self.document.CurrentController.hasInfobar("xlreg")

    def undo_steps(self):
        return list(self.document.UndoManager.getAllUndoActionTitles())

    def is_modified(self):
        return self.document.isModified()

    def save(self, url):
        self.document.storeToURL(url, properties(FilterName=FILTERS[url.rpartition(".")[2]]))

    def close(self):
        self.document.close(True)

    def _block(self, address):
        name, _, cells = address.rpartition("!")
        return self.document.Sheets[name.strip("'") or 0].getCellRangeByName(cells)

    @staticmethod
    def _rows(block):
        rows = [list(row) for row in block.getDataArray()]
        for r, entries in enumerate(block.getFormulaArray()):
            for c, entry in enumerate(entries):
                if rows[r][c] is None:  # an error
                    rows[r][c] = block.getCellByPosition(c, r).String
                elif rows[r][c] == entry == "":
                    rows[r][c] = None
        return rows


class Task(unohelper.Base, XCallback):
    """Work for the office's main loop."""

    def __init__(self, work=lambda: None):
        self.work, self.done = work, threading.Event()

    def notify(self, _):
        self.work()
        self.done.set()


def parts_of(window):
    """All that a screen reader finds in a window."""
    context = window.AccessibleContext
    yield context
    if context.AccessibleRole not in (LIST, TABLE, TREE):
        for child in map(context.getAccessibleChild, range(context.AccessibleChildCount)):
            yield from parts_of(child) if child else ()


class Consent(unohelper.Base, XCommandEnvironment, XInteractionHandler):
    def getInteractionHandler(self):
        return self

    def getProgressHandler(self):
        return None

    def handle(self, request):
        request.Continuations[0].select()


class Office:
    def __init__(self, context):
        self.context = context
        self.desktop = context.getByName("/singletons/com.sun.star.frame.theDesktop")
        self.queue = context.ServiceManager.createInstance(QUEUE)
        self.books = []

    def settle(self):
        """Wait for the work that the office has queued, as it does between a user's edits."""
        self.queue.addCallback(marker := Task(), None)
        if not marker.done.wait(300):
            raise TimeoutError("LibreOffice is stuck")

    def open(self, url, macros, read_only):
        mode = ALWAYS_RUN_MACROS if macros else NEVER_RUN_MACROS
        settings = properties(
            Hidden="--headless" in sys.argv, MacroExecutionMode=mode, ReadOnly=read_only
        )
        document = self.desktop.loadComponentFromURL(url, "_blank", 0, settings)
        if document is None:
            raise OSError(f"LibreOffice could not load {url}")
        self.books.append(Book(self.context, document))
        return len(self.books) - 1

    def add_extension(self, url):
        """What Tools > Extensions > Add does."""
        manager = self.context.getByName("/singletons/com.sun.star.deployment.ExtensionManager")
        manager.addExtension(url, (), "user", manager.createAbortChannel(), Consent())

    def wizard_entry(self, name):
        """What the function wizard shows: a description, and each argument's name and help."""
        service = "com.sun.star.sheet.FunctionDescriptions"
        entry = self.context.ServiceManager.createInstance(service).getByName(name)
        fields = {field.Name: field.Value for field in entry}
        return fields["Description"], [(a.Name, a.Description) for a in fields["Arguments"]]


def connect(process, connection):
    local = uno.getComponentContext()
    resolver = local.ServiceManager.createInstance("com.sun.star.bridge.UnoUrlResolver")
    deadline = time.monotonic() + 120
    while process.poll() is None and time.monotonic() < deadline:
        with contextlib.suppress(NoConnectException):
            return resolver.resolve(f"uno:{connection}StarOffice.ComponentContext")
        time.sleep(0.1)
    raise OSError("LibreOffice did not start")


def serve(office):
    while sys.stdin.buffer.peek(1):
        book, method, arguments = pickle.load(sys.stdin.buffer)
        try:
            target = office if book is None else office.books[book]
            reply = None, getattr(target, method)(*arguments)
            office.settle()
        except Exception:
            reply = traceback.format_exc(), None
        pickle.dump(reply, sys.stdout.buffer, protocol=4)
        sys.stdout.buffer.flush()


def main(soffice, mode):
    connection = f"pipe,name=xlreg{uuid.uuid4().hex};urp;"
    process = subprocess.Popen(
        [soffice, mode, "--norestore", f"--accept={connection}"],
        stdin=subprocess.DEVNULL,
        stdout=sys.stderr,
        start_new_session=True,
    )
    try:
        office = Office(connect(process, connection))
        serve(office)
        with contextlib.suppress(Exception):  # the bridge may close before the reply
            for frame in list(office.desktop.Frames):
                frame.close(True)  # or it would ask whether to save
            office.desktop.terminate()
        process.wait(10)
    finally:
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGKILL)


if __name__ == "__main__":
    main(*sys.argv[1:])
