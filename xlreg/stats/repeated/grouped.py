"""One fit for each group of rows, or for each response."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from xlreg.stats.arrays import Array, Indices, Mask
from xlreg.stats.covariance import Covariance, NeweyWest
from xlreg.stats.lstsq.problem import Problem
from xlreg.stats.repeated import first_pass
from xlreg.stats.repeated.first_pass import FirstPass
from xlreg.stats.repeated.fits import CELLS_AT_ONCE, MOST_STACKED_WIDTH, Fits, RowSource
from xlreg.stats.repeated.second_pass import StackedRows
from xlreg.stats.timeline import spread

MOST_PADDED_ROWS = 1_000  # a group with more is quicker on its own than in a second pass
CENTRE_SAMPLE = 16  # rows from which each response's centre is taken


def by_group(problem: Problem, groups: Indices, count: int, covariance: Covariance) -> Fits:
    """`groups`, (n,), codes each row below `count`."""
    order = stable_order(groups, count)
    can_stack = problem.width <= MOST_STACKED_WIDTH
    if isinstance(covariance, NeweyWest) and covariance.timeline is not None:
        # Stacked fits take each group's rows for consecutive periods.
        in_time = covariance.timeline.order
        order = in_time[stable_order(groups[in_time], count)]
        is_next = np.diff(covariance.timeline.places(1)[order]) == 1
        can_stack &= bool((is_next | (np.diff(groups[order]) != 0)).all())
    problem = problem.take(order)
    sizes = np.bincount(groups, minlength=count)
    stops = sizes.cumsum()
    starts = stops - sizes
    fits = Fits(sizes, problem.width, problem.intercept, covariance)
    wanted = sizes >= problem.width

    alone = wanted.nonzero()[0].tolist()
    if can_stack and alone:
        alone = []
        read, size = partial(_group_rows, problem, starts, sizes), problem.width + 1
        for some in _runs_of_groups(starts, stops, CELLS_AT_ONCE // size):
            height = max(int(sizes[some].max()), 1)
            source = RowSource(read, height * size) if height < MOST_PADDED_ROWS else None
            rows = slice(starts[some.start], stops[some.stop - 1])
            with np.errstate(all="ignore"):  # each pass tests its own results
                first = _group_first_pass(problem, rows, sizes[some])
            alone += fits.fit_together(some, first, wanted[some], source).tolist()

    for group in alone:
        rows = slice(starts[group], stops[group])
        fits.fit_alone(group, problem.take(rows), covariance.take(order[rows]))
    return fits


def stable_order(codes: Indices, count: int) -> Indices:
    # numpy sorts 16-bit keys in linear time.
    return codes.astype(np.min_scalar_type(count)).argsort(kind="stable")


def _runs_of_groups(starts: Indices, stops: Indices, most_rows: int) -> Iterator[slice]:
    """Neighbouring groups with at most so many rows between them, or a single group with more."""
    first = 0
    while first < len(starts):
        stop = max(int(stops.searchsorted(starts[first] + most_rows)), first + 1)
        yield slice(first, stop)
        first = stop


def _group_first_pass(problem: Problem, rows: slice, sizes: Indices) -> FirstPass:
    """`rows` holds the groups, one after another. Each is centred on its mean."""
    filled = sizes > 0
    tops = (sizes.cumsum() - sizes)[filled]
    columns, tails = problem.columns(rows)
    centres = np.zeros((len(columns), len(sizes)))
    if problem.intercept:
        centres[1:, filled] = np.add.reduceat(columns[1:], tops, axis=1) / sizes[filled]
        columns[1:] -= centres[1:].repeat(sizes, axis=1)
    if tails is not None:
        columns += tails
    columns = problem.weighted(columns, rows)
    gram = np.zeros((len(columns), len(columns), len(sizes)))
    for j, column in enumerate(columns):
        gram[: j + 1, j, filled] = np.add.reduceat(columns[: j + 1] * column, tops, axis=1)
    return first_pass.solve(gram, centres)


def _group_rows(problem: Problem, starts: Indices, sizes: Indices, groups: Indices) -> StackedRows:
    """A short group is padded with its last row, at no weight."""
    steps, lasts = np.arange(sizes[groups].max()), sizes[groups, None] - 1
    padded = problem.take((starts[groups, None] + np.minimum(steps, lasts)).ravel())
    is_present = steps <= lasts  # (m, h)

    def stacked(columns: Array) -> Array:
        return columns.reshape(len(columns), *is_present.shape).swapaxes(0, 1)

    heads, tails = padded.columns()
    return StackedRows(
        heads=stacked(heads),
        tails=None if tails is None else stacked(tails),
        root_weights=padded.weighted(np.where(is_present.ravel(), 1.0, 0.0)).reshape(
            len(groups), -1
        ),
        has_powers=bool(problem.polynomials),
    )


def by_response(problem: Problem, ys: Array, covariance: Covariance) -> Fits:
    """Each column of `ys`, (n, m) and NaN where missing, in place of the problem's y."""
    absent = np.isnan(ys)
    gaps = absent if absent.any() else None
    sizes = np.full(ys.shape[1], len(ys))
    if gaps is not None:
        sizes -= gaps.sum(axis=0, dtype=np.int32)
    fits = Fits(sizes, problem.width, problem.intercept, covariance)
    wanted = sizes >= problem.width

    periods = np.arange(len(ys))
    can_stack = problem.width <= MOST_STACKED_WIDTH
    if isinstance(covariance, NeweyWest) and covariance.timeline is not None:
        periods = covariance.timeline.places(covariance.lags_for(len(ys)))
        can_stack &= covariance.timeline.units is None  # in a panel, the default lags differ
        can_stack &= bool(periods.max(initial=0) <= 2 * len(ys))  # gaps take memory, as rows do

    alone = np.flatnonzero(wanted)
    if can_stack and len(alone):
        cells = (int(periods.max()) + 1) * (problem.width + 1)
        source = RowSource(partial(_response_rows, problem, ys, periods), cells)
        with np.errstate(all="ignore"):  # each pass tests its own results
            first = _response_first_pass(problem, ys, gaps)
        alone = fits.fit_together(slice(0, None), first, wanted, source)

    for response in alone.tolist():
        rows = np.flatnonzero(~absent[:, response])
        own = replace(problem, y=ys[:, response]).take(rows)
        fits.fit_alone(response, own, covariance.take(rows))
    return fits


def _response_first_pass(problem: Problem, ys: Array, gaps: Mask | None) -> FirstPass:
    width, count = problem.width, ys.shape[1]
    centre = np.zeros((width + 1, count))
    if problem.intercept:
        sample = ys[:: len(ys) // CENTRE_SAMPLE | 1]
        seen = ~np.isnan(sample)
        centre[1:-1] = problem.x.mean(axis=0)[:, None]
        centre[-1] = np.where(seen, sample, 0.0).sum(axis=0) / np.maximum(seen.sum(axis=0), 1)

    gram = np.zeros((width + 1, width + 1, count))
    i, j = np.triu_indices(width)
    x_products = np.zeros((len(i), 1 if gaps is None else count))  # with no gaps, all share them
    for rows in problem.blocks(max(CELLS_AT_ONCE // 4 // max(count, len(i)), 32)):
        columns = problem.weighted(problem.centred_columns(rows, centre[:, 0])[:-1], rows)
        responses = problem.weighted((ys[rows] - centre[-1]).T, rows).T  # (rows, m)
        products = columns[i] * columns[j]
        if gaps is None or not gaps[rows].any():
            x_products += products.sum(axis=1)[:, None]
        else:
            x_products += products @ (~gaps[rows]).astype(float)
            np.copyto(responses, 0.0, where=gaps[rows])
        gram[:-1, -1] += columns @ responses
        gram[-1, -1] += np.einsum("im,im->m", responses, responses)
    gram[i, j] = x_products
    return first_pass.solve(gram, centre)


def _response_rows(problem: Problem, ys: Array, periods: Indices, places: Indices) -> StackedRows:
    responses = ys[:, places].T  # (m, n)
    absent = np.isnan(responses)
    heads, tails = problem.columns()
    heads = np.repeat(heads[None], len(places), axis=0)
    heads[:, -1] = np.where(absent, 0.0, responses)
    return StackedRows(
        heads=spread(heads, periods),
        tails=None if tails is None else spread(tails, periods),
        root_weights=spread(problem.weighted(np.where(absent, 0.0, 1.0)), periods),
        has_powers=bool(problem.polynomials),
    )
