"""What a call asks for, read once from its arguments."""

import contextlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np

from xlreg.cells.formula.parser import Formula, columns_in, nodes_in, parse_formula, range_formula
from xlreg.cells.model.clusters import cluster_names, read_clusters
from xlreg.cells.model.conditions import check_conditions
from xlreg.cells.model.date_columns import dating_among_labels
from xlreg.cells.model.date_notation import check_no_packed_dates
from xlreg.cells.model.totals import NO_TOTALS, Totals
from xlreg.cells.model.weights import Weighting, read_weighting
from xlreg.cells.read.columns import Column
from xlreg.cells.read.levels import Levels
from xlreg.cells.read.limits import check_size
from xlreg.cells.read.options import NO_ORDER, NO_PANEL, Options, read_options
from xlreg.cells.read.ranges import Block
from xlreg.cells.read.source import Source, formula_in, read_ranges, read_table
from xlreg.errors import XlregError

Family = Literal["linear", "logit"]


@dataclass(frozen=True, eq=False)
class Spec:
    """For a variation on a model, such as other terms, use `dataclasses.replace`."""

    source: Source
    stated: Formula | None  # None where y and x are ranges
    options: Options
    weighting: Weighting
    clusters: Any = None  # one or two ranges beside the data, or columns' names
    groups: Any = None  # one such; each group is fitted apart
    totals: Totals = NO_TOTALS  # the rows of `source` that have been made blank
    family: Family = "linear"

    @cached_property
    def formula(self) -> Formula:
        return self.stated or range_formula(self.source.table, self.options.degree)

    @property
    def intercept(self) -> bool:
        """Whether it has a column. Absorbed effects hold the intercept themselves."""
        if self.stated is not None and self.stated.absorbed:
            return False
        return False not in (self.options.intercept, self.stated and self.stated.intercept)

    @property
    def is_plain(self) -> bool:
        """Whether nothing is absorbed or instrumented."""
        return self.stated is None or self.stated.is_plain

    def check_plain(self, subject: str) -> None:
        """For what only plain least squares can give. `subject` starts the reason's sentence."""
        self.check_no_instruments(subject)
        self.check_nothing_absorbed(subject)

    def check_no_instruments(self, subject: str) -> None:
        if self.stated is not None and self.stated.instrumented:
            raise XlregError(
                f"{subject} rests on ordinary least squares, so it does not hold with instruments; "
                "use OLS_TABLE and OLS_FTEST, or remove the instruments."
            )

    def check_nothing_absorbed(self, subject: str) -> None:
        if self.stated is None or not self.stated.absorbed:
            return
        name = self.stated.absorbed[0][0].label[:60]
        raise XlregError(
            f"{subject} needs a coefficient for every effect, and absorbed effects have none; "
            f"write + C({name}) in place of | {name}."
        )

    @cached_property
    def cluster_levels(self) -> list[Levels]:
        """For each way of clustering: none, one or two."""
        return list(map(self._levels, read_clusters(self.source, self.clusters)))

    @property
    def cluster_names(self) -> list[str]:
        """Empty unless they are given by name."""
        return cluster_names(self.source, self.clusters)

    @cached_property
    def group_levels(self) -> Levels | None:
        column = self.source.companion(self.groups, "groups")
        return None if column is None else self._levels(column)

    def _levels(self, column: Column) -> Levels:
        return column.levels(self.options.missing, self.options.case)

    @property
    def helper_columns(self) -> list[int]:
        """Those of the table that are named as its weights, clusters, groups, time or panel."""
        names = [*self.cluster_names, formula_in(self.groups), *self.options.column_names]
        found = [find_column(self.source, name) for name in names if name]
        named = [j for table, j in found if table is self.source.table]
        return list(dict.fromkeys([*columns_in(self.weighting.nodes), *named]))

    @property
    def columns_set_aside(self) -> list[int]:
        """The helper columns, but for those that a filter such as size > 100 leaves varying."""
        unfiltered = replace(self, weighting=Weighting(self.weighting.weight))
        return unfiltered.helper_columns + self.weighting.pinned_columns

    @property
    def model_columns(self) -> list[int]:
        """Those of the table that the formula reads, its left side first."""
        return columns_in(self.stated.all_nodes) if self.stated else self.predictor_columns

    @property
    def predictor_columns(self) -> list[int]:
        """Those that a prediction needs."""
        if self.stated is None:
            return list(range(len(self.source.table.names)))
        return columns_in(nodes_in(self.stated.terms + self.stated.absorbed))

    @property
    def columns(self) -> list[Column]:
        """The columns of data that the model reads, y first."""
        table, y = self.source.table, self.source.responses
        read = [table.column(j) for j in self.model_columns]
        return read if y is None else [y.column(0), *read]


def read_spec(
    y: Any,
    x: Any,
    options: Any = None,
    weights: Any = None,
    clusters: Any = None,
    *,
    where: Any = None,
    groups: Any = None,
    several_responses: bool = False,
) -> Spec:
    """The first five are a worksheet function's arguments, as plain cells."""
    options = read_options(options)

    def reserved(source: Source) -> list[int]:
        weighting = read_weighting(source, weights, where)
        return _reserved_columns(Spec(source, None, options, weighting, clusters, groups))

    source, formula = _read_source(y, x, options, several_responses, reserved)
    _check_intercept(formula, options)
    for name in options.column_names:
        find_column(source, name)  # a misspelt name is a fault even where nothing needs it
    weighting = read_weighting(source, weights, where)
    if nodes := [*(formula.all_nodes if formula else ()), *weighting.nodes]:
        check_conditions(source.table, nodes, options)
    if options.time != NO_ORDER:
        check_no_packed_dates(source.table, formula)
    return Spec(source, formula, options, weighting, clusters, groups)


def find_column(source: Source, name: str) -> tuple[Block, int]:
    """A column of the table, or a level of a data frame's index."""
    name = name.strip()
    has_it = (
        block for block in source.dated_blocks if block.has(name) or block.has(name.strip("[]"))
    )
    block = next(has_it, source.table)
    return block, block.find_quoted(name)


def _read_source(
    y: Any,
    x: Any,
    options: Options,
    several_responses: bool,
    reserved: Callable[[Source], list[int]],
) -> tuple[Source, Formula | None]:
    if options.divisor != "n":
        raise XlregError("divisor is for functions that take covariances, not data; remove it.")
    text = formula_in(y)
    if text is None:
        return read_ranges(y, x, options.labels), None
    if options.degree > 1:
        raise XlregError(f"With a formula, write poly(x, {options.degree}) in place of degree.")
    source = read_table(x, options.labels)
    formula = parse_formula(text, source.table, several_responses, lambda: reserved(source))
    check_size(source.table.height, len(formula.terms))
    if 4 * len(formula.terms) > len(source.table.names):
        source.table.matrix()  # quicker than reading most of the columns one by one
    return source, formula


def _reserved_columns(spec: Spec) -> list[int]:
    """What y ~ . passes over: the helper columns, the empty ones, and the one that tells the time.

    Outside a panel, dates that repeat tell no row's time. They are a variable, like a car's year.
    """
    table, reserved = spec.source.table, spec.columns_set_aside
    table.matrix()  # quicker than reading the columns one by one
    is_panel = spec.options.panel not in (None, NO_PANEL) or spec.groups is not None
    for j in range(len(table.names)):
        if table.column(j).is_numeric and np.isnan(table.found_numbers(j)).all():
            reserved.append(j)
        with contextlib.suppress(XlregError):  # dates that cannot be read stop the fit later
            dating = dating_among_labels(table, j) if spec.options.time is None else None
            if dating and dating.is_sure and (is_panel or np.diff(np.sort(dating.moments)).all()):
                reserved.append(j)
    return reserved


def _check_intercept(formula: Formula | None, options: Options) -> None:
    if formula is not None and formula.absorbed and False in (formula.intercept, options.intercept):
        raise XlregError("Absorbed effects hold the intercept, so it cannot be left out; keep it.")
    if formula is None or options.intercept is None:
        return
    if formula.intercept not in (None, options.intercept):
        raise XlregError("The formula and the option intercept disagree; remove one of them.")
    if not options.intercept and not formula.terms:
        raise XlregError("With no intercept, the formula has no term left to fit.")
