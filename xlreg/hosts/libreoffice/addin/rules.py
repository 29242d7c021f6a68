"""The formulas that stand outside cells: defined names, conditional formats and validations."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

from com.sun.star.sheet.AddressConvention import OOO
from com.sun.star.sheet.ConditionEntryType import CONDITION

from .objects import assign
from .syntax import OUR_FUNCTION

# Excel saves a call behind a link to its add-in, as in [1]!OLS_SLOPE(...).
LINK = re.compile(rf"(?:\[\d+\]|'[^']*'|[\w.]+)!(?=(?:{OUR_FUNCTION.pattern})\()", re.IGNORECASE)


class Rule(NamedTuple):
    title: str  # where the user finds it
    cell: Any  # its relative references start from here
    text: str
    tokens: Callable[[], Any]
    rewrite: Callable[[tuple[Any, ...]], None]


def names(document: Any) -> list[Any]:
    return [name for scope in (document, *document.Sheets) for name in scope.NamedRanges]


def calling_rules(document: Any) -> list[Rule]:
    """Those that name one of our functions."""
    origin = document.Sheets[0][0, 0]
    rules = [name_rule(n, origin) for n in names(document) if OUR_FUNCTION.search(n.Content)]
    for sheet in document.Sheets:
        rules += [*_conditions(sheet, document), *_validations(sheet, document)]
    return rules


def name_rule(name: Any, cell: Any) -> Rule:
    def rewrite(tokens: tuple[Any, ...]) -> None:
        name.setTokens(tokens)
        name.setContent(name.Content)  # parsed again

    return Rule(f"the name {name.Name}", cell, name.Content, name.getTokens, rewrite)


def _conditions(sheet: Any, document: Any) -> Iterator[Rule]:
    for group in sheet.ConditionalFormats.ConditionalFormats:
        for entry in map(group.getByIndex, range(group.Count)):
            for side in ("Formula1", "Formula2") if entry.Type == CONDITION else ():
                if OUR_FUNCTION.search(text := entry.getPropertyValue(side) or ""):
                    cell, parser = group.Range[0][0, 0], _parser(document)  # in the user's syntax
                    enter = partial(entry.setPropertyValue, side)
                    yield _text_rule("the conditional format of", cell, text, parser, enter)


def _validations(sheet: Any, document: Any) -> Iterator[Rule]:
    for cells in sheet.UniqueCellFormatRanges:
        validation = cells.Validation
        for side in "Formula1", "Formula2":
            if OUR_FUNCTION.search(text := getattr(validation, side)):
                cell = sheet[validation.SourcePosition.Row, validation.SourcePosition.Column]
                parser = _parser(document, CompileEnglish=True, FormulaConvention=OOO)
                enter = partial(_validate, cells, validation, side)
                yield _text_rule("the validation of", cell, text, parser, enter)


def _validate(cells: Any, validation: Any, side: str, text: str) -> None:
    setattr(validation, side, text)
    cells.Validation = validation  # which was a copy


def _parser(document: Any, **syntax: Any) -> Any:
    return assign(document.createInstance("com.sun.star.sheet.FormulaParser"), **syntax)


def _text_rule(kind: str, cell: Any, text: str, parser: Any, enter: Callable[[str], None]) -> Rule:
    return Rule(
        f"{kind} {cell.AbsoluteName.replace('$', '')}",
        cell,
        text,
        partial(parser.parseFormula, LINK.sub("", text), cell.CellAddress),
        lambda tokens: enter(parser.printFormula(tokens, cell.CellAddress)),
    )
