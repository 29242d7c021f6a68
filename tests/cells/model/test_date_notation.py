"""Dates such as 202012, whose next is not 202013. Made-up data."""

import datetime

import numpy as np
import pytest
from pytest import approx

from tests.cells.tables import table
from xlreg import udfs

STEPS = np.arange(24)
Y = 2.0 * STEPS + STEPS % 3
DAYS = [datetime.date(2020, 12, 20) + datetime.timedelta(int(step)) for step in STEPS]
WEEKS = [(datetime.date(2020, 11, 2) + datetime.timedelta(7 * int(s))).isocalendar() for s in STEPS]
PACKED = {
    "yyyymm": 202001.0 + STEPS // 12 * 100 + STEPS % 12,
    "yymm": 2001.0 + STEPS // 12 * 100 + STEPS % 12,
    "yyyymmdd": np.array([float(f"{day:%Y%m%d}") for day in DAYS]),
    "yyyyq": 20201.0 + STEPS // 4 * 10 + STEPS % 4,
    "yyyyww": np.array([100.0 * week.year + week.week for week in WEEKS]),
    "yyyy.mm": np.round(2020.01 + STEPS // 12 + STEPS % 12 / 100, 2),
    "yyyy.q": np.round(2020.1 + STEPS // 4 + STEPS % 4 / 10, 1),
}


@pytest.mark.parametrize("header", ["Date", "Period", "when"])
@pytest.mark.parametrize("notation", PACKED)
def test_as_a_predictor_they_stop_the_fit_and_trend_counts_them(notation, header):
    rows = table(y=Y, **{header: PACKED[notation]})
    for result in (
        udfs.OLS_TABLE(f"y ~ {header}", rows),
        udfs.OLS_TABLE(f"y ~ I({header} - 2000)", rows),
        udfs.OLS_TABLE(Y[:, None].tolist(), PACKED[notation][:, None].tolist()),
    ):
        assert result[0][0] == "#VALUE!" and "trend()" in result[0][1]
    assert udfs.OLS_SLOPE("y ~ trend()", rows[:1] + rows[:0:-1]) == approx(
        np.polyfit(STEPS, Y, 1)[0]
    )
    assert udfs.OLS_STAT("y ~ lag(y)", rows, "n") == 23
    as_numbers = np.polyfit(PACKED[notation] - PACKED[notation][0], Y, 1)[0]
    assert udfs.OLS_SLOPE(f"y ~ {header}", rows, options="time=none") == approx(as_numbers)


@pytest.mark.parametrize(
    "model", ["y ~ I(Date >= 202101)", "y ~ year(Date)", "y ~ month(Date)", "y ~ x + I(x > Date)"]
)
def test_they_may_be_compared_and_taken_apart(model):
    assert udfs.OLS_STAT(model, table(y=Y, x=STEPS, Date=PACKED["yyyymm"]), "n") == 24


@pytest.mark.parametrize(
    "x",
    [
        2000.0 + STEPS,
        2020 + STEPS / 4,
        2020 + STEPS / 10,
        20201.0 + STEPS,
        202001.0 + STEPS,
        200012.0 + 100 * STEPS,  # every December
        180_000.0 + 1500 * STEPS,
    ],
)
def test_other_numbers_are_numbers(x):
    assert udfs.OLS_SLOPE("y ~ x", table(y=Y, x=x)) == approx(np.polyfit(x - x[0], Y, 1)[0])


@pytest.mark.parametrize("model", ["y ~ Date", "y ~ trend()", "y ~ lag(y)"])
@pytest.mark.parametrize("spelling", ["%d%m%Y", "%m%d%Y"])
def test_dates_with_the_year_last_stop_whatever_needs_them(model, spelling):
    rows = table(y=Y, x=STEPS, Date=[float(day.strftime(spelling)) for day in DAYS])
    assert "with the year last" in udfs.OLS_TABLE(model, rows)[0][1]
    assert udfs.OLS_SLOPE("y ~ x", rows) == approx(np.polyfit(STEPS, Y, 1)[0])


@pytest.mark.parametrize(
    ("column", "wrong", "right", "step"),
    [
        ({"Date": DAYS}, [2021.0, 20210113.0], "2021-01-13", 24),
        ({"Year": 2000.0 + STEPS}, [24.0, "2024-01-01"], 2024.0, 24),
    ],
)
def test_a_new_date_is_written_as_the_datas_are(column, wrong, right, step):
    (name,), rows = column, table(y=Y, **column)
    y, x = [row[:1] for row in rows], [row[1:] for row in rows]
    for data in (f"y ~ {name}", rows), (y, x):
        for new in wrong:
            assert "not written as they are" in udfs.OLS_PREDICT(*data, new)[0][1]
        assert udfs.OLS_PREDICT(*data, right) == approx(np.polyval(np.polyfit(STEPS, Y, 1), step))
