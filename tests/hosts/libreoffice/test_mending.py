"""Formulas that Calc alone would refuse or misread mean what they mean in Excel."""

import re
import time

import pytest
from openpyxl import Workbook, load_workbook
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.worksheet.formula import ArrayFormula
from openpyxl.worksheet.table import Table
from pytest import approx

from tests.hosts.libreoffice.answers import ALL_ROWS, WITHOUT_THIRD
from tests.office import Office


@pytest.mark.parametrize(
    ("third_y", "expected"),
    [("=NA()", WITHOUT_THIRD), ("=1/0", "#DIV/0!"), ("=LN(-1)", "#VALUE!"), ("=nobody", "#NAME?")],
)
def test_an_error_cell_drops_its_row_or_is_returned(book, third_y, expected):
    book.write("E1", "=OLS_SE(A1:A8,B1:B8)")
    assert book.read("E1") == ALL_ROWS
    book.write("A3", third_y)
    assert book.read("E1") == expected
    book.write("A3", 6.2)
    assert book.read("E1") == ALL_ROWS


@pytest.mark.parametrize(
    "formula",
    [
        '=IFERROR(OLS_SE(A1:A8,B1:B8),"hidden")',
        "=OLS_SE( $A$1:$A$8 ,\n B1:B8 )",
        "=OLS_SE((A1:A8),B1:B8)",
        '=OLS_SE(IFNA((A1:A8)*1,""),B1:B8)',
        "=OLS_SE(A:A,B:B)",
        '=OLS_SE(A1:A8,B1:B8)*MATCH(C1,{"EU","UK"},0)',
        "=OLS_SE(B1:B8*0+IFNA(A1:A8,0),B1:B8,,,ISNUMBER(A1:A8))",
        "=OLS_SE(XLREG_RANGE(OFFSET(A1,0,0,8)),B1:B8)",
        "=OLS_SE(OFFSET(A1,0,0,8),B1:B8)",
        '=OLS_SE(INDIRECT("A1:A8"),INDEX(A1:C8,0,2))',
        "=OLS_SE(INDEX(A:A,ROW()):INDEX(A:A,8),OFFSET(B1:B8,ROW()-1,0))",
        "=OLS_SE(A1:A8*1,B1:B8)",
        "=OLS_SE(EXP(LN(A1:A8)),SEQUENCE(8))",
        "=OLS_SE(OLS_RESID(A1:A8,B1:B8),B1:B8)",
        "=LET(y,A1:A8,OLS_SE(y,B1:B8))",
    ],
)
def test_ways_to_write_a_range_that_holds_na(book, formula):
    book.write("A3", "=NA()")
    book.write("E1", formula)
    assert book.read("E1") == WITHOUT_THIRD


def test_a_table_formula_keeps_its_block(book):
    book.write_array("E1:F1", "=OLS_CI(A1:A8,B1:B8)")
    book.write("A3", "=NA()")
    assert book.read("E1:G1") == [[approx(1.87855847), approx(2.12144153), None]]


@pytest.mark.parametrize("cell", ["E1", "E3", "E20"])
@pytest.mark.parametrize(
    "formula",
    [
        '=OLS_SE(A1:A8,B1:B8,,,C1:C8="EU")',
        '=OLS_SE(A1:A8,B1:B8,,,IF(C1:C8="EU",1,0))',
        '=OLS_SE(A1:A8,B1:B8,,,ISNUMBER(MATCH(C1:C8,{"EU","UK"},0)))',
        "=OLS_SE(A1:A8,B1:B8,,,eu)",
        '=OLS_SE(A1:A8,B1:B8,,,region="EU")',
        '=OLS_SE(A1:A8,B1:B8,,,INDEX(A1:C8,0,3)="EU")',
        '=OLS_SE(A1:A8,B1:B8,,,OFFSET(C1,0,0,8,1)="EU")',
        '=OLS_SE(A1:A8,B1:B8,,,INDIRECT("C1:C8")="EU")',
        '=OLS_SE(A1:A8,B1:B8,,,LET(r,INDEX(A1:C8,0,3),r="EU"))',
        '=LET(keep,INDEX(A1:C8,0,3)="EU",OLS_SE(A1:A8,B1:B8,,,keep))',
        "=OLS_SE(A1:A8,B1:B8,,,ABS({1;1;0;1;1;1;1;1}))",
        '=OLS_SE(IF(C1:C8="EU",A1:A8),IF(C1:C8="EU",B1:B8))',
        '=OLS_SE(IF(C1:C8="EU",A1:A8,FALSE()),IF(C1:C8="EU",B1:B8,FALSE()))',
        '=OLS_SE(IF(C1:C8="US",FALSE(),A1:A8),B1:B8)',
        '=OLS_SE(IF(B1:B8>0,IF(C1:C8="EU",A1:A8)),B1:B8)',
        '=LET(y,IF(C1:C8="EU",A1:A8,FALSE()),OLS_SE(y,B1:B8))',
        "=OLS_SE(eu_y,B1:B8)",
        '=OLS_SE(IF(C1:C8="EU",A1:A8,#N/A),IF(C1:C8="#NUM!",#DIV/0!,B1:B8))',
    ],
)
def test_a_computed_argument_needs_no_array_entry(book, cell, formula):
    book.define("region", "$Sheet1.$C$1:$C$8")
    book.define("eu", '$Sheet1.$C$1:$C$8="EU"')
    book.define("eu_y", "IF(eu;$Sheet1.$A$1:$A$8;FALSE())")
    steps = book.undo_steps()
    book.write(cell, formula)
    assert book.read(cell) == WITHOUT_THIRD
    assert book.undo_steps()[1:] == steps
    mended = book.formula(cell)
    assert mended.startswith("=")  # and not a brace
    book.write("G9", "=NA()")  # which has every formula examined again
    assert book.formula(cell) == mended


@pytest.mark.parametrize("entry", ["write", "write_array"])
@pytest.mark.parametrize("factor", ["", "(B1:B8>0)*"])
def test_only_the_visible_rows(book, entry, factor):
    book.hide_rows("A3")
    visible = "SUBTOTAL(103,OFFSET(A1,ROW(A1:A8)-ROW(A1),0))"
    getattr(book, entry)("E1", f"=OLS_SE(A1:A8,B1:B8,,,{factor}{visible})")
    assert book.read("E1") == WITHOUT_THIRD


def test_a_name_that_becomes_a_computation(book):
    book.define("keep", "$Sheet1.$B$1:$B$8")
    book.write("E1", "=OLS_SE(A1:A8,B1:B8,,,keep)")
    book.define("keep", '$Sheet1.$C$1:$C$8="EU"')
    assert book.read("E1") == WITHOUT_THIRD


@pytest.mark.parametrize(
    "formula",
    [
        'OLS_SE(A1:A8,B1:B8,,,C1:C8="EU")',
        'OLS_SE(IF(C1:C8="EU",A1:A8,FALSE()),B1:B8)',
        'INDEX(OLS_TABLE(A1:A8,B1:B8,,,C1:C8="EU"),3,3)',
        "OLS_SE(D1:D8,B1:B8)",
    ],
)
def test_a_name_that_holds_the_call(calc, book, tmp_path, formula):
    workbook = Workbook()
    for y, x, region in book.read("A1:C8"):
        workbook.active.append([y, x, region, y if region == "EU" else "#N/A", "=slope_se"])
    absolute = re.sub(r"([A-D])1:[A-D]8", r"Sheet!$\1$1:$\1$8", formula)
    workbook.defined_names.add(DefinedName("slope_se", attr_text=absolute))
    workbook.save(path := tmp_path / "named.xlsx")
    for saved in ("once.xlsx", "twice.xlsx"):
        with calc.open(path) as opened:
            assert opened.read("E1:E8") == [[WITHOUT_THIRD]] * 8
            opened.save(path := tmp_path / saved)
    once, twice = (load_workbook(tmp_path / name) for name in ("once.xlsx", "twice.xlsx"))
    assert once.defined_names["slope_se"].attr_text == twice.defined_names["slope_se"].attr_text


def test_false_beside_one_number_is_zero(book):
    book.write("E1", "=OLS_SLOPE(A1:A8,IF(B1:B8>4,1))")
    assert book.read("E1") == approx(13.05 - 5)  # the two halves' means


def test_a_cell_that_shows_false_is_missing(book):
    book.write("E1", "=OLS_SE(D1:D8,B1:B8)")
    for row in range(1, 9):
        book.type(f"D{row}", f'=IF(C{row}="EU",A{row})')
    assert book.read("E1") == WITHOUT_THIRD
    book.write("C3", "EU")
    assert book.read("E1") == ALL_ROWS


@pytest.mark.parametrize("weights", ['C1="EU"', 'C3="EU"', "B1>4", "FALSE()"])
def test_a_lone_true_or_false_as_weights_is_refused(book, weights):
    book.write("E1", f"=OLS_SE(A1:A8,B1:B8,,,{weights})")
    assert book.read("E1") == "#VALUE!"


@pytest.mark.parametrize("const", ["0", " 0 ", "(0)", "FALSE", "FALSE()", "FALSE,FALSE"])
def test_a_closing_zero_is_refused(book, const):
    book.write("E1", f"=OLS_SE(A1:A8,B1:B8,{const})")
    book.write("E2", f"=INDEX(OLS_TABLE(A1:A8,B1:B8,{const}),1,2)")
    assert book.read("E1") == "#VALUE!"
    assert "intercept=false" in book.read("E2")


@pytest.mark.parametrize("const", [0, "=FALSE()"])
def test_so_is_a_cell_that_comes_to_hold_it(book, const):
    book.write("E1", "=OLS_SE(A1:A8,B1:B8,H1)")
    assert book.read("E1") == ALL_ROWS
    book.write("H1", const)
    assert book.read("E1") == "#VALUE!"
    book.command("H1", "ClearContents")
    assert book.read("E1") == ALL_ROWS


@pytest.mark.parametrize("rest", ["H1", "0,H1", '0,"se=classical"', "XLREG_ZERO(1)"])
def test_an_empty_cell_or_a_zero_that_holds_a_place_is_not(book, rest):
    book.write("E1", f"=OLS_SE(A1:A8,B1:B8,{rest})")
    assert book.read("E1") == ALL_ROWS


@pytest.mark.parametrize("new_x", ["D1", "$D$1", "(D1)", "price", "D1:D1", "IF(B1=1,D1,5)"])
@pytest.mark.parametrize("form", ["={}", '=IFERROR({},"#N/A")'])
def test_an_empty_cell_is_no_zero_to_predict_at(book, form, new_x):
    book.define("price", "$Sheet1.$D$1")
    book.write("D1", 0)
    book.write("E1", form.format(f"OLS_PREDICT(A1:A8,B1:B8,{new_x})"))
    book.write("E2", "=INTERCEPT(A1:A8,B1:B8)")
    assert book.read("E1") == approx(book.read("E2")) and "XLREG" not in book.formula("E1")
    book.command("D1", "ClearContents")
    assert book.read("E1") == "#N/A"
    book.write("D1", 0)
    assert book.read("E1") == approx(book.read("E2"))


def test_a_word_that_looks_like_an_address_stops_no_mending(book):
    book.write("E1", "=LET(YEAR2024,1,OLS_PREDICT(A1:A8,B1:B8,YEAR2024))")
    book.write("E2", "=OLS_PREDICT(A1:A8,B1:B8,D1)")
    assert book.read("E2") == "#N/A"


def test_empty_cells_on_another_sheet_and_in_a_table(calc, tmp_path):
    saved = Workbook()
    data, other = saved.active, saved.create_sheet("Ann's figures")
    for row in [("y", "x", "new"), (1, 1, 0), (3, 2, None), (4, 3, 1)]:
        data.append(row)
    data.add_table(Table(displayName="Sales", ref="A1:C4"))
    other["B2"] = 1
    for row in 2, 3:
        data[f"E{row}"] = "=OLS_PREDICT(A2:A4,B2:B4,Sales[[#This Row],[new]])"
    data["E4"] = "=INDEX(OLS_TEST_FROM_SE('Ann''s figures'!B1,'Ann''s figures'!B2),1,2)"
    saved.save(path := tmp_path / "book.xlsx")
    with calc.open(path) as book:
        assert (book.read("E2"), book.read("E3")) == (approx(-1 / 3), "#N/A")
        assert book.read("E4") == "estimate must be a number, but is blank."


def test_an_na_is_never_taken_for_an_argument_left_out(book):
    book.write("E1", '=OLS_SE(A1:A8,B1:B8,,VLOOKUP("none",C1:D8,2,0))')
    assert book.read("E1") == "#N/A"


def test_a_range_in_another_file(calc, book, tmp_path):
    book.save(path := tmp_path / "data.xlsx")
    with calc.open() as other:
        source = f"'[{path.as_uri()}]Sheet1'!"
        other.write("A1", f"=OLS_SE({source}A1:A8,{source}B1:B8)")
        assert other.formula("A1").count("data.xlsx") == 2  # which its tokens would lose
        other.write("A2", f"=OLS_SE({source}A1:A8*1,{source}B1:B8)")
        # Calc answers us while it loads the other file, so the mending may not have ended.
        deadline = time.monotonic() + 30
        while other.read("A2") != ALL_ROWS and time.monotonic() < deadline:
            time.sleep(0.05)
        assert other.read("A2") == ALL_ROWS


def test_an_error_in_an_inline_array_is_kept(book):
    book.write("E1", "=OLS_SE(A1:A8,B1:B8,,,ISNUMBER({1;1;#N/A;1;1;1;1;1}))")
    assert "#N/A;1" in book.formula("E1")


@pytest.mark.parametrize("how", ["drag", "paste"])
def test_a_formula_with_a_computed_argument_fills_down(book, how):
    book.write("A1", [[y] for y in [12, 13, 18, 15, 25, 18, 31, 19]])
    book.type("E1", "=OLS_PREDICT(A$1:A$8,LN(B$1:B$8),LN(B1))")
    if how == "drag":
        book.command("E1", "AutoFill", {"EndCell": "E5"})
    else:
        book.command("E1", "Copy")
        book.command("E2:E5", "Paste")
    from_r = [10.55, 14.91, 17.45, 19.26, 20.66]
    assert book.read("E1:E5") == [[approx(value, abs=0.005)] for value in from_r]
    book.undo()
    assert book.read("E1:E2") == [[approx(10.55, abs=0.005)], [None]]


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ('=F8="Reject H0"', 1),
        ("=E1=E2", 0),
        ('=VLOOKUP("Statistic",E1:F8,2,0)', approx(5)),
        ('=COUNTIF(E1:E8,"Decision")', 1),
        ('=INDEX(F1:F8,MATCH("Statistic",E1:E8&"",0))', approx(5)),
        ('=VLOOKUP("Statistic",OLS_TEST_FROM_SE(1,0.2),2,0)', approx(5)),
        ('=SUMPRODUCT((OLS_TEST_FROM_SE(1,0.2)="Decision")*1)', 1),
        ('=SUMPRODUCT((INDEX(OLS_TEST_FROM_SE(1,0.2),0,1)="Decision")*1)', 1),
        ('=INDEX(OLS_TEST_FROM_SE(1,0.2),8,2)="Reject H0"', 1),
        ('=G1=E1&""', 1),
    ],
)
def test_text_in_a_table_compares_and_is_found(book, formula, expected):
    book.write_array("E1:F8", "=OLS_TEST_FROM_SE(1,0.2)")
    book.write("G1", "=OLS_TEST_FROM_SE(1,0.2)")
    book.write("H1", formula)
    assert book.read("H1") == expected


def test_tall_tables_side_by_side_are_each_mended(book):
    book.write("A9", [[i % 7, i] for i in range(9, 501)])
    book.write_array("E1:E500", "=OLS_RESID(A1:A500,B1:B500)")
    book.write_array("F1:F500", "=OLS_FITTED(A1:A500,B1:B500)")
    book.write("A3", "=NA()")
    assert sum(book.read("E2:F2")[0]) == approx(3.9)


def test_a_tables_wrapping_lets_go_of_another_function(book):
    book.write("A10", "=OLS_SLOPE(A1:A8,B1:B8)")
    book.write_array("E1:F2", "=INDEX(MUNIT(2),XLREG_ROWS(0),XLREG_COLUMNS(0))")
    assert book.read("E1:F2") == [[1, 0], [0, 1]]


@pytest.mark.parametrize("read_only", [False, True])
@pytest.mark.parametrize("suffix", [".xlsx", ".ods"])
def test_mending_survives_saving_and_does_not_pile_up(calc, book, tmp_path, suffix, read_only):
    book.write_array("E1:F8", "=OLS_TEST_FROM_SE(1,0.2)")
    book.write("H1", '=F8="Reject H0"')
    book.write("H2", '=OLS_SE(A1:A8,B1:B8,,,C1:C8="EU")')
    book.save(path := tmp_path / f"saved{suffix}")
    with calc.open(path, read_only=read_only) as reopened:
        reopened.recalculate()
        assert reopened.read("H1:H2") == [[1], [WITHOUT_THIRD]]
        assert [reopened.formula(cell) for cell in ["E1", "H2"]] == [
            book.formula(cell) for cell in ["E1", "H2"]
        ]
    if suffix == ".xlsx":
        saved = load_workbook(path).active["E1"].value.text
        assert saved == "=INDEX(OLS_TEST_FROM_SE(1,0.2), (0), (0))"


def test_a_computed_argument_on_a_protected_sheet(calc, book, tmp_path):
    workbook = Workbook()
    for row in book.read("A1:C8"):
        workbook.active.append(row)
    workbook.active["E1"] = '=OLS_SE(A1:A8,B1:B8,,,C1:C8="EU")'
    workbook.active["F1"] = ArrayFormula("F1:G8", "=OLS_TEST_FROM_SE(1,0.2)")
    workbook.active["H1"] = '=G8="Reject H0"'
    workbook.active.protection.password = "secret"
    workbook.save(path := tmp_path / "protected.xlsx")
    with calc.open(path) as opened:
        assert opened.read("E1") == WITHOUT_THIRD
        opened.unprotect("secret")
        assert opened.read("H1") == 1


def test_whole_columns_are_not_read_whole_for_each_formula_on_opening(calc, book, tmp_path):
    """Calc hands over whole columns once, and takes about a second for that."""

    def seconds_to_open(formulas):
        workbook = Workbook()
        for row in book.read("A1:B8"):
            workbook.active.append(row)
        for row in range(1, formulas + 1):
            workbook.active[f"E{row}"] = f"=OLS_SE(A:A,B:B)+0*{row}"
        workbook.active["F1"] = "=OLS_SE(A1:A8,B1:B8)"
        workbook.save(path := tmp_path / f"{formulas}.xlsx")
        start = time.perf_counter()
        with calc.open(path) as opened:
            seconds = time.perf_counter() - start
            assert opened.read(f"E1:E{formulas}") == [[ALL_ROWS]] * formulas
            assert opened.read("F1") == ALL_ROWS
            assert not opened.is_modified()
        return seconds

    assert seconds_to_open(100) < 20 * seconds_to_open(1)


def test_whole_columns_line_up_with_a_computed_one(book):
    book.write("E1", '=OLS_SE(A:A,B:B,,,C:C="EU")')
    assert book.read("E1") == WITHOUT_THIRD


def test_whole_columns_follow_new_rows(book):
    book.write("E1", '=OLS_STAT(A:A,B:B,"n")')
    assert book.formula("E1") == '=OLS_STAT(XLREG_RANGE(A:A),XLREG_RANGE(B:B),"n")'
    book.write("A500", [[1000, 500]])
    assert book.read("E1") == 9


@pytest.mark.parametrize(
    "formula",
    [
        "=OLS_SE(A1:A8,B1:B8)",
        "=OLS_PREDICT(A1:A8,B1:B8,AVERAGE(B1:B8)+LN(B2))",
        '=IF(INDEX(OLS_TEST(A1:A8,B1:B8),8,2)="Reject H0",1,0)',
        '=OLS_SE(A1:A8,B1:B8,,"se="&"HC3")',
        "=OLS_SE(A1:A8,B1:B8)+0*SUM(D1:D8)+0*B1:B8",
        '=COUNT(D:D)&"OLS_SE(A:A,B:B)"',
    ],
)
def test_other_formulas_are_left_alone(book, formula):
    book.write("G9", "=NA()")
    book.write("E1", formula)
    assert book.formula("E1") == formula


def test_a_large_workbook_is_mended_once_it_has_an_xlreg_formula(book):
    book.write("Z9000", 1)
    book.write("A3", "=NA()")
    book.type("E1", "=OLS_SE(A1:A8,B1:B8)")
    assert book.read("E1") == WITHOUT_THIRD


def test_one_undo_takes_back_an_edit_that_has_many_formulas_mended(book):
    for row in range(1, 12):
        book.type(f"E{row}", "=OLS_SE(A1:A8,B1:B8)")
    book.write_array("G1:H2", '=OLS_TABLE(A1:A8,B1:B8,,,ISNUMBER(MATCH(C1:C8,{"EU","US"},0)))')
    book.write_array("G4:H5", "=OLS_TABLE(A1:A8,B1:B8)")
    steps = book.undo_steps()
    book.type("A3", "=NA()")
    assert book.read("E1:E11") == [[WITHOUT_THIRD]] * 11
    assert book.undo_steps()[1:] == steps
    book.undo()
    assert book.read("A3") == 6.2
    assert book.read("E1:E11") == [[ALL_ROWS]] * 11
    book.redo()
    assert book.read("E1:E11") == [[WITHOUT_THIRD]] * 11
    assert book.read("G2") == book.read("G5") == "Intercept"


def test_one_undo_takes_back_a_formula_that_was_mended(book):
    book.type("E1", '=OLS_SE(A1:A8,B1:B8,,,C1:C8="EU")')
    book.undo()
    assert book.read("E1") is None
    book.redo()
    assert book.read("E1") == WITHOUT_THIRD


def test_a_mended_formula_is_saved_as_one_that_excel_reads(calc, book, tmp_path):
    book.write("A3", "=NA()")
    book.write("E1", "=OLS_SE(A1:A8,B1:B8)")
    book.save(first := tmp_path / "first.xlsx")
    with calc.open(first) as reopened:
        reopened.recalculate()
        assert reopened.read("E1") == WITHOUT_THIRD
        reopened.save(second := tmp_path / "second.xlsx")
    for path in first, second:
        assert load_workbook(path).active["E1"].value == "=OLS_SE( (A1:A8),B1:B8)"


def test_a_workbook_from_excel_calculates_as_it_opens(book, tmp_path):
    formulas = [
        "=[1]!OLS_SE(Data!A2:A9,Data!B2:B9)",
        "=IFERROR('C:\\Users\\Ann Lee\\xlreg.xlam'!OLS_SE(Data!A:A,Data!B:B),0)",
        "=xlreg.xlam!OLS_SE(Sales[y],Sales[x])",
        '=[1]!OLS_SE("y ~ x",Sales[#All])',
        "=[1]!OLS_SE(response,Data!B2:B9)",
    ]
    workbook = Workbook()
    for formula in formulas:
        workbook.active.append([formula])
    data = workbook.create_sheet("Data")
    for row in [["y", "x"], *book.read("A1:B8")]:
        data.append(row)
    data["A4"] = "#N/A"
    data.add_table(Table(displayName="Sales", ref="A1:B9"))
    workbook.defined_names.add(DefinedName("response", attr_text="Data!$A$2:$A$9"))
    workbook.save(path := tmp_path / "excel.xlsx")
    with Office(extension=True) as unused_so_far, unused_so_far.open(path) as opened:
        assert opened.read("A1:A5") == [[WITHOUT_THIRD]] * len(formulas)
        assert not opened.is_modified()


FIRST_FORMAT_ODS = """<office:document office:version="1.3"
office:mimetype="application/vnd.oasis.opendocument.spreadsheet"
xmlns:office="urn:oasis:names:tc:opendocument:xmlns:office:1.0"
xmlns:table="urn:oasis:names:tc:opendocument:xmlns:table:1.0"
xmlns:of="urn:oasis:names:tc:opendocument:xmlns:of:1.2"><office:body><office:spreadsheet>
<table:table table:name="Data">{rows}<table:table-row>
<table:table-cell table:number-columns-repeated="4"/>
<table:table-cell table:formula="of:={ours}OLS_SE({ours}XLREG_RANGE([.A$1:.A$1048576]);
{ours}XLREG_RANGE([.B$1:.B$1048576]))"/>
<table:table-cell table:number-matrix-columns-spanned="1" table:number-matrix-rows-spanned="1"
table:formula="of:={ours}OLS_SE([.A1:.A8];[.B1:.B8];;;[.B1:.B8]&lt;&gt;3)"/>
</table:table-row></table:table></office:spreadsheet></office:body></office:document>"""


@pytest.mark.parametrize("suffix", [".xlsx", ".fods"])
def test_workbooks_as_the_first_release_mended_them(calc, book, tmp_path, suffix):
    path, data = tmp_path / f"first{suffix}", book.read("A1:B8")
    if suffix == ".xlsx":
        workbook = Workbook()
        for row in data:
            workbook.active.append(row)
        workbook.active["E9"] = "=OLS_SE( (A:A), (B:B))"
        workbook.active["F9"] = ArrayFormula("F9", "=OLS_SE(A1:A8,B1:B8,,,B1:B8<>3)")
        workbook.save(path)
    else:
        cell = '<table:table-cell office:value-type="float" office:value="{}"/>'.format
        rows = "".join(f"<table:table-row>{cell(y)}{cell(x)}</table:table-row>" for y, x in data)
        text = FIRST_FORMAT_ODS.format(rows=rows, ours="ORG.XLREG.FUNCTIONS.")
        path.write_text(f'<?xml version="1.0" encoding="UTF-8"?>\n{text}')
    with calc.open(path) as opened:
        opened.recalculate()
        assert opened.read("E9:F9") == [[ALL_ROWS, WITHOUT_THIRD]]
