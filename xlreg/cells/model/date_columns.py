"""Which of a table's columns tell the time.

Spreadsheet programs hand dates over as plain numbers, so a column is known by its header and its
values together. It is sure where they agree, as a Date of 45,292 or a Year of 2024 does. It is only
likely where one of them speaks alone, as a Time of 1, 2, 3 or an unnamed 45,292, 45,323, 45,352.
"""

import re
from dataclasses import dataclass, replace
from typing import Literal, get_args

import numpy as np

from xlreg.cells.formula.seasons import DAY_ZERO, USUAL_SERIALS
from xlreg.cells.read.columns import Column
from xlreg.cells.read.dates import month_number
from xlreg.cells.read.ranges import Block
from xlreg.cells.read.values import number_in, text_of
from xlreg.errors import XlregError
from xlreg.stats.arrays import Array

Packed = Literal["yyyymm", "yyyymmdd", "yymmdd", "yyyy.mm", "yyyyq", "yyyy.q", "yyyyww", "yymm"]
Notation = Literal["serial", "year", "count", Packed]

ROWS_SAMPLED = 8

_DATE = re.compile(
    r"(?:^|(?<!to)[\W_])(?:date|datum|fecha|timestamp|datetime|yyyymm(?:dd)?)(?:$|[\W_])"
    r"|(?-i:(?<!To)(?<=[a-z])Date$)|^(?:data|cal|trade)?(?:date|(?-i:dt|DT|Dt))$",
    re.IGNORECASE,
)
# Serial numbers of another kind, which may run on like days.
_IDENTIFIER = re.compile(r"(?:^|[\W_])(?:id|no|nr|number|code|zip)\W*$|(?-i:[a-z]I[dD]$)", re.I)
_PERIOD = re.compile(
    r"(?:(?:fiscal|financial|calendar|tax|f)[\W_]?)?"
    r"(?:(?P<year>year|yr|fy|yyyy|jahr|ann[eé]e|a[ñn]o|anno)|(?P<quarter>quarter|qtr|quartal)"
    r"|(?P<month>month|mon|mm|monat|mois|mes)|(?P<week>week|wk)|(?P<day>day|dd|tag|jour)"
    r"|(?P<other>t|time|period|wave|time[\W_]?period))(?:[\W_]?(?:end(?:ing|ed)?|no|number))?",
    re.IGNORECASE,
)
# FY2024, 2003-04 and Q3 count by their first number.
_NUMBERED = re.compile(r"(?:fy|q|w|wk|week|day)? ?(\d{1,4})(?:[-/]\d\d(?:\d\d)?)?", re.IGNORECASE)
_PARTS_OF_YEAR: dict[str | None, range] = {
    "quarter": range(1, 5),
    "month": range(1, 13),
    "week": range(1, 54),
    "day": range(1, 32),
}
# The range of each notation, and its usual steps from one date to the next.
_NOTATIONS: dict[Notation, tuple[int, int, list[int]]] = {
    "year": (1600, 2200, [1]),
    "serial": (*USUAL_SERIALS, [1, 7, 28, 29, 30, 31, 90, 91, 92, 365, 366]),
    "yyyymm": (1600_01, 2200_12, [1, 3, 89, 91, 100]),
    "yyyymmdd": (1600_01_01, 2200_12_31, [1, 7, *range(97, 104), 10_000]),
}


class YearLast(XlregError):
    """Dates such as 1022024 do not sort, and do not say which part is the month."""


@dataclass(frozen=True, eq=False)
class Dating:
    """When each row of a table is."""

    names: tuple[str, ...]  # one column, or several such as Year and Month
    moments: Array  # NaN where blank
    is_calendar: bool  # whether they are serial numbers of days, or else plain numbers
    is_sure: bool = True
    is_packed: bool = False  # whether the column runs a date's parts together, as 202401 does

    @property
    def name(self) -> str:
        return " and ".join(self.names)


def distinct_moments(moments: Array) -> Array:
    """In rising order, without the blanks. Those of one series usually are so already."""
    are_rising = len(moments) > 1 and (moments[1:] > moments[:-1]).all()
    return moments if are_rising else np.unique(moments[~np.isnan(moments)])


def period_named(header: str) -> str | None:
    """Whether a header says year, quarter, month, week, day, or some other period."""
    match = _PERIOD.fullmatch(header.strip())
    return match.lastgroup if match else None


def is_dated(table: Block, j: int) -> bool:
    """Whether a column says when the rows are, rather than measure something."""
    try:
        return dating_in(table, j) is not None
    except XlregError:
        return True  # its dates cannot be read


def dating_in(table: Block, j: int) -> Dating | None:
    name = table.names[j]
    if table.holds_dates(j):
        return read_dating(table.column(j))
    has_header = bool(_DATE.search(name) or period_named(name))
    if not has_header and (_IDENTIFIER.search(name) or not starts_like_dates(table, j)):
        return None
    values = _numbers(table.column(j))
    if values is None or not len(distinct := distinct_moments(values)):
        return None
    notation = _notation(distinct, name)
    if has_header:
        are_short_years = period_named(name) == "year" and np.isin(distinct, range(13, 100)).all()
        is_sure = bool(_DATE.search(name) or notation != "count" or are_short_years)
        is_measurement = not is_sure and (distinct % 1).any() and not _is_even(distinct)
        return None if is_measurement else _dating(name, values, notation, is_sure)
    if notation == "count" or len(distinct) < 4 or (notation == "year" and distinct[0] % 1):
        return None
    if notation in _NOTATIONS:
        is_usual = _mostly(np.diff(distinct), _NOTATIONS[notation][2])
    else:  # the turn of a year tells 2020.12 from a measurement
        is_usual = bool(np.ptp(distinct) > 0.5)
    return _dating(name, values, notation, is_sure=False) if is_usual else None


def dating_among_labels(table: Block, j: int) -> Dating | None:
    """For a table whose totals have not been found yet, so that Total may stand among dates."""
    column = table.column(j)
    is_word = np.isnan(column.found_numbers)
    if not column.is_numeric and not is_word.all():
        table = table.with_blank_rows(np.flatnonzero(is_word).tolist())
    return dating_in(table, j)


def read_dating(column: Column) -> Dating:
    """A column that is known to tell the time."""
    if column.holds_dates:
        return Dating((column.name,), _serials(column), is_calendar=True)
    values = _numbers(column)
    if values is None:
        values = column.numbers()  # raises, and names the cell
    notation = _notation(distinct_moments(values), column.name)
    return _dating(column.name, values, notation, is_sure=True)


def with_parts_of_year(years: Dating, table: Block) -> Dating:
    """Years, joined with the columns beside them that give the quarter, month, week or day."""
    distinct = distinct_moments(years.moments)
    if years.is_calendar or _notation(distinct, years.name) != "year" or (distinct % 1).any():
        return years
    parts: dict[str | None, tuple[str, Array]] = {}
    for j, name in enumerate(table.names):
        part = period_named(name)
        values = _numbers(table.column(j)) if part in _PARTS_OF_YEAR else None
        if values is not None and np.isin(values[~np.isnan(values)], _PARTS_OF_YEAR[part]).all():
            parts.setdefault(part, (name, values))

    year = years.moments
    if "month" in parts and not _is_fiscal(year, parts["month"][1]):
        taken = [parts[part] for part in ("month", "day") if part in parts]
        moments = _serial(year, *(values for _, values in taken))
    elif "week" in parts:
        taken = [parts["week"]]
        moments = _monday(year, parts["week"][1])
    elif "quarter" in parts:
        taken = [parts["quarter"]]
        moments = _serial(year, 3 * parts["quarter"][1] - 2)
    else:
        return years
    names = (*years.names, *(name for name, _ in taken))
    return replace(years, names=names, moments=moments, is_calendar=True)


def are_years(dating: Dating) -> bool:
    first, last, _ = _NOTATIONS["year"]
    return not (dating.is_calendar or ((dating.moments < first) | (dating.moments > last)).any())


def _mostly(steps: Array, usual: list[int]) -> bool:
    return bool(np.isin(steps, usual).mean() > 0.6)


def _is_fiscal(year: Array, month: Array) -> bool:
    """Whether rows in order of the months pass from December to January within one year."""
    steps = np.diff(month)
    in_order = max(np.sum(steps % 12 == 1), np.sum(steps % 12 == 11)) > 0.8 * len(steps)
    return bool(in_order and ((abs(steps) == 11) & (np.diff(year) == 0)).any())


def starts_like_dates(table: Block, j: int) -> bool:
    """A quick look, which spares reading most columns."""
    numbers = map(number_in, table.sample(j, range(min(table.height, ROWS_SAMPLED))))
    first = next((number for number in numbers if number is not None and number == number), 0.0)
    is_whole = first.is_integer()
    return any(
        low <= first <= high and (is_whole or notation == "year")
        for notation, (low, high, _) in _NOTATIONS.items()
    ) or (is_whole and bool(_DATE.search(table.names[j])) and first > 1000)


def _numbers(column: Column) -> Array | None:
    """Its numbers, or those of words such as FY2024, Q3 and March; None for other words."""
    if column.is_numeric:
        return column.numbers()
    levels = column.levels()
    numbers = []
    for text in map(text_of, levels.values):
        numbered = _NUMBERED.fullmatch(text)
        number = int(numbered[1]) if numbered else month_number(text)
        if number is None:
            return None
        numbers.append(number)
    return np.array([*numbers, np.nan])[levels.codes]


def _notation(distinct: Array, header: str) -> Notation:
    """`distinct` is sorted."""
    if _is_year_dot_month(distinct):
        return "yyyy.mm"
    if _DATE.search(header) and _is_yymmdd(distinct):
        return "yymmdd"
    if _is_year_and_part(distinct, 10, 4):
        return "yyyyq"
    if _is_year_and_part(np.round(distinct * 10, 2), 10, 4):
        return "yyyy.q"
    if _is_year_and_part(distinct, 100, 53):
        return "yyyyww"
    if _is_year_and_part(distinct + 2000_00, 100, 12) and distinct[0] > 1000:
        return "yymm"
    if (_DATE.search(header) or period_named(header)) and _ends_in_year(distinct):
        raise YearLast(
            f"{header[:40]} holds dates such as {distinct[-1]:.0f}, with the year last; enter them "
            "as real dates, or write them like 2024-01-31."
        )
    for notation, (low, high, _) in _NOTATIONS.items():
        if not len(distinct) or distinct[0] < low or distinct[-1] > high:
            continue
        if notation in ("year", "serial"):
            return notation
        months = (distinct if notation == "yyyymm" else distinct // 100) % 100
        if ((months >= 1) & (months <= 12)).all():
            return notation
    return "count"


def _is_year_dot_month(distinct: Array) -> bool:
    """As in 1947.11, 1947.12, 1948.01. No year in fractions stays within its first eighth."""
    low, high, _ = _NOTATIONS["year"]
    if len(distinct) < 3 or distinct[0] < low or distinct[-1] > high:
        return False
    months = np.round(distinct % 1 * 100, 1)  # single precision, as from Stata, errs by 0.006
    return bool(np.isin(months, range(1, 13)).all())


def _is_year_and_part(distinct: Array, base: int, parts: int) -> bool:
    """As in 20203, 20204, 20211. Only the turn of a year tells them from other numbers."""
    low, high, _ = _NOTATIONS["year"]
    if len(distinct) < 4 or distinct[0] < low * base or distinct[-1] > high * base:
        return False
    years, part = np.divmod(distinct, base)
    turns = np.flatnonzero(np.diff(years) == 1)
    ends = (part[turns] >= parts - parts // 50) & (part[turns + 1] == 1)  # a year has 52 weeks too
    is_valid = ends.any() and np.isin(part, range(1, parts + 1)).all()
    return bool(is_valid) and _mostly(np.delete(np.diff(distinct), turns[ends]), [1])


def _ends_in_year(distinct: Array) -> bool:
    if len(distinct) < 4 or distinct[0] < 1_0000 or distinct[-1] > 31_12_2100:
        return False
    years = distinct % 10_000
    is_valid = np.isin(years, range(1900, 2101)).all() and np.ptp(distinct // 10_000) > 1
    return bool(is_valid and np.ptp(years) < len(distinct))


def _is_yymmdd(distinct: Array) -> bool:
    """Only years from 10 on, which cannot be mistaken for serial numbers."""
    if len(distinct) < 3 or distinct[0] < 10_01_01 or distinct[-1] > 99_12_31:
        return False
    months, days = distinct // 100 % 100, distinct % 100
    could_be_yyyymm = (days <= 12).all()
    is_valid = np.isin(months, range(1, 13)).all() and np.isin(days, range(1, 32)).all()
    return bool(is_valid and not could_be_yyyymm)


def _is_even(distinct: Array) -> bool:
    steps = np.diff(distinct)
    return len(steps) > 2 and np.isclose(steps, np.median(steps), rtol=1e-3).mean() > 0.6


def _dating(name: str, values: Array, notation: Notation, is_sure: bool) -> Dating:
    if notation == "yyyymm":
        values = _serial(values // 100, values % 100)
    elif notation == "yyyy.mm":
        values = _serial(values // 1, np.rint(values % 1 * 100))
    elif notation in ("yyyyq", "yyyy.q"):
        years, quarters = np.divmod(np.rint(values * (10 if notation == "yyyy.q" else 1)), 10)
        values = _serial(years, 3 * quarters - 2)
    elif notation == "yymm":
        values = _serial(values // 100 + np.where(values < 30_00, 2000, 1900), values % 100)
    elif notation == "yyyyww":
        values = _monday(*np.divmod(values, 100))
    elif notation in ("yyyymmdd", "yymmdd"):
        if notation == "yymmdd":
            values = values + np.where(values < 30_00_00, 2000_00_00, 1900_00_00)  # as Excel does
        values = _serial(values // 10_000, values // 100 % 100, values % 100)
    is_calendar = notation not in ("year", "count")
    return Dating((name,), values, is_calendar, is_sure, notation in get_args(Packed))


def _monday(year: Array, week: Array) -> Array:
    fourth = _serial(year, 1, 4)  # of January, which is always in week 1
    return fourth - (fourth - 2) % 7 + 7 * (week - 1)


def _serial(year: Array, month: Array | int, day: Array | int = 1) -> Array:
    months = 12 * (year - 1970) + month - 1
    firsts = np.nan_to_num(months).astype(np.int64).astype("M8[M]").astype("M8[D]")
    return np.where(np.isnan(months), np.nan, (firsts - DAY_ZERO).astype(float) + day - 1)


def _serials(column: Column) -> Array:
    """Text such as 01/02/2024 is taken only where it does not matter which number is the month,
    or where one reading is always the same day of the month."""
    readings = column.date_readings()
    if len(readings) == 1:
        return readings[0]
    for serials in readings:
        days = DAY_ZERO + serials[~np.isnan(serials)].astype("m8[D]")
        if len(np.unique(days - days.astype("M8[M]"))) == 1:
            return serials
    orders = [np.argsort(serials, kind="stable") for serials in readings]
    if all(np.array_equal(order, orders[0]) for order in orders):
        return readings[0]
    return column.numbers()  # raises, and says what is unclear
