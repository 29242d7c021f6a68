"""Each column's least and greatest number. They show gaps, infinities and codes such as -999."""

import math
from typing import NamedTuple

import numpy as np

from xlreg.stats.arrays import Array

_FEW_CELLS = 16_000  # are copied sooner than they are folded
_FOLD = 64


class Extremes(NamedTuple):
    least: list[float]  # NaN for a column with no number
    greatest: list[float]
    may_have_gaps: bool

    @classmethod
    def of(cls, matrix: Array) -> "Extremes":
        if matrix.size <= _FEW_CELLS:
            matrix = np.asfortranarray(matrix)  # whole columns are quickest to search
        greatest = _down_columns(np.maximum, matrix)  # unlike fmax, it gives NaN for any gap
        if may_have_gaps := math.isnan(sum(greatest)):
            greatest = _down_columns(np.fmax, matrix)
        return cls(_down_columns(np.fmin, matrix), greatest, may_have_gaps)

    @property
    def has_infinity(self) -> bool:
        return -math.inf in self.least or math.inf in self.greatest


def _down_columns(pick: np.ufunc, matrix: Array) -> list[float]:
    height, width = matrix.shape
    if not matrix.flags.f_contiguous and matrix.flags.c_contiguous and height >= _FOLD:
        # Many short rows are slow to search, so they are first folded into fewer long ones.
        whole = height - height % _FOLD
        folded = pick.reduce(matrix[:whole].reshape(-1, _FOLD * width)).reshape(_FOLD, width)
        matrix = np.concatenate([folded, matrix[whole:]])
    return pick.reduce(matrix).tolist()
