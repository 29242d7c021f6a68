"""The blocks of a long text file, split by Arrow, with no Python object for each number.

Only a cell that can be read in no other way becomes a number here. Some cells of each spelling stay
text, so whatever is later asked about a column's spelling is answered as if all of them had.

Arrays pass between Arrow and numpy as buffers, since Arrow's own conversions would import pandas.
"""

import re
from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from pyarrow import csv

from xlreg.files.decimals import AFTER_ZERO, marks_of_shapes, proven_marks
from xlreg.files.grid import (
    ANY_WORD,
    MARKER,
    NUMBER,
    WORD,
    RawColumn,
    is_long_identifier,
    kind_of_shape,
)
from xlreg.files.numbers import COMMA, POINT, replacements, suits_bulk
from xlreg.stats.arrays import Indices, Mask

_MOST_THREADS = 4  # the part that holds the interpreter leaves little for more
_MANY_SHAPES = 50  # in a sample; dates and measures have fewer
_WORDS = pa.dictionary(pa.int32(), pa.string())
_WHOLE = re.compile(r" *-?9{1,15} *")
_PLAIN = re.compile(r" *-?9*[.,]?9*(?:[eE][-+]?9+)? *")


class EvenReader:
    """Reads lines like those of a sample.

    `as_text` are the places of columns to leave as text, and `distinct` those of them that hold IDs
    or moments. Where numbers have `points_only`, 1.234 can only be a decimal or stop the fit.
    """

    def __init__(
        self,
        sample: list[RawColumn],
        delimiter: str,
        as_text: set[int],
        distinct: set[int],
        points_only: bool,
    ) -> None:
        self._delimiter, self._recurring = delimiter, as_text - distinct
        self._distinct = {j: _are_names(sample[j]) for j in distinct}
        self.threads = min(pa.cpu_count(), _MOST_THREADS)  # Arrow's count heeds OMP_NUM_THREADS
        self._unproven_mark = POINT if points_only else None
        self._mark = COMMA if set().union(*map(proven_marks, sample)) == {COMMA} else POINT
        self._plain = {j: self._type_of(c) for j, c in enumerate(sample) if j not in as_text}
        gaps = Counter(
            text for j in self._plain for text in sample[j].cells[_are_markers(sample[j])]
        )
        self._gap = max(gaps, key=gaps.__getitem__, default="")

    def _type_of(self, column: RawColumn) -> pa.DataType:
        shapes = [shape for shape in column.shapes_in_use if kind_of_shape(shape) > MARKER]
        if shapes and all(map(_WHOLE.fullmatch, shapes)):
            return pa.int64()  # so that a later 1.000 is not taken for 1
        is_plain = all(map(_PLAIN.fullmatch, shapes)) and proven_marks(column) == {self._mark}
        return pa.float64() if is_plain else pa.string()

    def pieces(self, text: str, width: int) -> list[RawColumn]:
        """One for each column, or none unless every row has `width` cells."""
        data = f"{text}\n".encode()
        # Arrow would take 0x1F for a whole number.
        has_hex = any(x in data and b"0" + x in data for x in (b"x", b"X"))
        for plain in [{}] if has_hex else [self._plain, {}]:
            types = {
                str(j): _WORDS if j in self._recurring else plain.get(j, pa.string())
                for j in range(width)
            }
            try:
                columns = self._table(data, types).columns
                return [self._piece(column.chunk(0), j) for j, column in enumerate(columns)]
            except ValueError:  # Arrow's faults are among them
                continue
        return []

    def _table(self, data: bytes, types: dict[str, pa.DataType]) -> pa.Table:
        return csv.read_csv(
            pa.py_buffer(data),
            csv.ReadOptions(column_names=types, block_size=len(data), use_threads=False),
            csv.ParseOptions(delimiter=self._delimiter, ignore_empty_lines=False),
            csv.ConvertOptions(
                check_utf8=False,
                column_types=types,
                null_values=[self._gap],
                decimal_point=self._mark,
            ),
        )

    def _piece(self, cells: pa.Array, j: int) -> RawColumn:
        if cells.type == _WORDS:
            every = np.arange(len(cells))
            return RawColumn.of_distinct(np.full(len(cells), np.nan), every, *_listed(cells))
        if j in self._distinct:
            return _unlisted(cells, are_names=self._distinct[j])
        if cells.type == pa.string():
            return _spelled(cells, self._unproven_mark)
        validity, values = cells.buffers()
        is_whole = cells.type == pa.int64()
        numbers = np.frombuffer(values, np.int64 if is_whole else float, len(cells)).astype(float)
        if not abs(numbers).max() < (1e15 if is_whole else np.inf):
            raise ValueError("a long identifier, or a word such as inf")
        gaps = np.arange(0)
        if cells.null_count:
            bits = np.unpackbits(np.frombuffer(validity, np.uint8), None, len(cells), "little")
            gaps = np.flatnonzero(bits == 0)
            numbers[gaps] = np.nan
        return RawColumn.of_distinct(numbers, gaps, [self._gap], np.zeros_like(gaps))


def _are_markers(column: RawColumn) -> Mask:
    return column.has_shape(lambda shape: kind_of_shape(shape) == MARKER)


def _are_names(column: RawColumn) -> bool:
    return column.main_kind == WORD and len(column.shapes_in_use) > _MANY_SHAPES


@dataclass(frozen=True)
class _ArrowStock:
    texts: pa.StringArray

    def __len__(self) -> int:
        return len(self.texts)

    def take(self, places: Indices, /) -> NDArray[Any]:
        buffers = [None, pa.py_buffer(places.astype(np.int64))]
        taken = self.texts.take(pa.Array.from_buffers(pa.int64(), len(places), buffers))
        return np.array(taken.tolist(), object)


def _unlisted(texts: pa.StringArray, are_names: bool) -> RawColumn:
    """Texts that all differ. Most models read none of them, so only their shapes are listed."""
    from pyarrow import compute  # slow to load

    is_word = np.zeros(len(texts), bool)
    if are_names:
        has_letter = compute.match_substring_regex(texts, r"\pL")
        is_word = np.from_dlpack(has_letter.cast(pa.uint8())) > 0
    shapes, codes = _listed(_where(_with_nines(texts), ~is_word).dictionary_encode())
    shape_of, every = np.full(len(texts), len(shapes)), np.arange(len(texts))
    shape_of[~is_word] = codes
    no_numbers = np.full(len(texts), np.nan)
    return RawColumn(no_numbers, every, _ArrowStock(texts), every, [*shapes, ANY_WORD], shape_of)


def _spelled(texts: pa.StringArray, unproven_mark: str | None) -> RawColumn:
    """Numbers with ornaments, or among words. The first cell of each shape stays text."""
    from pyarrow import compute  # slow to load

    shapes, shape_of = _listed(_with_nines(texts).dictionary_encode())
    marks, possible = marks_of_shapes(shapes)
    for mark in possible - {unproven_mark}:
        if compute.match_substring_regex(texts, AFTER_ZERO[mark]).true_count:
            marks = {POINT, COMMA}  # the proof must reach the column, so it stays text
    proven = marks.pop() if len(marks) == 1 else unproven_mark
    sure = {shape for shape in shapes if _is_sure(shape, proven)}
    is_sure = np.take([shape in sure for shape in shapes], shape_of)
    bare = _where(texts, is_sure)
    for old, new in replacements(sure, proven or POINT).items():
        bare = compute.replace_substring(bare, old, new)
    numbers = np.full(len(texts), np.nan)
    numbers[is_sure] = np.from_dlpack(bare.cast(pa.float64()))
    numbers[np.maximum.accumulate(shape_of).searchsorted(range(len(shapes)))] = np.nan
    is_text = np.isnan(numbers)
    others = _where(texts, is_text).dictionary_encode()
    return RawColumn.of_distinct(numbers, np.flatnonzero(is_text), *_listed(others))


def _is_sure(shape: str, mark: str | None) -> bool:
    """A percentage may be a code for no value, and every digit of a long identifier counts."""
    if kind_of_shape(shape) != NUMBER or "%" in shape or is_long_identifier(shape):
        return False
    return suits_bulk(shape, mark) if mark else bool(_WHOLE.fullmatch(shape))


def _with_nines(texts: pa.StringArray) -> pa.StringArray:
    """In UTF-8, no other byte lies between those of 0 and 9."""
    _, offsets, data = texts.buffers()
    codes = np.frombuffer(data, np.uint8)
    nines = np.maximum(codes, (codes >= ord("0")) * np.uint8(ord("9")))
    return pa.StringArray.from_buffers(len(texts), offsets, pa.py_buffer(nines))


def _listed(texts: pa.DictionaryArray) -> tuple[list[str], Indices]:
    """The distinct texts in order of first appearance, and each cell's place among them."""
    return texts.dictionary.tolist(), np.from_dlpack(texts.indices).astype(np.intp)


def _where(texts: pa.StringArray, kept: Mask) -> pa.StringArray:
    if kept.all():
        return texts
    bits = pa.py_buffer(np.packbits(kept, bitorder="little"))
    return texts.filter(pa.Array.from_buffers(pa.bool_(), len(kept), [None, bits]))
