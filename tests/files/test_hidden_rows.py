"""--rows visible is a filter, as --where is; and a model must fit only one sheet. Made-up data."""

import numpy as np
import openpyxl
import pytest
from pytest import approx

import xlreg
from tests.files.test_fit import fault, figures, line_through

X = np.array([3.0, 1, 4, 1.5, 5, 9, 2, 6, 5.5, 3.5, 8, 9.5])
Y = np.array([2.0, 7, 1, 8, 2.5, 8.5, 1.5, 8.25, 4, 5, 9, 0.5])
SHOWN = np.array([1, 1, 1, 0, 0, 1, 1, 1, 0, 1, 1, 1], bool)
CLIENTS = ["Ann", "Ann", "Bo", "Secret", "Secret", "Bo", "Ann", "Bo", "Secret", "Ann", "Bo", "Bo"]


def workbook(path, columns, sheets=("Data",), shown=SHOWN):
    book = openpyxl.Workbook()
    book.active.append(["Cover"])
    for sheet in map(book.create_sheet, sheets):
        for row in [list(columns), *zip(*columns.values(), strict=True)]:
            sheet.append(row)
        for row in np.flatnonzero(~shown):
            sheet.row_dimensions[row + 2].hidden = True
    book.save(path)
    return path


@pytest.fixture
def path(tmp_path):
    return workbook(tmp_path / "book.xlsx", {"y": Y, "x": X, "client": CLIENTS})


def test_a_lag_does_not_jump_hidden_rows(path):
    rows = SHOWN[1:]
    lagged = figures(path, "y ~ lag(x)", "--rows=visible")
    assert lagged["coef"] == line_through(X[:-1][rows], Y[1:][rows])
    trend = figures(path, "y ~ trend()", "--rows=visible")
    assert trend["coef"] == line_through(np.arange(1, 13)[SHOWN], Y[SHOWN])


def test_hidden_rows_give_what_where_gives(path):
    flags = "y ~ x", "--se=NW", "--lags=2"
    visible = figures(path, *flags, "--rows=visible", "--where=x > 1 or y < 0")
    filtered = figures(path, *flags, "--rows=all", "--where=x > 1 and client <> 'Secret'")
    assert visible["se"] == filtered["se"]
    assert figures(path, "y ~ .", "--rows=visible")["terms"] == ["Intercept", "x", "client[Bo]"]


def test_each_of_two_joined_files_has_its_hidden_rows(tmp_path):
    years = range(2001, 2013)
    first = workbook(tmp_path / "a.xlsx", {"Year": years, "y": Y})
    second = workbook(tmp_path / "b.xlsx", {"Year": years, "x": X}, shown=SHOWN[::-1])
    rows = (SHOWN & SHOWN[::-1])[1:]
    fit = figures(first, "y ~ lag(x)", "--rows=visible", f"--join={second}")
    assert fit["coef"] == line_through(X[:-1][rows], Y[1:][rows])


@pytest.mark.parametrize("live", [False, True])
@pytest.mark.parametrize("model", ["y ~ x + client", "y ~ lag(x)"])
def test_a_report_holds_no_more_of_the_hidden_rows_than_it_needs(path, tmp_path, model, live):
    report = xlreg.report(path, model, tmp_path / "report.xlsx", rows="visible", live=live)
    book = openpyxl.load_workbook(report, data_only=True)
    cells = [cell for sheet in book for row in sheet.values for cell in row]
    assert "Secret" not in cells
    assert (5.5 in cells) == ("lag" in model)
    assert approx(figures(path, model, "--rows=visible")["coef"][1]) in cells


def test_a_batch_has_no_report_for_a_hidden_group(path, tmp_path):
    outcomes = xlreg.batch(path, "y ~ x", tmp_path / "out", by="client", rows="visible", jobs=1)
    assert [(outcome.name, outcome.n) for outcome in outcomes] == [("Ann", 4), ("Bo", 5)]


def test_several_sheets_with_the_models_names_stop_the_fit(tmp_path):
    path = workbook(tmp_path / "book.xlsx", {"y": Y, "x": X}, ["2023", "2024"], shown=Y > 0)
    assert "sheets 2023 and 2024 of book.xlsx" in fault(path, "y ~ x")
    assert 'No column is named "z"' in fault(path, "y ~ z")
    assert figures(path, "y ~ x", "--sheet=2024")["coef"] == line_through(X, Y)
