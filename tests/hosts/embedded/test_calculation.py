"""Formulas as workbooks hold them, calculated by the embedded engine."""

import datetime
import math
import re

import numpy as np
import pytest
import xlsxwriter
from pytest import approx

from tests.hosts.embedded.books import (
    LOWER,
    SE,
    SLOPE,
    UPPER,
    X,
    Y,
    new_book,
    outcome_of,
    result_of,
    with_part,
)
from xlreg.functions import FUNCTIONS
from xlreg.functions.examples import SHEET, example_arguments
from xlreg.hosts.embedded import calculate


@pytest.fixture
def path(tmp_path):
    return tmp_path / "book.xlsx"


def test_every_function_gives_what_a_direct_call_gives(path):
    with xlsxwriter.Workbook(path) as book:
        for name, function in FUNCTIONS.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(SHEET):
                sheet.write_row(number, 0, row)
            sheet.write_dynamic_array_formula("AA1", f"={name}({function.example})")
    outcomes = calculate(path).outcomes
    for outcome, function in zip(outcomes, FUNCTIONS.values(), strict=True):
        expected = function(*example_arguments(function))
        assert outcome.stored == (expected if isinstance(expected, list) else [[expected]])


@pytest.mark.parametrize(
    "formula",
    [
        "=OLS_SLOPE(A2:A9,B2:B9)",
        "=ols_slope(Data!$A$1:$A$9, 'Data'!B1:B9)",
        "=OLS_SLOPE(A:A,B:B)",
        "=OLS_SLOPE(A2:A1048576,B2:B1048576,,,C2:C1048576=0)",
        "=OLS_SLOPE(A2:A200000,B2:B200000,,,C2:C200000=0)",
        '=OLS_SLOPE(A1:A999,B1:B999,,"dist=z")',
        '=OLS_SLOPE("y ~ x",A:B)',
        "=OLS_SLOPE(TRANSPOSE(A2:A9),{1,2,3,4,5,6,7,8})",
        "=OLS_SLOPE(A2:INDEX(A:A,9),ROW(A2:A9))",
        "=OLS_SLOPE(A2:INDEX(Data!A:A,9),B2:B9)",
        "=INDEX(OLS_TABLE(A:A,B:B),3,2)",
        "=INDEX(OLS_TABLE( (A:A), (B:B)), (3), (2))",
        '=OLS_SLOPE(A2:A9,TRANSPOSE(TRANSPOSE(IFNA(B2:B9,""))))',
        "=OLS_SLOPE(A2:A9,IF(B2:B9>0,B2:B9,FALSE()))",
        "=OLS_SLOPE(_xlfn._xlws.FILTER(A:A,ISNUMBER(B:B)),_xlfn._xlws.FILTER(B:B,ISNUMBER(B:B)))",
        "=_xlfn.LET(_xlpm.y,A:A,_xlpm.m,C:C=0,OLS_SLOPE(_xlpm.y,B:B,,,_xlpm.m))",
        "=SLOPE(A:A,B:B)",
        "=[1]!OLS_SLOPE(A2:A9,B2:B9)",
        "='C:\\Add-ins\\xlreg.xlam'!OLS_SLOPE(A2:A9,B2:B9)",
        "=_xludf.OLS_SLOPE(A2:A9,B2:B9)",
    ],
)
def test_ways_to_write_one_fit(formula):
    assert result_of(formula) == approx([SLOPE])


def test_a_transformed_range_as_an_argument():
    expected = np.polyfit(np.log(X), np.log(Y), 1)[0]
    assert result_of("=OLS_SLOPE(LN(A2:A9),LN(B2:B9))") == approx([expected])


def test_whole_columns_get_one_height(path):
    with new_book(path) as (book, fit):
        data = book.get_worksheet_by_name("Data")
        data.write_column("C1", ["note", None, "skip"])  # shorter than the data
        data.write("B12", 9)  # longer
        fit.write("A1", '=OLS_SLOPE(Data!A:A,Data!B:B,,,Data!C:C<>"skip")')
    expected = np.polyfit(np.delete(X, 1), np.delete(Y, 1), 1)[0]
    assert calculate(path).values["Fit", "A1"] == approx(expected)


def test_results_feed_other_formulas_in_any_order(path):
    with new_book(path) as (_, fit):
        fit.write("A1", "=OLS_R2(E:E,F:F)")
        fit.write("A2", "=SUM(_xlfn.ANCHORARRAY(E1))")
        fit.write("A3", "=OFFSET(A1,7,4)")
        fit.write("A4", "=F8")
        fit.write_dynamic_array_formula("E1", "=OLS_FITTED(Data!A2:A9,Data!B2:B9)")
        fit.write_dynamic_array_formula("F1", "=Data!B2:B9")
    values = calculate(path).values
    last_fitted = np.polyval(np.polyfit(X, Y, 1), 8)
    assert [values["Fit", f"A{row}"] for row in (1, 2, 3, 4)] == approx([1, sum(Y), last_fitted, 8])


def test_a_long_result_spills(path):
    with new_book(path) as (_, fit):
        fit.write_dynamic_array_formula(
            "A1", "=OLS_PREDICT(Data!A:A,Data!B:B,_xlfn.SEQUENCE(30000))"
        )
        fit.write_row("B1", ["=COUNT(A:A)", "=ROWS(A1#)", '=OLS_STAT(A:A,SQRT(A:A),"n")'])
        fit.write_dynamic_array_formula("F1", "=_xlfn.SEQUENCE(6000,2)")
        fit.write("G99", "in the way")
    calculation = calculate(path)
    values = calculation.values
    assert [values["Fit", cell] for cell in ("B1", "C1", "D1")] == [30_000] * 3
    assert values["Fit", "F1"] == "#SPILL!"
    assert values["Fit", "A30000"] == approx(np.polyval(np.polyfit(X, Y, 1), 30_000))


def test_defined_names(path):
    with new_book(path) as (book, fit):
        book.define_name("ys", "=Data!$A$2:$A$9")
        book.define_name("growing", "=OFFSET(Data!$B$2,0,0,COUNT(Data!$B:$B),1)")
        book.define_name("doubled", "=growing*2")
        book.define_name("level", "=0.5")
        book.define_name("Fit!level", "=0.95")
        fit.write("A1", "=OLS_SLOPE(YS,growing)")
        fit.write("A2", "=OLS_SE(ys,doubled)")
        fit.write_dynamic_array_formula("A3", "=OLS_CI(ys,growing,level)")
    assert list(calculate(path).values.values()) == approx([SLOPE, SE / 2, LOWER, UPPER])


def test_excel_tables(path):
    columns = [{"header": "y", "total_function": "sum"}, {"header": "x [#]"}]
    columns.append({"header": "twice", "formula": "=2*Sales[@y]"})
    formulas = [
        "=OLS_SLOPE(Sales[y],Sales[x '['#']])",
        "=OLS_SLOPE(Sales[[#Headers],[#Data],[y]],Sales[[#Headers],[#Data],[twice]])",
        "=OLS_SLOPE(INDEX(Sales,0,3),INDEX(sales[[y]:[twice]],0,2))",
        "=Sales[[#Totals],[y]]",
        "=ROWS(Sales[#All])",
    ]
    with new_book(path) as (book, fit):
        table = {"name": "Sales", "columns": columns, "total_row": True}
        book.add_worksheet("My sales").add_table(
            "B2:D11", table | {"data": list(zip(Y, X, strict=True))}
        )
        fit.write_column("A1", formulas)
    calculation = calculate(path)
    assert not calculation.failures
    found = [calculation.values["Fit", f"A{row}"] for row in range(1, 6)]
    assert found == approx([SLOPE, 0.5, 2 * SLOPE, sum(Y), 10])


def test_dates_are_their_stored_numbers(path):
    with new_book(path) as (book, fit):
        days = [datetime.date(2024, 1, day) for day in X]
        fit.write_column("A1", days, book.add_format({"num_format": "yyyy-mm-dd"}))
        fit.write("B1", "=OLS_SLOPE(Data!A2:A9,A1:A8)")
        fit.write("B2", "=A1+1")
    assert list(calculate(path).values.values()) == approx([SLOPE, 45293])


def test_a_filled_down_formula_that_is_stored_once(path):
    with new_book(path) as (_, fit):
        fit.write_column("A1", ["=1", "=2", "=3"])

    def share(xml):
        master = b'<f t="shared" ref="A1:A3" si="0">LN(Data!B2)+Data!$B$3</f>'
        return re.sub(rb"<f>\d</f>", b'<f t="shared" si="0"/>', xml.replace(b"<f>1</f>", master))

    calculation = calculate(with_part(path.read_bytes(), "xl/worksheets/sheet2.xml", share))
    assert list(calculation.values.values()) == approx([2 + math.log(x) for x in (1, 2, 3)])
    assert calculation.outcomes[2].text == "=LN(Data!B4)+Data!$B$3"


def test_errors_pass_in_and_out_with_their_reason():
    assert result_of("=OLS_SLOPE(1/(B2:B9-3),B2:B9)") == ["#DIV/0!"]
    assert result_of("=OLS_SLOPE(IF(B2:B9=3,NA(),A2:A9),B2:B9)") == approx([2])
    assert result_of('=IFERROR(OLS_SLOPE(A2:A9,B2:B8),"no fit")') == ["no fit"]
    outcome = outcome_of("=OLS_SLOPE(A2:A9,B2:B8)")
    assert outcome.result == [["#VALUE!"]] and "7 rows" in outcome.reasons[0]


@pytest.mark.parametrize(
    ("formula", "cause"),
    [
        ("=IFERROR(NOTHING(1),0)", "no function NOTHING"),
        ("=OLS_SLOP(A2:A9,B2:B9)", "is OLS_SLOPE meant"),
        ("=IFERROR(nameless,0)", "no name or table nameless"),
        ("=[1]Prices!A1", "another workbook"),
        ("=IFERROR(MATCH(5,{3,9,1}),0)", "declines MATCH for .* unsorted"),
        ("=1+", "cannot read"),
        ("=K20+1", "circular"),
        ("=IFERROR(SUM(Data:Fit!A2),0)", "several sheets"),
        ("=IFERROR(SUM(A2:B3 A2:A9),0)", "joins or intersects"),
        ("=IFERROR(SUM((A2:A3,B2:B3)),0)", "joins or intersects"),
        ("=" + "(" * 3000 + "1" + ")" * 3000, "nested|cannot read"),
    ],
)
def test_what_the_engine_cannot_calculate_is_named(formula, cause):
    outcome = outcome_of(formula)
    assert re.search(cause, outcome.failure) and outcome.stored == []


def test_a_failure_reaches_all_that_depends_on_it_and_no_more(path):
    with new_book(path) as (book, fit):
        book.define_name("loop", "=loop+1")
        fit.write_array_formula("A1:A2", "{=NOTHING()}")
        fit.write_column("B1", ["=IFERROR(A2,0)", "=B1+1", "=COUNT(A:A)", "=loop"])
        fit.write_column("C1", ['=IFERROR(INDIRECT("A2"),0)', "=COUNT(OFFSET(Fit!E1,0,-4,2))"])
        fit.write("C3", '=INDIRECT("B2")')
        fit.write("E8", "=7+IFERROR(OFFSET(F1,-1,0),1)")
        fit.write("D1", "=Data!A2:A9*2")  # Excel would take the row of the cell itself
        fit.write("E9", "=OLS_SLOPE(Data!A:A,Data!B:B)")
    calculation = calculate(path)
    assert calculation.values == approx({("Fit", "E8"): 8, ("Fit", "E9"): SLOPE})
    failures = {outcome.address: outcome.failure for outcome in calculation.failures}
    assert failures["Fit!B2"] == "it depends on Fit!B1"


def in_an_ordinary_cell(path, formula):
    with new_book(path) as (book, fit):
        book.define_name("x", "=Data!$B$2:$B$9")
        book.define_name("y", "=Data!$A$2:$A$9")
        book.define_name("late", "=IF(x>6,y,0)")
        fit.write("A3", formula)
    return calculate(path).outcomes[0]


@pytest.mark.parametrize(
    "formula",
    [
        "=MAX(0,y-x)",
        "=SUM(Data!A2:A9*Data!B2:B9)",
        "=IF(AND(x>1,y>3),1,0)",
        "=y-OLS_SLOPE(y,x)*x",
        "=IF(OLS_SLOPE(y,x)>0,y,0)",
        "=IFERROR(SUM(LN(x)),0)",
        "=SUM(ROW(x))",
        "=SUM(OFFSET(Data!A2,0,0,8)*2)",
        "=SUM(COUNTIF(x,x))",
        "=SUMPRODUCT(IF(x>1,y,0))",
    ],
)
def test_an_ordinary_cell_is_refused_a_range_that_excel_would_cut_down(path, formula):
    assert "not an array formula" in in_an_ordinary_cell(path, formula).failure


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("=SUMPRODUCT((y-FORECAST(x,y,x))^2)", 0.472857142857),
        ("=SLOPE(LN(y),x)", 0.271915538633),
        ("=OLS_SLOPE(LN(y),x)", 0.271915538633),
        ("=OLS_SLOPE(IF(x=3,NA(),y),x)", 2),
        ("=SUM(OLS_FITTED(y,x)*2)", 144.4),
        ("=SUM({1,2}*2)", 6),
        ("=INDEX(y,3)*2", 12.4),
        ("=SUM(IF(Data!B2>0,y,x))", 72.2),
        ("=SUM(late)", 30.2),
    ],
)
def test_an_ordinary_cell_keeps_whole_ranges_where_excel_does(path, formula, expected):
    assert in_an_ordinary_cell(path, formula).stored == [[approx(expected)]]


def test_dates_that_count_from_1904_are_refused_where_it_matters(path):
    refused = ["=YEAR(A1)", "=A1-DATE(2024,1,1)", '=TEXT(A1,"yyyy")', '=COUNTIF(A1,">1/1/2024")']
    with xlsxwriter.Workbook(path, {"date_1904": True}) as book:
        sheet = book.add_worksheet("Fit")
        days = [datetime.date(2024, 1, day) for day in X]
        sheet.write_column("A1", days, book.add_format({"num_format": "yyyy-mm-dd"}))
        sheet.write_column("B1", Y)
        sheet.write_column("C1", [*refused, "=A1+1", "=OLS_SLOPE(B1:B8,A1:A8)"])
    calculation = calculate(path)
    assert [each.text for each in calculation.failures] == refused
    assert list(calculation.values.values()) == approx([45293 - 1462, SLOPE])


@pytest.mark.parametrize(("hidden", "expected"), [(False, 72.2), (True, 66)])
def test_subtotals_never_count_hidden_rows_or_each_other(path, hidden, expected):
    with new_book(path) as (book, _):
        data = book.get_worksheet_by_name("Data")
        data.set_row(3, options={"hidden": hidden})
        data.write_column("A10", ["=SUBTOTAL(109,A2:A9)", "=SUBTOTAL(109,A2:A10)"])
    assert list(calculate(path).values.values()) == approx([expected] * 2)


def test_a_fit_of_the_rows_that_a_filter_shows(path):
    visible = "SUBTOTAL(103,OFFSET(Data!A2,ROW(Data!A2:A9)-ROW(Data!A2),0))"
    with new_book(path) as (book, fit):
        data = book.get_worksheet_by_name("Data")
        data.autofilter("A1:C9")
        data.filter_column("B", "x > 2")
        for row in (1, 2):
            data.set_row(row, options={"hidden": True})
        data.write_column("C2", [f"=SUBTOTAL(3,A{row})>0" for row in range(2, 10)])
        fit.write("A1", "=OLS_SLOPE(Data!A2:A9,Data!B2:B9,,,Data!C2:C9)")
        fit.write("A2", f"=OLS_SLOPE(Data!A2:A9,Data!B2:B9,,,{visible}>0)")
    values = calculate(path).values
    assert [values["Fit", "A1"], values["Fit", "A2"]] == approx(
        [np.polyfit(X[2:], Y[2:], 1)[0]] * 2
    )


def test_a_chain_of_any_length_in_any_order(path):
    with new_book(path) as (_, fit):
        fit.write_column("A1", [f"=A{row + 1}+1" for row in range(1, 5001)])
    assert calculate(path).values["Fit", "A1"] == 5000


def test_a_failed_spill_of_unknown_size_reaches_those_who_read_below_it(path):
    with new_book(path) as (_, fit):
        fit.write_dynamic_array_formula("C1", "=NOTHING()")
        fit.write_column("A1", ["=SUM(C2:C9)", "=SUM(B2:B9)"])
    assert calculate(path).values == {("Fit", "A2"): 0}


def test_a_zero_may_hold_the_place_before_an_empty_cell():
    assert result_of("=OLS_SLOPE(A1:A9,B1:B9,0,H20)") == [approx(SLOPE)]
    assert result_of("=OLS_SLOPE(A1:A9,B1:B9,0)") == ["#VALUE!"]
