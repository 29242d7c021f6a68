"""Each column's least and greatest number. They show gaps, infinities and codes such as -999."""

import math
from typing import NamedTuple

import numpy as np

from xlreg.stats.arrays import Array

# These three are measured, and affect only speed.
_FEW_CELLS = 16_000  # are copied sooner than they are folded
_BLOCK_CELLS = 200_000  # stay in the processor's cache from one search to the next
_FOLDED_ROW = 1024


class Extremes(NamedTuple):
    least: list[float]  # NaN for a column with no number
    greatest: list[float]
    may_have_gaps: bool

    @classmethod
    def of(cls, matrix: Array) -> "Extremes":
        least, greatest = _down_columns(matrix, np.fmin, np.maximum)
        if may_have_gaps := math.isnan(sum(greatest)):  # unlike fmax, maximum passes NaN on
            [greatest] = _down_columns(matrix, np.fmax)
        return cls(least, greatest, may_have_gaps)

    @property
    def has_infinity(self) -> bool:
        return -math.inf in self.least or math.inf in self.greatest


def _down_columns(matrix: Array, *picks: np.ufunc) -> list[list[float]]:
    if matrix.size <= _FEW_CELLS:
        matrix = np.asfortranarray(matrix)  # whole columns are quickest to search
        return [pick.reduce(matrix).tolist() for pick in picks]
    # Many short rows are slow to search, so they are folded into fewer long ones.
    height, width = matrix.shape
    fold = max(_FOLDED_ROW // width, 1) if matrix.strides[0] > matrix.strides[1] else 1
    step, whole = max(_BLOCK_CELLS // (fold * width), 8) * fold, height - height % fold
    survivors = {pick: [matrix[whole:]] for pick in picks}
    for top in range(0, whole, step):
        block = matrix[top : min(top + step, whole)].reshape(-1, fold * width)
        for pick in picks:
            survivors[pick].append(pick.reduce(block).reshape(fold, width))
    return [pick.reduce(np.concatenate(survivors[pick])).tolist() for pick in picks]
