"""Calculate one formula, given the cells that it reads."""

import difflib
import functools
import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from xlreg.cells.read.values import ERROR_NUMBERS
from xlreg.errors import XlregError
from xlreg.files.xlsx.addresses import LAST_ROW, Area, moved, parse_area
from xlreg.files.xlsx.cells import ErrorValue, Scalar
from xlreg.files.xlsx.sheet import SheetXml, StoredFormula
from xlreg.functions import FUNCTIONS
from xlreg.hosts.embedded.live_cells import LiveCells
from xlreg.hosts.embedded.names import Names
from xlreg.hosts.embedded.natives import NATIVES, Native, Several
from xlreg.hosts.embedded.natives.texts import OF_DATES
from xlreg.hosts.embedded.syntax import TOKEN, Address, Call, DefinedName, Node, parse, sheet_name
from xlreg.hosts.embedded.values import (
    Array,
    CannotCalculate,
    Disputed,
    Erred,
    Reference,
    as_scalar,
    check_room,
)

Value = Scalar | Array | Reference

NOT_AN_ARRAY = "it has several values where one belongs, but is not an array formula"
_OF_A_PLACE = {"COLUMN", "COLUMNS", "OFFSET", "ROW", "ROWS"}  # these never read their first cells
_PICKING = {"CHOOSE", "IF", "IFERROR", "IFNA"}
# In an xlreg call these may be given whole columns cut short, as they leave each row to itself.
_ROW_BY_ROW = {"CHOOSECOLS", "FILTER", "HSTACK", "TRANSPOSE"}
_SUBTOTALS = "AVERAGE COUNT COUNTA MAX MIN PRODUCT STDEV STDEVP SUM VAR VARP"


@dataclass
class Surroundings:
    """All that a formula can ask about its workbook."""

    sheets: dict[str, SheetXml]
    names: Names
    from_1904: bool
    cells: LiveCells
    # A summary of a long range, filled down, is calculated once.
    remembered: Any = field(
        default_factory=lambda: functools.lru_cache(256, typed=True)(Native.once)
    )


@dataclass(frozen=True)
class Scope:
    offset: tuple[int, int]  # by which relative addresses move
    # Whether ranges are calculated whole: "argument" is in an ordinary cell's SUMPRODUCT and its
    # like, which in Excel do not reach inside an IF.
    arrays: Literal["no", "argument", "yes"]
    bottom: int = LAST_ROW  # where whole columns are cut off
    variables: tuple[tuple[str, Any], ...] = ()  # of LET


class Evaluation:
    def __init__(self, formula: StoredFormula, book: Surroundings) -> None:
        self.reasons: list[str] = []  # why an xlreg function gave an error
        self._cell, self._book = formula, book
        self._scope = Scope(formula.offset, "no" if formula.kind == "plain" else "yes")
        self._meanings: dict[tuple[str, Scope], Value] = {}

    def result(self) -> Array:
        if self._cell.kind == "data table":
            raise CannotCalculate("it is a what-if data table")
        tree, scope, least = parse(self._cell.text), self._scope, 0.0
        if isinstance(tree, Call) and tree.name in ("+", "-"):
            # A last subtraction that leaves only rounding error gives 0.
            first = self._values(self._evaluate(tree.arguments[0], scope), scope)
            least = 8 * math.ulp(first) if type(first) is float else 0.0
            tree = Call(tree.name, [0.0 if first is None else first, tree.arguments[1]])
        result = self._array(self._values(self._evaluate(tree, scope), scope))
        cells = [
            0.0 if c is None or (type(c) is float and abs(c) < least) else c for c in result.cells
        ]
        return Array(cells, result.width)

    def parts(self, tree: Node, scope: Scope | None = None) -> Iterator[tuple[Node, Scope]]:
        """Every address, name and call in a formula, and in the defined names that it uses."""
        waiting, opened = [(tree, scope or self._scope)], set()
        while waiting:
            node, scope = waiting.pop()
            yield node, scope
            if isinstance(node, Call):
                unread = node.name in _OF_A_PLACE and Address in map(type, node.arguments[:1])
                arguments = node.arguments[1:] if unread else node.arguments
                waiting += [(each, scope) for each in arguments if isinstance(each, tuple)]
                if node.name not in NATIVES and node.name not in FUNCTIONS:
                    waiting.append((DefinedName("", node.name), scope))  # it may be a LAMBDA
            elif isinstance(node, DefinedName) and node not in opened:
                opened.add(node)
                if definition := self._definition(node):
                    waiting.append((parse(definition), self._of_name(scope)))

    def references(self, tree: Node, scope: Scope | None = None) -> Iterator[Reference]:
        """Every area that a formula names, whether or not its calculation would come to it."""
        for node, inner in self.parts(tree, scope):
            if isinstance(node, Address) and "[" not in node.sheet:
                first, _, last = node.sheet.partition(":")
                tabs = list(self._book.sheets)
                ends = [tabs.index(self._sheet(name)) for name in (first, last or first)]
                for sheet in tabs[min(ends) : max(ends) + 1]:
                    yield self._reference(Address(sheet, node.text), inner)
            elif isinstance(node, DefinedName):
                yield from filter(None, [self._book.names.table_range(node.text, self._cell)])

    def computed_references(self, tree: Node) -> Iterator[Reference]:
        """The areas that a formula reaches without naming them."""
        for node, scope in self.parts(tree):
            match node:
                case Call(":" | "INDIRECT" | "OFFSET"):
                    reached = self._evaluate(node, scope)
                case Call("SUMIF" | "AVERAGEIF", [tested, _, summed]):  # one takes the other's size
                    size = [Call("ROWS", [tested]), Call("COLUMNS", [tested])]
                    reached = self._evaluate(Call("OFFSET", [summed, 0.0, 0.0, *size]), scope)
                case _:
                    continue
            if isinstance(reached, Reference):
                yield reached

    def _evaluate(self, node: Node, scope: Scope) -> Value:
        if isinstance(node, Address):
            return self._reference(node, scope)
        if isinstance(node, DefinedName):
            return self._meaning(node, scope)
        if not isinstance(node, Call):
            return node
        try:
            return self._call(node, scope)
        except Disputed as case:
            what = node.name if node.name.isupper() else "an operator"
            raise CannotCalculate(
                f"the engine declines {what} for {case}, where spreadsheet programs may differ"
            ) from None

    def _call(self, call: Call, scope: Scope) -> Value:
        name, arguments = call
        if name in FUNCTIONS:
            return self._xlreg(call, scope)
        if name in OF_DATES and self._book.from_1904:
            raise CannotCalculate("it works with dates, and the workbook uses the 1904 date system")
        match name, arguments:
            case "(", [inside]:
                return self._evaluate(inside, scope)
            case "=" | ">" | "<>", [Call("LEN", [tested]), 0.0]:
                # A test for emptiness does not depend on how a number would be spelled.
                return self._call(Call(name, [Call("filled?", [tested]), 0.0]), scope)
            case "ROW", []:
                return float(self._own_cell().top)
            case "COLUMN", []:
                return float(self._own_cell().left)
            case "LET", [DefinedName(_, variable), meaning, *rest] if rest:
                bound = variable.lower(), self._evaluate(meaning, replace(scope, arrays="yes"))
                inner = replace(scope, variables=(*scope.variables, bound))
                return self._evaluate(Call("LET" if rest[1:] else "(", rest), inner)
            case "ANCHORARRAY", [anchor]:
                return self._spill(self._evaluate(anchor, scope))
            case "SINGLE", [several]:
                return self._own(self._evaluate(several, replace(scope, arrays="yes")))
            case "INDIRECT", [address]:
                return self._indirect(self._values(self._evaluate(address, scope), scope))
            case "SUBTOTAL", [code, cells]:
                return self._subtotal(
                    self._values(self._evaluate(code, scope), scope), cells, scope
                )
            case "union" | "intersect", _:
                raise CannotCalculate("it joins or intersects ranges; select one block of cells")
        if name not in NATIVES:
            near = difflib.get_close_matches(name, FUNCTIONS, n=1, cutoff=0.8)
            hint = f" (is {near[0]} meant?)" if near else ""
            raise CannotCalculate(f"the engine has no function {name}{hint}")
        result = self._native(call, scope)
        if isinstance(result, Array) and Reference in result.kinds:
            raise Disputed("several positions at once")
        if name in ("ROW", "COLUMN") and scope.arrays == "no" and self._array(result).cells[1:]:
            raise CannotCalculate(NOT_AN_ARRAY)
        return result

    def _native(self, call: Call, scope: Scope) -> Value:
        name, nodes = call
        native = NATIVES[name]
        readers, given = native.readers_of(len(nodes)), []
        if name in _PICKING and scope.arrays == "argument":
            scope = replace(scope, arrays="no")
        for reader, node in zip(readers, nodes, strict=True):
            given.append(self._argument(call, reader, node, scope))
            if name in _PICKING and len(given) == 1 and not isinstance(given[0], Array):
                return self._picked(call, given[0], scope)
        several = [
            place
            for place, reader in enumerate(readers)
            if isinstance(given[place], Array) and not isinstance(reader, Several)
        ]
        if not several:
            sources = {each.source for each in given if isinstance(each, Array)}
            once = (
                self._book.remembered
                if sources and sources <= {"cells", "columns"}
                else Native.once
            )
            return once(native, readers, *given)
        if native.repeats == "never" or (native.repeats != "always" and self._cell.kind != "spill"):
            raise Disputed("several values at once")
        height, width = map(max, zip(*(given[place].shape for place in several), strict=True))
        check_room(height, width)
        columns = [[each] * (height * width) for each in given]
        for place in several:
            # Only IF pads in LibreOffice as it does in Excel; all else stops at the shorter array.
            fits = given[place].height in (1, height) and given[place].width in (1, width)
            if not (fits or name == "IF"):
                raise Disputed("arrays of unequal size")
            columns[place] = given[place].stretched(height, width)
        results = list(map(functools.partial(native.once, readers), *columns))
        if name != "OFFSET":
            results = [
                self._one_of_many(each) if isinstance(each, Array | Reference) else each
                for each in results
            ]
        return Array(results, width)

    def _argument(self, call: Call, reader: Any, node: Node, scope: Scope) -> Any:
        if node is None:
            empty = NATIVES[call.name].empty
            if empty == "default" and call.arguments[-1] is not None:
                return ...
            if empty != "blank" or isinstance(reader, Several):
                raise Disputed("an argument left empty")
        if not isinstance(reader, Several):
            return self._values(self._evaluate(node, scope), scope)
        if reader.kind != "range" and scope.arrays == "no" and call.name not in ("ROWS", "COLUMNS"):
            scope = replace(scope, arrays="argument")
        if scope.bottom < LAST_ROW and call.name not in _ROW_BY_ROW:
            scope = replace(scope, bottom=LAST_ROW)
        given = self._evaluate(node, scope)
        if reader.kind == "reference":
            return given
        if not isinstance(given, Reference):
            return self._array(given)
        if reader.kind == "range" and given.area.bottom == LAST_ROW:
            bottom = self._last_row(parse(self._cell.text), None, given) + 1
            is_summary = len(NATIVES[call.name].readers) == 1  # to which shape means nothing
            return self._book.cells.read(given, bottom, narrow=is_summary)
        return self._read(given, scope)

    def _picked(self, call: Call, first: Scalar, scope: Scope) -> Value:
        """Calculate only the argument that a function such as IF picks."""
        native = NATIVES[call.name]
        try:
            picked = native.body(native.readers[0](first), *call.arguments[1:])  # type: ignore[operator]
        except Erred as error:
            return ErrorValue(error)
        if picked is None and None in call.arguments:
            raise Disputed("an argument left empty")
        return self._evaluate(picked, scope)

    def _xlreg(self, call: Call, scope: Scope) -> Value:
        """Whole columns are cut to one height, at the last row that any of them uses."""
        inner = replace(scope, arrays="yes", bottom=max(self._last_row(call, scope), 1))
        cells: list[Any] = []
        for node in call.arguments:
            given = self._values(self._evaluate(node, inner), inner)
            if isinstance(given, Array):
                excess = LAST_ROW - inner.bottom  # of a column that was calculated before the call
                rows = given.tuples
                cells.append(rows[: len(rows) - excess] if len(rows) > excess else rows)
            elif given is None and node is not None:
                cells.append("")  # blank, but not left out
            else:
                cells.append(given)
        function = FUNCTIONS[call.name]
        try:
            result = function.calculate(*cells)
        except XlregError as fault:
            self.reasons.append(str(fault))
            result = function(*cells)
        except MemoryError:
            raise
        except Exception as fault:
            raise CannotCalculate(f"xlreg met a fault of its own, {fault!r}; report it") from None
        if isinstance(result, str) and result in ERROR_NUMBERS:
            return ErrorValue(result)
        grid = result if isinstance(result, list) else [[result]]
        return Array.of(
            [ErrorValue(c) if c in ERROR_NUMBERS else as_scalar(c) for c in row] for row in grid
        )

    def _subtotal(self, code: Any, node: Node, scope: Scope) -> Value:
        """Also of many references, as in SUBTOTAL(103,OFFSET(A2,ROW(A2:A9)-ROW(A2),0))."""
        if code not in (*range(1, 12), *range(101, 112)):
            raise Disputed("such a function number")
        native = NATIVES[_SUBTOTALS.split()[int(code) % 100 - 1]]
        is_offset = isinstance(node, Call) and node.name == "OFFSET"
        given = self._array(self._native(node, scope) if is_offset else self._evaluate(node, scope))  # type: ignore[arg-type]
        if given.kinds != {Reference}:
            raise Disputed("values in place of a reference")
        readers = native.readers_of(1)
        totals = [native.once(readers, self._visible(each, code < 100)) for each in given.cells]
        return Array(totals, given.width)

    def _visible(self, reference: Reference, only_filtered: bool) -> Array:
        """The cells that a subtotal counts: none that is hidden, or is a subtotal itself."""
        book, (name, area) = self._book, reference
        sheet = book.sheets[name]
        values = book.cells.read(
            reference, book.cells.last_row(reference) if area.height > 1 else LAST_ROW
        )
        hidden = sheet.hidden_rows.intersection(range(area.top, area.top + values.height))
        if only_filtered and hidden:
            # The file does not say why a row is hidden, but within a filter it makes no odds.
            filters = sheet.filtered() + [a for on, a in book.names.filtered_tables if on == name]
            if not all(any(a.top < row <= a.bottom for a in filters) for row in hidden):
                raise Disputed("rows hidden outside a filter")
        totals = {
            cell
            for outcome in book.cells.formulas_in(reference)
            if "SUBTOTAL(" in outcome.text or "AGGREGATE(" in outcome.text
            for cell in outcome.block.cells()
        }
        pairs = zip(area.cells(), values.cells, strict=False)
        return Array([v for at, v in pairs if at[0] not in hidden and at not in totals], 1, "cells")

    def _spill(self, anchor: Value) -> Reference:
        if isinstance(anchor, Reference):
            self._book.cells.read(anchor)
            for outcome in self._book.cells.formulas_in(anchor):
                cell = outcome.formula
                is_anchor = anchor.area == (cell.row, cell.column) * 2 and cell.kind == "spill"
                if is_anchor and not (
                    outcome.block == anchor.area and outcome.stored != outcome.result
                ):
                    return Reference(anchor.sheet, outcome.block)
        raise Disputed("a cell that does not spill")

    def _indirect(self, address: Any) -> Reference:
        token = TOKEN.fullmatch(address) if type(address) is str else None
        if not (token and token["address"] and parse_area(token["address"])) or token["space"]:
            raise Disputed("anything but a plain address")
        return self._reference(Address(sheet_name(token), token["address"]), Scope((0, 0), "no"))

    def _own(self, several: Value) -> Value:
        """The @ operator: the cell in the formula's own row or column, or else the first value."""
        if not isinstance(several, Reference):
            return self._array(several).cells[0]
        area, own = several.area, self._own_cell()
        row = area.top if area.height == 1 else own.top
        column = area.left if area.width == 1 else own.left
        if min(area.height, area.width) > 1 or not area.overlaps(Area(row, column, row, column)):
            raise Disputed("a range that does not pass the formula's own row or column")
        return Reference(several.sheet, Area(row, column, row, column))

    def _own_cell(self) -> Area:
        if self._cell.kind == "array" and self._cell.block[:2] != self._cell.block[2:]:
            raise Disputed("an array formula of several cells")
        return Area(self._cell.row, self._cell.column, self._cell.row, self._cell.column)

    def _values(self, given: Value, scope: Scope) -> Scalar | Array:
        """Where one value belongs. Excel would cut a range down to the formula's own row."""
        if isinstance(given, Reference):
            if scope.arrays == "no" and given.area[:2] != given.area[2:]:
                raise CannotCalculate(NOT_AN_ARRAY)
            given = self._read(given, scope)
        return given.cells[0] if isinstance(given, Array) and len(given.cells) == 1 else given

    def _one_of_many(self, result: Array | Reference) -> Scalar:
        values = self._book.cells.read(result) if isinstance(result, Reference) else result
        if len(values.cells) > 1:
            raise Disputed("an array of arrays")
        return values.cells[0]

    def _array(self, given: Any) -> Array:
        return given if isinstance(given, Array) else Array([given], 1, "single")

    def _read(self, reference: Reference, scope: Scope) -> Array:
        if reference.area.bottom < LAST_ROW or scope.bottom == LAST_ROW:
            return self._book.cells.read(reference)
        if self._book.cells.last_row(reference) > scope.bottom:
            raise CannotCalculate("it computes a reference to whole columns; select their rows")
        return self._book.cells.read(reference, scope.bottom)

    def _last_row(self, tree: Node, scope: Scope | None, *more: Reference) -> int:
        """The last row in use, among the whole columns that a formula or a call names."""
        bound = [each for _, each in (scope or self._scope).variables if type(each) is Reference]
        named = [*self.references(tree, scope), *bound, *more]
        columns = (each for each in named if each.area.bottom == LAST_ROW)
        return max(map(self._book.cells.last_row, columns), default=LAST_ROW)

    def _reference(self, address: Address, scope: Scope) -> Reference:
        area = parse_area(moved(address.text, scope.offset))
        assert area is not None
        return Reference(self._sheet(address.sheet), area)

    def _sheet(self, name: str) -> str:
        if not name or name in self._book.sheets:
            return name or self._cell.sheet
        if "[" in name:
            raise CannotCalculate("it refers to another workbook")
        if ":" in name:
            raise CannotCalculate("it has a range across several sheets")
        for sheet in self._book.sheets:
            if sheet.lower() == name.lower():
                return sheet
        raise CannotCalculate(f"the workbook has no sheet {name}")

    def _meaning(self, name: DefinedName, scope: Scope) -> Value:
        if name.text.lower() in (variables := dict(scope.variables)):
            return variables[name.text.lower()]
        sheet = self._sheet(name.sheet)
        if (definition := self._definition(name)) is None:
            if table := self._book.names.table_range(name.text, self._cell):
                return table
            raise CannotCalculate(f"the workbook has no name or table {name.text}")
        known = f"{sheet}!{definition}", self._of_name(scope)
        if known not in self._meanings:  # names that use names could multiply without end
            self._meanings[known] = self._evaluate(parse(definition), known[1])
        return self._meanings[known]

    def _definition(self, name: DefinedName) -> str | None:
        if "[" in name.sheet:
            return None
        return self._book.names.definition(name.text, name.sheet or self._cell.sheet)

    def _of_name(self, scope: Scope) -> Scope:
        """A name is always an array formula, with relative addresses as seen from A1."""
        return Scope((self._cell.row - 1, self._cell.column - 1), "yes", scope.bottom)
