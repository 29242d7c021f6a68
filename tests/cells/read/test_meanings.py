"""What a cell means. Right values are statsmodels' on the rows as they were meant."""

import datetime

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import xlreg
from tests.cells.test_rules import Z, peer
from tests.cells.test_traps import X, Y, down
from xlreg import udfs
from xlreg.cells.read.columns import Column
from xlreg.cells.read.frames import as_table
from xlreg.cells.read.source import read_table

KEPT = [True, False, True, True, False, True, True, True]
MONTHS = [datetime.date(2024, month, 1) for month in range(1, 9)]
SERIALS = [45292, 45323, 45352, 45383, 45413, 45444, 45474, 45505]


def column(cells):
    return Column("g", cells, range(1, len(cells) + 1))


def labels(cells, **how):
    levels = column(cells).levels(**how)
    return [None if code < 0 else levels.label(code) for code in levels.codes]


def kept(values):
    return [value for value, keep in zip(values, KEPT, strict=True) if keep]


def filtered(values):
    """What IF(condition, range) gives."""
    return [value if keep else False for value, keep in zip(values, KEPT, strict=True)]


def reason(*arguments):
    [[code, sentence]] = udfs.OLS_TABLE(*arguments)
    assert code == "#VALUE!"
    return sentence


@pytest.mark.parametrize("x", [X, [int(x) for x in X], [1.0, 0.0, 0.0, 1.0, 1.0, 0.0, 1.0, 0.0]])
def test_if_with_no_else_filters(x):
    right = approx(peer(kept(Y), kept(x)).params[1])
    assert udfs.OLS_SLOPE(down(filtered(Y)), down(filtered(x))) == right
    assert udfs.OLS_SLOPE(down(Y), down(filtered(x))) == right
    assert udfs.OLS_SLOPE("y ~ x", down(["y", *filtered(Y)], ["x", *filtered(x)])) == right


def test_if_with_no_else_filters_words():
    assert labels(["a", False, "b"]) == labels(["a", "FALSE", "b"]) == ["a", None, "b"]
    assert labels(["TRUE", "FALSE", "unsure"]) == ["TRUE", "FALSE", "unsure"]


@pytest.mark.parametrize("yes", [[True] * 6, [1.0] * 6, [True, 1.0, 0.0, True, 1.0, True]])
def test_false_is_zero_in_a_logical_column(yes):
    x = [*yes, False, False]
    assert udfs.OLS_SLOPE(down(Y), down(x)) == approx(peer(Y, x).params[1])


@pytest.mark.parametrize("lone", [True, False, ((False,),)])
def test_a_lone_logical_value_is_no_filter(lone):
    assert "weights is a single" in reason(down(Y), down(X), 0, 0, lone)
    assert "clusters is a single" in reason(down(Y), down(X), 0, 0, 0, lone)


@pytest.mark.parametrize(
    "spell", [str.upper, "{} ".format, "{}.".format, lambda name: name.replace(" ", "\xa0 ")]
)
def test_one_key_serves_categories_groups_and_clusters(spell):
    clean = ["Acme Inc", "New York", "Core Co", "Dyna Co"] * 2
    messy = [*clean[:4], *map(spell, clean[4:])]
    table = down(["y", *Y], ["x", *Z], ["g", *messy])
    dummies = [[name == level for name in clean] for level in sorted(clean[:4])[1:]]
    assert udfs.OLS_SLOPE("y ~ x + g", table, "x") == approx(peer(Y, Z, *dummies).params[1])
    assert [row[:2] for row in udfs.OLS_BY("y ~ x", table, "g")[1:]] == [[g, 2] for g in clean[:4]]
    clustered = peer(Y, Z).get_robustcov_results("cluster", groups=np.arange(8) % 4)
    assert udfs.OLS_SE("y ~ x", table, 0, 0, 0, "g") == approx(clustered.bse[1])


def test_merged_spellings_are_known_and_exact_case_keeps_them_apart():
    genotypes = ["AA", "Aa", "aa ", "B", "Aa"]
    assert column(genotypes).levels().merged == {0: ["AA", "Aa", "aa"]}
    assert labels(genotypes, case="exact") == ["AA", "Aa", "aa", "B", "Aa"]
    assert labels(["mM", "MM", "mM"]) == ["mM", "MM", "mM"]  # or they would be one level


def test_genotypes_in_a_fit():
    genotypes = ["AA", "Aa", "aa", "B"] * 2
    table = down(["y", *Y], ["g", *genotypes])
    assert "AA = Aa = aa" in str(udfs.OLS_CHECK("y ~ g", table))
    means = np.reshape(Y, (2, 4)).mean(axis=0)
    apart = udfs.OLS_PREDICT("y ~ g", table, down(genotypes[:4]), "case=exact")
    assert np.ravel(apart) == approx(means)
    assert len(udfs.OLS_BY("y ~ 1", table, "g", 0, "case=exact")) == 5


def test_na_among_words_drops_its_row():
    sexes = ["f", "NA", "m", "f", "NA", "m", "m", "f"]
    right = peer(kept(Y), kept(X), [sex == "m" for sex in kept(sexes)])
    table = down(["y", *Y], ["x", *X], ["sex", *sexes])
    assert udfs.OLS_SLOPE("y ~ x + sex", table, "x") == approx(right.params[1])
    assert udfs.OLS_PREDICT("y ~ x + sex", table, (3, "NA")) == "#N/A"


def test_numbers_as_levels():
    assert labels(["007", 7.0, "7", "1.10", "1.1", "2.0", 2]) == [
        *["007", "7", "7", "1.10", "1.1", "2.0", "2.0"]
    ]
    levels = column(["10", "b", "9", "A"]).levels()
    assert [levels.label(levels.keys.index(key)) for key in sorted(levels.keys)] == [
        *["9", "10", "A", "b"]
    ]


@pytest.mark.parametrize(
    ("others", "is_level"),
    [
        (["f", "m"], False),
        (["YES", "NO"], False),
        (["AA", "AG", "GG"], False),
        (["A", "B", "AB", "O"], False),
        ([1.0, 2.0], False),
        (["EU", "APAC"], True),
        (["ZA", "BW", "MZ"], True),
    ],
)
def test_na_is_a_level_only_beside_codes_like_it(others, is_level):
    assert labels(["NA", *others, "N/A", "null"])[0] == ("NA" if is_level else None)
    assert labels(["NA", *others, "N/A", "null"])[-2:] == [None, None]


def test_new_rows_are_matched_as_the_fits_were():
    regions, sexes = column(["EU", "NA", "west"]).levels(), column(["f", "m", "NA"]).levels()
    assert column(["WEST", "NA"]).levels(like=regions).keys == regions.keys[:0:-1]
    assert labels(["NA"], like=sexes) == [None]
    genotypes = column(["AA", "Aa", "aa"]).levels()
    assert column(["aa"]).levels(like=genotypes).keys == [genotypes.keys[2]]
    assert [genotypes.find(name) for name in ("Aa", "aA")] == [1, None]


@pytest.mark.parametrize("word", ["None", "-"])
def test_what_may_mean_zero_is_not_taken_for_a_gap(word):
    assert f'"{word}" is not a number' in reason(down(Y), down([word, *X[1:]]))
    assert "a gap or a category" in reason("y ~ C(x)", down(["y", *Y], ["x", word, *Z[1:]]))


@pytest.mark.parametrize("spelling", ["SEK {}", "{} kr", "NZD{}", "R$ {}", "{} 000 Ft", "(€{})"])
def test_money_never_becomes_categories(spelling):
    assert "type it as a number" in reason(down(Y), down(map(spelling.format, [1, 2] * 4)))


@pytest.mark.parametrize(
    "cells",
    [
        MONTHS,
        [f"{month:%b %Y}" for month in MONTHS],
        [f"{name} 2024" for name in ["Jan", "Févr", "Mar", "Avr", "Mai", "Juin", "Juill", "Août"]],
        pd.period_range("2024-01", periods=8, freq="M"),
        pd.to_datetime(MONTHS),
        pd.to_datetime(MONTHS).tz_localize("Asia/Tokyo"),
    ],
)
def test_dates_in_every_form_are_serial_numbers(cells):
    table = as_table(pd.DataFrame({"when": cells, "serial": SERIALS, "name": list("abcdefgh")}))
    assert [table.holds_dates(j) for j in range(3)] == [True, False, False]
    assert list(table.column(0).numbers()) == SERIALS


def test_months_as_categories_are_in_the_order_of_time():
    february, january = column(["Feb 2024", "Jan 2024", "January 2024"]).levels().keys
    assert january < february


def test_unclear_dates_are_refused_but_give_their_readings():
    cells = ["01/02/2024", None, "01/03/2024"]
    assert '"01/02/2024" in row 1, where the day or' in reason(down(Y[:3]), down(cells))
    readings = [[45293, np.nan, 45294], [45323, np.nan, 45352]]
    np.testing.assert_array_equal(column(cells).date_readings(), readings)


@pytest.mark.parametrize("spell", ["{}:00".format, "0{}:00:00 AM".format, datetime.time])
def test_times_of_day_are_fractions_of_a_day(spell):
    hours = list(map(spell, range(1, 9)))
    assert udfs.OLS_SLOPE(down(Y), down(hours)) == approx(24 * peer(Y, X).params[1])


def test_a_pandas_categorical_is_categories():
    dose = [1, 2, 3, 1, 2, 3, 1, 2]
    right = approx(peer(Y, *[[d == level for d in dose] for level in (2, 3)]).params)
    frame = pd.DataFrame({"y": Y, "dose": pd.Categorical(dose)})
    assert xlreg.fit("y ~ dose", frame).terms == ["Intercept", "dose[2]", "dose[3]"]
    for x in (frame[["dose"]], frame.dose, frame.dose.rename(None), pd.Categorical(dose)):
        assert xlreg.fit(Y, x).coef == right
    assert xlreg.fit("y ~ dose", frame).predict({"dose": [3]}) == approx([np.mean(Y[2::3])])


@pytest.mark.parametrize(
    ("y", "x"),
    [
        ([2024.0, *Y], [2023.0, *X]),
        (["2020", *(1e5 * y for y in Y)], ["2015", *(1e5 * x for x in X)]),
    ],
)
def test_years_as_headers_need_the_option(y, x):
    assert "labels=true" in reason(down(y), down(x))
    assert udfs.OLS_SLOPE(down(y), down(x), 0, "labels=true") == approx(peer(Y, X).params[1])
    assert udfs.OLS_STAT(down(y), down(x), "n", "labels=false") == 9
    model, table = f"[{int(y[0])}] ~ [{int(x[0])}]", down(y, x)
    assert "labels=true" in reason(model, table)
    assert udfs.OLS_SLOPE(model, table, 0, "labels=true") == approx(peer(Y, X).params[1])


def test_years_among_years_are_data():
    y, x = [2010 + y for y in [0, *Y]], [2000.0 + x for x in [0, *X]]
    assert udfs.OLS_STAT(down(y), down(x), "n") == 9


@pytest.mark.parametrize("x", [X, [2000 + x for x in X], MONTHS, list("abababab")])
def test_an_x_that_starts_one_row_lower(x):
    assert "Start both ranges in the same row" in reason(down(["y", *Y]), down([*x, None]))


@pytest.mark.parametrize("odd", ["1;2", "1\n2", "#1", "inf", "1_0", "1 2", "1e"])
def test_reading_text_in_bulk_takes_only_plain_numbers(odd):
    texts = [str(x) for x in X]
    for x in (down([*texts[:7], odd]), down(texts, [*texts[:7], odd]), down(["", *texts[:6], odd])):
        assert f'row 8: "{odd}" is not a number' in reason(down(Y), x)


def test_text_is_read_to_the_last_digit():
    numbers = np.random.default_rng(0).normal(size=(50, 2)) * [1e-200, 1e9]
    rows = [("a", "b"), *([repr(value) for value in row] for row in numbers.tolist())]
    assert (read_table(rows, None).table.matrix() == numbers).all()
    assert (read_table(rows, None).table.column(1).numbers() == numbers[:, 1]).all()


def test_many_ids_of_which_two_are_the_same():
    ids = [f"user {number}" for number in range(3000)]
    assert len(column(ids).levels().values) == 3000
    assert list(column([*ids, "USER 5", "user 7"]).levels().codes[-2:]) == [5, 7]


@pytest.mark.parametrize("gap", [None, "", "#N/A", -2146826246])
def test_each_usual_gap_drops_its_row_from_a_fit_and_from_new_x(gap):
    x = [gap, *X[1:-1], gap]
    line = np.polyfit(X[1:-1], Y[1:-1], 1)
    assert udfs.OLS_SLOPE(down(Y), down(x)) == approx(line[0])
    predictions = udfs.OLS_PREDICT(down(Y), down(x), down([2.0, gap, np.nan, 3.0]))
    at_two, at_three = np.polyval(line, [2, 3])
    assert predictions == [[approx(at_two)], ["#N/A"], ["#N/A"], [approx(at_three)]]


@pytest.mark.parametrize("row", [(), (1.0, 2.0), 1.0])
def test_a_single_column_with_an_odd_row_is_refused(row):
    x = down(X)
    assert udfs.OLS_TABLE(down(Y), (*x[:2], row, *x[3:]))[0][1].startswith("The rows of a range")
