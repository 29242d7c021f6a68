"""From Python's containers and keywords to what a worksheet function would have been given."""

from typing import Any, Literal, TypedDict

from xlreg.cells.model.spec import Spec, read_spec
from xlreg.cells.read.frames import as_block, as_cells, as_table, check_aligned
from xlreg.cells.read.options import DEFAULTS, AbsentChoice, TotalsChoice
from xlreg.cells.read.spelling import Case
from xlreg.stats.covariance import ErrorType
from xlreg.stats.distributions import Distribution, Tail


class Keywords(TypedDict, total=False):
    """The first three are columns, or with a model formula text. The rest are `Options`."""

    weights: Any
    where: Any
    clusters: Any
    intercept: bool
    se: ErrorType
    lags: int
    adjust: bool
    dist: Distribution
    tail: Tail
    time: str
    panel: str
    case: Case
    absent: AbsentChoice
    degree: int
    new_weight: float
    missing: float | Literal["none"]
    totals: TotalsChoice
    labels: bool


def spec_of(
    y: Any, x: Any, keywords: Keywords, groups: Any = None, several_responses: bool = False
) -> Spec:
    options: dict[str, Any] = {**keywords}
    weights, where = options.pop("weights", None), options.pop("where", None)
    clusters = options.pop("clusters", None)
    check_aligned(y, x, weights, where, clusters, groups)
    if isinstance(y, str):
        x = as_table(x)
    elif options.get("labels"):
        y, x = as_cells(y), as_cells(x)
    else:
        y, x = as_block(y, "y"), as_block(x, "x")
    return read_spec(
        y,
        x,
        options or DEFAULTS,
        as_cells(weights),
        as_cells(clusters),
        where=as_cells(where),
        groups=as_cells(groups),
        several_responses=several_responses,
    )
