"""For easy fits with a coefficient near zero, a step of refinement in extra precision.

The step needs X'e, which is almost all cancellation. So each column, and the coefficients, are cut
into a leading digit and the rest. X'e is a sum of products of three of these. Those of three digits
are whole numbers that add up with no rounding, and all others are small.
"""

import math

import numpy as np

from xlreg.stats.arrays import Array, Indices
from xlreg.stats.lstsq import accuracy
from xlreg.stats.lstsq.double_double import (
    Pair,
    binary_scale,
    largest_magnitude,
    multiply,
    signed_digits,
    two_sum,
)
from xlreg.stats.repeated.first_pass import FirstPass, times, transposed_times
from xlreg.stats.repeated.second_pass import StackedRows


def polish(first: FirstPass, fits: Indices, rows: StackedRows) -> None:
    """Improve the solutions of some m of the fits, in place."""
    own = first.take(fits)
    _, size, height = rows.heads.shape
    # A column's digits have a norm of about 2**bits at most, and so by Cauchy and Schwarz no sum
    # of products passes size × 2**(3 bits). One bit is spare for that "about".
    bits = (52 - size.bit_length()) // 3
    column_scale = binary_scale(np.sqrt(own.squares.T))[:, :, None]  # (m, p + 1, 1)
    combination = own.triangle[:, -1].T[:, None] * column_scale.mT  # that gives the residuals
    scale = binary_scale(largest_magnitude(combination, axis=-1))  # (m, 1, 1)
    digit, rest = _cut((combination, None), scale, bits)  # (m, 1, p + 1) each
    unit = scale[:, 0, 0] * 4.0**-bits  # (m,) of a product of two digits

    def residuals(digits: Array, rests: Array) -> tuple[Array, Array]:
        """In that unit, the whole part and the small part: (m, 1, rows) each."""
        return digit @ digits, rest @ digits + (digit + rest) @ rests

    digits, rests = _cut_centred(rows, own.centre, column_scale, bits)  # (m, p + 1, h) each
    whole, small = residuals(digits, rests)
    sums = np.vecdot(digits, whole) + (np.vecdot(digits, small) + np.vecdot(rests, whole + small))
    gradient = (sums * column_scale[..., 0]).T[:-1] * (unit * 2.0**-bits)  # (p, m)
    step = transposed_times(own.inverse, gradient)

    # Moving the intercept back from the centre cancels too. It is minus the residual at the origin,
    # a row that has the size of the others once it is divided by the root of its variance.
    origin, origin_scale = -own.centre, binary_scale(np.sqrt(own.variances[0]))
    origin[0] = 1.0
    whole, small = residuals(
        *_cut(((origin / origin_scale).T[..., None], None), column_scale, bits)
    )
    own.coef[0] = (whole + small).ravel() * (-unit * origin_scale)
    coef = own.coef + times(own.root, step)

    # What is rounded is now the rests, each under 1, where it was whole columns and coefficients.
    share = (math.sqrt(height) + size) * 2.0**-bits
    noise = share * accuracy.unrefined_noise(own.ss_gross, own.inflation)
    first.is_accurate[fits] = accuracy.has_accurate_coefficients(coef, own.variances, noise)
    first.coef[:, fits], first.effects[:, fits] = coef, own.effects + step
    first.triangle[:-1, -1, fits] = own.triangle[:-1, -1] - times(own.inverse, step)


def _cut(value: Pair, scale: Array, bits: int) -> tuple[Array, Array]:
    """The leading digit of value / scale, and the rest."""
    head, tail = value
    digit, rest = next(signed_digits((head, None), scale, bits))
    if tail is not None:
        rest += tail * (2.0**bits / scale)
    return digit, rest


def _cut_centred(rows: StackedRows, centre: Array, scale: Array, bits: int) -> tuple[Array, Array]:
    """The same for the centred and weighted columns, with nothing rounded but the rests."""
    centre, roots = centre.T[:, :, None], rows.root_weights
    if roots is not None and np.count_nonzero(roots * (roots - 1)):
        heads, tails = two_sum(rows.heads, -centre)
        if rows.tails is not None:
            tails += rows.tails
        return _cut(multiply((heads, tails), (roots[:, None], None)), scale, bits)
    # With weights of only 0 and 1, it is several times quicker to cut first.
    parts = _cut((rows.heads, rows.tails), scale, bits)
    for part, of_centre in zip(parts, _cut((centre, None), scale, bits), strict=True):
        part -= of_centre
        rows.weigh(part)
    return parts
