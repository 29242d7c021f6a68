"""Functions of the coefficients, in the columns of the coefficient table."""

import numpy as np

from xlreg.cells.model.combinations import read_combinations
from xlreg.cells.model.estimable import are_estimable
from xlreg.cells.model.fitted import Model
from xlreg.cells.model.held import read_held
from xlreg.cells.model.margins import Margins
from xlreg.cells.read.values import LONGEST_TEXT, Grid
from xlreg.cells.results.tables import estimates_table
from xlreg.errors import NUM, XlregError
from xlreg.stats.arrays import Array, Mask

# A sum whose parts are this many times its standard error keeps fewer than six digits of it.
MOST_CANCELLATION = 1e10


def combinations_table(model: Model, expressions: str, level: float) -> Grid:
    # An omitted coefficient counts as 1 here, so that the gradient shows where it was used.
    coef = np.where(np.isnan(model.results.coef), 1.0, model.results.coef)
    labels, rows = read_combinations(expressions, model.design.term_map, coef)
    values, gradients = rows[:, -1], rows[:, :-1]
    needs_omitted = np.count_nonzero(gradients[:, model.estimate.omitted], axis=1) > 0
    is_unknown = needs_omitted & np.isfinite(gradients).all(axis=1)
    return delta_table(model, labels, values, gradients, is_unknown, level)


def effects_table(model: Model, at: str, level: float) -> Grid:
    margins = Margins(model.design, read_held(at, model.design))
    labels: list[str] = []
    changes, is_known = [], []
    for variable in margins.variables:
        if own := dict(margins.mean_changes(variable)):
            labels += own
            changes.append(np.array(list(own.values())))
            is_known.append(are_estimable(model, variable, changes[-1]))
    if not labels:
        raise XlregError("The model has no predictor that varies, so there is no effect; add one.")
    gradients = np.vstack(changes)
    values = gradients[:, model.estimate.kept] @ model.estimate.coef
    return delta_table(model, labels, values, gradients, ~np.concatenate(is_known), level)


def delta_table(
    model: Model, labels: list[str], values: Array, gradients: Array, is_unknown: Mask, level: float
) -> Grid:
    """For (q,) values with (q, p) gradients. The unknown ones are #N/A."""
    estimate = model.estimate
    multiples = gradients[:, estimate.kept]
    with np.errstate(all="ignore"):
        coordinates = multiples @ estimate.root
        parts = np.linalg.norm(abs(multiples) @ abs(estimate.root), axis=1)
        if (lost := parts > MOST_CANCELLATION * np.linalg.norm(coordinates, axis=1)).any():
            raise XlregError(
                f"{labels[int(lost.argmax())][:60]} is a small difference of very large terms, so "
                "rounding would decide it; subtract a middling value from the variable first.",
                NUM,
            )
        errors = model.results.standard_errors(coordinates)
    values = np.where(is_unknown, np.nan, np.where(np.isnan(values), np.inf, values))
    labels = [label[:LONGEST_TEXT] for label in labels]
    errors[~np.isfinite(values)] = np.nan
    return estimates_table(model.results, labels, values, errors, level)
