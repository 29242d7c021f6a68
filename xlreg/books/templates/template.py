"""A workbook under construction: its names, its charts, and the stored value of every formula."""

import re
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

from openpyxl.utils import absolute_coordinate, get_column_letter, quote_sheetname, range_boundaries
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.worksheet.pagebreak import Break

from xlreg.books.templates.formulas import AGREE, DIFFER
from xlreg.books.writer import style
from xlreg.books.writer.book import Book, CellFormula, Sheet
from xlreg.books.writer.charts import Series, scatter
from xlreg.functions import FUNCTIONS
from xlreg.hosts import embedded

NOTICE = (
    "Change any cream cell and the rest follows. The working needs no add-in. Without one, the "
    "xlreg cells show #NAME?: ignore them, or run xlreg install excel (or libreoffice)."
)
# Excel reads such names as cell addresses, and refuses the whole file.
_ADDRESS = re.compile(r"[a-z]{1,3}\d+|(r\d*)?(c\d*)?")
_PAGE_SHAPE = 7.0  # a printed page's height in points for each unit of column width, A4 or Letter


class Region(NamedTuple):
    sheet: Sheet
    row: int
    column: int
    height: int = 1
    width: int = 1

    @property
    def address(self) -> str:
        first = f"{get_column_letter(self.column)}{self.row}"
        last = f"{get_column_letter(self.column + self.width - 1)}{self.row + self.height - 1}"
        return first if first == last else f"{first}:{last}"

    @property
    def reference(self) -> str:
        return f"{quote_sheetname(self.sheet.title)}!{absolute_coordinate(self.address)}"

    def line(self, number: int) -> "Region":
        return self._replace(row=self.row + number - 1, height=1)

    def with_header(self) -> "Region":
        return self._replace(row=self.row - 1, height=self.height + 1)


class Chart:
    """Series name their columns, which need not exist yet. Options are those of `scatter`."""

    def __init__(self, title: str, x: str, y: str, *series: Series, **options: Any) -> None:
        self.series = series
        self.options = {"title": title, "x_title": x, "y_title": y, **options}


class Template:
    def __init__(self, title: str, notice: str = NOTICE) -> None:
        self.book = Book(title)
        self.notice = notice
        self.areas: dict[str, Region] = {}
        self.charts: list[tuple[Region, Chart]] = []

    def name(self, name: str, target: Region | str) -> None:
        """Name some cells, or a formula, for the whole workbook."""
        if name in self.book.defined_names or _ADDRESS.fullmatch(name):
            raise ValueError(f"the name {name} is taken, or looks like an address")
        if isinstance(target, Region):
            self.areas[name], target = target, target.reference
        self.book.defined_names[name] = DefinedName(name, attr_text=target)

    def join(self, first: str, last: str) -> Region:
        """The cells from one named column to another."""
        left, right = self.areas[first], self.areas[last]
        return left._replace(width=right.column + right.width - left.column)

    def fill(self, area: Region, formula: str, fixed: bool = False) -> None:
        """Enter one formula over cells that already have their look."""
        size = (area.height, area.width) if area.height * area.width > 1 else None
        area.sheet.put((area.row, area.column), CellFormula(formula, size=size, fixed=fixed))

    def move_to_end(self, *tabs: str) -> None:
        for tab in tabs:
            self.book.move_sheet(tab, len(self.book.worksheets))

    def print_first_page(self, *tabs: str) -> None:
        """For sheets with room for long lists, whose empty rest would print as blank pages."""
        for sheet in (self.book[tab] for tab in tabs):
            last = 1
            while _height(sheet, range(1, last + 2)) <= _page_height(sheet):
                last += 1
            sheet.print_area = f"A1:{get_column_letter(len(sheet.column_dimensions))}{last}"
            sheet.oddFooter.center.text = f"Rows 1 to {last}. To print more, clear the print area."

    def finish(self) -> bytes:
        """Draw the charts, calculate every formula, and give the file. Call it once."""
        for area, chart in self.charts:
            series = [s._replace(x=self._cells(s.x), y=self._cells(s.y)) for s in chart.series]
            scatter(area.sheet, area.address, series, **chart.options)
        for sheet in self.book.worksheets:
            _let_calls_spill(sheet)
            _colour_checks(sheet)
            _break_pages(sheet)
        self._store_values()
        return self.book.to_bytes()

    def _cells(self, name: str) -> str:
        return f"{self.areas[name].sheet.title}!{self.areas[name].address}"

    def _store_values(self) -> None:
        """Previews and Protected View show stored values only, so every formula needs one."""
        formulas = {
            (sheet.title, *place): formula
            for sheet in self.book.worksheets
            for place, formula in sheet.formulas()
        }
        for outcome in embedded.calculate(self.book.to_bytes()).outcomes:
            cell = outcome.formula
            formula = formulas[cell.sheet, cell.row, cell.column]
            height, width = formula.size or (1, 1)
            if [len(row) for row in outcome.stored] != [width] * height:
                fault = outcome.failure or f"its result does not fill {height} x {width} cells"
                raise ValueError(f"{outcome.address} {formula.text}: {fault} {outcome.reasons}")
            formula.value = outcome.stored if formula.size else outcome.stored[0][0]


def _let_calls_spill(sheet: Sheet) -> None:
    """Excel would show a plain call as =@OLS_SLOPE(...), which gives one slope when widened.

    LibreOffice calculates all such formulas on opening, and without the add-in shows #NAME?.
    """
    for _, formula in sheet.formulas():
        formula.spills |= any(f"{name}(" in formula.text for name in FUNCTIONS)


def _colour_checks(sheet: Sheet) -> None:
    checks = [place for place, formula in sheet.formulas() if f'"{DIFFER}"' in formula.text]
    if checks:
        area = f"A1:{get_column_letter(max(c for _, c in checks))}{max(r for r, _ in checks)}"
        style.highlight(sheet, area, f'A1="{AGREE}"', style.GOOD._replace(fill=None))
        style.highlight(sheet, area, f'A1="{DIFFER}"', style.BAD)


def _page_height(sheet: Sheet) -> float:
    return _PAGE_SHAPE * sum(column.width for column in sheet.column_dimensions.values())


def _height(sheet: Sheet, rows: range) -> float:
    known, usual = sheet.row_dimensions, sheet.sheet_format.defaultRowHeight
    return sum(known[row].height if row in known else usual for row in rows)


def _break_pages(sheet: Sheet) -> None:
    """Start a printed page at a heading where a short section would be cut in two."""
    if sheet.print_area:
        return
    room, height = _page_height(sheet), partial(_height, sheet)
    starts = sorted({row for (row, _), look in sheet.looks.items() if look == style.HEADING})
    charts = [range_boundaries(chart.area)[3] for chart in sheet.charts]
    end = max([row for row, _ in sheet.contents] + charts) + 1
    top = 1
    for start, stop in pairwise([*starts, end]):
        if height(range(top, stop)) > room and height(range(start, stop)) < room / 2:
            sheet.row_breaks.append(Break(id=start - 1))
            top = start
