"""The `options` argument: text, a two-column range, or Python keywords.

An option is declared once, as a field of `Options`. Cells, Python and the commands' flags all read
it from there.
"""

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any, Literal, get_args

from xlreg.cells.read.arguments import (
    is_omitted,
    read_choice,
    read_count,
    read_number,
    read_positive,
    refuse_logical,
)
from xlreg.cells.read.limits import check_degree
from xlreg.cells.read.ranges import as_rows, filled_span, raise_if_error, single, width_of
from xlreg.cells.read.spelling import Case
from xlreg.cells.read.values import is_blank, text_of
from xlreg.errors import XlregError
from xlreg.stats.covariance import ErrorType
from xlreg.stats.distributions import Distribution, Tail

ROW_ORDER, NO_ORDER = "rows", "none"  # as the option time
NO_PANEL = "none"

TotalsChoice = Literal["drop", "keep"]
AbsentChoice = Literal["stop", "allow"]
Divisor = Literal["n", "n-1"]
Reader = Callable[[Any, str], Any]

_TRUTH = {"true": True, "1": True, "yes": True, "false": False, "0": False, "no": False}
# A comma or a semicolon ends an option, unless it is in a [bracketed name].
_PIECE = re.compile(r"(?:\[[^\]]*\]|[^,;])+")


def _truth(cell: Any, name: str) -> bool:
    if text_of(cell).casefold() not in _TRUTH:
        raise XlregError(f'{name} cannot be "{text_of(cell)[:40]}"; use true or false.')
    return _TRUTH[text_of(cell).casefold()]


def _missing(cell: Any, name: str) -> float:
    # NaN equals no value, yet records that the user has ruled a code out.
    return math.nan if text_of(cell).casefold() == "none" else read_number(cell, name)


def _degree(cell: Any, name: str) -> int:
    return check_degree(read_count(cell, name, least=1))


def _column_name(cell: Any, name: str) -> str:
    return text_of(cell)


def _panel(cell: Any, name: str) -> str:
    column = _column_name(cell, name)
    return NO_PANEL if column.casefold() == NO_PANEL else column


def _time(cell: Any, name: str) -> str:
    word = text_of(cell).casefold()
    return word if word in (ROW_ORDER, NO_ORDER) else text_of(cell)


def _option(default: Any, read: Reader, values: str, help: str) -> Any:
    """`values` and `help` describe the option's flag."""
    return field(default=default, metadata={"read": read, "values": values, "help": help})


def _choice(default: str | None, literal: Any, help: str) -> Any:
    choices = get_args(literal)
    return _option(
        default, lambda cell, name: read_choice(cell, name, choices), "|".join(choices), help
    )


@dataclass(frozen=True)
class Options:
    """None stands for a default that depends on the data."""

    intercept: bool | None = _option(None, _truth, "true|false", "Whether to fit an intercept.")
    se: ErrorType | None = _choice(None, ErrorType, "The kind of standard error.")
    lags: int | None = _option(None, read_count, "N", "Newey-West lags.")
    adjust: bool = _option(
        True, _truth, "true|false", "The small-sample factor of Newey-West and clustered errors."
    )
    dist: Distribution | None = _choice(
        None, Distribution, "Student's t or the normal distribution."
    )
    tail: Tail = _choice("two", Tail, "The tail of p-values.")
    time: str | None = _option(None, _time, "COLUMN|rows", "What puts the rows in order.")
    panel: str | None = _option(None, _panel, "COLUMN|none", "What names each unit of a panel.")
    case: Case = _choice("ignore", Case, "Letter case in categories, groups and clusters.")
    absent: AbsentChoice = _choice(
        "stop", AbsentChoice, "What to do if a condition names a text that no row has."
    )
    degree: int = _option(1, _degree, "N", "Fit a polynomial in a single predictor.")
    new_weight: float | None = _option(
        None, read_positive, "NUMBER", "The weight of a new row, for a prediction interval."
    )
    missing: float | None = _option(None, _missing, "NUMBER|none", "The code for no value.")
    totals: TotalsChoice | None = _choice(
        None, TotalsChoice, "What to do with rows that may be totals."
    )
    labels: bool | None = _option(None, _truth, "true|false", "Whether there is a header row.")
    divisor: Divisor = _choice("n", Divisor, "The divisor of covariances.")

    @property
    def distribution(self) -> Distribution:
        """Of a linear model's tests."""
        return self.dist or "t"

    @property
    def code(self) -> float | None:
        """The number that stands for no value, if one does."""
        return None if self.missing is None or math.isnan(self.missing) else self.missing

    @property
    def column_names(self) -> list[str]:
        time = None if self.time in (ROW_ORDER, NO_ORDER) else self.time
        panel = None if self.panel == NO_PANEL else self.panel
        return [name for name in (time, panel) if name]

    def error_type(self, has_clusters: bool) -> ErrorType:
        """The kind of standard error, once it is known not to contradict the rest."""
        se = self.se or ("cluster" if has_clusters else "classical")
        if has_clusters and se != "cluster":
            raise XlregError(f"se={se} takes no account of the clusters; remove one or the other.")
        if se == "cluster" and not has_clusters:
            raise XlregError("se=cluster needs the clusters argument: a column naming each row's.")
        if self.lags is not None and se != "NW":
            raise XlregError("lags belongs to Newey-West errors; add se=NW, or remove lags.")
        if not self.adjust and se not in ("NW", "cluster"):
            raise XlregError(
                "adjust belongs to Newey-West and clustered errors; remove it. For HC1 without its "
                "factor, use se=HC0."
            )
        return se

    def without_spare_lags(self) -> "Options":
        """For a function that has its own use for `lags`, whatever the standard errors."""
        return self if self.se == "NW" else replace(self, lags=None)


DEFAULTS = Options()
DECLARATIONS = {option.name: option.metadata for option in fields(Options)}


def read_options(cells: Any) -> Options:
    if cells is None:
        return DEFAULTS
    if isinstance(cells, Options):
        return cells
    chosen: dict[str, Any] = {}
    for name, value in _pairs(single(cells)):
        key = text_of(name).casefold()
        if key not in DECLARATIONS:
            raise XlregError(f'"{key[:40]}" is not an option; use {", ".join(DECLARATIONS)}.')
        if is_blank(value):
            continue
        setting = DECLARATIONS[key]["read"](value, key)
        if key in chosen and str(chosen[key]) != str(setting):  # as text, NaN equals itself
            raise XlregError(f"options sets {key} twice; keep one.")
        chosen[key] = setting
    return Options(**chosen) if chosen else DEFAULTS


def read_summary_options(cells: Any, *own: str) -> Options:
    """For functions without data. One range of options may serve a sheet, so those that only
    say how to read data pass, and so do defaults."""
    options = read_options(cells)
    changes_the_model = {
        "intercept": options.intercept is False,
        "degree": options.degree > 1,
        "se": options.se not in (None, "classical"),
        "lags": options.lags is not None,
        "adjust": not options.adjust,
        "divisor": options.divisor != "n",
    }
    for name, is_set in changes_the_model.items():
        if is_set and name not in own:
            raise XlregError(f"The option {name} has no meaning for these figures; remove it.")
    return options


def _pairs(cells: Any) -> list[tuple[Any, Any]]:
    if isinstance(cells, Mapping):
        return list(cells.items())
    refuse_logical(cells, "options")
    if is_omitted(cells):
        return []
    raise_if_error(cells, "options")
    if isinstance(cells, str):
        return [_pair(piece) for piece in _PIECE.findall(cells) if piece.strip()]
    rows = as_rows(cells, "options")
    rows = rows[slice(*filled_span(rows))]
    if len(rows) and (width_of(rows) != 2 or len(set(map(len, rows))) > 1):
        raise XlregError('options must be text such as "se=HC3", or two columns: names and values.')
    return [(name, value) for name, value in rows if not (is_blank(name) and is_blank(value))]


def _pair(piece: str) -> tuple[str, str]:
    name, _, value = piece.partition("=")
    if not value.strip():
        raise XlregError(
            f'"{piece.strip()[:40]}" in options needs the form name=value, as in se=HC3; '
            f"the names are {', '.join(DECLARATIONS)}."
        )
    return name, value
