"""`--join`: two files' tables as one."""

import re
from collections.abc import Callable

from xlreg.cells.formula.seasons import python_dates
from xlreg.cells.model.join import DATE, Period, join
from xlreg.cells.read.source import read_table
from xlreg.errors import XlregError
from xlreg.files.columns import FileColumn
from xlreg.files.table import Table

# Advice that would not work for the second file.
_FIRST_FILES_FLAG = re.compile(r"--(?:range|sheet|labels)\b")


def joined(first: Table, read_second: Callable[[], Table], period: Period | None) -> Table:
    """It keeps the first table's row numbers."""
    try:
        second = read_second()
    except XlregError as fault:
        if not _FIRST_FILES_FLAG.search(str(fault)):
            raise
        remedy = "That flag is for the first file, so save this table in a file of its own."
        raise XlregError(f"{fault} {remedy}", fault.code) from None
    second.notes = [re.sub(r"; --(?:range|sheet)\b.*", ".", note) for note in second.notes]
    sources = read_table(first.block(), None), read_table(second.block(), None)
    try:
        match = join(*sources, period, (first.source, second.source))
    except XlregError as fault:
        reason = str(fault).replace("the period ", "--period ").replace("a period", "--period")
        raise XlregError(reason, fault.code) from None

    parts = first.take(match.rows[0]), second.take(match.rows[1])
    dates = python_dates(match.moments) if match.is_calendar else match.moments
    columns = {
        name: parts[place].converted(parts[place].names[j]) for name, place, j in match.columns
    }
    notes = [f"{table.source}: {note}" for table in (first, second) for note in table.notes]
    notes.append(
        f"Joined by {period or 'date'}: {len(match.moments):,} rows, from the {len(first):,} of "
        f"{first.source} and the {len(second):,} of {second.source}. Row numbers are those of "
        f"{first.source}."
    )
    return Table(
        f"{first.source} with {second.source}",
        {DATE: FileColumn(dates), **columns},
        parts[0].row_numbers,
        notes,
        first.options,
        visible=tuple(
            name
            for name, place, j in match.columns
            if parts[place].names[j] in parts[place].visible
        ),
    )
