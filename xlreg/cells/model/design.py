"""From what was asked to a least-squares problem, remembering which rows were used.

Every function that fits a model comes through here, which is why the features combine.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from xlreg.cells.formula.categories import Category
from xlreg.cells.formula.coding import Coding
from xlreg.cells.formula.expressions import Node
from xlreg.cells.formula.parser import nodes_in
from xlreg.cells.formula.term_map import INTERCEPT, TermMap
from xlreg.cells.formula.variables import Scale, Values, Variables, complete_rows
from xlreg.cells.model.absorbed import NOTHING_ABSORBED, Absorption
from xlreg.cells.model.responses import PlainMatrix, Responses, plain_matrix, read_responses
from xlreg.cells.model.sample import Sample, read_sample, variables_of
from xlreg.cells.model.spec import Spec
from xlreg.cells.model.time_index import Clock, TimeIndex
from xlreg.cells.read.bulk import all_finite
from xlreg.cells.read.levels import Levels
from xlreg.cells.read.values import LONGEST_TEXT
from xlreg.cells.read.wording import listed
from xlreg.errors import NUM, XlregError
from xlreg.stats.arrays import Array, Indices, Mask
from xlreg.stats.covariance import Covariance, covariance_named
from xlreg.stats.lstsq.problem import Problem
from xlreg.stats.timeline import Timeline


@dataclass(frozen=True, eq=False)
class Design:
    spec: Spec
    response: str
    problem: Problem  # the n rows used, in the input's order
    used: Mask  # over all the rows of data
    categories: dict[Node, Category]
    clock: Clock
    scales: dict[Node, Scale]  # what each scale() subtracts and divides by
    absorption: Absorption = NOTHING_ABSORBED
    singletons: int = 0  # the rows dropped for being alone in a level of an absorbed effect
    instruments: Array | None = None  # (n, any)
    coded_by: Coding | None = None  # None for a plain range, which seldom needs one

    @cached_property
    def rows(self) -> Indices:
        return np.flatnonzero(self.used)

    @property
    def dropped(self) -> int:
        return len(self.used) - len(self.problem.y)

    @cached_property
    def coding(self) -> Coding:
        return self.coded_by or _coding(self.spec, self.categories)

    @property
    def term_map(self) -> TermMap:
        return self.coding.term_map

    @property
    def is_plain_range(self) -> bool:
        """Whether x is a range of numbers, and its columns are the terms as they stand."""
        return self.spec.stated is None and not self.categories and self.spec.options.degree == 1

    @property
    def labels(self) -> list[str]:
        """Of the coefficients."""
        if self.is_plain_range:
            # Plain columns are their own terms, and coding them would cost a third of a small fit.
            names = [name[:LONGEST_TEXT] for name in self.spec.source.table.names]
            return [INTERCEPT, *names] if self.problem.intercept else names
        return self.term_map.labels

    @property
    def time(self) -> TimeIndex:
        """Of all the rows of data. Raises where their order is unclear."""
        return self.clock.index

    def variables(self) -> Variables:
        """Of all the rows of data."""
        return variables_of(self.spec, self.clock, self.scales)

    def timeline(self) -> Timeline:
        """Of the rows used."""
        return self.time.timeline.take(self.rows) if self.dropped else self.time.timeline

    def covariance(self) -> Covariance:
        options, clusters = self.spec.options, self.spec.cluster_levels
        return covariance_named(
            options.error_type(has_clusters=bool(clusters)),
            lags=options.lags,
            adjust=options.adjust,
            clusters=[way.codes[self.used] if self.dropped else way.codes for way in clusters],
            timeline=self.timeline,
            name_rows=self.name_rows,
        )

    def name_rows(self, places: Indices) -> str:
        """Some of the rows used as the user knows them, such as "rows 8 and 9"."""
        return name_rows(self.spec, self.rows[places])


def name_rows(spec: Spec, rows: Indices) -> str:
    numbers = [str(spec.source.table.row_numbers[row]) for row in rows[:7].tolist()]
    return f"row{'s' if len(rows) > 1 else ''} {listed(numbers, 6)}"


def build_design(spec: Spec) -> Design:
    sample = read_sample(spec)
    responses = read_responses(sample.spec, sample.variables, sample.usable)
    return _design(sample, responses, responses.only())


def build_shared_design(spec: Spec) -> tuple[Design, Responses]:
    """For several responses: the design of their predictors, with a y of zeros, and themselves."""
    sample = read_sample(spec)
    responses = read_responses(sample.spec, sample.variables, sample.usable)
    return _design(sample, responses, np.zeros(len(responses.values))), responses


def _design(sample: Sample, responses: Responses, y: Array) -> Design:
    spec = sample.spec
    usable = sample.usable if all_finite(y) else sample.usable & ~np.isnan(y)
    is_as_it_stands = not spec.stated and spec.options.degree == 1
    if is_as_it_stands and (x := plain_matrix(spec.source.table, spec.options)):
        problem = _weighted(plain_problem(y, x, spec.intercept, usable), sample, usable)
        return Design(spec, responses.names[0], problem, usable, {}, sample.clock, {})
    return _coded_design(sample, responses, y, usable)


def plain_problem(y: Array, x: PlainMatrix, intercept: bool, used: Mask) -> Problem:
    """A range of numbers is its own design, and is not even copied unless rows are dropped.

    The rows in which x has a gap are cleared in `used`.
    """
    if x.may_have_gaps:
        used[np.flatnonzero(np.isnan(x.values)) // x.values.shape[1]] = False
    problem = Problem(y, x.values, intercept)
    return problem.take(np.flatnonzero(used)) if np.count_nonzero(used) < len(used) else problem


def _coded_design(sample: Sample, responses: Responses, y: Array, usable: Mask) -> Design:
    spec, variables, absorption = sample.spec, sample.variables, sample.absorption
    values = variables.read(spec.formula.coded_nodes, usable)
    complete = complete_rows(values, usable)
    used = absorption.without_singletons(complete)
    singletons = int(np.count_nonzero(complete) - np.count_nonzero(used))
    if singletons and not used.any():
        raise XlregError(
            f"Every row is alone in its {' or '.join(absorption.names)[:80]}, so none is left "
            "to compare; absorb an effect whose levels have several rows.",
            NUM,
        )
    variables.check_domain(responses.values, used)
    categories = _categories(spec.formula.nodes, values, used)
    coding = _coding(spec, categories)
    problem = coding.problem(y[used], values, used, variables)
    instruments = None
    if spec.formula.instrumented:
        instruments = _instruments(spec, values, used).problem(problem.y, values, used, variables).x
    return Design(
        spec,
        responses.names[0],
        _weighted(problem, sample, used),
        used,
        categories,
        sample.clock,
        variables.scales,
        absorption,
        singletons,
        instruments,
        coding,
    )


def _weighted(problem: Problem, sample: Sample, used: Mask) -> Problem:
    if sample.weights is None or (sample.weights[used] == 1).all():
        return problem
    sample.variables.check_domain(sample.weights, used)
    return replace(problem, weights=sample.weights[used])


def _categories(nodes: list[Node], values: Values, used: Mask) -> dict[Node, Category]:
    return {
        node: Category.of(node, variable, used)
        for node in nodes
        if isinstance(variable := values[node], Levels)
    }


def _coding(spec: Spec, categories: dict[Node, Category]) -> Coding:
    formula = spec.formula
    given = [(), *formula.absorbed] if formula.absorbed else []
    return Coding(formula.terms, spec.intercept, categories, given)


def _instruments(spec: Spec, values: Values, used: Mask) -> Coding:
    formula = spec.formula
    given = [term for term in formula.terms if term not in formula.instrumented] + formula.absorbed
    if spec.intercept or formula.absorbed:
        given.append(())
    categories = _categories(nodes_in(formula.instruments), values, used)
    return Coding(formula.instruments, False, categories, given)
