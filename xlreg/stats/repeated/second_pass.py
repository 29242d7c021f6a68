"""Two ways to improve a stack of solutions from their rows, which robust errors need anyway."""

from dataclasses import dataclass

import numpy as np

from xlreg.stats.arrays import Array, Indices, Mask
from xlreg.stats.lstsq import accuracy
from xlreg.stats.lstsq.double_double import EPSILON, depth_for, triangular_product
from xlreg.stats.lstsq.rank import ROUNDING
from xlreg.stats.repeated.first_pass import (
    FirstPass,
    dot,
    inverse_factor,
    row_squares,
    times,
    transposed_times,
)

# Within this factor of the rank rule's threshold, the decision is left to a single fit.
RANK_MARGIN = 2
# The inverse Gram matrix of orthonormal columns has a diagonal of 1. The error estimates take the
# preconditioned columns to be nearly so, and hold to within the root of this factor.
NEARLY_ORTHONORMAL = 2
ALLOWED_CANCELLATION = 16  # in x, which costs the variances about one digit of their 16
LARGE_ERROR = 4  # times a typical one; it affects only speed


@dataclass
class StackedRows:
    """Each fit's [1, x, y] in time order: a copy, which a pass may overwrite."""

    heads: Array  # (m, p + 1, h)
    tails: Array | None  # the same, or (p + 1, h) for all fits
    root_weights: Array | None  # (m, h), zero for an absent row; None if all are 1
    has_powers: bool  # whether the problem has polynomials

    def weigh(self, columns: Array) -> None:
        if self.root_weights is not None:
            columns *= self.root_weights[:, None]


@dataclass
class SecondPass:
    is_accurate: Mask  # (m,)
    coef: Array  # (p, m)
    root: Array  # (p, p, m)
    effects: Array  # (p, m), Q'y for the centred y
    ss_error: Array  # (m,), exactly 0 for a perfect fit
    basis: Array  # (m, p, h), orthonormal rows that span the weighted columns
    residuals: Array  # (m, h), weighted


def refine(first: FirstPass, rows: StackedRows, n: Indices) -> SecondPass:
    """For easy fits, the basis and residuals, and with them the Cholesky route's refinement."""
    centred = rows.heads
    centred -= first.centre.T[:, :, None]
    if rows.tails is not None:
        centred += rows.tails
    rows.weigh(centred)
    m, size, height = centred.shape
    # Q' and the residuals. Each lies in one piece for all fits, so that scores are quick to form.
    columns = np.empty((size, m, height)).swapaxes(0, 1)
    np.matmul(first.triangle.T.copy(), centred, out=columns)
    sums = np.vecdot(columns, columns[:, -1:]).T
    step, ss_error = sums[:-1], sums[-1]
    coef = times(first.inverse, step) - first.triangle[:-1, -1]
    coef[0] += first.centre[-1] - dot(first.centre[:-1], coef)

    noise = accuracy.refined_noise(first.ss_gross, ss_error, first.inflation, n, height)
    is_refined = accuracy.has_accurate_coefficients(coef, first.variances, noise)
    is_refined &= accuracy.has_accurate_intercept(coef, first.centre)
    # Where a coefficient is too near zero for this step, it has been polished already.
    coef, effects = np.where(is_refined, coef, first.coef), first.effects + step * is_refined
    is_accurate = is_refined | first.is_accurate
    basis, residuals = columns[:, :-1], columns[:, -1]
    return SecondPass(is_accurate, coef, first.root, effects, ss_error, basis, residuals)


def reorthogonalise(first: FirstPass, rows: StackedRows, n: Indices) -> SecondPass:
    """For hard fits, as in the QR route: precondition in extra precision, and solve again.

    The preconditioner is the first pass's R^-1, which makes this the CholeskyQR2 of Fukaya and
    others (2014).
    """
    first_root, start = first.root, _starting_coefficients(first)
    triangles = _triangles(first_root, start)
    norms = np.sqrt(first.squares) + abs(first.centre) * np.sqrt(first.squares[0])  # at most
    parts = np.einsum("mij,im->jm", abs(triangles), norms)  # of each new column, before they cancel
    x_parts, y_parts = parts[:-1].max(axis=0), parts[-1]
    # The new x have length 1. Where the first pass's ss_error is not even positive, the residuals
    # may be as small as the rounding of the data.
    y_cancellation = np.fmin(y_parts / np.sqrt(first.ss_error), 1 / EPSILON)
    columns = _preconditioned(rows, triangles, x_parts.max(), y_cancellation.max())
    x, y = columns[:, :-1], columns[:, -1:]  # y is now the start's residuals

    gram = np.triu(x @ x.mT).transpose(1, 2, 0).copy()  # (p, p, m)
    inverse = inverse_factor(gram, omitted=first.constant[:-1])
    root = np.einsum("ijm,jkm->ikm", first_root, inverse)
    step = transposed_times(inverse, np.vecdot(x, y).T)  # (p, m)
    coef = start + times(root, step)
    ss_start, ss_step = np.vecdot(y, y)[:, 0], dot(step, step)
    ss_error = ss_start - ss_step

    # The rounding of the residuals is spread over n rows, and that of the step is not.
    noise = EPSILON * np.sqrt(ss_start / n + ss_step)
    is_accurate = accuracy.has_accurate_coefficients(coef, row_squares(root), noise)
    is_accurate &= (row_squares(inverse) < NEARLY_ORTHONORMAL).all(axis=0)

    # The rank rule. With powers its threshold is lower, by how much only the exact route can tell.
    is_accurate &= ROUNDING * x_parts * RANK_MARGIN < 1
    threshold = ROUNDING * y_parts
    is_perfect = ss_error <= (0.0 if rows.has_powers else (threshold / RANK_MARGIN) ** 2)
    is_imperfect = ss_error > (threshold * RANK_MARGIN) ** 2
    is_accurate &= is_perfect | (is_imperfect & accuracy.has_accurate_ss_error(ss_error, ss_start))
    ss_error[is_perfect] = 0.0

    basis = inverse.transpose(2, 1, 0) @ x
    residuals = (y - step.T[:, None] @ basis)[:, 0]
    centred_y = rows.heads[:, -1:] - first.centre[-1, :, None, None]
    rows.weigh(centred_y)
    effects = np.vecdot(basis, centred_y).T
    return SecondPass(is_accurate, coef, root, effects, ss_error, basis, residuals)


def _preconditioned(
    rows: StackedRows, triangles: Array, x_cancellation: float, y_cancellation: float
) -> Array:
    """(m, p + 1, h), weighted. In a close fit y alone needs many places, which saves time."""
    given = rows.heads, rows.tails
    x_depth, y_depth = depth_for(x_cancellation / ALLOWED_CANCELLATION), depth_for(y_cancellation)
    columns = triangular_product((triangles, None), given, x_depth)
    if y_depth > x_depth:
        columns[:, -1:] = triangular_product((triangles[..., -1:], None), given, y_depth)
    rows.weigh(columns)
    return columns


def _starting_coefficients(first: FirstPass) -> Array:
    """The first pass's, but moved to zero or a short number like 2.5 if within rounding of it.

    Any start will do. But only the exact solution leaves residuals of exactly zero, and nothing
    less can show that a coefficient of a perfect fit is exactly zero.
    """
    coef = first.coef
    noise = accuracy.unrefined_noise(first.ss_gross, first.inflation)
    rounding = LARGE_ERROR * noise * np.sqrt(first.variances)
    short = np.where(abs(coef) < rounding, 0.0, coef.astype(np.float32))
    return np.where(abs(coef - short) < rounding, short, coef)


def _triangles(root: Array, coef: Array) -> Array:
    """What takes [X, y] to [X @ root, y - X @ coef]: (m, p + 1, p + 1)."""
    p, m = coef.shape
    triangles = np.zeros((m, p + 1, p + 1))
    triangles[:, :-1, :-1] = root.transpose(2, 0, 1)
    triangles[:, :-1, -1] = -coef.T
    triangles[:, -1, -1] = 1.0
    return triangles
