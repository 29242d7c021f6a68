"""Numbers as cells: no NaN or infinity leaves here, only spreadsheet errors."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from xlreg.cells.read.ranges import Layout
from xlreg.cells.read.values import Grid
from xlreg.errors import DIV0, NA, NUM
from xlreg.stats.arrays import Array, Mask


def number(value: float) -> float | str:
    if math.isfinite(value):
        return float(value)
    return DIV0 if math.isnan(value) else NUM


def numbers(values: Array, absent: Mask | None = None) -> Grid:
    """A flat array becomes a column. #N/A where `absent`, #DIV/0! for any other NaN."""
    values = values[:, None] if values.ndim == 1 else values
    sound = np.isfinite(values)
    if np.count_nonzero(sound) == sound.size:
        return values.tolist()
    cells = values.astype(object)
    cells[~sound] = NUM
    cells[np.isnan(values)] = DIV0
    if absent is not None:
        cells[absent] = NA
    return cells.tolist()


def labelled(labels: Sequence[Any], rows: Grid) -> Grid:
    return [[label, *row] for label, row in zip(labels, rows, strict=True)]


def padded(rows: Grid) -> Grid:
    width = max(map(len, rows))
    return [row + [""] * (width - len(row)) for row in rows]


def in_place(values: Array, used: Mask) -> Array:
    """Values for the rows used, spread over all the rows with NaN between."""
    spread = np.full((len(used), *values.shape[1:]), np.nan)
    spread[used] = values
    return spread


def beside_rows(
    values: Array, used: Mask, layout: Layout, header: list[str], known: Array | None = None
) -> Grid:
    """Values for the rows used, lined up with the input; #N/A elsewhere, or if `known` is NaN."""
    if len(values) < len(used):
        values, known = in_place(values, used), None if known is None else in_place(known, used)
    return lined_up(numbers(values, ~used if known is None else np.isnan(known)), layout, header)


def lined_up(rows: Grid, layout: Layout, header: list[str]) -> Grid:
    """One row per data row, with what the input has above and below its data."""
    absent = [NA] * len(header)
    if layout.has_header:
        above = [[""] * len(header)] * (layout.top - 1) + [header]
    else:
        above = [absent] * layout.top
    grid = above + rows + [absent] * (layout.height - layout.stop)
    return list(map(list, zip(*grid, strict=True))) if layout.across else grid


def percent(level: float) -> str:
    return f"{level * 100:.10g}%"
