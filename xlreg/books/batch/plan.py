"""Split a batch into its fits, and give each report a safe file name of its own."""

import dataclasses
import os
import re
import sys
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from xlreg.books.reports.labels import why_no_response
from xlreg.books.reports.request import Request, is_path
from xlreg.cells.formula.parser import needs_time
from xlreg.cells.model.sample import without_totals
from xlreg.cells.model.spec import Spec, read_spec
from xlreg.cells.model.time_index import GroupsTakeTurns, read_time_index
from xlreg.cells.read.options import NO_PANEL, read_options
from xlreg.cells.read.ranges import quoted
from xlreg.cells.read.spelling import Case
from xlreg.errors import XlregError
from xlreg.files.fitting import totals_in
from xlreg.files.table import Table
from xlreg.stats.arrays import Indices

INDEX = "index"
NO_GROUP = "(blank)"
LONGEST_NAME = 60  # characters; four bytes to each still suit every file system
_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d|com[¹²³]|lpt[¹²³]) *(\.|$)", re.IGNORECASE)


@dataclass(frozen=True)
class Job:
    """One fit. `data` is a path or a Table, or the fault that its file gave."""

    name: str
    data: Any
    request: Request
    group: str = ""
    rows: Indices | None = None
    columns: Sequence[str] = ()
    passed_over: Sequence[str] = ()  # by the patterns of --each, in this job's table

    def cut_out(self) -> "Job":
        """The job with only its own rows and columns, and so small enough to send to a worker."""
        if not isinstance(table := self.data, Table):
            return self
        for name in self.columns:
            table.shown(name)  # converts it in the whole table, once for all jobs
        table = dataclasses.replace(table, columns={c: table.columns[c] for c in self.columns})
        table = table.take(np.arange(len(table)) if self.rows is None else self.rows)
        return Job(self.name, table, self.request, self.group)


def jobs_for(
    sources: Sequence[tuple[str, Any]], request: Request, by: str | None, each: Sequence[str] | None
) -> Iterator[Job]:
    """Only one file is held at a time. Its faults stop the batch only if it is the only one."""
    for name, data in sources:
        if by is None and each is None and is_path(data):
            yield Job(name, data, request)  # the worker reads it
            continue
        prefix = [name] if len(sources) > 1 or (by is None and each is None) else []
        try:
            table = request.table(data, by, each)
            responses, passed_over = _responses(table, request, by, each)
            if by is not None:
                table = _without_totals(table, responses[0][1].for_table(table))
            groups = _groups(table, by, read_options(request.options).case)
        except (XlregError, OSError) as fault:
            if len(sources) == 1:
                raise
            yield Job(name, XlregError(str(fault)), request)
            continue
        for group, rows in groups:
            for response, own_request, columns in responses:
                label = " - ".join(filter(None, [*prefix, group, response]))
                heading = group and f"{table.find(by or '')} {group}"
                checked = own_request if by is None else own_request.allowing_absent()
                yield Job(label, table, checked, heading, rows, columns, passed_over)


def source_name(data: Any, number: int) -> str:
    return Path(data).stem if is_path(data) else f"Table {number}"


def file_names(names: Iterable[str]) -> Iterator[str]:
    """Names that are safe on every system, and distinct even where letter case is ignored."""
    taken = {INDEX: 1}
    for name in names:
        spelled = unicodedata.normalize("NFC", name).encode(sys.getfilesystemencoding(), "replace")
        plain = re.sub(r"[^\w\-.,+&() ]", "_", os.fsdecode(spelled))
        stem = plain.lstrip(". -")[:LONGEST_NAME].rstrip(". ") or "report"
        first = stem = f"_{stem}" if _DEVICE.match(stem) else stem
        while _folded(stem) in taken:
            taken[_folded(first)] += 1
            stem = f"{first} ({taken[_folded(first)]})"
        taken[_folded(stem)] = 1
        yield f"{stem}.xlsx"


def _folded(name: str) -> str:
    return name.upper().casefold()


def _without_totals(table: Table, request: Request) -> Table:
    totals = totals_in(table, request.model, request.options, request.weights, request.where)
    if totals.note is None:
        return table
    data = table.take(np.delete(np.arange(len(table)), totals.rows))
    return dataclasses.replace(data, notes=[*table.notes, totals.note])


def _groups(table: Table, by: str | None, case: Case) -> list[tuple[str, Indices | None]]:
    """In order of first appearance. Rows with no group make one more, so that none is lost."""
    if by is None:
        return [("", None)]
    levels = table.block().column(table.names.index(table.find(by))).levels(case=case)
    labels = [*map(levels.label, range(len(levels.values))), NO_GROUP]
    codes = levels.codes % len(labels)
    ends = np.bincount(codes, minlength=len(labels)).cumsum()
    members = np.split(np.argsort(codes, kind="stable"), ends[:-1])
    is_hidden = table.hidden_rows()
    groups = zip(labels, members, strict=True)
    return [(label, rows) for label, rows in groups if not is_hidden[rows].all()]


def _responses(
    table: Table, request: Request, by: str | None, each: Sequence[str] | None
) -> tuple[list[tuple[str, Request, list[str]]], list[str]]:
    """Each response, its request and the columns that its fit can see; and what was passed over."""
    right = request.model.strip().removeprefix("~").strip()
    # Parsed here so that a fault which every fit shares is told once.
    spec = read_spec(
        f"~ {right}" if each else request.model,
        table.block(),
        request.options | {"degree": 1},
        request.weights,
        request.clusters,
        where=table.filtered(request.where),
        several_responses=bool(each),
    )
    if by is not None:
        _check_lags_stay_in_groups(spec, table.find(by))
    used = {table.names[j] for j in spec.model_columns + spec.helper_columns}
    grouping = {table.find(by)} if by else set()
    found = [pair for pattern in each or () for pair in _matching(table, pattern, used | grouping)]
    names = dict.fromkeys(name for name, reason in found if not reason)
    passed_over = [f"{name} ({reason})" for name, reason in found if name not in names]
    hidden = {*names, *grouping} - used
    shared = [name for name in table.names if name not in hidden]
    if not each:
        return [("", request, shared)], []
    return [
        (name, dataclasses.replace(request, model=f"{quoted(name)} ~ {right}"), [*shared, name])
        for name in names
    ], passed_over


def _check_lags_stay_in_groups(spec: Spec, by: str) -> None:
    """Each report sees only its group's rows, so it cannot lag along a series of all of them."""
    if spec.options.panel not in (None, NO_PANEL) or not needs_time(spec.formula.all_nodes):
        return
    options = dataclasses.replace(spec.options, panel=None)
    try:
        read_time_index(without_totals(dataclasses.replace(spec, options=options, groups=by)))
    except GroupsTakeTurns:
        raise XlregError(
            f"Each {by} may be part of one series, and a batch would lag within it; add --panel "
            f"{quoted(by)} if each has its own past, or make each report with --where."
        ) from None
    except XlregError:
        return  # each report tells its own faults


def _matching(table: Table, pattern: str, used: set[str]) -> list[tuple[str, str | None]]:
    """The columns that a name, a list or a pattern with * means, and any reason to skip each."""
    pattern, block = pattern.strip(), table.block()
    if not block.has(pattern) and len(parts := re.split(r",(?![^\[]*\])", pattern)) > 1:
        return [pair for part in parts for pair in _matching(table, part, used)]
    if "*" not in pattern or block.has(pattern.strip("[]")):
        return [(table.find(pattern), None)]
    wildcard = re.compile(".*".join(map(re.escape, re.split(r"\*+", pattern))), re.I | re.S)
    names = [name for name in table.names if wildcard.fullmatch(name) and name not in used]
    found = [(name, why_no_response(table, name)) for name in names]
    if all(reason for _, reason in found):
        raise XlregError(
            f'No column of numbers matches "{pattern}", apart from dates, row numbers and the '
            "model's own; name the responses in full."
        )
    return found
