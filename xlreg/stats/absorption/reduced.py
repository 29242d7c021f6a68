"""The normal equations of the smaller effects, once the largest has been removed by its means.

With D the m dummies of the smaller effects, T the weights of the largest one's levels and C the
weights of each pair of levels, the matrix is D'WD - C'T⁻¹C. For two effects it is the Laplacian
of the graph that joins levels with a unit in common (Abowd, Creecy and Kramarz 2002).
"""

from collections.abc import Callable
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np
import scipy  # loads scipy.sparse on first use, so that other models never wait for it
from scipy.linalg.lapack import dpotrf, dpotrs

from xlreg.errors import NUM, XlregError
from xlreg.stats.arrays import Array, Indices, Mask
from xlreg.stats.codes import sums_by
from xlreg.stats.lstsq.problem import BLOCK_CELLS

# These five are measured, and affect only speed and memory.
MOST_DENSE_LEVELS = 500
DENSE_CELLS_PER_ROW = 2
QUICK_STEPS = 100  # a well-connected panel needs far fewer
MOST_FACTOR_CELLS = 30_000_000
MOST_FACTOR_WORK = 2e9  # multiplications

MOST_STEPS = 20_000
# Of a column's length. The error that is left lies among the dummies, to which the exact result is
# orthogonal, so it reaches the coefficients only as its square.
TOLERANCE = 1e-12
# Of a level's weight. It only preconditions, so it costs steps and never digits. Any smaller, and
# rounding along a dependence among three effects would stay above the tolerance.
RIDGE = 1e-6

Solver = Callable[[Array], Array]


class ReducedSystem:
    def __init__(self, largest: Indices, others: list[Indices], weights: Array | None) -> None:
        """Each effect's (n,) codes run from 0, with none unused."""
        self.largest, self.others, self.weights = largest, others, weights
        self.totals = np.bincount(largest, weights)  # T
        own_totals = [np.bincount(codes, weights) for codes in others]
        self.sizes = [len(totals) for totals in own_totals]
        self.level_totals = np.concatenate(own_totals)  # (m,) the diagonal of D'WD
        self.size = len(self.level_totals)
        self.is_small = self.size <= MOST_DENSE_LEVELS

    @cached_property
    def pairs(self) -> Any:
        """C, dense or sparse."""
        return _side_by_side(
            [
                self._table(self.largest, codes, (len(self.totals), size))
                for codes, size in zip(self.others, self.sizes, strict=True)
            ]
        )

    def _table(self, rows: Indices, columns: Indices, shape: tuple[int, int]) -> Any:
        """The weight of each pair of two effects' levels."""
        cells = shape[0] * shape[1]
        places = rows * shape[1]
        places += columns
        if cells <= max(DENSE_CELLS_PER_ROW * len(rows), 100_000):
            return sums_by(places, self.weights, cells).reshape(shape)
        # scipy would add up the repeats too, but its sort takes several times as long as numpy's.
        places = places.astype(np.min_scalar_type(-cells))
        if self.weights is None:
            places, counts = np.unique(places, return_counts=True)
            sums = counts.astype(float)
        else:
            places, repeats = np.unique(places, return_inverse=True)
            sums = sums_by(repeats, self.weights, len(places))
        own_rows = places // shape[1]
        ends = own_rows, places - own_rows * shape[1]
        return scipy.sparse.csr_array(
            (sums, tuple(end.astype(np.int32) for end in ends)), shape, float
        )

    def by_effect(self, values: Array) -> list[Array]:
        """(..., m) as a piece for each effect."""
        return np.split(values, np.cumsum(self.sizes)[:-1], axis=-1)

    def right_side(self, column: Array) -> Array:
        """(m,) D'W times an (n,) column that has lost its means by the largest effect."""
        weighted = column if self.weights is None else column * self.weights
        effects = zip(self.others, self.sizes, strict=True)
        return np.concatenate([sums_by(codes, weighted, size) for codes, size in effects])

    def means(self, values: Array) -> Array:
        """For (m,) values of the levels, their mean within each level of the largest effect."""
        return self.pairs @ values / self.totals

    def spread(self, values: Array, largest: Indices, others: list[Indices]) -> Array:
        """For rows at these levels, D times the (m,) values, less the largest effect's means."""
        column = (-self.means(values))[largest]
        for codes, own in zip(others, self.by_effect(values), strict=True):
            column += own[codes]
        return column

    @cached_property
    def _among_others(self) -> Any:
        """D'WD without its diagonal; None for a single effect, whose dummies never overlap."""
        if len(self.others) == 1:
            return None
        blocks: list[list[Any]] = [[None] * len(self.others) for _ in self.others]
        for a, b in combinations(range(len(self.others)), 2):
            table = self._table(self.others[a], self.others[b], (self.sizes[a], self.sizes[b]))
            blocks[a][b] = scipy.sparse.csr_array(table)
            blocks[b][a] = blocks[a][b].T
        return scipy.sparse.block_array(blocks, format="csr")

    @cached_property
    def matrix(self) -> Any:
        """(m, m), dense or sparse as `pairs` is."""
        is_dense = isinstance(self.pairs, np.ndarray)
        diagonal = np.diag if is_dense else scipy.sparse.diags_array
        matrix, roots = diagonal(self.level_totals.astype(float)), 1 / np.sqrt(self.totals)
        height = max(BLOCK_CELLS // self.size, self.size) if is_dense else len(roots)
        for top in range(0, len(roots), height):  # a scaled copy of it all would be fresh memory
            scaled = self.pairs[top : top + height] * roots[top : top + height, None]
            matrix = matrix - scaled.T @ scaled
        return matrix if self._among_others is None else matrix + self._among_others

    def dense(self, free: Mask) -> Array:
        """The matrix for the free levels."""
        matrix = self.matrix if isinstance(self.matrix, np.ndarray) else self.matrix.toarray()
        return matrix[free][:, free]

    def cholesky(self, free: Mask) -> Array:
        factor, failed = dpotrf(self.dense(free))
        if failed:
            raise _unsolved()
        return factor

    @cached_property
    def _transposed(self) -> Any:
        return self.pairs.T

    def times(self, values: Array) -> Array:
        """The matrix times (m,) values, without forming it."""
        product = self.level_totals * values - self._transposed @ self.means(values)
        return product if self._among_others is None else product + self._among_others @ values


class LevelSolver:
    """Finds one solution of a reduced system, in which only the free levels are independent.

    A small system is factorised. A large one takes conjugate gradients, which are quick where the
    panel is well connected. Where it is not, the matrix is usually narrow enough to factorise.
    """

    def __init__(self, system: ReducedSystem, free: Mask, moving: Mask | None = None) -> None:
        """Gradients are quickest if every level may move. `moving` holds the others at zero."""
        self.system, self.free, self._moving = system, free, moving
        self._precondition: Solver = self._by_diagonal

    def solve(self, right_side: Array, length: float) -> Array:
        """(m,) values. `length` is the weighted length of the column that they should fit."""
        values = np.zeros(self.system.size)
        if self.system.is_small:
            if self.free.any():
                values[self.free] = dpotrs(self._cholesky, right_side[self.free])[0]
            return values
        goal = (TOLERANCE * length) ** 2
        for steps in (QUICK_STEPS, MOST_STEPS):
            if self._iterate(values, right_side, goal, steps):
                return values
            self._precondition = self._sparse_solver or self._precondition
        raise _unsolved()

    def _by_diagonal(self, residual: Array) -> Array:
        return residual * self._scale

    @cached_property
    def _scale(self) -> Array:
        system = self.system
        diagonal = system.level_totals - (1 / system.totals) @ (system.pairs * system.pairs)
        # A level that the largest effect absorbs has only rounding there.
        scale = 1 / np.maximum(diagonal, 1e-4 * system.level_totals)
        return scale if self._moving is None else scale * self._moving

    @cached_property
    def _cholesky(self) -> Array:
        return self.system.cholesky(self.free)

    def _iterate(self, values: Array, right_side: Array, goal: float, steps: int) -> bool:
        """Preconditioned conjugate gradients (Hestenes and Stiefel 1952), in place."""
        residual = right_side - self.system.times(values) if values.any() else right_side.copy()
        direction = self._precondition(residual)
        size = residual @ direction
        for _ in range(steps):
            if size <= goal:
                break
            change = self.system.times(direction)
            step = size / (direction @ change)
            values += step * direction
            residual -= step * change
            steepest = self._precondition(residual)
            size, last_size = residual @ steepest, size
            direction = steepest + size / last_size * direction
        return bool(size <= goal)

    @cached_property
    def _sparse_solver(self) -> Solver | None:
        """From a sparse factor, unless that would take too much memory or time."""
        system = self.system
        pairs = scipy.sparse.csr_array(system.pairs)
        if np.square(np.diff(pairs.indptr), dtype=float).sum() > MOST_FACTOR_CELLS:
            return None
        matrix = scipy.sparse.csr_array(system.matrix)
        # The second effect's levels are ordered to hug the diagonal. A factor fills no cell that
        # is left of its row's first entry, so its size is known in advance.
        second = system.sizes[0]
        order = np.arange(system.size)
        order[:second] = scipy.sparse.csgraph.reverse_cuthill_mckee(matrix[:second, :second], True)
        order = order[self.free[order]]
        # The ridge keeps a factor in being while some of the free levels still depend on others.
        share = RIDGE if len(system.others) > 1 else 0.0
        ridge = scipy.sparse.diags_array(share * system.level_totals[order])
        matrix = (matrix[order][:, order] + ridge).tocsc()
        firsts = np.minimum.reduceat(matrix.indices, matrix.indptr[:-1])
        # A column is as tall as the rows that reach it, and costs the square of that.
        heights = np.bincount(firsts, minlength=len(order)).cumsum() - np.arange(
            len(order), dtype=float
        )
        if heights.sum() > MOST_FACTOR_CELLS or heights @ heights > MOST_FACTOR_WORK:
            return None
        factor = scipy.sparse.linalg.splu(matrix, permc_spec="NATURAL", diag_pivot_thresh=0.0)

        def solve(residual: Array) -> Array:
            values = np.zeros(len(residual))
            values[order] = factor.solve(residual[order])
            return values

        return solve


def _side_by_side(tables: list[Any]) -> Any:
    if len(tables) == 1:
        return tables[0]
    if all(isinstance(table, np.ndarray) for table in tables):
        return np.hstack(tables)
    return scipy.sparse.hstack(list(map(scipy.sparse.csr_array, tables)), format="csr")


def _unsolved() -> XlregError:
    return XlregError(
        "The fixed effects are too weakly connected to be separated; absorb fewer of them, or "
        "make the weights less unequal.",
        NUM,
    )
