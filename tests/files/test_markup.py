"""Hidden rows and merged cells in each kind of workbook."""

import struct
import subprocess
import zipfile

import pytest
import xlsxwriter

from tests.files.samples import X, Y
from tests.office import private_environment, programs
from xlreg.errors import XlregError
from xlreg.files.read import read_table

HIDDEN = [2, 5]  # rows of the sheet, from 0


def record(kind, body=b""):
    """Of an .xlsb part, as [MS-XLSB] lays it out. No program here can write one."""
    return (
        bytes([kind] if kind < 128 else [kind % 128 + 128, kind // 128]) + bytes([len(body)]) + body
    )


def wide(text):
    return struct.pack("<I", len(text)) + text.encode("utf-16-le")


def links(kind, target):
    schemas = "http://schemas.openxmlformats.org"
    return (
        f'<Relationships xmlns="{schemas}/package/2006/relationships"><Relationship Id="rId1" Type='
        f'"{schemas}/officeDocument/2006/relationships/{kind}" Target="{target}"/></Relationships>'
    )


def saved_as_xlsb(path, rows):
    sheet = record(129) + record(148, struct.pack("<4I", 0, 8, 0, 2)) + record(145)
    for row, cells in enumerate(rows):
        sheet += record(0, struct.pack("<IIHBBBI", row, 0, 300, 0, 0x10 * (row in HIDDEN), 0, 0))
        for column, cell in enumerate(cells):
            if isinstance(cell, str):
                sheet += record(6, struct.pack("<II", column, 0) + wide(cell))
            elif cell is not None:
                sheet += record(5, struct.pack("<IId", column, 0, cell))
    merged = record(177, struct.pack("<I", 1)) + record(176, struct.pack("<4I", 1, 8, 0, 0))
    tabs = record(143) + record(156, struct.pack("<II", 0, 1) + wide("rId1") + wide("Data"))
    with zipfile.ZipFile(path, "w") as package:
        package.writestr("_rels/.rels", links("officeDocument", "xl/workbook.bin"))
        package.writestr("xl/_rels/workbook.bin.rels", links("worksheet", "worksheets/one.bin"))
        book = record(131) + tabs + record(144) + record(157, bytes(26)) + record(132)
        package.writestr("xl/workbook.bin", book)
        ending = record(146) + merged + record(178) + record(130)
        package.writestr("xl/worksheets/one.bin", sheet + ending)


def scattered(data):
    """An .xls file whose stream goes on elsewhere within its first sheet, as Excel may save it."""
    data, entries = bytearray(data), 512 * (1 + struct.unpack_from("<I", data, 76)[0])
    sector = data.index(b"\x09\x08\x10\x00\x00\x06\x10\x00") // 512 - 1
    chain = struct.unpack_from("<128i", data, entries)
    old = chain[sector]
    while old >= 0:
        struct.pack_into("<i", data, entries + 4 * sector, sector := len(data) // 512 - 1)
        data += data[512 * (old + 1) : 512 * (old + 2)]
        data[512 * (old + 1) : 512 * (old + 2)] = b"\xff" * 512
        old = chain[old]
    struct.pack_into("<i", data, entries + 4 * sector, old)
    return data


@pytest.mark.parametrize("extension", ["xlsx", "xlsb", "xls", "ods"])
def test_hidden_rows_and_merged_cells(tmp_path, extension):
    rows = [["group", "y", "x"], *zip(["North", *[None] * 7], Y, X, strict=True)]
    path = tmp_path / f"book.{extension}"
    with xlsxwriter.Workbook(tmp_path / "book.xlsx") as book:
        book.add_worksheet("Cover").write_column("A1", ["Enough to fill some sectors"] * 200)
        sheet = book.add_worksheet("Data")
        sheet.merge_range("A2:A9", "")
        for row, cells in enumerate(rows):
            sheet.write_row(row, 0, cells)
            sheet.set_row(row, options={"hidden": row in HIDDEN})
    if extension == "xlsb":
        saved_as_xlsb(path, rows)
    elif extension != "xlsx":
        command = [programs()[0], "--headless", "--convert-to", extension, "book.xlsx"]
        subprocess.run(command, cwd=tmp_path, env=private_environment(tmp_path), check=True)
    if extension == "xls":
        path.write_bytes(scattered(path.read_bytes()))
    with pytest.raises(XlregError, match="2 of its 8 rows filtered out or hidden, from row 3"):
        read_table(path)
    assert list(read_table(path, rows="visible").column("Visible")) == [1, 0, 1, 1, 0, 1, 1, 1]
    assert read_table(path, rows="all").column("group") == ["North"] * 8
