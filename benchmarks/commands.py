"""`xlreg fit` and `xlreg recalc` as typed, so each time includes starting Python."""

import compileall
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import xlsxwriter

import xlreg
from benchmarks.timing import Row, best_time, best_times

MODEL = "y ~ a + b + c + d"
PEER = "pandas and statsmodels"
PEER_SCRIPT = f"""
import sys
if "engine='pyarrow'" not in '''READ''':
    sys.modules["pyarrow"] = None  # pandas starts sooner without it
import pandas, statsmodels.formula.api as smf
file, PLAIN = sys.argv[1], str.maketrans("(", "-", "$,)")
data = pandas.READ
print(smf.ols("{MODEL}", data).fit().summary())
"""


def made_up(height: int) -> pd.DataFrame:
    values = np.random.default_rng(1).normal(1000, 300, (height, 5)).round(4)
    return pd.DataFrame(values, columns=list("yabcd"))


def process(*arguments: object) -> Callable[[], object]:
    """Arrow may use every core, for us and for pandas alike."""
    command = [sys.executable, *map(str, arguments)]
    variables = {name: value for name, value in os.environ.items() if name != "OMP_NUM_THREADS"}
    return lambda: subprocess.run(command, check=True, capture_output=True, env=variables)


def seconds_for(*arguments: object) -> float:
    return best_time(process(*arguments))


def fit_row(job: str, path: Path, reader: str) -> Row:
    """The peer is the quicker of pandas' own CSV parser and Arrow's, where that can read it."""
    readers = [reader]
    needs_own_parser = any(word in reader for word in ("engine", "thousands", "converters"))
    if not needs_own_parser:
        readers.append(reader.replace("(file", "(file, engine='pyarrow'"))
    ours, *peers = best_times(
        process("-m", "xlreg", "fit", path, MODEL),
        *(process("-c", PEER_SCRIPT.replace("READ", each), path) for each in readers),
        budget=4,
    )
    return Row(f"`xlreg fit`, {job}", ours, PEER, min(peers), target=2)


def csv_forms(data: pd.DataFrame) -> Iterator[tuple[str, str, str]]:
    """What is odd about each file, its text, and what pandas must be told to read it."""
    blank = np.random.default_rng(2).random(data.shape) < 0.1
    yield "with three decimals", (data / 100).to_csv(index=False, float_format="%.3f"), ""
    yield "a tenth blank", data.mask(blank).to_csv(index=False), ""
    firms = np.random.default_rng(3).integers(500, size=len(data))
    days = np.datetime64("2000-01-01") + np.arange(len(data)) // 500
    named = data.assign(firm=[f"Firm {firm}" for firm in firms], day=days)
    yield "and columns of names and dates", named.to_csv(index=False), ""
    moments = np.datetime64("2020-01-01T00:00:00") + np.arange(len(data)) * np.timedelta64(37, "s")
    yield "and a column of moments", data.assign(time=moments).to_csv(index=False), ""
    hashes = map("{:016x}".format, np.random.default_rng(4).integers(2**62, size=len(data)))
    yield "and a column of hashes", data.assign(id=list(hashes)).to_csv(index=False), ""
    remarks = np.resize(["Late, twice.", "Two lines:\nboth short.", ""], len(data))
    yield (
        "and remarks of two lines",
        data.assign(remark=remarks).to_csv(index=False),
        ", engine='c'",
    )
    yield "as 1,234.50", data.map("{:,.2f}".format).to_csv(index=False), ", thousands=','"
    accounts = (data - 800).map(lambda v: f"${v:,.2f}" if v >= 0 else f"(${-v:,.2f})")
    stripped = ", converters=dict.fromkeys('yabcd', lambda t: float(t.translate(PLAIN)))"
    yield "as ($1,234.50)", accounts.to_csv(index=False), stripped
    european = data.to_csv(index=False, sep=";", decimal=",")
    yield "as 1234,5", european, ", sep=';', decimal=','"


def fit_rows(folder: Path) -> Iterator[Row]:
    path = folder / "data.csv"
    for height in [250, 10_000, 100_000, 1_000_000]:
        made_up(height).to_csv(path, index=False)
        yield fit_row(f"CSV of {height:,} x 5", path, "read_csv(file)")

    for height in [100_000, 1_000_000]:
        for form, text, keywords in csv_forms(made_up(height)):
            path.write_text(text, newline="")
            yield fit_row(f"CSV of {height:,} x 5, {form}", path, f"read_csv(file{keywords})")

    path = folder / "data.xlsx"
    for height in [10_000, 100_000]:
        made_up(height).to_excel(path, index=False, engine="xlsxwriter")
        yield fit_row(f"xlsx of {height:,} x 5", path, "read_excel(file, engine='calamine')")


def recalc_rows(folder: Path) -> Iterator[Row]:
    path, copy = folder / "book.xlsx", folder / "copy.xlsx"
    for height, fits in [(250, 5), (10_000, 5), (100_000, 5), (250, 100), (250, 1000)]:
        with xlsxwriter.Workbook(path) as book:
            data, results = book.add_worksheet("Data"), book.add_worksheet()
            for number, row in enumerate([list("yabcd"), *made_up(height).to_numpy().tolist()]):
                data.write_row(number, 0, row)
            for top in range(0, 7 * fits, 7):
                results.write_dynamic_array_formula(top, 0, top, 0, "=OLS_TABLE(Data!A:A,Data!B:E)")
        seconds = seconds_for("-m", "xlreg", "recalc", path, "-o", copy, "--force")
        yield Row(f"`xlreg recalc -o`, {fits:,} tables of {height:,} x 4", seconds)


def rows() -> Iterator[Row]:
    compileall.compile_dir(Path(xlreg.__file__).parent, quiet=1)  # as pip did for the peers
    with tempfile.TemporaryDirectory() as folder:
        yield from fit_rows(Path(folder))
        yield from recalc_rows(Path(folder))
