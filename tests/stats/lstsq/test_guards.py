"""For each of the solver's guards, data that gives a wrong answer without it.

The reference is the exact route, which `test_routes.py` holds to 120-digit arithmetic.
"""

import os
import subprocess
import sys

import numpy as np
import pytest

import xlreg
from tests.nist import digits
from tests.oracle import Oracle
from tests.stats.made_up import noise, predictors, standard_errors, with_coefficient, with_t
from xlreg.stats.lstsq import exact, qr
from xlreg.stats.lstsq.problem import Problem
from xlreg.stats.lstsq.solver import solve

SEEDS = range(10)


def assert_eleven_digits(y, x):
    solution, right = solve(Problem(y, x)), exact.solve(Problem(y, x))
    assert solution.kept == right.kept
    assert digits(solution.coef, right.coef) >= 11
    assert digits(standard_errors(solution, y), standard_errors(right, y)) >= 11


# The Cholesky route


def test_a_pivot_that_is_not_positive():
    """In small units, what LAPACK leaves of the factor would pass for a well-conditioned one."""
    for seed in SEEDS:
        x = predictors(200, 13, seed=seed) / 1000
        problem = Problem(noise(200), np.column_stack([x, x[:, 0]]), intercept=False)
        assert solve(problem).kept == list(range(13))


def test_nearly_collinear_columns():
    assert_eleven_digits(noise(200), predictors(200, 13, own=1e-4))


def test_a_column_that_is_constant_but_for_rounding_is_omitted():
    x = np.column_stack([noise(200, seed=1), np.resize([0.3, 0.1 + 0.2], 200)])
    assert solve(Problem(noise(200), x)).kept == [0, 1]


@pytest.mark.parametrize("size", [1e-3, 1e-9])
def test_a_close_fit(size):
    for seed in SEEDS:
        x = predictors(200, 2, seed=seed)
        assert_eleven_digits(x.sum(axis=1) + 1 + noise(200, size), x)


@pytest.mark.parametrize("own", [1.0, 0.04])
@pytest.mark.parametrize("t", [1e-2, 1e-3, 3e-4, 1e-7])
def test_a_coefficient_near_zero(own, t):
    for seed in SEEDS:
        x = predictors(2000, 3, own, seed)
        assert_eleven_digits(with_t(noise(2000, seed=seed), x, 1, t), x)


def test_a_coefficient_near_zero_in_a_close_fit():
    for seed in SEEDS:
        x = predictors(200, 2, seed=seed)
        assert_eleven_digits(with_t(x[:, 1] + 1 + noise(200, 1e-3), x, 1, 2e-3), x)


def test_an_intercept_that_cancels():
    for seed in SEEDS:
        x = predictors(20_000, 1, seed=seed) + 1e5
        assert_eleven_digits(with_coefficient(1.1 * x[:, 0] + noise(20_000, 0.01), x, 0, 0.3), x)


# The exact route


def test_a_coefficient_of_exactly_zero():
    for seed in SEEDS:
        x = np.random.default_rng(seed).integers(100, size=(12, 3)).astype(float)
        assert exact.solve(Problem(2 * x[:, 1] + 3, x)).coef.tolist() == [3, 0, 2, 0]


@pytest.mark.parametrize("n", [8, 9, 32, 33, 128, 512, 2048, 2049])
def test_the_largest_digits_add_up_exactly(n):
    # Values just under a power of two, at the most rows that each length of digit allows.
    x, y = 1 - 1e-3 * np.random.default_rng(n).random((2, n))
    assert exact.solve(Problem(y, x[:, None])).coef.tolist() == Oracle(y, x).coef.tolist()


def test_blocks_of_unlike_sizes_add_up_exactly():
    x, y = noise(2 * 4200).reshape(2, -1) * np.repeat([1e-6, 1e6, 1.0], [2048, 2048, 104])
    assert exact.solve(Problem(y, x[:, None])).coef.tolist() == Oracle(y, x).coef.tolist()


def test_no_slope_explains_exactly_nothing():
    for seed in SEEDS:
        half = noise(3, seed=seed)
        y, x = np.append(half, half[::-1]), np.arange(6.0)[:, None]
        assert exact.solve(Problem(y, x)).ss_regression == 0


def test_powers_beyond_the_number_of_distinct_values_are_omitted():
    x = np.resize([46000.1, 46001.3, 46007.7], 12)
    assert np.isnan(xlreg.fit(noise(12), x, degree=4).coef).tolist() == [0, 0, 0, 1, 1]


def test_powers_that_cancel_beyond_their_own_digits_are_omitted():
    x = 46000.1 + 1.1 * np.arange(60)
    assert np.isnan(xlreg.fit(noise(60), x, degree=10).coef[7:]).all()


def test_a_polynomial_is_perfect_if_rounding_x_explains_its_residuals():
    steps = np.arange(12) / 10
    assert not xlreg.fit(steps**2, steps + 46000, degree=2).se.any()


def test_a_perfect_fit_predicts_where_its_terms_cancel():
    steps = np.arange(12.0)
    fit = xlreg.fit(steps**3 / 3, steps * 3 + 46000, degree=3)
    right, _ = Oracle(steps**3 / 3, steps * 3 + 46000, degree=3).predict(np.array([46004.7]))
    assert digits(fit.predict([46004.7]), right) >= 14


# The QR route


@pytest.mark.parametrize("multiple", [1.0, 0.1])
def test_dependence_that_the_rounding_of_the_factorisation_hides(multiple, monkeypatch):
    """That takes millions of rows, so here the rounding is put in by hand."""
    factorise = qr._triangular_factor

    def rounded_badly(problem):
        factor = factorise(problem)
        factor[2, 2] = 1e-13 * factor[1, 2]
        return factor

    monkeypatch.setattr(qr, "_triangular_factor", rounded_badly)
    for seed in SEEDS:
        x = predictors(100, 2, seed=seed)
        problem = Problem(noise(100), np.column_stack([x[:, 0], x[:, 0] * multiple, x[:, 1]]))
        assert qr.solve(problem).kept == [0, 1, 3]


@pytest.mark.filterwarnings("ignore:divide by zero")
def test_residuals_of_exactly_zero():
    x = np.eye(20, 13)
    solution = qr.solve(Problem(x[:, 0], x, intercept=False))
    assert solution.coef.tolist() == [1] + [0] * 12
    assert solution.ss_error == 0


def test_squares_about_a_mean_that_dwarfs_the_spread():
    y = 1e14 + np.resize([0.0, 1.0, 1.0], 300)
    assert digits(Problem(y, y[:, None]).squares_about_mean(y), 200 / 3) >= 14


def test_the_regression_sum_of_squares_is_never_negative():
    for seed in SEEDS:
        half = noise(20, seed=seed)
        y, x = np.append(half, half[::-1]), np.arange(40.0)[:, None]
        assert 0 <= qr.solve(Problem(y, x)).ss_regression < 1e-13


CAPPED_FIT = """
import resource, numpy as np
from xlreg import fit
y, *x = np.random.default_rng(0).normal(size=(41, 2000))
taken = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (taken + {spare},) * 2)
fit(y, np.transpose(x))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux keeps to a cap on memory")
@pytest.mark.parametrize("spare", [20_000_000, 50_000_000])
def test_blas_has_its_work_space_before_the_data_take_the_memory(spare):
    """Otherwise numpy's ends the process under the first cap, and scipy's hangs under the other."""
    command = [sys.executable, "-c", CAPPED_FIT.format(spare=spare)]
    subprocess.run(command, env=os.environ | {"OPENBLAS_NUM_THREADS": "1"}, timeout=60, check=True)
