"""Linear regression as live spreadsheet formulas."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from xlreg.errors import XlregError

if TYPE_CHECKING:
    from xlreg.api import (
        LogitRegression,
        Regression,
        Regressions,
        by,
        compare,
        fit,
        join,
        logit,
        many,
        rolling,
        select,
    )
    from xlreg.books.batch import batch
    from xlreg.books.reports import report

__version__ = "0.3.0"
__all__ = [
    "LogitRegression",
    "Regression",
    "Regressions",
    "XlregError",
    "batch",
    "by",
    "compare",
    "fit",
    "join",
    "logit",
    "many",
    "report",
    "rolling",
    "select",
]


def __getattr__(name: str) -> Any:
    """Imports on first use: a cell must not wait for openpyxl, nor `xlreg doctor` need numpy."""
    if name not in __all__:
        raise AttributeError(f"module 'xlreg' has no attribute {name!r}")
    module = {"batch": "xlreg.books.batch", "report": "xlreg.books.reports"}.get(name, "xlreg.api")
    globals()[name] = getattr(import_module(module), name)
    return globals()[name]


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
