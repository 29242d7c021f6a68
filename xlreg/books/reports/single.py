"""One report, from data to a file."""

from pathlib import Path
from typing import Any

import numpy as np

from xlreg.books.reports.analysis import Analysis
from xlreg.books.reports.logit import add_logit_sheets
from xlreg.books.reports.request import Request
from xlreg.books.reports.summary import add_sheets
from xlreg.books.writer.book import Book
from xlreg.errors import XlregError
from xlreg.files.output import PathLike, check_free, whole_file
from xlreg.files.table import Table


def report(data: Any, model: str, output: PathLike, *, force: bool = False, **flags: Any) -> Path:
    """Fit `model` to `data` and write the report to `output`, an .xlsx file.

    `data` is a file's path, a DataFrame, a dict of columns, or rows under a header row. The
    keywords are the flags of `xlreg report`, such as live=True, se="HC3" or sheet="Prices".
    """
    write_report(data, model, Path(output), force, **flags)
    return Path(output)


def write_report(data: Any, model: str, path: Path, force: bool, **flags: Any) -> list[str]:
    """Gives the report's notes on what was left out, with the file's own row numbers."""
    request = Request.from_keywords(model, **flags)
    inputs = request.files_read([data])
    check_free(path, force, inputs)
    if path.suffix.casefold() != ".xlsx":
        raise XlregError(f"A report is a workbook, so the name {path} must end in .xlsx.")
    book, analysis = build(request.table(data), request)
    with whole_file(path, force, inputs) as stream:
        book.write(stream)
    return analysis.left_out


def build(
    table: Table, request: Request, group: str = "", linked: bool = False
) -> tuple[Book, Analysis]:
    with np.errstate(all="ignore"):  # what is not finite becomes an error value or a gap
        analysis = Analysis(table, request.for_table(table), linked)
        kind, add = ("Regression", add_sheets)
        if request.family == "logit":
            kind, add = "Logit", add_logit_sheets
        title = f"{kind} of {analysis.design.response}" + (group and f" for {group}")
        book = Book(title)
        add(book, analysis, title)
    return book, analysis
