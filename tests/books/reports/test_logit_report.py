"""A logit's report, through each command. test_live.py has the live one."""

import json

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import xlreg
from tests.books.reports.made_up import columns, labelled, sheets
from tests.r_answers import ANSWERS, FOLDER
from xlreg.cli import main

LOANS, MODEL = FOLDER / "loans.csv", "default ~ debt + ln(income) + purpose"
R_TABLE = ANSWERS["recipe/default"].reshape(-1, 4)


def run(*arguments):
    result = CliRunner().invoke(main, list(map(str, arguments)))
    assert result.exit_code == 0, result.output
    return result.output


def test_the_report_shows_rs_figures(tmp_path):
    run("report", LOANS, MODEL, "--logit", "-o", tmp_path / "report.xlsx")
    book = sheets(tmp_path / "report.xlsx")
    summary = book["Summary"]
    assert summary[0][0] == "Logit of default = Yes"
    coefficients, odds = (row[1:] for row in summary if row[0] == "debt")
    assert coefficients[:4] == pytest.approx(R_TABLE[1])
    assert odds[0] == pytest.approx(np.exp(R_TABLE[1, 0]))
    assert f"a rise of 0.1 in debt goes with {np.exp(R_TABLE[1, 0] / 10):.2f} times" in str(summary)

    data = pd.DataFrame(columns(book["Data"])).dropna(subset="Outcome")
    assert data["Probability"][:4].tolist() == pytest.approx(ANSWERS["recipe/default/predicted"])
    tenths = data.groupby(pd.qcut(data["Probability"], 10))[["Probability", "Outcome"]].mean()
    points = columns(book["Chart points"])
    assert points["Predicted"][1:] == pytest.approx(tenths["Probability"].tolist())
    assert points["Observed"][1:] == pytest.approx(tenths["Outcome"].tolist())


def test_the_fit_command():
    figures = json.loads(run("fit", LOANS, MODEL, "--logit", "--json"))
    assert figures["z"] == pytest.approx(R_TABLE[:, 2])
    assert (figures["response"], figures["average_effect"][0]) == ("default = Yes", None)
    assert figures["auc"] == pytest.approx(ANSWERS["recipe/default/auc"][0])
    printed = run("fit", LOANS, MODEL, "--logit")
    assert "Odds ratio" in printed and "Pseudo R-squared" in printed


def test_a_batch(tmp_path):
    run("batch", LOANS, "--model", MODEL, "--by", "owner", "--logit", "--jobs", 1, "-o", tmp_path)
    index = sheets(tmp_path / "index.xlsx")["Index"]
    assert index[0][4:7] == ["Pseudo R-squared", "p-value of LR", "Intercept"]
    fit = xlreg.logit(MODEL, pd.read_csv(LOANS), where="owner = 1")
    assert labelled(index, "1")[3:6] == pytest.approx([fit.pseudo_r2, fit.lr_p, fit.coef[0]])
