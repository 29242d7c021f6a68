"""Cells as worksheet XML: exact doubles, text that stays text, formulas with stored values."""

import datetime
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import msgspec
import numpy as np
from openpyxl.utils import get_column_letter

from xlreg.cells.read.limits import CELL_CHARACTERS
from xlreg.cells.read.values import date_serial
from xlreg.errors import NUM
from xlreg.files.xlsx.cells import STORED_ERRORS, ErrorValue, encoded, escaped

LONGEST_LITERAL = 250  # Excel refuses a formula with more than 255 characters between quotes
ROWS_AT_A_TIME = 256

# Functions newer than Excel 2007 are stored under a prefix; without it they are #NAME?.
_PREFIXED = re.compile(
    r"""("[^"]*"|'[^']*')|(?<![\w.])(?:(FILTER|SORT)|("""
    r"(?:T|F|NORM|NORM\.S|CHISQ|BETA|BINOM|GAMMA|LOGNORM)\.(?:DIST|INV|TEST)(?:\.2T|\.RT)?"
    r"|(?:STDEV|VAR|COVARIANCE)\.[SP]|(?:PERCENTILE|QUARTILE)\.(?:INC|EXC)|RANK\.(?:EQ|AVG)"
    r"|CONFIDENCE\.(?:T|NORM)|FORECAST\.LINEAR|SKEW\.P|IFNA|IFS|SWITCH|XOR|CONCAT|TEXTJOIN"
    r"|MAXIFS|MINIFS|FORMULATEXT|ISFORMULA|UNICHAR|MUNIT|SEQUENCE|UNIQUE|SORTBY|XLOOKUP|XMATCH"
    r"|HSTACK|VSTACK|TAKE|DROP|CHOOSECOLS|CHOOSEROWS))(?=\()"
)


@dataclass
class CellFormula:
    """A formula, and the value that a reader sees until it is next calculated.

    A value that is a list of rows makes the formula spill over that many cells.
    """

    text: str
    value: Any = None
    spills: bool = False  # calculate as an array even if the result is one cell
    size: tuple[int, int] | None = None  # rows and columns, where the value does not show them
    fixed: bool = False  # a Ctrl+Shift+Enter array, which works in every version of Excel

    @property
    def rows(self) -> list[list[Any]]:
        return self.value if isinstance(self.value, list) else [[self.value]]

    @property
    def shape(self) -> tuple[int, int]:
        return self.size or (len(self.rows), len(self.rows[0]))

    @property
    def is_dynamic(self) -> bool:
        return not self.fixed and (self.spills or bool(self.size) or isinstance(self.value, list))


def literals(text: str) -> list[str]:
    """Text as quoted pieces of a formula, to be joined with &."""
    starts = range(0, len(text), LONGEST_LITERAL)
    return [
        '"' + text[start : start + LONGEST_LITERAL].replace('"', '""') + '"' for start in starts
    ]


def cell_xml(row: int, column: int, value: Any, style: int, calculated: bool = False) -> str:
    """One <c> element. `calculated` marks the cells that an array formula fills."""
    address = f"{get_column_letter(column)}{row}"
    if not isinstance(value, CellFormula):
        return f'<c r="{address}" s="{style}"{_constant(value, calculated)}'
    text = escaped(_PREFIXED.sub(_with_prefix, value.text.removeprefix("=")))
    kind, stored = _stored(value.rows[0][0])
    array = ""
    if value.is_dynamic or value.fixed:
        height, width = value.shape
        last = f"{get_column_letter(column + width - 1)}{row + height - 1}"
        area = address if last == address else f"{address}:{last}"
        array = f' t="array" ref="{area}"'
    spill = ' cm="1"' if value.is_dynamic else ""
    return f'<c r="{address}" s="{style}"{kind}{spill}><f{array}>{text}</f>{stored}</c>'


def rows_xml(
    first_row: int,
    columns: Sequence[Sequence[Any] | np.ndarray],
    styles: list[int],
    gaps: list[Any],
) -> Iterator[bytes]:
    """<row> elements for whole columns from column A on; a NaN becomes its column's gap.

    A column at a time is turned into text, and the pieces are then interleaved, so that no Python
    code runs for each number.
    """
    for start in range(0, len(columns[0]), ROWS_AT_A_TIME):
        chunks = [column[start : start + ROWS_AT_A_TIME] for column in columns]
        count = len(chunks[0])
        rows = _decimals(np.arange(count) + first_row + start)
        pattern: list[bytes | list[bytes]] = [b'<row r="', rows]
        close = b'">'
        for number, (chunk, style, gap) in enumerate(zip(chunks, styles, gaps, strict=True), 1):
            opening, bodies, next_close = _column(chunk, gap)
            address = close + b'<c r="' + get_column_letter(number).encode()
            pattern += [address, rows, b'" s="%d"' % style + opening, bodies]
            close = next_close
        pattern.append(close + b"</row>")
        pieces = [piece if isinstance(piece, bytes) else b"" for piece in pattern] * count
        for place, piece in enumerate(pattern):
            if isinstance(piece, list):
                pieces[place :: len(pattern)] = piece
        yield b"".join(pieces)


def _column(values: Sequence[Any] | np.ndarray, gap: Any) -> tuple[bytes, list[bytes], bytes]:
    """What each cell starts with after its style, the part that differs, and what it ends with."""
    if not isinstance(values, np.ndarray):
        # Text repeats, so each is done once. Numbers cannot be looked up: True equals 1.
        known = {v: _constant(v).encode() for v in set(values) if v is None or type(v) is str}
        return b"", [known.get(value) or _constant(value).encode() for value in values], b""
    decimals = _decimals(values)
    odd = np.flatnonzero(~np.isfinite(values))
    if not odd.size:
        return b"><v>", decimals, b"</v></c>"
    bodies = [b"><v>%b</v></c>" % decimal for decimal in decimals]
    for index in odd:
        bodies[index] = _constant(gap if np.isnan(values[index]) else NUM).encode()
    return b"", bodies, b""


def _decimals(values: np.ndarray) -> list[bytes]:
    """The shortest text that reads back as each number: what repr gives, many times faster."""
    return msgspec.json.encode(values.tolist())[1:-1].split(b",")


def _constant(value: Any, calculated: bool = False) -> str:
    """The rest of a <c> element that holds no formula."""
    if value is None:
        return "/>"
    if isinstance(value, str) and not calculated and value not in STORED_ERRORS:
        if not value:
            return "/>"
        space = ' xml:space="preserve"' if value != value.strip() else ""
        return f' t="inlineStr"><is><t{space}>{escaped(value[:CELL_CHARACTERS])}</t></is></c>'
    kind, stored = _stored(value)
    return f"{kind}>{stored}</c>"


def _stored(value: Any) -> tuple[str, str]:
    """A value's type attribute and <v> element."""
    if value is None:
        return "", ""
    if isinstance(value, str):
        value = ErrorValue(value) if value in STORED_ERRORS else value[:CELL_CHARACTERS]
    elif isinstance(value, datetime.date):
        value = date_serial(value)
    kind, text = encoded(bool(value) if isinstance(value, np.bool_) else value)
    return f' t="{kind}"' if kind else "", f"<v>{text}</v>"


def _with_prefix(match: re.Match[str]) -> str:
    quoted, worksheet_only, newer = match.groups()
    return quoted or (f"_xlfn._xlws.{worksheet_only}" if worksheet_only else f"_xlfn.{newer}")
