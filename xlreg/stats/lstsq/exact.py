"""The exact route, for few columns: a Gram matrix with no rounding, factored in long integers.

Its coefficients are the exact solution for the doubles passed in, correctly rounded. (With weights,
for the doubles nearest their square roots.) The factoring is cubic in Python objects, so the QR
route takes over for many columns.

Each weighted column is scaled by the power of two that brings its largest value just under 1. Then
fixed point serves: an integer stands for itself over 2**FRACTION_BITS.
"""

import math
from functools import cache, cached_property, lru_cache, reduce
from itertools import islice
from operator import mul, sub
from typing import NamedTuple

import numpy as np

from xlreg.stats.arrays import Array, Indices
from xlreg.stats.lstsq import double_double
from xlreg.stats.lstsq.problem import Problem
from xlreg.stats.lstsq.rank import ROUNDING, check_has_slope, check_magnitudes
from xlreg.stats.lstsq.solution import DataSolution

BLOCK_HEIGHT = 2048  # so that a digit has at least 20 bits
# Only what lies 72 decimal places below a column's largest value is cut off.
MOST_DIGITS = 12
# Powers hold 32 decimal digits, and ten of those must outlast the cancellation among them.
POWER_ROUNDING = 1e-22
# So a kept column can cancel to 1e-22 of its parts, and the normal equations lose twice those
# digits. These bits are 96 decimal places, which leaves 52.
FRACTION_BITS = 320
# A term this small beside y is the rounding of those 52 places, where the exact answer is zero.
NEGLIGIBLE = 1e-45
# Residuals and coordinates may lose about one digit of their 16, so that easy data is quick.
ALLOWED_CANCELLATION = 16

Vector = list[int]  # in fixed point
LowerTriangle = list[Vector]  # row j has j + 1 entries
_UNIT = 2.0**-FRACTION_BITS  # a fixed-point number times this is the nearest double
_identity = cache(np.eye)


def solve(problem: Problem) -> DataSolution:
    gram = reduce(_add, [_multiply_out(problem, rows) for rows in problem.blocks(BLOCK_HEIGHT)])
    check_magnitudes(gram.magnitudes, problem.weights)
    factors = _Factors(gram, problem)
    kept = factors.kept[:-1]
    if len(kept) < problem.width:
        check_has_slope(len(kept) - problem.first_slope)

    # What is left of y is y - X @ coef, so its combination holds the coefficients.
    coef = -factors.triangle[:-1, -1]
    for i in range(len(kept)):
        if abs(factors.rounded[-1][i]) * factors.norms[i] <= NEGLIGIBLE * factors.norms[-1]:
            coef[i] = 0.0
    explained = sum(factors.explained[problem.first_slope :])
    lengths = np.array(factors.lengths[:-1])
    return DataSolution(
        kept=kept,
        coef=coef,
        root=factors.triangle[:-1, :-1] / lengths,
        ss_regression=math.ldexp(explained * _UNIT, 2 * gram.exponents[-1]),
        ss_error=math.ldexp(factors.squares[-1] * _UNIT, 2 * gram.exponents[-1]),
        preconditioner=factors.orthogonalise,
        preconditioned_root=_identity(len(kept)) / lengths,
        preconditioned_coef=np.zeros(len(kept)),
    )


class _Gram(NamedTuple):
    """The Gram matrix of some rows of the weighted and scaled [1, x, y]."""

    entries: LowerTriangle
    exponents: list[int]  # (p + 1,) the weighted columns are under 2**exponent
    magnitudes: list[float]  # (p + 1,) of the unweighted columns


def _multiply_out(problem: Problem, rows: slice) -> _Gram:
    """By long multiplication, in digits so short that doubles hold each place's sum exactly."""
    columns = problem.columns(rows)
    magnitudes = largest = double_double.largest_magnitude(columns[0], axis=1)  # (p + 1, 1)
    if problem.weights is not None:
        columns = double_double.multiply(columns, (np.sqrt(problem.weights[rows]), None))
        largest = double_double.largest_magnitude(columns[0], axis=1)
    scales = double_double.binary_scale(largest)

    # A first digit is at most 2**bits and a later one half that. So a row adds to a place at most
    # MOST_DIGITS + 2 quarters of 2**(2 * bits), and all the rows together under 2**53.
    size, height = columns[0].shape
    bits = (51 - (height - 1).bit_length()) // 2
    digits = []  # each is (p + 1, rows)
    for digit, rest in islice(double_double.signed_digits(columns, scales, bits), MOST_DIGITS):
        digits.append(digit)
        if not np.count_nonzero(rest):
            break
    stacked = np.concatenate(digits)
    sums = np.bincount(_places(len(digits), size), stacked.dot(stacked.T).ravel())
    by_place = sums.astype(np.int64).reshape(size, size, -1).tolist()

    entries: LowerTriangle = []
    for j, row in enumerate(by_place):
        entries.append([])
        for places in row[: j + 1]:
            whole = 0
            for place in places:
                whole = (whole << bits) + place
            entries[j].append(whole << FRACTION_BITS >> 2 * bits * len(digits))
    exponents = [math.frexp(scale)[1] - 1 for scale in scales.ravel().tolist()]
    return _Gram(entries, exponents, magnitudes.ravel().tolist())


@lru_cache(32)
def _places(digits: int, size: int) -> Indices:
    """Where each product of two columns' digits goes in a flat (size, size, 2 * digits - 1)."""
    first_digit, first_column, digit, column = np.indices((digits, size, digits, size))
    return ((first_column * size + column) * (2 * digits - 1) + first_digit + digit).ravel()


def _add(first: _Gram, second: _Gram) -> _Gram:
    exponents = list(map(max, first.exponents, second.exponents))
    entries = [[0] * (j + 1) for j in range(len(exponents))]
    for part in (first, second):
        shifts = list(map(sub, exponents, part.exponents))
        for j, row in enumerate(part.entries):
            for i, entry in enumerate(row):
                entries[j][i] += entry >> (shifts[i] + shifts[j])
    return _Gram(entries, exponents, list(map(max, first.magnitudes, second.magnitudes)))


class _Factors:
    """U and D in U'GU = D, for the scaled columns that are kept and then y: k + 1 of each entry."""

    def __init__(self, gram: _Gram, problem: Problem) -> None:
        self.kept: list[int] = []
        self.exponents: list[int] = []
        self.norms: list[float] = []
        # Entry j is column j of U: it forms column j's residual on the kept columns before it.
        self.combinations: list[Vector] = []
        self.rounded: list[list[float]] = []  # the same in doubles
        self.squares: Vector = []  # D, those residuals' sums of squares
        self.lengths: list[float] = []  # their roots, in the columns' own units
        self.cancellation = 1.0  # the most by which a residual's parts exceed it
        self.explained: Vector = []  # the latest column's squares, less its residual's, by column
        for j in range(len(gram.entries)):
            self._take_column(j, gram, problem)
        self.triangle = self._unscaled(self.rounded)  # U in doubles: (k + 1, k + 1)

    def _take_column(self, j: int, gram: _Gram, problem: Problem) -> None:
        """A step of Gram-Schmidt, which applies the rank rule to each column and to y."""
        row = gram.entries[j]
        products = [row[i] for i in self.kept]
        combination = [0] * len(products) + [1 << FRACTION_BITS]
        self.explained = explained = []
        for earlier, earlier_square in zip(self.combinations, self.squares, strict=True):
            product = sum(map(mul, earlier, products))  # with twice the fraction bits
            share = product // earlier_square
            explained.append(share * product >> 2 * FRACTION_BITS)
            for i, entry in enumerate(earlier):
                combination[i] -= share * entry >> FRACTION_BITS
        square = row[j] - sum(explained)

        norm, length = math.sqrt(row[j] * _UNIT), math.sqrt(max(square, 0) * _UNIT)
        rounded = [entry * _UNIT for entry in combination]
        parts = list(map(mul, map(abs, rounded), [*self.norms, norm]))
        gross = sum(parts)
        is_dependent = length <= ROUNDING * gross
        if is_dependent and problem.polynomials:
            noise = _noise_with_powers([*self.kept, j], combination, parts, gram.entries, problem)
            is_dependent = length <= noise
        if not is_dependent:
            self.cancellation = max(self.cancellation, gross / length)
        elif j == problem.width:  # a perfect fit, whose predictions get all the digits there are
            explained.append(square)
            square, length, self.cancellation = 0, 0.0, 1 / POWER_ROUNDING
        else:
            return
        self.kept.append(j)
        self.exponents.append(gram.exponents[j])
        self.norms.append(norm)
        self.combinations.append(combination)
        self.rounded.append(rounded)
        self.squares.append(square)
        self.lengths.append(math.ldexp(length, gram.exponents[j]))

    @cached_property
    def tails(self) -> Array:
        """What the doubles of `triangle` leave out."""
        tails = [
            [(entry - int(head / _UNIT)) * _UNIT for entry, head in zip(*pair, strict=True)]
            for pair in zip(self.combinations, self.rounded, strict=True)
        ]
        return self._unscaled(tails)

    def orthogonalise(self, problem: Problem, rows: slice) -> Array:
        """The preconditioner U, which leaves orthogonal columns and the residuals."""
        columns = problem.kept_columns(rows, self.kept)
        depth = double_double.depth_for(self.cancellation / ALLOWED_CANCELLATION)
        triangle = self.triangle, self.tails if depth else None
        return double_double.triangular_product(triangle, columns, depth)

    def _unscaled(self, columns: list[list[float]]) -> Array:
        """A triangle for the columns in their own units."""
        padded = [column + [0.0] * (len(columns) - len(column)) for column in columns]
        exponents = np.array(self.exponents, np.intc)
        return np.ldexp(padded, exponents[:, None] - exponents).T


def _noise_with_powers(
    columns: list[int],
    combination: Vector,
    parts: list[float],
    gram: LowerTriangle,
    problem: Problem,
) -> float:
    """`rank.rounding_noise`, knowing that the powers of one variable are not rounded one by one.

    Rounding x moves a polynomial q by x q'(x) times that rounding. For dates this is many orders
    of magnitude less than its `parts`, the norms of the combination's separate terms, suggest.
    """
    entries = dict(zip(columns, combination, strict=True))
    rounded_alone = dict(zip(columns, parts, strict=True))
    if problem.intercept:
        del rounded_alone[0]  # the ones are exact
    rounded_together = 0.0
    for polynomial in problem.polynomials:
        powers = {problem.first_slope + column: power for column, power in polynomial.items()}
        slope = {i: power * entries[i] for i, power in powers.items() if i in entries}  # x q'(x)
        square = sum(slope[i] * slope[j] * gram[max(i, j)][min(i, j)] for i in slope for j in slope)
        rounded_together += math.sqrt(abs(square >> 2 * FRACTION_BITS) * _UNIT)
        for i in slope:
            del rounded_alone[i]
    from_inputs = ROUNDING * (sum(rounded_alone.values()) + rounded_together)
    return from_inputs + POWER_ROUNDING * sum(parts)
