"""xlreg recalc, as typed."""

import os
import signal
import struct
import subprocess
import sys

import numpy as np
import pytest
from click.testing import CliRunner

from tests.hosts.embedded.books import new_book, with_part
from xlreg.cli import main
from xlreg.files.xlsx.package import COMPOUND_SIGNATURE
from xlreg.functions import FUNCTIONS


def recalc(*arguments):
    return CliRunner().invoke(main, ["recalc", *map(str, arguments)], catch_exceptions=False)


@pytest.fixture
def book(tmp_path):
    path = tmp_path / "book.xlsx"
    with new_book(path) as (_, fit):
        fit.write("A1", "=OLS_SLOPE(Data!A:A,Data!B:B)")
        fit.write("A2", "=OLS_SE(Data!A2:A9,Data!B2:B8)")
        fit.write("A3", "=OLS_CI(Data!A:A,Data!B:B)")
        fit.write_dynamic_array_formula("A4", "=ANOVA_TABLE(Data!A:A,Data!B:B)")
        fit.write_dynamic_array_formula("K1", "=OLS_RESID(Data!A1:A99,Data!B1:B99)")
    return path


def test_prints_results_with_reasons(book):
    result = recalc(book)
    lines = [" ".join(line.split()) for line in result.stdout.splitlines()]
    assert result.exit_code == 0
    assert lines[:2] == ["Fit!A1 =OLS_SLOPE(Data!A:A,Data!B:B)", "1.99285714285714"]
    assert any(line.startswith("#VALUE! ") and "7 rows" in line for line in lines)
    assert any(
        line.startswith("Regression 166.8021429 1 166.8021429 2116.522659") for line in lines
    )
    assert "The sheet shows only the part in A3; enter it as an array formula" in result.stdout
    assert lines[-1] == "Formulas calculated: 5 (5 with xlreg)."


def test_long_results_are_cut_unless_all_is_asked(tmp_path):
    with new_book(tmp_path / "long.xlsx") as (_, fit):
        fit.write_dynamic_array_formula("A1", "=OLS_PREDICT(Data!A:A,Data!B:B,_xlfn.SEQUENCE(99))")
    assert "89 more rows" in recalc(tmp_path / "long.xlsx").stdout
    assert len(recalc(tmp_path / "long.xlsx", "--all").stdout.splitlines()) > 99


def test_a_formula_that_is_not_calculated_sets_the_exit_status(tmp_path):
    with new_book(tmp_path / "in.xlsx") as (_, fit):
        fit.write_column("A1", ["=A2", "=NOTHING(1)", "=OLS_SLOPE(Data!A:A,Data!B:B)"])
    result = recalc(tmp_path / "in.xlsx", "-o", tmp_path / "out.xlsx")
    assert result.exit_code == 1 and "1.992857" in result.stdout
    assert result.stderr.splitlines()[:2] == [
        "Fit!A2  =NOTHING(1)  was not calculated: the engine has no function NOTHING.",
        "Fit!A1  =A2  was not calculated: it depends on Fit!A2.",
    ]
    assert (tmp_path / "out.xlsx").exists()


def test_nothing_is_overwritten_unasked(book):
    original, out = book.read_bytes(), book.with_name("out.xlsx")
    out.write_text("mine")
    assert "is an input" in recalc(book, "-o", book, "--force").stderr
    assert "--force" in recalc(book, "-o", out).stderr and out.read_text() == "mine"
    assert "end its name in .xlsx" in recalc(book, "-o", out.with_suffix(".csv")).stderr
    assert recalc(book, "-o", out, "--force").exit_code == 0
    assert book.read_bytes() == original and recalc(out).stdout == recalc(book).stdout


def claiming_a_gigabyte(data):
    size_field = data.index(b"PK\x01\x02") + 24
    return data[:size_field] + struct.pack("<I", 10**9) + data[size_field + 4 :]


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (None, "does not exist"),
        (lambda data: b"", "not an .xlsx"),
        (lambda data: b"y,x\n1,2\n", "not an .xlsx"),
        (lambda data: data[: len(data) // 2], "damaged"),
        (lambda data: with_part(data, "xl/workbook.xml", lambda xml: xml[:99]), "damaged"),
        (
            lambda data: with_part(data, "xl/worksheets/sheet1.xml", lambda xml: xml[:600]),
            "damaged",
        ),
        (
            lambda data: with_part(data, "xl/worksheets/sheet2.xml", lambda xml: xml[:600]),
            "damaged",
        ),
        (lambda data: COMPOUND_SIGNATURE + "EncryptedPackage".encode("utf-16-le"), "password"),
        (claiming_a_gigabyte, "the limit is 400 MB"),
    ],
)
def test_a_bad_file_gets_one_line(book, spoil, cause):
    bad = book.with_name("bad.xlsx")
    if spoil:
        bad.write_bytes(spoil(book.read_bytes()))
    result = recalc(bad)
    assert result.exit_code == 1 and not result.stdout
    assert cause in result.stderr and len(result.stderr.splitlines()) == 1


def test_ctrl_c_stops_and_saves_nothing(tmp_path, monkeypatch):
    with new_book(tmp_path / "in.xlsx") as (_, fit):
        chain = "=IFERROR(OLS_SLOPE(Data!A2:A9,Data!B2:B9+A{}),0)"
        fit.write_column("A2", [chain.format(row) for row in range(1, 201)])
    calls, calculate = [], FUNCTIONS["OLS_SLOPE"].calculate

    def interrupted(*cells):
        calls.append(cells)
        if len(calls) == 50:
            signal.raise_signal(signal.SIGINT)
        return calculate(*cells)

    monkeypatch.setattr(FUNCTIONS["OLS_SLOPE"], "calculate", interrupted)
    before = signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
    try:
        result = recalc(tmp_path / "in.xlsx", "-o", tmp_path / "out.xlsx")
    finally:
        signal.signal(signal.SIGINT, before)
    assert result.exit_code == 1 and "Aborted" in result.stderr and len(calls) == 50
    assert os.listdir(tmp_path) == ["in.xlsx"]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux keeps to a cap on memory")
@pytest.mark.parametrize("command", ["fit", "report", "batch", "recalc"])
def test_too_little_memory_is_a_sentence(tmp_path, command):
    import resource

    cap = 10**9  # about what the design alone takes
    rows = np.arange(100_000)
    y, x, g = np.sin(rows).tolist(), np.cos(rows * 3).tolist(), [f"g{n}" for n in rows % 900]
    if command == "recalc":
        with new_book(tmp_path / "in.xlsx") as (_, fit):
            for letter, column in zip("ABC", [["y", *y], ["x", *x], ["g", *g]], strict=True):
                fit.write_column(f"{letter}1", column)
            fit.write("E1", '=IFERROR(OLS_SE("y ~ x + g",A:C,,"se=HC3"),0)')
        arguments = ["in.xlsx", "-o", "out.xlsx"]
    else:
        lines = (f"{a},{b},{c}\n" for a, b, c in zip(y, x, g, strict=True))
        (tmp_path / "in.csv").write_text("y,x,g\n" + "".join(lines))
        output = {"fit": [], "report": ["-o", "out.xlsx"], "batch": ["-o", "out"]}[command]
        model = ["--model", "y ~ x + g"] if command == "batch" else ["y ~ x + g"]
        arguments = ["in.csv", *model, "--se", "HC3", *output]
    result = subprocess.run(
        [sys.executable, "-m", "xlreg", command, *arguments],
        cwd=tmp_path,
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (cap, cap)),
        timeout=120,
        capture_output=True,
        text=True,
    )
    assert result.returncode == 1 and "Traceback" not in result.stderr
    assert "memory" in result.stderr.lower()
    assert not (tmp_path / "out.xlsx").exists()
