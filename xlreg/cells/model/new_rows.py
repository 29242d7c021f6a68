"""`new_x`: rows to predict at, put through the model's own transforms and categories."""

from collections.abc import Collection
from typing import Any, Literal

import numpy as np

from xlreg.cells.formula.expressions import FUNCTIONS, Node
from xlreg.cells.formula.parser import columns_in, needs_time, nodes_in
from xlreg.cells.formula.variables import Values, Variables, complete_rows
from xlreg.cells.model.date_columns import starts_like_dates
from xlreg.cells.model.date_notation import EARLIEST, check_notation
from xlreg.cells.model.design import Design, plain_problem
from xlreg.cells.model.fitted import Model
from xlreg.cells.model.new_times import NewTimes, unit_name
from xlreg.cells.model.responses import plain_matrix
from xlreg.cells.read.columns import Column
from xlreg.cells.read.limits import check_size
from xlreg.cells.read.ranges import (
    Block,
    Layout,
    as_rows,
    filled_span,
    name_key,
    transposed,
    width_of,
)
from xlreg.errors import NUM, XlregError
from xlreg.stats.arrays import Array, Indices
from xlreg.stats.prediction import prediction_interval

IntervalKind = Literal["prediction", "mean"]
Places = dict[int, int]  # for each column of the data that new_x has too, its place there


class NewRows:
    """`problem` holds the complete rows, with a y of zeros; `used` says which those are."""

    def __init__(self, design: Design, cells: Any) -> None:
        self._design, spec = design, design.spec
        self._table, self.layout, by_name = _read_block(design, cells)
        check_size(self._table.height, design.problem.x.shape[1])
        self.levels: list[Indices] = []  # for each absorbed effect, the complete rows' codes
        if design.is_plain_range and (x := plain_matrix(self._table, spec.options)):
            columns = spec.predictor_columns
            self._places = _places(design, self._table, by_name, columns)
            x = x._replace(values=x.values.take([self._places[j] for j in columns], axis=1))
            self.used = np.ones(self._table.height, bool)
            self.problem = plain_problem(np.zeros(len(self.used)), x, spec.intercept, self.used)
        else:
            self._code_terms(by_name)
        if not design.is_plain_range or max(design.problem.x[0].tolist()) >= EARLIEST:
            for j in set(spec.predictor_columns) & self._places.keys():
                self._check_dates(j)

    def _check_dates(self, j: int) -> None:
        table = self._design.spec.source.table
        if table.holds_dates(j) or starts_like_dates(table, j):
            new = self._table.found_numbers(self._places[j])
            for number in {
                np.fmin.reduce(new, initial=np.nan),
                np.fmax.reduce(new, initial=np.nan),
            }:
                check_notation(table, j, float(number))

    def _code_terms(self, by_name: bool) -> None:
        design, spec = self._design, self._design.spec
        given = {
            node: self._table.column(self._table.find(node.label))
            for node in (_transforms(design) if by_name else [])
            if self._table.has(node.label)
        }
        needed = spec.predictor_columns
        if spec.stated is not None:
            nodes = nodes_in(spec.stated.terms + spec.stated.absorbed)
            needed = list(dict.fromkeys(j for n in nodes for j in _unlagged_columns(n, given)))
        self._places = _places(design, self._table, by_name, needed)
        if not by_name:
            _check_no_bare_lag(design, self._places, needed)
            _check_is_not_the_terms(design, self._table)
        self._variables = variables = Variables(
            self._column,
            self._table.row_numbers,
            spec.options,
            NewTimes(design, lambda: under_data_names(design, self._table, self._places)),
            design.scales,
            past=design.variables(),
            given=given,
        )
        everywhere = np.ones(self._table.height, bool)
        values: Values = {
            node: variables.levels(node, everywhere, like=design.categories[node].levels)
            if node in design.categories
            else variables.numbers(node)
            for node in spec.formula.nodes
        }
        absorbed = design.absorption.read_new(variables, everywhere)
        self.used = complete_rows(absorbed, complete_rows(values, everywhere))
        self.levels = design.absorption.new_codes(design.used, absorbed, self.used)
        self.problem = design.coding.problem(
            np.zeros(np.count_nonzero(self.used)), values, self.used, variables
        )

    def weights(self) -> Array | float:
        """The weights of the complete rows, which set the variance of a new observation."""
        spec, known = self._design.spec, self._design.problem.weights
        if spec.options.new_weight is not None:
            return spec.options.new_weight
        weight = spec.weighting.weight
        if isinstance(weight, Node) and not self._absent(weight):
            weights = self._variables.numbers(weight)
            self._variables.check_domain(weights, self.used)
            if (unusable := self.used & ~(weights > 0)).any():
                row = self._table.row_numbers[int(unusable.argmax())]
                raise XlregError(
                    f"Row {row} of new_x has no weight above 0; correct it, or set new_weight.", NUM
                )
            return weights[self.used]
        if known is None or not np.ptp(known):
            return 1.0 if known is None else float(known[0])
        remedy = "give weights as an expression of new_x's columns"
        if isinstance(weight, Node):
            remedy = f'give new_x a header row and the column "{self._absent(weight)[0]}"'
        raise XlregError(
            "The weights are unequal, so a prediction interval needs the new row's weight; set "
            f"the option new_weight, or {remedy}."
        )

    def _absent(self, node: Node) -> list[str]:
        names = self._design.spec.source.table.names
        return [names[j] for j in columns_in([node]) if j not in self._places]

    def _column(self, j: int) -> Column:
        """A column that only lags read may be absent: the table then has all that is known."""
        if j in self._places:
            return self._table.column(self._places[j])
        name = self._design.spec.source.table.names[j]
        return Column(name, np.full(self._table.height, np.nan), self._table.row_numbers)


def predicted(model: Model, rows: NewRows) -> Array:
    """For the complete rows, from any estimator; NaN where the data cannot tell."""
    return model.estimate.predict(rows.problem, rows.levels)[0]


def predicted_limits(
    model: Model, rows: NewRows, level: float, kind: IntervalKind
) -> tuple[Array, Array]:
    """The complete rows' predictions, and their limits for a new observation or for the mean."""
    predictions, coordinates = model.estimate.predict(rows.problem, rows.levels)
    weights = np.inf if kind == "mean" else rows.weights()
    if (absorbed := model.estimate.absorbed) is not None:
        if model.results.covariance.is_robust:
            model.spec.check_nothing_absorbed("With robust errors, a prediction's interval")
        # The effects' errors are independent of the slopes', so they add to the row's own.
        weights = 1 / (1 / weights + absorbed.variances(rows.levels))
    return predictions, prediction_interval(model.results, predictions, coordinates, level, weights)


def read_new_x(design: Design, cells: Any, needed: list[int]) -> tuple[Block, Layout, Places]:
    """For a forecast. `needed` are the data's columns that it must have."""
    block, layout, by_name = _read_block(design, cells)
    if given := [node.label for node in _transforms(design) if by_name and block.has(node.label)]:
        raise XlregError(f"A forecast works out {given[0][:60]} itself; remove it from new_x.")
    return block, layout, _places(design, block, by_name, needed)


def under_data_names(design: Design, new: Block, places: Places) -> Block:
    """The columns of new_x that the data have too."""
    names, own = design.spec.source.table.names, list(places.values())
    table = Block([names[j] for j in places], lambda j: new.cells_of(own[j]), new.row_numbers)
    table.index = new.index
    indexes = design.spec.source.dated_blocks[1:]
    if table.index is None and any(new.has(name) for index in indexes for name in index.names):
        table.index = new  # what a data frame keeps in its index may be a column here
    return table


def _unlagged_columns(node: Node, given: Collection[Node]) -> list[int]:
    if node.kind == "column":
        return [node.value]
    if node.kind == "lag" or node in given:
        return []
    return [j for operand in node.operands for j in _unlagged_columns(operand, given)]


def _transforms(design: Design) -> list[Node]:
    """Such as lag(x) and trend(), whose own values new_x may give under that header."""
    table = design.spec.source.table
    parts = (part for node in design.spec.formula.nodes for part in node.walk())
    return [p for p in parts if p.kind in FUNCTIONS and p.kind != "C" and not table.has(p.label)]


def _check_no_bare_lag(design: Design, places: Places, needed: list[int]) -> None:
    """A bare 200 for y ~ lag(y) may be the lag itself, or the next period's y."""
    table = design.spec.source.table
    if len(places) == len(table.names) > len(design.spec.predictor_columns):
        return  # a whole row of the table
    for node in _transforms(design):
        unread = [j for j in columns_in([node]) if j in places and j not in needed]
        if node.kind == "lag" and unread:
            raise XlregError(
                f"new_x needs a header to say which period it means: {node.label[:60]} for the "
                f"lag itself, or {table.names[unread[0]][:60]} for the periods after the table."
            )


def _check_is_not_the_terms(design: Design, new: Block) -> None:
    """For y ~ x + x^2, a bare 12 and 144 are as wide as a table of y and x, but no row of it."""
    spec, table = design.spec, design.spec.source.table
    if spec.stated is None or not len(new.names) == len(table.names) == len(spec.stated.terms):
        return
    for j in set(columns_in(spec.stated.responses)) - set(spec.predictor_columns):
        given = new.found_numbers(j)
        if not np.isin(given[~np.isnan(given)], table.found_numbers(j)).all():
            raise XlregError(
                "new_x may hold the table's columns or the model's terms; give it a header row."
            )


def _time_columns(design: Design) -> list[int]:
    """Those of the table that place a row in time, if the predictors depend on that."""
    if design.spec.stated is None or not needs_time(design.spec.stated.nodes):
        return []
    index, names = design.time, design.spec.source.table.names
    placing = [*(index.dating.names if index.dating else ())]
    placing += [unit_name(design)] if index.units else []
    return [j for j, name in enumerate(names) if name in placing]


def _read_block(design: Design, cells: Any) -> tuple[Block, Layout, bool]:
    if isinstance(cells, Block):
        return cells, Layout(cells.height, 0, cells.height), True
    rows, names = as_rows(cells, "new_x"), design.spec.source.table.names
    wanted = {name_key(names[j]) for j in design.spec.predictor_columns}
    if len(wanted) == 1 and design.spec.stated is None:
        across = len(rows) == 1 and width_of(rows) > 1
    else:
        across = design.spec.source.layout.across and (
            len(rows) > 1 or width_of(rows) != len(wanted)
        )
    rows = transposed(rows) if across else rows
    top, stop = filled_span(rows)
    header = top < stop and _is_header(rows[top], design, wanted)
    top = min(top + header, len(rows))
    layout = Layout(len(rows), top, max(stop, top), header, across)
    return Block.from_rows(rows, layout, "new_x"), layout, header


def _is_header(row: Any, design: Design, wanted: set[str]) -> bool:
    """`wanted` are the keys of the predictors' names."""
    if not (texts := {name_key(cell) for cell in row if isinstance(cell, str)}):
        return False
    names = design.spec.source.table.names
    headers = wanted | {name_key(names[j]) for j in _time_columns(design)}
    # A column Treatment may have a level of that name, which is then no sign of a header.
    levels = {name_key(label) for each in design.categories.values() for label in each.labels}
    headers = (headers or set(map(name_key, names))) - levels
    return not texts.isdisjoint(headers | {name_key(node.label) for node in _transforms(design)})


def _places(design: Design, new: Block, by_name: bool, needed: list[int]) -> Places:
    names, wanted = design.spec.source.table.names, design.spec.predictor_columns
    if by_name:
        if absent := [names[j] for j in needed if not new.has(names[j])]:
            raise XlregError(f'new_x has no column "{absent[0]}"; add it, under that header.')
        unique = [j for j, name in enumerate(names) if new.names.count(name) < 2]
        return {j: new.find(names[j]) for j in [*wanted, *unique] if new.has(names[j])}
    dated = sorted({*wanted, *_time_columns(design)})
    for columns in (list(range(len(names))), wanted, needed, dated):
        if len(new.names) != len(columns):
            continue
        if columns != sorted(columns):
            listed = ", ".join(names[j] for j in columns[:8])
            raise XlregError(
                f"The formula and the table order {listed} differently; give new_x a header row."
            )
        return {j: place for place, j in enumerate(columns)}
    if not dated:
        raise XlregError("The model reads no column of new_x; for later periods use OLS_FORECAST.")
    wanted = wanted or dated
    raise XlregError(
        f"new_x has {len(new.names)} column(s) but the model reads {len(wanted)}: "
        f"{', '.join(names[j] for j in wanted[:8])}. Select those, or add a header row."
    )
