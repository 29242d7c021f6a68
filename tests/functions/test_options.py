"""Each option changes each function's result or is refused, unless it has no bearing on it.

One range of options may serve a whole sheet, so a slope does not refuse se=HC3. Made-up data.
"""

import numpy as np
import pytest

from tests.cells.tables import noise, table
from xlreg.cells.read.options import DECLARATIONS
from xlreg.errors import XlregError
from xlreg.functions import FUNCTIONS
from xlreg.functions.examples import example_arguments

X = np.round(5 + noise(24), 1)
Y = np.round(2 + 1.5 * X + noise(24, seed=1) * X / 4, 2)
Y[7] = 1.0  # at odds with its x, so that no logit is separated
COLUMNS = {
    "y": Y,
    "x": X,
    "h": noise(24, seed=2),
    "order": np.arange(24.0) * 7 % 24,
    "unit": ["a", "b", "A", "b"] * 6,
}
ROWS = table(**COLUMNS)
WITH_TOTAL = (*ROWS, (Y.sum(), X.sum(), 0.0, 24.0, "Total"))
OWN_ARGUMENTS = {
    "new_x": [["x"], [5.0]],
    "new_y": 9.0,
    "horizon": 1.0,
    "window": 12.0,
    "groups": [["all"]] * 25,
    "expressions": "2*x",
    "stat": "p",
    "min_obs": 5.0,
}
STATISTIC = {"OLS_STAT": "f_p", "LOGIT_STAT": "lr_p"}

# Each option's settings without and with it, and a filter or a table that makes it matter.
TRIALS = {
    "intercept": ("", "intercept=false", {}),
    "degree": ("", "degree=2", {}),
    "divisor": ("", "divisor=n-1", {}),
    "labels": ("", "labels=false", {}),
    "missing": ("", f"missing={X[3]}", {}),
    "totals": ("", "totals=keep", {"x": WITH_TOTAL}),
    "case": ("", "case=exact", {"weights": "unit <> 'A'"}),
    "absent": ("absent=allow", "absent=stop", {"weights": "unit <> 'c'"}),
    "time": ("", "time=order", {"weights": "lag(h) > -0.5"}),
    "panel": ("", "panel=unit", {"weights": "lag(h) > -0.5"}),
    "se": ("", "se=HC3", {}),
    "lags": ("se=NW, lags=1", "se=NW, lags=3", {}),
    "adjust": ("se=NW", "se=NW, adjust=false", {}),
    "dist": ("dist=z", "dist=t", {}),
    "tail": ("", "tail=left", {}),
    "new_weight": ("", "new_weight=4", {}),
}

# What a function's result holds says which options bear on it.
NO_ERRORS = {
    *["OLS_SLOPE", "OLS_INTERCEPT", "OLS_R2", "OLS_ADJ_R2", "OLS_FITTED", "OLS_RESID"],
    *["OLS_PREDICT", "LOGIT_PREDICT", "OLS_VALIDATE", "OLS_VIF", "OLS_INFLUENCE", "OLS_SELECT"],
    *["OLS_CHECK", "OLS_SAMPLE"],
}
OWN_TESTS = {"ANOVA_TABLE", "OLS_DIAGNOSTICS", "LOGIT_STAT"}  # each names its test
NO_TESTS = NO_ERRORS | OWN_TESTS | {"OLS_SE", "OLS_TSTAT", "OLS_VCOV"}
INTERVALS = {"OLS_CI", "OLS_PREDICT_CI", "OLS_FORECAST", "OLS_INVERSE", "OLS_CALIBRATION"}
NO_DATA = {"OLS_TABLE_FROM_MOMENTS", "OLS_SAMPLE", "OLS_TEST_FROM_SE"}
NO_BEARING = {
    **dict.fromkeys(["labels", "missing", "totals", "case", "absent", "time", "panel"], NO_DATA),
    **dict.fromkeys(["se", "lags", "adjust"], NO_ERRORS | OWN_TESTS),
    "dist": NO_TESTS,
    "tail": NO_TESTS | INTERVALS | {"ANOVA_TERMS", "OLS_STAT"},  # an F test has one tail
    "new_weight": set(FUNCTIONS) - {"OLS_PREDICT_CI", "OLS_FORECAST", "OLS_INVERSE"},
}
WITH_OPTIONS = [n for n, f in FUNCTIONS.items() if "options" in [a.name for a in f.arguments]]


def calculate(name, options, changes):
    function = FUNCTIONS[name]
    names = [argument.name for argument in function.arguments]
    given = dict(zip(names, example_arguments(function), strict=False))
    if name not in NO_DATA:
        model = "I(y > 9.5) ~ x" if name.startswith("LOGIT") else "y ~ x"
        model += " + order" if name == "OLS_VIF" else ""  # a lone predictor's is always 1
        given = OWN_ARGUMENTS | {"statistic": STATISTIC.get(name), names[0]: model, names[1]: ROWS}
        given |= {names[1] if key == "x" else key: value for key, value in changes.items()}
        given["groups"] = [["all"]] * len(given[names[1]])
    return function.calculate(*map((given | {"options": options}).get, names))


@pytest.mark.parametrize("option", DECLARATIONS)
def test_no_option_is_ignored(option):
    without, chosen, changes = TRIALS[option]
    ignoring = []
    for name in sorted(set(WITH_OPTIONS) - NO_BEARING.get(option, set())):
        try:
            result = calculate(name, chosen, changes)
        except XlregError:
            if name not in NO_DATA:  # the option must be the cause
                calculate(name, "" if "NW" in without else without, changes)
            continue
        if result == calculate(name, without, changes):
            ignoring.append(name)
    assert ignoring == []


@pytest.mark.parametrize("name", ["OLS_SLOPE", "OLS_TABLE", "OLS_TSTAT", "OLS_R2", "OLS_SUMMARY"])
@pytest.mark.parametrize("const", [True, False])
def test_linests_third_argument_is_not_ignored(name, const):
    with pytest.raises(XlregError, match="intercept=false"):
        FUNCTIONS[name].calculate("y ~ x", ROWS, const)
