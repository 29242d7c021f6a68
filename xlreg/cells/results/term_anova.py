"""The analysis of variance with a row for each term."""

import math
from collections.abc import Iterator
from functools import reduce
from itertools import product
from typing import Literal

import numpy as np

from xlreg.cells.formula.coding import Coding
from xlreg.cells.formula.parser import Term
from xlreg.cells.model.fitted import Model
from xlreg.cells.read.values import LONGEST_TEXT, Grid
from xlreg.cells.results.grids import number
from xlreg.errors import NA, XlregError
from xlreg.stats import term_tests
from xlreg.stats.arrays import Array
from xlreg.stats.distributions import FTest

SumsType = Literal[1, 2, 3]


def term_anova(model: Model, kind: SumsType) -> Grid:
    estimate, results, terms = model.estimate, model.results, model.design.coding.terms
    if not terms:
        raise XlregError("The model has no term to test; add a predictor.")
    has_sums = not (model.spec.formula.instrumented or results.covariance.is_robust)
    f_label = "F" if has_sums else f"F (Wald, {results.error_label})"
    rows: Grid = [["Source", "SS", "df", "MS", f_label, "p-value"]]
    effects, blank = estimate.effects, ["", ""]
    for term, directions in zip(terms, _directions(model, kind), strict=True):
        label = ":".join(factor.label for factor in term)[:LONGEST_TEXT]
        if not (df := len(directions)):
            rows.append([label, NA if has_sums else "", 0, NA if has_sums else "", NA, NA])
            continue
        ss = term_tests.squared_distance(results, directions, effects)
        f = math.nan if estimate.is_perfect else ss / df / estimate.dispersion
        ss_cell, ms_cell = [number(ss), number(ss / df)] if has_sums else blank
        p = FTest(f, df, results.distribution.df).p_value
        rows.append([label, ss_cell, df, ms_cell, number(f), number(p)])
    anova = estimate.anova
    ss_cell, ms_cell = [number(anova.ss_error), number(anova.ms_error)] if has_sums else blank
    return [*rows, ["Error", ss_cell, results.covariance.df(estimate), ms_cell, "", ""]]


def _directions(model: Model, kind: SumsType) -> Iterator[Array]:
    """Each term's hypotheses in orthonormal coordinates; none if it cannot be tested."""
    results, coding = model.results, model.design.coding
    columns = coding.term_map.columns
    place_of = {column: place for place, column in enumerate(model.estimate.kept)}
    interactions = {frozenset(term): term for term in coding.terms if len(term) > 1}

    def kept(*terms: Term) -> list[int]:
        return [place_of[j] for t in terms for j in columns[frozenset(t)] if j in place_of]

    for term in coding.terms:
        own = frozenset(term)
        relatives = [other for factors, other in interactions.items() if factors > own]
        if kind == 1:
            yield term_tests.sequential_directions(results, kept(term))
        elif kind == 2 or not relatives:
            yield term_tests.directions_apart_from(results, kept(term), kept(*relatives))
        else:
            yield _averaged_directions(model, term, relatives)


def _averaged_directions(model: Model, term: Term, relatives: list[Term]) -> Array:
    """Those of type 3."""
    estimate, coding = model.estimate, model.design.coding
    columns = coding.term_map.columns
    restrictions = np.zeros((len(columns[frozenset(term)]), estimate.width))
    for other in [term, *relatives]:
        restrictions[:, columns[frozenset(other)]] = _averaged(coding, term, other)
    if restrictions[:, estimate.omitted].any():  # an empty cell has no mean to average
        return np.empty((0, estimate.rank))
    return restrictions[:, estimate.kept] @ estimate.root


def _averaged(coding: Coding, term: Term, relative: Term) -> Array:
    """What a relative's coefficients add to each of the term's own effects, when the relative's
    other categories are averaged with equal weights and its other numbers are 0.

    That these sums are zero is what sum-to-zero contrasts test, so nothing is coded again.
    """
    own = dict(zip(term, coding.dummies_of[term], strict=True))
    dummies = dict(zip(relative, coding.dummies_of[relative], strict=True))
    rows = []
    for levels in product(*own.values()):
        level_of = dict(zip(term, levels, strict=True))
        weights = []
        for factor, taken in dummies.items():
            if factor not in own:
                weight = 1 / taken.stop if factor.node in coding.categories else 0.0
                weights.append(np.full(len(taken), weight))
                continue
            contrast = np.zeros(taken.stop)
            contrast[0] = -1.0 if own[factor].start else 0.0  # measured from the base
            contrast[level_of[factor]] = 1.0
            weights.append(contrast[taken.start :])
        rows.append(reduce(np.kron, weights))
    return np.array(rows)
