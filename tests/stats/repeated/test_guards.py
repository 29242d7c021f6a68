"""For each guard of the stacked passes, data that gives a wrong answer without it.

The reference is the exact route, which `lstsq/test_routes.py` holds to 120-digit arithmetic.
"""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import xlreg
from tests.nist import digits
from tests.oracle import Oracle, roots
from tests.stats.made_up import noise, predictors, standard_errors, with_coefficient, with_t
from xlreg.stats.lstsq import exact
from xlreg.stats.lstsq.problem import Problem
from xlreg.stats.repeated import first_pass
from xlreg.stats.repeated.fits import Fits

SEEDS = range(20)


def as_groups(samples, **options):
    """Each (y, x) fitted as one group of a stack."""
    y, x = (np.concatenate(parts) for parts in zip(*samples, strict=True))
    return xlreg.by(y, x, np.arange(len(y)) // len(samples[0][0]), missing="none", **options)


def assert_eleven_digits(samples):
    fits = as_groups(samples)
    for (y, x), coef, se in zip(samples, fits.coef, fits.se, strict=True):
        right = exact.solve(Problem(y, x))
        assert np.flatnonzero(~np.isnan(coef)).tolist() == right.kept
        assert_allclose(coef[right.kept], right.coef, rtol=1e-11)
        assert_allclose(se[right.kept], standard_errors(right, y), rtol=1e-11)


def samples(response, rows=50, columns=3, own=1.0, mean=0.0):
    """`response` makes y from x and a column of noise."""
    xs = [predictors(rows, columns, own, seed) + mean for seed in SEEDS]
    return [(response(x, noise(rows, seed=seed)), x) for seed, x in zip(SEEDS, xs, strict=True)]


@pytest.mark.parametrize("own", [1e-3, 1e-6, 3e-7, 1e-7, 1e-9])
def test_nearly_collinear_columns(own):
    assert_eleven_digits(samples(lambda x, e: 1 + e, own=own))
    assert_eleven_digits(samples(lambda x, e: 1 + e + (x[:, 0] - x[:, 1]) / own, own=own))


@pytest.mark.parametrize("size", [1e-3, 1e-7, 1e-10, 1e-12])
def test_close_fits(size):
    assert_eleven_digits(samples(lambda x, e: x.sum(axis=1) + 1 + size * e))


@pytest.mark.parametrize("size", [1.0, 1e-3, 1e-12])
@pytest.mark.parametrize("t", [1e-3, 2e-4, 1e-5, 1e-7])
@pytest.mark.parametrize("mean", [0, 10])
def test_a_coefficient_near_zero(size, t, mean):
    assert_eleven_digits(samples(lambda x, e: with_t(x[:, 2] + size * e, x, 1, t), mean=mean))


@pytest.mark.parametrize("se", ["classical", "HC1"])
@pytest.mark.parametrize("weights", [None, np.ceil(100 * np.exp(noise(50))) ** 2 / 2**40])
@pytest.mark.parametrize("place", [0, 1])
@pytest.mark.parametrize("mean", [0, 1e4])
def test_a_coefficient_near_zero_needs_no_harder_pass(se, weights, place, mean, monkeypatch):
    monkeypatch.delattr(Fits, "fit_alone")
    monkeypatch.setattr("xlreg.stats.repeated.fits.reorthogonalise", None)
    given = samples(lambda x, e: x[:, 2] + e, mean=mean)[:4]
    for y, x in given:
        start = xlreg.fit(y, x, weights=weights)
        y += (x[:, 0] if place else 1) * (3e-6 * start.se[place] - start.coef[place])
    fits = as_groups(given, se=se, weights=None if weights is None else np.tile(weights, 4))
    for (y, x), coef in zip(given, fits.coef, strict=True):
        assert digits(coef, Oracle(y, x, weights=weights).coef) >= 11


@pytest.mark.parametrize("t", [1e-8, 1e-9, 1e-11])
def test_a_coefficient_too_near_zero_to_be_polished(t):
    assert_eleven_digits(samples(lambda x, e: with_t(x[:, 2] + e, x, 1, t)))


def test_windows_in_which_a_dummy_stands_still_need_no_single_fits(monkeypatch):
    monkeypatch.delattr(Fits, "fit_alone")
    x = np.column_stack([noise(900), np.arange(900) % 317 > 170])
    y = x.sum(axis=1) + noise(900, seed=1)
    fits = xlreg.rolling(y, x, 130)
    for end in range(129, 900, 7):
        right = xlreg.fit(y[end - 129 : end + 1], x[end - 129 : end + 1])
        assert_allclose(fits.coef[end], right.coef, rtol=1e-11)


def test_an_intercept_that_cancels():
    def response(x, e):
        return with_coefficient(1.1 * x[:, 0] + e / 10, x, 0, 1.0)

    assert_eleven_digits(samples(response, rows=990, columns=1, mean=1e5))


def test_a_column_that_is_constant_but_for_rounding_is_omitted():
    level = np.resize([0.3, 0.1 + 0.2], 50)
    assert_eleven_digits([(y, np.column_stack([x, level])) for y, x in samples(lambda x, e: e)])


def test_a_column_that_repeats_another_but_for_rounding_is_omitted():
    """The mean makes the rounding large beside the spread, so the first pass sees a new column."""
    assert_eleven_digits(samples(lambda x, e: 0 * e, columns=2, own=3e-6, mean=3e8))


def test_a_repeated_column_that_the_rounding_of_long_sums_hides(monkeypatch):
    """That takes millions of rows, so here the rounding is put in by hand."""
    solve = first_pass.solve

    def rounded_badly(gram, centre):
        gram[2, 2] *= 1 + 1e-12
        return solve(gram, centre)

    monkeypatch.setattr(first_pass, "solve", rounded_badly)
    assert_eleven_digits([(y, x * [1, 0.1]) for y, x in samples(lambda x, e: e, columns=2, own=0)])


def test_a_start_that_is_far_off_beside_the_residuals():
    assert_eleven_digits(samples(lambda x, e: e / 1000, own=1e-5, mean=1e6))


@pytest.mark.parametrize("spike", [1e16, 1e17, 1e18, 1e19])
def test_small_coefficients_beside_a_spike(spike):
    given = samples(lambda x, e: e / 1000, rows=900)
    for y, x in given:
        x[20, 0] = spike
        y += x[:, 0] + x[:, 2]
    assert_eleven_digits(given)


@pytest.mark.parametrize("size", np.geomspace(1e-14, 2e-13, 8))
def test_fits_on_either_side_of_being_perfect(size):
    assert_eleven_digits(samples(lambda x, e: x.sum(axis=1) + 1 + size * e, mean=1.0))


PERFECT = {
    "y stands still": lambda x: np.full(len(x), 0.1),
    "y is zero": lambda x: np.zeros(len(x)),
    "y is a predictor": lambda x: x[:, 1].copy(),
    "y is a total": lambda x: x[:, 0] + x[:, 2],
    "y is a formula": lambda x: 0.2 + x @ [1.1, 0.3, -0.7],
}


@pytest.mark.parametrize("se", ["classical", "HC3"])
@pytest.mark.parametrize("name", PERFECT)
def test_perfect_windows_are_right_and_need_no_single_fits(name, se, monkeypatch):
    x, alone, fit_alone = predictors(140, 3), [], Fits.fit_alone
    y = PERFECT[name](x)
    monkeypatch.setattr(Fits, "fit_alone", lambda *given: alone.append(fit_alone(*given)))
    fits = xlreg.rolling(y, x, 40, se=se)
    assert len(alone) < 5
    for end in range(39, 140):
        right = xlreg.fit(y[end - 39 : end + 1], x[end - 39 : end + 1], se=se)
        assert_allclose(fits.coef[end], right.coef, rtol=1e-11)
        assert_allclose([*fits.se[end], fits.r2[end]], [0, 0, 0, 0, right.r2])


@pytest.mark.parametrize("gap", range(10, 20))
def test_a_response_that_stands_still_before_a_gap_has_no_r_squared(gap):
    """In a gap the centre is a later row, from which the constant differs."""
    y, x = np.append(np.full(gap + 6, 0.7), noise(20)), noise(gap + 26, seed=1)
    x[gap : gap + 6] = np.nan
    assert np.isnan(xlreg.rolling(y, x, 12, 4).r2[: gap + 6]).all()


def test_a_close_polynomial_is_not_mistaken_for_a_perfect_one():
    steps = np.arange(60.0)
    y, x = steps**2 + noise(60, 1e-5), steps + 46000
    fits = xlreg.rolling(y, x, 40, degree=2)
    assert digits(fits.se[-1], Oracle(y[-40:], x[-40:], degree=2).se) >= 11


def test_a_response_whose_squares_underflow_is_not_taken_to_stand_still():
    y = noise(100) * np.repeat([1, 1e-200], 50)
    assert np.isnan(xlreg.rolling(y, predictors(100, 1), 20).se[-1]).all()


def test_a_constant_too_large_for_a_single_fit_is_too_large_for_a_window():
    x = predictors(100, 2)
    x[50:, 0] = 1e150
    assert np.isnan(xlreg.rolling(noise(100), x, 20, missing="none").coef[-1]).all()


def test_a_window_in_which_no_predictor_varies_has_no_fit():
    x = np.minimum(np.arange(100.0), 50)
    assert np.isnan(xlreg.rolling(noise(100), x, 20).coef[-1]).all()


def test_robust_errors_with_no_degrees_of_freedom_do_not_exist():
    fits = xlreg.rolling(noise(30), predictors(30, 2), 3, se="HC1")
    assert not np.isnan(fits.coef[2:]).any()
    assert np.isnan(fits.se).all()


def test_a_group_with_no_more_rows_than_lags_has_no_newey_west_errors():
    groups = np.repeat([0, 1], [4, 36])
    fits = xlreg.by(noise(40), predictors(40, 1), groups, se="NW", lags=5)
    assert np.isnan(fits.se).all(axis=1).tolist() == [True, False]


def test_a_robust_error_far_below_the_classical_one():
    """The intercept is the mean of the rows at zero, whose errors are tiny."""
    x = np.resize([0.0, 0.3], (40, 1))
    given = [(1 + noise(40, seed=seed) * np.resize([1e-4, 1], 40), x) for seed in SEEDS]
    for (y, x), se in zip(given, as_groups(given, se="HC3").se, strict=True):
        assert digits(se, roots(Oracle(y, x).vcov("HC3").diagonal())) >= 10
