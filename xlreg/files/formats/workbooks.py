"""The sheets of an .xlsx, .xlsm, .xlsb, .xls or .ods workbook, as grids."""

import datetime
import io
import struct
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import python_calamine as calamine

from xlreg.cells.read.values import Cell, number_in
from xlreg.errors import XlregError
from xlreg.files.formats.markup import Markup, ods_markups, xls_markup, xlsb_markup, xlsx_markup
from xlreg.files.grid import UNCALCULATED, RawColumn, RawGrid, check_size
from xlreg.files.xlsx.addresses import Area
from xlreg.files.xlsx.package import (
    ZIP_SIGNATURE,
    Package,
    check_unlocked,
    damage_fault,
    password_fault,
)

_AS_PLAIN_CELL: dict[type, Callable[[Any], Cell]] = {
    calamine.CellError: lambda error: error.value,
    datetime.timedelta: number_in,
    datetime.time: number_in,
    int: float,
    str: lambda text: text.replace("\0", ""),
}


class Workbook:
    def __init__(self, data: bytes, name: str) -> None:
        self._data, self.source = data, name
        self._package = Package(data, name) if data.startswith(ZIP_SIGNATURE) else None
        self._ods: list[Markup] = []
        if self._package and "content.xml" in self._package:  # calamine loads all its sheets now
            self._ods = ods_markups(self._package.read("content.xml"), name)
        try:
            self._book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
        except calamine.PasswordError:
            raise password_fault(name) from None
        except calamine.CalamineError as fault:
            check_unlocked(data, name)
            raise XlregError(
                f"{name} cannot be read as a workbook ({fault}); save it as .xlsx or CSV."
            ) from None
        sheets = [
            s for s in self._book.sheets_metadata if s.typ == calamine.SheetTypeEnum.WorkSheet
        ]
        self.names = [sheet.name for sheet in sheets]
        self.visible = [s.name for s in sheets if s.visible == calamine.SheetVisibleEnum.Visible]

    def find(self, sheet: str | int) -> str:
        """A sheet's name, given that in any letter case, or else its position from 1."""
        choices = {str(place): name for place, name in enumerate(self.names, 1)}
        choices |= {name.strip().lower(): name for name in self.names}
        if (name := choices.get(str(sheet).strip().lower())) is None:
            raise XlregError(
                f'{self.source} has no sheet "{sheet}"; choose one of {", ".join(self.names)}.'
            )
        return name

    def grid(self, name: str, keep_totals: bool = False) -> RawGrid:
        source = f"{self.source}, sheet {name}"
        try:
            markup = self._markup(name, source)
            sheet = self._book.get_sheet_by_name(name, load_merged_cells=False)
        except (calamine.CalamineError, struct.error, ValueError, LookupError) as fault:
            raise damage_fault(self.source, fault) from None
        filled = []
        if sheet.start and sheet.end:
            filled.append(Area(*(edge + 1 for edge in (*sheet.start, *sheet.end))))
        if not filled and not markup.uncalculated:
            return RawGrid(source, [], np.arange(0))
        tops, lefts, bottoms, rights = zip(*filled, *markup.uncalculated, strict=True)
        whole = Area(min(tops), min(lefts), max(bottoms), max(rights))
        check_size(source, whole.height, whole.width)
        cells = np.full((whole.height, whole.width), None)

        def part(area: Area) -> np.ndarray:
            rows = slice(max(area.top - whole.top, 0), area.bottom + 1 - whole.top)
            return cells[rows, max(area.left - whole.left, 0) : area.right + 1 - whole.left]

        for area in filled:
            part(area)[:] = sheet.to_python(preserve_errors=True, empty_as_none=True)
        for area in markup.uncalculated:
            part(area)[:] = UNCALCULATED
        for area in filter(whole.overlaps, markup.merged):
            part(area)[:, 0] = part(area)[0, 0]  # it stands in each of its rows
        notes = []
        for area in [] if keep_totals else filter(whole.overlaps, markup.totals):
            part(area)[:] = None
            notes.append(f"Left out as a table's totals: {area}.")
        raw = [RawColumn.of(_plain(column.tolist())) for column in cells.T]
        numbers = np.arange(whole.top, whole.bottom + 1)
        return RawGrid(source, raw, numbers, whole.left, notes, hidden_rows=markup.hidden_rows)

    def _markup(self, name: str, source: str) -> Markup:
        place = self._book.sheet_names.index(name)
        if self._package is None:
            return xls_markup(self._data, place)
        if self._ods:
            return self._ods[place]
        if self._package.workbook_part():
            return xlsx_markup(self._package, name, source)
        return xlsb_markup(self._package, place)


def _plain(column: Sequence[Any]) -> Sequence[Cell]:
    if set(map(type, column)).isdisjoint(_AS_PLAIN_CELL):
        return column
    return [_AS_PLAIN_CELL[type(c)](c) if type(c) in _AS_PLAIN_CELL else c for c in column]
