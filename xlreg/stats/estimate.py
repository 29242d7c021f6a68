"""What every estimator returns, and all that a covariance needs to know of it.

With `root` the triangular root of the bread, (X'WX)⁻¹ = root @ root.T, the weighted columns times
`root` are orthonormal. Inference is done in those coordinates, where the bread is the identity
and nothing is ill conditioned, however hard the data.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.linalg import solve_triangular

from xlreg.errors import XlregError
from xlreg.stats.absorption.effects import FixedEffects
from xlreg.stats.anova import Anova
from xlreg.stats.arrays import Array, Indices
from xlreg.stats.leverage import leverage, one_minus_leverage
from xlreg.stats.lstsq.problem import Problem

# With absorbed effects, 1 - leverage is a plain difference, and this much of it may be rounding.
FITS_ITSELF = 1e-9


@dataclass(eq=False)
class Estimate:
    """Coefficients for the k of the design's p columns that were kept, from n rows.

    An estimator that has rows overrides `basis` and `residuals`. They cost as much as the fit
    itself and classical errors need neither, so it forms them only when asked.
    """

    n: int
    width: int  # p
    intercept: bool  # whether the first column is the intercept's
    kept: list[int]  # (k,) rising
    coef: Array  # (k,)
    root: Array  # (k, k) upper triangular
    dispersion: float  # the variance of an error of weight 1; NaN with no degrees of freedom
    df: int  # of the error
    anova: Anova
    weights: Array | None = None  # (n,)
    absorbed: FixedEffects | None = None  # they have no columns, but `df` and `anova` count them
    ss_within: float = math.nan  # y's sum of squares once they are removed

    anova_gives_f = False  # whether the ANOVA's F is the classical test of all the slopes

    @property
    def rank(self) -> int:
        return len(self.kept)

    @property
    def parameters(self) -> int:
        """The kept columns and the absorbed levels."""
        return self.n - self.df

    @property
    def is_centred(self) -> bool:
        """Whether sums of squares are about the mean."""
        return self.intercept or self.absorbed is not None

    @property
    def omitted(self) -> list[int]:
        if self.rank == self.width:
            return []
        return sorted(set(range(self.width)).difference(self.kept))

    @property
    def is_perfect(self) -> bool:
        return self.anova.ss_error == 0

    @property
    def basis(self) -> Array:
        """(k, n) orthonormal rows that span the weighted columns."""
        raise _no_rows()

    @property
    def residuals(self) -> Array:
        """(n,) y less its fitted value."""
        raise _no_rows()

    def basis_and_residuals(self) -> tuple[Array, Array]:
        """For an estimator that builds on this one, in as little memory as can be."""
        return self.basis, self.residuals

    @property
    def fitted(self) -> Array:
        """(n,)"""
        raise _no_rows()

    @property
    def slope_squares(self) -> Array:
        """Each slope's column's sum of squares, once the intercept or the effects are removed."""
        raise _no_rows()

    def predict(self, new_rows: Problem, levels: Sequence[Indices] = ()) -> tuple[Array, Array]:
        """(q,) predictions and their (q, k) orthonormal coordinates. `new_rows.y` is zero.

        `levels` has the rows' (q,) codes for each absorbed effect. A prediction is NaN where it
        would need the coefficient of an omitted column.
        """
        raise _no_rows()

    @property
    def weighted_residuals(self) -> Array:
        """(n,) on the scale where every error has the same variance. Times `basis`, the scores."""
        return self.weighted(self.residuals)

    @property
    def leverage(self) -> Array:
        """(n,) the diagonal of the hat matrix."""
        return leverage(self.basis) + (0.0 if self.absorbed is None else self.absorbed.leverage)

    @property
    def one_minus_leverage(self) -> Array:
        """(n,) NaN for a row that must fit itself exactly."""
        if self.absorbed is None:
            return one_minus_leverage(self.basis)
        complement = 1 - self.leverage
        return np.where(complement > FITS_ITSELF, complement, np.nan)

    def explained(self, values: Array) -> Array:
        """The hat matrix times (n,) weighted values."""
        return self.basis @ values @ self.basis + (values - self.without_effects(values))

    def without_effects(self, values: Array) -> Array:
        """What the absorbed effects leave of (n,) weighted values."""
        if self.absorbed is None:
            return values
        left = values / self.weighted(np.ones(self.n))
        self.absorbed.remove(left)
        return self.weighted(left)

    @property
    def effects(self) -> Array:
        """(k,) the coefficients in orthonormal coordinates."""
        return solve_triangular(self.root, self.coef, check_finite=False)

    @property
    def loglik(self) -> float:
        """For normal errors."""
        if self.is_perfect:
            return math.nan
        jacobian = 0.0 if self.weights is None else float(np.log(self.weights).sum())
        variance = self.anova.ss_error / self.n
        return (jacobian - self.n * (math.log(2 * math.pi * variance) + 1)) / 2

    def weighted(self, values: Array) -> Array:
        """(..., n) values times the roots of their rows' weights."""
        return values if self.weights is None else values * np.sqrt(self.weights)

    def by_column(self, kept_values: Array) -> Array:
        """(k, ...) values as (p, ...), with NaN for the omitted columns."""
        if self.rank == self.width:
            return kept_values
        values = np.full((self.width, *kept_values.shape[1:]), np.nan)
        values[self.kept] = kept_values
        return values


def _no_rows() -> XlregError:
    return XlregError("This needs the rows of the data, which summary statistics do not give.")
