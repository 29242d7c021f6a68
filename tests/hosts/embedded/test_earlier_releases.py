"""What users stored with an earlier release gives the same numbers today."""

import shutil
from pathlib import Path

import openpyxl
import pytest
from click.testing import CliRunner
from pytest import approx

from xlreg.cli import main
from xlreg.hosts.embedded import calculate

STORED = Path(__file__).parents[2] / "data" / "format_1"
WORKBOOKS = sorted([*STORED.glob("*.xlsx"), *STORED.with_name("release_0_2").glob("*.xlsx")])


def numbers_in(path):
    """Every stored number. Sentences may be reworded from one release to the next."""
    return {
        (sheet.title, cell.coordinate): cell.value
        for sheet in openpyxl.load_workbook(path, data_only=True)
        for row in sheet.iter_rows()
        for cell in row
        if type(cell.value) in (int, float)
    }


@pytest.mark.parametrize("path", WORKBOOKS, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_a_workbook_recalculates_to_the_same_numbers(path, tmp_path):
    calculation = calculate(path, from_scratch=True)
    assert calculation.outcomes and not calculation.failures
    (tmp_path / "fresh.xlsx").write_bytes(calculation.saved())
    expected = numbers_in(path)
    assert numbers_in(tmp_path / "fresh.xlsx") == approx(expected, rel=1e-9, abs=1e-11)


def test_a_folder_of_problems_gives_the_same_sets_from_its_seed(tmp_path):
    folder = shutil.copytree(STORED / "problems", tmp_path / "problems")
    (folder / "students" / "set_002.xlsx").unlink()
    (folder / "keys" / "key_002.xlsx").unlink()
    result = CliRunner().invoke(main, ["problems", "--students", "3", "-o", str(folder)])
    assert result.exit_code == 0, result.output
    for name in ("students/set_002.xlsx", "keys/key_002.xlsx"):
        expected = numbers_in(STORED / "problems" / name)
        assert expected and numbers_in(folder / name) == approx(expected)
    assert (
        numbers_in(STORED / "problems/keys/answers.xlsx").keys()
        < numbers_in(folder / "keys" / "answers.xlsx").keys()
    )
