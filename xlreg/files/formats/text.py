"""CSV, TSV and their relatives, as a grid."""

import re
from collections import Counter
from collections.abc import Collection
from itertools import chain

import charset_normalizer

from xlreg.errors import XlregError
from xlreg.files.formats.splitting import csv_rows, split
from xlreg.files.grid import NUMBER, RawGrid, kind_of_shape

# In order of preference. Wider guessing misreads short files that are mostly digits.
ENCODINGS = ["utf_8", "utf_16", "cp1252"]
DELIMITERS = "\t;|,"

_SAMPLE_CHARACTERS = 60_000
_SAMPLE_LINES = 100


def read_text(text: str, name: str, identifiers: Collection[str], decimal: str | None) -> RawGrid:
    """Columns headed by one of `identifiers` stay text, whatever they look like."""
    if re.match(r"\s*<", text) and re.search(r"<table\b", text, re.IGNORECASE):
        raise XlregError(
            f"{name} holds an HTML or XML table, whatever its name says;"
            " open it in a spreadsheet program and save it as .xlsx or CSV."
        )
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return split(text, name, _delimiter(text), identifiers, decimal)


def decoded(data: bytes, name: str, encoding: str | None) -> tuple[str, bool]:
    """The text, and whether its encoding is certain."""
    try:
        if encoding:
            text, is_certain = data.decode(encoding), True
        else:
            # With no sample to judge and no limit on oddness, the first that decodes is taken.
            found = charset_normalizer.from_bytes(
                data, 1, 1, threshold=10, cp_isolation=ENCODINGS, preemptive_behaviour=False
            )[0]
            text, is_certain = str(found), found.encoding != "cp1252"
    except (ValueError, LookupError):
        raise _not_text(name, encoding) from None
    if re.search("\0.?\0", text[:1000], re.DOTALL):  # one alone is only a bad character
        raise _not_text(name, encoding)
    # Files that were joined end to end have a byte-order mark at each seam.
    return text.replace("\ufeff", "").replace("\0", "\ufffd"), is_certain


def _not_text(name: str, encoding: str | None) -> XlregError:
    return XlregError(
        f"{name} is not a workbook, nor text in {encoding or 'UTF-8, UTF-16 or Windows-1252'};"
        " save it as CSV or .xlsx, or name its encoding, as in --encoding gbk or utf-16-le."
    )


def _delimiter(text: str) -> str:
    """The one that splits most lines, and leaves the most of them readable as numbers and dates."""
    # The lines that follow a preamble or comments tell more than those do.
    lines = text[:_SAMPLE_CHARACTERS].split("\n")
    plain = [line for line in lines[:-1] if not line.startswith("# ")]
    sample = "\n".join(plain[-_SAMPLE_LINES:] or lines)

    def merit(delimiter: str) -> tuple[bool, int]:
        rows = [row for row in csv_rows(sample, delimiter) if row]
        usual_width = Counter(map(len, rows)).most_common(1)[0][0] if rows else 0
        shapes = re.sub("[0-8]", "9", "\0".join(chain.from_iterable(rows))).split("\0")
        values = [shape for shape in shapes if kind_of_shape(shape) >= NUMBER]
        return usual_width > 1, sum(len(shape.strip()) for shape in values)

    present = [delimiter for delimiter in DELIMITERS if delimiter in sample] or [","]
    best = max(present, key=merit) if len(present) > 1 else present[0]
    if " " not in sample.strip():
        return best
    # Spaces also stand inside cells, so they must do far better.
    (splits, readable), by_spaces = merit(best), merit(" ")
    if splits and not readable and best != "\t":  # every number has a unit, as in 5 kg
        return best
    return " " if by_spaces > (True, 2 * readable if splits else readable - 1) else best
