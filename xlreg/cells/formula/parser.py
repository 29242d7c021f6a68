"""A model formula, such as ln(wage) ~ educ + exper^2 + region, as a list of terms."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from functools import cache, cached_property
from itertools import dropwhile

from xlreg.cells.formula.expressions import SHIFTS, ExpressionParser, Node, chain, column_node
from xlreg.cells.formula.tokens import Token
from xlreg.cells.read.limits import LONGEST_FORMULA, MOST_ABSORBED, check_degree, check_size
from xlreg.cells.read.ranges import Block
from xlreg.errors import NUM, XlregError


@dataclass(frozen=True)
class Factor:
    """A variable or transform to a whole power, which is formed in extra precision."""

    node: Node
    power: int = 1
    spelling: str = field(default="", compare=False)

    @property
    def label(self) -> str:
        return self.spelling or self.node.label + (f"^{self.power}" if self.power > 1 else "")


Term = tuple[Factor, ...]  # their product
Terms = dict[frozenset[Factor], Term]  # in the order typed; a:b and b:a are one term


@dataclass(frozen=True)
class Formula:
    """Calls may share one, so its lists must not be changed."""

    responses: list[Node]
    terms: list[Term]  # all that get a coefficient, the instrumented ones last
    intercept: bool | None  # None when the formula does not say
    # The parts after a bar: y ~ x | absorbed | instrumented ~ instruments.
    absorbed: list[Term] = field(default_factory=list)
    instrumented: list[Term] = field(default_factory=list)
    instruments: list[Term] = field(default_factory=list)

    @cached_property
    def nodes(self) -> list[Node]:
        """The variables of `terms`."""
        return nodes_in(self.terms)

    @cached_property
    def coded_nodes(self) -> list[Node]:
        """The variables that become columns: those of the terms and of the instruments."""
        return nodes_in(self.terms + self.instruments)

    @cached_property
    def all_nodes(self) -> list[Node]:
        """Every variable that the formula reads, its left side first."""
        return [*self.responses, *nodes_in(self.terms + self.absorbed + self.instruments)]

    @property
    def is_plain(self) -> bool:
        return not (self.absorbed or self.instrumented)


# Recent formulas, by their text, their table's names, and whether they may have several responses.
# An edit of the data changes none of those.
PARSED_FORMULAS: dict[tuple[str, tuple[str, ...], bool], Formula] = {}
_MOST_PARSED = 64


def parse_formula(
    text: str,
    table: Block,
    several_responses: bool = False,
    reserved: Callable[[], Collection[int]] = tuple,
) -> Formula:
    """`reserved` gives the columns that a dot passes over."""
    if "~" not in text:
        raise XlregError(
            f'"{text[:40]}" is neither a range nor a model formula; a formula has a ~, as in '
            '"sales ~ price + region".'
        )
    key = text, tuple(table.names), several_responses
    if formula := PARSED_FORMULAS.get(key):
        return formula
    parser = _FormulaParser(text, table, reserved)
    formula = parser.formula(several_responses)
    # What a dot stands for depends on the data too. Long names would take room.
    if not parser.has_dot and sum(map(len, table.names)) <= LONGEST_FORMULA:
        if len(PARSED_FORMULAS) >= _MOST_PARSED:
            PARSED_FORMULAS.clear()
        PARSED_FORMULAS[key] = formula
    return formula


def powers(node: Node, degree: int) -> list[Term]:
    return [(Factor(node, power),) for power in range(1, check_degree(degree) + 1)]


def nodes_in(terms: list[Term]) -> list[Node]:
    return list(dict.fromkeys(factor.node for term in terms for factor in term))


def label_of(term: Term) -> str:
    return ":".join(factor.label for factor in term)


def columns_in(nodes: list[Node]) -> list[int]:
    parts = (part for node in nodes for part in node.walk())
    return list(dict.fromkeys(part.value for part in parts if part.kind == "column"))


def needs_time(nodes: list[Node]) -> bool:
    return any(part.kind in (*SHIFTS, "trend") for node in nodes for part in node.walk())


class _FormulaParser(ExpressionParser):
    def __init__(self, text: str, table: Block, reserved: Callable[[], Collection[int]]) -> None:
        super().__init__(text, table)
        self.reserved = cache(reserved)
        self.intercept: bool | None = None
        self.responses: list[Node] = []
        self.has_dot = False
        self.passed_over: Terms = {}  # by a dot; removing one of them is no fault

    def formula(self, several_responses: bool) -> Formula:
        responses = self._responses() if several_responses else [self.expression()]
        self.responses = responses
        self.expect("~")
        terms = self._terms()
        absorbed = self._absorbed(terms) if not self._has_instruments() and self.take("|") else {}
        instrumented, instruments = self._instruments(terms) if self.take("|") else ({}, {})
        terms |= instrumented
        if self.token.kind != "end":
            raise self.fault(
                "expected +, -, * or : between terms. Put arithmetic in I(), and a name that "
                "holds signs in [brackets]."
            )
        if not terms and (absorbed or self.intercept is False):
            raise self.fault("no term is left to fit.")
        for response in responses:
            if frozenset([Factor(response)]) in terms | absorbed | instruments:
                raise XlregError(f"{response.label} is on both sides of the formula; remove one.")
        parts = (list(part.values()) for part in (absorbed, instrumented, instruments))
        return Formula(responses, list(terms.values()), self.intercept, *parts)

    def _has_instruments(self) -> bool:
        """Whether the part after this bar holds a ~."""
        signs = (token.text for token in self.tokens[self.place + 1 :] if token.kind == "sign")
        return next((sign for sign in signs if sign in ("|", "~")), None) == "~"

    def _absorbed(self, terms: Terms) -> Terms:
        """Such as firm + region:year. As in fixest, ^ may stand for the colon, and 0 for none."""
        if self.token[:2] == ("number", "0"):
            self.place += 1
            return {}
        absorbed: list[Term] = []
        while not absorbed or self.take("+"):
            start, nodes = self.token, [self.operand()]
            while self.take(":", "^"):
                nodes.append(self.operand())
            if not all(columns_in([node]) for node in nodes):
                raise self.fault("an absorbed effect needs a column, as in y ~ x | firm.", start)
            effect = tuple(map(Factor, dict.fromkeys(nodes)))
            # In R's ivreg the terms are repeated after the bar, which would mean another model.
            if [key for key in terms if key >= frozenset(effect)] == [frozenset(effect)]:
                raise self.fault(
                    f"{label_of(effect)} is both a term and an absorbed effect; remove one. For "
                    "instruments, write y ~ x | educ ~ z.",
                    start,
                )
            absorbed.append(effect)
        if len(absorbed) > MOST_ABSORBED:
            raise XlregError(f"At most {MOST_ABSORBED} effects can be absorbed; use fewer.", NUM)
        return _keyed(absorbed)

    def _instruments(self, terms: Terms) -> tuple[Terms, Terms]:
        """The instrumented terms, and those instruments that are not terms of the model."""
        if not self._has_instruments():
            raise self.fault("join absorbed effects by +, or write instruments as educ ~ z.")
        with self.nested():  # so that 0 and 1 say nothing of the intercept
            instrumented = self._terms()
            self.expect("~")
            instruments = self._terms()
        if self.token.text == "|":
            raise self.fault("instruments come last, as in y ~ x | firm | educ ~ z1 + z2.")
        for key, term in instrumented.items():
            if key in terms or key in instruments:
                place = "before the |" if key in terms else "among the instruments"
                raise XlregError(f"{label_of(term)} is instrumented, so remove it {place}.")
        endogenous = {term[0].node for term in instrumented.values() if len(term) == 1}
        for term in (terms | instruments).values():
            if shared := [factor.node for factor in term if factor.node in endogenous]:
                raise XlregError(
                    f"{shared[0].label} is instrumented, so {label_of(term)} must be too; put it "
                    "beside that term, with an instrument of its own."
                )
        return instrumented, {key: term for key, term in instruments.items() if key not in terms}

    def _responses(self) -> list[Node]:
        responses: list[Node] = []
        while self.token.text != "~" and (not responses or self.take("+", ",")):
            responses.append(self.operand())
        if self.token.text != "~":
            raise self.fault("put each response's arithmetic in parentheses, as in (a - rf) + b.")
        return responses

    def _terms(self) -> Terms:
        terms: Terms = {}
        sign = self.take("+", "-") or "+"
        while sign:
            start = self.token
            if start.kind == "number" and start.text in ("0", "1") and not self.depth:
                self.place += 1
                self.intercept = (start.text == "1") == (sign == "+")
            elif sign == "+":
                terms = _joined(terms, self._crossing())
            else:
                for key in self._crossing():
                    if terms.pop(key, None) is None and key not in self.passed_over:
                        raise self.fault(
                            "- removes a term, and this one is not in the model. Write I(a - b) "
                            "for a difference, or [a-b] for a name.",
                            start,
                        )
            sign = self.take("+", "-") or ""
        return terms

    def _crossing(self) -> Terms:
        terms = self._interaction()
        while self.take("*"):
            other = self._interaction()
            terms = _joined(_joined(terms, other), _products(terms, other))
        return terms

    def _interaction(self) -> Terms:
        terms = self._factor()
        while self.take(":"):
            terms = _products(terms, self._factor())
        return terms

    def _factor(self) -> Terms:
        start = self.token
        if self.take("("):
            with self.nested():
                terms = self._terms()
            self.expect(")")
            if self.take("^"):
                raise self.fault("write I((a + b)^2) for a square, a*b for interactions.", start)
            return terms
        if start.text == "." and start.kind == "name":
            self.place += 1
            return self._other_columns()
        node = self.operand()
        if self.take("^"):
            node = chain(node, [("^", self._exponent(start))])
        if not columns_in([node]) and not needs_time([node]):
            raise self.fault("a term needs a column. Put a name like 2020 in [brackets].", start)
        if node.kind == "poly":
            return _keyed(powers(_bracketed(node.operands[0]), node.value))
        return _keyed([(_as_factor(node),)])

    def _other_columns(self) -> Terms:
        """What a dot stands for: the columns that have no other job, here or after a bar."""
        self.has_dot, table = True, self.table
        after_bar = dropwhile(lambda token: token[:2] != ("sign", "|"), self.tokens)
        named = [t.text for t in after_bar if t.kind in ("name", "quoted") and table.has(t.text)]
        taken = {*columns_in(self.responses), *self.reserved(), *map(table.find, named)}
        columns = [(Factor(column_node(table, j)),) for j in range(len(table.names))]
        self.passed_over = _keyed([columns[j] for j in taken])
        if len(taken) == len(columns):
            raise self.fault("the table has no other column for the dot to stand for.")
        return _keyed([term for j, term in enumerate(columns) if j not in taken])

    def _exponent(self, term: Token) -> Node:
        token = self.token
        is_name = token.kind in ("name", "quoted")
        exponent = None if is_name else self.signed()
        if exponent is None or columns_in([exponent]) or needs_time([exponent]):
            raise self.fault(
                "a power that is not a number is not linear in its parameters. Give a number, or "
                "take logs of both sides.",
                term,
            )
        return exponent


def _as_factor(node: Node) -> Factor:
    inner = node.operands[0] if node.kind == "I" else node
    if inner.kind == "chain" and inner.value == ("^",):
        base, exponent = inner.operands
        if exponent.kind == "number" and exponent.value >= 1 and exponent.value.is_integer():
            return Factor(base, check_degree(int(exponent.value)), node.label)
    return Factor(node)


def _bracketed(node: Node) -> Node:
    needs_brackets = node.kind in ("chain", "negate")
    return Node("I", f"I({node.label})", None, (node,)) if needs_brackets else node


def _keyed(terms: list[Term]) -> Terms:
    return _joined({}, {frozenset(term): term for term in terms})


def _joined(first: Terms, second: Terms) -> Terms:
    joined = first | {key: term for key, term in second.items() if key not in first}
    check_size(0, len(joined))
    return joined


def _products(first: Terms, second: Terms) -> Terms:
    check_size(0, len(first) * len(second))
    return _keyed([_product(a, b) for a in first.values() for b in second.values()])


def _product(first: Term, second: Term) -> Term:
    factors = {factor.node: factor for factor in first}
    for factor in second:
        same = factors.get(factor.node)
        power = check_degree(factor.power + same.power) if same else 0
        factors[factor.node] = Factor(factor.node, power) if same else factor
    return tuple(factors.values())


def range_formula(x: Block, degree: int) -> Formula:
    """What a plain range of predictors amounts to."""
    nodes = [column_node(x, j) for j in range(len(x.names))]
    if degree > 1 and len(nodes) > 1:
        raise XlregError(
            f"degree needs a single x, but x has {len(nodes)} columns; use a formula with poly()."
        )
    return Formula([], [term for node in nodes for term in powers(node, degree)], None)
