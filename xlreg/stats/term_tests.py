"""The test of each term as a whole: the three types of sums of squares, as Wald tests.

With classical errors a Wald statistic is the fall in the error sum of squares, so no model is
fitted again. Type 2 follows Fox and Weisberg's car package, for robust errors too.
"""

import numpy as np

from xlreg.stats.arrays import Array
from xlreg.stats.results import Results
from xlreg.stats.wald import wald_statistic


def sequential_directions(results: Results, kept: list[int]) -> Array:
    """(q, k) what these kept columns add to those before them: their own basis rows."""
    return np.equal.outer(kept, np.arange(results.estimate.rank)).astype(float)


def directions_apart_from(results: Results, kept: list[int], relatives: list[int]) -> Array:
    """(q, k) that these kept columns' coefficients are zero, given that the relatives' are.

    It is the part of the one hypothesis that is uncorrelated with the other.
    """
    own = results.estimate.root[kept]
    if not relatives:
        return own
    frame = np.linalg.qr(results.estimate.root[relatives].T)[0]  # (k, r)
    meat_root = np.eye(len(frame)) if results.meat_root is None else results.meat_root
    shares = np.linalg.lstsq(meat_root @ frame, meat_root @ own.T)[0]
    return own - (frame @ shares).T


def squared_distance(results: Results, directions: Array, effects: Array) -> float:
    """The Wald statistic times the dispersion: with classical errors, a sum of squares."""
    return wald_statistic(directions, np.zeros(len(directions)), effects, results.meat_root)
