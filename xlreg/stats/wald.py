"""The Wald statistic for linear hypotheses."""

import math

import numpy as np
from scipy.linalg import solve_triangular
from scipy.linalg.lapack import dgeqrf, dorgqr

from xlreg.stats.arrays import Array
from xlreg.stats.covariance import NO_SPREAD

_PANEL_WIDTH = 32  # with room for so many columns, LAPACK works on them in blocks


def wald_statistic(
    directions: Array, targets: Array, effects: Array, meat_root: Array | None
) -> float:
    """The squared distance from directions @ effects to the targets, in units of the meat.

    `directions` is (q, k), `targets` (q,) and `effects` (k,), in orthonormal coordinates.
    Orthonormalising the hypotheses avoids inverting their covariance, which would square its
    condition. NaN when the meat is singular along them, as with fewer clusters than hypotheses.
    """
    # On one hypothesis, np.linalg.qr would take five times as long.
    work = _PANEL_WIDTH * len(targets)
    factors, scales, _, _ = dgeqrf(directions.T, work)
    frame, triangle = dorgqr(factors, scales, work)[0], factors[: len(targets)]
    distances = effects @ frame
    if np.count_nonzero(targets):
        distances -= solve_triangular(triangle, targets, trans="T", check_finite=False)
    if meat_root is None:
        return float(distances @ distances)
    _, spreads, axes = np.linalg.svd(meat_root @ frame, full_matrices=False)
    if len(spreads) < len(targets) or spreads[-1] <= NO_SPREAD:
        return math.nan
    return float(np.sum((axes @ distances / spreads) ** 2))
