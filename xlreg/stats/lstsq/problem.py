"""A weighted least-squares problem, and its columns [1, x, y] a block of rows at a time."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field, replace

import numpy as np

from xlreg.stats.arrays import Array, Indices
from xlreg.stats.lstsq.double_double import Pair

# These four are measured, and affect only speed.
BLOCK_CELLS = 32_768  # 256 KB, which stays in the processor's cache
LEAST_BLOCK_HEIGHT = 1024
LONG_ROW = 16  # from this many columns, it is quicker to copy x along its rows than to transpose it
UNBUFFERED_ROW = 64  # numpy first copies short rows into a buffer; from this length that is slower

ALL_ROWS = slice(None)


@dataclass(slots=True)
class Problem:
    """Finite data with positive weights."""

    y: Array  # (n,)
    x: Array  # (n, p - 1), or (n, p) with no intercept
    intercept: bool = True
    weights: Array | None = None  # (n,)
    # For columns of x formed in extra precision, what a double cannot hold: {column: (n,)}.
    tails: dict[int, Array] = field(default_factory=dict)
    # Columns of x that are powers of one variable, as {column: exponent}: they round together.
    polynomials: list[dict[int, int]] = field(default_factory=list)
    # The columns of x in the order of their claim to be kept, if that is not left to right.
    precedence: list[int] | None = None

    @property
    def first_slope(self) -> int:
        """Where x starts in [1, x, y]."""
        return 1 if self.intercept else 0

    @property
    def width(self) -> int:
        """p, the number of coefficients."""
        return self.first_slope + self.x.shape[1]

    @property
    def block_height(self) -> int:
        return max(BLOCK_CELLS // (self.width + 1), LEAST_BLOCK_HEIGHT)

    def take(self, rows: Indices | slice) -> "Problem":
        if isinstance(rows, slice):
            x = self.x[rows]
        else:  # several times quicker than indexing, if it follows the order in memory
            x = self.x.take(rows, 0) if self.x.flags.c_contiguous else self.x.T.take(rows, 1).T
        return replace(
            self,
            y=self.y[rows],
            x=x,
            weights=None if self.weights is None else self.weights[rows],
            tails={column: tail[rows] for column, tail in self.tails.items()},
        )

    def with_columns(self, columns: list[int]) -> "Problem":
        """The problem on these columns of x, in this order."""
        places = {column: place for place, column in enumerate(columns)}
        polynomials = [
            {places[column]: power for column, power in powers.items() if column in places}
            for powers in self.polynomials
        ]
        return replace(
            self,
            x=self.x[:, columns],
            tails={places[column]: tail for column, tail in self.tails.items() if column in places},
            polynomials=[powers for powers in polynomials if len(powers) > 1],
            precedence=None,
        )

    def blocks(self, height: int = 0) -> list[slice]:
        """The rows in pieces, so that nothing large is copied."""
        height = height or self.block_height
        return [slice(top, top + height) for top in range(0, len(self.y), height)]

    def columns(self, rows: slice = ALL_ROWS) -> Pair:
        """[1, x, y] for these rows, unweighted, with its tails: (p + 1, rows) each."""
        y, first = self.y[rows], self.first_slope
        heads = np.empty((self.width + 1, len(y)))
        heads[:first] = 1.0
        heads[first:-1] = self.x[rows].T
        heads[-1] = y
        if not self.tails:
            return heads, None
        tails = np.zeros_like(heads)
        for column, tail in self.tails.items():
            tails[first + column] = tail[rows]
        return heads, tails

    def kept_columns(self, rows: slice, kept: list[int]) -> Pair:
        heads, tails = self.columns(rows)
        return heads[kept], None if tails is None else tails[kept]

    def centred_columns(self, rows: slice, centre: Array) -> Array:
        """[1, x, y] less a (p + 1,) centre, unweighted: (p + 1, rows).

        Tails are added last, when the heads have become small enough to take them in.
        """
        y, x, first = self.y[rows], self.x[rows], self.first_slope
        by_rows = x.shape[1] >= LONG_ROW and x.flags.c_contiguous
        columns = np.empty((self.width + 1, len(y)), order="F" if by_rows else "C")
        columns[:first] = 1.0
        with _unbuffered() if by_rows and x.shape[1] >= UNBUFFERED_ROW else nullcontext():
            np.subtract(x.T, centre[first:-1, None], out=columns[first:-1])
        np.subtract(y, centre[-1], out=columns[-1])
        for column, tail in self.tails.items():
            columns[first + column] += tail[rows]
        return columns

    def weighted(self, columns: Array, rows: slice = ALL_ROWS) -> Array:
        """(..., rows) times the roots of the weights."""
        return columns if self.weights is None else columns * np.sqrt(self.weights[rows])

    def squares_about_mean(self, values: Array) -> Array:
        """The weighted sum of squares down (n, ...); about zero if there is no intercept."""
        weights = np.ones(len(values)) if self.weights is None else self.weights
        if self.intercept:
            values = values - values[0]  # so that the mean's rounding is small beside the spread
            values -= weights @ values / weights.sum()
            return weights @ np.square(values, out=values)
        return weights @ values**2


@contextmanager
def _unbuffered() -> Iterator[None]:
    with np.errstate():  # which also puts the buffer's size back
        np.setbufsize(UNBUFFERED_ROW)
        yield
