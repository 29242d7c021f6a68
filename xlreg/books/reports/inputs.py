"""What the Data sheet holds of a table, and the options with which formulas read it.

The fit saw the whole table. A live formula sees only the Data sheet, which leaves the unused
columns out because they may be private, and it gets dates as plain numbers. So it could follow
another order in time, or miss the label of a total. What the fit decided is then pinned down.
"""

import datetime
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from xlreg.books.reports.labels import row_labels
from xlreg.books.reports.request import Request
from xlreg.cells.formula.parser import needs_time
from xlreg.cells.model.fitted import Model
from xlreg.cells.model.forecasts import Forecasts, forecast
from xlreg.cells.model.frequency import IRREGULAR
from xlreg.cells.model.time_index import TimeIndex
from xlreg.cells.read.options import NO_ORDER, ROW_ORDER
from xlreg.cells.read.ranges import quoted
from xlreg.cells.read.values import number_in
from xlreg.errors import XlregError
from xlreg.files.columns import Values
from xlreg.files.fitting import fit_table
from xlreg.files.table import Table

TIME_ORDER = "Time order"
_SHOWN_AS_IS = str | float | int | None


@dataclass(frozen=True)
class Inputs:
    columns: dict[str, Values]
    options: dict[str, Any]


def time_index(model: Model) -> TimeIndex | None:
    """None where the order of the rows is unclear."""
    try:
        return model.design.time
    except XlregError:
        return None


def forecasts_for(model: Model, request: Request) -> Forecasts | None:
    if request.forecast is None:
        return None
    try:
        return forecast(model, request.forecast, None, request.level)
    except XlregError as fault:
        # A report has no new_x, but the table's last rows do as well.
        message = str(fault).replace(
            "new_x a row for each period", "the table a row for each period, with y empty"
        )
        message = message.replace("in new_x under that header", "in further rows, with y empty")
        message = message.replace("new_x's", "the table's").replace("horizon", "forecast")
        raise XlregError(message, fault.code) from None


def shown_columns(table: Table, model: Model, has_forecast: bool = False) -> dict[str, Values]:
    """The columns that the model reads, after those that label the rows."""
    spec, time = model.spec, time_index(model)
    read = [column.name for column in spec.columns]
    read += [table.names[j] for j in spec.helper_columns]
    dates = time.dating.names if time and time.dating else ()
    labels = row_labels(table)
    if model.follows_time or has_forecast:
        read = [*dates, *read]
    elif time and (time.frequency is not IRREGULAR or set(dates) & {*labels, *read}):
        labels += dates  # birthdays do not come at even steps
    labels = [name for name in labels if name not in read]
    return {name: _as_cells(table.shown(name), name in read) for name in labels + read}


def without_hidden_rows(inputs: Inputs, table: Table, model: Model, request: Request) -> Inputs:
    """Rows hidden in the file may be private, so they keep only what the order in time needs."""
    spec, time = model.spec, time_index(model)
    kept = {*table.visible, *(time.dating.names if time and time.dating else ())}
    kept |= {time.units.name} if time and time.units else set()
    if needs_time(spec.formula.all_nodes) or request.forecast:
        kept |= {column.name for column in spec.columns}
    rows = tuple(np.flatnonzero(table.hidden_rows()).tolist())
    columns = {
        name: values if name in kept else _without_rows(values, rows)
        for name, values in inputs.columns.items()
    }
    absent = request.allowing_absent().options.get("absent")
    return Inputs(columns, inputs.options | ({"absent": absent} if absent else {}))


def for_formulas(
    inputs: Inputs, model: Model, formula: str, request: Request, can_add: bool
) -> Inputs:
    """The inputs with the fewest changes that make a worksheet function give the model's figures.

    Columns stay as they are unless `can_add`.
    """
    evidence = _evidence(model, request)
    for candidate in _candidates(inputs, model):
        if not can_add and candidate.columns is not inputs.columns:
            continue
        cells = {name: _dates_as_numbers(values) for name, values in candidate.columns.items()}
        rest = request.weights, request.clusters, request.where, request.family
        try:
            as_cells = fit_table(Table.from_columns(cells), formula, candidate.options, *rest)
            # Rows that are in order of their dates today may be sorted otherwise tomorrow.
            sees_dates = _is_dated(as_cells) or not _is_dated(model)
            if sees_dates and _agree(_evidence(as_cells, request), evidence):
                return _kept_whole(candidate) if can_add else candidate
        except XlregError:
            continue
    raise XlregError(
        "Formulas would read this table differently and give other figures; name the model's "
        "columns one by one and set --time, or write the report in values."
    )


def _candidates(inputs: Inputs, model: Model) -> Iterator[Inputs]:
    yield inputs
    time = time_index(model)
    name = NO_ORDER if time is None else quoted(time.dating.names[0]) if time.dating else ROW_ORDER
    options = inputs.options | {"time": name}
    yield replace(inputs, options=options)

    totals = model.spec.totals.rows
    columns = inputs.columns | {
        column.name: _without_rows(inputs.columns[column.name], totals)
        for column in model.spec.columns
    }
    yield Inputs(columns, options | {"totals": "keep"})
    options = options | ({"totals": "keep"} if totals else {})
    if time is not None and TIME_ORDER not in columns:
        # Each row's place in time, which discloses no date.
        periods = time.timeline.periods + 1.0 if time.frequency is IRREGULAR else time.trend
        order = {TIME_ORDER: np.where(time.placed, periods, np.nan)}
        yield Inputs(columns | order, options | {"time": quoted(TIME_ORDER)})


def _is_dated(model: Model) -> bool:
    time = time_index(model)
    return time is not None and time.dating is not None


def _agree(first: list[np.ndarray], second: list[np.ndarray]) -> bool:
    return all(
        a.shape == b.shape and np.allclose(a, b, rtol=1e-9, atol=0, equal_nan=True)
        for a, b in zip(first, second, strict=True)
    )


def _evidence(model: Model, request: Request) -> list[np.ndarray]:
    """The data as fitted, where each row stands in time, and the forecasts. All else follows."""
    design, places = model.design, np.empty(0, np.intp)
    if time_index(model):
        timeline = design.timeline()
        places = timeline.places(reach=timeline.span)
    forecasts = forecasts_for(model, request)
    future = [forecasts.moments, forecasts.limits] if forecasts else []
    return [design.rows, design.problem.y, design.problem.x, places, *future]


def _kept_whole(inputs: Inputs) -> Inputs:
    """A formula passes over empty rows at the foot, so it would not count them as dropped."""
    if not all(
        values[-1] is None or values[-1] != values[-1] for values in inputs.columns.values()
    ):
        return inputs
    name, values = list(inputs.columns.items())[-1]
    cells = [None if cell != cell else cell for cell in values[:-1]]
    return replace(inputs, columns=inputs.columns | {name: [*cells, "n/a"]})


def _without_rows(values: Values, rows: tuple[int, ...]) -> Values:
    is_blank = np.isin(np.arange(len(values)), rows)
    if isinstance(values, list):
        return [None if blank else cell for cell, blank in zip(values, is_blank, strict=True)]
    return np.where(is_blank, np.nan, values)


def _dates_as_numbers(values: Values) -> Values:
    if not isinstance(values, list):
        return values
    return [number_in(cell) if isinstance(cell, datetime.date) else cell for cell in values]


def _as_cells(values: Values, in_model: bool) -> Values:
    """Text in place of what a worksheet cannot show, such as a duration or a pandas period."""
    if not isinstance(values, list):
        return values
    return [cell if _is_cell(cell, in_model) else str(cell) for cell in values]


def _is_cell(cell: object, in_model: bool) -> bool:
    """A date before 1901 shows only as text, but the model needs it as a number."""
    if isinstance(cell, _SHOWN_AS_IS):
        return True
    if in_model:
        return number_in(cell) is not None
    return isinstance(cell, datetime.date) and cell.year > 1900
