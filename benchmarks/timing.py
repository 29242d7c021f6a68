"""What every benchmark shares: a timer, and a row of the result table."""

import time
from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Row:
    """One job, timed in seconds, beside a peer that does the same job in the same run."""

    job: str
    seconds: float | None
    peer: str = ""
    peer_seconds: float | None = None
    target: float | None = None  # the least acceptable peer_seconds / seconds
    note: str = ""
    column: str = ""  # rows that have one are printed as a grid of jobs by columns


def best_times(*jobs: Callable[[], object], budget: float = 0.3) -> list[float]:
    """Takes the jobs in turns, so that a busy spell on the machine hits them alike."""
    times = [best_time(job, budget / 2, least_runs=1) for job in jobs]
    return [
        min(first, best_time(job, budget / 2, least_runs=2)) if first < 5 * budget else first
        for job, first in zip(jobs, times, strict=True)
    ]


def best_time(job: Callable[[], object], budget: float = 0.3, least_runs: int = 3) -> float:
    """Seconds for the fastest of several runs, which is the one that other work disturbed least.

    A job that alone takes several times the budget runs only once.
    """
    # Imported here, so that numpy loads once its threads are set.
    from xlreg.cells.formula.parser import PARSED_FORMULAS
    from xlreg.functions.shared_fits import SHARED_FITS

    times: list[float] = []
    while sum(times) < budget or (len(times) < least_runs and sum(times) < 10 * budget):
        # Every run is a first call, as it is for the peers.
        SHARED_FITS.clear()
        PARSED_FORMULAS.clear()
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return min(times)
