"""Numbers, dates and text as files spell them."""

import datetime
import math
import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.files.samples import lines, table_of
from xlreg.errors import XlregError
from xlreg.files.table import Table

NAN = math.nan


def column_of(folder, cells, delimiter=",", **reading):
    rows = [f'{number}{delimiter}"{cell}"\n' for number, cell in enumerate(cells)]
    return table_of(folder, f"id{delimiter}v\n" + "".join(rows), **reading).column("v")


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["1,234.5", "1,234", "12,34,567"], [1234.5, 1234, 1234567]),
        (["1.234,5", "1.234", "-0,5"], [1234.5, 1234, -0.5]),
        (["1,234", "0,125"], [1.234, 0.125]),
        (["1,234", "2,000,000"], [1234, 2e6]),
        (["1.234", "2.345"], [1.234, 2.345]),
        (["1 234,5", "1\xa0234", "1\u202f234"], [1234.5, 1234, 1234]),
        (["1'234.5", "2\u2019000"], [1234.5, 2000]),
        (["$1.5", "-$2", "$-3", "($4)", "$ (5)", " $ -   "], [1.5, -2, -3, -4, -5, 0]),
        (["1,5 €", "-2 €"], [1.5, -2]),
        (["USD 1.5", "USD 2"], [1.5, 2]),
        (["1.1%", "-7 %", "(0.07%)"], [0.011, -0.07, -0.0007]),
        (["\u22121.5", "2-", "+3", ".5", "007", "1E-3"], [-1.5, -2, 3, 0.5, 7, 0.001]),
        (["\uff11\uff12", '=""34""'], [12, 34]),
        (["1.5 kg", "12 kg", "NA"], [1.5, 12, NAN]),
        (["1", "", "NA", "n/a", ".", "-", "..", "#N/A", "null", "0"], [1, *[NAN] * 8, 0]),
    ],
)
def test_numbers(tmp_path, cells, numbers):
    np.testing.assert_array_equal(column_of(tmp_path, cells), numbers)


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=1, max_size=4))
def test_every_double_is_read_exactly(tmp_path_factory, numbers):
    cells = [f"{number:.17e}" for number in numbers] + [repr(number) for number in numbers]
    read = column_of(tmp_path_factory.getbasetemp(), cells, totals="keep")
    assert list(read) == numbers * 2


@pytest.mark.parametrize("text", ["10²", "1_000", "inf", "1,23,4", "(5", "--5", "5 6", "#DIV/0!"])
def test_what_is_no_number_goes_on_as_text(tmp_path, text):
    assert column_of(tmp_path, ["1.5", "2", text]) == [1.5, 2, text]


@pytest.mark.parametrize(
    ("cells", "delimiter", "message"),
    [
        (["1,234", "5,678"], ",", '"1,234" in row 2, .* --decimal point or --decimal comma'),
        (["1.234", "5.678"], ";", "--decimal"),
        (["950", "1.234"], ",", '"1.234" in row 3'),
        (["1.5", "2,5"], ";", 'points \\("1.5" in row 2\\) and commas \\("2,5" in row 3\\)'),
        (["1.5", "0,125"], ",", 'commas \\("0,125" in row 3'),
        (["$1", "€2"], ",", "one currency"),
        (["1.5", "2024-05-01", "2.5"], ",", "a date among its numbers"),
        (["01/02/2024", "01/03/2024"], ",", "--dates dmy or --dates mdy"),
        (["13/02/2024", "02/14/2024"], ",", "no date as the others are written"),
        (["15-Jun-27", "15-Jun-29", "15-Jun-34"], ",", '"15-Jun-34" in row 4, .*four digits'),
        (["2024-01-01", "2024-02-30"], ",", '"2024-02-30" in row 3'),
    ],
)
def test_an_ambiguous_column_names_its_cause(tmp_path, cells, delimiter, message):
    with pytest.raises(XlregError, match=message):
        column_of(tmp_path, cells, delimiter)


def test_a_flag_or_another_column_settles_it(tmp_path):
    assert column_of(tmp_path, ["1,234"], decimal="point")[0] == 1234
    assert column_of(tmp_path, ["1,234"], decimal="comma")[0] == 1.234
    assert column_of(tmp_path, ["01/02/2024"], dates="dmy") == [datetime.date(2024, 2, 1)]
    assert table_of(tmp_path, 'a,v\n1.5,"1,234"\n').column("v")[0] == 1234
    assert table_of(tmp_path, "a;v\n1,5;1.234\n").column("v")[0] == 1234
    with pytest.raises(XlregError, match="does not fit --decimal"):
        column_of(tmp_path, ["1.5"], decimal="comma")


def test_a_doubt_about_one_column_leaves_the_others_usable(tmp_path):
    table = table_of(tmp_path, "day,v\n01/02/2024,1\n01/03/2024,2\n")
    assert list(table.column("v")) == [1, 2]
    assert table.shown("day") == ["01/02/2024", "01/03/2024"]


@pytest.mark.parametrize(
    "text",
    [
        *["2024-01-31", "2024/1/31", "31/01/2024", "1/31/2024", "31.01.24", "31-Jan-24"],
        *["Jan 31, 2024", "31 January 2024", "Wednesday, January 31st, 2024", "31JAN2024"],
    ],
)
def test_dates(tmp_path, text):
    dates = column_of(tmp_path, [text, ""], dates="dmy" if text == "31.01.24" else None)
    assert dates == [datetime.date(2024, 1, 31), None]


@pytest.mark.parametrize("text", ["2024-04", "Apr 2024", "Apr-24", "2024M04", "2024Q2", "Q2 2024"])
def test_a_period_is_its_first_day(tmp_path, text):
    assert column_of(tmp_path, [text]) == [datetime.date(2024, 4, 1)]


@pytest.mark.parametrize(
    "text",
    ["2024-01-31 21:30", "2024-01-31T21:30:00Z", "2024-01-31T23:00+01:30", "1/31/2024 9:30 PM"],
)
def test_moments(tmp_path, text):
    assert column_of(tmp_path, [text]) == [datetime.datetime(2024, 1, 31, 21, 30)]


@pytest.mark.parametrize("pad", ["", " "])  # a space keeps them from the library's reader
def test_iso_moments_with_gaps_and_slips(tmp_path, pad):
    def read(*texts):
        lines = "".join(f"{text}{pad},1.5\n" for text in texts)
        return table_of(tmp_path, "time,y\n" + lines).column("time")

    moment = datetime.datetime(2024, 1, 31, 9, 30, 15, 250_000)
    texts = ["2024-01-31T09:30:15.25Z", "NA", "2024-01-31 09:30:15.250000"]
    assert read(*texts) == [moment, None, moment]
    assert read(*texts, "2024-01-31 24:00")[-1] == datetime.datetime(2024, 2, 1)
    with pytest.raises(XlregError, match=r'"2024-02-30 09:30" in row 5, which is no date'):
        read(*texts, "2024-02-30 09:30")


def test_words(tmp_path):
    assert column_of(tmp_path, [" New York ", "", "None"]) == ["New York", None, "None"]
    assert column_of(tmp_path, ["TRUE", "false", "NA"]) == [True, False, None]
    assert column_of(tmp_path, ["1A", "2A", "1st"]) == ["1A", "2A", "1st"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_the_usual_encodings(tmp_path, encoding):
    table = table_of(tmp_path, ("année,coût\n" + lines("{x},£{y}")).encode(encoding))
    assert table.names == ["année", "coût"] and table.column("coût")[0] == 2.1


def test_other_encodings_are_named(tmp_path):
    content = ("цена,x\n" + lines()).encode("utf-16-le")
    assert table_of(tmp_path, content, encoding="utf-16-le").names == ["цена", "x"]
    for reading in [{}, {"encoding": "no such"}, {"encoding": "utf-32"}]:
        with pytest.raises(XlregError, match="--encoding"):
            table_of(tmp_path, content, **reading)


def test_taken_rows_are_read_as_in_the_whole_file(tmp_path):
    table = table_of(tmp_path, "day,v\n01/02/2024,1\n13/02/2024,2\n")
    part = pickle.loads(pickle.dumps(table.take([0])))
    assert part.column("DAY") == [datetime.date(2024, 2, 1)] and list(part.row_numbers) == [2]


def test_a_table_of_a_data_frame():
    days = pd.to_datetime(["2024-01-31", None])
    table = Table.from_columns(pd.DataFrame({"n": [1, 2], "day": days, "word": ["a", None]}))
    assert list(table.column("n")) == [1, 2] and table.column("word") == ["a", None]
    assert table.column("day") == [datetime.datetime(2024, 1, 31), None]
    with pytest.raises(XlregError, match="one length"):
        Table.from_columns({"a": [1], "b": [1, 2]})
