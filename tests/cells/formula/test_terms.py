"""Terms are found by their parts, and the right one is omitted. Right values are statsmodels'."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from pytest import approx

import xlreg
from tests.cells.tables import noise, table
from xlreg import udfs

WAGE, EDUC, EXPER, UNION = noise(4, 36)
PERSON = np.repeat(np.arange(9), 4)
FRAME = pd.DataFrame(
    {
        "wage": WAGE,
        "educ": EDUC,
        "exper": EXPER,
        "union": UNION,
        "region": ["A: north", "B, east", "C-1"] * 12,
        "nr": PERSON,
        "school": noise(9, seed=1)[PERSON],
        "race": np.array(list("xyz"))[PERSON % 3],
        "gene": ["AA", "Aa", "aa", "b"] * 9,
    }
)
ROWS = table(**{name: FRAME[name].tolist() for name in FRAME})


def f_of(model, hypotheses, options=None):
    return udfs.OLS_FTEST(model, ROWS, hypotheses, 0, options)[1][0]


@pytest.mark.parametrize("name", ["region:educ", "EDUC : region = 0"])
def test_an_interaction_stands_for_all_its_dummies(name):
    whole, parts = (smf.ols(f"wage ~ region{sign}educ", FRAME).fit() for sign in "*+")
    assert f_of("wage ~ region*educ", name) == approx(whole.compare_f_test(parts)[0])
    slopes = udfs.OLS_SLOPE("wage ~ region*educ", ROWS, name.removesuffix("= 0"))
    assert np.ravel(slopes) == approx(whole.params.to_numpy()[-2:])


def test_factors_in_any_order_and_levels_with_any_sign():
    right = smf.ols("wage ~ educ*exper", FRAME).fit().f_test("educ:exper = 1").fvalue
    assert f_of("wage ~ educ*exper", "exper:educ = 1") == approx(right)
    right = smf.ols("wage ~ region*educ", FRAME).fit().f_test([0, 0, 0, 0, 1, -1]).fvalue
    assert f_of("wage ~ region*educ", "educ:region[B, east] - region[C-1]:educ") == approx(right)
    assert "each compared with A: north" in str(udfs.OLS_CHECK("wage ~ region", ROWS))
    assert "has 2 coefficients" in udfs.OLS_FTEST("wage ~ region", ROWS, "region = 1")[0][1]


def test_levels_that_differ_only_in_case_are_told_apart_if_asked():
    assert "AA = Aa = aa. If letter case matters, set case=exact" in str(
        udfs.OLS_CHECK("wage ~ gene", ROWS)
    )
    right = smf.ols("wage ~ gene", FRAME).fit()
    assert udfs.OLS_SLOPE("wage ~ gene", ROWS, "gene[aa]", "case=exact") == approx(
        right.params["gene[T.aa]"]
    )
    assert f_of("wage ~ gene", "gene[Aa] = gene[aa]", "case=exact") == approx(
        right.f_test([0, 1, -1, 0]).fvalue
    )
    fit = xlreg.fit("wage ~ gene", FRAME, case="exact")
    assert fit.predict({"gene": ["aa", "Aa"]}) == approx(right.fittedvalues[[2, 1]].to_numpy())


@pytest.mark.parametrize(
    ("model", "omitted"),
    [
        ("wage ~ school + union + C(nr)", ["school"]),
        ("wage ~ race + union + C(nr)", ["race[y]", "race[z]"]),
        ("wage ~ school^2 + ln(abs(school)) + union + C(nr) - 1", ["school^2", "ln(abs(school))"]),
    ],
)
def test_a_variable_that_dummies_absorb_is_the_one_omitted(model, omitted):
    fit, right = xlreg.fit(model, FRAME), smf.ols("wage ~ union + C(nr)", FRAME).fit()
    assert [
        term for term, coef in zip(fit.terms, fit.coef, strict=True) if np.isnan(coef)
    ] == omitted
    assert fit.table()["union", "Std error"] == approx(right.bse["union"])
    assert fit.predict(FRAME) == approx(right.fittedvalues.to_numpy())
    assert f"constant within each nr, whose dummies absorb the effect: {omitted[0]}" in str(
        fit.check()
    )
    assert np.isnan(xlreg.many(model, FRAME).coef[0, fit.terms.index(omitted[0])])


def test_a_name_that_holds_a_bar_needs_brackets():
    rows = table(**{"y": WAGE, "a|b": EDUC})
    assert udfs.OLS_TABLE("y ~ a|b", rows)[0][0] == "#VALUE!"
    assert udfs.OLS_SLOPE("y ~ [a|b]", rows) == approx(np.polyfit(EDUC, WAGE, 1)[0])


@pytest.mark.parametrize("scale", [1e200, 1e-200])
def test_a_power_that_a_double_cannot_hold_is_refused(scale):
    assert (
        "x^2 is too large or too small"
        in udfs.OLS_TABLE("y ~ x^2", table(y=WAGE, x=EDUC * scale))[0][1]
    )


def test_one_formula_follows_each_tables_own_header():
    for columns in [{"y": WAGE, "x": EDUC}, {"x": EDUC, "y": WAGE}, {"y": EDUC, "x": WAGE}]:
        right = np.polyfit(columns["x"], columns["y"], 1)[0]
        assert udfs.OLS_SLOPE("y ~ x", table(**columns)) == approx(right)


def test_a_dot_follows_the_data_under_one_header():
    for z, terms in [(EXPER, ["x", "z"]), ([None] * 36, ["x"]), (EXPER, ["x", "z"])]:
        rows = udfs.OLS_TABLE("y ~ .", table(y=WAGE, x=EDUC, z=z))
        assert [row[0] for row in rows[2:]] == terms
