"""Dates and times in their usual spellings: 2024-01-31, 31/01/2024, 31 janv. 2024, 2024Q1, 9:30.

A column is read as a whole, since one cell such as 13/02/2024 tells how to read all the others.
"""

import contextlib
import datetime
import functools
import re
import unicodedata
from collections.abc import Collection, Iterable, Sequence
from itertools import pairwise
from typing import Literal, NamedTuple

from xlreg.cells.read.month_names import MONTH_NAMES

Order = Literal["mdy", "dmy", "ymd"]
Span = Literal["instant", "day", "week", "month", "quarter"]
ORDERS: tuple[Order, ...] = ("mdy", "dmy", "ymd")
Dates = dict[str, datetime.date]  # the date that each text stands for
_Parts = dict[str, str]  # what a spelling's named groups matched

_PIECES = {
    "{Y}": r"(?P<y>[0-9]{4})",
    "{y}": r"(?P<y>[0-9]{4}|[0-9]{2})",
    "{m}": r"(?P<m>[0-9]{1,2})",
    "{month}": r"(?P<month>[^\W\d_]{3,12})",
    "{d}": r"(?P<d>[0-9]{1,2})(?:st|nd|rd|th|er)?",
    "{gap}": r"(?: del? |[-/.,\s]{1,3})",
}
_SPELLINGS = [
    r"{Y}[-/.]{m}[-/.]{d}",
    r"(?P<first>\d\d?)(?P<mark>[-/.])(?P<second>\d\d?)(?P=mark)(?P<third>\d{4}|\d\d)",
    r"{month}{gap}{d}{gap}{y}",
    r"{d}{gap}?{month}{gap}?{y}",
    r"{Y}{gap}{month}(?:{gap}{d})?\.?",
    r"{month}{gap}{y}",
    r"{Y}[-/m]{m}",
    r"{m}[-/]{Y}",
    r"{Y}[- ]?w(?P<week>\d\d?)",
    r"{Y}[- ]?q(?P<q>\d)",
    r"q(?P<q>\d)[- ]?{Y}",
]
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?"
_CLOCK = (
    r"(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<seconds>\d\d(?:[.,]\d+)?))?(?:\s?(?P<half>[ap])m)?"
)
_ZONE = r"(?: ?(?P<utc>z|utc|gmt))?(?: ?(?P<sign>[-+])(?P<ahead>\d\d):?(?P<ahead_minutes>\d\d)?)?"
# Programs write most long columns so, and the library reads these ten times as quickly.
ISO = re.compile(r"\d{4}-\d\d-\d\d(?:[ T]\d\d:\d\d(?::\d\d(?:\.\d{1,6})?)?Z?)?", re.ASCII)
_BEFORE_CLOCK = re.compile(r"(?:[tT]|,? +)(?=\d\d?:)")
_ENGLISH_MONTH = re.compile(r"jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec", re.IGNORECASE)
_WORD_AND_NUMBER = re.compile(r"([^\W\d_]+)\W+(\d\d)")


class _Clock(NamedTuple):
    midnight: datetime.time  # with the zone, if there is one
    since: datetime.timedelta


class UnclearDates(Exception):
    """A column of dates that can be read in no way, or in several.

    The message completes '"01/02/2024" in row 3, ...', where `text` is what that row holds.
    `orders` are those that would settle it, and `readings` the ways in which it can be read.
    """

    def __init__(
        self, text: str, cause: str, orders: Sequence[Order] = (), readings: Sequence[Dates] = ()
    ) -> None:
        super().__init__(cause)
        self.text, self.orders, self.readings = text, orders, readings


def looks_like_date(text: str) -> bool:
    if ISO.fullmatch(text):
        return True
    if len(text.strip()) > 60 or not any(map(str.isdigit, text)):
        return False
    day, clock = _day_and_clock(text)
    return _match(day) is not None and (not clock or _match_clock(clock) is not None)


def span_of(text: str) -> Span:
    """How long a date such as 2024Q1 lasts."""
    day, clock = _day_and_clock(text)
    if clock:
        return "instant"
    parts = _parts(day)
    if "d" in parts or "first" in parts:
        return "day"
    return "week" if "week" in parts else "quarter" if "q" in parts else "month"


def read_dates(column: Iterable[str], order: Order | None = None) -> Dates:
    """Reads a column's texts, given in the order of their rows, all in the same way.

    The result is empty for labels that only look like dates. Raises `UnclearDates`.
    """
    texts = list(dict.fromkeys(column))
    if all(map(ISO.fullmatch, texts)):
        with contextlib.suppress(ValueError):  # a slip, which is named below
            return dict(zip(texts, map(iso_date, texts), strict=True))
    if order is not None:
        return _in_one_century(_complete_readings(texts, order)[order])
    if _are_spans_of_years(texts) or _are_numbered_labels(texts):
        return {}
    readings = _complete_readings(texts, None)
    # Year first, as in 24-01-31, is rare enough to be taken only when nothing else fits.
    taken, *others = [readings[o] for o in ("mdy", "dmy") if o in readings] or [readings["ymd"]]
    if others and others[0] != taken:
        text = next(text for text in texts if taken[text] != others[0][text])
        cause = "where the day or the month may come first"
        raise UnclearDates(text, cause, ["dmy", "mdy"], [taken, *others])
    cause = "whose last number may be the day or the year"
    if _may_be_days(texts):
        raise UnclearDates(texts[0], cause, ["dmy"], [taken])
    if "ymd" in readings and _may_be_year_first(taken, readings["ymd"]):
        raise UnclearDates(texts[0], cause, list(readings), [taken, readings["ymd"]])
    return _in_one_century(taken)


def iso_date(text: str) -> datetime.date:
    """Of a text that matches `ISO`. Raises ValueError if there is no such day or time."""
    kind = datetime.datetime if ":" in text else datetime.date
    return kind.fromisoformat(text.removesuffix("Z"))


def _in_one_century(dates: Dates) -> Dates:
    """A series that runs on from 29 to 30 would fall back from 2029 to 1930."""
    early = next((text for text, date in dates.items() if 1930 <= date.year < 1945), None)
    if early and str(dates[early].year) not in early:
        latest = max(date.year for date in dates.values())
        if latest - dates[early].year > 85:
            raise UnclearDates(early, "whose year needs all four digits to show its century")
    return dates


def read_time(text: str) -> float | None:
    """A time of day, such as 9:30 or 9:30 PM, as the fraction of a day that a sheet stores."""
    match = re.fullmatch(_CLOCK, text.strip(), re.IGNORECASE)
    time = _since_midnight(match.groupdict()) if match else None
    return None if time is None else time / datetime.timedelta(days=1)


def _complete_readings(texts: list[str], given: Order | None) -> dict[Order, Dates]:
    """The texts as dates, under the given order or else each that makes a date of them all."""
    # Many moments share a day or a clock, so each of those is read only once.
    halves = list(map(_day_and_clock, texts))
    parts = {day: _parts(day) for day in {day for day, _ in halves}}
    clocks = {clock: _clock(clock) for clock in {clock for _, clock in halves} if clock}

    def reading(order: Order) -> Dates:
        days = {day: _date(found, order) for day, found in parts.items()}
        dates = (_moment(days[day], clocks[clock]) if clock else days[day] for day, clock in halves)
        return {text: date for text, date in zip(texts, dates, strict=True) if date}

    needs_order = given is None and any("first" in found for found in parts.values())
    readings = {order: reading(order) for order in (ORDERS if needs_order else [given or "mdy"])}
    complete = {order: dates for order, dates in readings.items() if len(dates) == len(texts)}
    if not complete:
        best = max(readings.values(), key=len)
        text = next(text for text in texts if text not in best)
        raise UnclearDates(text, "which is no date as the others are written")
    return {order: _without_zones(dates) for order, dates in complete.items()}


def _without_zones(dates: Dates) -> Dates:
    """Midnights are local days. Other moments become UTC, which no change of the clocks upsets."""
    zoned = {t: d for t, d in dates.items() if isinstance(d, datetime.datetime) and d.tzinfo}
    if any(moment.time() != datetime.time() for moment in zoned.values()):
        zoned = {text: moment.astimezone(datetime.UTC) for text, moment in zoned.items()}
    for text, moment in zoned.items():
        dates[text] = datetime.datetime.combine(moment, moment.time())  # far quicker than replace()
    return dates


def _are_spans_of_years(texts: Collection[str]) -> bool:
    """As in 2003-04 and 2004-05, which as months would lie thirteen apart, or 1960-64."""
    spans = []
    for text in texts:
        if (match := re.fullmatch(r"\d\d(\d\d)[-/](\d\d)", text.strip())) is None:
            return False
        spans.append((int(match[1]), int(match[2])))
    are_fiscal = len(spans) > 1 and all((start + 1) % 100 == end for start, end in spans)
    return are_fiscal or all(end > 12 for _, end in spans)


def _are_numbered_labels(texts: list[str]) -> bool:
    """As in Set 10 and Set 11, though Set is September in Italian."""
    words = set()
    for text in texts:
        if (match := _WORD_AND_NUMBER.fullmatch(text.strip())) is None:
            return False
        words.add(match[1].casefold())
    return len(words) == 1 and not _ENGLISH_MONTH.match(words.pop())


def _may_be_days(texts: list[str]) -> bool:
    """Whether dates such as Jan 11, Jan 12 move on by their number more than by their month."""
    months = []
    for text in texts:
        match = _WORD_AND_NUMBER.fullmatch(text.strip())
        if match is None or not 1 <= int(match[2]) <= 31:
            return False
        months.append(match[1])
    return 2 * sum(a == b for a, b in pairwise(months)) >= len(months) > 1


def _may_be_year_first(taken: Dates, year_first: Dates) -> bool:
    """Whether dates such as 24-01-13 lie closer, and no less evenly, with the year first."""
    if all(day.day in (1, 30, 31) for day in taken.values()):
        return False
    usual, other = _steps(taken), _steps(year_first)
    return sum(other) < sum(usual) and max(other) / min(other) < 1.5 * max(usual) / min(usual)


def _steps(dates: Dates) -> list[int]:
    days = sorted({date.toordinal() for date in dates.values()})
    return [later - earlier for earlier, later in pairwise(days)] or [1]


def _day_and_clock(text: str) -> tuple[str, str]:
    """The clock is empty for a date without one."""
    text = text.strip()
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text)
    gap = _BEFORE_CLOCK.search(text)
    return (text[: gap.start()], text[gap.end() :]) if gap else (text, "")


def _parts(day: str) -> _Parts:
    match = _match(day)
    return match.groupdict("") if match else {}


def _match(day: str) -> re.Match[str] | None:
    for pattern in _patterns():
        match = pattern.fullmatch(day)
        if match and ("month" not in pattern.groupindex or month_number(match["month"])):
            return match
    return None


@functools.cache  # most fits meet no text dates, and compiling takes longer than a fit
def _patterns() -> list[re.Pattern[str]]:
    patterns = []
    for spelling in _SPELLINGS:
        for piece, pattern in _PIECES.items():
            spelling = spelling.replace(piece, pattern)
        patterns.append(re.compile(_WEEKDAY + spelling, re.IGNORECASE))
    return patterns


def _match_clock(clock: str) -> re.Match[str] | None:
    return re.fullmatch(_CLOCK + _ZONE, clock, re.IGNORECASE)


@functools.lru_cache(100)
def month_number(word: str) -> int | None:
    return _months().get(_without_accents(word))


@functools.cache
def _months() -> dict[str, int]:
    """Each name of a month, and each shortening of one that fits no other month."""
    names = {
        _without_accents(name): month
        for month, listed in MONTH_NAMES.items()
        for name in listed.split()
    }
    names["mrz"] = 3  # as German Excel writes it
    starts: dict[str, set[int]] = {}
    for name, month in names.items():
        for length in range(4, len(name)):
            starts.setdefault(name[:length], set()).add(month)
    return {start: min(months) for start, months in starts.items() if len(months) == 1} | names


def _without_accents(word: str) -> str:
    letters = unicodedata.normalize("NFKD", word.casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def _date(parts: _Parts, order: Order) -> datetime.date | None:
    """`order` tells which is which in 01/02/03. A week, month or quarter is its first day."""
    if not parts:
        return None
    if "first" in parts:
        if order == "ymd" and len(parts["third"]) == 4:
            return None
        numbers = parts["first"], parts["second"], parts["third"]
        parts = parts | dict(zip(order, numbers, strict=True))
    year = int(parts["y"])
    if len(parts["y"]) <= 2:
        year += 2000 if year < 30 else 1900  # as Excel does
    try:
        if "week" in parts:
            return datetime.date.fromisocalendar(year, int(parts["week"]), 1)
        if "q" in parts:
            month = 3 * int(parts["q"]) - 2
        else:
            month = int(parts["m"]) if "m" in parts else month_number(parts["month"]) or 0
        return datetime.date(year, month, int(parts.get("d") or 1))
    except (ValueError, OverflowError):
        return None


def _clock(text: str) -> _Clock | None:
    match = _match_clock(text)
    if match is None or (since := _since_midnight(match.groupdict(""))) is None:
        return None
    zone = datetime.UTC if match["utc"] else None
    if match["sign"]:
        minutes = 60 * int(match["ahead"]) + int(match["ahead_minutes"] or 0)
        if minutes >= 24 * 60:
            return None
        zone = datetime.timezone(datetime.timedelta(minutes=int(f"{match['sign']}{minutes}")))
    return _Clock(datetime.time(tzinfo=zone), since)


def _moment(day: datetime.date | None, clock: _Clock | None) -> datetime.datetime | None:
    if day is None or clock is None:
        return None
    if not 1 < day.year < 9999 and (clock.midnight.tzinfo or clock.since.days):  # it may overflow
        return None
    return datetime.datetime.combine(day, clock.midnight) + clock.since


def _since_midnight(parts: _Parts) -> datetime.timedelta | None:
    hour, minute = int(parts["hour"]), int(parts["minute"])
    seconds = float((parts["seconds"] or "0").replace(",", "."))
    if parts["half"]:
        if hour > 12:
            return None
        hour = hour % 12 + (12 if parts["half"].lower() == "p" else 0)
    time = datetime.timedelta(hours=hour, minutes=minute, seconds=seconds)
    return time if minute < 60 and seconds < 60 and time <= datetime.timedelta(days=1) else None
