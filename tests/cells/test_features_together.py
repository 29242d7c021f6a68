"""Requests that use two features at once. Right values are pandas' and statsmodels'."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from pytest import approx

import xlreg
from tests.cells.tables import noise, peer, table
from xlreg import udfs

MONTHS = pd.Series(pd.date_range("2020-01-31", periods=48, freq="ME"))
X, Z = 10 + 2 * noise(2, 48)
Y = 100 + np.arange(48) + 3 * X + noise(48, seed=1)
REGION = np.array(["a", "b", "c"])[np.random.default_rng(2).integers(3, size=48)]


def serials(dates):
    return ((dates - pd.Timestamp("1899-12-30")) / pd.Timedelta(days=1)).to_numpy()


ROWS = table(Date=serials(MONTHS), y=Y, x=X, z=Z, region=REGION)
FRAME = pd.DataFrame({"y": Y, "x": X, "region": REGION, "quarter": MONTHS.dt.quarter})
FIRM, YEAR = np.repeat([1.0, 2, 3, 4], 12), np.tile(np.arange(2001.0, 2013), 4)
PANEL = table(firm=FIRM, year=YEAR, y=Y, x=X)
NOTATIONS = {
    "serial": serials(MONTHS),
    "with a time": serials(MONTHS) + 0.7,
    "yyyymm": MONTHS.dt.strftime("%Y%m").to_numpy(float),
    "yyyymmdd": MONTHS.dt.strftime("%Y%m%d").to_numpy(float),
    "text": list(MONTHS.dt.strftime("%Y-%m-%d")),
}


def terms(result):
    return [row[0] for row in result[1:]]


@pytest.mark.parametrize("notation", NOTATIONS)
@pytest.mark.parametrize(
    ("condition", "kept"),
    [
        ("Date >= '2022-01-01'", slice(24, None)),
        ("Date >= 2022-01-01", slice(24, None)),
        ("1/1/2022 <= Date", slice(24, None)),
        ("Date <= '2021-12-31'", slice(24)),
        ("Date <= '2021-12'", slice(24)),
        ("Date > 'Dec 2021'", slice(24, None)),
        ("Date = '2021Q2'", slice(15, 18)),
    ],
)
def test_a_date_in_a_filter_stands_for_its_whole_span(notation, condition, kept):
    rows = table(Date=NOTATIONS[notation], y=Y, x=X)
    slope = udfs.OLS_SLOPE("y ~ x", rows, weights=condition)
    assert slope == approx(peer(Y[kept], X[kept]).params[1])


@pytest.mark.parametrize("notation", NOTATIONS)
def test_dates_are_not_compared_with_a_year(notation):
    rows = table(Date=NOTATIONS[notation], y=Y, x=X)
    assert "year(Date)" in udfs.OLS_TABLE("y ~ x", rows, weights="Date >= 2022")[0][1]
    assert "year(Date)" in udfs.OLS_TABLE("y ~ x + I(2022 > Date)", rows)[0][1]


def test_numbers_of_the_columns_own_kind_can_be_compared():
    rows = table(Date=NOTATIONS["yyyymm"], price=serials(MONTHS), y=Y, x=X)
    assert udfs.OLS_STAT("y ~ x", rows, "n", weights="Date >= 202201 and price > 2022") == 24
    assert udfs.OLS_STAT("y ~ x", PANEL, "n", weights="year >= '2005-01-01'") == "#VALUE!"


def test_a_dot_keeps_a_column_that_a_filter_leaves_varying():
    result = udfs.OLS_TABLE("y ~ .", ROWS, weights="x > 8 and region = 'a'")
    kept = (X > 8) & (REGION == "a")
    assert terms(result) == ["Intercept", "x", "z"]
    assert [row[1] for row in result[1:]] == approx(peer(Y[kept], X[kept], Z[kept]).params)


def test_a_dot_passes_over_dates_above_a_total():
    rows = (*ROWS, ("Total", Y.sum(), X.sum(), Z.sum(), None))
    assert terms(udfs.OLS_TABLE("y ~ . - region", rows)) == ["Intercept", "x", "z"]


@pytest.mark.parametrize("at", ["quarter(Date) = Q2", "quarter(Date) = 2"])
def test_effects_at_one_season(at):
    inside = FRAME.quarter == 2
    effects = udfs.OLS_EFFECTS("y ~ x*quarter(Date)", ROWS, at)
    assert effects[1][1] == approx(peer(Y[inside], X[inside]).params[1])


def test_an_absorbed_variable_has_no_effect_of_its_own():
    slopes = smf.ols("y ~ 0 + region + x:region", FRAME).fit().params[3:]
    effects = udfs.OLS_EFFECTS("y ~ x + x:region | region", ROWS)
    assert effects[1][1] == approx(slopes @ np.unique(REGION, return_counts=True)[1] / 48)
    assert [row[1] for row in effects[2:]] == ["#N/A", "#N/A"]
    effects = udfs.OLS_EFFECTS("y ~ I(firm > 2):I(year > 2006) | firm + year", PANEL)
    assert [row[1] for row in effects[1:]] == ["#N/A", "#N/A"]


def test_new_x_may_give_a_transform_under_its_own_header():
    lagged, trend = pd.Series(Y).shift(), np.arange(1, 49)
    new = (("trend()", "lag(y)", "ln(x)"), (60.0, 200.0, 2.0))
    predicted = udfs.OLS_PREDICT("y ~ lag(y) + trend() + ln(x)", ROWS, new)[1][0]
    assert predicted == approx(peer(Y, lagged, trend, np.log(X)).params @ [1, 200, 60, 2])
    predicted = udfs.OLS_PREDICT("y ~ month(Date)", ROWS, (("month(Date)",), ("Feb",)))[1][0]
    assert predicted == approx(Y[1::12].mean())


@pytest.mark.parametrize("new", [200.0, ((200.0,), (210.0,))])
def test_a_bare_value_of_a_lagged_column_needs_a_header(new):
    assert "lag(y) for the lag itself" in udfs.OLS_PREDICT("y ~ lag(y)", ROWS, new)[0][1]


def test_groups_that_take_turns_along_one_series():
    assert "panel=none" in udfs.OLS_BY("y ~ lag(y)", ROWS, "region")[0][1]
    inside, lagged = REGION[0] == REGION, pd.Series(Y).shift()
    slope = udfs.OLS_BY("y ~ lag(y)", ROWS, "region", options="panel=none")[1][-1]
    assert slope == approx(peer(Y[inside], lagged[inside]).params[1])
    rows = table(Date=serials(MONTHS), y=Y, season=list(MONTHS.dt.month_name()))
    slope = udfs.OLS_BY("y ~ trend()", rows, "season")[1][-1]
    assert slope == approx(peer(Y[::12], np.arange(48)[::12]).params[1])


def test_a_panels_unit_may_be_any_effect_or_cluster_or_what_a_filter_picks():
    frame = pd.DataFrame({"y": Y, "firm": FIRM, "year": YEAR})
    frame["lagged"] = frame.groupby("firm").y.shift()
    both = smf.ols("y ~ lagged + C(firm) + C(year)", frame.dropna()).fit().params["lagged"]
    assert udfs.OLS_SLOPE("y ~ lag(y) | year + firm", PANEL) == approx(both)
    pooled = peer(Y, frame.lagged).params[1]
    assert udfs.OLS_SLOPE("y ~ lag(y)", PANEL, clusters="year + firm") == approx(pooled)
    one = peer(Y[13:24], Y[12:23]).params[1]
    assert udfs.OLS_SLOPE("y ~ lag(y)", PANEL, weights="firm = 2") == approx(one)


def test_a_filter_may_leave_a_logit_two_words():
    kept = REGION != "b"
    right = sm.Logit(REGION[kept] == "c", sm.add_constant(X[kept])).fit(disp=0).params
    result = udfs.LOGIT_TABLE("region ~ x", ROWS, weights="region <> 'b'")
    assert [row[1] for row in result[1:]] == approx(right)


def test_a_blank_below_zero_does_not_stop_a_weighted_calibration():
    conc = np.array([2.0, 2, 5, 5, 10, 10])
    signal = 1 + 10 * conc + noise(6)
    fit = peer(signal, conc, weights=1 / conc)
    amount = (-5 - fit.params[0]) / fit.params[1]
    variance = fit.scale * 2 + np.array([1, amount]) @ fit.cov_params() @ [1, amount]
    rows = table(conc=conc, signal=signal)
    blank = udfs.OLS_INVERSE("signal ~ conc", rows, ((30.0,), (-5.0,)), weights="1/conc")[2]
    assert blank[:2] == approx([amount, np.sqrt(variance) / fit.params[1]])
    assert blank[4] == "Below the standards."


@pytest.mark.parametrize("label", ["Total", None])
def test_a_total_of_all_the_rows_that_passes_a_filter_is_left_out(label):
    rows = (*table(name=list(REGION), y=Y, x=X), (label, Y.sum(), X.sum()))
    slope = udfs.OLS_SLOPE("y ~ x", rows, weights="x > 9")
    assert slope == approx(peer(Y[X > 9], X[X > 9]).params[1])


def test_no_lag_reads_a_subtotal_that_is_filtered_out():
    header, *rows = table(name=[f"week {k}" for k in range(48)], y=Y, x=X)
    first, second = (("Subtotal", Y[part].sum(), X[part].sum()) for part in np.s_[:24, 24:])
    rows = (header, *rows[:24], first, *rows[24:], second)
    slope = udfs.OLS_SLOPE("y ~ lag(x)", rows, weights="name <> 'Subtotal'")
    assert slope == approx(peer(Y[1:], X[:-1]).params[1])


def test_a_filter_may_choose_the_totals():
    y, x = (np.column_stack([v[:24], v[24:], v[:24] + v[24:]]) for v in (Y, X))
    rows = table(part=["a", "b", "Total"] * 24, y=y.ravel(), x=x.ravel())
    slope = udfs.OLS_SLOPE("y ~ x", rows, weights="part = 'Total'")
    assert slope == approx(peer(y[:, 2], x[:, 2]).params[1])


def test_a_total_does_not_make_a_panel_of_a_series():
    rows = (*ROWS, ("Total", Y.sum(), X.sum(), Z.sum(), None))
    tests = {row[1]: row[2] for row in udfs.OLS_DIAGNOSTICS("y ~ x | region", rows)}
    residuals = smf.ols("y ~ x + region", FRAME).fit().resid
    assert tests["Durbin-Watson"] == approx(sm.stats.durbin_watson(residuals))


def test_an_empty_cell_at_the_base_costs_just_the_effects_that_need_it():
    kind = np.where((REGION == "a") | (Z < 10), "p", "q")
    means = pd.Series(Y).groupby([REGION, kind]).mean()
    rows = table(y=Y, region=REGION, kind=kind, high=X > 10)

    def effects(at):
        return [row[1] for row in udfs.OLS_EFFECTS("y ~ region*kind", rows, at)[1:]]

    assert effects(None) == ["#N/A"] * 3
    assert effects("region = a")[2] == "#N/A"
    assert effects("region = c")[2] == approx(means["c", "q"] - means["c", "p"])
    assert effects("kind = p")[0] == approx(means["b", "p"] - means["a", "p"])
    assert [row[-1] for row in udfs.LOGIT_TABLE("high ~ region*kind", rows)[2:5]] == ["#N/A"] * 3


def test_a_repeated_column_does_not_cost_the_first_its_effect():
    effects = udfs.OLS_EFFECTS("y ~ x + twice", table(y=Y, x=X, twice=2 * X))
    assert [row[1] for row in effects[1:]] == [approx(peer(Y, X).params[1]), "#N/A"]


def test_bare_values_of_the_terms_are_not_taken_for_a_row_of_the_table():
    rows = table(y=Y, x=X)
    assert "header row" in udfs.OLS_PREDICT("y ~ x + x^2", rows, ((12.0, 144.0),))[0][1]
    assert "header row" in udfs.OLS_PREDICT("y ~ trend()", table(y=Y), 60.0)[0][1]
    fitted = peer(Y, X, X**2).fittedvalues[2]
    assert udfs.OLS_PREDICT("y ~ x + x^2", rows, (rows[3],)) == approx(fitted)


def test_a_count_of_periods_is_not_taken_for_a_year():
    rows = table(Year=YEAR[:12], y=Y[:12])
    assert "Year in the same way" in udfs.OLS_PREDICT("y ~ trend()", rows, 13.0)[0][1]
    right = peer(Y[:12], np.arange(12)).params @ [1, 12]
    assert udfs.OLS_PREDICT("y ~ trend()", rows, 2013.0) == approx(right)
    assert "itself" in udfs.OLS_FORECAST("y ~ trend()", rows, 1, (("trend()",), (20.0,)))[0][1]


@pytest.mark.parametrize(
    ("condition", "first"),
    [("note <> 'outlier'", 3), ("not note = 'outlier'", 3), ("note = ''", 12)],
)
def test_a_blank_differs_from_any_text_in_a_filter(condition, first):
    rows = table(y=Y, x=X, note=["outlier"] * 3 + ["checked"] * 9 + [None] * 36)
    slope = udfs.OLS_SLOPE("y ~ x", rows, weights=condition)
    assert slope == approx(peer(Y[first:], X[first:]).params[1])
    assert udfs.OLS_STAT("y ~ I(note = 'outlier')", rows, "n") == 12


@pytest.mark.parametrize(
    ("condition", "remedy"),
    [("year(Date) = 2021 or 2022", "repeat the name"), ("(x > 8) + (z > 8)", "write or")],
)
def test_other_ways_to_write_or_are_refused(condition, remedy):
    assert remedy in udfs.OLS_TABLE("y ~ x", ROWS, weights=condition)[0][1]


def test_a_filter_costs_no_response_of_many():
    assert terms(udfs.OLS_MANY("~ x", ROWS, weights="y > 140")) == ["y", "z"]


def test_at_with_a_year_for_a_date_or_with_a_transform():
    assert "holds dates" in udfs.OLS_EFFECTS("y ~ x*Date", ROWS, "Date = 2021")[0][1]
    b = peer(Y, X, np.log(Z), X * np.log(Z)).params
    effects = udfs.OLS_EFFECTS("y ~ x*ln(z)", ROWS, "ln(z) = 2")
    assert terms(effects) == ["x", "ln(z)"]
    assert [row[1] for row in effects[1:]] == approx([b[1] + 2 * b[3], b[2] + b[3] * X.mean()])


def test_the_word_that_heads_a_logits_column_is_its_outcome():
    rows = table(Default=np.where(Z > 10, "default", "paid"), x=X)
    right = sm.Logit(Z > 10, sm.add_constant(X)).fit(disp=0).predict([1, 14])[0]
    assert udfs.LOGIT_PREDICT("default ~ x", rows, 14.0) == approx(right)


def test_year_dot_month_in_single_precision_has_no_gap_at_the_new_year():
    dates = (1947 + np.arange(48) // 12 + (np.arange(48) % 12 + 1) / 100).astype(np.float32)
    slope = udfs.OLS_SLOPE("y ~ lag(y)", table(date=dates, y=Y))
    assert slope == approx(peer(Y[1:], Y[:-1]).params[1])


def test_dates_above_a_total_are_not_compared_with_a_year():
    rows = (*ROWS, ("Total", Y.sum(), X.sum(), Z.sum(), None))
    assert "year(Date)" in udfs.OLS_TABLE("y ~ x", rows, weights="Date >= 2022")[0][1]


def test_a_dict_of_single_values_is_one_new_row():
    new = {"x": 12, "region": "b"}
    right = smf.ols("y ~ x + region", FRAME).fit().predict(pd.DataFrame([new]))
    assert xlreg.fit("y ~ x + region", FRAME).predict(new) == approx(right.to_numpy())
