"""Forecasts, how far to believe them, and tables that are matched by their dates."""

from functools import partial
from typing import Annotated, Any

from xlreg.cells.model.forecasts import forecast
from xlreg.cells.model.join import PERIODS, Period, join, read_dated_table
from xlreg.cells.model.validation import validate
from xlreg.cells.read.arguments import read_count
from xlreg.cells.read.source import Source
from xlreg.cells.read.values import Grid
from xlreg.cells.results.forecast_tables import accuracy_table, forecast_table
from xlreg.cells.results.joined_table import joined_table
from xlreg.functions.arguments import Fitted, Level, as_given, choice
from xlreg.functions.registry import Reads, worksheet_function

declared = partial(worksheet_function, "Time series")

read_periods = partial(read_count, least=1)
Periods = Annotated[int, Reads("How many periods to forecast.", read_periods)]
Future = Annotated[
    Any,
    Reads(
        "The future of the other predictors: a row for each period, under a header.",
        as_given,
        is_data=True,
    ),
]
Holdout = Annotated[
    int | None,
    Reads("How many of the last periods to hold out. Left out, each row in turn.", read_periods),
]
Dated = Annotated[
    Source, Reads("A table with its header row and a column of dates.", read_dated_table)
]
JoinPeriod = Annotated[
    Period | None, choice("Match each table's last row of each such period", *PERIODS)
]


@declared('"ln(sales) ~ trend() + quarter(Date)", L1:M17, 4')
def OLS_FORECAST(
    model: Fitted, horizon: Periods, new_x: Future = None, level: Level = 0.95
) -> Grid:
    """The next periods' dates, forecasts and prediction intervals, in y's own units.

    `ln`, `diff` and the like are undone. Each forecast feeds the lags of the next, and the interval
    widens with them. Give the first column a date format. [Forecasts](forecasts.md) has the rules.
    """
    forecasts = forecast(model, horizon, new_x, level)
    return forecast_table(forecasts, level, forecasts.moments.tolist())


@declared('"ln(sales) ~ trend() + quarter(Date)", L1:M17, 4')
def OLS_VALIDATE(model: Fitted, holdout: Holdout = None) -> Grid:
    """How far the model misses rows that it was not fitted to, in y's own units.

    The last `holdout` periods are forecast from the rest, as OLS_FORECAST would have done it.
    Without `holdout`, each row is predicted from all the others. An error is actual less predicted,
    so a positive Bias means forecasts that were too low. MAPE is a fraction.
    """
    return accuracy_table(validate(model, holdout))


@declared('L1:M17, L19:M24, "quarter"')
def OLS_JOIN(table1: Dated, table2: Dated, period: JoinPeriod = None) -> Grid:
    """The rows of two tables whose dates match, oldest first, as a table for a model formula.

    Date comes first, then the other columns of both; a repeated header gets `_2`. A number such as
    `201202` is a month. [Time and panels](time.md#joining-two-tables) has the rules.
    """
    joined = join(table1, table2, period, ("table1", "table2"))
    return joined_table(joined, (table1.table, table2.table))
