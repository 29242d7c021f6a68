"""Terms as columns of numbers: powers, products and dummies, for the data and for new rows."""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property, reduce
from itertools import count, product

import numpy as np

from xlreg.cells.formula.categories import Category
from xlreg.cells.formula.expressions import Node
from xlreg.cells.formula.parser import Factor, Term, nodes_in
from xlreg.cells.formula.term_map import INTERCEPT, Coefficient, TermMap
from xlreg.cells.formula.variables import Values, Variables
from xlreg.cells.read.levels import Levels
from xlreg.cells.read.limits import check_size
from xlreg.errors import NUM, XlregError
from xlreg.stats.arrays import Array, Indices, Mask
from xlreg.stats.lstsq.double_double import Pair, multiply
from xlreg.stats.lstsq.problem import Problem


class Coding:
    """What the data decide about the terms: each category's levels, and which have a dummy."""

    def __init__(
        self,
        terms: list[Term],
        intercept: bool,
        categories: dict[Node, Category],
        given: Sequence[Term] = (),
    ) -> None:
        """`given` are terms that the model holds elsewhere; the empty one is a constant."""
        self.terms, self.intercept, self.categories = terms, intercept, categories
        self._has_given = bool(given)
        # For each factor of each term, the levels that get a dummy; range(1) for a number.
        self.dummies: list[list[range]] = []
        present = {frozenset(term) for term in (*terms, *given)} if categories else set()
        if intercept:
            present.add(frozenset())
        for term in terms:
            self.dummies.append([self._dummies(factor, term, present) for factor in term])
            if categories and len(term) == 1 and term[0].node in categories:
                present.add(frozenset())  # its dummies add up to an intercept
        self.widths = [math.prod(map(len, choices)) for choices in self.dummies]

    def _dummies(self, factor: Factor, term: Term, present: set[frozenset[Factor]]) -> range:
        """As in R, a category drops its base only where the rest of the term is in the model."""
        if not self._is_category(factor):
            return range(1)
        if factor.power > 1:
            raise XlregError(f"{factor.node.label} holds categories, which have no powers.")
        levels = len(self.categories[factor.node].codes)
        has_base = levels > 1 and frozenset(term) - {factor} in present
        return range(1 if has_base else 0, levels)

    def _is_category(self, factor: Factor) -> bool:
        return bool(self.categories) and factor.node in self.categories

    @cached_property
    def dummies_of(self) -> dict[Term, list[range]]:
        return dict(zip(self.terms, self.dummies, strict=True))

    @cached_property
    def term_map(self) -> TermMap:
        coefficients = [Coefficient((), (INTERCEPT,))] if self.intercept else []
        for term, choices in zip(self.terms, self.dummies, strict=True):
            coefficients += [
                Coefficient(term, parts) for parts in product(*map(self._labels, term, choices))
            ]
        return TermMap(coefficients)

    def _labels(self, factor: Factor, dummies: range) -> list[str]:
        if not self._is_category(factor):
            return [factor.label]
        levels = self.categories[factor.node].labels
        return [f"{factor.label}[{levels[dummy]}]" for dummy in dummies]

    def contrasts(self) -> Iterator[tuple[Category, list[int]]]:
        """Each category that has a base, and the columns that are measured from that base."""
        columns = self.term_map.columns
        for node, category in self.categories.items():
            measured = []
            for term, choices in zip(self.terms, self.dummies, strict=True):
                for factor, dummies in zip(term, choices, strict=True):
                    if factor.node == node and dummies.start:
                        whole = frozenset(term)
                        measured += [*columns[whole], *columns.get(whole - {factor}, ())]
            if measured:
                yield category, measured

    def problem(self, y: Array, values: Values, used: Mask, variables: Variables) -> Problem:
        """The columns for the rows used; `y` holds only those rows."""
        check_size(len(y), sum(self.widths))
        powers: dict[Node, list[Pair]] = {}
        places: dict[Node, Indices] = {}
        for node in nodes_in(self.terms):
            variable = values[node]
            if isinstance(variable, Levels):
                places[node] = known_places(self.categories[node], variable, used, variables)
            else:
                variables.check_domain(variable, used)
                powers[node] = [(variable[used], None)]

        x = np.zeros((sum(self.widths), len(y))).T
        tails: dict[int, Array] = {}
        polynomials: dict[Node, dict[int, int]] = {}
        first = 0
        for term, choices, width in zip(self.terms, self.dummies, self.widths, strict=True):
            numbers = [factor for factor in term if not self._is_category(factor)]
            head, tail = _product(numbers, powers, len(y))
            if len(numbers) == len(term):
                x[:, first] = head
                if tail is not None:
                    tails[first] = tail
                if len(term) == 1:
                    polynomials.setdefault(term[0].node, {})[first] = term[0].power
            else:
                column = dummy_columns(term, choices, places, len(y))
                rows = np.flatnonzero(column >= 0)
                x[rows, first + column[rows]] = head[rows]
                if tail is not None:
                    tails |= {first + j: tail * (column == j) for j in range(width)}
            first += width
        several = [exponents for exponents in polynomials.values() if len(exponents) > 1]
        return Problem(
            y, x, self.intercept, tails=tails, polynomials=several, precedence=self._precedence()
        )

    def _base_columns(self) -> Iterator[int]:
        """The columns of x in which some category is at its base."""
        columns = count()
        for term, choices in zip(self.terms, self.dummies, strict=True):
            for levels, j in zip(product(*choices), columns, strict=False):
                if any(not at and self._is_category(f) for f, at in zip(term, levels, strict=True)):
                    yield j

    def _precedence(self) -> list[int] | None:
        """Dummies come first, the finest category's before the others'.

        A variable that is constant within each level then has no coefficient. If one of the
        dummies went in its place, its coefficient would only compare that level with the base.

        Beside absorbed effects, a base level's column comes last. If they hold the rest of its
        term, as in treated:C(year) | firm, the other levels are then measured from it.
        """
        if not self.categories:
            return None
        ranks = []
        for term, width in zip(self.terms, self.widths, strict=True):
            is_dummies = all(map(self._is_category, term))
            ranks += [(len(term), -width) if is_dummies else (math.inf, 0)] * width
        for j in self._base_columns() if self._has_given else ():
            ranks[j] = (math.inf, 1)
        order = sorted(range(len(ranks)), key=ranks.__getitem__)
        return None if order == sorted(order) else order


def known_places(category: Category, levels: Levels, used: Mask, variables: Variables) -> Indices:
    places = category.places(levels)
    if (unseen := used & (places < 0)).any():
        row = int(unseen.argmax())
        raise category.unseen(levels.label(levels.codes[row]), variables.row_numbers[row])
    return places[used]


def dummy_columns(
    term: Term, choices: list[range], places: dict[Node, Indices], rows: int
) -> Indices:
    """Which of a term's columns each row falls in; -1 for a row at a base level."""
    column, has_dummy = np.zeros(rows, np.intp), np.ones(rows, bool)
    for factor, dummies in zip(term, choices, strict=True):
        if factor.node in places:
            column = column * len(dummies) + places[factor.node] - dummies.start
            has_dummy &= places[factor.node] >= dummies.start
    return np.where(has_dummy, column, -1)


def _product(factors: list[Factor], powers: dict[Node, list[Pair]], rows: int) -> Pair:
    """In extra precision. `powers` keeps each variable's powers as they are formed."""
    if not factors:
        return np.ones(rows), None
    if len(factors) == 1 and factors[0].power == 1:
        return powers[factors[0].node][0]
    with np.errstate(all="ignore"):
        for factor in factors:
            known = powers[factor.node]
            while len(known) < factor.power:
                known.append(multiply(known[-1], known[0]))
        head, tail = reduce(multiply, [powers[f.node][f.power - 1] for f in factors])
    assert tail is not None
    vanished = not head.any() and np.all([powers[f.node][0][0] for f in factors], axis=0).any()
    if vanished or not (np.isfinite(head).all() and np.isfinite(tail).all()):
        label = ":".join(factor.label for factor in factors)[:100]
        raise XlregError(f"{label} is too large or too small to hold; change units.", NUM)
    return head, tail if tail.any() else None
