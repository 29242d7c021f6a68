"""Wherever a call stands, it is adjusted, or else it stops."""

import re
import zipfile

import pytest
from openpyxl import Workbook
from openpyxl.formatting.rule import FormulaRule
from openpyxl.styles import Font
from openpyxl.worksheet.datavalidation import DataValidation
from openpyxl.worksheet.formula import ArrayFormula

from tests.hosts.libreoffice.answers import WITHOUT_THIRD
from tests.office import Office

# Each gives 0.04724, without the third row; with it, the standard error would be 0.04332.
FILTERED = [
    'OLS_SE($A$1:$A$8,$B$1:$B$8,,,$C$1:$C$8="EU")',
    '[1]!OLS_SE($A$1:$A$8,$B$1:$B$8,,,$C$1:$C$8="EU")',
    "OLS_SE($D$1:$D$8,$B$1:$B$8)",
]


@pytest.fixture
def sheet(book):
    """The data, and in column D the y of the EU's rows and FALSE."""
    sheet = Workbook().active
    for y, x, region in book.read("A1:C8"):
        sheet.append([y, x, region, region == "EU" and y])
    return sheet


def saved(sheet, folder):
    sheet.parent.save(path := folder / "book.xlsx")
    return path


@pytest.mark.parametrize("call", FILTERED)
def test_a_conditional_format(sheet, tmp_path, call):
    sheet["F2"], sheet["F3"] = 0.047, 0.048
    sheet.conditional_formatting.add(
        "F2:F3", FormulaRule([f"{call}>F2"], font=Font(color="123456"))
    )
    with (
        Office(extension=True) as unused_so_far,
        unused_so_far.open(saved(sheet, tmp_path)) as opened,
    ):
        assert not opened.is_modified()
        opened.save(page := tmp_path / "page.html")
    assert re.findall(r'color="#123456">([\d.]+)', page.read_text()) == ["0.047"]


@pytest.mark.parametrize("call", FILTERED)
def test_a_validation(calc, sheet, tmp_path, call):
    sheet["F2"], sheet["F3"] = 0.047, 0.048
    sheet["G1"] = "=OLS_SLOPE(A1:A8,B1:B8)"
    rule = DataValidation("custom", f"{call}>F2", sqref="F2:F3", showErrorMessage=True)
    sheet.add_data_validation(rule)
    with calc.open(saved(sheet, tmp_path)) as opened:
        assert opened.invalid_cells() == 1
        opened.save(path := tmp_path / "again.xlsx")
    assert "XLREG" not in zipfile.ZipFile(path).read("xl/worksheets/sheet1.xml").decode().upper()


@pytest.mark.parametrize("y", ["D1:D8", 'IF(C1:C8="EU",A1:A8,FALSE)', "OFFSET(D1,0,0,8)"])
def test_a_locked_array_formula_stops_until_its_sheet_is_unprotected(calc, sheet, tmp_path, y):
    sheet["F1"] = ArrayFormula("F1:G1", f"=OLS_SE({y},B1:B8)")
    sheet.protection.password = "secret"
    with calc.open(saved(sheet, tmp_path)) as opened, calc.open() as other:
        code, reason = opened.read("F1:G1")[0]
        assert code == "#VALUE!"
        assert "the formula in Sheet.F1" in reason and "unprotect its sheet" in reason
        other.write("A1", "=OLS_SE({1;3;5},{1;2;3})")
        assert other.read("A1") == 0
        opened.unprotect("secret")
        assert opened.read("F1") == WITHOUT_THIRD


def test_a_bar_above_the_sheet_shows_while_a_function_is_stopped(sheet, tmp_path):
    sheet["F1"] = ArrayFormula("F1", "=OLS_SE(D1:D8,B1:B8)")
    sheet.protection.password = "secret"
    with (
        Office(extension=True, dialogs=True) as office,
        office.open(saved(sheet, tmp_path)) as book,
    ):
        assert book.infobar()
        book.unprotect("secret")
        assert not book.infobar()


@pytest.mark.parametrize(
    ("reader", "expected"),
    [("=Sheet!G8", "Reject H0"), ('=IF(Sheet!G8="Reject H0","yes","no")', "#N/A")],
)
@pytest.mark.parametrize("is_apart", [False, True])
def test_a_locked_table_stops_only_if_its_text_is_compared(
    calc, sheet, tmp_path, reader, expected, is_apart
):
    sheet["F1"] = ArrayFormula("F1:G8", "=OLS_TEST_FROM_SE(1,0.2)")
    sheet["H1"] = ArrayFormula("H1", '=OLS_SE(A1:A8,B1:B8,,,C1:C8="EU")')
    sheet.protection.password = "secret"
    home = sheet.parent.create_sheet("Other") if is_apart else sheet
    home["J1"] = reader
    with calc.open(saved(sheet, tmp_path)) as opened:
        assert opened.read("H1") == WITHOUT_THIRD
        assert opened.read(f"{home.title}!J1") == expected
