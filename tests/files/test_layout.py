"""Finding the table among titles, notes, totals and other tables."""

import pytest
from pytest import approx

from tests.files.samples import COEFFICIENTS, X, Y, coefficients, lines, table_of
from xlreg.errors import XlregError

CLEAN = "y,x\n" + lines()
LABELLED = "name,y,x\n" + lines("shop {x},{y},{x}")
TOP, BOTTOM = lines(rows=slice(4)), lines(rows=slice(4, None))

MESSES = {
    "clean": CLEAN,
    "title": "Sales report\n\n" + CLEAN,
    "title with a comma, just above": "Sales, by shop\n" + CLEAN,
    "title with a year": "Sales report,2024\n\n" + CLEAN,
    "details above": "Author,Ann\nExported,2024-01-31\nRows,8\n" + CLEAN,
    "titles that look like a table": "Sales, by shop\n\nTable 3,2024\n" + CLEAN,
    "copyright with a year": LABELLED + "(c) Nobody, 2024\n",
    "details above labels": "Source,Survey\nUpdated,2024-01-31\n\n" + LABELLED,
    "comments": "# made up, twice\n# 2024\ny,x\n" + TOP + "# half way, 4\n" + BOTTOM,
    "footer": CLEAN + "Source: made up, 2024\nPage 1 of 1\n",
    "footer with a date": CLEAN + "\nExported:,2024-01-31\n",
    "footer below labels": LABELLED + "\nAll figures are made up\n",
    "empty rows": "\n\ny,x\n\n" + TOP + "\n,\n  \n" + BOTTOM + "\n\n",
    "double spaced": CLEAN.replace("\n", "\r\r\n"),
    "old Mac": CLEAN.replace("\n", "\r"),
    "indented": ",,\n,y,x\n" + lines(",{y},{x}"),
    "trailing delimiter": "y,x\n" + lines("{y},{x},"),
    "rules": "y,x\n----,----\n" + lines() + "====,====\n",
    "header case and spaces": " Y ,\xa0X\n" + lines(),
    "units": "y,x\n(kg),cm\n" + lines(),
    "group header": "Shop,Figures,\n" + LABELLED,
    "joined files": "y,x\n" + TOP + "y,x\n" + BOTTOM,
    "joined files, each with a byte-order mark": "\ufeffy,x\n" + TOP + "\ufeff" + BOTTOM,
    "a title below a line of details": "y,x\n2024,draft\n\nNorth\n" + lines(),
    "second table": "day,y,x\n"
    + lines("2001-0{x},{y},{x}")
    + "\nAnnual\nday,y,x\n2001,50,1\n2002,60,2\n2003,70,3\n",
    "longer second table": CLEAN + "\na,b\n" + "5,1\n" * 99,
    "narrower second table": LABELLED + "\nstatistic,value\nhighest,15.8\n",
    "R's row names": '"y" "x"\n' + lines('"{x}" {y} {x}'),
    "pandas' index": ",y,x\n" + lines("{x},{y},{x}"),
    "aligned with spaces": "   y    x\n" + lines("{y:6} {x:4}"),
    "tabs": "y\tx\tnote\n" + lines("{y}\t{x}\ta, b; c"),
    "bars": "y|x\n" + lines("{y}|{x}"),
    "Excel's sep line": "sep=;\ny;x\n" + lines("{comma};{x}"),
    "semicolons in text": "y,x,tags\n" + lines("{y},{x},a;b;c"),
    "cells of several lines": "y,x,note\n" + lines('{y},{x},"one,\ntwo ""2"""'),
}


# Above a table of two columns, nothing but the names tells these lines from a header.
NEED_NAMES = ["title with a comma, just above", "details above"]


@pytest.mark.parametrize(
    ("mess", "model"),
    [
        (m, model)
        for m in MESSES
        for model in [None, "y ~ .", "y ~ x"]
        if model or m not in NEED_NAMES
    ],
)
def test_a_messy_file_gives_the_clean_result(tmp_path, mess, model):
    table = table_of(tmp_path, MESSES[mess], model)
    assert list(table.column("y")) == Y and list(table.column("x")) == X
    assert coefficients(table) == approx(COEFFICIENTS)


def test_what_is_left_out_is_said(tmp_path):
    content = "Title\n\n" + LABELLED + "\nOther\nname,a,b\nc,1,2\nd,3,4\n"
    table = table_of(tmp_path, content)
    assert list(table.row_numbers) == list(range(4, 12))
    assert table.notes == [
        "Left out as titles or notes: rows 1 and 13.",
        "A second table was left out; --range A14:C16 reads it.",
    ]
    assert list(table_of(tmp_path, content, range="A14:C16").column("b")) == [2, 4]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.replace("6.2", "six"), 'row 4: "six"'),
        (CLEAN.replace("6.2,3", "six,three"), 'row 4: "six"'),
        (CLEAN.replace("6.2,3", "\nn.d.,n.d."), 'row 5: "n.d."'),
        (CLEAN.replace("2.1", "two"), 'row 2: "two"'),
        (CLEAN.replace("15.8", "l5.8"), 'row 9: "l5.8"'),
        (CLEAN.replace("6.2", "6,200"), "Row 4 of data.csv has more cells than the header"),
        (LABELLED.replace("shop 3", '"shop 3'), "quotation mark in row 4"),
        (LABELLED.replace("shop 3", '"a').replace("shop 6", '"b'), "quotation mark in row 4"),
        (LABELLED + "Everyone,72.2,4.5\n", "Row 10 .* --totals keep"),
        ("y,x,x\n" + lines("{y},{x},0"), r"2 columns named x; write \[x \(B\)\] or \[x \(C\)\]"),
        ("y,xs,other\n" + lines("{y},{x},0"), "the nearest are xs"),
        ("y,x\n", "no rows of numbers"),
        ("", "no rows of numbers"),
        ("<html><body>Sign in, please</body></html>", "no rows of numbers"),
    ],
)
@pytest.mark.parametrize("model", [None, "y ~ x"])
def test_a_doubt_stops_the_fit(tmp_path, content, message, model):
    with pytest.raises(XlregError, match=message):
        coefficients(table_of(tmp_path, content, model))


@pytest.mark.parametrize(
    "content",
    [
        LABELLED + "\nGrand total:,72,40\n",
        "id,y,x\n" + lines("{x},{y},{x}") + "TOTAL,72.2,36\n",
        "id,y,x\nTotal,72.2,36\n" + lines("{x},{y},{x}"),
        "day,y,x\n" + lines("2024-01-0{x},{y},{x}") + "\nMean,9.025,4.5\nSD,4.89,2.45\n",
        CLEAN + "72.2,36\n",
    ],
)
def test_totals_are_left_out(tmp_path, content):
    assert coefficients(table_of(tmp_path, content, "y ~ x")) == approx(COEFFICIENTS)


def test_rows_with_only_a_label_are_dropped_and_counted(tmp_path):
    table = table_of(tmp_path, LABELLED.replace("6.2,3", ","))
    assert len(table) == 8 and not table.notes


def test_names(tmp_path):
    grouped = "Shop,North,,South,\n,2020,2021,2020,2021\n" + lines("s,{y},{x},{x},{y}")
    years = "Country,2019,2020\n" + lines("c,{y},{x}")
    assert table_of(tmp_path, grouped).names[:4] == [
        "Shop",
        "North 2020",
        "North 2021",
        "South 2020",
    ]
    assert table_of(tmp_path, years).names == ["Country", "2019", "2020"]
    assert table_of(tmp_path, "y,x\n2019,2020\n" + lines()).column("y")[0] == 2019
    assert table_of(tmp_path, ",A,a\n" + lines("{x},{y},{x}")).names == ["Column (A)", "A", "a"]
    assert coefficients(table_of(tmp_path, lines()), "A ~ B") == approx(COEFFICIENTS)
    assert table_of(tmp_path, "10,20\n" + lines(), labels=True).names == ["10", "20"]


@pytest.mark.parametrize("area", ["B3:C10", "b2:c10", "$B$3:$C$10", "B:C", "3:10", "B3:C"])
def test_a_range_with_or_without_its_header(tmp_path, area):
    table = table_of(tmp_path, "Title\n" + LABELLED, range=area)
    assert coefficients(table) == approx(COEFFICIENTS)


@pytest.mark.parametrize(("area", "message"), [("Data", "as A5:E55"), ("F1:G9", "no rows")])
def test_a_bad_range(tmp_path, area, message):
    with pytest.raises(XlregError, match=message):
        table_of(tmp_path, CLEAN, range=area)
