"""A design with its estimate and results: what a worksheet function starts from."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from xlreg.cells.formula.parser import needs_time
from xlreg.cells.formula.term_map import INTERCEPT
from xlreg.cells.model.design import Design, build_design
from xlreg.cells.model.outcomes import check_outcomes
from xlreg.cells.model.sample import read_sample
from xlreg.cells.model.spec import Spec
from xlreg.cells.read.ranges import nearest
from xlreg.cells.read.values import Cell, number_in, text_of
from xlreg.cells.read.wording import listed
from xlreg.errors import NUM, XlregError
from xlreg.stats.absorption.effects import FixedEffects
from xlreg.stats.arrays import Array, Indices
from xlreg.stats.estimate import Estimate
from xlreg.stats.estimators.absorb import Absorbed
from xlreg.stats.estimators.logit import Logit, Separation
from xlreg.stats.estimators.ols import LeastSquares
from xlreg.stats.estimators.two_stage import TwoStage
from xlreg.stats.lstsq.problem import Problem
from xlreg.stats.lstsq.rank import check_enough_rows
from xlreg.stats.results import Results


@dataclass(slots=True)
class Model:
    design: Design
    estimate: Estimate
    results: Results

    @property
    def spec(self) -> Spec:
        return self.design.spec

    @property
    def follows_time(self) -> bool:
        """Whether the results depend on the order of the rows."""
        nodes = [*self.spec.formula.all_nodes, *self.spec.weighting.nodes]
        return needs_time(nodes) or self.results.covariance.follows_time

    @property
    def has_influence(self) -> bool:
        """Whether each row's influence is defined, and quick enough to work out unasked."""
        if self.spec.family == "logit" or self.spec.formula.instrumented:
            return False
        return self.estimate.absorbed is None or self.estimate.absorbed.has_quick_leverage

    def least_squares(self, subject: str) -> LeastSquares:
        """The estimate, for what no other estimator can give. `subject` starts the reason."""
        self.spec.check_plain(subject)
        assert isinstance(self.estimate, LeastSquares)
        return self.estimate

    def logit(self) -> Logit:
        assert isinstance(self.estimate, Logit)
        return self.estimate

    def pick(self, term: Cell = None) -> list[int]:
        """The coefficients that a `term` argument names; left out, every slope."""
        slopes = list(range(int(self.estimate.intercept), self.estimate.width))
        if term is None:
            if not slopes:
                raise XlregError(f'The model has no slope; ask for the term "{INTERCEPT}".')
            return slopes
        term_map = self.design.term_map
        if isinstance(term, str) and (named := term_map.named(term)):
            return named
        position = number_in(term)
        if position is None:
            raise XlregError(
                f'No term is named "{text_of(term)[:40]}"; the nearest are '
                f"{', '.join(nearest(text_of(term), term_map.labels))}."
            )
        if position.is_integer() and 1 <= position <= len(slopes):
            return [slopes[int(position) - 1]]
        if named := term_map.named(text_of(term)):  # a header such as 2020
            return named
        raise XlregError(f"term is {position:g}, but the slopes are 1 to {len(slopes)}.", NUM)


def fit_model(spec: Spec) -> Model:
    if spec.family == "logit" and not spec.is_plain:
        raise XlregError(
            "A logit takes no part after a |: absorbed effects would bias it, and two stages do "
            "not carry over. Write + C(firm) for a few large groups, or use OLS_TABLE."
        )
    if spec.family == "logit" and spec.options.dist == "t":
        raise XlregError("A logit's tests use the normal distribution; remove dist=t.")
    design = build_design(spec)
    covariance = design.covariance()
    if len(design.used) and not len(design.problem.y):
        _check_no_empty_column(design.spec)
    if spec.family == "logit":
        estimate: Estimate = _logit(design)
        return Model(design, estimate, Results(estimate, covariance, "z", spec.options.tail))
    codes = design.absorption.codes(design.used) if design.absorption.terms else []
    estimate = linear_estimate(design, design.problem, codes, design.instruments)
    return Model(
        design,
        estimate,
        Results(estimate, covariance, spec.options.distribution, spec.options.tail),
    )


def linear_estimate(
    design: Design, problem: Problem, codes: list[Indices], instruments: Array | None
) -> Estimate:
    """By the estimator that the design's formula asks for, on all of its rows or on some."""
    fit: Callable[[Problem], Estimate] = LeastSquares
    if codes:
        check_enough_rows(len(problem.y), 2)
        fit = partial(Absorbed, absorbed=FixedEffects(codes, problem.weights))
    if instruments is None:
        return fit(problem)
    count = sum(design.coding.widths[-len(design.spec.formula.instrumented) :])
    return TwoStage(problem, count, instruments, fit)


def _logit(design: Design) -> Logit:
    name = design.response
    check_outcomes(name, design.problem.y, design.spec.source.table.row_numbers, design.rows)
    try:
        return Logit(design.problem)
    except Separation as separation:
        terms = [design.labels[j][:40] for j in separation.columns]
        raise XlregError(
            f"{listed(terms, 4)} predict{'s' * (len(terms) == 1)} {name[:40]} perfectly in some "
            "rows (separation), so no finite coefficient fits; remove a term, merge categories, "
            "or add rows.",
            NUM,
        ) from None


def _check_no_empty_column(spec: Spec) -> None:
    for column in spec.columns:
        if column.is_numeric and np.isnan(column.numbers(spec.options.missing)).all():
            raise XlregError(f"{column.name} has no values; fill it or leave it out.", NUM)
    if spec.weighting.filters and not read_sample(spec).usable.any():
        raise XlregError("No row passes the filter; correct it.", NUM)
