"""A worksheet function is declared once, and every host and the reference derive from that.

A declaration is a typed Python function with a docstring. Each parameter's annotation carries its
help and the reader that turns a cell into its value. A first parameter of type `Fitted` stands for
`y, x` at the front and `[options], [weights], [clusters]` at the end. A function that is declared
to return a `Grid` has room for a reason beside its error.
"""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar, get_args

import numpy as np

from xlreg.cells.read.arguments import is_omitted, is_zero, refuse_logical
from xlreg.cells.read.ranges import single
from xlreg.cells.read.values import LONGEST_TEXT, Grid, Result, text_of
from xlreg.errors import NUM, VALUE, XlregError

Body = TypeVar("Body", bound=Callable[..., Any])

CONST = 2  # the place of LINEST's argument for the intercept
UNEXPECTED = "This is a fault in xlreg; please report it with the formula:"


@dataclass(frozen=True)
class Reads:
    """Annotates a parameter with its help and the function that reads its cell."""

    help: str
    read: Callable[[Any, str], Any]
    is_data: bool = False  # and so may be TRUE or FALSE


@dataclass(frozen=True)
class ReadsData:
    """Annotates a first parameter that stands for several arguments, all read together."""

    leading: dict[str, str]
    trailing: dict[str, str]
    read: Callable[..., Any]


@dataclass(frozen=True)
class Argument:
    name: str
    help: str
    optional: bool


class Function:
    """A declared function. Call it with plain cells, in the order of `arguments`."""

    def __init__(self, body: Callable[..., Any], category: str, example: str) -> None:
        self.name = body.__name__
        self.category = category
        self.example = example
        summary, _, details = (inspect.getdoc(body) or "").partition("\n\n")
        self.summary = " ".join(summary.split())
        self.details = details
        self._body = body
        signature = inspect.signature(body)
        self.returns_table = signature.return_annotation == Grid
        self._data: ReadsData | None = None
        self._readers: list[tuple[Argument, Reads]] = []
        self.arguments: list[Argument] = []
        for name, parameter in signature.parameters.items():
            reader = get_args(parameter.annotation)[1]
            if isinstance(reader, ReadsData):
                self._data = reader
                self.arguments += [Argument(*pair, False) for pair in reader.leading.items()]
            else:
                optional = parameter.default is not parameter.empty
                self.arguments.append(Argument(name, reader.help, optional))
                self._readers.append((self.arguments[-1], reader))
        if self._data:
            self.arguments += [Argument(*pair, True) for pair in self._data.trailing.items()]
        self._omitted = (None,) * len(self.arguments)
        first = len(self._data.leading) if self._data else 0
        self._own = slice(first, first + len(self._readers))  # the arguments that are not the data
        # LINEST(y, x, 0) has no intercept. Here that 0 would leave an argument out, and keep it.
        at_const = self.arguments[CONST].name if self._data else ""
        self.refuses_closing_zero = at_const in ("term", "level", "options")

    def __call__(self, *cells: Any) -> Result:
        """The result as a cell shows it: a fault is an error value, never an exception."""
        try:
            return self.calculate(*cells)
        except XlregError as fault:
            code, reason = fault.code, str(fault)
        except MemoryError:
            code, reason = (
                NUM,
                "There is not enough memory for this model; use fewer rows or terms.",
            )
        except Exception as fault:  # a host would put the traceback in the cell, as text
            code, reason = VALUE, f"{UNEXPECTED} {fault!r}"
        return [[code, reason[:LONGEST_TEXT]]] if self.returns_table else code

    def calculate(self, *cells: Any) -> Result:
        """The result, or an XlregError for hosts that have room to show its reason."""
        if len(cells) > len(self.arguments):
            raise XlregError(f"{self.name} takes at most {len(self.arguments)} arguments.")
        cells += self._omitted[len(cells) :]
        if self.refuses_closing_zero and cells[CONST] is not None:
            _refuse_closing_zero(cells[CONST:], self.arguments[CONST].name)
        own = {}
        with np.errstate(all="ignore"):  # what is not finite becomes an error value
            for (argument, reader), given in zip(self._readers, cells[self._own], strict=True):
                if not (argument.optional and _is_left_out(given, argument.name, reader)):
                    own[argument.name] = reader.read(given, argument.name)
            if self._data is None:
                result = self._body(**own)
            else:
                data = self._data.read(*cells[: self._own.start], *cells[self._own.stop :])
                result = self._body(data, **own)
        is_one_cell = isinstance(result, list) and len(result) == len(result[0]) == 1
        return result[0][0] if is_one_cell else result


def _is_left_out(cells: Any, name: str, reader: Reads) -> bool:
    if cells is None:
        return True
    if not reader.is_data:
        refuse_logical(single(cells), name)
    return is_omitted(single(cells))


def _refuse_closing_zero(cells: tuple[Any, ...], name: str) -> None:
    """As in LINEST(y, x, 0) and LINEST(y, x, 0, 0). Otherwise a 0 only holds a place."""
    const, stats, *later = map(single, cells)
    if is_zero(const) and (stats is None or is_zero(stats)) and all(c is None for c in later):
        by_name = ' The intercept\'s own term is "Intercept".' if name == "term" else ""
        raise XlregError(
            f"{name} cannot be {text_of(const)}; remove it, and for a fit with no intercept give "
            f"the option intercept=false.{by_name}"
        )


FUNCTIONS: dict[str, Function] = {}


def worksheet_function(category: str, example: str) -> Callable[[Body], Body]:
    """Declare a function. `example` is its arguments as typed on the sheet in `examples.py`."""

    def declare(body: Body) -> Body:
        FUNCTIONS[body.__name__] = Function(body, category, example)
        return body

    return declare
