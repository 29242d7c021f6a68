"""The results of many fits, and the way that each takes through the passes."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from xlreg.errors import XlregError
from xlreg.stats.arrays import Array, Indices, Mask
from xlreg.stats.covariance import HC, Classical, Covariance, NeweyWest, Sandwich
from xlreg.stats.distributions import Distribution, StudentT, Tail, t_statistic
from xlreg.stats.estimators.ols import LeastSquares
from xlreg.stats.lstsq.accuracy import LEAST_SPREAD
from xlreg.stats.lstsq.problem import Problem
from xlreg.stats.lstsq.rank import ROUNDING
from xlreg.stats.repeated.first_pass import FirstPass, dot, row_squares
from xlreg.stats.repeated.polish import polish
from xlreg.stats.repeated.second_pass import SecondPass, StackedRows, refine, reorthogonalise
from xlreg.stats.results import Results

# These four are measured, and affect only speed.
CELLS_AT_ONCE = 200_000
MOST_STACKED_WIDTH = 24  # a wider fit is quicker on its own
FEWEST_REORTHOGONALISED = 3  # fewer fits are quicker on their own
SINGULAR_INFLATION = 1e14  # near 1 / EPSILON the first pass has no correct digit to build on

# Forming the meat leaves errors of EPSILON times the classical variance. A robust variance that is
# at least this share of it is therefore within `accuracy.TOLERANCE`.
LEAST_ROBUST_SHARE = 1e-3
# A y that is constant to within rounding fits perfectly, but has no R-squared. If it is in range,
# its slopes explain under this share of its squares about the centre, and a single fit decides.
FLAT = (4 * ROUNDING / LEAST_SPREAD) ** 2

SecondPassMethod = Callable[[FirstPass, StackedRows, Indices], SecondPass]


@dataclass
class RowSource:
    """Gives the rows of the fits at some places, padded to at most `cells` numbers each."""

    read: Callable[[Indices], StackedRows]
    cells: int


class Fits:
    """A row for each window, group or response; NaN where it could not be fitted."""

    def __init__(self, n: Indices, width: int, intercept: bool, covariance: Covariance) -> None:
        self.covariance = covariance
        self.intercept = intercept
        self.n = n  # (m,)
        self.df = n - float(width)  # (m,)
        self.r2 = np.full(len(n), np.nan)  # (m,)
        self.coef = np.full((len(n), width), np.nan, order="F")  # (m, p)
        self.se = np.full((len(n), width), np.nan, order="F")  # (m, p)

    @cached_property
    def t(self) -> Array:
        return t_statistic(self.coef, self.se)

    def p(self, dist: Distribution, tail: Tail) -> Array:
        return StudentT(np.inf if dist == "z" else self.df[:, None], tail).p_value(self.t)

    def take(self, places: Indices) -> "Fits":
        fits = Fits(self.n[places], 0, self.intercept, self.covariance)
        fits.coef, fits.se = self.coef[places], self.se[places]
        fits.r2, fits.df = self.r2[places], self.df[places]
        return fits

    def forget(self, fits: Mask, columns: list[int]) -> None:
        for column in columns:
            self.coef[fits, column] = self.se[fits, column] = np.nan

    def fit_alone(self, place: int, problem: Problem, covariance: Covariance) -> None:
        with suppress(XlregError):  # what could not be had stays NaN, and the other fits go on
            self.record(place, Results(LeastSquares(problem), covariance))

    def record(self, place: int, results: Results) -> None:
        self.coef[place], self.r2[place] = results.coef, results.estimate.anova.r2
        self.df[place] = results.distribution.df
        self.se[place] = results.se  # last, since robust errors can fail where the rest do not

    @np.errstate(all="ignore")  # each pass tests its own results
    def fit_together(
        self, places: slice, first: FirstPass, wanted: Mask, source: RowSource | None
    ) -> Indices:
        """Record the wanted fits that the passes can vouch for; return the places of the rest.

        Each pass records all its results, and what none has settled is wiped at the end.
        """
        if not isinstance(self.covariance, Classical | HC | NeweyWest):
            return places.start + wanted.nonzero()[0]  # each has its own clusters, and its own df
        candidates = wanted & first.is_in_range()
        omitted = first.constant[:-1]
        if omits_any := np.count_nonzero(omitted):
            self.df[places] += omitted.sum(axis=0)
            candidates &= ~self._of_slopes(omitted).all(axis=0)
        is_easy = candidates & first.is_easy()

        for some, rows in _batches(source, places, is_easy & ~first.is_accurate):
            polish(first, some, rows)
        variances = first.variances * (first.ss_error / self.df[places])
        self._record(places, first.coef, variances, first.effects, first.ss_error)
        settled = is_easy & first.is_accurate

        def improve(chosen: Mask, method: SecondPassMethod) -> None:
            for some, rows in _batches(source, places, chosen):
                own = places.start + some
                second = method(first.take(some), rows, self.n[own])
                settled[some] = self._record_second_pass(own, second)

        if self.covariance.is_robust:
            settled &= first.ss_error == 0  # any other needs its rows
            improve(is_easy & ~settled, refine)
        if omits_any or np.count_nonzero(settled) < len(settled):
            hard = candidates & ~settled & (first.inflation < SINGULAR_INFLATION)
            if np.count_nonzero(hard) >= FEWEST_REORTHOGONALISED:
                improve(hard, reorthogonalise)
            is_unknown = omitted | ~settled
            self.coef[places].T[is_unknown] = self.se[places].T[is_unknown] = np.nan
            self.r2[places][~settled] = np.nan
        return places.start + (wanted & ~settled).nonzero()[0]

    def _record_second_pass(self, places: Indices, second: SecondPass) -> Mask:
        """Returns which of the fits are settled."""
        settled = second.is_accurate
        if np.count_nonzero(is_perfect := second.ss_error == 0):
            slopes, whole = self._of_slopes(second.effects), second.effects
            settled = settled & ~(is_perfect & (dot(slopes, slopes) < FLAT * dot(whole, whole)))
        variances = row_squares(second.root) * (second.ss_error / self.df[places])
        if isinstance(self.covariance, Sandwich):
            robust = self._robust_variances(self.covariance, places, second)
            settled = settled & (
                is_perfect | (robust >= LEAST_ROBUST_SHARE * variances).all(axis=0)
            )
            variances = np.where(is_perfect, variances, robust)
        self._record(places, second.coef, variances, second.effects, second.ss_error)
        return settled

    def _robust_variances(self, covariance: Sandwich, places: Indices, second: SecondPass) -> Array:
        """(p, m); NaN for a fit that must be made on its own."""
        lags = 0
        if isinstance(covariance, NeweyWest):
            lags = covariance.lags or 0
            covariance = replace(covariance, timeline=None)  # absent rows are zeros already
        width = len(second.root)
        meat = np.full((len(places), width, width), np.nan)
        n, df = self.n[places], self.df[places].astype(int)
        are_alike = not np.count_nonzero((n != n[0]) | (df != df[0]))
        sizes = zip(n.tolist(), df.tolist(), strict=True)
        for own_n, own_df in [next(sizes)] if are_alike else set(sizes):
            if own_n > lags and own_df > 0:
                alike = slice(None) if are_alike else (n == own_n) & (df == own_df)
                basis, residuals = second.basis[alike], second.residuals[alike]
                scores = covariance.scores(basis, residuals, own_n, own_df)
                meat[alike] = scores @ scores.mT
        root = second.root.transpose(2, 0, 1)
        return np.vecdot(root @ meat, root).T

    def _record(
        self,
        places: slice | Indices,
        coef: Array,
        variances: Array,
        effects: Array,
        ss_error: Array,
    ) -> None:
        ss_regression = dot(self._of_slopes(effects), self._of_slopes(effects))
        self.coef.T[:, places] = coef
        self.se.T[:, places] = np.sqrt(variances)
        self.r2[places] = ss_regression / (ss_regression + ss_error)

    def _of_slopes(self, values: np.ndarray) -> np.ndarray:
        return values[1:] if self.intercept else values


def _batches(
    source: RowSource | None, places: slice, chosen: Mask
) -> Iterator[tuple[Indices, StackedRows]]:
    """A few of the chosen at a time: where they stand among the places, and their rows."""
    if source is not None:
        found, size = chosen.nonzero()[0], max(CELLS_AT_ONCE // source.cells, 1)
        for start in range(0, len(found), size):
            some = found[start : start + size]
            yield some, source.read(places.start + some)
