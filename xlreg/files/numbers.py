"""Numbers as people and programs spell them: 1,234.5  1.234,5  1 234  $5  (5)  5-  5%  1.4B."""

import functools
import re
import unicodedata
from collections.abc import Iterable

import msgspec

from xlreg.cells.read.spelling import CURRENCY

POINT, COMMA = ".", ","

_POWERS_OF_TEN = {"k": 3, "m": 6, "b": 9, "t": 12}
_SPELLING = re.compile(
    rf"""(?P<before>(?:[-+(\ ]|{CURRENCY}){{0,6}})
    (?P<digits>[.,]?[0-9](?:[0-9.,'\ ]*[0-9])?\.?)
    (?:[eE](?P<exponent>[-+]?[0-9]{{1,3}})|(?P<scale>[mMbB]n|[kKmMbBT]))?
    (?P<after>(?:[-)%\ ]|{CURRENCY}){{0,6}})""",
    re.VERBOSE,
)
_DASHES_AND_APOSTROPHES = str.maketrans("\u2212\u2013\u2019", "--'")
# An accounting format shows zero as a dash, beside its currency or padded on both sides.
_ACCOUNTING_ZERO = re.compile(rf" +- {{2,}}| *{CURRENCY} *- *| *- *{CURRENCY} *")

# What a plain number has in place of an ornament. The others are dropped.
_MEANINGS = {"(": "-", "\u2212": "-", "%": "e-2", "K": "e3", "M": "e6", "B": "e9"}
_ORNAMENT = re.compile(rf"{CURRENCY}|[^-+9eE]")


def _digits_with(decimal: str, thousands: str) -> re.Pattern[str]:
    # Groups of two are the Indian way: 12,34,567.
    grouped = rf"[1-9][0-9]{{0,2}}([{thousands}' ])(?:[0-9]{{2}}\1|[0-9]{{3}}\1)*[0-9]{{3}}"
    return re.compile(rf"(?:[0-9]*|{grouped})(?:[{decimal}][0-9]*)?")


_DIGITS = {POINT: _digits_with(POINT, COMMA), COMMA: _digits_with(COMMA, POINT)}


@functools.lru_cache(maxsize=4096)
def decimal_marks(text: str) -> str:
    """The decimal marks under which a text is a number: both, one or neither."""
    return "".join(mark for mark in _DIGITS if parse_number(text, mark) is not None)


def scale_in(text: str) -> str:
    """The letters of a number such as 1.4B."""
    parts = _SPELLING.fullmatch(text.strip())
    return (parts and parts["scale"]) or ""


@functools.lru_cache(maxsize=4096)
def currency_in(text: str) -> str:
    found = re.search(CURRENCY, text)
    return found[0] if found else ""


def parse_in_bulk(texts: list[str], shapes: Iterable[str], decimal: str) -> list[float]:
    """Texts of shapes that pass `suits_bulk`."""
    listed = "\0".join(texts)
    for old, new in replacements(shapes, decimal).items():
        listed = listed.replace(old, new)
    try:
        # msgspec rounds as float() does, at several times the speed, but refuses 007, .5 and +1.
        return msgspec.json.decode("[{}]".format(listed.replace("\0", ",")), type=list[float])
    except msgspec.DecodeError:
        return list(map(float, listed.split("\0")))


def replacements(shapes: Iterable[str], decimal: str) -> dict[str, str]:
    """Made in order, they leave plain numbers."""
    meanings = _MEANINGS | {decimal: POINT}
    changes = {old: meanings.get(old, "") for old in _ORNAMENT.findall("9".join(shapes))}
    # Whatever is dropped goes first: Kr before it loses its K, and points before commas turn.
    order = sorted(changes, key=lambda old: (bool(changes[old]), -len(old)))
    return {old: changes[old] for old in order if changes[old] != old}


@functools.lru_cache(maxsize=4096)
def suits_bulk(shape: str, decimal: str) -> bool:
    """Whether merely replacing a number's ornaments reads it rightly, as for $1,234 but not 5-."""
    example = shape.replace("9", "1")  # an exponent of nines would leave nothing to compare
    try:
        in_bulk = parse_in_bulk([example], [shape], decimal)
    except ValueError:
        return False
    return in_bulk == [parse_number(example, decimal)]


def parse_number(text: str, decimal: str) -> float | None:
    if not text.isascii():
        # NFKC makes no-break spaces and full-width digits plain, but would also read 10² as 102.
        if any(unicodedata.category(character) == "No" for character in text):
            return None
        text = unicodedata.normalize("NFKC", text).translate(_DASHES_AND_APOSTROPHES)
    # ="12" and '12 are how exports keep a spreadsheet from reformatting a number.
    parts = _SPELLING.fullmatch(text.strip().removeprefix("=").strip("\"'"))
    if parts is None:
        return 0.0 if _ACCOUNTING_ZERO.fullmatch(text) else None
    digits, sign = parts["digits"], ""
    if not _DIGITS[decimal].fullmatch(digits):
        return None
    if parts["before"] or parts["after"]:
        signs = re.sub(r"[^-()|]", "", f"{parts['before']}|{parts['after']}")
        if signs not in ("|", "-|", "|-", "(|)"):
            return None
        sign = "" if signs == "|" else "-"
    for separator in ("'", " ", COMMA if decimal == POINT else POINT):
        digits = digits.replace(separator, "")
    # Shifting the exponent rounds once, whereas dividing by 100 would round twice.
    exponent = int(parts["exponent"] or 0)
    if "%" in parts["after"]:
        exponent -= 2
    if scale := parts["scale"]:
        if scale in ("m", "b") and not currency_in(text):  # 5m may be metres
            return None
        exponent += _POWERS_OF_TEN[scale[0].lower()]
    return float(f"{sign}{digits.replace(COMMA, POINT)}e{exponent}")
