"""Where each row stands in time. Everything that depends on order asks a `Timeline`."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from xlreg.stats.arrays import Array, Indices


@dataclass(frozen=True, eq=False)
class Timeline:
    """Rows may come in any order. No two of one unit share a period; an absent one is a gap."""

    periods: Indices  # (n,) from 0 up
    units: Indices | None = None  # (n,) a code from 0 up, in a panel

    def take(self, rows: Indices | slice) -> "Timeline":
        return Timeline(self.periods[rows], None if self.units is None else self.units[rows])

    @property
    def span(self) -> int:
        """The periods from the first to the last, gaps included."""
        if self.is_unbroken or not len(self.periods):
            return len(self.periods)
        return int(np.ptp(self.periods)) + 1

    @property
    def longest(self) -> int:
        """The rows of the unit that has most."""
        return (
            len(self.periods) if self.units is None else int(np.bincount(self.units, None, 1).max())
        )

    @cached_property
    def is_unbroken(self) -> bool:
        """Whether each row is the period after the row before."""
        return self.units is None and not np.count_nonzero(self.periods[1:] - self.periods[:-1] - 1)

    @cached_property
    def order(self) -> Indices:
        """(n,) the rows by unit, and oldest first within each."""
        units = 0 if self.units is None else self.units
        return np.argsort(units * (self.periods.max(initial=0) + 1) + self.periods, kind="stable")

    def places(self, reach: int) -> Indices:
        """(n,) each row's place on one axis that holds the units one after another.

        Rows up to `reach` periods apart keep their distance. All others, and so any two of
        different units, lie more than `reach` apart, but no further than that needs.
        """
        if self.is_unbroken:
            return np.arange(len(self.periods))
        steps = np.minimum(np.diff(self.periods[self.order]), reach + 1)
        if self.units is not None:
            steps[np.diff(self.units[self.order]) != 0] = reach + 1
        places = np.zeros(len(self.periods), np.intp)
        places[self.order[1:]] = np.cumsum(steps)
        return places

    def lagged(self, values: Array, lag: int) -> Array:
        """(n,) each row's unit's value `lag` periods earlier, or later if that is negative."""
        if abs(lag) >= self.span:
            return np.full(len(values), np.nan)
        if self.is_unbroken:
            return shifted(values, lag)
        places = self.places(abs(lag))[self.order]
        found = np.minimum(places.searchsorted(places - lag), len(places) - 1)
        lagged = np.empty(len(values))
        lagged[self.order] = np.where(
            places[found] == places - lag, values[self.order[found]], np.nan
        )
        return lagged


def shifted(values: Array, places: int) -> Array:
    """Moved so many places later, or earlier if that is negative, with NaN where they were."""
    moved, length = np.full(len(values), np.nan), max(len(values) - abs(places), 0)
    moved[max(places, 0) :][:length] = values[max(-places, 0) :][:length]
    return moved


def window_rows(periods: Indices, ends: Indices, window: int) -> tuple[Indices, Indices]:
    """Where each window starts and stops among rows whose `periods` rise."""
    return periods.searchsorted(ends - window, "right"), periods.searchsorted(ends, "right")


def spread(values: Array, places: Indices) -> Array:
    """(..., n) values at their places along the last axis, with zeros between."""
    length = int(places.max()) + 1
    if length == len(places) and (np.diff(places) == 1).all():
        return values
    spread = np.zeros((*values.shape[:-1], length))
    spread[..., places] = values
    return spread
