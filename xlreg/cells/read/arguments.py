"""Arguments that are one value, or a small block of plain numbers."""

import math
from collections.abc import Sequence
from typing import Any, TypeVar

import numpy as np

from xlreg.cells.read.ranges import as_rows, raise_if_error, single
from xlreg.cells.read.values import is_blank, number_in, text_of
from xlreg.errors import NUM, XlregError
from xlreg.stats.arrays import Array

Choice = TypeVar("Choice", bound=str)


def is_omitted(cell: Any) -> bool:
    """Some hosts deliver an argument that was left out as 0."""
    return is_blank(cell) or is_zero(cell)


def is_zero(cell: Any) -> bool:
    return isinstance(cell, (int, float)) and cell == 0


def refuse_logical(cell: Any, name: str) -> None:
    """LINEST takes FALSE after x to mean no intercept."""
    if isinstance(cell, bool):
        raise XlregError(
            f"{name} cannot be {text_of(cell)}; to leave out the intercept, give the option "
            "intercept=false."
        )


def read_cell(cells: Any, name: str) -> Any:
    cell = single(cells)
    if isinstance(cell, (tuple, list, np.ndarray)):
        raise XlregError(f"{name} must be one value, not a range.")
    raise_if_error(cell, name)
    return cell


def read_number(cells: Any, name: str) -> float:
    if type(cells) is float and math.isfinite(cells):
        return cells
    cell = read_cell(cells, name)
    number = number_in(cell)
    if number is None:
        found = "blank" if is_blank(cell) else f'"{text_of(cell)[:40]}"'
        raise XlregError(f"{name} must be a number, but is {found}.")
    if not math.isfinite(number):
        raise XlregError(f"{name} must be a finite number.", NUM)
    return number


def read_positive(cells: Any, name: str) -> float:
    number = read_number(cells, name)
    if number <= 0:
        raise XlregError(f"{name} is {number:g}, but must be above 0.", NUM)
    return number


def read_nonnegative(cells: Any, name: str) -> float:
    number = read_number(cells, name)
    if number < 0:
        raise XlregError(f"{name} is {number:g}, but cannot be negative.", NUM)
    return number


def read_count(cells: Any, name: str, least: int = 0) -> int:
    number = read_number(cells, name)
    if not least <= number <= 2**53 or not number.is_integer():
        raise XlregError(f"{name} is {number:g}, but must be a whole number from {least} up.", NUM)
    return int(number)


def read_level(cells: Any, name: str = "level") -> float:
    given = read_number(cells, name)
    level = given / 100 if given > 1 else given
    if 0 < level < 0.5:
        raise XlregError(
            f"{name} is the confidence level: {given:g} was probably meant as {1 - level:g}.", NUM
        )
    if not 0.5 <= level < 1:
        raise XlregError(f"{name} is {given:g}, but must be from 0.5 to under 1, like 0.95.", NUM)
    return level


def read_choice(cells: Any, name: str, choices: Sequence[Choice]) -> Choice:
    text = text_of(read_cell(cells, name))
    for choice in choices:
        if choice.casefold() == text.casefold().replace(" ", ""):
            return choice
    raise XlregError(f'{name} cannot be "{text[:40]}"; use one of {", ".join(choices)}.')


def read_matrix(cells: Any, name: str) -> Array:
    """Numbers with no gaps."""
    rows = as_rows(cells, name)
    if len(rows) * len(rows[0]) > 1001**2:
        raise XlregError(f"{name} is too large; select only its filled cells.", NUM)
    if not all(isinstance(r, (tuple, list, np.ndarray)) and len(r) == len(rows[0]) for r in rows):
        raise XlregError(f"The rows of {name} differ in length.")
    each = f"Each cell of {name}"
    return np.array([[read_number(cell, each) for cell in row] for row in rows])


def read_texts(cells: Any, name: str) -> list[str]:
    """The filled cells of a range, as text."""
    rows = as_rows(cells, name)
    filled = [cell for row in rows for cell in as_rows(row, name)[0] if not is_blank(cell)]
    return [text_of(read_cell(cell, name)) for cell in filled]
