"""Rows that are called Total, Mean, SD and the like, and whether their numbers bear that out."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from xlreg.cells.read.columns import is_date, is_name
from xlreg.cells.read.ranges import Block
from xlreg.cells.read.source import Source
from xlreg.cells.read.values import Cell, is_blank
from xlreg.stats.arrays import Array, Indices, Mask

_LABEL_COLUMNS = 6  # labels stand at a table's left
_CLOSING_ROWS = 20  # rows such as Mean and SD stand at its foot
_SHORT_TABLE = 10_000  # a longer one is read through only if its ends or its largest y show a label
_ROWS_TRIED = 10  # of the rows that share a label

_TOTAL = r"(?:totals?|totaal|totale|totalt|sum|summe|gesamt|insgesamt|somme|suma)"
_MEAN = r"(?:mean|average|avg|mittelwert|moyenne)"
_CAN_BE_NOTHING_ELSE = re.compile(rf"(?:grand |sub[- ]?){_TOTAL}\W*", re.IGNORECASE)
_STEMS = ["tota", "sum", "gesamt", "somme", "world"]  # to search a whole column quickly
_STEMS += ["mean", "average", "avg", "mittelwert", "moyenne"]

# A plain label says what its row is. A name may as well be data: Max, SD for South Dakota, All.
# A phrase has such a word among others, as "North total" and the film "Total Recall" do.
Strength = Literal["plain", "name", "phrase"]
Statistic = Callable[[Array], list[float]]  # the values that a row may hold, given its data


def _sum_or_mean(values: Array) -> list[float]:
    return [values.sum(), values.mean()]  # a total row gives the mean of a rate


def _deviations(values: Array) -> list[float]:
    return [values.std(ddof=1), values.std()]


_MEANINGS: list[tuple[str, Strength, Statistic]] = [
    (rf"(?:grand |sub[- ]?)?{_TOTAL}", "plain", _sum_or_mean),
    (rf"(?:grand |overall )?{_MEAN}", "plain", lambda v: [v.mean()]),
    (r"median", "plain", lambda v: [np.median(v)]),
    (r"st(?:d|andard)?\.? ?dev\w*(?:\.[sp])?", "plain", _deviations),
    (r"st(?:d|andard)?\.? ?err\w*", "plain", lambda v: [v.std(ddof=1) / len(v) ** 0.5]),
    (r"variance", "plain", lambda v: [v.var(ddof=1), v.var()]),
    (r"correl(?:ation)?|covariance|skew(?:ness)?|kurt(?:osis)?", "plain", lambda v: []),
    (r"all|overall|world", "name", _sum_or_mean),
    (r"min(?:imum)?", "name", lambda v: [v.min()]),
    (r"max(?:imum)?", "name", lambda v: [v.max()]),
    (r"range", "name", lambda v: [np.ptp(v)]),
    (r"count|n|obs(?:ervations)?", "name", lambda v: [len(v)]),
    (r"s\.?d|std", "name", _deviations),
    (r"var(?:\.?[sp])?", "name", lambda v: [v.var(ddof=1), v.var()]),
    (r"s\.?e\.?m?", "name", lambda v: [v.std(ddof=1) / len(v) ** 0.5]),
    (r"corr|mode|cv|iqr|\d\d%", "name", lambda v: []),
    (rf"{_TOTAL}\b.*|.*\b(?:sub)?{_TOTAL}", "phrase", _sum_or_mean),
    (rf".*\b{_MEAN}", "phrase", lambda v: [v.mean()]),
]
_LABEL = re.compile("|".join(rf"({words})\W*" for words, _, _ in _MEANINGS), re.IGNORECASE)


@dataclass
class TextColumn:
    """A column that may name the rows."""

    block: Block
    place: int
    is_modelled: bool

    @cached_property
    def distinct(self) -> tuple[list[Cell], Indices]:
        return self.block.distinct(self.place)

    def cell(self, row: int) -> Cell:
        cells, codes = self.distinct
        return cells[codes[row]]

    @property
    def is_short(self) -> bool:
        return self.block.height <= _SHORT_TABLE


@dataclass
class _Label:
    text: str
    rows: list[int]
    strength: Strength
    statistic: Statistic

    @property
    def is_total(self) -> bool:
        return self.statistic is _sum_or_mean


def text_columns(source: Source, columns: Sequence[int]) -> list[TextColumn]:
    """The first columns and a data frame's index, where they hold words."""
    found = []
    for block in source.dated_blocks:
        if block.is_all_numbers(read=source.responses is not None):
            continue
        last = block.height - 1
        for j in range(min(len(block.names), _LABEL_COLUMNS)):
            if block.is_known_numbers(j):
                continue
            is_modelled = block is source.table and j in columns
            ends = block.sample(j, [0, 1, last - 1, last])
            if is_modelled:  # empty text is a gap here, and elsewhere may lie between labels
                ends = [cell for cell in ends if not is_blank(cell)]
            if any(map(is_name, ends)) or (is_modelled and not block.column(j).is_numeric):
                found.append(TextColumn(block, j, is_modelled))
    return found


def labelled_totals(
    column: TextColumn, numbers: list[Array], is_data: Mask
) -> tuple[list[int], dict[int, str]]:
    """The rows that surely sum up others, and those that may, with their labels."""
    labels = _labels(column, numbers, is_data)
    if not labels:
        return [], {}
    rows = np.flatnonzero(is_data)
    others = is_data.copy()
    others[[row for label in labels if label.strength != "name" for row in label.rows]] = False
    breaks = np.flatnonzero(is_data & ~others).tolist()
    # Where numbers or dates belong, a word can be nothing but a label.
    neighbours = [column.cell(row) for row in np.flatnonzero(others)[:_CLOSING_ROWS]]
    among_words = any(is_name(cell) and not is_date(cell) for cell in neighbours)

    sure: list[int] = []
    unproven: list[_Label] = []
    labelled = {row for label in labels for row in label.rows}
    last_of_data = next((row for row in rows[::-1] if row not in labelled), -1)
    for label in labels:
        speaks_for_itself = _CAN_BE_NOTHING_ELSE.fullmatch(label.text) or (
            label.strength != "name" and not among_words
        )
        # Anywhere but once and below all the data, SD is South Dakota, whatever its numbers.
        may_sum_up = (
            label.strength != "name"
            or label.is_total
            or (len(label.rows) == 1 and label.rows[0] > last_of_data)
        )
        if speaks_for_itself or (may_sum_up and _is_borne_out(label, numbers, others, breaks)):
            sure += label.rows
            others[label.rows] = False
        else:
            unproven.append(label)

    # Below a last Total or Mean, the other statistics need no proof, and nothing is data.
    single = {label.rows[0]: label for label in labels if len(label.rows) == 1}
    foot = _foot(single, sure, rows[-_CLOSING_ROWS:].tolist())
    if sure == foot and len(foot) == 1 and single[foot[0]].strength == "name":
        return [], {foot[0]: single[foot[0]].text}  # Max may well have the top marks
    sure += [row for row in foot if row in single]
    doubtful = {row: str(column.cell(row) or "") for row in foot if row not in sure}
    ends_with_total = any(
        label.is_total and {rows[0], rows[-1]} & {*label.rows} for label in labels
    )
    for label in unproven:
        may_be_largest = label.is_total and label.strength != "phrase"
        is_largest = may_be_largest and _holds_the_largest(label, numbers, is_data)
        if _raises_doubt(label, column, rows[-1], ends_with_total, is_largest):
            doubtful |= {row: label.text for row in label.rows if row not in sure}
    return sorted(set(sure)), {
        row: text
        for row, text in sorted(doubtful.items())
        if numbers and not np.isnan(numbers[0][row])  # or it is dropped anyway
    }


def _labels(column: TextColumn, numbers: list[Array], is_data: Mask) -> list[_Label]:
    height = len(is_data)
    likely = [*range(min(3, height)), *range(max(height - _CLOSING_ROWS, 0), height)]
    if numbers and not column.is_short:
        likely.append(int((numbers[0] == np.fmax.reduce(numbers[0])).argmax()))
    texts = {cell for cell in column.block.sample(column.place, likely) if isinstance(cell, str)}
    if not (column.is_short or any(map(_meaning, texts))):
        return []
    cells, codes = column.distinct
    words = [cell for cell in cells if isinstance(cell, str)]
    joined = " ".join(words).lower()
    if stems := [stem for stem in _STEMS if stem in joined]:
        texts |= {word for word in words if any(stem in word.lower() for stem in stems)}
    labels = {text: _Label(text.strip(), [], *m) for text in texts if (m := _meaning(text))}
    if not labels:
        return []
    by_code = {code: labels[str(cell)] for code, cell in enumerate(cells) if cell in labels}
    for row in np.flatnonzero(is_data & np.isin(codes, list(by_code))).tolist():
        by_code[codes[row]].rows.append(row)
    # What most rows are called, as "Population, total" may be, marks none of them out.
    found = [label for label in labels.values() if label.rows]
    if 2 * sum(len(label.rows) for label in found if label.strength != "name") > is_data.sum():
        found = [label for label in found if label.strength != "phrase" and len(label.rows) == 1]
    return sorted(found, key=lambda label: label.rows[0])


def names_a_total(text: str) -> bool:
    """Whether a row with this label may sum up others."""
    return _meaning(text) is not None


def _meaning(text: str) -> tuple[Strength, Statistic] | None:
    match = _LABEL.fullmatch(text.strip()) if len(text) < 100 else None
    return _MEANINGS[match.lastindex - 1][1:] if match and match.lastindex else None


def _is_borne_out(label: _Label, numbers: list[Array], others: Mask, breaks: list[int]) -> bool:
    """Whether each row with this label holds what it says of some group of the other rows."""
    return all(
        any(_sums_up(label, row, group, numbers, others) for group in _groups(label, row, breaks))
        for row in label.rows[:_ROWS_TRIED]
    )


def _groups(label: _Label, row: int, breaks: list[int]) -> Iterator[slice]:
    """The rows back to the last labelled one, those on to the next, all above, and all."""
    before, after = bisect_left(breaks, row), bisect_right(breaks, row)
    if label.strength != "name":
        yield slice(breaks[before - 1] if before else 0, row)
        yield slice(row, breaks[after] if after < len(breaks) else None)
    if len(breaks) - after < _CLOSING_ROWS:
        yield slice(row)
    if label.is_total and before < _CLOSING_ROWS:
        yield slice(None)


def _sums_up(label: _Label, row: int, group: slice, numbers: list[Array], others: Mask) -> bool:
    members = (group.start or 0) + np.flatnonzero(others[group])
    members = members[members != row]
    pairs = [(float(column[row]), _present(column[members])) for column in numbers]
    fewest = 1 if label.is_total else 2
    pairs = [
        (cell, values) for cell, values in pairs if np.isfinite(cell) and len(values) >= fewest
    ]
    sums = [len(values) for cell, values in pairs if label.is_total and _is_sum(cell, values)]
    if label.is_total and label.strength == "phrase":
        # Among a few neighbours, a cereal called Total may match in one column by chance.
        return len(sums) > 1 or any(parts > 2 for parts in sums)
    if sums and label.strength == "plain":
        return True
    agreeing = sum(
        any(abs(value - cell) <= _rounding(cell) for value in label.statistic(values))
        for cell, values in pairs
    )
    if label.strength == "plain" and not label.is_total and len(label.rows) == 1:
        return agreeing >= min(2, len(pairs)) > 0
    return agreeing == len(pairs) > (1 if label.strength == "name" else 0)


def _present(values: Array) -> Array:
    return values[~np.isnan(values)]


def _is_sum(cell: float, values: Array) -> bool:
    """Each part may have been rounded."""
    allowed = min(len(values) * _rounding(cell), 0.005 * abs(cell))
    return cell != 0 and bool(abs(values.sum() - cell) <= allowed)


def _rounding(cell: float) -> float:
    """How far a number may be from what it was before it was rounded to its last digit."""
    decimals = next((places for places in range(9) if round(cell, places) == cell), 9)
    return max(0.51 * 10**-decimals, 1e-9 * abs(cell))


def _foot(single: dict[int, _Label], sure: list[int], last_rows: list[int]) -> list[int]:
    """The rows from a sure statistic to the table's end, with the plain labels just above it."""
    for place, row in enumerate(last_rows):
        if row in single and row in sure and single[row].strength != "phrase":
            unlabelled = [below for below in last_rows[place:] if below not in single]
            if len(unlabelled) > (0 if single[row].is_total else min(3, place - 1)):
                continue
            while place and (above := single.get(last_rows[place - 1])):
                if above.strength != "plain":
                    break
                place -= 1
            return last_rows[place:]
    return []


def _raises_doubt(
    label: _Label, column: TextColumn, last_row: int, ends_with_total: bool, is_largest: bool
) -> bool:
    """Whether a label that its numbers do not bear out is still likelier a total than data."""
    is_single = len(label.rows) == 1
    if label.strength == "name":
        # Where regions stand among the countries, World adds up to nothing that can be checked.
        return is_largest and label.text.lower() == "world"
    if not label.is_total:  # but at the foot, Average is a rating
        return is_single and label.strength == "plain" and label.rows[0] > last_row - 3
    if is_single:  # in the middle of a list, Total is an oil company and Somme a place
        return ends_with_total or is_largest
    # A model may take Total and Partial as two categories.
    return label.strength == "plain" and not column.is_modelled


def _holds_the_largest(label: _Label, numbers: list[Array], is_data: Mask) -> bool:
    """Whether in some column its rows stand well above all the others."""
    is_other = is_data.copy()
    is_other[label.rows] = False
    return bool(is_other.any()) and any(
        np.fmax.reduce(column[label.rows]) > 1.1 * np.fmax.reduce(column[is_other]) > 0
        for column in numbers
    )
