"""Many reports and their index.

Workers send back each workbook's bytes and only the caller writes files. So a worker that dies
leaves nothing behind, and an executor's machines need not share the output folder.
"""

import dataclasses
import math
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor
from contextlib import closing
from itertools import chain, islice
from pathlib import Path
from typing import Any

from xlreg.books.batch.index import MOST_TERMS, Notes, Outcome, index_book
from xlreg.books.batch.plan import INDEX, Job, file_names, jobs_for, source_name
from xlreg.books.batch.workers import core_count, results
from xlreg.books.reports.request import Request, is_path, is_rows
from xlreg.books.reports.single import build
from xlreg.cells.read.options import read_options
from xlreg.cells.results.logit import LogitStatistics
from xlreg.cells.results.statistics import Statistics
from xlreg.errors import XlregError
from xlreg.files.output import PathLike, check_all_free, identity, whole_file
from xlreg.files.table import Table

MOST_REPORTS = 50_000  # a worksheet holds about 65,000 links
ROWS_PER_PARCEL = 2000
MOST_PER_PARCEL = 8


class Outcomes(list[Outcome]):
    notes: Notes  # as in the index: what was passed over, and older workbooks in the folder


def batch(
    data: Any,
    model: str,
    output: PathLike,
    *,
    by: str | None = None,
    each: str | Sequence[str] | None = None,
    jobs: int | None = None,
    executor: Executor | None = None,
    progress: Callable[[int, int], None] | None = None,
    force: bool = False,
    **flags: Any,
) -> Outcomes:
    """Write a report for each table, group or response into the folder `output`, and an index.

    `data` is what `report` takes, or a list of those. The keywords are the flags of `xlreg batch`.
    A fit that fails has an `error` in its outcome, and the others go on. With an `executor`, which
    is left running, `jobs` is how many workers to keep busy. `progress(done, total)` is called
    after each report.
    """
    request, folder = Request.from_keywords(model, **flags), Path(output)
    each = [each] if isinstance(each, str) else list(() if each is None else each) or None
    _check(model, folder, each, jobs)
    tables = [data] if is_path(data) or is_rows(data) or not _is_list(data) else list(data)
    if executor is not None:  # its workers may have started in another folder
        tables = [os.path.abspath(table) if is_path(table) else table for table in tables]
    sources = [(source_name(table, number), table) for number, table in enumerate(tables, 1)]
    if len(sources) == 1 and (by or each):
        sources = [(sources[0][0], request.table(tables[0], by, each))]  # once, for both passes

    # The names come first, so that a clash stops the batch before anything is written.
    names: list[str] = []
    passed_over: dict[str, None] = {}
    for job in islice(jobs_for(sources, request, by, each), MOST_REPORTS + 1):
        names.append(job.name)
        passed_over |= dict.fromkeys(job.passed_over)
    paths = [folder / name for name in file_names(names)]
    if not 0 < len(paths) <= MOST_REPORTS:
        raise XlregError(f"A batch makes 1 to {MOST_REPORTS:,} reports; check its files and --by.")
    index = folder / f"{INDEX}.xlsx"
    inputs = request.files_read(tables)
    check_all_free([index, *paths], force, inputs)

    workers = min(jobs or core_count(), len(paths))
    parcels = _parcels(jobs_for(sources, request, by, each), len(paths) // (8 * workers))
    outcomes = Outcomes()
    with closing(results(_make_all, parcels, workers, executor)) as made:
        for (outcome, workbook), path in zip(chain.from_iterable(made), paths, strict=True):
            if workbook:
                with whole_file(path, force) as stream:
                    stream.write(workbook)
                outcome = dataclasses.replace(outcome, path=path)
            elif path.exists():
                stale = f"{outcome.error} {path.name} is from an earlier run and was not replaced."
                outcome = dataclasses.replace(outcome, error=stale)
            outcomes.append(outcome)
            if progress:
                progress(len(outcomes), len(paths))
    current = [index, *inputs, *(outcome.path for outcome in outcomes if outcome.path)]
    notes = {
        "Columns passed over (to fit one, name it in --each)": list(passed_over),
        "Workbooks in the folder that are not from this batch": _others(folder, current),
    }
    outcomes.notes = {heading: items for heading, items in notes.items() if items}
    tail = read_options(request.options).tail
    with whole_file(index, force) as stream:
        index_book(outcomes, outcomes.notes, tail, request.family).write(stream)
    return outcomes


def _others(folder: Path, current: list[PathLike]) -> list[str]:
    """An earlier run's report could pass for a new one, but it is the user's to delete."""
    known = set(map(identity, filter(os.path.exists, current)))
    found = filter(os.path.isfile, folder.glob("[!~.]*.xlsx"))  # not Excel's lock files
    return sorted(path.name for path in found if identity(path) not in known)


def _is_list(data: Any) -> bool:
    return isinstance(data, list | tuple | Iterator)


def _check(model: str, folder: Path, each: Sequence[str] | None, jobs: int | None) -> None:
    left, tilde, _ = model.partition("~")
    if each is not None and tilde and left.strip():
        raise XlregError('With --each, leave the left side of the model empty, as in "~ x1 + x2".')
    if each is None and not (tilde and left.strip()):
        raise XlregError('Write the model as "y ~ x1 + x2", or name the responses with --each.')
    if jobs is not None and jobs < 1:
        raise XlregError(f"jobs is {jobs}, but must be 1 or more.")
    if folder.exists() and not folder.is_dir():
        raise XlregError(f"{folder} is a file; name a folder for the reports.")


def _parcels(jobs: Iterable[Job], most: int) -> Iterator[list[Job]]:
    """Small jobs travel a few together, since each trip to a worker has its price."""
    parcel: list[Job] = []
    rows = 0
    for job in map(Job.cut_out, jobs):
        parcel.append(job)
        rows += len(job.data) if isinstance(job.data, Table) else ROWS_PER_PARCEL
        if rows >= ROWS_PER_PARCEL or len(parcel) >= min(most, MOST_PER_PARCEL):
            yield parcel
            parcel, rows = [], 0
    if parcel:
        yield parcel


def _make_all(jobs: list[Job]) -> list[tuple[Outcome, bytes]]:
    return [_make(job) for job in jobs]


def _make(job: Job) -> tuple[Outcome, bytes]:
    if isinstance(job.data, XlregError):
        return Outcome(job.name, error=str(job.data)), b""
    try:
        book, analysis = build(job.request.table(job.data), job.request, job.group)
        workbook = book.to_bytes()
    except (XlregError, OSError) as fault:
        return Outcome(job.name, error=str(fault)), b""
    except MemoryError:
        return Outcome(job.name, error="Memory ran out; use fewer --jobs."), b""
    results, fit = analysis.results, Statistics(analysis.model)
    figures = zip(results.coef.tolist(), results.se.tolist(), results.p().tolist(), strict=True)
    terms = dict(zip(analysis.design.labels[:MOST_TERMS], figures, strict=False))
    summary = fit.n, fit.dropped, fit.r2, fit.adj_r2, fit.s, fit.f_p
    if job.request.family == "logit":
        logit = LogitStatistics(analysis.model)
        summary = fit.n, fit.dropped, logit.pseudo_r2, math.nan, math.nan, logit.lr_p
    return Outcome(job.name, None, None, *summary, terms), workbook
