"""udfs.bas, executed."""

from pathlib import Path

import pytest
from pyopenvba.interpreter import MISSING, VBAErrorValue

from tests.hosts.excel import samples
from tests.hosts.excel.macros import Excel, error, vba_array
from tests.hosts.excel.samples import SLOPE, X, Y, column
from xlreg.cells.read.values import ERROR_NUMBERS
from xlreg.functions import FUNCTIONS
from xlreg.functions.examples import SHEET
from xlreg.hosts.excel.vba import ENCODING, udfs_bas

SHIPPED = Path(__file__).parents[3] / "udfs.bas"
SHEET_HEIGHT = 1_048_576


@pytest.fixture
def excel(excel):
    excel.fill("A1", list(zip(Y, X, strict=True)))
    return excel


def test_the_shipped_file_is_not_stale():
    assert SHIPPED.read_bytes() == udfs_bas(), "run python -m tools.generate"


@pytest.fixture(scope="module")
def workbook_with_udfs_bas():
    """The shipped file alone, beside any function named XLPy, as with xlwings' add-in."""
    xlwings = "Function XLPy()\nSet XLPy = Outside\nEnd Function"
    excel = Excel({"udfs": SHIPPED.read_text(ENCODING), "xlwings": xlwings})
    excel.fill("A1", SHEET)
    return excel


@pytest.mark.parametrize("name", FUNCTIONS)
def test_every_function(workbook_with_udfs_bas, name):
    arguments = samples.example_in(workbook_with_udfs_bas, FUNCTIONS[name])
    assert workbook_with_udfs_bas.call(name, *arguments) == samples.shown_by_example(
        FUNCTIONS[name]
    )


def test_a_number_a_row_and_a_table(excel):
    y, x = excel.range("A1:A8"), excel.range("B1:B8")
    assert excel.call("OLS_SLOPE", y, x) == SLOPE
    assert excel.call("OLS_CI", y, x) == samples.INTERVAL
    assert excel.call("OLS_TABLE", y, x)[2][1:3] == (SLOPE, samples.SE)


def test_an_omitted_argument_keeps_later_ones_in_place(excel):
    y, x = excel.range("A1:A8"), excel.range("B1:B8")
    slope = excel.call("OLS_SLOPE", y, x, MISSING, "intercept=false")
    assert slope == pytest.approx(2.00294117647, rel=1e-11)


def test_a_zero_may_hold_the_place_before_an_empty_cell(excel):
    y, x = excel.range("A1:A8"), excel.range("B1:B8")
    assert excel.call("OLS_SLOPE", y, x, 0, excel.range("H20")) == SLOPE
    assert excel.call("OLS_SLOPE", y, x, 0) == error("#VALUE!")


def test_currency_and_dates_arrive_as_the_stored_doubles(excel):
    excel.fill("A1", [[1.23456789, 46000.123456789]])
    excel.range("A1").vba_set("NumberFormat", "$#,##0.00")
    excel.range("B1").vba_set("NumberFormat", "yyyy-mm-dd")
    assert float(excel.range("A1").vba_get("Value")) == 1.2346
    excel.call("OLS_SLOPE", excel.range("A1:A8"), excel.range("B1:B8"))
    y, x = excel.bridge.arguments[:2]
    assert (y[0], x[0]) == ((1.23456789,), (46000.123456789,))


@pytest.mark.parametrize("third", [None, VBAErrorValue(2042)])
def test_a_blank_or_na_drops_its_row(excel, third):
    excel.fill("A3", [[third]])
    y, x = excel.range("A1:A8"), excel.range("B1:B8")
    assert excel.call("OLS_SLOPE", y, x) == samples.SLOPE_WITHOUT_THIRD_ROW
    assert excel.call("OLS_FITTED", y, x)[2] == (error("#N/A"),)


@pytest.mark.parametrize("text", [text for text in ERROR_NUMBERS if text != "#N/A"])
def test_an_error_in_the_data_comes_back_as_that_error_value(excel, text):
    y = vba_array(column([VBAErrorValue(ERROR_NUMBERS[text]), *Y[1:]]))
    assert excel.call("OLS_SLOPE", y, excel.range("B1:B8")) == error(text)
    assert excel.call("OLS_TABLE", y, excel.range("B1:B8"))[0] == error(text)


def test_an_error_inside_a_table_is_an_error_value(excel):
    excel.fill("C1", column(X))
    table = excel.call("OLS_TABLE", excel.range("A1:A8"), excel.range("B1:C8"))
    assert [row[1] for row in table] == ["Coefficient", samples.INTERCEPT, SLOPE, error("#N/A")]


def test_several_areas_are_refused(excel):
    y, x = excel.range("A1:A4"), excel.range("B1:B4,B6:B8")
    reason = "Argument 2 has several areas; select one block of cells."
    assert excel.call("OLS_SLOPE", y, x) == error("#VALUE!")
    assert excel.call("OLS_TABLE", y, x) == (error("#VALUE!"), reason)
    assert excel.call("OLS_CHECK", y, x) == reason
    assert excel.bridge.arguments is None


def heights_sent(excel):
    return [len(cells) for cells in excel.bridge.arguments if isinstance(cells, tuple)]


def test_whole_columns_cost_their_filled_rows(excel):
    excel.fill("F500", [["something else on the sheet"]])
    assert excel.call("OLS_SLOPE", excel.range("A:A"), excel.range("B:B")) == SLOPE
    assert heights_sent(excel) == [8, 8]


def test_whole_columns_stay_aligned(excel):
    excel.fill("D4", column(Y))
    excel.fill("E2", column([-1.0, 0.0, *X, 9.0]))
    excel.range("9:12").vba_set("Hidden", True)
    assert excel.call("OLS_SLOPE", excel.range("D:D"), excel.range("E:E")) == SLOPE
    assert heights_sent(excel) == [12, 12]


def test_columns_that_run_to_the_foot_of_the_sheet(excel):
    excel.fill("D3", list(zip(Y, X, strict=True)))
    y, x = excel.range(f"D3:D{SHEET_HEIGHT}"), excel.range(f"E3:E{SHEET_HEIGHT}")
    assert excel.call("OLS_SLOPE", y, x) == SLOPE
    assert heights_sent(excel) == [8, 8]
    assert excel.call("OLS_SLOPE", y, excel.range("E:E")) == error("#VALUE!")


def test_a_whole_column_never_lines_up_with_a_short_range(excel):
    excel.fill("D3", column(X))
    assert excel.call("OLS_SLOPE", excel.range("A:A"), excel.range("D3:D10")) == error("#VALUE!")


def test_empty_whole_columns_are_an_error(excel):
    result = excel.call("OLS_SLOPE", excel.range("D:D"), excel.range("E:E"))
    assert result in (error("#NUM!"), error("#VALUE!"))
    assert heights_sent(excel) == [2, 2]


def computed_column(top, below):
    """What Excel passes for an expression over a whole column."""
    computed = vba_array(column(top))
    computed.bounds[0] = (1, SHEET_HEIGHT)
    computed.items += [below] * (SHEET_HEIGHT - len(top))
    return computed


def test_a_computed_whole_column_is_clipped_with_the_others(excel):
    mask = computed_column([row != 3 for row in range(1, 9)], False)
    slope = excel.call("OLS_SLOPE", excel.range("A:A"), excel.range("B:B"), MISSING, MISSING, mask)
    assert slope == samples.SLOPE_WITHOUT_THIRD_ROW
    assert heights_sent(excel) == [8, 8, 8]


def test_a_short_column_elsewhere_does_not_cut_computed_data(excel):
    excel.fill("D1", column([1.0, 2.0]))
    given = [computed_column(Y, ""), computed_column(X, ""), excel.range("D:D")]
    assert excel.run("SpareRows", vba_array(given, first=0)) == 0
