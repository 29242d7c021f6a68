"""The normal equations for a stack of fits, by a Cholesky factorisation of all at once."""

from dataclasses import dataclass

import numpy as np

from xlreg.stats.arrays import Array, Indices, Mask
from xlreg.stats.lstsq import accuracy
from xlreg.stats.lstsq.rank import LARGEST_VALUE

# A close fit that only just passes its test has 12 digits in its standard errors, and the second
# pass would give it 15. So one within this factor of failing takes that pass too.
CLOSE_FIT_MARGIN = 4


@dataclass
class FirstPass:
    """`lstsq.accuracy` defines most of these. A failed factorisation leaves NaN or infinity.

    A column that is zero once centred, like an event's dummy outside the event, is omitted: its
    row and column of `triangle` are zero, and so its coefficient and its variance are.
    """

    centre: Array  # (p + 1, m)
    squares: Array  # (p + 1, m)
    constant: Mask  # (p + 1, m), the omitted columns, and whether y stands still
    triangle: Array  # (p + 1, p + 1, m), which takes the centred [X, y] to [Q, residuals]
    effects: Array  # (p, m), Q'y
    coef: Array  # (p, m)
    variances: Array  # (p, m)
    inflation: Array  # (m,)
    ss_error: Array  # (m,)
    ss_gross: Array  # (m,)
    is_accurate: Mask  # (m,), whether each coefficient has its digits, if the fit is easy

    def take(self, fits: Indices) -> "FirstPass":
        return FirstPass(*[values.take(fits, -1) for values in vars(self).values()])

    @property
    def inverse(self) -> Array:
        """R^-1 for the centred columns: (p, p, m)."""
        return self.triangle[:-1, :-1]

    @property
    def root(self) -> Array:
        """R^-1 for the columns as given: (p, p, m). Centring changes only its first row."""
        root = self.inverse.copy()
        root[0] -= transposed_times(self.inverse, self.centre[:-1])
        return root

    def is_in_range(self) -> Mask:
        each_column = accuracy.is_in_range(self.squares, self.centre)
        if np.count_nonzero(self.constant):
            each_column |= self.constant & (abs(self.centre) <= LARGEST_VALUE)
        return np.logical_and.reduce(each_column)

    def is_easy(self) -> Mask:
        """Well conditioned and not a close fit: only a coefficient near zero can lack digits."""
        is_loose = accuracy.has_accurate_ss_error(self.ss_error, CLOSE_FIT_MARGIN * self.ss_gross)
        return is_loose & accuracy.is_well_conditioned(self.inflation)


def solve(gram: Array, centre: Array) -> FirstPass:
    """`gram` is (p + 1, p + 1, m), zero below the diagonal, and is overwritten."""
    gram, centre = np.ascontiguousarray(gram), np.ascontiguousarray(centre)  # as `take` wants them
    squares = gram.diagonal().T.copy()
    constant = squares == 0
    if np.count_nonzero(constant[-1]):
        constant[-1] &= ~gram[:-1, -1].any(axis=0)  # else the squares of y have only underflowed
    inverse = inverse_factor(gram[:-1, :-1], omitted=constant[:-1])
    effects = transposed_times(inverse, gram[:-1, -1])
    coef = times(inverse, effects)
    ss_gross = squares[-1] + dot(squares[:-1], coef * coef)
    variances = row_squares(inverse)
    inflation = np.maximum.reduce(variances * squares[:-1])

    triangle = gram
    np.negative(coef, out=triangle[:-1, -1])
    triangle[-1, -1] = 1.0
    # The intercept is the prediction at the origin, whose centred row is [1, 0, 0] less the centre.
    origin = transposed_times(triangle, centre) - triangle[0]  # (p + 1, m), times -1
    coef[0], variances[0] = origin[-1], dot(origin[:-1], origin[:-1])
    noise = accuracy.unrefined_noise(ss_gross, inflation)
    return FirstPass(
        centre=centre,
        squares=squares,
        constant=constant,
        triangle=triangle,
        effects=effects,
        coef=coef,
        variances=variances,
        inflation=inflation,
        ss_error=squares[-1] - dot(effects, effects),
        ss_gross=ss_gross,
        is_accurate=accuracy.has_accurate_coefficients(coef, variances, noise),
    )


def inverse_factor(gram: Array, omitted: Mask) -> Array:
    """Overwrite (p, p, m) upper triangles with R^-1, for R'R = gram, a column at a time."""
    for j in range(len(gram)):
        earlier, column, pivot = gram[:j, :j], gram[:j, j], gram[j, j]  # `earlier` is already R^-1
        if j:
            above = transposed_times(earlier, column)  # R[:j, j]
            pivot -= dot(above, above)
        np.divide(1.0, np.sqrt(pivot), out=pivot)
        pivot[omitted[j]] = 0.0
        if j:
            np.multiply(times(earlier, above), -pivot, out=column)
    return gram


# Products for matrices (i, j, m) and vectors (i, m).


def times(matrices: Array, vectors: Array) -> Array:
    return np.einsum("ijm,jm->im", matrices, vectors)


def transposed_times(matrices: Array, vectors: Array) -> Array:
    return np.einsum("ijm,im->jm", matrices, vectors)


def row_squares(matrices: Array) -> Array:
    return np.einsum("ijm,ijm->im", matrices, matrices)


def dot(a: Array, b: Array) -> Array:
    return np.einsum("im,im->m", a, b)
