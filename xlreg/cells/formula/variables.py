"""The values of a formula's variables and transforms, over the rows of a table.

NaN is missing. Infinity marks a value outside a transform's domain, which is a fault only if its
row is used: so a filter can leave out the zeros before ln.
"""

import copy
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from xlreg.cells.formula.expressions import COMPARISONS, Node
from xlreg.cells.formula.seasons import (
    SEASONS,
    USUAL_SERIALS,
    Seasons,
    date_part,
    season_code,
    starts_of,
)
from xlreg.cells.read.columns import Column
from xlreg.cells.read.dates import span_of
from xlreg.cells.read.levels import Levels, number_levels
from xlreg.cells.read.options import Options
from xlreg.errors import DIV0, NUM, XlregError
from xlreg.stats.arrays import Array, Mask

Values = dict[Node, Array | Levels]

OPERATIONS: dict[str, Callable[..., Array]] = {
    "ln": np.log,
    "log10": np.log10,
    "exp": np.exp,
    "sqrt": np.sqrt,
    "abs": np.abs,
    "negate": np.negative,
    "not": np.logical_not,
    "and": np.logical_and,
    "or": np.logical_or,
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "^": np.power,
    "=": np.equal,
    "<>": np.not_equal,
    "<": np.less,
    "<=": np.less_equal,
    ">": np.greater,
    ">=": np.greater_equal,
}


class Times(Protocol):
    """When the rows are. It is asked only if a variable depends on that."""

    def lagged(self, values: Array, lag: int) -> Array:
        """Each row's value `lag` periods earlier. `values` starts with the past's, if any."""

    def trend(self) -> Array: ...

    def days(self, column: Column) -> Array:
        """A column of dates as serial numbers."""


class Scale(NamedTuple):
    mean: float
    deviation: float


class Variables:
    def __init__(
        self,
        column: Callable[[int], Column],
        row_numbers: Sequence[int],
        options: Options,
        times: Times,
        scales: dict[Node, Scale] | None = None,
        past: "Variables | None" = None,
        given: dict[Node, Column] | None = None,
    ) -> None:
        """New rows take the `scales` of their fit, and may have its rows as their `past`.

        `given` holds variables whose values the user states, so that they are not worked out.
        """
        self.given = given or {}
        self.column, self.options, self.times, self.past = column, options, times, past
        self.scales = dict(scales or {})
        self.row_numbers, self.height = row_numbers, len(row_numbers)
        self._is_filter = False
        self._faults: list[tuple[Node, Mask]] = []

    def read(self, nodes: Iterable[Node], usable: Mask) -> Values:
        return {
            node: self.levels(node, usable) if self._is_category(node) else self.numbers(node)
            for node in nodes
        }

    def for_filters(self) -> "Variables":
        """As in a sheet, a blank then differs from any text, so note <> 'outlier' keeps it."""
        variables = copy.copy(self)
        variables._is_filter = True
        return variables

    def fix_scales(self, nodes: list[Node], used: Callable[[], Mask]) -> None:
        """Measures each scale() in `nodes` on the rows that will be used."""
        scaled = [part for node in nodes for part in node.walk() if part.kind == "scale"]
        if scaled:
            rows = used()
            for node in reversed(scaled):  # the inner ones first
                self.scales[node] = _scale_of(node, self.numbers(node.operands[0])[rows])

    def _is_category(self, node: Node) -> bool:
        if node.kind == "column":
            return self.column(node.value).is_words
        return node.kind == "C" or node.kind in SEASONS

    def levels(self, node: Node, usable: Mask, like: Levels | None = None) -> Levels:
        inner = node.operands[0] if node.kind == "C" else node
        if inner.kind == "column":
            return self.column(inner.value).levels(self.options.missing, self.options.case, like)
        if inner.kind in SEASONS:
            return self._seasons(inner)
        numbers = self.numbers(inner)
        self.check_domain(numbers, usable)
        return number_levels(numbers, numbers)

    def numbers(self, node: Node) -> Array:
        if self.given and node in self.given:
            return self.given[node].numbers()
        match node.kind:
            case "column":
                return self.column(node.value).numbers(self.options.missing)
            case "number":
                return np.full(self.height, node.value)
            case "I":
                return self.numbers(node.operands[0])
            case "lag" | "lead":
                return self._shifted(node, self.numbers(node.operands[0]))
            case "diff" | "ret":
                values = self.numbers(node.operands[0])
                earlier = self._shifted(node, values)
                change = self._apply("-", node, values, earlier)
                return change if node.kind == "diff" else self._apply("/", node, change, earlier)
            case "scale":
                values = self.numbers(node.operands[0])
                mean, deviation = self.scales.get(node) or _scale_of(node, values)
                return (values - mean) / deviation
            case "trend":
                return self.times.trend()
            case "year" | "quarter" | "month":
                return date_part(node.kind, self._days(node))
            case "weekday":
                raise XlregError(f"{node.label} is no number; compare it with a name, like 'Sat'.")
            case "chain" if node.value[0] in COMPARISONS and _mentions_text(node):
                return self._compared_with_text(node)
            case "chain":
                values = self.numbers(node.operands[0])
                for sign, operand in zip(node.value, node.operands[1:], strict=True):
                    values = self._apply(sign, node, values, self.numbers(operand))
                return values
            case "text":
                raise XlregError(f"{node.label} is text; put a column's name in [brackets].")
            case "C" | "poly":
                raise XlregError(f"{node.kind}() must be a term of its own, on the right of the ~.")
        return self._apply(node.kind, node, self.numbers(node.operands[0]))

    def _shifted(self, node: Node, values: Array) -> Array:
        """`values` are those of the node's operand."""
        if self.past is not None:
            earlier = self.past.numbers(node.operands[0])
            values = np.append(np.where(np.isinf(earlier), np.nan, earlier), values)
        return self.times.lagged(values, -node.value if node.kind == "lead" else node.value)

    def _seasons(self, node: Node) -> Seasons:
        if node in self.given:
            return Seasons.named(node.kind, self.given[node].levels())
        return Seasons.of(node.kind, self._days(node))

    def _days(self, node: Node) -> Array:
        return self.times.days(self.column(node.operands[0].value))

    def _serials(self, node: Node) -> Array:
        """A column's dates as serial numbers, also where it writes them like 202401."""
        column, numbers = self.column(node.value), self.numbers(node)
        first, last = USUAL_SERIALS
        if column.holds_dates or ((first <= numbers) & (numbers <= last)).any():
            return numbers
        return self.times.days(column)

    def check_domain(self, values: Array, used: Mask) -> None:
        if not self._faults:
            return
        outside = np.isinf(values).reshape(self.height, -1).any(axis=1) & used
        if not outside.any():
            return
        # A fault in the row itself is its cause; failing that, a lag has brought one from another.
        first = int(outside.argmax())
        own = [(first, node) for node, rows in self._faults if rows[first]]
        node, rows = self._faults[0]
        row, node = own[0] if own else (int(rows.argmax()), node)
        raise XlregError(
            f"{node.label[:100]} has no value in row {self.row_numbers[row]}; correct that "
            "row, or leave it out with a filter or a weight of 0.",
            NUM,
        )

    def _apply(self, operation: str, node: Node, *operands: Array) -> Array:
        left, right = operands[0], operands[-1]
        with np.errstate(all="ignore"):
            values = OPERATIONS[operation](*operands).astype(float, copy=False)
        sound = np.isfinite(left) & np.isfinite(right)
        if (outside := sound & ~np.isfinite(values)).any():
            self._faults.append((node, outside))
        values[outside | ~sound] = np.inf
        values[np.isnan(left) | np.isnan(right)] = np.nan
        # As in R and SQL, one side may settle the answer even though the other is unknown.
        if operation == "and":
            values[(left == 0) | (right == 0)] = 0.0
        elif operation == "or":
            values[_is_true(left) | _is_true(right)] = 1.0
        return values

    def _compared_with_text(self, comparison: Node) -> Array:
        """The text names one of a column's levels, or spells a date or a number."""
        variable, text = sorted(comparison.operands, key=lambda node: node.kind == "text")
        sign = comparison.value[0]
        if variable.kind in SEASONS and sign in ("=", "<>"):
            season = season_code(variable.kind, text.value)
            return _matches(self._seasons(variable), season, sign)
        if variable.kind != "column":
            raise XlregError(f"In {comparison.label}, text can only be compared with a column.")
        column, spelled = self.column(variable.value), Column(text.label, [text.value], [1])
        if spelled.holds_dates and column.is_numeric:
            # A date stands for its whole span, so <= '2024-12' keeps the 31st.
            starts = starts_of(span_of(text.value), self._serials(variable))
            sides = {variable: starts, text: _date(spelled).repeat(self.height)}
            return self._apply(sign, comparison, *(sides[node] for node in comparison.operands))
        if sign not in ("=", "<>"):
            raise XlregError(
                f"In {comparison.label}, text can only be = or <> to a column, unless it is a date "
                "such as '2024-01-31'."
            )
        levels = column.levels(self.options.missing, self.options.case)
        if not text.value:
            return ((levels.codes < 0) == (sign == "=")).astype(float)
        matches = _matches(levels, levels.find(text.value), sign)
        return np.nan_to_num(matches, nan=float(sign == "<>")) if self._is_filter else matches


def complete_rows(values: Values, usable: Mask) -> Mask:
    for variable in values.values():
        present = variable.codes >= 0 if isinstance(variable, Levels) else ~np.isnan(variable)
        usable = usable & present
    return usable


def _matches(levels: Levels, code: int | None, sign: str) -> Array:
    matches = np.zeros(len(levels.codes), bool) if code is None else levels.codes == code
    return np.where(levels.codes < 0, np.nan, matches if sign == "=" else ~matches)


def _scale_of(node: Node, values: Array) -> Scale:
    values = values[np.isfinite(values)]
    if len(values) < 2 or not np.ptp(values):
        raise XlregError(f"{node.label[:100]} needs values that vary in the rows used.", DIV0)
    return Scale(float(values.mean()), float(values.std(ddof=1)))


def _date(text: Column) -> Array:
    if not text.is_numeric:
        raise XlregError(
            f"The date {text.name} can be read in two ways; write it like '2024-01-31'."
        )
    return text.numbers()


def _is_true(values: Array) -> Mask:
    return np.isfinite(values) & (values != 0)


def _mentions_text(node: Node) -> bool:
    return any(operand.kind == "text" for operand in node.operands)
