"""Whole numbers that stand for the levels of a category."""

import numpy as np

from xlreg.stats.arrays import Array, Indices


def compact(codes: Indices) -> Indices:
    """The same levels in the same order, numbered from 0 with none unused."""
    size = int(codes.max(initial=-1)) + 1
    if size > 4 * len(codes):  # a table of them all would outgrow the rows
        return np.unique(codes, return_inverse=True)[1]
    is_used = np.zeros(size, bool)
    is_used[codes] = True
    return codes if is_used.all() else (np.cumsum(is_used) - 1).take(codes)


def pair_codes(first: Indices, second: Indices) -> Indices:
    """A compact code for each combination that occurs."""
    return compact(first * (second.max(initial=0) + 1) + second)


def sums_by(codes: Indices, values: Array | None, size: int) -> Array:
    """`np.bincount`, without its pass over the codes to find their range. None stands for ones."""
    sums = np.zeros(size)
    np.add.at(sums, codes, 1.0 if values is None else values)
    return sums
