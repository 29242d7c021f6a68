"""One design fitted many times: over a moving window, by group, or for each response."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from xlreg.cells.model.design import Design, build_design, build_shared_design
from xlreg.cells.model.separate_fits import Subset, separate_fits
from xlreg.cells.model.spec import Spec
from xlreg.cells.read.values import Cell
from xlreg.errors import NUM, XlregError
from xlreg.stats.arrays import Array, Indices, Mask
from xlreg.stats.lstsq.rank import check_magnitudes
from xlreg.stats.repeated import grouped, rolling
from xlreg.stats.repeated.fits import Fits
from xlreg.stats.timeline import window_rows


class Repeated(NamedTuple):
    design: Design
    fits: Fits
    labels: list[Cell] | range  # of the fits

    @property
    def p(self) -> Array:
        options = self.design.spec.options
        return self.fits.p(options.distribution, options.tail)


def rolling_fits(spec: Spec, window: int, min_obs: int | None) -> Repeated:
    """A fit for each row of data: of its unit's `window` periods that end there."""
    design = _checked(build_design(spec))
    least, width, height = min_obs or window, design.problem.width, len(design.used)
    if window < width:
        raise XlregError(f"A window of {window} cannot fit {width} coefficients; widen it.", NUM)
    if least > window:
        raise XlregError(f"min_obs is {least}, more than the window of {window}; lower it.", NUM)
    if not design.time.placed.any():
        raise XlregError("There are no rows of data; select them.", NUM)

    window = min(window, design.time.timeline.span)
    ends = _window_ends(design, window)
    problem, covariance = design.problem, design.covariance()
    places = ends[design.rows] if design.dropped else ends
    order = places.argsort(kind="stable")
    if spec.is_plain:
        if np.count_nonzero(places[1:] < places[:-1]):
            problem, covariance = problem.take(order), covariance.take(order)
        fits = rolling.rolling(problem, places[order], ends, window, least, covariance)
    else:
        bounds = window_rows(places[order], ends, window)
        windows = (Subset(order[start:stop]) for start, stop in zip(*bounds, strict=True))
        fits = separate_fits(design, windows, height, least)

    def count(rows: Mask) -> Indices:
        starts, stops = window_rows(np.sort(places[rows]), ends, window)
        return stops - starts

    _forget_without_base(design, fits, count)
    return Repeated(design, fits, range(height))


def _window_ends(design: Design, window: int) -> Indices:
    """Each row's place on an axis where no window holds two units; empty rows come after all."""
    timeline, placed = design.time.timeline, design.time.placed
    if placed.all():
        return timeline.places(window - 1)
    ends = np.empty(len(placed), np.intp)
    ends[placed] = timeline.take(np.flatnonzero(placed)).places(window - 1)
    ends[~placed] = ends[placed].max() + window
    return ends


def group_fits(spec: Spec) -> Repeated:
    design = _checked(build_design(spec))
    if (groups := design.spec.group_levels) is None:
        raise XlregError("groups is empty; give a column that names each row's group.")
    codes, count = groups.codes[design.used], len(groups.values)
    if spec.is_plain:
        fits = grouped.by_group(design.problem, codes, count, design.covariance())
    else:
        stops = np.bincount(codes, None, count).cumsum()
        members = np.split(grouped.stable_order(codes, count), stops)[:-1]
        fits = separate_fits(design, map(Subset, members), count)
    _forget_without_base(design, fits, lambda rows: np.bincount(codes[rows], None, count))
    return Repeated(design, fits, groups.values)


def response_fits(spec: Spec) -> Repeated:
    design, responses = build_shared_design(spec)
    ys = responses.values[design.rows] if design.dropped else responses.values
    if spec.is_plain:
        fits = grouped.by_response(_checked(design).problem, ys, design.covariance())
    else:
        subsets = (Subset(np.flatnonzero(~np.isnan(y)), y) for y in ys.T)
        fits = separate_fits(design, subsets, ys.shape[1])
    _forget_without_base(design, fits, lambda rows: (~np.isnan(ys[rows])).sum(axis=0))
    return Repeated(design, fits, list(responses.names))


def _checked(design: Design) -> Design:
    """The stacked fits would take a column whose squares underflow for a constant."""
    x = design.problem.x
    doubtful = (np.maximum.reduce(abs(x[:64]), initial=0) < 1e-90).nonzero()[0].tolist()
    check_magnitudes([abs(x[:, j]).max(initial=0) for j in doubtful], None)
    return design


def _forget_without_base(design: Design, fits: Fits, count: Callable[[Mask], Indices]) -> None:
    """A fit with no row at a category's base would silently measure from another level.

    `count` gives how many of some of the rows used each fit has.
    """
    for category, columns in design.coding.contrasts() if design.categories else ():
        at_base = category.levels.codes[design.used] == category.codes[0]
        fits.forget(count(at_base) == 0, columns)
