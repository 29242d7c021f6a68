"""The data rows below a header: those that are of one kind.

A value column holds more numbers and dates than words. A data row has values there, and a title, a
note or another header has words. A row that might be data stays in the table, so that a typing
slip is reported by the fit and never dropped here.
"""

import re
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from xlreg.cells.read.spelling import looks_numeric
from xlreg.cells.read.values import number_in, text_of
from xlreg.files.grid import BLANK, DATE, NUMBER, WORD, Kinds, RawGrid
from xlreg.stats.arrays import Indices, Mask

# What a row is. A label has nothing in the value columns, and a mixed row a word among its values.
EMPTY, NOTE, LABEL, HEADING, MIXED, SOUND = range(6)
SAMPLE_ROWS = 200  # enough to tell what a table's rows are like

_NOTE_START = re.compile(
    r"#(?!\d|#*$)|\u00a9|\(c\) |.*:$|(?:sources?|notes?|copyright|page|rows|records"
    r"|(?:last )?updated|exported|generated|created|printed|downloaded|retrieved)\b",
    re.IGNORECASE,
)


@dataclass
class Body:
    """Where a table's data lie, as indices of the grid's rows."""

    rows: Indices
    next_header: int | None  # of another table below
    next_is_annual: bool  # where this one is monthly or daily, so that the next is no sequel
    divider: int | None  # a row among or below the data that may or may not open another table


def count(cells: Mask) -> Indices:
    """How many are true in each row of the grid, given (width, height)."""
    return cells.sum(axis=0, dtype=np.int16)


def value_columns(kinds: Kinds) -> Mask:
    """Only rows with about as many values as any have a say; titles and notes have none."""
    values = count(kinds >= NUMBER)
    counted = kinds * (2 * values >= values.max(initial=1))
    return np.array([np.count_nonzero(c >= NUMBER) > np.count_nonzero(c == WORD) for c in counted])


def roles_of(grid: RawGrid, is_value_column: Mask, may_have_header: bool = True) -> Kinds:
    kinds, filled = grid.kinds[is_value_column], count(grid.kinds != BLANK)
    values, words = count(kinds >= NUMBER), count(kinds == WORD)
    roles = np.full(len(grid), SOUND, np.int8)
    roles[~kinds.any(axis=0)] = LABEL
    roles[words > 0] = MIXED
    roles[filled == 0] = EMPTY
    # Only a few rows need a closer look. Where very many seem to, those at the ends get it.
    odd = np.flatnonzero((words > 0) | ((values == 1) & (filled < len(grid.columns))))
    odd = np.union1d(odd[: 5 * SAMPLE_ROWS], odd[-SAMPLE_ROWS:])
    for row, cells in zip(odd.tolist(), grid.rows(odd), strict=True):
        roles[row] = _role(list(map(text_of, cells)), grid.kinds[:, row], is_value_column)

    is_data = roles >= MIXED
    openers = np.flatnonzero(
        is_data & ~np.append(False, is_data[:-1] & (filled[:-1] >= filled[1:]))
    )
    for row in openers[:20].tolist() if may_have_header else ():
        # Under a full header, such a row is data that happens to look like years.
        if not (row and words[row - 1] == len(kinds)) and _names_periods(grid, row):
            roles[row] = HEADING
    return roles


def _role(texts: list[str], kinds: Kinds, is_value_column: Mask) -> int:
    filled = np.flatnonzero(kinds)
    words = [texts[place] for place in np.flatnonzero(is_value_column & (kinds == WORD))]
    first = texts[filled[0]] if kinds[filled[0]] == WORD else ""
    if _NOTE_START.match(first) and (words or not first.lstrip("#").isalnum()):  # Page, #A1
        return NOTE
    if not words:
        return SOUND
    if len(filled) == 1 < len(kinds):
        return NOTE
    if all(looks_numeric(word) or not word.strip("#") for word in words):  # >15 or ######
        return MIXED
    has_own_key = is_value_column[0] and kinds[0] >= NUMBER
    is_one_excuse = len(set(words)) == 1 < len(words)  # n.d., n.d.
    values = np.count_nonzero(is_value_column & (kinds >= NUMBER))
    return MIXED if has_own_key or is_one_excuse or values >= len(words) else HEADING


def _names_periods(grid: RawGrid, row: int) -> bool:
    """Whether a row has years or dates in sequence, as names over columns of other numbers."""
    columns = np.flatnonzero(grid.kinds[:, row] >= NUMBER)
    later = (
        row + 1 + np.flatnonzero((grid.kinds[columns, row + 1 : row + 10] >= NUMBER).any(axis=0))
    )
    if len(columns) < 2 or not len(later):
        return False
    if (grid.kinds[columns, row] == DATE).all():
        return bool((grid.kinds[columns, later[0]] != DATE).all())
    own, below = (
        [number_in(cells[j]) or 0 for j in columns] for cells in grid.rows([row, later[0]])
    )
    return _are_years(own) and not _are_years(below)


def _are_years(numbers: list[float]) -> bool:
    steps = {later - earlier for earlier, later in pairwise(dict.fromkeys(numbers))}
    in_sequence = steps <= set(range(1, 11)) or steps <= set(range(-10, 0))
    return bool(steps) and in_sequence and all(y % 1 == 0 and 1800 <= y <= 2200 for y in numbers)


def find_body(grid: RawGrid, header: int | None, *, joined: bool = False) -> Body | None:
    """`joined` goes on past the same header where it is repeated."""
    top = 0 if header is None else header + 1
    is_value_column = _own_value_columns(grid.kinds[:, top:])
    roles = roles_of(grid, is_value_column, header is not None)
    if header is not None and not is_value_column.any():  # a table of words alone
        roles[count(grid.kinds != BLANK) > 1] = SOUND
    repeats = np.arange(0) if header is None else _repeats(grid, header)
    roles[repeats] = NOTE if joined else HEADING
    roles[:top] = EMPTY
    is_sound = roles == (SOUND if SOUND in roles else MIXED)
    if not is_sound.any():
        return None

    # Above the data stand units, questions and the codes of series, with words where dates belong.
    first = int(is_sound.argmax())
    has_word_for_date = (grid.kinds[grid.kinds[:, first] == DATE, :first] == WORD).any(axis=0)
    describing = np.flatnonzero((roles[:first] < MIXED) | has_word_for_date)
    start = int(describing.max(initial=-1)) + 1

    # With no gap above it, a heading is a slip, or shows that files were joined end to end.
    headings = np.flatnonzero((roles[1:] == HEADING) & (roles[:-1] < HEADING)) + 1
    next_header = min(headings[headings > first].tolist(), default=None)
    if next_header and not (grid.kinds[:, next_header + 1 :] >= NUMBER).any():
        next_header = None
    is_sound = is_sound[:next_header]
    stop = len(is_sound) - int(is_sound[::-1].argmax())
    while stop < len(is_sound) and roles[stop] == MIXED:
        stop += 1

    divider = _lone_title(grid, roles, start, stop)
    is_annual = next_header is not None and _opens_years(grid, next_header, first)
    if len(sequels := repeats[repeats >= (next_header or len(grid))]) and not is_annual:
        divider = int(sequels[0])
    roles[repeats] = NOTE
    return Body(start + np.flatnonzero(roles[start:stop] > NOTE), next_header, is_annual, divider)


def _opens_years(grid: RawGrid, header: int, earlier: int) -> bool:
    above, below = (
        [number_in(key) or 0 for key in grid.columns[0].sample(range(row, min(row + 2, len(grid))))]
        for row in (earlier, header + 1)
    )
    return _are_years(below) and not _are_years(above)


def _own_value_columns(below: Kinds) -> Mask:
    """Judged by the rows down to the first gap, since a table below may be of other kinds."""
    sample = below[:, :SAMPLE_ROWS]
    gaps = np.flatnonzero(~sample.any(axis=0) & ((sample >= NUMBER).any(axis=0).cumsum() >= 3))
    sample = sample[:, : gaps.min(initial=SAMPLE_ROWS)]
    is_seen = (sample >= WORD).any(axis=1) & (sample >= NUMBER).any()
    if is_seen.all():
        return value_columns(sample)
    return np.where(is_seen, value_columns(sample), value_columns(below))


def _repeats(grid: RawGrid, header: int) -> Indices:
    rows = np.flatnonzero((grid.kinds == grid.kinds[:, [header]]).all(axis=0))
    for column, name in zip(grid.columns, grid.rows([header])[0], strict=True):
        rows = rows[np.array([cell == name for cell in column.take(rows).tolist()], bool)]
    return rows[rows > header]


def _lone_title(grid: RawGrid, roles: Kinds, start: int, stop: int) -> int | None:
    """A title below an empty row, with no header. One on top too shows that there are sections."""
    rows = np.flatnonzero((roles[:stop] == NOTE) | (roles[:stop] == LABEL))[:SAMPLE_ROWS]
    for row, cells in zip(rows.tolist(), grid.rows(rows), strict=True):
        title, *others = filter(None, map(text_of, cells))
        if not others and not _NOTE_START.match(title.rstrip(":")):
            if not (roles[start:row] >= MIXED).any():
                return None
            if roles[row - 1] == EMPTY:
                return row
    return None
