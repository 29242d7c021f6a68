"""The parts of a date: its year, and its quarter, month and weekday as categories."""

from functools import cached_property

import numpy as np

from xlreg.cells.read.dates import Span, month_number
from xlreg.cells.read.levels import Levels
from xlreg.cells.read.spelling import Key
from xlreg.cells.read.values import EPOCH, Cell, number_in, text_of
from xlreg.errors import XlregError
from xlreg.stats.arrays import Array

DAY_ZERO = np.datetime64(EPOCH.date())
USUAL_SERIALS = 3_654, 73_050  # 1910 to 2099
SEASONS: dict[str, list[Cell]] = {
    "quarter": ["Q1", "Q2", "Q3", "Q4"],
    "month": ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"],
    "weekday": ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"],
}


class Seasons(Levels):
    """Levels that sort by the calendar."""

    @classmethod
    def of(cls, part: str, serials: Array) -> "Seasons":
        codes = np.fmax(date_part(part, serials), 0).astype(np.intp) - 1
        return cls(codes, SEASONS[part])

    @classmethod
    def named(cls, part: str, names: Levels) -> "Seasons":
        codes = np.array([*(season_code(part, name) for name in names.values), -1])
        return cls(codes[names.codes], SEASONS[part])

    @cached_property
    def keys(self) -> list[Key]:
        return [(False, float(code), "") for code in range(len(self.values))]

    def find(self, cell: Cell) -> int | None:
        """By name, or but for a weekday by number: programs differ on which day is 1."""
        text = text_of(cell).capitalize()
        if self.values is SEASONS["weekday"]:
            is_named = text[:3] in self.values and (len(text) <= 5 or text.endswith("day"))
            return self.values.index(text[:3]) if is_named else None
        named = month_number(text) if self.values is SEASONS["month"] else None
        number = named or number_in(text.removeprefix("Q"))
        return int(number) - 1 if number and number in range(1, len(self.values) + 1) else None


def season_code(part: str, name: Cell) -> int:
    if (code := Seasons(np.empty(0, np.intp), SEASONS[part]).find(name)) is None:
        raise XlregError(
            f"\"{text_of(name)[:38]}\" is no {part}; write it like '{SEASONS[part][1]}'."
        )
    return code


def date_part(part: str, serials: Array) -> Array:
    """The year, or the quarter, month or weekday from 1 up. The week starts on Monday."""
    if part == "weekday":
        return whole_divmod(np.floor(serials) - 2, 7)[1] + 1
    years, months = whole_divmod(months_of(serials), 12)
    if part == "year":
        return years + 1970
    return np.floor(months / 3) + 1 if part == "quarter" else months + 1


def whole_divmod(counts: Array, length: int) -> tuple[Array, Array]:
    """np.divmod for doubles that hold whole numbers, in a fifth of the time."""
    quotients = np.floor(counts / length)
    return quotients, counts - quotients * length


def months_of(serials: Array) -> Array:
    """Whole months since January 1970; NaN stays NaN."""
    is_known = ~np.isnan(serials)
    if not is_known.all():
        months = np.full(len(serials), np.nan)
        months[is_known] = months_of(serials[is_known])
        return months
    days = np.floor(serials).astype(np.int64)
    if len(days) > 500 and np.ptp(days) < 20 * len(days):  # a table of days is then quicker
        first, last = months_of(np.array([days.min(), days.max()], float))
        starts = first_days(np.arange(first, last + 2)).astype(np.int64)
        return np.arange(first, last + 1).repeat(np.diff(starts))[days - starts[0]]
    return (DAY_ZERO + days.astype("m8[D]")).astype("M8[M]").astype(np.int64).astype(float)


def starts_of(span: Span, serials: Array) -> Array:
    """The start of the day, week, month or quarter in which each date lies; NaN stays NaN."""
    if span == "instant":
        return serials
    if span == "day":
        return np.floor(serials)
    if span == "week":
        return np.floor(serials) - date_part("weekday", serials) + 1
    months = np.nan_to_num(months_of(serials))
    starts = first_days(months - months % 3 if span == "quarter" else months)
    return np.where(np.isnan(serials), np.nan, starts)


def python_dates(serials: Array) -> list[Cell]:
    """Dates, or if any has a time of day, datetimes to the millisecond."""
    if not (serials % 1).any():
        return (DAY_ZERO + serials.astype("m8[D]")).tolist()
    return (DAY_ZERO + np.rint(serials * 86_400_000).astype("m8[ms]")).tolist()


def first_days(months: Array) -> Array:
    """The serial number of each month's first day."""
    return (months.astype(np.int64).astype("M8[M]").astype("M8[D]") - DAY_ZERO).astype(float)
