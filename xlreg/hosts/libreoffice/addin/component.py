"""The UNO objects that Calc calls: the functions, and the menu."""

from __future__ import annotations

from typing import Any

import unohelper
from org.xlreg import XFunctions, XGuarded, XPaused

from . import MENU_SERVICE, SERVICE, ranges, stops, wire
from .client import Worker, WorkerError
from .menu import Menu
from .pause import pause
from .settings import FUNCTIONS, PYTHON
from .watcher import documents

ERROR = wire.error_value("#VALUE!")

worker = Worker(PYTHON)


class Helpers(unohelper.Base):
    latest: Any = ((0.0,),)  # the result of the call just made, which INDEX is about to fetch

    def XLREG_RANGE(self, cells: Any, document: Any) -> Any:
        return ranges.read(cells, document)

    def XLREG_ZERO(self, zero: Any) -> Any:
        if zero == 0:
            return ((wire.FALSE_OR_ZERO,),)
        return zero if isinstance(zero, tuple) else ((zero,),)  # the user has typed over the 0

    def XLREG_ROWS(self, zero: Any) -> Any:
        return tuple((r + 1.0,) for r in range(len(self.latest)))

    def XLREG_COLUMNS(self, zero: Any) -> Any:
        return (tuple(c + 1.0 for c in range(len(self.latest[0]))),)


class Functions(Helpers, XFunctions):
    """Gets a method for each declared function, below."""


class Guarded(Helpers, XGuarded):
    """Its methods are told the calling document, which doubles the time of a small call. So it
    serves only while some document has a function stopped."""


class Paused(unohelper.Base, XPaused):
    """It has no methods, so every call fails at once."""


def create(context: Any) -> Any:
    documents.start_watching(context)
    if pause.is_on:
        return Paused()
    return Guarded() if stops.reasons else Functions()


def add_methods(name: str) -> None:
    def calculate(self: Helpers, *arguments: Any) -> Any:
        pause.begin_if_slow(arguments)
        try:
            self.latest = worker.call(name, () if pause.is_on else arguments)
        except WorkerError as fault:
            self.latest = ((ERROR, f"{fault}; run xlreg doctor in a terminal."),)
        return self.latest

    def calculate_unless_stopped(self: Helpers, document: Any, *arguments: Any) -> Any:
        reason = stops.reasons.get(getattr(document, "RuntimeUID", ""), {}).get(name)
        if reason is None:
            return calculate(self, *arguments)
        self.latest = ((ERROR, reason), (ERROR, ERROR))  # Calc would repeat a single row
        return self.latest

    setattr(Functions, name, calculate)
    setattr(Guarded, name, calculate_unless_stopped)


for function_name in FUNCTIONS:
    add_methods(function_name)


g_ImplementationHelper = unohelper.ImplementationHelper()
g_ImplementationHelper.addImplementation(create, SERVICE, (SERVICE,))
g_ImplementationHelper.addImplementation(Menu, MENU_SERVICE, (MENU_SERVICE,))
