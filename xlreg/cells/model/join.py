"""Which rows of two tables belong to the same date, or to the same week, month, quarter or year."""

from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, get_args

import numpy as np

from xlreg.cells.formula.seasons import date_part, first_days, months_of
from xlreg.cells.model.date_columns import Dating, dating_in, with_parts_of_year
from xlreg.cells.model.frequency import MONTH, frequency_of
from xlreg.cells.model.periods import day_of_month, serial_days
from xlreg.cells.model.spec import Spec
from xlreg.cells.model.totals import leave_out_totals
from xlreg.cells.model.units import are_distinct, likely_units
from xlreg.cells.model.weights import UNWEIGHTED
from xlreg.cells.read.columns import Column, is_date, is_name
from xlreg.cells.read.options import DEFAULTS
from xlreg.cells.read.ranges import Block, as_rows, filled_span, name_key
from xlreg.cells.read.source import Source, read_table
from xlreg.errors import NA, XlregError
from xlreg.stats.arrays import Array, Indices, Mask

Period = Literal["day", "week", "month", "quarter", "year"]
PERIODS: tuple[Period, ...] = get_args(Period)
DATE = "Date"
_BY_MONTHS: dict[int, Period] = {1: "month", 3: "quarter", 12: "year"}
_EVERY = {period: f"a row a {period}" for period in PERIODS}


class Taken(NamedTuple):
    """A column of the result."""

    name: str
    table: int  # 0 or 1
    column: int


@dataclass(frozen=True, eq=False)
class Join:
    moments: Array  # (n,) rising: the later of the two rows' dates
    is_calendar: bool  # whether they are serial numbers of days, or else years or counts
    rows: tuple[Indices, Indices]  # (n,) of each table
    columns: list[Taken]  # all but the dates


def read_dated_table(cells: object, name: str) -> Source:
    if not isinstance(cells, Block):
        rows = as_rows(cells, name)
        top, stop = filled_span(rows)
        if top >= stop or not any(is_name(cell) and not is_date(cell) for cell in rows[top]):
            raise XlregError(f"{name} needs its header row; include it, as Prices[#All] does.")
    return read_table(cells, None)


def join(first: Source, second: Source, period: Period | None, names: tuple[str, str]) -> Join:
    """`names` are what messages call the tables. One of them may be a panel."""
    one, other = _Dated(first, names[0]), _Dated(second, names[1])
    is_calendar = one.dating.is_calendar or other.dating.is_calendar
    by = period or _shared_period(one, other)
    for side in one, other:
        side.check_can_be_matched(by, is_calendar)
    if other.repeats and (one.repeats or other.units is None):
        raise other.repeated_date()

    # Each row of the table that may repeat its dates looks for its one partner.
    (many_rows, many), (single_rows, single) = (
        side.last_rows(by) for side in ((other, one) if other.repeats else (one, other))
    )
    places = single.searchsorted(many).clip(max=len(single) - 1)
    matched = single[places] == many if len(single) else np.zeros(len(many), bool)
    if not matched.any():
        remedy = "check their dates" if by else "check their dates, or give a period"
        raise XlregError(f"{' and '.join(names)} have no {by or 'date'} in common; {remedy}.", NA)
    rows = many_rows[matched], single_rows[places[matched]]
    rows = (rows[1], rows[0]) if other.repeats else rows
    moments = np.maximum(one.dating.moments[rows[0]], other.dating.moments[rows[1]])
    order = np.argsort(moments, kind="stable")
    return Join(moments[order], is_calendar, (rows[0][order], rows[1][order]), _columns(one, other))


class _Dated:
    """One of the two tables."""

    def __init__(self, source: Source, name: str) -> None:
        self.name, self.table = name, source.table
        try:
            self.dating = _dating_of(self.table, name)
        except XlregError:  # the word Total may stand below the dates
            source, _ = leave_out_totals(source, range(len(self.table.names)), "drop")
            self.dating = _dating_of(source.table, name)
        moments = self.dating.moments
        self.repeats = not are_distinct(self.dating, None)
        self.units: Indices | None = None
        self._unit_column = None
        if self.repeats and (unit := likely_units(_bare(source), self.dating)):
            self._unit_column = source.table.find(unit)
            self.units = source.table.column(self._unit_column).levels().codes

        codes = np.zeros(len(moments), np.intp) if self.units is None else self.units
        dated = np.flatnonzero(~np.isnan(moments))
        self._rows = dated[np.lexsort((moments[dated], codes[dated]))]  # by unit, oldest first
        self._goes_on = np.diff(codes[self._rows]) == 0
        steps = np.diff(moments[self._rows])[self._goes_on]
        self.frequency = frequency_of(steps[steps > 0], self.dating.is_calendar)

    @property
    def are_years(self) -> bool:
        if self.dating.is_calendar:
            return False
        return bool(np.isin(self.dating.moments[self._rows], np.arange(1600, 2201)).all())

    @property
    def period(self) -> Period | None:
        """The one that it has a row for, if any."""
        unit, length = self.frequency.unit, self.frequency.length
        if not self.dating.is_calendar:
            return "year" if self.are_years else None
        if unit == "month":
            return _BY_MONTHS.get(round(length / MONTH))
        return "day" if unit == "day" else "week" if (unit, length) == ("week", 7) else None

    def check_can_be_matched(self, by: Period | None, with_dates: bool) -> None:
        if not self.dating.is_calendar and not self.are_years and (by or with_dates):
            raise XlregError(
                f"{self.dating.name} in {self.name} holds numbers that are no dates or years; give "
                "it dates."
            )
        own = self.period
        if by is None or own is None or PERIODS.index(by) >= PERIODS.index(own):
            return
        # Such a date stands for its whole period, and not for its first day.
        if self.are_years or (day_of_month(self.dating.moments[self._rows]) == 1).all():
            raise XlregError(
                f"{self.name} has a row a {own}, so it cannot be matched by the {by}; give the "
                f'period "{own}".'
            )

    def last_rows(self, by: Period | None) -> tuple[Indices, Array]:
        """Each unit's last row of each period, and a number for that period."""
        rows, moments = self._rows, self.dating.moments[self._rows]
        if self.are_years and by:
            moments = first_days(12 * (moments - 1970))
        periods = _period_numbers(moments, by, self.dating.is_calendar)
        same_period = self._goes_on & (np.diff(periods) == 0)
        if not (same_period & (np.diff(moments) > 0)).any():
            return rows, periods
        if self.repeats and self.units is None:
            raise self.repeated_date()
        last = np.flatnonzero(np.append(~same_period, True))
        if self._are_empty(rows[last]).any():  # as on a holiday, in some downloads
            filled = np.flatnonzero(~self._are_empty(rows))
            runs = np.append(0, np.cumsum(~same_period))[filled]
            last = filled[np.diff(runs, append=-1) != 0] if len(filled) else last
        return rows[last], periods[last]

    def _are_empty(self, rows: Indices) -> Mask:
        empty = np.ones(len(rows), bool)
        for j in self.other_columns:
            if j == self._unit_column or not empty.any():
                continue
            if self.table.is_known_numbers(j):
                empty &= np.isnan(self.table.found_numbers(j)[rows])
            else:  # a long column is read only at these rows
                places = rows[empty].tolist()
                column = Column("", self.table.sample(j, places), places)
                empty[empty] = column.is_numeric & np.isnan(column.found_numbers)
        return empty

    @property
    def other_columns(self) -> list[int]:
        dates = [self.table.names.index(name) for name in self.dating.names]
        return [j for j in range(len(self.table.names)) if j not in dates]

    def repeated_date(self) -> XlregError:
        order = np.argsort(self.dating.moments, kind="stable")
        place = int((np.diff(self.dating.moments[order]) == 0).argmax())
        first, second = (self.table.row_numbers[row] for row in order[place : place + 2])
        return XlregError(
            f"Rows {first} and {second} of {self.name} have the same {self.dating.name}, so the "
            "match is unclear; keep one row for each date in that table."
        )


def _bare(source: Source) -> Spec:
    return Spec(source, None, DEFAULTS, UNWEIGHTED)


def _dating_of(table: Block, name: str) -> Dating:
    """The first column that surely holds dates; else years, or what is likely to tell the time."""
    found = []
    try:
        for j in range(len(table.names)):
            if (dating := dating_in(table, j)) and dating.is_sure and dating.is_calendar:
                column = table.column(j)
                return dating if column.is_numeric else replace(dating, moments=serial_days(column))
            found += [dating] if dating else []
    except XlregError as fault:
        raise XlregError(f"In {name}: {fault}", fault.code) from None
    if not found:
        raise XlregError(f"{name} has no column of dates; include one, under the header Date.")
    dating = max(found, key=lambda dating: dating.is_sure)
    return dating if are_distinct(dating, None) else with_parts_of_year(dating, table)


def _shared_period(one: _Dated, other: _Dated) -> Period | None:
    """What the dates are matched by if the user does not say. None for the very same moment."""
    periods = {one.period, other.period}
    if periods == {"week"} or periods == {None}:
        return None  # nothing says on which day a week starts
    if len(periods) == 1:
        return one.period
    irregular = (side.frequency.unit == "row" for side in (one, other))
    if periods & {"day", "week"} and any(irregular):
        return None if "week" in periods else "day"
    has = [_EVERY[side.period] if side.period else "other steps" for side in (one, other)]
    longer = max(filter(None, periods), key=PERIODS.index)
    raise XlregError(
        f'{one.name} has {has[0]} and {other.name} has {has[1]}; give the period "{longer}" to '
        f"match each table's last row of each {longer}."
    )


def _period_numbers(moments: Array, period: Period | None, is_calendar: bool) -> Array:
    if period is None:
        return np.rint(moments * 86_400_000) if is_calendar else moments
    if period == "day":
        return np.floor(moments)
    if period == "week":
        return np.floor(moments) - date_part("weekday", moments)
    return np.floor(months_of(moments) / {"month": 1, "quarter": 3, "year": 12}[period])


def _columns(one: _Dated, other: _Dated) -> list[Taken]:
    """A header that has been used gets _2, or the next number that is free."""
    columns = [
        Taken(side.table.names[j], place, j)
        for place, side in enumerate([one, other])
        for j in side.other_columns
    ]
    given, used = {name_key(column.name) for column in columns}, {name_key(DATE)}
    for place, column in enumerate(columns):
        name, count = column.name, 1
        while name_key(name) in used or (count > 1 and name_key(name) in given):
            count += 1
            name = f"{column.name}_{count}"
        used.add(name_key(name))
        columns[place] = column._replace(name=name)
    return columns
