"""Cut a text into blocks of whole lines, which can be split into cells apart from one another."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_USUAL = 500_000  # characters; a shorter file is one block
_AT_AN_END = 20_000  # where titles and footers make the rows uneven, and so slow
_LEAST_LINES = 500  # since each column of a block has a fixed cost
_REST_OF_QUOTED_CELL = re.compile(r'[^"]*"(?:[^"\n]|"[^"]*")*\n')


class LineBlock(NamedTuple):
    span: slice  # of the text, without the last line break
    top: int  # how many lines stand above it
    lines: int


def blocks_of(text: str) -> Iterator[LineBlock]:
    tail = text[-_AT_AN_END:]
    end = len(text) - len(tail) + len(tail.rstrip("\n\x1a"))  # old DOS programs end with Ctrl-Z
    usual = max(_USUAL, _LEAST_LINES * _USUAL // (text.count("\n", 0, _USUAL) + 1))
    start, top, size = 0, 0, max(_AT_AN_END, usual // 25) if end > _USUAL else end
    while start <= end:
        if (stop := text.find("\n", start + size, end)) < 0:
            stop = end
        is_open = text.find('"', start, stop) >= 0 and text.count('"', start, stop) % 2
        # A quoted cell of several lines is not cut. A mark that is not closed stands for inches.
        if is_open and (rest := _REST_OF_QUOTED_CELL.match(text, stop, stop + _USUAL)):
            stop = rest.end() - 1
        lines = text.count("\n", start, stop) + 1
        yield LineBlock(slice(start, stop), top, lines)
        start, top = stop + 1, top + lines
        size = min(usual, max(end - start - _AT_AN_END, _AT_AN_END))
