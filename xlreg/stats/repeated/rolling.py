"""Fits over a moving window.

Subtracting the row that leaves would keep a trace of every spike for ever. Instead the series is
cut into blocks one window long: a window is the end of one block plus the start of the next, and
both parts are running sums that only add, about a centre that lies inside the window.
"""

import math
from collections.abc import Iterator
from functools import cache

import numpy as np

from xlreg.errors import NUM, XlregError
from xlreg.stats.arrays import Array, Indices, Mask
from xlreg.stats.covariance import Covariance, NeweyWest, check_lags
from xlreg.stats.lstsq.problem import Problem
from xlreg.stats.repeated import first_pass
from xlreg.stats.repeated.first_pass import FirstPass
from xlreg.stats.repeated.fits import CELLS_AT_ONCE, MOST_STACKED_WIDTH, Fits, RowSource
from xlreg.stats.repeated.second_pass import StackedRows
from xlreg.stats.timeline import window_rows

MOST_WINDOW_CELLS = 25_000_000  # the window times the square of the width: one block in memory
# An absent period takes as much memory as a row. Where they far outnumber the rows, as with a long
# window over a panel of mostly short units, each window is fitted on its own.
MOST_PERIODS_PER_FIT = 8
SPARE_PERIODS = 100_000
# These three are measured, and affect only speed.
TILE = 16  # about how many places are in a tile of `_window_sums`
CENTRE_REACH = 8  # the most rows on each side of the one about which a centre is taken
ROWS_PER_REACH = 16  # of a window, so that sorting for the centres stays a small part of the work


def rolling(
    problem: Problem,
    periods: Indices,
    ends: Indices,
    window: int,
    least: int,
    covariance: Covariance,
) -> Fits:
    """A fit for the window up to each of the (m,) `ends`, if it holds `least` rows.

    `periods`, (n,), rise and give each row's place in time.
    """
    length = int(ends.max()) + 1
    window, least = min(window, length), max(least, problem.width)
    if isinstance(covariance, NeweyWest) and covariance.lags:
        check_lags(covariance.lags, window)

    def fit_alone(fits: Fits, places: Indices, own_ends: Indices) -> None:
        bounds = window_rows(periods, own_ends, window)
        for place, start, stop in zip(places.tolist(), *bounds, strict=True):
            inside = slice(start, stop)
            fits.fit_alone(place, problem.take(inside), covariance.take(inside))

    is_sparse = length > MOST_PERIODS_PER_FIT * len(ends) + SPARE_PERIODS
    if problem.width > MOST_STACKED_WIDTH or is_sparse:
        starts, stops = window_rows(periods, ends, window)
        fits = Fits(stops - starts, problem.width, problem.intercept, covariance)
        wanted = fits.n >= least
        fit_alone(fits, np.flatnonzero(wanted), ends[wanted])
        return fits

    # A fit for every period, though some may be no row's.
    series = _Series(problem, periods, length, window)
    fits = Fits(series.counts, problem.width, problem.intercept, covariance)
    wanted = fits.n >= least
    is_in_order = length == len(ends) and not np.count_nonzero(ends[1:] <= ends[:-1])
    if not is_in_order:
        wanted &= np.bincount(ends) > 0
    source = RowSource(series.windows, window * len(series.heads))
    for some, first in series.first_passes(wanted, least):
        if len(left := fits.fit_together(some, first, wanted[some], source)):
            fit_alone(fits, left, left)
    return fits if is_in_order else fits.take(ends)


class _Series:
    """[1, x, y] laid out in time, so that the window that ends in period t starts at place t.

    Gaps, and the places before and after the data, have no weight.
    """

    def __init__(self, problem: Problem, periods: Indices, length: int, window: int) -> None:
        if window * problem.width**2 > MOST_WINDOW_CELLS:
            raise XlregError(
                f"The window times the square of the terms passes {MOST_WINDOW_CELLS:,}; "
                "use a shorter window or fewer terms.",
                NUM,
            )
        self.problem, self.periods, self.window = problem, periods, window
        lead = window - 1
        places = slice(lead, lead + length) if len(periods) == length else periods + lead

        def laid_out(values: Array | float, count: int) -> Array:
            spread = np.zeros((count, length + 2 * window))
            spread[:, places] = values
            return spread

        heads, tails = problem.columns()
        self.heads = laid_out(heads, len(heads))  # (p + 1, places)
        self.tails = None if tails is None else laid_out(tails, len(tails))
        root_weights = 1.0 if problem.weights is None else np.sqrt(problem.weights)
        self.root_weights = laid_out(root_weights, 1)  # (1, places)
        rows_so_far = (self.root_weights[0] > 0).cumsum()
        self.counts = rows_so_far[lead : lead + length].copy()  # (length,) of each window
        self.counts[1:] -= rows_so_far[: length - 1]

    def first_passes(self, wanted: Mask, least: int) -> Iterator[tuple[slice, FirstPass]]:
        """For the windows that start in a few blocks at a time, from the first that is wanted."""
        size, window, start = len(self.heads), self.window, int(wanted.argmax())
        step = max(CELLS_AT_ONCE // (window * size**2), 1) * window
        for top in range(start, len(wanted), step) if wanted[start] else ():
            count = min(step, len(wanted) - top)
            tops = np.arange(top, top + count, window)
            centres = self._centres(tops, least)
            with np.errstate(all="ignore"):  # each pass tests its own results
                gram = self._gram_matrices(tops, centres)[..., :count]
                first = first_pass.solve(gram, centres.repeat(window, axis=1)[:, :count])
            yield slice(top, top + count), first

    def windows(self, ends: Indices) -> StackedRows:
        are_full = (self.counts[ends] == self.window).all()
        is_unweighted = are_full and self.problem.weights is None
        return StackedRows(
            heads=_runs(self.heads, self.window)[ends],
            tails=None if self.tails is None else _runs(self.tails, self.window)[ends],
            root_weights=None if is_unweighted else _runs(self.root_weights, self.window)[ends, 0],
            has_powers=bool(self.problem.polynomials),
        )

    def _centres(self, tops: Indices, least: int) -> Array:
        """(p + 1, blocks): medians of the rows around the one that all of a block's windows share.

        That is the block's last row. In a gap it is the first that a window gains, or else the one
        before. A window of `least` rows that holds it holds over half of those around it, so the
        median lies among the window's own values, and a constant is centred to exactly zero.
        """
        if not self.problem.intercept:
            return np.zeros((len(self.heads), len(tops)))
        first_inside = self.periods.searchsorted(tops)
        last_so_far = self.periods.searchsorted(tops + self.window) - 1
        reach = min(CENTRE_REACH, self.window // ROWS_PER_REACH, least - 1)
        rows = np.minimum(first_inside, last_so_far)[:, None] + np.arange(-reach, reach + 1)
        sample = self.heads.take(self.periods.take(rows, mode="clip") + (self.window - 1), axis=1)
        sample.sort()
        sample[0] = 0.0  # the ones stay
        return sample[..., reach]

    def _gram_matrices(self, tops: Indices, centres: Array) -> Array:
        """(p + 1, p + 1, blocks × window) upper triangles, for the blocks that start at `tops`."""
        size, blocks, window = *centres.shape, self.window
        places = _tiled_places(tops, window)
        tiled = self.heads.take(places, axis=1)  # (p + 1, blocks, tiles, 2, tile)
        tiled -= centres[:, :, None, None, None]
        if self.tails is not None:
            tiled += self.tails.take(places, axis=1)
        tiled *= self.root_weights.take(places)

        # The triangle's cells are packed, a column after another.
        packed = [slice(j * (j + 1) // 2, (j + 1) * (j + 2) // 2) for j in range(size)]
        products = np.empty((packed[-1].stop, *tiled.shape[1:]))
        for j, cells in enumerate(packed):
            np.multiply(tiled[: j + 1], tiled[j], out=products[cells])
        sums = _window_sums(products)[..., :window]
        del tiled, products  # which may be hundreds of megabytes
        gram = np.zeros((size, size, blocks, window))
        for j, cells in enumerate(packed):
            gram[: j + 1, j] = sums[cells]
        return gram.reshape(size, size, -1)


def _runs(values: Array, length: int) -> Array:
    """A view of every run along (k, places): (starts, k, length).

    This is `sliding_window_view`, whose checks take ten times as long.
    """
    (count, places), (down, along) = values.shape, values.strides
    return np.ndarray((places - length + 1, count, length), float, values, 0, (along, down, along))


def _tiled_places(tops: Indices, window: int) -> Indices:
    """(blocks, tiles, 2, tile): each tile of a block beside that of the next block."""
    tile = math.ceil(window / max(round(window / TILE), 1))
    tiles = math.ceil(window / tile)
    firsts = np.add.outer(tops, (0, window))[:, None, :, None]
    places = firsts + np.arange(tiles * tile).reshape(tiles, 1, tile)
    places[:, -1, :, window - (tiles - 1) * tile :] = -1  # padding, at a place with no weight
    return places


def _window_sums(values: Array) -> Array:
    """For each place, the sum of a block from there on and of the next block up to there.

    `values`, (..., tiles, 2, tile), holds the two blocks' tiles in pairs, and is overwritten. The
    sums are (..., tiles × tile). Within a pair they are a product with zeros and ones, which BLAS
    forms several times faster than `np.cumsum` runs. No sum needs the pair's own last value, so
    that place takes the total of the whole tiles that belong to all of them.
    """
    *leading, tiles, _, tile = values.shape
    selector = _selector(tile)
    pairs = values.reshape(-1, tiles, 2 * tile)
    whole = np.zeros(pairs.shape[:-1])
    if tiles > 1:
        totals = values.reshape(-1, tile).dot(selector[-1]).reshape(-1, tiles, 2)
        totals[:, :0:-1, 0].cumsum(axis=1, out=whole[:, -2::-1])  # the block's later tiles
        whole[:, 1:] += totals[:, :-1, 1].cumsum(axis=1)  # the next block's earlier ones
    pairs[..., -1] = whole
    return values.reshape(-1, 2 * tile).dot(selector).reshape(*leading, -1)


@cache
def _selector(tile: int) -> Array:
    """(2 tile, tile): column i picks a tile from place i on, its pair's first i, and the last."""
    from_there_on = np.tri(tile)
    selector = np.vstack([from_there_on, 1 - from_there_on])
    selector[-1] = 1.0
    return selector
