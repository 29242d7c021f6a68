"""How the design's rows change with each variable: the stuff of marginal effects."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from xlreg.cells.formula.coding import dummy_columns, known_places
from xlreg.cells.formula.derivatives import derivative, variables_in
from xlreg.cells.formula.expressions import Node, is_condition
from xlreg.cells.formula.parser import Factor, Term, columns_in
from xlreg.cells.model.design import Design
from xlreg.cells.model.held import Held, HeldVariables
from xlreg.errors import NUM, XlregError
from xlreg.stats.arrays import Array, Indices


class SparseRows(NamedTuple):
    """An (n, p) matrix in which each row has one entry for each of some terms."""

    width: int  # p
    # For each term, the (n,) columns, or the one column of a term of numbers; and the (n,) values.
    entries: list[tuple[Indices | int, Array]]

    def mean(self) -> Array:
        """(p,) the mean of the rows."""
        sums = np.zeros(self.width)
        for columns, values in self.entries:
            if isinstance(columns, int):
                sums[columns] += values.sum() / len(values)
            else:
                sums += np.bincount(columns, values, self.width) / len(values)
        return sums

    def dot(self, coef: Array) -> Array:
        """(n,) each row times the (p,) coefficients."""
        return np.sum([values * coef[columns] for columns, values in self.entries], axis=0)


class Margins:
    """The rows used, with the `held` variables at their values."""

    def __init__(self, design: Design, held: Held) -> None:
        self._design, self._held = design, held
        self._variables = HeldVariables(design, held)
        self._numbers: dict[Node, Array] = {}
        self._places: dict[Node, Indices] = {}
        for node in design.spec.formula.nodes:
            if category := design.categories.get(node):
                levels = self._variables.levels(node, design.used, like=category.levels)
                if (levels.codes[design.used] < 0).any():
                    raise XlregError(f"at leaves {node.label[:40]} without a level; name one.")
                self._places[node] = known_places(category, levels, design.used, self._variables)
            else:
                numbers = self._variables.numbers(node)
                self._variables.check_domain(numbers, design.used)
                self._numbers[node] = numbers[design.used]

    @cached_property
    def variables(self) -> list[Node]:
        """In the formula's order. A condition on a category moves with that category."""
        design = self._design
        found: list[Node] = []
        for node in design.spec.formula.nodes:
            # Where ln(x) is held, x has no one value at which to take its slope.
            is_whole = node in design.categories or node in self._held
            found += [node] if is_whole else variables_in(node)
        of_categories = {node.value for node in design.categories if node.kind == "column"}
        return [
            node
            for node in dict.fromkeys(found)
            if not (
                is_condition(node) and (read := columns_in([node])) and of_categories >= set(read)
            )
        ]

    def mean_changes(self, variable: Node) -> Iterator[tuple[str, Array]]:
        """A label and the (p,) mean change in the rows: for a rise of 1 in a number, or from a
        category's base to each of its other levels."""
        if (category := self._design.categories.get(variable)) is None:
            yield variable.label, self.derivative(variable).mean()
            return
        base = self.at_level(variable, 0).mean()
        for place, level in enumerate(category.labels[1:], 1):
            yield f"{variable.label}[{level}]", self.at_level(variable, place).mean() - base

    def rows(self) -> SparseRows:
        """The design itself."""
        terms = self._design.coding.terms
        return self._sparse([(), *terms] if self._design.problem.intercept else terms, self._places)

    def derivative(self, variable: Node) -> SparseRows:
        """Of the rows, by a number or by a whole transform of one."""
        entries, used = [], self._design.used
        for term, factor in self._moved_by.get(variable, ()):
            with np.errstate(all="ignore"):
                change = derivative(factor.node, variable, self._variables)
            if isinstance(change, np.ndarray):
                change = change[used]
                self._check_finite(change, factor)
            if factor.power > 1:
                change = change * factor.power * self._numbers[factor.node] ** (factor.power - 1)
            columns, others = self._entry(term, self._places, without=factor)
            entries.append((columns, others * change))
        return SparseRows(self._design.problem.width, entries)

    @cached_property
    def _moved_by(self) -> dict[Node, list[tuple[Term, Factor]]]:
        """For each variable, the factors of numbers that hold it, with their terms."""
        moved: dict[Node, list[tuple[Term, Factor]]] = {}
        for term in self._design.coding.terms:
            for factor in term:
                if factor.node in self._numbers:
                    for variable in {factor.node, *variables_in(factor.node)}:
                        moved.setdefault(variable, []).append((term, factor))
        return moved

    def at_level(self, node: Node, place: int) -> SparseRows:
        """The terms that a category moves, if every row were at one of its levels."""
        category, margins = self._design.categories[node], self
        conditions = {other for other in self._numbers if node in other.walk()}
        if conditions:  # such as I(region = 'East'), which must be worked out again
            level = category.levels.values[category.codes[place]]
            margins = Margins(self._design, self._held | {node: level})
        moved = {node, *conditions}
        terms = [term for term in self._design.coding.terms if any(f.node in moved for f in term)]
        return margins._sparse(
            terms, self._places | {node: np.full_like(self._places[node], place)}
        )

    def _sparse(self, terms: list[Term], places: dict[Node, Indices]) -> SparseRows:
        return SparseRows(self._design.problem.width, [self._entry(term, places) for term in terms])

    def _entry(
        self, term: Term, places: dict[Node, Indices], without: Factor | None = None
    ) -> tuple[Indices | int, Array]:
        coding, n = self._design.coding, len(self._design.problem.y)
        first, values = coding.term_map.columns[frozenset(term)][0], np.ones(n)
        for factor in term:
            if factor.node in self._numbers and factor != without:
                values *= self._numbers[factor.node] ** factor.power
        if not any(factor.node in places for factor in term):
            return first, values
        column = dummy_columns(term, coding.dummies_of[term], places, n)
        values *= column >= 0  # a row at a base level has no column
        return first + np.maximum(column, 0), values

    def _check_finite(self, change: Array, factor: Factor) -> None:
        if not np.isfinite(change).all():
            rows = self._design.name_rows(np.flatnonzero(~np.isfinite(change)))
            raise XlregError(
                f"{factor.label[:60]} has no finite slope in {rows}; give at another value.", NUM
            )
