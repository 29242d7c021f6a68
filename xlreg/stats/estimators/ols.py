"""Ordinary and weighted least squares."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from xlreg.stats.anova import Anova
from xlreg.stats.arrays import Array, Indices, Mask
from xlreg.stats.estimate import Estimate
from xlreg.stats.lstsq.problem import Problem
from xlreg.stats.lstsq.rank import ROUNDING
from xlreg.stats.lstsq.solution import DataSolution, precondition
from xlreg.stats.lstsq.solver import solve


class LeastSquares(Estimate):
    anova_gives_f = True

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.solution = solution = _solve_by_precedence(problem)
        n, rank = len(problem.y), len(solution.kept)
        ss_error = solution.ss_error if n > rank else 0.0
        is_flat = not ss_error and _is_constant(problem, solution)
        ss_regression = 0.0 if is_flat else solution.ss_regression
        anova = Anova(ss_regression, ss_error, rank - int(problem.intercept), n - rank)
        super().__init__(
            n,
            problem.width,
            problem.intercept,
            solution.kept,
            solution.coef,
            solution.root,
            anova.ms_error,
            n - rank,
            anova,
            problem.weights,
        )

    @cached_property
    def columns(self) -> Array:
        """(k + 1, n) well-conditioned columns that span the kept ones, then one for y."""
        known = self.solution.preconditioned
        return precondition(self.problem, self.solution.preconditioner) if known is None else known

    @cached_property
    def basis(self) -> Array:
        return self.weighted(self.solution.coordinates(self.columns))

    @cached_property
    def residuals(self) -> Array:
        return np.zeros(self.n) if self.is_perfect else self.solution.residuals(self.columns)

    def basis_and_residuals(self, out: Array | None = None) -> tuple[Array, Array]:
        """`out`, (k + 1, n), may be the problem's own columns: each block is read first."""
        problem, solution = self.problem, self.solution
        both = np.empty((self.rank + 1, self.n)) if out is None else out
        for rows in problem.blocks():
            columns = solution.preconditioner(problem, rows)
            both[:-1, rows] = problem.weighted(solution.coordinates(columns), rows)
            both[-1, rows] = 0.0 if self.is_perfect else solution.residuals(columns)
        return both[:-1], both[-1]

    @property
    def fitted(self) -> Array:
        return self.problem.y - self.residuals

    @property
    def slope_squares(self) -> Array:
        return self.problem.squares_about_mean(self.problem.x)

    @property
    def effects(self) -> Array:
        """From the rows, since undoing `root` would lose digits on hard data."""
        # Any offset will do: the first basis row is the intercept's, and the others ignore it.
        offset = self.problem.y[0] if self.intercept else 0.0
        # It is basis @ y, multiplied from the right so that the basis need not be formed.
        products = self.columns @ self.weighted(self.weighted(self.problem.y - offset))
        effects = self.solution.coordinates(products[:, None])[:, 0]
        effects[0] += offset / self.root[0, 0]
        return effects

    def predict(self, new_rows: Problem, levels: Sequence[Indices] = ()) -> tuple[Array, Array]:
        """Their y is zero, so the predictions are minus the residuals."""
        if not len(new_rows.y):
            return np.empty(0), np.empty((0, self.rank))
        columns = precondition(new_rows, self.solution.preconditioner)
        predictions = 0.0 - self.solution.residuals(columns)
        coordinates = self.solution.coordinates(columns).T
        if self.rank < self.width:
            predictions[self._depend_on_omitted_terms(new_rows, coordinates)] = np.nan
        return predictions, coordinates

    def _depend_on_omitted_terms(self, new_rows: Problem, coordinates: Array) -> Mask:
        """The rows where an omitted term does not follow from the others as it does in the data."""
        columns = [term - self.problem.first_slope for term in self.omitted]
        in_data = self.basis @ self.weighted(self.problem.x[:, columns].T).T
        sizes = np.outer(np.linalg.norm(coordinates, axis=1), np.linalg.norm(in_data, axis=0))
        return (abs(new_rows.x[:, columns] - coordinates @ in_data) > 1e-10 * sizes).any(axis=1)


def _solve_by_precedence(problem: Problem) -> DataSolution:
    """Where columns repeat each other, omit those that come last in the problem's precedence."""
    solution = solve(problem)
    if len(solution.kept) == problem.width or not problem.precedence:
        return solution
    first = int(problem.intercept)
    reordered = solve(problem.with_columns(problem.precedence))
    wanted = {problem.precedence[j - first] for j in reordered.kept[first:]}
    if wanted == {j - first for j in solution.kept[first:]}:
        return solution
    # A column of zeros is omitted wherever it stands.
    is_wanted = np.isin(np.arange(problem.x.shape[1]), list(wanted))
    tails = {j: tail for j, tail in problem.tails.items() if j in wanted}
    return solve(replace(problem, x=problem.x * is_wanted, tails=tails))


def _is_constant(problem: Problem, solution: DataSolution) -> bool:
    """Whether the rank rule would take y for a copy of the intercept."""
    squares = problem.weighted(problem.y) ** 2
    return bool(solution.ss_regression <= (2 * ROUNDING) ** 2 * squares.sum())
