"""Read the table in a file: choose the sheet, find the table, name and convert its columns."""

import os
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, fields, replace
from functools import partial
from pathlib import Path
from typing import Any, Literal, get_args

import numpy as np

from xlreg.cells.model.join import Period
from xlreg.cells.read.dates import Order
from xlreg.cells.read.ranges import name_key
from xlreg.cells.read.values import Cell
from xlreg.errors import XlregError
from xlreg.files.columns import FileColumn, Spelling, Unread
from xlreg.files.decimals import proven_marks
from xlreg.files.detect.locate import Located, locate
from xlreg.files.formats.others import refuse_other_formats
from xlreg.files.formats.text import decoded, read_text
from xlreg.files.grid import BLANK, RawGrid
from xlreg.files.joining import joined
from xlreg.files.missing import MissingCodes
from xlreg.files.numbers import COMMA, POINT
from xlreg.files.table import Table
from xlreg.files.wanted import Wanted
from xlreg.files.xlsx.addresses import column_letters
from xlreg.files.xlsx.package import COMPOUND_SIGNATURE, ZIP_SIGNATURE, file_bytes
from xlreg.stats.arrays import Mask

DecimalMark = Literal["point", "comma"]
TotalsChoice = Literal["drop", "keep"]
RowsChoice = Literal["visible", "all"]
CHOICES = {
    "decimal": get_args(DecimalMark),
    "dates": get_args(Order),
    "totals": get_args(TotalsChoice),
    "rows": get_args(RowsChoice),
    "period": get_args(Period),
}
NO_NAMES = Wanted()
VISIBLE = "Visible"


@dataclass(frozen=True)
class Reading:
    """The flags that say how to read a file."""

    sheet: str | int | None = None
    range: str | None = None
    labels: bool | None = None
    rows: RowsChoice | None = None
    totals: TotalsChoice | None = None
    missing: Cell | Iterable[Cell] = ()
    decimal: DecimalMark | None = None
    dates: Order | None = None
    encoding: str | None = None
    join: str | os.PathLike[str] | None = None  # a second file, matched by date
    period: Period | None = None

    def __post_init__(self) -> None:
        for name, choices in CHOICES.items():
            if (value := getattr(self, name)) not in (None, *choices):
                raise XlregError(f'{name} is "{value}"; choose {" or ".join(choices)}.')
        if self.period and self.join is None:
            raise XlregError("--period is for --join; name the second file, or remove it.")

    @property
    def mark(self) -> str | None:
        return self.decimal and {"point": POINT, "comma": COMMA}[self.decimal]

    @property
    def options(self) -> dict[str, str]:
        """What the fit must know as well."""
        options = {"totals": self.totals} if self.totals else {}
        return options | ({"missing": "none"} if MissingCodes.of(self.missing).none else {})


READING_FLAGS = [field.name for field in fields(Reading)]


def read_table(path: str | os.PathLike[str], wanted: Wanted = NO_NAMES, **flags: Any) -> Table:
    """The table that has the `wanted` columns, or else the likeliest one.

    `flags` are those of `Reading`. The content decides the format, not the name.
    """
    reading = Reading(**flags)
    table = _read_file(path, wanted, reading)
    if reading.join is None:
        return table
    whole_file = replace(reading, sheet=None, range=None, labels=None)
    return joined(table, partial(_read_file, reading.join, wanted, whole_file), reading.period)


def _read_file(path: str | os.PathLike[str], wanted: Wanted, reading: Reading) -> Table:
    grid = _grid(Path(path), wanted, reading)
    located = locate(grid, wanted, reading.range, reading.labels)
    table = _table(located, wanted, reading)
    if reading.rows != "all" and located.data.hidden_rows:
        _mark_hidden_rows(table, np.isin(table.row_numbers, located.data.hidden_rows), reading.rows)
    return table


def _grid(path: Path, wanted: Wanted, reading: Reading) -> RawGrid:
    data, sheet = file_bytes(path), reading.sheet
    if not data.startswith((ZIP_SIGNATURE, COMPOUND_SIGNATURE)):
        refuse_other_formats(data, path.name)
        if sheet is not None and str(sheet).strip().lower() not in ("1", path.stem.lower()):
            raise XlregError(f'{path.name} is text, with no sheet "{sheet}"; leave out --sheet.')
        text, is_unicode = decoded(data, path.name, reading.encoding)
        del data  # a third of the memory that a long file takes
        grid = read_text(text, path.name, wanted.identifiers, reading.mark)
        return replace(grid, is_unicode=is_unicode)

    # A text file need not wait for calamine.
    from xlreg.files.detect.sheets import best_sheet
    from xlreg.files.formats.workbooks import Workbook

    book, keep_totals = Workbook(data, path.name), reading.totals == "keep"
    if sheet is not None or len(book.names) == 1:
        return book.grid(book.find(1 if sheet is None else sheet), keep_totals)
    return best_sheet(book, wanted, keep_totals, is_joined=reading.join is not None)


def _mark_hidden_rows(table: Table, is_hidden: Mask, choice: RowsChoice | None) -> None:
    if not len(hidden := table.row_numbers[is_hidden]):
        return
    if choice is None:
        raise XlregError(
            f"{table.source} has {len(hidden):,} of its {len(table):,} rows filtered out or hidden,"
            f" from row {hidden[0]}; say --rows visible or --rows all."
        )
    name = VISIBLE
    while table.block().has(name):
        name += "_"
    table.columns[name], table.visible = FileColumn((~is_hidden).astype(float)), (name,)
    table.notes.append(f"Left out as filtered or hidden: {len(hidden):,} of {len(table):,} rows.")


def _table(located: Located, wanted: Wanted, reading: Reading) -> Table:
    data, missing = located.data, MissingCodes.of(reading.missing)
    headers, columns = {}, []
    for place, (name, raw) in enumerate(zip(located.names, data.columns, strict=True)):
        if name or (raw.kinds != BLANK).any():
            headers[column_letters(data.first_column + place)] = name
            columns.append(missing.out_of(raw))
    marks = frozenset().union(*map(proven_marks, columns))
    spelling = Spelling(reading.mark, reading.dates, missing, data.delimiter, marks)

    unread: dict[str, FileColumn | Unread] = {
        name: Unread(raw, data.row_numbers, spelling, name_key(name) in wanted.identifiers)
        for name, raw in zip(_distinct(headers), columns, strict=True)
    }
    notes, hint = located.notes, located.hint
    return Table(data.source, unread, data.row_numbers, notes, reading.options, hint)


def _distinct(headers: dict[str, str]) -> list[str]:
    """A column with no header is called by its letter, and one that shares it gets that added."""
    uses = Counter(headers.values())
    taken = set(map(name_key, uses))
    names = []
    for letter, header in headers.items():
        name = header or letter
        if uses[header] > 1 if header else name_key(letter) in taken:
            name = f"{header or 'Column'} ({letter})"
            while name_key(name) in taken:
                name += "'"
        names.append(name)
    return names
