"""The Python interface takes the containers that people have."""

import pickle
import subprocess
import sys
import tracemalloc

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose

import xlreg

RANDOM = np.random.default_rng(0)
FRAME = pd.DataFrame(RANDOM.normal(size=(40, 4)), columns=["y", "a", "b", "c"])
FRAME.loc[[3, 17], "a"] = np.nan
RIGHT = smf.ols("y ~ a + b + c", FRAME).fit()
Y, X = FRAME["y"], FRAME[["a", "b", "c"]]


@pytest.mark.parametrize(
    ("y", "x"),
    [
        (Y, X),
        (FRAME[["y"]], X.astype("Float64")),
        (Y.to_numpy(), X.to_numpy()),
        (Y.to_numpy()[:, None], np.ascontiguousarray(X)),
        (Y.to_numpy(), np.ma.masked_equal(X.fillna(99.0).to_numpy(), 99.0)),
        (Y.tolist(), X.to_numpy().tolist()),
        (tuple(Y), list(X.to_numpy())),
        (Y, X.to_dict("list")),
        ("y ~ a + b + c", FRAME),
        ("y ~ a + b + c", dict(FRAME.items())),
        ("y ~ a + b + c", [list(FRAME), *FRAME.to_numpy().tolist()]),
    ],
)
def test_any_container(y, x):
    fit = pickle.loads(pickle.dumps(xlreg.fit(y, x)))
    assert (fit.n, fit.dropped) == (38, 2)
    assert_allclose(
        [fit.coef, fit.se, fit.t, fit.p], [RIGHT.params, RIGHT.bse, RIGHT.tvalues, RIGHT.pvalues]
    )
    assert_allclose(fit.ci(90), RIGHT.conf_int(0.1))
    assert_allclose(
        [fit.r2, fit.adj_r2, fit.f_p], [RIGHT.rsquared, RIGHT.rsquared_adj, RIGHT.f_pvalue]
    )
    assert_allclose(fit.resid, RIGHT.resid.reindex(FRAME.index))


def test_names_categories_and_predictions_from_a_frame():
    frame = FRAME.assign(kind=["u", "v", None, "w"] * 10)
    fit, right = xlreg.fit("y ~ kind + b", frame), smf.ols("y ~ kind + b", frame).fit()
    assert fit.terms == ["Intercept", "kind[v]", "kind[w]", "b"]
    assert_allclose(fit.predict(frame), right.predict(frame))


def test_series_in_different_orders_are_refused():
    with pytest.raises(xlreg.XlregError, match="different indexes"):
        xlreg.fit(Y.sort_values(), X)
    with pytest.raises(xlreg.XlregError, match="different indexes"):
        xlreg.fit("y ~ b", {"y": Y, "b": X["b"][::-1]})


def test_predictions_keep_the_place_of_missing_rows():
    right = smf.ols("y ~ b", FRAME).fit().predict(pd.DataFrame({"b": [9, 10]}))
    assert_allclose(
        xlreg.fit("y ~ b", FRAME).predict([None, 9, 10, None]), [np.nan, *right, np.nan]
    )


@pytest.mark.parametrize("unit", ["s", "ns", "python"])
def test_durations_are_days(unit):
    days = pd.Series(pd.to_timedelta([1, 2, 3], unit="D"))
    x = list(days) if unit == "python" else days.astype(f"timedelta64[{unit}]")
    assert xlreg.fit([1, 2, 6], x).coef[1] == 2.5


def test_a_missing_code_in_single_precision():
    assert xlreg.fit(np.float32([1, 2, 4, -99.99]), [1, 2, 3, 4], missing=-99.99).n == 3


def test_changing_a_result_leaves_the_fit_alone():
    fit = xlreg.fit(Y, X)
    fit.coef *= 100
    assert_allclose(fit.ci(), RIGHT.conf_int())
    fits = xlreg.many(Y, X)
    fits.coef *= 100
    assert_allclose([fits.t[0], fits.p[0]], [RIGHT.tvalues, RIGHT.pvalues])


DAYS = pd.date_range("2024-01-01", periods=40)


@pytest.mark.parametrize(
    "index",
    [
        DAYS,
        DAYS.tz_localize("UTC"),
        DAYS.strftime("%Y-%m-%d"),
        pd.period_range("2000Q1", periods=40, freq="Q"),
        pd.Index(range(1980, 2020), name="year"),
        pd.MultiIndex.from_product([["firm"], DAYS]),
    ],
)
def test_a_dated_index_gives_the_order(index):
    frame = FRAME.set_index(index)
    last = np.polyfit(frame["b"][-10:], frame["y"][-10:], 1)[::-1]
    assert xlreg.rolling(frame["y"], frame["b"], 10).coef[-1] == pytest.approx(last)
    assert xlreg.rolling(frame["y"][::-1], frame["b"].to_numpy()[::-1], 10).coef[
        0
    ] == pytest.approx(last)


@pytest.mark.parametrize(
    ("y", "x", "options", "words"),
    [
        ([1, 2, np.inf], [1, 2, 3], {}, "row 3: the number is infinite"),
        ([1, 2, 3], [1, 2], {}, "x has 2 rows but y has 3"),
        ([1, 2, 3], [[1, 2], [3], [4, 5]], {}, "differ in length"),
        ([1, 2, 3], [[1], [3, 4], [5]], {}, "differ in length"),
        ([], [], {}, "empty"),
        (Y, np.ones((40, 2, 2)), {}, "dimensions"),
        (Y, X, {"robust": True}, "not an option"),
    ],
)
def test_faults_raise(y, x, options, words):
    with pytest.raises(xlreg.XlregError, match=words):
        xlreg.fit(y, x, **options)


def test_data_changed_after_the_fit_never_gives_wrong_residuals():
    y, x = Y.to_numpy().copy(), FRAME["b"].to_numpy().copy()
    classical, robust = xlreg.fit(y, x), xlreg.fit(y, x, se="HC1")
    y[0] += 1
    assert_allclose(robust.fitted, smf.ols("y ~ b", FRAME).fit().fittedvalues)
    with pytest.raises(xlreg.XlregError, match="changed in place"):
        classical.resid  # noqa: B018


def test_a_large_fit_copies_nothing():
    x = RANDOM.normal(size=(200_000, 10))
    y = x.sum(axis=1) + RANDOM.normal(size=len(x))
    tracemalloc.start()
    xlreg.fit(y, x)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < x.nbytes / 4


def test_a_first_calculation_imports_only_what_it_needs():
    script = "import sys, xlreg.udfs as u; u.OLS_TABLE((1, 2, 4), (1, 2, 3)); print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True
    ).stdout.split()
    assert "scipy.special" in loaded
    assert not {"openpyxl", "click", "scipy.stats"}.intersection(loaded)


@pytest.mark.parametrize("container", [list, pd.Series, np.array])
def test_every_container_is_searched_for_codes_and_totals(container):
    x = np.arange(12) + 0.11
    y = 2 * x + x % 3
    with_total = container(np.append(y, y.sum())), container(np.append(x, x.sum()))
    with_code = container(np.where(x % 5 < 1, -999, y)), container(x)
    assert xlreg.fit(*with_total, totals="keep").n == 13
    assert xlreg.fit(*with_code, missing="none").n == 12
    assert xlreg.fit(*with_total).n == 12
    with pytest.raises(xlreg.XlregError, match="-999"):
        xlreg.fit(*with_code)


@pytest.mark.parametrize("order", ["C", "F"])
@pytest.mark.parametrize("row", [0, 4_000, 9_001])  # the last lies beyond the rows that are folded
@pytest.mark.parametrize("has_gap", [False, True])
def test_a_long_array_shows_its_code_or_infinity_in_any_row(order, row, has_gap):
    random = np.random.default_rng(1)
    y, x = random.normal(size=9_002), np.array(random.normal(size=(9_002, 3)), order=order)
    x[7, 1] = np.nan if has_gap else 0.5
    assert xlreg.fit(y, x).n == 9_002 - has_gap
    for value, reason in [(-999, "x2 holds -999"), (9999, "x2 holds 9999"), (np.inf, "x2")]:
        x[row, 1] = value
        with pytest.raises(xlreg.XlregError, match=reason):
            xlreg.fit(y, x)
