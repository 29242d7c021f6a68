"""A set of fixed effects: their rank, their removal from a column, and their leverage."""

from collections.abc import Iterator
from functools import cached_property, reduce

import numpy as np
from scipy.linalg.lapack import dtrtri

from xlreg.errors import NUM, XlregError
from xlreg.stats.absorption.identification import NO_GAP, free_levels
from xlreg.stats.absorption.reduced import LevelSolver, ReducedSystem
from xlreg.stats.arrays import Array, Indices, Mask
from xlreg.stats.codes import sums_by
from xlreg.stats.lstsq.problem import BLOCK_CELLS

# Leverage takes a dense factor of the smaller effects, and a pass over the rows for each level.
MOST_LEVERAGE_LEVELS = 3_000
QUICK_LEVERAGE_CELLS, MOST_LEVERAGE_CELLS = 20_000_000, 500_000_000
# Forming the reduced system loses as many digits as the weights span. A second sweep wins back as
# many as the first had.
EVEN_WEIGHTS, MOST_UNEVEN_WEIGHTS = 1e3, 1e10
LITTLE_LEFT = 0.01  # of a column's sum of squares


class FixedEffects:
    def __init__(self, codes: list[Indices], weights: Array | None = None) -> None:
        """Each effect's (n,) codes run from 0, with none unused."""
        self.codes, self.weights = codes, weights
        self.sizes = [int(own.max()) + 1 for own in codes]
        self._order = sorted(range(len(codes)), key=lambda effect: -self.sizes[effect])
        self._largest, *others = (codes[effect] for effect in self._order)
        self.rank = max(self.sizes)
        self._solver, self._sweeps = None, 1
        if not others:
            self._totals = np.bincount(self._largest, weights)
            return
        span = 1.0 if weights is None else weights.max() / weights.min()
        if span > MOST_UNEVEN_WEIGHTS:
            raise XlregError(
                f"The weights differ by a factor of {span:.0e}, too much to absorb several "
                "effects; absorb one, and write C() for the others.",
                NUM,
            )
        system = ReducedSystem(self._largest, others, weights)
        self._totals = system.totals
        self._solver = LevelSolver(system, free_levels(system))
        self._sweeps = 1 if span < EVEN_WEIGHTS else 2
        self.rank += int(np.count_nonzero(self._solver.free))

    def remove(self, column: Array) -> list[Array]:
        """Leave only the (n,) column's residuals in it; return each effect's level's value."""
        means = self._remove_means(column)
        if self._solver is None:
            return [means]
        system, length = self._solver.system, self.length(column)
        if length**2 < LITTLE_LEFT * (self._totals @ means**2):
            # The means' rounding is then large beside it, and the reduced system has no solution.
            means += self._remove_means(column)
        values = np.zeros(system.size)
        for _ in range(self._sweeps):
            step = self._solver.solve(system.right_side(column), length)
            step_means, by_effect = system.means(step), system.by_effect(step)
            for rows in _blocks(len(column)):
                others = [codes[rows] for codes in system.others]
                column[rows] += step_means.take(self._largest[rows]) - total_of(by_effect, others)
            values += step
            means -= step_means
        by_size = [means, *system.by_effect(values)]
        return [by_size[self._order.index(effect)] for effect in range(len(by_size))]

    def _remove_means(self, column: Array) -> Array:
        weighted = column if self.weights is None else column * self.weights
        means = sums_by(self._largest, weighted, len(self._totals)) / self._totals
        for rows in _blocks(len(column)):
            column[rows] -= means.take(self._largest[rows])
        return means

    def length(self, column: Array) -> float:
        weighted = column if self.weights is None else column * self.weights
        return float(np.sqrt(column @ weighted))

    def can_tell(self, levels: list[Indices]) -> Mask:
        """For new rows, whether the data settle the sum of their levels' values.

        They do not for a worker and a firm in unconnected groups.
        """
        generator = np.random.default_rng(0)
        values = [generator.standard_normal(size) for size in self.sizes]
        recovered = self.remove(total_of(values, self.codes))
        return abs(total_of(values, levels) - total_of(recovered, levels)) < NO_GAP

    def rank_beyond(self, clusters: list[Indices]) -> int:
        """The rank of the effects that are not nested in any clusters; at least an intercept's."""
        crossing = [
            codes
            for codes, size in zip(self.codes, self.sizes, strict=True)
            if not any(_is_nested(codes, size, outer) for outer in clusters)
        ]
        if len(crossing) == len(self.codes):
            return self.rank
        return FixedEffects(crossing).rank if crossing else 1

    @property
    def largest_leverage(self) -> Array:
        """(n,) each row's share of its level of the largest effect: most of its leverage."""
        return (1.0 if self.weights is None else self.weights) / self._totals[self._largest]

    @property
    def has_quick_leverage(self) -> bool:
        smaller = sum(self.sizes) - max(self.sizes)
        return smaller <= min(MOST_LEVERAGE_LEVELS, QUICK_LEVERAGE_CELLS / len(self._largest))

    @cached_property
    def leverage(self) -> Array:
        """(n,) the diagonal of the dummies' hat matrix."""
        return self.variances(self.codes) * (1.0 if self.weights is None else self.weights)

    def variances(self, levels: list[Indices]) -> Array:
        """For any rows, the variance of the sum of their levels' values, if errors have 1."""
        largest, *others = (levels[effect] for effect in self._order)
        variances = 1 / self._totals[largest]
        if self._solver is None or not self._solver.free.any():
            return variances
        system, free = self._solver.system, self._solver.free
        if system.size > min(MOST_LEVERAGE_LEVELS, MOST_LEVERAGE_CELLS / len(self._largest)):
            raise XlregError(
                f"With {system.size:,} levels beyond the largest effect's, leverage and prediction "
                "intervals are out of reach. For standard errors, use se=HC1 or clusters.",
                NUM,
            )
        values = np.zeros(system.size)
        for orthonormal in dtrtri(system.cholesky(free))[0].T:
            values[free] = orthonormal
            variances += system.spread(values, largest, others) ** 2
        return variances


def total_of(values: list[Array], levels: list[Indices]) -> Array:
    """For each row, the sum of its levels' values."""
    return reduce(np.add, map(np.take, values, levels))


def _blocks(n: int) -> Iterator[slice]:
    """Fresh memory for a whole column would cost more than the arithmetic on it."""
    return (slice(top, top + BLOCK_CELLS) for top in range(0, n, BLOCK_CELLS))


def _is_nested(codes: Indices, size: int, outer: Indices) -> bool:
    one_of_each = np.empty(size, outer.dtype)
    # The first few rows usually show that it is not.
    for rows in (slice(1000), slice(None)):
        own, others = codes[rows], outer[rows]
        one_of_each[own] = others
        if any((one_of_each.take(own[some]) != others[some]).any() for some in _blocks(len(own))):
            return False
    return True


def without_singletons(codes: list[Indices]) -> Mask:
    """The rows that are left once each row alone in a level has gone, which may strand others.

    Such a row fits itself and says nothing of the slopes, yet it would shrink clustered standard
    errors (Correia 2015).
    """
    is_kept = np.ones(len(codes[0]), bool)
    counts = [np.bincount(own) for own in codes]
    lonely = [np.flatnonzero(count == 1) for count in counts]
    if not any(map(len, lonely)):
        return is_kept
    # The sum of a level's places is its row's place once only one is left, so no round rereads all.
    places = np.arange(len(is_kept), dtype=float)
    sums = [
        sums_by(own, places, len(count)).astype(np.intp)
        for own, count in zip(codes, counts, strict=True)
    ]
    while any(map(len, lonely)):
        gone = np.unique(np.concatenate(list(map(np.take, sums, lonely))))
        is_kept[gone] = False
        for own, count, total in zip(codes, counts, sums, strict=True):
            np.subtract.at(count, own[gone], 1)
            np.subtract.at(total, own[gone], gone)
        lonely = [
            own[gone][count[own[gone]] == 1] for own, count in zip(codes, counts, strict=True)
        ]
    return is_kept
