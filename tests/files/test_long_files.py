"""Past its first lines a file is split by other means, which must read it in the same way."""

import csv
import io
import random
import re
import subprocess
import sys

import numpy as np
import pytest

from tests.files.samples import table_of
from xlreg.errors import XlregError
from xlreg.files.formats import blocks, long_text, splitting
from xlreg.files.read import read_table
from xlreg.files.wanted import Wanted

HEIGHT, ROW = 60_000, 20_000
Y = np.random.default_rng(1).normal(900, 300, HEIGHT).round(4)


def content(line=None, pattern="{y},{x},a"):
    """Plain rows, but for one far down."""
    rows = [pattern.format(y=y, x=x) for x, y in enumerate(Y.tolist())]
    rows[ROW] = rows[ROW] if line is None else line
    return "y,x,word\n" + "\n".join(rows) + "\n"


@pytest.mark.parametrize(
    "pattern", ["{y},{x},a", '"{y}","{x}","a, b"', '{y},{x},"a\nb"', "{y}, {x}, a"]
)
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_every_number_is_read(tmp_path, pattern, newline):
    table = table_of(
        tmp_path, (content(None, pattern) + "\nSource: made up").replace("\n", newline)
    )
    assert (table.column("y") == Y).all() and (table.column("x") == np.arange(HEIGHT)).all()
    assert table.row_numbers[-1] == 2 + (HEIGHT - 1) * (1 + pattern.count("\n"))


@pytest.mark.parametrize(
    ("form", "marks"), [("{:,.4f}", ",."), ("{:.4f} €", ".,"), ("{:,.4f}", ".,")]
)
def test_spelled_numbers(tmp_path, form, marks):
    texts = [form.format(y).translate(str.maketrans(",.", marks)) for y in Y.tolist()]
    content = "y;x\n" + "".join(f"{text};1\n" for text in texts)
    assert (table_of(tmp_path, content).column("y") == Y).all()
    with pytest.raises(XlregError, match="mixes"):
        table_of(tmp_path, content + ("$5;1" if "€" in form else "5%;1")).column("y")


@pytest.mark.parametrize("gap", ["", "NA", ":"])
@pytest.mark.parametrize("step", [7, HEIGHT])
def test_gaps(tmp_path, gap, step):
    expected = Y.copy()
    expected[ROW % step :: step] = np.nan
    rows = [f"{gap if np.isnan(y) else y},{x}\n" for x, y in enumerate(expected.tolist())]
    np.testing.assert_array_equal(table_of(tmp_path, "y,x\n" + "".join(rows)).column("y"), expected)


def test_a_column_of_hashes(tmp_path):
    hashes = [np.random.default_rng(row).bytes(8).hex() for row in range(2000)]
    rows = "".join(f"{text},{y}\n" for text, y in zip(hashes, Y, strict=False))
    table = table_of(tmp_path, "id,y\n" + rows + "\nSource: made up")
    assert table.column("id") == hashes and (table.column("y") == Y[:2000]).all()


def distinct_texts(kind):
    if kind == "moments":
        steps = np.arange(HEIGHT) * np.timedelta64(37, "s")
        return (np.datetime64("2020-01-01T00:00:01") + steps).astype(str).tolist()
    if kind == "hashes":
        chance = random.Random(1)
        return [chance.randbytes(8).hex() for _ in range(HEIGHT)]
    return [f"\u6771\u4eac {row}" for row in range(HEIGHT)]


@pytest.mark.parametrize("kind", ["hashes", "moments", "names"])
def test_texts_that_all_differ(tmp_path, monkeypatch, kind):
    rows = [f"{text},{y}" for text, y in zip(distinct_texts(kind), Y.tolist(), strict=True)]
    rows[ROW : ROW + 4] = ["NA,1.5", ",2.5", " ,", "\xa0,"]
    content = "id,y\n" + "\n".join(rows) + "\n\nSource: made up"
    table = table_of(tmp_path, content)
    assert len(table) == HEIGHT - 2 and table.column("y")[-1] == Y[-1]
    assert table.block().sample(0, [ROW + 9, 3]) == [distinct_texts(kind)[i] for i in (ROW + 11, 3)]
    by_arrow = as_read(tmp_path, content, None)
    monkeypatch.setattr(blocks, "_USUAL", 10**7)
    assert by_arrow == as_read(tmp_path, content, None)


def test_measures_of_many_shapes_are_no_categories(tmp_path):
    words = distinct_texts("hashes")
    rows = [f"{y}{re.sub('[0-9]', 'x', word)};1;2" for y, word in zip(Y, words, strict=True)]
    with pytest.raises(XlregError, match="mostly numbers with words"):
        table_of(tmp_path, "size;y;x\n" + "\n".join(rows)).column("size")


def test_an_empty_line_keeps_the_row_numbers(tmp_path):
    table = table_of(tmp_path, content(""))
    assert len(table) == HEIGHT - 1 and table.row_numbers[ROW] == ROW + 3


@pytest.mark.parametrize(
    ("line", "name", "message"),
    [
        ("1.5,a", "y", "Row 20002 .*fewer cells"),
        ("1,5,7,a", "y", "Row 20002 .*more cells"),
        ('1.5,7,"a', "y", "quotation mark in row 20002"),
        ('"1,5",7,a', "y", 'commas \\("1,5" in row 20002'),
        ("5%,7,a", "y", "mixes percentages"),
    ],
)
def test_a_slip_far_down(tmp_path, line, name, message):
    with pytest.raises(XlregError, match=message):
        table_of(tmp_path, content(line)).column(name)


def test_a_stray_quote_among_cells_of_several_lines(tmp_path):
    with pytest.raises(XlregError, match="quotation mark in row 40002"):
        table_of(tmp_path, content('1.5,7,"c\n2.5,8,"d"', '{y},{x},"a\nb"'))


@pytest.mark.parametrize("pattern", ['{y},{x},"a\nb"', "{y},{x},a\n"])
def test_rows_of_two_lines_are_split_by_arrow(tmp_path, monkeypatch, pattern):
    slow, any_rows = [], splitting._Splitter._any_rows
    monkeypatch.setattr(
        splitting._Splitter, "_any_rows", lambda *a: slow.append(a[1].top) or any_rows(*a)
    )
    table = table_of(tmp_path, content(None, pattern))
    assert (table.column("y") == Y).all() and set(slow) == {0}
    assert (table.row_numbers == 2 + 2 * np.arange(HEIGHT)).all()


def test_a_fraction_far_down_among_whole_numbers(tmp_path):
    assert table_of(tmp_path, content("1.5,7.25,a")).column("x")[ROW] == 7.25


def test_thousands_far_down(tmp_path):
    with pytest.raises(XlregError, match=r'"1\.000" in row 20002.*--decimal'):
        table_of(tmp_path, content("1,1.000,a", "1,{x},a")).column("x")


@pytest.mark.parametrize("ids", [("1.1", "1.10"), ("7", "007"), (str(10**17), str(10**17 + 1))])
def test_identifiers_far_down(tmp_path, ids):
    path = tmp_path / "data.csv"
    path.write_text(content(f"1.5,{ids[1]},a", f"{{y}},{ids[0]},a"))
    for wanted in [Wanted.by("y ~ C(x)"), Wanted.by("y ~ 1 | x"), Wanted.by(identifiers=["X"])]:
        assert set(read_table(path, wanted).column("x")) == set(ids)


SLIPS = ["", "NA", "-", "1,5", "1.5", "0,125", "0.125", "1.000", "1,000", "12.345,678", "1,234.5.6"]
SLIPS += ["1234,567", "1,23", "$5", "€5", "5$5", "5%", "-987654321", 'a"b', "1,234,567", "1_000"]
SLIPS += ["(5", "(-5)", "5 6", "1 234", "1'234", "inf", "nan", "0x1F", "+7", "1e3", "007", " "]
SLIPS += ["1.5M", "3M", "(0,125)", "\N{MINUS SIGN}1.5e-005", "5-", "1" * 17, "2024-01-31"]


def spelled_file(chance):
    """Whole numbers, decimals and words, with gaps and now and then a slip."""
    marks = str.maketrans(",.", chance.choice([",.", ".,", "'.", " ,", "\xa0,"]))
    negative = chance.choice([r"-\1", r"-\1", r"(\1)"])
    form = chance.choice(["{:.2f}", "{:.2f}", "{:.3f}", "{:,.0f}", "{:,.2f}", "${:,.2f}", "{:e}"])
    gap = chance.choice(["", "NA", None])
    sizes = chance.choice([(0, 7), (0, 7), (2, 2)])
    words = ["a", "", "NA", "b, c. $1,234.50", "d,,e;;f", chance.choice(["g", "g", 'h\n\n"i"'])]
    rows = [["n", "y", "x", "word"]]
    for _ in range(400):
        decimals = [
            chance.choice([1, -1]) * chance.uniform(0.1, 9) * 10 ** chance.randint(*sizes)
            for _ in range(2)
        ]
        row = [str(chance.randint(0, 99)), *(form.format(d).translate(marks) for d in decimals)]
        row = [re.sub("^-(.*)", negative, cell) for cell in row]
        row.append(chance.choice(words))
        rows.append([gap if gap is not None and chance.random() < 0.1 else cell for cell in row])
    for _ in range(chance.choice([0, 1, 1, 2])):
        rows[chance.randrange(200, 400)][chance.randrange(3)] = chance.choice(SLIPS)
    quoting = chance.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    ending = chance.choice(["\n", "\r\n", "\r\r\n"])  # the last is Python's slip on Windows
    stream, delimiter = io.StringIO(), chance.choice(",;\t ")
    csv.writer(stream, delimiter=delimiter, quoting=quoting, lineterminator=ending).writerows(rows)
    return stream.getvalue()


def as_read(folder, content, decimal):
    """Each column's cells, or that it is in doubt."""
    try:
        table = table_of(folder, content, decimal=decimal)
    except XlregError as fault:
        return str(fault)
    columns = map(table.converted, table.names)
    cells = [
        bool(c.doubt) or [cell if cell == cell else None for cell in c.values] for c in columns
    ]
    return cells, list(table.row_numbers)


def check_both_splitters(folder, monkeypatch, seed):
    content, decimal = spelled_file(random.Random(seed)), [None, None, "point", "comma"][seed % 4]
    monkeypatch.setattr(blocks, "_USUAL", 10**7)
    expected = as_read(folder, content, decimal)
    monkeypatch.setattr(blocks, "_USUAL", 2000)
    monkeypatch.setattr(blocks, "_AT_AN_END", 2000)
    monkeypatch.setattr(blocks, "_LEAST_LINES", 1)
    assert as_read(folder, content, decimal) == expected, seed


def test_arrow_reads_as_csv_does(tmp_path, monkeypatch):
    types, piece = [], long_text.EvenReader._piece
    monkeypatch.setattr(
        long_text.EvenReader, "_piece", lambda *a: types.append(str(a[1].type)) or piece(*a)
    )
    for seed in range(100):
        check_both_splitters(tmp_path, monkeypatch, seed)
    assert min(map(types.count, ["int64", "double", "string"])) > 100


@pytest.mark.parametrize(
    ("last", "decimal", "first"),
    [
        ("2.345", None, 1.234),
        ("2.345", "comma", 1234),
        ("2.345.678", None, 1234),
        ("2,5", None, 1234),
    ],
)
def test_only_the_end_tells_the_decimal_mark(tmp_path, last, decimal, first):
    content = "y\tx\n" + "1.234\t1\n" * 3 * HEIGHT + f"{last}\t1\n"
    assert set(table_of(tmp_path, content, decimal=decimal).column("y")[:-1]) == {first}


def test_codes_that_turn_to_words_keep_their_spelling(tmp_path):
    codes = ["007"] * HEIGHT + ["A7"] * (HEIGHT + 1)
    table = table_of(tmp_path, "code,y\n" + "".join(f"{code},1.5\n" for code in codes))
    assert table.column("code") == codes


def test_a_long_number_far_down_changes_no_other(tmp_path):
    table = table_of(tmp_path, content(f"1.5,{'9' * 17},a", "{y},007,a"))
    assert set(table.column("x")) == {7, 1e17}


def test_identifiers_below_a_long_preamble(tmp_path):
    ids = ["7", "007"] * HEIGHT
    content = "a,b\n" + "1,2\n" * 9000 + "\ny,id\n" + "".join(f"1.5,{each}\n" for each in ids)
    assert table_of(tmp_path, content, "y ~ C(id)").column("id") == ids


def test_a_long_file_does_not_load_pandas(tmp_path):
    """Arrow imports it for most conversions, which would take a third of the whole job."""
    (path := tmp_path / "data.csv").write_text(content("NA,7,a", '"${y:,}",{x},a'))
    script = "from xlreg.files.read import *; read_table(input()); import sys; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], input=str(path), text=True)
    assert {"pyarrow.compute", "pandas"} & set(loaded.split()) == {"pyarrow.compute"}
