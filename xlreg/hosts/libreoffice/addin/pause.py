"""Pauses the functions while a workbook with whole columns loads.

Calc calculates such a workbook before its formulas can be mended, and spends a second on handing
each column to Python. After the first such call, it is given the same functions with parameters
that take one number, which cost it nothing. They are put back once the formulas are mended.
"""

from __future__ import annotations

import contextlib
from typing import Any

from com.sun.star.lang import IllegalArgumentException

from . import RELOAD_FUNCTION
from .objects import create

MANY_ROWS = 1_000_000


class Pause:
    is_on = False

    def begin_if_slow(self, arguments: Any) -> None:
        is_slow = any(isinstance(rows, tuple) and len(rows) > MANY_ROWS for rows in arguments)
        # A window is locked while a document loads into it.
        if is_slow and any(frame.isActionLocked() for frame in create("frame.Desktop").Frames):
            self._switch(True)

    def end(self) -> bool:
        """False if there was no pause."""
        was_on = self.is_on
        if was_on:
            self._switch(False)
        return was_on

    def _switch(self, on: bool) -> None:
        self.is_on = on
        reload_component()


def reload_component() -> None:
    """Calc creates our component anew whenever it is asked for a function that it lacks."""
    with contextlib.suppress(IllegalArgumentException):
        create("sheet.FunctionAccess").callFunction(RELOAD_FUNCTION, ())


pause = Pause()
