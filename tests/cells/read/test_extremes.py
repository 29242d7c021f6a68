"""The search for extremes folds and cuts a matrix, and must miss no cell in doing so."""

import numpy as np
import pytest

from xlreg.cells.read.extremes import Extremes

LAYOUTS = {
    "rows": np.ascontiguousarray,
    "columns": np.asfortranarray,
    "part of a table": lambda matrix: np.hstack([matrix, matrix])[:, : matrix.shape[1]],
    "upside down": lambda matrix: matrix[::-1],
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("shape", [(5, 2), (250_001, 1), (70_003, 7), (130, 3_000)])
@pytest.mark.parametrize("has_gap", [False, True])
def test_they_are_numpys(layout, shape, has_gap):
    matrix = np.random.default_rng(1).normal(size=shape)
    matrix[0, 0], matrix[-1, -1] = -50, 50
    matrix[2, 0] = np.nan if has_gap else 0
    least, greatest = np.nanmin(matrix, axis=0).tolist(), np.nanmax(matrix, axis=0).tolist()
    assert Extremes.of(LAYOUTS[layout](matrix)) == (least, greatest, has_gap)
