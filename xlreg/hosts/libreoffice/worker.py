"""The process in xlreg's environment that calculates for LibreOffice, until its input closes."""

import sys
from collections.abc import Callable
from itertools import chain
from typing import Any

from xlreg.cells.read.values import ERROR_NUMBERS, Result
from xlreg.functions import FUNCTIONS
from xlreg.functions.registry import CONST
from xlreg.hosts.libreoffice.addin import wire
from xlreg.hosts.libreoffice.columns import clip_whole_columns

ERROR_VALUES = {text: wire.error_value(text) for text in ERROR_NUMBERS}
LONE_LOGICALS = (1.0, ((1.0,),), ((0.0,),))  # as Calc gives them; a plain 0 is a blank cell
DOUBT = (
    "{}, row {}: Calc cannot tell whether this IF gave 0 or FALSE, and the results differ. To "
    'leave rows out, write IF(test, value, ""); for zeros, write (test)*value.'
)


def answer(name: str, arguments: Any) -> Any:
    if name not in FUNCTIONS:  # the extension is newer than this xlreg
        return for_calc("#NAME?")
    function = FUNCTIONS[name]
    given = clip_whole_columns(arguments)
    cells = list(map(with_logicals, given))
    for place, argument in enumerate(function.arguments[: len(cells)]):
        if argument.name == "weights" and cells[place] in LONE_LOGICALS:
            cells[place] = cells[place] != ((0.0,),)
    if function.refuses_closing_zero and cells[CONST : CONST + 1] == [0.0]:
        cells[CONST] = None  # a blank cell; a typed 0 comes marked
    result = function(*cells)
    for place, argument in enumerate(function.arguments[: len(cells)]):
        is_column = isinstance(given[place], tuple) and given[place] != ((wire.FALSE_OR_ZERO,),)
        is_marked = is_column and cells[place] is not given[place]
        if is_marked and argument.name != "weights" and (row := _doubtful_row(given[place])):
            as_false = with_logicals(given[place], doubt=False)
            if function(*cells[:place], as_false, *cells[place + 1 :]) != result:
                reason = DOUBT.format(argument.name, row)
                return for_calc([["#VALUE!", reason]] if function.returns_table else "#VALUE!")
    return for_calc(result)


def _doubtful_row(rows: Any) -> int | None:
    return next((r for r, row in enumerate(rows, 1) if wire.FALSE_OR_ZERO in row), None)


def with_logicals(argument: Any, doubt: float | bool = 0.0) -> Any:
    """`doubt` is taken for a cell that may be FALSE or 0."""
    if not isinstance(argument, tuple) or wire.LOGICALS.keys().isdisjoint(chain(*argument)):
        return argument
    meanings = wire.LOGICALS | {wire.FALSE_OR_ZERO: doubt}
    return tuple(tuple(map(meanings.get, row, row)) for row in argument)


def for_calc(result: Result) -> Any:
    """Always rows, since a UNO method has one return type."""
    rows = result if isinstance(result, list) else [[result]]
    return tuple(tuple(map(_calc_value, row)) for row in rows)


def _calc_value(cell: Any) -> float | str:
    return ERROR_VALUES.get(cell, cell) if isinstance(cell, str) else float(cell)


def serve(answer: Callable[[str, Any], Any]) -> None:
    requests, replies = sys.stdin.buffer, sys.stdout.buffer
    sys.stdout = sys.stderr  # a stray print must not land among the replies
    try:
        wire.send(replies, "ready")
        while True:
            wire.send(replies, answer(*wire.receive(requests)))
    except (EOFError, BrokenPipeError):
        return  # the office has ended


if __name__ == "__main__":
    serve(answer)
