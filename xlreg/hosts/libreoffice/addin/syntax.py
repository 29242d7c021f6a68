"""A formula as a tree of Calc's tokens, which do not depend on the user's language or settings."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from com.sun.star.sheet import FormulaToken
from com.sun.star.sheet.FormulaLanguage import ENGLISH
from com.sun.star.sheet.FormulaMapGroup import FUNCTIONS, SPECIAL
from com.sun.star.sheet.FormulaMapGroupSpecialOffset import (
    BAD,
    EXTERNAL,
    MISSING,
    PUSH,
    SPACES,
    WHITESPACE,
)

from . import ROWS_FUNCTION, SERVICE, settings
from .wire import ERROR_CODES

Expression = list[Any]  # tokens and calls, in the order written
PREFIX = f"{SERVICE}."
OUR_FUNCTION = re.compile("|".join([*settings.FUNCTIONS, ROWS_FUNCTION]), re.IGNORECASE)
_ERRORS = "|".join(map(re.escape, ERROR_CODES))
ERROR_OUTSIDE_QUOTES = re.compile(rf"""'[^']*'|"[^"]*"|({_ERRORS})""")


class TokenCall(NamedTuple):
    name: str  # in English; empty for plain brackets and for other add-ins' functions
    arguments: list[Expression]


class TableTokens(NamedTuple):
    """Table[Column], which is several tokens."""

    Data: Any  # named as a token's is
    tokens: list[Any]


def call(name: str, *arguments: Expression) -> Expression:
    return [TokenCall(name, list(arguments))]


def name_of(item: Any) -> str:
    return item.name if isinstance(item, TokenCall) else ""


def is_ours(item: Any) -> bool:
    return name_of(item) in settings.FUNCTIONS


def walk(expression: Expression) -> Iterator[Any]:
    """Every token and call, however deep."""
    for item in expression:
        yield item
        if isinstance(item, TokenCall):
            for argument in item.arguments:
                yield from walk(argument)


def is_damaged(token: Any) -> bool:
    """Calc's tokens lose an error in an inline array, and another file's sheet not yet read."""
    if isinstance(token.Data, tuple):
        return any(None in row for row in token.Data)
    if getattr(token.Data, "typeName", "").endswith("ExternalReference"):
        reference = token.Data.Reference
        return getattr(reference, "Reference1", reference).Sheet < 0
    return False


class Grammar:
    def __init__(self, document: Any) -> None:
        mapper = document.createInstance("com.sun.star.sheet.FormulaOpCodeMapper")
        special = [entry.Token.OpCode for entry in mapper.getAvailableMappings(ENGLISH, SPECIAL)]
        self.unknown, self._external, self._push = special[BAD], special[EXTERNAL], special[PUSH]
        self._blank = {special[SPACES], special[WHITESPACE], special[MISSING]}

        def codes(symbols: str) -> list[int]:
            return [token.OpCode for token in mapper.getMappings(tuple(symbols.split()), ENGLISH)]

        self._open, self._close, self._comma, self._colon = codes("( ) ; :")
        self._table_open, self._table_close = codes("[ ]")
        self._errors = {text: codes(text)[0] for text in ERROR_CODES}
        self._comparisons = codes("= <> < > <= >=")
        entries = mapper.getAvailableMappings(ENGLISH, FUNCTIONS)
        self._codes = {e.Name: e.Token.OpCode for e in entries if e.Token.OpCode != self._external}
        self._names = {code: name for name, code in self._codes.items()}

    def function(self, name: str) -> Any:
        if name in self._codes:
            return FormulaToken(self._codes[name], None)
        return FormulaToken(self._external, PREFIX + name)

    def constant(self, value: float | str) -> Expression:
        return [FormulaToken(self._push, value)]

    def is_equality(self, item: Any) -> bool:
        return getattr(item, "OpCode", None) in self._comparisons[:2]

    def is_comparison(self, item: Any) -> bool:
        return getattr(item, "OpCode", None) in self._comparisons

    def is_colon(self, item: Any) -> bool:
        return getattr(item, "OpCode", None) == self._colon

    def may_be_many(self, token: Any) -> bool:
        """True of a reference, a name, a variable, an inline array and the colon between cells."""
        code = getattr(token, "OpCode", None)
        if code in self._blank or (code == self._push and isinstance(token.Data, (float, str))):
            return False
        return token.Data is not None or code == self._colon

    def bare(self, expression: Expression) -> Expression:
        """An expression without its spaces, and the brackets that surround it."""
        items = [item for item in expression if getattr(item, "OpCode", None) not in self._blank]
        is_bracket = len(items) == 1 and isinstance(items[0], TokenCall) and not items[0].name
        if is_bracket and len(items[0].arguments) == 1:
            return self.bare(items[0].arguments[0])
        return items

    def sole(self, expression: Expression) -> Any:
        """The one item that an expression is, if it is one."""
        items = self.bare(expression)
        return items[0] if len(items) == 1 else None

    def read(self, tokens: Iterable[Any], text: str) -> list[Any]:
        """A formula's tokens. An error such as #N/A comes empty, but is in the text."""
        errors = iter(filter(None, ERROR_OUTSIDE_QUOTES.findall(text)))
        return [
            FormulaToken(self._errors[next(errors, "#VALUE!")], None)
            if token.OpCode == self._push and token.Data is None
            else token
            for token in tokens
        ]

    def parse(self, tokens: Iterable[Any]) -> Expression | None:
        """None if the brackets do not match."""
        calls = [TokenCall("", [[]])]  # those still open, under one that holds the whole formula
        table_depth = 0
        for token in tokens:
            code, expression = token.OpCode, calls[-1].arguments[-1]
            if code == self._table_open and not table_depth:
                expression[-1] = TableTokens(expression[-1].Data, [expression[-1]])
            if table_depth or code == self._table_open:
                table_depth += (code == self._table_open) - (code == self._table_close)
                expression[-1].tokens.append(token)
            elif code == self._open:
                calls.append(TokenCall(self._pop_name(expression), [[]]))
                expression.append(calls[-1])
            elif code == self._comma:
                calls[-1].arguments.append([])
            elif code != self._close:
                expression.append(token)
            elif len(calls) > 1:
                calls.pop()
            else:
                return None
        return calls[0].arguments[0] if len(calls) == len(calls[0].arguments) == 1 else None

    def tokens(self, expression: Expression) -> Iterator[Any]:
        for item in expression:
            if isinstance(item, TableTokens):
                yield from item.tokens
            elif isinstance(item, TokenCall):
                if item.name:
                    yield self.function(item.name)
                for i, argument in enumerate(item.arguments):
                    yield FormulaToken(self._comma if i else self._open, None)
                    yield from self.tokens(argument)
                yield FormulaToken(self._close, None)
            else:
                yield item

    def _pop_name(self, expression: Expression) -> str:
        """Take the name of the function, if any, that an opening bracket follows."""
        for place in reversed(range(len(expression))):
            item = expression[place]
            code = getattr(item, "OpCode", None)
            is_own = code == self._external and item.Data.startswith(PREFIX)
            if is_own or code in self._names:
                del expression[place:]
                return item.Data[len(PREFIX) :] if is_own else self._names[code]
            if code not in self._blank:
                break
        return ""
