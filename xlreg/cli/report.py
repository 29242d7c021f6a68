"""xlreg report and xlreg batch."""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import click

from xlreg.books.batch import batch as write_batch
from xlreg.books.reports.single import write_report
from xlreg.cli.flags import model_flags
from xlreg.cli.reading_flags import reading_flags

MOST_PRINTED = 10  # the index lists them all

live_flag = click.option(
    "--live", is_flag=True, help="Write xlreg formulas, which need the add-in, instead of values."
)
forecast_flag = click.option(
    "--forecast", type=click.IntRange(1), metavar="N", help="Add a forecast of the next N periods."
)
force_flag = click.option("--force", is_flag=True, help="Replace outputs that already exist.")


@click.command()
@click.argument("file")
@click.argument("model")
@click.option("-o", "--output", required=True, metavar="OUT.xlsx", help="The workbook to write.")
@forecast_flag
@live_flag
@force_flag
@model_flags
@reading_flags
def report(file: str, model: str, output: str, options: dict, reading: dict, **flags: Any) -> None:
    """Write a report workbook for one regression.

    FILE is a CSV, TSV, xlsx, xls or ods file, and MODEL a formula such as "sales ~ price + region".
    """
    for note in write_report(file, model, Path(output), **options, **reading, **flags):
        click.echo(note)
    click.echo(f"Wrote {output}")


@click.command()
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@click.option("--model", required=True, help='Such as "y ~ x1 + x2"; with --each, "~ x1 + x2".')
@click.option("--by", metavar="COLUMN", help="A report for each value of this column.")
@click.option(
    "--each",
    metavar="COLUMNS",
    multiple=True,
    help='A report for each response: names between commas, or a pattern such as "fund*" or "*".',
)
@click.option("-o", "--output", required=True, metavar="DIR", help="The folder for the reports.")
@click.option(
    "--jobs", type=click.IntRange(1), metavar="N", help="Processes.  [default: all cores]"
)
@forecast_flag
@live_flag
@force_flag
@model_flags
@reading_flags
def batch(
    files: tuple[str, ...],
    model: str,
    output: str,
    each: tuple[str, ...],
    options: dict,
    reading: dict,
    **flags: Any,
) -> None:
    """Write a report for each file, group or response, and an index.

    A fit that fails is listed in index.xlsx with its reason and the others go on; the exit status
    is then 1.
    """
    with _progress_bar() as progress:
        outcomes = write_batch(
            files,
            model,
            output,
            each=each or None,
            progress=progress,
            **options,
            **reading,
            **flags,
        )
    for heading, names in outcomes.notes.items():
        more = f", and {len(names) - MOST_PRINTED:,} more" * (len(names) > MOST_PRINTED)
        click.echo(f"{heading}: {', '.join(names[:MOST_PRINTED])}{more}")
    failed = [outcome for outcome in outcomes if outcome.error]
    for outcome in failed[:MOST_PRINTED]:
        click.echo(" ".join(f"{outcome.name}: {outcome.error}".splitlines()), err=True)
    index, written = Path(output, "index.xlsx"), len(outcomes) - len(failed)
    click.echo(f"Wrote {written:,} report{'s' * (written != 1)} and {index}")
    if failed:
        raise click.ClickException(
            f"{len(failed):,} of {len(outcomes):,} fits failed; see {index}."
        )


@contextmanager
def _progress_bar() -> Iterator[Callable[[int, int], None]]:
    """A bar on a terminal, from the first report on: only then is their number known."""
    with ExitStack() as shown:
        bar = None

        def progress(done: int, total: int) -> None:
            nonlocal bar
            if bar is None:
                hidden = not sys.stderr.isatty()
                bar = click.progressbar(
                    length=total, label="Reports", show_pos=True, file=sys.stderr, hidden=hidden
                )
                shown.enter_context(bar)
            bar.update(done - bar.pos)

        yield progress
