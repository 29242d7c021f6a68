"""Absorbing equals dummies, by whichever route the effects are solved."""

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import xlreg
from xlreg import XlregError
from xlreg.stats.absorption import reduced
from xlreg.stats.absorption.effects import FixedEffects, without_singletons
from xlreg.stats.codes import compact

ROUTES = {
    "dense factor": {},
    "gradients": {"MOST_DENSE_LEVELS": 0},
    "sparse factor": {"MOST_DENSE_LEVELS": 0, "QUICK_STEPS": 1},
}


@pytest.fixture(params=ROUTES, scope="module")
def route(request):
    with pytest.MonkeyPatch.context() as patch:
        for name, value in ROUTES[request.param].items():
            patch.setattr(reduced, name, value)
        yield


def dummies(codes):
    return np.hstack([np.eye(own.max() + 1)[own] for own in codes])


def effect(kind, random, earlier):
    """Effects that cross, nest, split the panel, or add up as age, period and cohort do."""
    n, first = len(earlier[0]), earlier[0]
    match kind:
        case "crossed":
            return random.integers(random.integers(1, 9), size=n)
        case "nested":
            return first // 3
        case "unconnected":
            return 3 * (first % 3) + random.integers(3, size=n)
        case "chain":
            return first + random.integers(2, size=n)
    return first + earlier[-1]


@st.composite
def panels(draw):
    random = np.random.default_rng(draw(st.integers(0, 10_000)))
    n = draw(st.integers(30, 90))
    codes = [random.integers(draw(st.integers(2, 14)), size=n)]
    kinds = st.sampled_from(["crossed", "nested", "unconnected", "chain", "sum"])
    for kind in draw(st.lists(kinds, max_size=3)):
        codes.append(effect(kind, random, codes))
    x = random.normal(size=(2, n)) + codes[0]
    data = {"y": x[0] - x[1] + np.sin(codes[-1]) + random.normal(size=n), "a": x[0], "b": x[1]}
    data["w"] = np.exp(draw(st.sampled_from([0, 1, 2])) * random.normal(size=n))
    data["a"][: draw(st.integers(0, 3))] = np.nan
    return data | {f"e{j}": own for j, own in enumerate(codes)}


@settings(max_examples=60, derandomize=True, deadline=None)
@given(data=panels(), se=st.sampled_from(["classical", "HC0", "HC1", "HC3", "NW"]))
def test_absorbing_equals_dummies(route, data, se):
    names = [name for name in data if name[0] == "e"]
    keywords = {"weights": "w", "time": "rows", "totals": "keep", "missing": "none"}
    try:
        absorbed = xlreg.fit(f"y ~ a + b | {' + '.join(names)}", data, **keywords)
    except XlregError:
        assume(False)  # every row is alone in some level
    used = ~np.isnan(absorbed.resid)
    matrix = dummies([data[name][used] for name in names])
    assert not (matrix.sum(axis=0) == 1).any()
    assert (
        absorbed.df == used.sum() - np.linalg.matrix_rank(matrix) - np.isfinite(absorbed.coef).sum()
    )
    assume(absorbed.df > 1 and used.sum() > matrix.shape[1] + 3)

    model = "y ~ a + b + " + " + ".join(f"C({name})" for name in names)
    plain = xlreg.fit(model, data, where=used, **keywords)
    for name in ["r2", "adj_r2", "s", "ss_regression", "loglik", "aic", "bic"]:
        assert getattr(absorbed, name) == pytest.approx(getattr(plain, name), rel=1e-8), name
    assert_allclose(absorbed.coef, plain.coef[1:3], rtol=1e-8)
    assert_allclose(absorbed.fitted, plain.fitted, atol=1e-9)
    assert_allclose(absorbed.predict(data)[used], plain.fitted[used], atol=1e-8)
    assert_allclose(absorbed.influence, plain.influence, rtol=1e-6, atol=1e-9)

    assume(se != "HC3" or np.nanmax(plain.influence.leverage) < 1)
    absorbed = xlreg.fit(f"y ~ a + b | {' + '.join(names)}", data, se=se, **keywords)
    plain = xlreg.fit(model, data, where=used, se=se, **keywords)
    assert_allclose(absorbed.vcov, plain.vcov[1:3, 1:3], rtol=1e-8)


def test_a_column_that_follows_from_the_effects_is_omitted_at_any_offset(route):
    random = np.random.default_rng(1)
    firm, year = random.integers(30, size=400), random.integers(9, size=400)
    x, born = random.normal(size=400), 1e7 * random.normal(size=30)[firm]
    data = {"firm": firm, "year": year, "x": x, "y": x + random.normal(size=400)}
    data |= {"age": year - born, "twin": 3 * x + born + np.sin(year), "far": x + 1e9}
    fit = xlreg.fit("y ~ age + x + twin | firm + year", data)
    alone = xlreg.fit("y ~ x | firm + year", data)
    assert_allclose(fit.coef, [np.nan, alone.coef[0], np.nan], rtol=1e-12)
    assert fit.df == alone.df
    assert xlreg.fit("y ~ far | firm + year", data).coef == pytest.approx(alone.coef, rel=1e-6)


def test_a_perfect_fit_has_no_error(route):
    random = np.random.default_rng(2)
    firm, year, x = random.integers(30, size=400), random.integers(9, size=400), random.random(400)
    data = {"firm": firm, "year": year, "x": x, "y": 0.1 * x + 100 * np.sin(firm) + np.sqrt(year)}
    fit = xlreg.fit("y ~ x | firm + year", data)
    assert (fit.coef[0], fit.se[0], fit.r2) == (pytest.approx(0.1), 0, 1)


def test_a_long_chain_is_solved_and_an_unconverged_result_is_refused(monkeypatch):
    random = np.random.default_rng(3)
    worker = np.arange(8000) // 4
    codes = [worker, worker + np.arange(8000) % 2]
    noise = random.normal(size=8000)
    # Each worker has two rows in each of two firms. Only the contrast within a pair is left.
    pairs = noise.reshape(-1, 2, 2)
    expected = (pairs - pairs.mean(axis=1, keepdims=True)).ravel()
    column = noise + np.cumsum(random.normal(size=2001))[codes[1]]
    FixedEffects(codes).remove(left := column.copy())
    assert_allclose(left, expected, atol=1e-9)

    monkeypatch.setattr(reduced, "MOST_FACTOR_CELLS", 0)
    monkeypatch.setattr(reduced, "MOST_STEPS", 200)
    with pytest.raises(XlregError, match="too weakly connected"):
        FixedEffects(codes).remove(column)


def test_very_unequal_weights_keep_their_digits(route):
    random = np.random.default_rng(4)
    codes = [compact(random.integers(size, size=300)) for size in (25, 12)]
    weights, column = 10 ** random.uniform(0, 9, 300), random.normal(size=300)
    matrix = dummies(codes)[:, :-1] * np.sqrt(weights)[:, None]
    values = np.linalg.lstsq(matrix, column * np.sqrt(weights))[0]
    FixedEffects(codes, weights).remove(left := column.copy())
    assert_allclose(left, column - dummies(codes)[:, :-1] @ values, atol=1e-9)


def test_the_rank_of_three_pairwise_effects():
    exporter, importer, year = np.indices((20, 20, 30)).reshape(3, -1)
    codes = [exporter * 20 + importer, exporter * 30 + year, importer * 30 + year]
    assert FixedEffects(codes).rank == 20 * 20 * 30 - 19 * 19 * 29


def test_age_period_and_cohort_beside_a_long_chain():
    random = np.random.default_rng(5)
    worker, year = np.divmod(np.arange(30_000), 10)
    codes = [worker, worker + random.integers(2, size=30_000), year]
    effects = FixedEffects([*codes, year + worker % 7])
    assert effects.rank == FixedEffects(codes).rank + 16 - 2  # less a constant and a trend
    column = np.sum([random.normal(size=own.max() + 1)[own] for own in effects.codes], axis=0)
    effects.remove(column)
    assert abs(column).max() < 1e-9


def test_dropping_a_singleton_may_strand_others():
    worker = np.array([0, 1, 1, 2, 2, 3, 3, 4, 4])
    firm = np.array([0, 0, 1, 1, 2, 2, 3, 2, 3])
    assert without_singletons([worker, firm]).tolist() == [False] * 5 + [True] * 4


@pytest.mark.parametrize("linked", [False, True])
def test_one_row_in_thousands_joins_two_groups(linked):
    """The groups are first sought in a sample of the rows, which leaves out the second row."""
    rows = np.arange(4000)
    worker, firm = rows % 100, rows % 2 * 2 + rows // 2000
    firm[1] = 0 if linked else firm[1]
    dummies = np.hstack([np.eye(100)[worker], np.eye(4)[firm]])
    assert FixedEffects([worker, firm]).rank == np.linalg.matrix_rank(dummies) == 102 + linked
