"""A live report, whoever calculates it, says what the values report says."""

import io
import re

import numpy as np
import openpyxl
import pandas as pd
import pytest

import xlreg
from tests.books.reports.made_up import cells, sheets, shops
from tests.office import Office
from tests.r_answers import FOLDER
from xlreg.hosts.embedded import calculate

NOTICE = ("Summary", 3, 1)


def wide():
    random = np.random.default_rng(2)
    x = random.normal(size=(20, 60)) * 10.0 ** random.integers(-9, 9, (20, 1))
    names = ['say "=1+1"', "long " * 60, *(f"x{j}" for j in range(18))]
    data = dict(zip((name.strip() for name in names), x, strict=True))
    return {"y": random.normal(size=60)} | data, "y ~ " + " + ".join(f"[{name}]" for name in data)


def with_categories(levels):
    return shops().assign(kind=[*levels] * 20), "sales ~ ads + kind", {"time": "week"}


def quarters():
    rows = np.arange(20)
    sales = shops().sales[10:30].to_numpy()
    return {
        "Year": 2019 + rows // 4,
        "Quarter": [f"Q{row % 4 + 1}" for row in rows],
        "sales": sales,
    }


def logit(model, **flags):
    return FOLDER / "loans.csv", model, flags | {"logit": True}


CASES = {
    "no predictor": (shops(), "sales ~ 1", {}),
    "one predictor": (shops(), "sales ~ ads", {}),
    "twenty predictors": (*wide(), {}),
    "logs and categories": (shops(), "ln(sales) ~ ln(ads) + region", {"se": "HC3", "level": 0.9}),
    "weights": (shops(), "sales ~ ads*price", {"weights": "size", "dist": "z", "tail": "left"}),
    "clusters": (shops(), "sales ~ price", {"clusters": "region", "intercept": False}),
    "a curve in time": (shops(), "sales ~ week", {"degree": 2, "se": "NW", "lags": 2}),
    "newest first": (shops()[::-1], "sales ~ ads + I(2*ads)", {"missing": 20.0}),
    "durations": with_categories(pd.to_timedelta([1, 2, 5], unit="D")),
    "periods": with_categories(pd.period_range("2020", periods=3, freq="Q")),
    "an interaction with time": (shops(), "ln(sales) ~ trend()*region", {}),
    "a forecast": (shops(), "ln(sales) ~ trend()", {"forecast": 3}),
    "a forecast of changes": (quarters(), "diff(sales) ~ 1", {"forecast": 1}),
    "absorbed effects": (shops(), "sales ~ ads + ads^2 | region", {"clusters": "region"}),
    "instruments": (shops(), "sales ~ 1 | ads ~ price + size", {"weights": "size"}),
    "a level of one row": (shops().assign(kind=[*"ab" * 29, *"ac"]), "sales ~ kind", {}),
    "a perfect fit": ({"2020": [1, 2, 4, 9], "2021": [3, 5, 9, 19]}, "[2021] ~ [2020]", {}),
    "no spare row": ({"x": [1, 2], "y": [3, 8]}, "y ~ x", {}),
    "a logit of two words": logit("default ~ debt + ln(income) + purpose"),
    "a weighted logit": logit("owner ~ debt*purpose", weights="cases", where="month > 2"),
    "tied probabilities": logit("I(default = 'No') ~ purpose", clusters="branch + month"),
    "a logit with no intercept": logit(
        "default ~ debt + I(2*debt)", intercept=False, weights="cases"
    ),
    "a logit with no predictor": logit("default ~ 1"),
}


@pytest.fixture(scope="module")
def office():
    with Office(extension=True) as running:
        yield running


@pytest.fixture(params=CASES)
def pair(request, tmp_path):
    data, model, flags = CASES[request.param]
    values = xlreg.report(data, model, tmp_path / "values.xlsx", **flags)
    return sheets(values), xlreg.report(data, model, tmp_path / "live.xlsx", live=True, **flags)


def assert_same(live, values):
    found = cells(live)
    # Where a formula has no point to draw, it cannot leave its cell empty.
    found = {at: cell for at, cell in found.items() if (at[0], cell) != ("Chart points", "#N/A")}
    assert "add-in" in found.pop(NOTICE)
    expected = {
        place: cell if isinstance(cell, str) else pytest.approx(cell, rel=1e-9, abs=1e-12)
        for place, cell in cells(values).items()
    }
    pairs = {place: (found.get(place), expected.get(place)) for place in found | expected}
    assert not [(place, a, b) for place, (a, b) in pairs.items() if a != b]


def without_stored_values(path):
    """A copy whose formulas have to be calculated to show anything."""
    book, stream = openpyxl.load_workbook(path), io.BytesIO()
    book.save(stream)
    return stream.getvalue()


def test_stored_values(pair):
    values, live = pair
    assert_same(sheets(live), values)


def test_formulas_keep_within_excels_limits(pair):
    book = openpyxl.load_workbook(pair[1])
    found = [cell.value for row in book["Summary"] for cell in row if cell.data_type == "f"]
    formulas = [getattr(formula, "text", formula) for formula in found]
    literals = [text for formula in formulas for text in re.findall('"((?:[^"]|"")*)"', formula)]
    assert max(map(len, formulas)) <= 8192 and max(map(len, literals)) <= 255


def test_recalculated_by_the_embedded_engine(pair):
    values, live = pair
    calculation = calculate(without_stored_values(live))
    assert not calculation.failures
    assert_same(sheets(io.BytesIO(calculation.saved())), values)


def test_recalculated_in_libreoffice(pair, office):
    values, live = pair
    with office.open(live) as book:
        book.recalculate()
        assert_same(book.values(), values)


def test_the_whole_summary_follows_an_edit(tmp_path, office):
    data, model = shops(), "sales ~ ads + price"
    live = xlreg.report(data, model, tmp_path / "live.xlsx", live=True)
    data.loc[0, "sales"], data.loc[1, "sales"] = 900, np.nan
    edited = sheets(xlreg.report(data, model, tmp_path / "values.xlsx"))
    with office.open(live) as book:
        book.write("Data!C2", [[900], [None]])
        book.recalculate()
        found = book.values()
    del found["Chart points"], edited["Chart points"]
    assert_same(found, edited)
