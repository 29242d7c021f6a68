"""What the user asked for, checked once before any file is read."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from xlreg.cells.formula.tokens import TYPOGRAPHY
from xlreg.cells.model.spec import Family
from xlreg.cells.read.arguments import read_count, read_level
from xlreg.cells.read.options import read_options
from xlreg.errors import XlregError
from xlreg.files.missing import MissingCodes
from xlreg.files.read import READING_FLAGS, Reading, read_table
from xlreg.files.table import Table
from xlreg.files.wanted import Wanted

QUOTES = re.compile("['\"]")


@dataclass(frozen=True)
class Request:
    model: str
    options: dict[str, Any]
    reading: dict[str, Any]
    weights: str | None
    where: str | None
    clusters: str | None
    level: float
    live: bool
    family: Family = "linear"
    forecast: int | None = None  # how many periods

    @classmethod
    def from_keywords(
        cls,
        model: str,
        *,
        weights: str | None = None,
        where: str | None = None,
        clusters: str | None = None,
        level: float = 0.95,
        live: bool = False,
        logit: bool = False,
        forecast: int | None = None,
        **keywords: Any,
    ) -> "Request":
        options = {name: value for name, value in keywords.items() if value is not None}
        reading = {name: options.pop(name) for name in READING_FLAGS if name in options}
        read_options(options)
        Reading(**reading)
        if not isinstance(model, str):
            raise XlregError('The model must be text, such as "y ~ x1 + x2".')
        if not all(isinstance(name, str | None) for name in (weights, where, clusters)):
            raise XlregError(
                "In a report, weights, where and clusters are text that names columns."
            )
        level = read_level(level)
        forecast = None if forecast is None else read_count(forecast, "forecast", least=1)
        family: Family = "logit" if logit else "linear"
        if logit and forecast:
            raise XlregError("A logit gives probabilities, not forecasts; remove one of the two.")
        return cls(model, options, reading, weights, where, clusters, level, live, family, forecast)

    def for_table(self, table: Table) -> "Request":
        return replace(self, where=table.filtered(self.where))

    def allowing_absent(self) -> "Request":
        """For some of the rows, once the conditions have been checked against all of them."""
        texts = filter(None, [self.model, self.weights, self.where])
        if not any(QUOTES.search(text.translate(TYPOGRAPHY)) for text in texts):
            return self
        return replace(self, options=self.options | {"absent": "allow"})

    def files_read(self, tables: list[Any]) -> list[Any]:
        """Their paths, which no output may replace."""
        return [data for data in (*tables, self.reading.get("join")) if is_path(data)]

    def table(self, data: Any, by: str | None = None, each: Sequence[str] | None = None) -> Table:
        """A file's table, or a DataFrame, columns by name, or rows under a header.

        A batch's `by` and `each` name columns too, which helps to find the table in a file.
        """
        if isinstance(data, Table):
            return data
        if is_path(data):
            responses = [f"{pattern} ~" for pattern in each or () if "*" not in pattern]
            wanted = Wanted.by(
                self.model,
                self.weights,
                self.where,
                *responses,
                identifiers=[self.clusters, by, *read_options(self.options).column_names],
            )
            return read_table(data, wanted, **self.reading)
        if for_files := self.reading.keys() - {"totals", "missing"}:
            raise XlregError(f"{min(for_files)} is for reading a file; remove it, or give a path.")
        reading = Reading(**self.reading)
        table = Table.from_columns(_columns(data), missing=MissingCodes.of(reading.missing))
        table.options = reading.options
        return table


def is_path(data: Any) -> bool:
    return isinstance(data, str | os.PathLike)


def is_rows(data: Any) -> bool:
    return isinstance(data, Sequence) and bool(data) and isinstance(data[0], list | tuple)


def _columns(data: Any) -> Any:
    if isinstance(data, Mapping):
        return data
    if hasattr(data, "reset_index"):  # pandas keeps dates and names apart from its columns
        is_row_count = data.index.dtype.kind == "i" and data.index.name is None
        return data if is_row_count or data.index.name in data.columns else data.reset_index()
    if hasattr(data, "columns"):
        return {name: data[name].to_list() for name in data.columns}
    if is_rows(data) and {len(row) for row in data} == {len(set(data[0]))}:
        return {name: cells for name, *cells in zip(*data, strict=True)}
    raise XlregError(
        "The data must be a path, a DataFrame, a dict of columns, or rows of one length under a "
        "row of distinct names."
    )
