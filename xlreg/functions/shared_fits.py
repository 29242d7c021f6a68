"""Formulas on the same cells share one fit.

A sheet asks for a slope, its error and its interval in separate cells, and a filled-down prediction
asks again in every row. Recent models are kept by the exact bytes of their arguments. Those tell
TRUE from 1, which compare equal, and any edit makes other bytes.
"""

import datetime
import io
import pickle
import threading
from collections import OrderedDict
from dataclasses import dataclass
from typing import Any

from xlreg.cells.model.fitted import Model, fit_model
from xlreg.cells.model.spec import read_spec

MOST_BYTES = 64 * 2**20
MOST_CELLS = 100_000  # one model of more would take most of those bytes
MOST_DATES = 300  # the bytes of more take longer to write than a fit that does not read them
# What a kept model may come to hold: each cell as a Python object, in its row and in its converted
# column; text once more beside the key, at up to four bytes a letter; and the design in the few
# forms, such as its basis, that results ask for.
FIXED_BYTES = 50_000
BYTES_PER_CELL = 200
COPIES_OF_KEY = 5
COPIES_OF_DESIGN = 6


@dataclass(slots=True)
class _Kept:
    model: Model
    size: int  # in bytes
    may_be_shared: bool = False  # it has been found to hold no row that could change


class SharedFits:
    def __init__(self) -> None:
        self._models: OrderedDict[bytes, _Kept] = OrderedDict()  # the stalest first
        self._bytes = 0
        self._lock = threading.Lock()

    def model(self, *arguments: Any) -> Model:
        """From y, x, options, weights and clusters. The caller must not change it."""
        cells = _count_cells(arguments)
        if cells is None or (key := _exact_bytes(arguments)) is None:
            return fit_model(read_spec(*arguments))
        with self._lock:
            if kept := self._models.get(key):
                self._models.move_to_end(key)
        if kept:
            # The bytes tell a list from a tuple, so these rows are of the kinds that it holds.
            kept.may_be_shared = kept.may_be_shared or _are_unchangeable(arguments)
            return kept.model if kept.may_be_shared else fit_model(read_spec(*arguments))
        model = fit_model(read_spec(*arguments))
        rows, width = len(model.design.used), model.estimate.width + 1
        design = 8 * width * (rows + width)
        size = FIXED_BYTES + BYTES_PER_CELL * cells + COPIES_OF_KEY * len(key)
        self._keep(key, _Kept(model, size + COPIES_OF_DESIGN * design))
        return model

    def clear(self) -> None:
        with self._lock:
            self._models.clear()
            self._bytes = 0

    def _keep(self, key: bytes, kept: _Kept) -> None:
        with self._lock:
            if kept.size > MOST_BYTES or key in self._models:
                return
            self._models[key] = kept
            self._bytes += kept.size
            while self._bytes > MOST_BYTES:
                _, stalest = self._models.popitem(last=False)
                self._bytes -= stalest.size


SHARED_FITS = SharedFits()


def _count_cells(arguments: tuple[Any, ...]) -> int | None:
    """None if there are too many, or if they do not come as a host gives them."""
    cells = 0
    for rows in arguments:
        if rows is None or type(rows) in (str, float, int, bool):
            continue
        if type(rows) is not tuple or not rows or type(rows[0]) is not tuple:
            return None
        cells += len(rows) * len(rows[0])
        if cells > MOST_CELLS or (len(rows) > MOST_DATES and _has_date(rows[1])):
            return None
    return cells


def _has_date(row: Any) -> bool:
    return type(row) is tuple and any(isinstance(cell, datetime.date) for cell in row)


def _are_unchangeable(arguments: tuple[Any, ...]) -> bool:
    """A model reads some cells only when asked, so a list could change under it."""
    return all(set(map(type, rows)) == {tuple} for rows in arguments if type(rows) is tuple)


def _exact_bytes(arguments: tuple[Any, ...]) -> bytes | None:
    """They are only ever compared, never unpickled."""
    stream = io.BytesIO()
    writer = pickle.Pickler(stream, pickle.HIGHEST_PROTOCOL)
    writer.fast = True  # so that the bytes depend on the values, not on which are one object
    try:
        writer.dump(arguments)
    except (pickle.PicklingError, AttributeError, TypeError, ValueError):
        return None  # something that is no cell's value
    return stream.getvalue()
