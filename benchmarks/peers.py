"""Each worksheet function's job, done from the same cells with numpy and statsmodels."""

from collections.abc import Callable
from typing import Any

import numpy as np
import statsmodels.api as sm
from statsmodels.regression.rolling import RollingOLS
from statsmodels.stats import diagnostic, stattools
from statsmodels.stats.outliers_influence import variance_inflation_factor

from xlreg import udfs

Cells = tuple[tuple[Any, ...], ...]


def arrays(y: Cells, x: Cells) -> tuple[np.ndarray, np.ndarray]:
    return np.array(y, float)[:, 0], sm.add_constant(np.array(x, float), has_constant="add")


def fitted(y: Cells, x: Cells) -> Any:
    return sm.OLS(*arrays(y, x), missing="drop").fit()


def logit(y: Cells, x: Cells) -> Any:
    return sm.Logit(*arrays(y, x), missing="drop").fit(disp=False)


def table(fit: Any) -> object:
    columns = [fit.params, fit.bse, fit.tvalues, fit.pvalues, fit.conf_int()]
    return np.column_stack(columns).tolist()


def anova(fit: Any) -> object:
    return fit.ess, fit.ssr, fit.centered_tss, fit.fvalue, fit.f_pvalue


def vif(fit: Any) -> object:
    x = fit.model.exog
    if x.shape[1] > 30:  # a regression for each column would take minutes
        return np.linalg.inv(np.corrcoef(x[:, 1:].T)).diagonal()
    return [variance_inflation_factor(x, j) for j in range(1, x.shape[1])]


def diagnostics(fit: Any) -> object:
    x, errors = fit.model.exog, fit.resid
    white = x if x.shape[1] < 22 else sm.add_constant(fit.fittedvalues)
    return [
        diagnostic.linear_reset(fit, use_f=True),
        diagnostic.het_breuschpagan(errors, x),
        diagnostic.het_white(errors, white),
        stattools.durbin_watson(errors),
        diagnostic.acorr_breusch_godfrey(fit, 1),
        stattools.jarque_bera(errors),
        fit.get_influence().cooks_distance[0].max(),
        vif(fit),
    ]


def influence(fit: Any) -> object:
    found = fit.get_influence()  # its studentized residuals refit once a row, so they are left out
    columns = [found.hat_matrix_diag, found.resid_studentized_internal, found.cooks_distance[0]]
    return np.column_stack([*columns, found.dffits_internal[0]]).tolist()


def by_group(y: Cells, x: Cells, groups: Cells) -> object:
    (response, design), codes = arrays(y, x), np.array(groups)[:, 0]
    masks = (codes == code for code in np.unique(codes))
    fits = (sm.OLS(response[rows], design[rows], missing="drop").fit() for rows in masks)
    return [(fit.params, fit.rsquared) for fit in fits]


def by_response(ys: Cells, x: Cells) -> object:
    design = sm.add_constant(np.array(x, float), has_constant="add")
    fits = (sm.OLS(y, design, missing="drop").fit() for y in np.array(ys, float).T)
    return [(fit.params, fit.rsquared) for fit in fits]


def rolling(y: Cells, x: Cells, window: int, least: int) -> object:
    model = RollingOLS(*arrays(y, x), window=window, min_nobs=least, expanding=True)
    return model.fit(params_only=True).params.tolist()


FROM_FIT: dict[str, Callable[[Any], object]] = {
    "OLS_SLOPE": lambda fit: fit.params[1:],
    "OLS_INTERCEPT": lambda fit: fit.params[0],
    "OLS_SE": lambda fit: fit.bse,
    "OLS_TSTAT": lambda fit: fit.tvalues,
    "OLS_PVALUE": lambda fit: fit.pvalues,
    "OLS_CI": lambda fit: fit.conf_int(),
    "ANOVA_TABLE": anova,
    "OLS_TABLE": table,
    "OLS_R2": lambda fit: fit.rsquared,
    "OLS_ADJ_R2": lambda fit: fit.rsquared_adj,
    "OLS_FITTED": lambda fit: fit.fittedvalues[:, None].tolist(),
    "OLS_RESID": lambda fit: fit.resid[:, None].tolist(),
    "OLS_SUMMARY": lambda fit: (table(fit), anova(fit), fit.rsquared_adj),
    "OLS_TEST": table,
    "OLS_VCOV": lambda fit: fit.cov_params().tolist(),
    "OLS_FTEST": lambda fit: (fit.fvalue, fit.f_pvalue),
    "OLS_DIAGNOSTICS": diagnostics,
    "OLS_VIF": vif,
    "OLS_INFLUENCE": influence,
    "OLS_VALIDATE": lambda fit: np.mean(fit.get_influence().resid_press ** 2),
    "ANOVA_TERMS": lambda fit: (fit.tvalues**2 * fit.scale, fit.pvalues),
    "OLS_EFFECTS": table,
}


def jobs(y: Cells, x: Cells, filled: int) -> dict[str, tuple[Callable, Callable | None]]:
    """For each function of data, our call and the peer's. `filled` rows hold the data."""
    width = len(x[0])
    new_x = tuple(row for row in x[:50] if None not in row)[:5]
    new_rows = sm.add_constant(np.array(new_x, float), has_constant="add")
    count = max(filled // max(50, 5 * width), 2)
    codes = tuple((float(i % count),) for i in range(len(y)))
    groups = codes[:filled] + ((None,),) * (len(y) - filled)
    ys = tuple(row * 5 for row in y)
    # Wide data gets only ten windows, or both sides would take minutes.
    window, least = (20, 10) if width < 10 else (filled - 9, filled - 9)
    names = [f"x{j}" for j in range(width)]
    whole = (("y", *names), *(a + b for a, b in zip(y, x, strict=True)))
    formulas = tuple(f"y ~ {'+'.join(names[:size])}" for size in (1, (width + 1) // 2, width))

    def compare() -> object:
        numbers = np.array(whole[1:], float)
        designs = (sm.add_constant(numbers[:, 1 : 1 + s]) for s in (1, (width + 1) // 2, width))
        return [table(sm.OLS(numbers[:, 0], d, missing="drop").fit()) for d in designs]

    def pair(name: str, peer: Callable | None, *cells: Any) -> tuple[str, tuple]:
        return name, (lambda: getattr(udfs, name)(*cells), peer)

    def predicted() -> Any:
        return fitted(y, x).get_prediction(new_rows)

    # Outcomes that no predictor separates. Wide data would leave too few rows to each term.
    d = tuple((None if cell is None else float(row % 3 == 0),) for row, (cell,) in enumerate(y))
    logits = [
        pair("LOGIT_TABLE", lambda: table(logit(d, x)), d, x),
        pair("LOGIT_PREDICT", lambda: logit(d, x).predict(new_rows), d, x, new_x),
        pair("LOGIT_STAT", lambda: logit(d, x).aic, d, x, "aic"),
    ]

    return dict(
        [
            *(pair(n, lambda f=f: f(fitted(y, x)), y, x) for n, f in FROM_FIT.items()),
            pair("OLS_STAT", lambda: fitted(y, x).aic, y, x, "aic"),
            pair("OLS_CHECK", None, y, x),
            pair("OLS_PREDICT", lambda: fitted(y, x).predict(new_rows), y, x, new_x),
            pair("OLS_PREDICT_CI", lambda: predicted().conf_int(obs=True), y, x, new_x),
            pair("OLS_COMPARE", compare, formulas, whole),
            pair("OLS_ROLLING", lambda: rolling(y, x, window, least), y, x, window, "coef", least),
            pair("OLS_BY", lambda: by_group(y, x, codes), y, x, groups),
            pair("OLS_MANY", lambda: by_response(ys, x), ys, x),
            pair("OLS_ESTIMATE", lambda: fitted(y, x).t_test("2*x1").conf_int(), y, x, "2*x1"),
            *(logits if width < 10 else []),
        ]
    )
