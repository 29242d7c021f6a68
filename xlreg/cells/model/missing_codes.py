"""A number such as -99.99 or -200 that stands for "no value". Fitted as data, it decides the fit.

It is told by lying far from a column's other values. What honest data does is let pass: a heap of
zeros, a top-coded value next to the rest, and the widely spaced levels of an experiment.
"""

import math
import re
from collections.abc import Sequence

import numpy as np

from xlreg.cells.read.ranges import Block
from xlreg.cells.read.source import Source
from xlreg.errors import XlregError
from xlreg.stats.arrays import Array, Mask

_NINES = re.compile(r"-9|-?9{2,}(\.9+)?|-999\.25")
_ONE_DIGIT = re.compile(r"-?(\d)\1+\.\1+")  # such as -88.88
# A top-coded income, such as 1,057,448, repeats far from the rest too, but is none of these.
_ROUND = re.compile(r"\d{1,3}0*|(\d)\1+\d|32767|65535|2147483647")
_GLANCE = 40  # about so many rows, from all over the column


def check_no_missing_code(
    source: Source, columns: Sequence[int], missing: float | None, usable: Mask | None = None
) -> None:
    """`columns` are those of the table that the model reads as numbers."""
    if not source.table.height or (missing is not None and math.isnan(missing)):  # missing=none
        return
    for block, j, code in _possible_codes(source, columns):
        if code == missing:
            continue
        values = block.found_numbers(j)
        if _has_company(code, values[:: len(values) // _GLANCE | 1].tolist(), missing):
            continue
        kept = ~np.isnan(values) if missing is None else ~np.isnan(values) & (values != missing)
        if usable is not None:
            kept &= usable
        values = values if kept.all() else values[kept]
        if _is_code(code, values):
            remedy = f"set missing={code:.15g}" if missing is None else "clear those cells"
            raise XlregError(
                f"{block.names[j][:40]} holds {code:.15g} in {np.count_nonzero(values == code):,} "
                f'row(s), far from its other values. If that stands for "no value", {remedy}; if '
                "it is data, set missing=none."
            )


def _possible_codes(source: Source, columns: Sequence[int]) -> list[tuple[Block, int, float]]:
    """Those of the columns' least and greatest numbers that look like codes."""
    found: list[tuple[Block, int, float]] = []
    for block in filter(None, (source.responses, source.table)):
        wanted = columns if block is source.table else range(len(block.names))
        is_all = len(wanted) == len(block.names) and source.responses is not None
        if is_all and (extremes := block.extremes()):
            least, greatest = extremes.least, extremes.greatest
        else:
            least = [float(np.fmin.reduce(block.found_numbers(j))) for j in wanted]
            greatest = [float(np.fmax.reduce(block.found_numbers(j))) for j in wanted]
        for j, value in zip([*wanted, *wanted], least + greatest, strict=True):
            if _could_be_code(value):
                found.append((block, j, value))
    return found


def _could_be_code(value: float) -> bool:
    """Codes are negative or round whole numbers, or a run of one digit."""
    if not (value <= -1 or value >= 9):  # these are too common as data
        return False
    if value.is_integer():
        return value < 0 or bool(_ROUND.fullmatch(f"{value:.0f}")) or value > 1e15
    is_short = round(value, 6) == value
    return is_short and bool(_NINES.fullmatch(repr(value)) or _ONE_DIGIT.fullmatch(repr(value)))


def _has_company(code: float, some: list[float], missing: float | None) -> bool:
    """Whether a few rows alone show what `_is_code` would: other values lie near it."""
    others = [value for value in some if abs(value - code) > 2 and value != missing]
    if not others:
        return False
    least, most = min(others), max(others)
    if code > 0:
        return code < 3 * most
    return least < 0 and least - code < (most - least) / 2


@np.errstate(over="ignore", invalid="ignore")
def _is_code(code: float, values: Array) -> bool:
    times = np.count_nonzero(values == code)
    is_nines = bool(_NINES.fullmatch(f"{code:.15g}"))
    if times < (1 if is_nines else 2):
        return False
    # A survey's 99 often comes with 98 and 97, for other kinds of no answer.
    others = values[np.abs(values - code) > (2 if is_nines and abs(code) >= 99 else 0)]
    if len(others) < 3 or (least := others.min()) == (most := others.max()):
        return False
    gap, spread = max(least - code, code - most), most - least
    if 0 < code < 3 * most:
        return False
    if times == 1:
        return bool(gap > (2 if code <= -99 else 10) * spread)
    is_only_negative = code < 0 <= least
    if is_nines:
        return bool(gap > spread / 2 or (is_only_negative and code <= -99))
    if gap <= 2 * spread and not is_only_negative:
        return False

    levels, counts = np.unique(others, return_counts=True)
    if code < 0:
        # The more rows are heaped on the one negative value, the less apart it need stand.
        spacings = 3 if is_only_negative and times >= 5 and len(levels) >= 10 else 10
        far = min(2 * spread, spacings * np.median(np.diff(levels)))
        return len(levels) >= 5 and bool(gap > far)
    # A high dose, or the size of a large firm in a panel, recurs no oftener than the others do.
    usual = np.median(counts)
    return len(levels) >= 8 and bool(gap > 5 * spread and (usual == 1 or times > 3 * usual))
