"""Functions of the summary statistics that an exam question gives."""

import math
from functools import partial
from typing import Annotated, Any

import numpy as np

from xlreg.cells.formula.term_map import INTERCEPT
from xlreg.cells.read.arguments import (
    read_count,
    read_matrix,
    read_nonnegative,
    read_number,
    read_positive,
)
from xlreg.cells.read.limits import SHEET_ROWS, check_size
from xlreg.cells.read.options import DEFAULTS, Options, read_summary_options
from xlreg.cells.read.values import Grid, Result
from xlreg.cells.results.grids import number, numbers
from xlreg.cells.results.tables import anova_table, coefficient_table, test_block
from xlreg.errors import NUM, XlregError
from xlreg.functions.arguments import Hypothesized, Level
from xlreg.functions.registry import Reads, worksheet_function
from xlreg.stats.anova import Anova
from xlreg.stats.arrays import Array
from xlreg.stats.covariance import Classical
from xlreg.stats.distributions import StudentT
from xlreg.stats.estimators.moments import from_moments, sample_with_moments
from xlreg.stats.lstsq.rank import check_enough_rows
from xlreg.stats.results import Results

declared = partial(worksheet_function, "From summary statistics")


def _read_seed(cell: Any, name: str) -> int:
    return read_count(cell, name) % 2**32


Count = Annotated[int, Reads("The number of observations.", partial(read_count, least=1))]
Means = Annotated[Array, Reads("The mean of y, then of each predictor.", read_matrix)]
Covariances = Annotated[
    Array, Reads("Their covariance matrix, in the same order, with divisor n.", read_matrix)
]
Df = Annotated[
    float, Reads("Degrees of freedom. Left out, the normal distribution is used.", read_positive)
]
MomentOptions = Annotated[
    Options,
    Reads(
        'Text such as "divisor=n-1" for sample covariances, or "dist=z, tail=right".',
        lambda cells, _: read_summary_options(cells, "divisor"),
    ),
]
TestOptions = Annotated[
    Options,
    Reads('Text such as "tail=right" or "dist=z".', lambda cells, _: read_summary_options(cells)),
]


def _moments(n: int, means: Array, cov: Array, options: Options) -> tuple[Array, Array]:
    """The means as a list, and the covariances with divisor n."""
    if min(means.shape) > 1 or cov.shape != (means.size, means.size):
        raise XlregError(
            f"means has {means.size} cell(s) and cov is {cov.shape[0]} by {cov.shape[1]}; give one "
            "row or column of means, and a square matrix of the same size."
        )
    return means.ravel(), cov if options.divisor == "n" else cov * ((n - 1) / n)


@declared("30, H2:H3, I2:J3")
def OLS_TABLE_FROM_MOMENTS(
    n: Count,
    means: Means,
    cov: Covariances,
    level: Level = 0.95,
    options: MomentOptions = DEFAULTS,
) -> Grid:
    """The coefficient table from the number of observations, their means and their covariances.

    Give the means and covariances in the same units, or the intercept's standard error is wrong.
    """
    means, cov = _moments(n, means, cov, options)
    if len(means) < 2:
        raise XlregError("means needs y's mean and then at least one predictor's.")
    results = Results(from_moments(n, means, cov), Classical(), options.distribution, options.tail)
    labels = [INTERCEPT, *(f"x{j}" for j in range(1, len(means)))]
    return coefficient_table(results, labels, level)


@declared("5, H2:H3, I2:J3, 7")
def OLS_SAMPLE(
    n: Count,
    means: Means,
    cov: Covariances,
    seed: Annotated[
        int, Reads("A whole number; the same one gives the same rows.", _read_seed)
    ] = 0,
    options: MomentOptions = DEFAULTS,
) -> Grid:
    """Made-up rows, y first, that have exactly the given means and covariances."""
    means, cov = _moments(n, means, cov, options)
    if n > SHEET_ROWS:
        raise XlregError(f"n is {n:,}, but a sheet has only {SHEET_ROWS:,} rows.", NUM)
    check_size(n, len(means))
    return numbers(sample_with_moments(n, means, cov, seed))


@declared("0.6, 0.25, 28")
def OLS_TEST_FROM_SE(
    estimate: Annotated[float, Reads("The estimated coefficient.", read_number)],
    se: Annotated[float, Reads("Its standard error.", read_nonnegative)],
    df: Df = math.inf,
    hypothesized: Hypothesized = 0.0,
    level: Level = 0.95,
    options: TestOptions = DEFAULTS,
) -> Grid:
    """The steps of a test, from hypotheses to decision, for an estimate and its standard error."""
    distribution = StudentT(math.inf if options.dist == "z" else df, options.tail)
    estimates, errors = np.array([estimate]), np.array([se])
    return test_block(["coefficient"], estimates, errors, distribution, hypothesized, level)


@declared("0.55, 1.762")
def OLS_SE_FROM_CI(
    lower: Annotated[float, Reads("The interval's lower limit.", read_number)],
    upper: Annotated[float, Reads("The interval's upper limit.", read_number)],
    level: Level = 0.95,
    df: Df = math.inf,
) -> Result:
    """The standard error behind a confidence interval."""
    if upper < lower:
        raise XlregError("upper is below lower; swap them.", NUM)
    return number((upper / 2 - lower / 2) / StudentT(df).multiplier(level))


@declared("22189.35, 25810.65, 30, 1")
def ANOVA_FROM_SS(
    ss_regression: Annotated[float, Reads("The explained sum of squares.", read_nonnegative)],
    ss_error: Annotated[float, Reads("The unexplained sum of squares.", read_nonnegative)],
    n: Count,
    k: Annotated[
        int,
        Reads("The number of slopes, not counting the intercept.", partial(read_count, least=1)),
    ],
    level: Level = 0.95,
) -> Grid:
    """The whole analysis of variance from its two sums of squares."""
    check_enough_rows(n, k + 1)
    return anova_table(Anova(ss_regression, ss_error, k, n - k - 1), level)
