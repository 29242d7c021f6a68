"""One fitted model, with what every sheet of its report needs."""

from functools import cached_property
from typing import Any

import numpy as np
from openpyxl.utils import get_column_letter

from xlreg.books.reports.figures import Figure
from xlreg.books.reports.inputs import (
    Inputs,
    for_formulas,
    forecasts_for,
    shown_columns,
    time_index,
    without_hidden_rows,
)
from xlreg.books.reports.page import SETTINGS
from xlreg.books.reports.request import Request
from xlreg.cells.formula.parser import columns_in, parse_formula
from xlreg.cells.read.columns import is_name
from xlreg.cells.read.limits import SHEET_ROWS
from xlreg.cells.read.values import text_of
from xlreg.cells.results.notes import rows_note
from xlreg.errors import NUM, XlregError
from xlreg.files.fitting import fit_table, spelled_out
from xlreg.files.table import Table
from xlreg.stats.arrays import Indices
from xlreg.stats.influence import influence

MOST_ROWS = SHEET_ROWS - 1  # less the header
MOST_CELLS = 25_000_000  # of data, which keeps the sheet's XML under a plain zip's 2 GB
FIRST_ROW = 2  # of the data, on the Data sheet

INFLUENCE = ["Leverage", "Standardized residual", "Cook's distance"]


def _check_size(table: Table, formula: str) -> None:
    if len(table) <= MOST_ROWS and len(table) * len(table.names) <= MOST_CELLS:
        return
    parsed = parse_formula(formula, table.block())
    width = len(columns_in(parsed.all_nodes))
    if len(table) > MOST_ROWS or len(table) * width > MOST_CELLS:
        raise XlregError(
            f"The model reads {len(table):,} rows of {width} columns, but a report holds "
            f"{MOST_ROWS:,} rows and {MOST_CELLS:,} cells; use xlreg fit, or xlreg batch --by.",
            NUM,
        )


class Analysis:
    """A `linked` report becomes one sheet of the workbook that holds its table."""

    def __init__(self, table: Table, request: Request, linked: bool = False) -> None:
        self.table, self.request, self.live, self.linked = table, request, request.live, linked
        self.formula, options = spelled_out(table, request.model, request.options)
        _check_size(table, self.formula)
        self.model = fit_table(
            table,
            self.formula,
            options,
            request.weights,
            request.clusters,
            request.where,
            request.family,
        )
        self.design, self.estimate = self.model.design, self.model.estimate
        self.results = self.model.results
        self.influence = influence(self.estimate) if self.model.has_influence else None
        self.result_names = ["Fitted", "Residual", *(INFLUENCE if self.influence else []), "Note"]
        self.time, self.forecasts = time_index(self.model), forecasts_for(self.model, request)
        self.left_out = [
            *table.notes,
            *filter(None, [self.design.spec.totals.note]),
            rows_note(self.design),
        ]
        inputs = self._inputs(options)
        self.inputs, self.options = inputs.columns, inputs.options
        self.last_row = FIRST_ROW + len(table) - 1
        # From here on a row is known by its place on the Data sheet, as live formulas know it.
        self.design.spec.source.table.row_numbers = range(FIRST_ROW, self.last_row + 1)

    def _inputs(self, options: dict[str, Any]) -> Inputs:
        table, request = self.table, self.request
        shown = Inputs(shown_columns(table, self.model, bool(request.forecast)), options)
        if table.visible:
            shown = without_hidden_rows(shown, table, self.model, request)
        if not self.live:
            return shown
        if not self.linked:
            return for_formulas(shown, self.model, self.formula, request, can_add=True)
        whole = Inputs({name: table.shown(name) for name in table.names}, options)
        pinned = for_formulas(whole, self.model, self.formula, request, can_add=False)
        return Inputs(shown.columns, pinned.options)

    @cached_property
    def shows_source_rows(self) -> bool:
        """Also where names such as 2020 alone would not tell a formula that there is a header."""
        same = np.array_equal(self.table.row_numbers, np.arange(FIRST_ROW, self.last_row + 1))
        return self.linked or not same or not any(map(is_name, self.inputs))

    def letter(self, name: str, result: bool = True) -> str:
        """The Data sheet's column for a result, or else for an input."""
        if result:
            return get_column_letter(self.input_width + self.result_names.index(name) + 1)
        return get_column_letter(self.shows_source_rows + list(self.inputs).index(name) + 1)

    @property
    def input_width(self) -> int:
        return self.shows_source_rows + len(self.inputs)

    def column(self, result: str) -> str:
        letter = self.letter(result)
        return f"Data!${letter}${FIRST_ROW}:${letter}${self.last_row}"

    def cell(self, name: str, result: bool = True) -> str:
        """In the column that `letter` gives, with {0} for the row."""
        return f"Data!{self.letter(name, result)}{{0}}"

    def in_rows(self, formula: str, rows: Indices, needs: str | None = None) -> list[str] | None:
        """Each row's formula, if live: #N/A unless `needs`, or else Fitted, is a number."""
        guarded = f"IF(ISNUMBER({needs or self.cell('Fitted')}),{formula},NA())"
        return [guarded.format(row) for row in rows.tolist()] if self.live else None

    @property
    def level_text(self) -> Figure:
        return Figure(f"{100 * self.request.level:.10g}", "100*level")

    @cached_property
    def settings(self) -> dict[str, Any]:
        options = ", ".join(f"{name}={text_of(value)}" for name, value in self.options.items())
        request = self.request
        values = [self.formula, request.level, options, self._weights(), request.clusters]
        return {label: value for label, value in zip(SETTINGS, values, strict=True) if value}

    @cached_property
    def table_cells(self) -> str:
        """What the worksheet functions get as their table."""
        first = "B" if self.shows_source_rows and any(map(is_name, self.inputs)) else "A"
        return f"Data!${first}$1:${get_column_letter(self.input_width)}${self.last_row}"

    def _weights(self) -> str | None:
        """A cell has no argument `where`, but takes a filter as a factor of the weights."""
        weights, where = (
            text and (f"[{text}]" if self.table.block().has(text) else text)
            for text in (self.request.weights, self.request.where)
        )
        if where is None:
            return self.request.weights
        return where if weights is None else f"({where}) * ({weights})"

    def call(self, function: str, *own: str) -> str:
        """A worksheet function of this model. The settings are defined names on the summary."""
        tail = [name if label in self.settings else '""' for label, name in SETTINGS.items()][2:]
        while tail and tail[-1] == '""':
            tail.pop()
        return f"{function}({','.join(['model', self.table_cells, *own, *tail])})"
