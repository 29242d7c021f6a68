"""xlreg fit: print one regression of a file."""

import json
import math
from pathlib import Path
from typing import Any

import click
import numpy as np

from xlreg.cells.model.average_effects import average_effects
from xlreg.cells.model.fitted import Model
from xlreg.cells.model.spec import Family
from xlreg.cells.read.options import read_options
from xlreg.cells.read.values import Grid
from xlreg.cells.results.grids import number
from xlreg.cells.results.logit import LOGIT_STATISTICS, LogitStatistics
from xlreg.cells.results.notes import notes
from xlreg.cells.results.printing import aligned
from xlreg.cells.results.statistics import STATISTICS, Figures, Statistics, why_absent
from xlreg.cells.results.toolpak import conventions
from xlreg.cli.flags import model_flags
from xlreg.cli.listing import print_table
from xlreg.cli.printing import echo
from xlreg.cli.reading_flags import reading_flags
from xlreg.files.fitting import fit_table
from xlreg.files.read import read_table
from xlreg.files.wanted import Wanted
from xlreg.functions.coefficients import OLS_TABLE
from xlreg.functions.goodness_of_fit import ANOVA_TABLE
from xlreg.functions.logit import LOGIT_TABLE


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
@click.argument("formula", metavar="[MODEL]", required=False)
@click.option("--json", "as_json", is_flag=True, help="Print JSON, with every digit.")
@model_flags
@reading_flags
def fit(
    file: Path,
    formula: str | None,
    as_json: bool,
    options: dict[str, Any],
    weights: str | None,
    where: str | None,
    clusters: str | None,
    logit: bool,
    level: float,
    reading: dict[str, Any],
) -> None:
    """Fit a model to a file and print the result.

    FILE is CSV, TSV, xlsx, xls or ods. MODEL is a formula such as "ln(wage) ~ educ + exper^2".
    Without a model, the table is listed as it was read.
    """
    wanted = Wanted.by(
        formula, weights, where, identifiers=[clusters, *read_options(options).column_names]
    )
    table = read_table(file, wanted, **reading)
    if formula is None:
        print_table(table, as_json)
        return
    family: Family = "logit" if logit else "linear"
    model = fit_table(table, formula, options, weights, clusters, table.filtered(where), family)
    remarks = notes(model) + table.notes
    if as_json:
        click.echo(json.dumps(_figures(model, level) | {"notes": remarks}, allow_nan=False))
        return
    echo(f"{formula.strip()}   ({table.source})", bold=True)
    for grid in (_logit_grids if logit else _linear_grids)(model, level):
        for line in ["", *aligned(grid, digits=7)]:
            echo(line)
    for line in ["", *remarks, conventions(model)]:
        echo(line)


def _linear_grids(model: Model, level: float) -> list[Grid]:
    headings = {"n": "n", "r2": "R-squared", "adj_r2": "Adjusted", "s": "Std error", "f": "F"}
    headings |= {
        "f_p": "p-value",
        "within_r2": "Within R-squared",
        "first_stage_f": "First-stage F",
    }
    headings = {name: heading for name, heading in headings.items() if not why_absent(model, name)}
    has_anova = model.estimate.df and not model.spec.formula.instrumented
    anova = [ANOVA_TABLE(model, level)] if has_anova else []
    return [OLS_TABLE(model, level), _row_of(Statistics(model), headings), *anova]


def _logit_grids(model: Model, level: float) -> list[Grid]:
    headings = {"n": "n", "loglik": "Log-likelihood", "pseudo_r2": "Pseudo R-squared", "lr": "LR"}
    headings |= {"lr_p": "p-value", "accuracy": "Accuracy", "auc": "AUC"}
    return [LOGIT_TABLE(model, level), _row_of(LogitStatistics(model), headings)]


def _row_of(figures: Figures, headings: dict[str, str]) -> Grid:
    values = [getattr(figures, name) for name in headings]
    return [list(headings.values()), [v if isinstance(v, int) else number(v) for v in values]]


def _figures(model: Model, level: float) -> dict[str, Any]:
    results, names = model.results, STATISTICS
    statistics: Figures = Statistics(model)
    lower, upper = results.ci(level).T
    by_term = {
        "coef": results.coef,
        "se": results.se,
        "t": results.t(),
        "p": results.p(),
        "lower": lower,
        "upper": upper,
    }
    if model.spec.family == "logit":
        names, statistics, effects = (
            LOGIT_STATISTICS,
            LogitStatistics(model),
            average_effects(model),
        )
        by_term["z"] = by_term.pop("t")
        by_term["odds_ratio"] = np.exp(results.coef)
        by_term["average_effect"] = [effects.get(j, math.nan) for j in range(len(results.coef))]
    return {
        **{name: _or_null(getattr(statistics, name)) for name in names},
        "response": model.design.response,
        "terms": model.design.labels,
        **{name: [_or_null(value) for value in values] for name, values in by_term.items()},
        "level": level,
    }


def _or_null(value: float) -> float | None:
    if isinstance(value, int):
        return value
    return float(value) if math.isfinite(value) else None
