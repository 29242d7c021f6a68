"""The calendar behind a time index: which period a date falls in, counted from the first."""

from functools import cached_property

import numpy as np

from xlreg.cells.formula.seasons import date_part, first_days, months_of, whole_divmod
from xlreg.cells.model.date_columns import distinct_moments, read_dating
from xlreg.cells.model.frequency import MONTH, Frequency
from xlreg.cells.read.columns import Column
from xlreg.errors import XlregError
from xlreg.stats.arrays import Array, Indices


class Calendar:
    """The periods of a table's dates, which all the units of a panel share."""

    def __init__(self, moments: Array, frequency: Frequency) -> None:
        self.known, self.frequency = distinct_moments(moments), frequency
        if frequency.unit == "day" and len(steps := np.diff(self.known)):
            shortest = steps.min()
            if shortest > 1.5 and np.mean(steps == shortest) > 0.8:  # every second day, say
                self.frequency = Frequency("step", float(shortest))

    def periods(self, moments: Array) -> Array:
        """0 for the table's first date. Later dates than the table's go on at its pace."""
        first, unit, length = self.known[0], self.frequency.unit, self.frequency.length
        if unit == "month" and self._keeps_to_months:
            counts = np.floor(months_of(np.append(moments, first)) / round(length / MONTH))
            return counts[:-1] - counts[-1]
        if unit == "day" and len(self.weekdays) == 7:
            return np.floor(moments) - np.floor(first)
        if unit not in ("day", "row"):
            return np.rint((moments - first) / length)

        steps = self.frequency.periods_in(np.diff(self.known))
        periods = np.interp(moments, self.known, np.append(0, np.cumsum(steps)))
        nearest = moments.clip(first, self.known[-1])
        if unit == "day":
            return periods + self._open_days(moments) - self._open_days(nearest)
        pace = np.ptp(self.known) / len(steps) if len(steps) else 1.0
        return periods + (moments - nearest) / pace

    def later(self, moments: Array, counts: Indices) -> Array:
        """The dates so many periods on, as the table would have them; NaN if it keeps no pace."""
        unit, length = self.frequency.unit, self.frequency.length
        if unit == "row":
            return np.full(len(moments), np.nan)
        if unit == "month" and self._keeps_to_months:
            months = months_of(moments) + counts * round(length / MONTH)
            return np.minimum(first_days(months) + self._usual_day - 1, first_days(months + 1) - 1)
        if unit == "day":
            weeks, place = np.divmod(self._open_days(moments) + counts - 1, len(self.weekdays))
            return 7 * weeks + np.take(self.weekdays, place.astype(np.intp)) + 2 + moments % 1
        if unit == "step":
            # Whole seconds stay whole, or 24 hours on might be the last instant of this day.
            seconds = np.append(moments, length) * 86_400
            if length > 1e-5 and np.allclose(seconds, np.rint(seconds), rtol=0, atol=1e-3):
                return (np.rint(seconds[:-1]) + counts * np.rint(seconds[-1])) / 86_400
            return moments + counts * length
        # Whole weeks, and back to the usual day if a holiday has moved this one.
        usual = _commonest(date_part("weekday", self.known))
        nudge = (usual - date_part("weekday", moments) + 3) % 7 - 3
        return moments + nudge + 7 * np.rint(counts * length / 7)

    @property
    def _usual_day(self) -> int:
        """Of the month; 31 for its last day, which stands for its last trading day too."""
        days = day_of_month(self.known)
        is_near_end = days + 4 >= day_of_month(first_days(months_of(self.known) + 1) - 1)
        usual = _commonest(days)
        is_fixed = np.mean(days == usual) > 0.8
        return 31 if is_near_end.mean() > 0.8 and not is_fixed else usual

    @cached_property
    def weekdays(self) -> list[int]:
        """The days on which there are rows as a rule, from 0 for Monday."""
        every_day = np.arange(np.floor(self.known[0]), np.floor(self.known[-1]) + 1)
        found, possible = (
            np.bincount(date_part("weekday", days).astype(np.intp) - 1, minlength=7)
            for days in (self.known, every_day)
        )
        return np.flatnonzero(found * possible.sum() >= 0.25 * possible * found.sum()).tolist()

    def _open_days(self, serials: Array) -> Array:
        """How many of `weekdays` there have been up to each date."""
        weeks, day = whole_divmod(np.floor(serials) - 2, 7)
        return weeks * len(self.weekdays) + np.searchsorted(self.weekdays, day, side="right")

    @cached_property
    def _keeps_to_months(self) -> bool:
        """False for periods of whole weeks that end now before a month's turn, and now after."""
        days = day_of_month(self.known)
        return not (days.min() <= 6 and days.max() >= 25 and not ((days > 6) & (days < 25)).any())


def _commonest(numbers: Array) -> int:
    return int(np.bincount(numbers.astype(np.intp)).argmax())


def day_of_month(serials: Array) -> Array:
    return np.floor(serials) - first_days(months_of(serials)) + 1


def serial_days(column: Column) -> Array:
    """A column whose every date matters, and not only their order, as serial numbers."""
    dating = read_dating(column)
    known = dating.moments[~np.isnan(dating.moments)]
    if len(known) and not dating.is_calendar:
        raise XlregError(
            f"{column.name} holds numbers such as {known[0]:g}, which are no dates; give dates, "
            "or use C() to make categories of the numbers."
        )
    if column.holds_dates and not column.is_numeric:  # text such as 01/02/2024
        is_monthly = len(np.unique(known)) > 2 and not np.ptp(day_of_month(known))
        return dating.moments if is_monthly else column.numbers()  # which raises
    return dating.moments
