"""A FALSE that Calc holds or shows as 0 is missing, as in Excel, or else the call stops."""

import pytest
from openpyxl import Workbook
from pytest import approx

from tests.hosts.libreoffice.answers import THIRD_IS_ZERO, WITHOUT_THIRD


def fill(book, formula, column="D"):
    """As a user does. The cells take the first one's format, so FALSE shows as 0."""
    book.type(f"{column}1", formula)
    book.command(f"{column}1", "AutoFill", {"EndCell": f"{column}8"})


@pytest.mark.parametrize(
    "helper",
    [
        '=IF(C1="EU",A1)',
        '=IF(C1="EU",A1,FALSE())',
        '=IF(C1="US",FALSE(),Sheet1!$A1)',
        '=IF(B1>0,IF(OR(C1="EU",C1=");"),A1),"")',
        '=IFERROR(IF(C1="EU",A1),NA())',
    ],
)
def test_a_false_that_shows_as_0_is_missing(book, helper):
    book.write("E1", "=OLS_SE(D1:D8,B1:B8)")
    fill(book, helper)
    assert book.read("E1") == WITHOUT_THIRD


def test_a_false_that_appears_later_or_is_copied(book):
    book.write("C3", "EU")
    fill(book, '=IF(C1="EU",A1)')
    fill(book, "=D1", "E")
    book.write("F1", "=OLS_SE(E1:E8,B1:B8)")
    book.write("C3", "US")
    assert book.read("F1") == WITHOUT_THIRD


def test_excels_false_in_cells_with_a_number_format(calc, book, tmp_path):
    sheet = Workbook().active
    for row, (y, x, region) in enumerate(book.read("A1:C8"), 1):
        sheet.append([y, x, region, f'=IF(C{row}="EU",A{row},FALSE)', region == "EU" and y])
        sheet[f"D{row}"].number_format = sheet[f"E{row}"].number_format = "0.00"
    sheet["F1"], sheet["F2"] = "=OLS_SE(D1:D8,B1:B8)", "=OLS_SE(E1:E8,B1:B8)"
    sheet.parent.save(path := tmp_path / "formatted.xlsx")
    with calc.open(path) as opened:
        assert opened.read("F1:F2") == [[WITHOUT_THIRD]] * 2


@pytest.mark.parametrize(
    "y",
    [
        "OFFSET(D1,0,0,8)",
        'INDIRECT("D1:D8")',
        "INDEX(A1:D8,0,4)",
        "D1:INDEX(D1:D99,8)",
        "growing",
        "IF(B1:B8>0,D1:D8)",
        "FILTER(D1:D8,B1:B8>0)",
    ],
)
def test_a_false_comes_through_functions_that_hand_cells_on(calc, book, tmp_path, y):
    book.define("growing", "OFFSET($Sheet1.$D$1;0;0;COUNT($Sheet1.$B$1:$B$99))")
    book.write("E1", f"=OLS_SE({y},B1:B8)")
    fill(book, '=IF(C1="EU",A1)')
    assert book.read("E1") == WITHOUT_THIRD
    book.save(path := tmp_path / "saved.xlsx")
    with calc.open(path) as reopened:
        reopened.recalculate()
        assert reopened.read("E1") == WITHOUT_THIRD
        assert reopened.formula("E1").count("XLREG_RANGE") == 1


@pytest.mark.parametrize(
    ("helper", "y"),
    [
        ('=IF(C1="EU",A1*1)', "D1:D8"),
        ("=A1", 'IF(C1:C8="EU",D1:D8,FALSE)'),  # which Calc stores with a 0
    ],
)
def test_a_0_that_may_be_false_stops_the_call(book, helper, y):
    fill(book, helper)
    book.write("E1", f"=OLS_SE({y},B1:B8)")
    book.write_array("F1:G1", f"=OLS_CI({y},B1:B8)")
    number, code, reason = book.read("E1:G1")[0]
    assert number == code == "#VALUE!"
    assert reason.startswith("y, row 3: Calc cannot tell whether this IF gave 0 or FALSE")


@pytest.mark.parametrize(
    ("helper", "formula", "expected"),
    [
        ('=IF(C1="EU",A1,"")', "=OLS_SE(D1:D8,B1:B8)", WITHOUT_THIRD),
        ('=IF(C1="EU",A1,0)', "=OLS_SE(D1:D8,B1:B8)", THIRD_IS_ZERO),
        ('=(C1="EU")*A1', "=OLS_SE(D1:D8,B1:B8)", THIRD_IS_ZERO),
        ('=IF(C1="EU",A1)+IF(B1<0,A1)', "=OLS_SE(D1:D8,B1:B8)", THIRD_IS_ZERO),
        ('=IF(C1="EU",B1/B1)', "=OLS_SE(A1:A8,B1:B8,,,D1:D8)", WITHOUT_THIRD),
        ("=1", '=OLS_SE(A1:A8,B1:B8,,,IF(C1:C8="EU",D1:D8,0))', WITHOUT_THIRD),
        ("=IF(B1>4,1)", "=OLS_SLOPE(A1:A8,D1:D8)", approx(13.05 - 5)),
    ],
)
def test_a_0_that_is_not_in_doubt_or_makes_no_difference(book, helper, formula, expected):
    fill(book, helper)
    book.write("E1", formula)
    assert book.read("E1") == expected
