"""Python's containers as cells: lists, arrays, dicts, and pandas or polars objects.

Data frames are recognised by what they offer, so that neither library is ever imported.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from xlreg.cells.read.columns import Categorical
from xlreg.cells.read.ranges import Block, Layout, Rows, as_rows, entry, plain_cells
from xlreg.cells.read.values import Cell, Cells, text_of
from xlreg.errors import XlregError
from xlreg.stats.arrays import Indices


def as_block(data: Any, argument: str) -> Block:
    """Data with no header row: a flat sequence is one column, and a nested one lists rows."""
    if not isinstance(data, np.ndarray):
        if isinstance(data, Block):
            return data
        if _has_columns(data):
            return _named_block(data)
        if getattr(data, "name", None) not in (None, ""):
            return _named_block({data.name: data}, data)
    rows = as_rows(as_cells(data), argument)
    block = Block.from_rows(rows, Layout(len(rows), 0, len(rows)), argument)
    block.index = _index_block(data)
    return block


def as_table(data: Any) -> Any:
    """A formula's table: named columns, or rows under a header."""
    return _named_block(data) if _has_columns(data) else data


def _has_columns(data: object) -> bool:
    return isinstance(data, Mapping) or hasattr(type(data), "columns")


def as_cells(data: Any) -> Any:
    """A column or rows. Text, such as a column's name, and None pass through."""
    if data is None:
        return None
    if type(data) is np.ndarray:  # a spreadsheet holds a duration as days
        return data / np.timedelta64(1, "D") if data.dtype.kind == "m" else data
    if isinstance(data, np.ndarray):
        return np.array(data.tolist(), object) if np.ma.is_masked(data) else np.asarray(data)
    if hasattr(data, "to_numpy"):
        return _frame_cells(data)
    if isinstance(data, (list, tuple, range)) and len(data):
        if isinstance(data[0], np.ndarray):
            return [row.tolist() for row in data]  # type: ignore[union-attr]
        return data if isinstance(data[0], (list, tuple)) else list(zip(data))
    return data


def _frame_cells(data: Any) -> Any:
    """The cells of a pandas or polars object, with dates as datetime64 and None for a gap."""
    dtype = getattr(data, "dtype", None)
    kind = type(dtype).__name__
    if kind == "PeriodDtype":
        data = getattr(data, "dt", data).to_timestamp()
    elif getattr(dtype, "tz", None):
        # As with text dates: midnights are local days, and other moments become UTC.
        moments = getattr(data, "dt", data)
        are_days = ((moments.normalize() == data) | data.isna()).all()
        data = moments.tz_localize(None) if are_days else moments.tz_convert(None)
    values = data.to_numpy()
    if values.dtype == object and hasattr(data, "isna"):
        values = np.where(data.isna(), None, values)
    cells = as_cells(values)
    return cells.view(Categorical) if kind in ("CategoricalDtype", "Categorical", "Enum") else cells


def check_aligned(*arguments: Any) -> None:
    """Rows are paired by position, which would be wrong for pandas objects in different orders."""
    indexes = []
    for data in arguments:
        if type(data) is dict:
            indexes += [part.index for part in data.values() if hasattr(part, "iloc")]
        elif hasattr(data, "iloc"):
            indexes.append(data.index)
    if indexes and any(
        len(index) == len(indexes[0]) and not index.equals(indexes[0]) for index in indexes[1:]
    ):
        raise XlregError("The arguments have different indexes; align them, or pass .to_numpy().")


class _FrameBlock(Block):
    """A column of words is converted only if it is fitted, since that outlasts most fits."""

    def __init__(
        self, names: list[str], array_of: Callable[[int], Any], height: int, rows: Rows = None
    ) -> None:
        """`array_of` gives a column as its library holds it, indexed by position."""
        super().__init__(names, partial(_flat_cells, names, array_of), range(1, height + 1), rows)
        self._array_of = array_of

    def sample(self, j: int, rows: Sequence[int]) -> list[Cell]:
        return plain_cells(as_cells(self._array_of(j)[np.array(rows, np.intp)]))


class _PandasBlock(_FrameBlock):
    def __init__(self, frame: Any) -> None:
        names = [text_of(name) for name in frame.columns.tolist()]
        self._dtypes = frame.dtypes.tolist()
        self._arrays = _PandasArrays(frame)
        # A wide frame of floats gives up all its columns in one step, usually with no copy.
        is_floats = len(names) > 2 and set(self._dtypes) == {np.dtype(float)}
        rows = frame.to_numpy() if is_floats else None
        super().__init__(names, self._arrays.__getitem__, len(frame), rows)

    def find(self, name: str) -> int:
        if not self.has(name) and self.index is not None and self.index.has(name):
            raise XlregError(f"{name} is the index; make it a column with reset_index().")
        return super().find(name)

    def distinct(self, j: int) -> tuple[list[Cell], Indices]:
        try:
            codes, cells = self._arrays[j].factorize()
        except (AttributeError, TypeError):  # plain numbers, or what is no cell's value
            return super().distinct(j)
        return [None, *plain_cells(as_cells(cells))], codes + 1  # a gap's code is -1

    def is_known_numbers(self, j: int) -> bool:
        return _is_numbers(self._dtypes[j])


class _PandasArrays(dict[int, Any]):
    """Each column's array, by its place. Taking one from a frame is a tenth of a small fit."""

    def __init__(self, frame: Any) -> None:
        self._frame = frame

    def __missing__(self, j: int) -> Any:
        frame, names = self._frame, self._frame.columns
        series = frame[names[j]] if names.is_unique else frame.iloc[:, j]  # by name is quicker
        self[j] = series.to_numpy() if _is_numbers(series.dtype) else series.array
        return self[j]


def _is_numbers(dtype: object) -> bool:
    return isinstance(dtype, np.dtype) and dtype.kind in "biuf"


def _flat_cells(names: list[str], array_of: Callable[[int], Any], j: int) -> Cells:
    column = array_of(j)
    if isinstance(column, (list, tuple)):
        return column
    cells = list(column) if isinstance(column, range) else as_cells(column)
    if not hasattr(cells, "__len__") or np.ndim(cells) != 1:
        raise XlregError(f"{names[j]} must be a flat column of values.")
    return cells


def _named_block(frame: Any, indexed: Any = None) -> Block:
    if not hasattr(frame, "__len__"):
        raise XlregError("The table's rows have not been computed yet; collect it first.")
    if isinstance(frame, Mapping) and all(map(np.isscalar, frame.values())):
        frame = {name: [value] for name, value in frame.items()}  # one row, as to predict at
    check_aligned(frame)
    columns = frame if isinstance(frame, Mapping) else frame.columns
    if not len(columns):
        raise XlregError("The table has no columns; give it some.")
    if hasattr(frame, "iloc"):
        block: Block = _PandasBlock(frame)
    else:
        names, array_of = list(map(text_of, columns)), partial(entry, frame, list(columns))
        if isinstance(frame, Mapping):
            cells_of = partial(_flat_cells, names, array_of)
            block = Block(names, cells_of, range(1, len(cells_of(0)) + 1))
        else:
            block = _FrameBlock(names, array_of, len(frame))
    block.index = _index_block(frame if indexed is None else indexed)
    return block


def _index_block(data: Any) -> Block | None:
    index: Any = data.index if hasattr(data, "iloc") else None
    if index is None or (index.names == [None] and index.dtype.kind == "i"):
        return None
    names = [text_of(name) or "The index" for name in index.names]
    return _FrameBlock(names, index.get_level_values, len(index))
