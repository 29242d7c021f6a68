"""Absorbed effects, two-stage least squares and logit, from a data frame to the table.

fixest needs an Rscript on the path that has it, such as conda-forge's r-fixest. Each peer's first
slope and standard error are checked against ours, so that all do the same job.
"""

import os
import shutil
import subprocess
import tempfile
import tracemalloc
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import statsmodels.api as sm
from linearmodels.iv import IV2SLS

import xlreg
from benchmarks.timing import Row, best_time, best_times

os.environ["RAYON_NUM_THREADS"] = os.environ["NUMBA_NUM_THREADS"] = "1"  # pyfixest's threads

Answer = tuple[float, float]  # the first slope and its standard error
SIZES = [5_000, 100_000, 1_000_000]


def panel(n: int, second: str, *more: str) -> pd.DataFrame:
    """Made-up workers with about ten rows each, in no order, and some of these other effects.

    A worker has a `firm` of one for every hundred rows, and is elsewhere in a fifth of the rows.
    A worker's `link` is one of two neighbours in a chain, so that panel is poorly connected.
    """
    random = np.random.default_rng(n)
    worker, firms = random.integers(n // 10, size=n), n // 100
    home = random.integers(firms, size=n // 10)[worker]
    effects = {
        "year": random.integers(20, size=n),
        "firm": np.where(random.random(n) < 0.2, random.integers(firms, size=n), home),
        "link": worker // 10 + random.integers(2, size=n),
    }
    return with_outcome(
        random, {"worker": worker} | {name: effects[name] for name in (second, *more)}
    )


def trade(n: int) -> pd.DataFrame:
    """Made-up flows over 20 years, with an effect for each pair of exporter, importer and year."""
    random = np.random.default_rng(n)
    exporter, importer = random.integers(countries := round((n / 12) ** 0.5), size=(2, n))
    year = random.integers(20, size=n)
    codes = {"route": exporter * countries + importer}
    return with_outcome(random, codes | {"sent": exporter * 20 + year, "got": importer * 20 + year})


def with_outcome(random: np.random.Generator, codes: dict[str, np.ndarray]) -> pd.DataFrame:
    level = sum(random.normal(size=own.max() + 1)[own] for own in codes.values())
    x1, x2 = random.normal(size=(2, np.size(level))) + level * [[0.5], [-0.2]]
    y = x1 - 0.5 * x2 + level + random.normal(size=len(x1))
    return pd.DataFrame({"y": y, "x1": x1, "x2": x2} | codes)


def ours(fit: Callable, model: str, data: pd.DataFrame, **keywords: str) -> Answer:
    result = fit(model, data, **keywords)
    first = result.terms.index("x1")
    return result.coef[first], result.se[first]


def by_fixest(model: str, data: pd.DataFrame, clusters: str) -> tuple[float, Answer] | None:
    """Its own best time, which leaves out starting R and reading the data."""
    with tempfile.TemporaryDirectory() as folder:
        data.to_numpy(float).T.tofile(file := Path(folder, "columns"))
        script = Path(__file__).with_name("fixest.R")
        command = ["Rscript", script, file, str(len(data)), model, clusters, *data.columns]
        done = shutil.which("Rscript") and subprocess.run(command, capture_output=True, text=True)
    if not done or done.returncode:
        return None
    seconds, slope, error = map(float, done.stdout.split())
    return seconds, (slope, error)


def by_pyfixest(model: str, data: pd.DataFrame) -> Answer:
    import pyfixest  # once its threads are set

    with warnings.catch_warnings(action="ignore"):  # of singletons
        fit = pyfixest.feols(model, data, vcov={"CRV1": "worker"})
    return fit.coef()["x1"], fit.se()["x1"]


def by_linearmodels(data: pd.DataFrame) -> Answer:
    model = IV2SLS(data["y"], data[["one", "x2", "x3", "x4"]], data["x1"], data[["z1", "z2"]])
    fit = model.fit(cov_type="robust", debiased=True)
    return fit.params["x1"], fit.std_errors["x1"]


def by_statsmodels(y: np.ndarray, x: np.ndarray) -> Answer:
    fit = sm.Logit(y, x).fit(disp=False)
    return fit.params[1], fit.bse[1]


def memory(job: Callable[[], object], data: pd.DataFrame) -> str:
    tracemalloc.start()
    job()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return f"memory {peak / data.memory_usage().sum():.1f}x the input"


def agreement(first: Answer, second: Answer) -> str:
    gap = max(abs(a / b - 1) for a, b in zip(first, second, strict=True))
    return f"differs by {gap:.0e}" if gap > 1e-6 else ""


def beside(name: str, job: Callable, note: str, peer: str, their_job: Callable, target: int) -> Row:
    gap = agreement(job(), their_job())
    seconds, peer_seconds = best_times(job, their_job, budget=1)
    return Row(name, seconds, peer, peer_seconds, target, ", ".join(filter(None, [note, gap])))


def absorbed_rows(data: pd.DataFrame, target: float) -> Iterator[Row]:
    clusters, *effects = data.columns[3:]
    model = f"y ~ x1 + x2 | {clusters} + {' + '.join(effects)}"
    name = f"`{model.partition('| ')[2]}`, clustered, {len(data):,} rows"
    job = partial(ours, xlreg.fit, model, data, clusters=clusters)
    answer, before, theirs = job(), best_time(job, budget=0.5), by_fixest(model, data, clusters)
    seconds, note = min(before, best_time(job, budget=0.5)), memory(job, data)
    if theirs is None:
        yield Row(name, seconds, "fixest", None, target, "fixest is not installed")
    else:
        note = ", ".join(filter(None, [note, agreement(answer, theirs[1])]))
        yield Row(name, seconds, "fixest", theirs[0], target, note)
    if effects in (["year"], ["firm"]):
        yield beside(name, job, "", "pyfixest", partial(by_pyfixest, model, data), 4)


def rows() -> Iterator[Row]:
    for effects, target in [(["year"], 2), (["firm"], 2), (["firm", "year"], 1)]:
        for n in SIZES:
            yield from absorbed_rows(panel(n, *effects), target)
    yield from absorbed_rows(panel(100_000, "link"), 2)
    for n in SIZES[1:]:
        yield from absorbed_rows(trade(n), 1)

    for n in SIZES:
        random = np.random.default_rng(n)
        z1, z2, x2, x3, x4, shared, own = random.normal(size=(7, n))
        x1 = 0.5 * z1 + 0.3 * z2 + 0.2 * x2 + shared
        y = x1 + x2 - x3 + 0.5 * shared + own
        data = pd.DataFrame({"y": y, "x1": x1, "x2": x2, "x3": x3, "x4": x4, "z1": z1, "z2": z2})
        job = partial(ours, xlreg.fit, "y ~ x2 + x3 + x4 | x1 ~ z1 + z2", data, se="HC1")
        peer = partial(by_linearmodels, data.assign(one=1.0))
        yield beside(f"Two-stage, HC1, {n:,} rows", job, memory(job, data), "linearmodels", peer, 3)

    for n in SIZES:
        random = np.random.default_rng(n)
        x = random.normal(size=(n, 6)) + 0.5 * random.normal(size=(n, 1))
        y = 1.0 * (x @ [0.8, -0.5, 0.3, 0, 0.2, -0.4] - 1 + random.logistic(size=n) > 0)
        data = pd.DataFrame(x, columns=[f"x{j}" for j in range(1, 7)])
        job, peer = partial(ours, xlreg.logit, y, x), partial(by_statsmodels, y, sm.add_constant(x))
        yield beside(
            f"Logit, {n:,} x 6", job, memory(job, data.assign(y=y)), "statsmodels", peer, 2
        )
