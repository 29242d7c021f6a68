"""What passes between the add-in and its worker: pickles of Calc's own values."""

from __future__ import annotations

import pickle
import struct
from typing import IO, Any

# Calc's code for each error that Excel has too.
ERROR_CODES = {
    "#NUM!": 503,
    "#VALUE!": 519,
    "#NULL!": 521,
    "#REF!": 524,
    "#NAME?": 525,
    "#DIV/0!": 532,
    "#N/A": 32767,
}
# A range with this many empty rows at its end means "as far as the data go", like A:A.
TALL = 10_000
# Starts a last row that stands for a range's empty rest; the number of rows left out follows.
BLANK_ROWS = "xlreg: blank rows: "
# Calc would make a number of anything but text.
FALSE, TRUE, FALSE_OR_ZERO = "xlreg: FALSE", "xlreg: TRUE", "xlreg: FALSE or 0"
LOGICALS = {FALSE: False, TRUE: True, FALSE_OR_ZERO: 0.0}

_QUIET_NAN = 0x7FF8 << 48


def error_value(text: str) -> float:
    """An error as a result: a NaN with Calc's code in its low bits."""
    code = ERROR_CODES.get(text, ERROR_CODES["#VALUE!"])
    return struct.unpack("<d", struct.pack("<Q", _QUIET_NAN | code))[0]


def send(stream: IO[bytes], message: Any) -> None:
    pickler = pickle.Pickler(stream, protocol=4)  # the two Pythons may differ in version
    pickler.fast = True  # there are no cycles, and noting each row's identity doubles the time
    pickler.dump(message)
    stream.flush()


def receive(stream: IO[bytes]) -> Any:
    """The next message; EOFError if the other side has gone, even in mid-sentence."""
    try:
        return pickle.load(stream)
    except pickle.UnpicklingError:
        raise EOFError from None
