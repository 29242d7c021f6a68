"""The units of a panel, and which column is likely to name them."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from xlreg.cells.model.date_columns import Dating, distinct_moments, period_named
from xlreg.cells.model.spec import Spec
from xlreg.cells.read.levels import Levels
from xlreg.cells.read.ranges import Block
from xlreg.errors import XlregError

# Rows count as a panel only if they fill this much of its grid of units and dates.
LEAST_FILLED = 0.5
LEAST_FILLED_IF_SURE = 0.1  # beside a column that surely holds dates


class Units(NamedTuple):
    name: str
    levels: Levels


def column_units(spec: Spec, j: int) -> Units:
    column = spec.source.table.column(j)
    return Units(column.name, column.levels(spec.options.missing, spec.options.case))


def absorbed_units(spec: Spec) -> Iterator[Units]:
    """The absorbed effects that are columns."""
    for first, *others in spec.stated.absorbed if spec.stated else ():
        node = first.node.operands[0] if first.node.kind == "C" else first.node
        if node.kind == "column" and not others:
            yield column_units(spec, node.value)


def are_distinct(dating: Dating, units: Units | None) -> bool:
    """Whether no unit has a date twice."""
    if units is None:
        blanks = np.count_nonzero(np.isnan(dating.moments))
        return len(distinct_moments(dating.moments)) + blanks == len(dating.moments)
    codes = units.levels.codes
    order = np.lexsort((dating.moments, codes))
    same_unit = (np.diff(codes[order]) == 0) & (codes[order[1:]] >= 0)
    return not (same_unit & (np.diff(dating.moments[order]) == 0)).any()


def likely_units(spec: Spec, dating: Dating) -> str | None:
    """Of the columns that would make the dates distinct, the one with the fewest levels."""
    height, dates = len(dating.moments), len(np.unique(dating.moments))
    most = min(
        height / 2, height / dates / (LEAST_FILLED_IF_SURE if dating.is_sure else LEAST_FILLED)
    )
    candidates = [
        units
        for table in spec.source.dated_blocks
        for units in _identifiers(spec, table, range(len(table.names)))
        if units.name not in dating.names
        and len(units.levels.values) <= most
        and np.mean(units.levels.codes < 0) < 0.1
        and not period_named(units.name)  # the day within a month is no unit
    ]
    candidates.sort(key=lambda units: len(units.levels.values))
    return next((units.name for units in candidates if are_distinct(dating, units)), None)


def stacked_units(spec: Spec) -> str | None:
    """In a table with no dates, a column whose levels each fill one block of the same length."""
    table = spec.source.table
    if spec.stated is None or table.height < 6:
        return None
    repeating = [j for j in range(len(table.names)) if _starts_alike(table, j)]
    for name, levels in _identifiers(spec, table, repeating):
        count = len(levels.values)
        is_dummy = count == 2 and not isinstance(levels.values[0], str)  # before and after
        if count > 1 and not is_dummy and table.height % count == 0:
            blocks = np.repeat(np.arange(count), table.height // count)
            if np.array_equal(levels.codes, blocks):
                return name
    return None


def restarting_units(spec: Spec) -> tuple[str, str] | None:
    """A column of units in blocks of any length, and a time that starts again with each block."""
    table = spec.source.table
    times = [j for j, name in enumerate(table.names) if period_named(name)]
    for j in times if spec.stated else ():
        restarts = np.flatnonzero(np.diff(table.found_numbers(j)) < 0)
        if not 2 <= len(restarts) <= table.height / 3:
            continue
        others = [place for place in range(len(table.names)) if place not in times]
        for name, levels in _identifiers(spec, table, others):
            ends = np.flatnonzero(np.diff(levels.codes))
            is_in_blocks = len(ends) + 1 == len(levels.values)
            if is_in_blocks and len(ends) <= 2 * len(restarts) and np.isin(restarts, ends).all():
                return name, table.names[j]
    return None


def _starts_alike(table: Block, j: int) -> bool:
    first = table.sample(j, range(3))
    return bool(first) and first.count(first[0]) == 3


def _identifiers(spec: Spec, table: Block, columns: range | list[int]) -> Iterator[Units]:
    """Those columns that hold words or whole numbers."""
    for j in columns:
        first = table.sample(j, range(min(table.height, 8)))
        if any(isinstance(cell, float) and cell % 1 > 0 for cell in first):
            continue
        try:
            levels = table.column(j).levels(spec.options.missing, spec.options.case)
        except XlregError:
            continue  # a faulty column that the model does not use
        yield Units(table.names[j], levels)
