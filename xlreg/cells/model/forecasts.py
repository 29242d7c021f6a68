"""Forecasts for the periods after the data, or the reason why there can be none."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from xlreg.cells.formula.expressions import DATE_PARTS, Node
from xlreg.cells.formula.parser import columns_in
from xlreg.cells.formula.recurrence import (
    readings,
)
from xlreg.cells.formula.seasons import DAY_ZERO
from xlreg.cells.formula.variables import Variables
from xlreg.cells.model.date_columns import period_named
from xlreg.cells.model.design import Design
from xlreg.cells.model.equations import Equations
from xlreg.cells.model.fitted import Model
from xlreg.cells.model.horizon import Horizon, Scenario
from xlreg.cells.model.new_times import unit_codes, unit_name
from xlreg.cells.model.response_column import ResponseColumn
from xlreg.cells.read.values import Cell
from xlreg.cells.read.wording import listed
from xlreg.errors import NA, NUM, XlregError
from xlreg.stats.arrays import Array, Indices, Mask

LONGEST_HORIZON = 10_000
LAST_DAY = 2_958_465  # 31 December 9999


@dataclass(frozen=True, eq=False)
class Forecasts:
    """A row for each period, one unit's after another's."""

    response: str  # the column's name
    panel: str | None  # the name of the units' column
    units: list[Cell]  # empty outside a panel
    moments: Array
    is_calendar: bool  # whether they are serial numbers of days, or else years or counts
    values: Array  # NaN where a value that it needs is missing
    limits: Array  # (rows, 2)


class Gap(NamedTuple):
    """The first cell of the horizon where a column lacks a value that an equation reads."""

    cell: int
    name: str


def forecast(model: Model, length: int, new_x: Any = None, level: float = 0.95) -> Forecasts:
    """For the `length` periods after each unit's last value of y."""
    model.least_squares("A forecast's interval")
    if length > LONGEST_HORIZON:
        raise XlregError(f"horizon is {length:,}, past the limit of {LONGEST_HORIZON:,}.", NUM)
    design, response = model.design, ResponseColumn.of(model.design)
    scenario = None if new_x is None else Scenario(design, new_x, _drivers(design, response))
    origins = last_rows(design, ~np.isnan(response.values))
    if scenario is not None and not scenario.table.height:  # cells that are still to be filled
        scenario = None
    if scenario is not None:
        origins = origins[np.isin(unit_codes(design)[origins], scenario.times.units)]
        if not len(origins):
            raise XlregError("new_x has no row for any series that the model was fitted to.")
    with np.errstate(all="ignore"):
        horizon = Horizon(design, response, origins, length, scenario)
        _check_dates(horizon)
        equations = Equations(model, horizon)
        gaps = _gaps(equations)
        _check_the_future_is_given(horizon, gaps)
        values = equations.solve()
        _check_solved(horizon, values, gaps, model.estimate.omitted)
        limits = equations.limits(level)

    units, dating = design.time.units, design.time.dating
    labels = [units.levels.values[c] for c in unit_codes(design)[origins]] if units else []
    return Forecasts(
        response.column.name,
        unit_name(design) if units else None,
        [label for label in labels for _ in range(length)],
        horizon.moments[horizon.rows].T.ravel(),
        dating is not None and dating.is_calendar,
        values.T.ravel(),
        limits.T.reshape(-1, 2),
    )


def last_rows(design: Design, among: Mask) -> Indices:
    """The latest of these rows for each unit that has any, and that took part in the fit."""
    index, units = design.time, unit_codes(design)
    order = index.timeline.order
    took_part = np.zeros(units.max(initial=0) + 2, bool)  # the last is for a code of -1
    took_part[units[design.used]] = True
    rows = order[(among & index.placed & took_part[units])[order]]
    return rows[np.diff(units[rows], append=-1) != 0]


def _drivers(design: Design, response: ResponseColumn) -> list[int]:
    """The columns whose future only the user can tell."""
    index, names = design.time, design.spec.source.table.names
    told = [*(index.dating.names if index.dating else ())]
    told += [unit_name(design)] if index.units else []
    read = columns_in([response.left, *design.spec.formula.nodes])
    return [j for j in read if j != response.place and names[j] not in told]


def _check_dates(horizon: Horizon) -> None:
    dating, moments = horizon.design.time.dating, horizon.moments[horizon.rows]
    if dating is not None and np.isnan(moments).any():
        raise XlregError(
            f"{dating.name} moves on by no regular step, so the next ones are unknown; give them "
            "in new_x under that header, or set time=rows."
        )
    if dating is not None and dating.is_calendar and moments.max() > LAST_DAY:
        raise XlregError("The forecasts would pass the year 9999; shorten the horizon.", NUM)


def _gaps(equations: Equations) -> list[Gap]:
    horizon = equations.horizon
    design, response, variables = horizon.design, horizon.response, horizon.variables()
    gaps = []
    for node in [response.left, *design.spec.formula.nodes]:
        for j, lag in readings(node):
            cells = equations.rows.ravel() - lag * len(horizon.origins)
            if j == response.place:
                cells = cells[cells < horizon.rows[0, 0]]
            if len(absent := cells[_is_absent(variables, node, j, horizon)[cells]]):
                gaps.append(Gap(int(absent[0]), variables.column(j).name))
    return sorted(gaps)


def _is_absent(variables: Variables, node: Node, j: int, horizon: Horizon) -> Mask:
    column = variables.column(j)
    if horizon.is_date_column(column.name) and any(p.kind in DATE_PARTS for p in node.walk()):
        return np.isnan(horizon.moments)
    if column.is_numeric:
        return np.isnan(column.numbers(variables.options.missing))
    category = horizon.design.categories.get(node)
    like = None if category is None else category.levels
    return column.levels(variables.options.missing, like=like).codes < 0


def _check_the_future_is_given(horizon: Horizon, gaps: list[Gap]) -> None:
    if future := [gap for gap in gaps if gap.cell >= horizon.rows[0, 0]]:
        names = list(dict.fromkeys(gap.name for gap in future))
        terms = ", or write trend() and month(Date)" if any(map(period_named, names)) else ""
        raise XlregError(
            f"The forecast needs the future of {listed(names, 4)}; give new_x a row for each "
            f"period{terms}. {future[0].name} has no value for {_when(horizon, future[0].cell)}."
        )


def _check_solved(horizon: Horizon, values: Array, gaps: list[Gap], omitted: list[int]) -> None:
    """A gap in the past, or an omitted term, costs only the forecasts that need it."""
    if np.isnan(values).all() and gaps:
        raise XlregError(
            f"The forecast needs {gaps[-1].name} for {_when(horizon, gaps[-1].cell)}, where the "
            "table has none; fill it in.",
            NA,
        )
    if np.isnan(values).all() and omitted:
        label = horizon.design.labels[omitted[0]][:80]
        raise XlregError(f"The forecast needs {label}, which has no coefficient; remove it.", NA)
    lost = np.isinf(values) if gaps or omitted else ~np.isfinite(values)
    if lost.any():
        raise XlregError(
            f"By {_when(horizon, int(horizon.rows[lost][0]))} the forecast has grown without "
            "bound, or left the domain of a transform; shorten the horizon.",
            NUM,
        )


def _when(horizon: Horizon, cell: int) -> str:
    index, moment = horizon.design.time, horizon.moments[cell]
    if np.isnan(moment):
        when = "an earlier period" if cell < horizon.rows[0, 0] else "a later period"
    elif index.dating is not None and index.dating.is_calendar:
        when = str(DAY_ZERO + np.timedelta64(int(moment), "D"))
    else:
        when = f"{index.dating.name if index.dating else 'period'} {moment:g}"
    if index.units is None:
        return when
    code = index.units.levels.codes[horizon.origins[cell % len(horizon.origins)]]
    return f"{index.units.levels.label(code)[:40]} in {when}"
