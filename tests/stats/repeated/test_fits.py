"""Rolling, grouped and many-response fits equal single fits, which have their own tests."""

import contextlib

import numpy as np
import pytest
from numpy.testing import assert_allclose

import xlreg
from tests.nist import digits
from tests.oracle import Oracle
from xlreg.stats.lstsq import exact
from xlreg.stats.lstsq.problem import Problem


def prices(rows, noise, seed=0):
    random = np.random.default_rng(seed)
    x = 1000 + np.cumsum(random.normal(size=(rows, 3)), axis=0)
    return x @ [0.5, 0.0, -1.0] + 900 + random.normal(size=rows) * noise, x


@pytest.mark.parametrize("noise", [3, 0.01])
@pytest.mark.parametrize("spike", [None, "x", "y"])
def test_every_window_has_eleven_digits_on_price_levels_and_after_a_spike(noise, spike):
    y, x = prices(700, noise)
    if spike:
        (y if spike == "y" else x[:, 0])[[120, 301]] = 1e9
    fits = xlreg.rolling(y, x, 60, missing="none")
    assert np.isnan(fits.coef[:59]).all()
    for end in range(59, 700):
        rows = slice(end - 59, end + 1)
        right = exact.solve(Problem(y[rows], x[rows]))
        assert digits(fits.coef[end], right.coef) >= 11, end
        errors = np.sqrt(right.ss_error / 56 * (right.root**2).sum(axis=1))
        assert digits(fits.se[end], errors) >= 11, end
    for end in [130, 180, 361, 699]:
        right = Oracle(y[end - 59 : end + 1], x[end - 59 : end + 1])
        assert digits([*fits.coef[end], *fits.se[end]], [*right.coef, *right.se]) >= 11


def test_rolling_polynomials_in_dates():
    x = 46000.25 + np.arange(150) * 1.1
    y = np.random.default_rng(2).normal(size=150).cumsum()
    fits = xlreg.rolling(y, x, 50, degree=2)
    for end in range(49, 150, 9):
        right = Oracle(y[end - 49 : end + 1], x[end - 49 : end + 1], degree=2)
        assert digits([*fits.coef[end], *fits.se[end]], [*right.coef, *right.se]) >= 11


ROWS = 160
RANDOM = np.random.default_rng(5)
X = np.column_stack([RANDOM.normal(size=ROWS) + 50, np.arange(ROWS) % 70 > 45])
YS = X @ RANDOM.normal(size=(2, 4)) + RANDOM.normal(size=(ROWS, 4))
YS[RANDOM.random(YS.shape) < 0.1] = np.nan
YS[70:105, 0] = YS[:, 2] = X[[3, 130], 0] = np.nan
PER_ROW = {"weights": RANDOM.lognormal(size=ROWS) * (np.arange(ROWS) % 17 > 0)}
OPTIONS = [
    {},
    {"intercept": False},
    PER_ROW,
    {"se": "HC0", "tail": "left"},
    {"se": "HC2", "intercept": False} | PER_ROW,
    {"se": "NW"},
    {"se": "NW", "lags": 2, "dist": "z"} | PER_ROW,
    {"clusters": np.arange(ROWS) % 7} | PER_ROW,
]


def assert_same_as_alone(fits, place, y, rows, options):
    own = {k: v[rows] if isinstance(v, np.ndarray) else v for k, v in options.items()}
    alone = None
    with contextlib.suppress(xlreg.XlregError):
        alone = xlreg.fit(y[rows], X[rows], **own)
    if alone is None:
        assert np.isnan(fits.se[place]).all()
        return
    for name in ["coef", "se", "t", "p", "r2", "n"]:
        assert_allclose(getattr(fits, name)[place], getattr(alone, name), rtol=1e-9, err_msg=name)


@pytest.mark.parametrize("options", OPTIONS)
def test_windows(options):
    fits = xlreg.rolling(YS[:, 0], X, 30, 12, **options)
    assert 50 < (fits.n >= 12).sum() < 140
    for end in range(ROWS):
        if fits.n[end] < 12:
            assert np.isnan(fits.coef[end]).all()
        else:
            assert_same_as_alone(fits, end, YS[:, 0], slice(max(end - 29, 0), end + 1), options)


@pytest.mark.parametrize("options", OPTIONS)
def test_groups(options):
    groups = np.where(np.arange(ROWS) < 40, 9, np.arange(ROWS) % 3)
    groups[[50, 75, 76]] = 5, 7, 7
    fits = xlreg.by(YS[:, 0], X, groups, **options)
    assert fits.labels == [9, 1, 2, 0, 5, 7]
    for place, group in enumerate(fits.labels):
        assert_same_as_alone(fits, place, YS[:, 0], groups == group, options)


@pytest.mark.parametrize("gaps", [True, False])
@pytest.mark.parametrize("options", OPTIONS)
def test_responses(options, gaps):
    ys = YS if gaps else np.nan_to_num(YS)
    fits = xlreg.many(ys, X, **options)
    for place, y in enumerate(ys.T):
        assert_same_as_alone(fits, place, y, slice(None), options)


def test_a_window_longer_than_the_data():
    assert np.isnan(xlreg.rolling(YS[:, 1], X, 10**9).coef).all()
    expanding = xlreg.rolling(YS[:, 1], X, 10**9, 5)
    assert_allclose(expanding.coef[-1], xlreg.fit(YS[:, 1], X).coef, rtol=1e-11)
