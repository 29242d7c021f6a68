"""Which of point and comma marks the decimals in a column, where 1.234 can be read both ways."""

import re

import numpy as np

from xlreg.files.grid import NUMBER, RawColumn
from xlreg.files.numbers import COMMA, POINT, currency_in, decimal_marks

_POINT_CURRENCIES = ("", "$", "\u00a3", "USD", "GBP")
# 0,125 has the shape of 1,125, but cannot hold a thousands separator.
AFTER_ZERO = {mark: rf"(?:^|[^0-9])0[0-9]*[{mark}]" for mark in (POINT, COMMA)}


def proven_marks(raw: RawColumn) -> set[str]:
    """The decimal marks that a column's numbers cannot be read without."""
    if raw.main_kind != NUMBER:
        return set()
    marks, possible = marks_of_shapes(raw.shapes_in_use)
    texts = "\0".join(raw.texts(reads_both_ways)) if possible else ""
    return marks | {mark for mark in possible if re.search(AFTER_ZERO[mark], texts)}


def marks_of_shapes(shapes: list[str]) -> tuple[set[str], set[str]]:
    """Those that the shapes prove, and the others that a cell could prove by `AFTER_ZERO`."""
    proven = {mark for mark in map(decimal_marks, shapes) if len(mark) == 1}
    return proven, {POINT, COMMA}.intersection("".join(filter(reads_both_ways, shapes))) - proven


def reads_both_ways(shape: str) -> bool:
    return len(decimal_marks(shape)) == 2 and ("9.9" in shape or "9,9" in shape)


def likely_mark(raw: RawColumn, file_marks: frozenset[str], delimiter: str) -> str | None:
    """For a column that proves neither mark, given those that the file's other columns prove."""
    unsure = list(filter(reads_both_ways, raw.shapes_in_use))
    if not unsure or file_marks == {POINT}:
        return POINT
    has_commas = any("9,9" in shape for shape in unsure)
    if file_marks == {COMMA} and (has_commas or delimiter == ";"):
        return COMMA
    if has_commas or file_marks or delimiter == ";" or _hints_at_thousands(raw, delimiter):
        return None
    return POINT


def _hints_at_thousands(raw: RawColumn, delimiter: str) -> bool:
    """1.234 is a plain decimal unless something speaks against it, as 950 beside it would."""
    shapes = list(filter(decimal_marks, raw.shapes_in_use))
    whole = [shape for shape in shapes if POINT not in shape]
    if delimiter == ",":  # a file of a place that writes decimal points
        return any(re.fullmatch(r"\D*999\D*", shape) for shape in whole)
    # A spreadsheet takes 950 as a number, and leaves 1.020 as text.
    has_whole = bool(whole) or not (delimiter or np.isnan(raw.numbers).all())
    return has_whole or any(currency_in(shape) not in _POINT_CURRENCIES for shape in shapes)
