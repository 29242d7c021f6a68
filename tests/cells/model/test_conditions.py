"""A condition that names a text which no row has. Made-up data."""

import numpy as np
import pytest
from pytest import approx

import xlreg
from tests.cells.tables import table
from xlreg import udfs

X = np.arange(24.0)
Y = X % 5 + X / 3
AREAS = ["Europe", "Asia", "America"] * 8
ROWS = table(y=Y, x=X, area=AREAS, note=[None] * 24)


@pytest.mark.parametrize(
    "condition",
    [
        "area == 'Atlantis'",
        "area != 'Atlantis'",
        "'Atlantis' <> area",
        "area = 'Asia' or area = 'Atlantis'",
        "not area = 'Atlantis'",
        "(area <> 'Atlantis') / (1 + x)",
    ],
)
def test_a_text_that_no_row_has_stops_a_filter_or_a_term(condition):
    for result in (
        udfs.OLS_TABLE("y ~ x", ROWS, weights=condition),
        udfs.OLS_TABLE(f"y ~ x + I({condition})", ROWS),
    ):
        error, reason = result[0][:2]
        assert error == "#VALUE!"
        assert "No row of area is 'Atlantis'" in reason and "absent=allow" in reason


def test_the_reason_offers_the_nearest_levels():
    assert "nearest are 'Europe'" in udfs.OLS_TABLE("y ~ x", ROWS, weights="area <> 'EU'")[0][1]


@pytest.mark.parametrize(
    ("condition", "options"),
    [("area <> 'Asla'", "absent=allow"), ("note <> 'outlier'", None), ("area <> ''", None)],
)
def test_an_absent_level_passes_if_allowed_or_if_the_column_is_empty(condition, options):
    slope = udfs.OLS_SLOPE("y ~ x", ROWS, options=options, weights=condition)
    assert slope == approx(np.polyfit(X, Y, 1)[0])


def test_new_rows_may_lack_the_level():
    rows = table(y=np.where(np.array(AREAS) == "Asia", 5.0, 1.0) + X % 2, area=AREAS)
    assert udfs.OLS_PREDICT("y ~ I(area = 'Asia')", rows, [["area"], ["Europe"]])[1] == [
        approx(1.5)
    ]


@pytest.mark.parametrize("live", [False, True])
def test_a_batch_looks_for_the_level_in_the_whole_table(tmp_path, live):
    data = {"y": Y, "x": X, "area": AREAS, "note": ["outlier"] + ["fine"] * 23}
    flags = {"by": "area", "jobs": 1, "live": live}
    outcomes = xlreg.batch(data, "y ~ x", tmp_path / "a", where="note <> 'outlier'", **flags)
    assert [outcome.n for outcome in outcomes] == [7, 8, 8]
    with pytest.raises(xlreg.XlregError, match="No row of note is 'odd'"):
        xlreg.batch(data, "y ~ x", tmp_path / "b", where="note <> 'odd'", **flags)


@pytest.mark.parametrize(
    ("condition", "reason"),
    [
        ("Date >= 2021-01", "worked out as arithmetic"),
        ("01/2021 <= Date", "worked out as arithmetic"),
        ("Year <> 2020-2021", "worked out as arithmetic"),
        ("year(Date) <> 2020/21", "worked out as arithmetic"),
        ("Year >= 21", "give a year such as 2024"),
        ("Year <= 202101", "give a year such as 2024"),
        ("Date >= 21", "not written as they are"),
        ("year(Date) >= 21", "is a year such as 2024"),
        ("x > 100", "No row passes the filter"),
    ],
)
def test_a_condition_that_means_something_else_than_it_seems(condition, reason):
    months = [f"{2020 + month // 12}-{month % 12 + 1:02}" for month in range(24)]
    rows = table(y=Y, x=X, Date=months, Year=2020 + X // 12)
    assert reason in udfs.OLS_TABLE("y ~ x", rows, weights=condition)[0][1]
    sound = "Date > 0 and Year >= 2021 and x > 2000/2000"
    assert udfs.OLS_STAT("y ~ x", rows, "n", weights=sound) == 12
