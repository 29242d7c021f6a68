"""What cells and arguments mean, and the words that a fault gets."""

import numpy as np
import pytest
import statsmodels.api as sm
from pytest import approx

from tests.cells.test_traps import BASE, X, Y, down
from xlreg import XlregError, udfs
from xlreg.functions import FUNCTIONS

Z = [5.0, 3.0, 8.0, 1.0, 9.0, 4.0, 4.0, 7.0]
REGION = ["west", "NA", "EU", "EU ", "NA", "West", "eu", "NA"]
NAMED = down(["y", *Y]), down(["Price", *X], ["Size", *Z])
TABLE = down(["y", *Y], ["x", *X], ["z", *Z], ["region", *REGION], ["Mkt-RF", *Z[::-1]])


def peer(y, *x):
    return sm.OLS(y, sm.add_constant(np.array(x, float).T)).fit()


@pytest.mark.parametrize(
    ("term", "place"), [(1, 1), (2.0, 2), ("2", 2), ("SIZE", 2), (" price ", 1), ("intercept", 0)]
)
def test_a_term_by_position_or_name(term, place):
    assert udfs.OLS_SE(*NAMED, term) == approx(peer(Y, X, Z).bse[place])


@pytest.mark.parametrize("left_out", [None, "", 0, 0.0, ((None,),)])
def test_ways_to_leave_an_argument_out(left_out):
    assert udfs.OLS_CI(*NAMED, *[left_out] * 5) == approx(peer(Y, X, Z).conf_int()[1:])


@pytest.mark.parametrize("zero", [0, 0.0, ((0.0,),)])
def test_a_closing_zero_may_be_meant_as_in_linest(zero):
    assert udfs.OLS_SLOPE(*BASE, zero) == udfs.OLS_R2(*BASE, zero, zero) == "#VALUE!"
    [[code, reason]] = udfs.OLS_TABLE(*BASE, zero)
    assert code == "#VALUE!" and "intercept=false" in reason
    assert udfs.OLS_TSTAT(*BASE, zero) == approx(peer(Y, X).tvalues[1])


def test_a_level_in_percent():
    assert udfs.OLS_CI(*BASE, 90) == approx(peer(Y, X).conf_int(0.1)[1:])
    assert udfs.OLS_TABLE(*BASE, "99.5%", "se=hc1; DIST=Z")[0] == [
        *["Term", "Coefficient", "Std error (HC1)", "z", "p-value", "Lower 99.5%", "Upper 99.5%"]
    ]
    assert udfs.ANOVA_TABLE(*BASE, 0, "se=NW")[0][4] == "F (classical)"


def test_options_from_a_range():
    options = (("Intercept", False), (None, None), ("missing", 6.2), ("se", None))
    right = sm.OLS(np.delete(Y, 2), np.delete(X, 2)).fit().params[0]
    assert udfs.OLS_SLOPE(*BASE, 0, options) == approx(right)


def test_a_mask_filters():
    keep = [True, True, False, True, True, False, True, True]
    right = peer(np.array(Y)[keep], np.array(X)[keep])
    assert udfs.OLS_SE(*BASE, 0, 0, down(keep)) == approx(right.bse[1])
    assert udfs.OLS_SE("y ~ x", TABLE, 0, 0, down([False, *keep])) == approx(right.bse[1])
    assert udfs.OLS_SE("y ~ x", TABLE, 0, 0, down(keep)) == approx(right.bse[1])


def test_a_mask_can_filter_out_what_a_transform_cannot_take():
    right = peer(Y[1:], np.log(np.array(X[1:]) - 1)).params[1]
    assert udfs.OLS_SLOPE("y ~ ln(x - 1)", TABLE, 0, 0, down([x > 1 for x in X])) == approx(right)


def test_words_are_categories_in_any_case_and_na_is_one_of_them():
    _, *rows = udfs.OLS_TABLE(down(["y", *Y]), down(["region", *REGION]))
    assert [row[0] for row in rows] == ["Intercept", "region[NA]", "region[west]"]
    dummies = [[r.lower() == level for r in REGION] for level in ("na", "west")]
    assert [row[1] for row in rows] == approx(peer(Y, *dummies).params)
    assert udfs.OLS_SLOPE("y ~ x + region", TABLE, "Region") == approx(
        peer(Y, X, *dummies).params[2:, None]
    )


def test_results_line_up_with_the_input():
    fitted = peer(Y[1:], X[1:]).fittedvalues
    y, x = [None, "y", None, *Y[1:], None], [None, "x", *X, None]
    expected = approx(["", "Fitted", "#N/A", *fitted, "#N/A"])
    assert [row[0] for row in udfs.OLS_FITTED(down(y), down(x))] == expected
    assert udfs.OLS_FITTED((y,), (x,)) == [expected]


def test_as_many_rows_as_coefficients():
    data = down([1.0, 4.0]), down([2.0, 3.0])
    assert udfs.OLS_TABLE(*data)[2] == ["x1", 3.0, *["#DIV/0!"] * 5]
    assert udfs.OLS_ADJ_R2(*data) == udfs.OLS_STAT(*data, "s") == "#DIV/0!"


def test_the_summary_keeps_the_toolpaks_cells():
    grid, right = udfs.OLS_SUMMARY(*NAMED, 0.9), peer(Y, X, Z)
    assert grid[3][:2] == approx(["Multiple R", right.rsquared**0.5])
    assert grid[9][0] == "ANOVA"
    assert grid[12][:4] == approx(["Residual", 5, right.ssr, right.mse_resid])
    assert grid[16][:3] == approx(["Intercept", right.params[0], right.bse[0]])
    assert grid[18][5:] == approx([*right.conf_int()[2], *right.conf_int(0.1)[2]])
    assert grid[20][0] == "8 rows used, none dropped."


def test_new_rows_by_position_or_by_name():
    right = approx(peer(Y, X, Z).predict([1, 10, 2])[0])
    assert udfs.OLS_PREDICT(*NAMED, (10, 2)) == right
    by_name = (("size", "other", "PRICE"), (2, "text", 10), (None, "text", 10))
    assert udfs.OLS_PREDICT(*NAMED, by_name) == [["Prediction"], [right], ["#N/A"]]
    assert udfs.OLS_PREDICT("y ~ z + x", TABLE, (None, 10, 2, None, None)) == right
    assert udfs.OLS_PREDICT(*BASE, (10, 20)) == [approx(peer(Y, X).predict([[1, 10], [1, 20]]))]


@pytest.mark.parametrize(
    ("hypotheses", "same_as"),
    [
        ("x = z = 0", "x1 = 0, x2 = 0"),
        ((("x = 2",), (None,), ("2*X = 4",)), "x1 = 2"),
        ("(x - z)/2 = 50% + [Mkt-RF]", "x1 - x2 - 2*x3 = 1"),
        ("-Mkt-RF-z", "x2 + x3 = 0"),
    ],
)
def test_ways_to_write_hypotheses(hypotheses, same_as):
    found = udfs.OLS_FTEST("y ~ x + z + [Mkt-RF]", TABLE, hypotheses)[1]
    right = peer(Y, X, Z, Z[::-1]).f_test(same_as)
    assert found[:4] == approx([right.fvalue, right.df_num, right.df_denom, right.pvalue])


def test_a_large_sample_f_test_is_the_square_of_the_z_test():
    f, _, df2, p, critical = udfs.OLS_FTEST(*NAMED, "size = 0", 0, "dist=z")[1]
    right = peer(Y, X, Z).wald_test("x2 = 0", use_f=False, scalar=True)
    assert [f, df2, p, critical] == approx([right.statistic, "infinite", right.pvalue, 1.959964**2])


def test_lags_stay_within_groups():
    rows = [(g, y, x) for y, x in zip(Y, Z, strict=True) for g, y in [("a", y), ("b", -y * x)]]
    _, first, _ = udfs.OLS_BY("y ~ lag(x)", (("g", "y", "x"), *rows), "g")
    right = peer(Y[1:], Z[:-1])
    assert first == approx(["a", 7, right.rsquared, *right.params])


def test_many_responses_from_a_formula():
    listed = udfs.OLS_MANY("y + z, [Mkt-RF] ~ x", TABLE)
    assert listed == udfs.OLS_MANY("~ x", TABLE)
    assert listed[2] == approx(["z", 8, peer(Z, X).rsquared, *peer(Z, X).params])


ONE = down([3.0] * 8)


@pytest.mark.parametrize(
    ("name", "cells", "code", "words"),
    [
        ("OLS_SLOPE", (down(Y), down(X[1:])), "#VALUE!", "x has 7 rows but y has 8"),
        ("OLS_SLOPE", (NAMED[1], NAMED[0]), "#VALUE!", "y has 2 columns"),
        ("OLS_SLOPE", (down(Y), ONE), "#DIV/0!", "No predictor varies"),
        ("OLS_SLOPE", (down(Y[:2]), down(X[:2], Z[:2])), "#NUM!", "3 coefficient(s) but only 2"),
        ("OLS_SLOPE", (down(Y), down("abcdefgh")), "#VALUE!", "names or IDs"),
        ("OLS_SLOPE", (down(Y), down(X, [None] * 8)), "#NUM!", "x2 has no values"),
        ("OLS_FTEST", (*NAMED, 0, 0, "tail=left"), "#VALUE!", "no direction"),
        ("OLS_SLOPE", (down(Y), down(["HS", "<12"] * 4)), "#VALUE!", 'row 2: "<12"'),
        ("OLS_SLOPE", (*NAMED, "prise"), "#VALUE!", "nearest are Price"),
        ("OLS_SLOPE", (*NAMED, 3), "#NUM!", "slopes are 1 to 2"),
        ("OLS_SLOPE", (*BASE, 0, 0, down([-1.0] * 8)), "#NUM!", "row 1 is negative"),
        ("OLS_SLOPE", (*BASE, 0, 0, "w"), "#VALUE!", "only with a model formula"),
        ("OLS_CI", (*BASE, 0.05), "#NUM!", "0.05 was probably meant as 0.95"),
        ("OLS_CI", (*BASE, 1), "#NUM!", "from 0.5 to under 1"),
        ("OLS_R2", (*BASE, "robust=true"), "#VALUE!", "intercept, se, lags"),
        ("OLS_R2", (*BASE, "se=HC9"), "#VALUE!", "classical, HC0, HC1"),
        ("OLS_R2", (*BASE, "HC3"), "#VALUE!", "name=value"),
        ("OLS_R2", (*BASE, "se=HC1, se=HC3"), "#VALUE!", "sets se twice"),
        ("OLS_R2", (*BASE, "lags=2"), "#VALUE!", "add se=NW"),
        ("OLS_R2", (*BASE, "se=NW, lags=8"), "#NUM!", "use fewer lags"),
        ("OLS_R2", (*BASE, "se=cluster"), "#VALUE!", "needs the clusters"),
        ("OLS_R2", (*BASE, "se=HC1", 0, down(Z)), "#VALUE!", "no account of the clusters"),
        ("OLS_R2", (*NAMED, "degree=2"), "#VALUE!", "single x"),
        ("OLS_R2", (*BASE, "degree=21"), "#NUM!", "limit of 20"),
        ("OLS_R2", (down(Y), ((1.0,) * 1001,) * 8), "#NUM!", "limit of 1,000"),
        ("OLS_R2", (((1.0,),) * 200_000, ((1.0,) * 600,) * 200_000), "#NUM!", "100,000,000 cells"),
        ("OLS_SE", (*BASE, 0, 0, 0, ONE), "#DIV/0!", "two or more clusters"),
        ("OLS_SE", ("y ~ x + I(x = 1)", TABLE, 0, "se=HC3"), "#DIV/0!", "leverage is 1 in row 2"),
        ("OLS_R2", ("y ~ x - 1", TABLE, "intercept=true"), "#VALUE!", "disagree"),
        ("OLS_R2", ("y ~ x", TABLE[1:2] * 3), "#VALUE!", "No column"),
        ("OLS_R2", ("y ~ x", down(X, Y)), "#VALUE!", "include the header"),
        ("OLS_R2", ("y = x", TABLE), "#VALUE!", "has a ~"),
        ("OLS_R2", ("y ~ Mkt-RF", TABLE), "#VALUE!", "nearest are [Mkt-RF]"),
        ("OLS_R2", ("y ~ x - z", TABLE), "#VALUE!", 'At "z" (character 9)'),
        ("OLS_R2", ("y ~ x / z", TABLE), "#VALUE!", 'At "/ z"'),
        ("OLS_R2", ("y ~ x^k", TABLE), "#VALUE!", "not linear in its parameters"),
        ("OLS_R2", ("y ~ sin(x)", TABLE), "#VALUE!", 'At "sin(x)"'),
        ("OLS_R2", ("y ~ ln(z - 1)", TABLE), "#NUM!", "ln(z - 1) has no value in row 5"),
        ("OLS_R2", ("y ~ lag(ln(z - 1))", TABLE), "#NUM!", "ln(z - 1) has no value in row 5"),
        ("OLS_R2", ('y ~ C(region, "Asia")', TABLE), "#VALUE!", "use one of EU, NA, west"),
        ("OLS_R2", ("y ~ " + "x + " * 500 + "z", TABLE), "#NUM!", "limit of 2,000"),
        ("OLS_R2", ("y ~ " + "abs(" * 21 + "x" + ")" * 21, TABLE), "#NUM!", "20 levels"),
        ("OLS_R2", ("y ~ " + "*".join(f"I(x+{i})" for i in range(30)), TABLE), "#NUM!", "1,000"),
        ("OLS_PREDICT", ("y ~ region", TABLE, "Asia"), "#VALUE!", '"Asia" (row 1) is not a region'),
        ("OLS_PREDICT", ("y ~ z + x", TABLE, (1, 2)), "#VALUE!", "give new_x a header"),
        ("OLS_FTEST", (*NAMED, "price*size = 1"), "#VALUE!", 'At "*size=1"'),
        ("OLS_FTEST", (*NAMED, "price = 1, price = 2"), "#VALUE!", "Hypothesis 2 contradicts"),
        ("OLS_FTEST", (*NAMED, "prices = 0"), "#VALUE!", "such as Price"),
        (
            "OLS_FTEST",
            ("y ~ x + z", TABLE, 0, 0, 0, 0, down("aaaabbbb")),
            "#DIV/0!",
            "few clusters",
        ),
        ("OLS_ROLLING", (*NAMED, 2), "#NUM!", "cannot fit 3"),
        ("OLS_ROLLING", (*BASE, 4, 0, 5), "#NUM!", "more than the window"),
        ("OLS_BY", (*BASE, ((None,),)), "#VALUE!", "groups is empty"),
        ("OLS_COMPARE", ("y ~ x; y ~ q", TABLE), "#VALUE!", "Model 2: No column"),
    ],
)
def test_a_fault_names_its_cause(name, cells, code, words):
    with pytest.raises(XlregError) as fault:
        FUNCTIONS[name].calculate(*cells)
    assert fault.value.code == code
    assert words in str(fault.value)
    shown = getattr(udfs, name)(*cells)
    assert shown == ([[code, str(fault.value)]] if FUNCTIONS[name].returns_table else code)
