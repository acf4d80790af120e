import struct
from datetime import datetime

import openpyxl
import pytest

from drivers.errors import UnreadableError
from drivers.files.rows import read_rows
from drivers.files.spectra import read_spectra
from tests.support.spectra import text_of

ROWS = [["编号", "品名", "拉丁名"], ["007", "枸杞子", "Lycium barbarum L."], ["0120", "茯苓", ""]]


def xls(rows):
    """BIFF8 records in a compound file of one stream."""

    def record(kind, body=b""):
        return struct.pack("<HH", kind, len(body)) + body

    def cell(row, column, value):
        place = struct.pack("<HHH", row, column, 0)
        if isinstance(value, str):
            return record(
                0x204, place + struct.pack("<HB", len(value), 1) + value.encode("utf-16le")
            )
        return record(0x203, place + struct.pack("<d", value))

    def begin(kind):
        return record(0x809, struct.pack("<HH12x", 0x600, kind))

    book = begin(5) + record(0x85, struct.pack("<IHBB", 37, 0, 1, 0) + b"S") + record(0xA)
    cells = (cell(r, c, v) for r, row in enumerate(rows) for c, v in enumerate(row) if v != "")
    stream = (book + begin(16) + b"".join(cells) + record(0xA)).ljust(4096, b"\0")

    def entry(name, kind, child, start, size):
        fields = 2 * len(name) + 2, kind, 1, -1, -1, child, start, size
        return name.encode("utf-16le").ljust(64, b"\0") + struct.pack("<HBBiii36xiq", *fields)

    header = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + struct.pack(
        "<16x5H10x8i", 0x3E, 3, 0xFFFE, 9, 6, 1, 1, 0, 4096, -2, 0, -2, 0
    )
    chains = struct.pack("<10i", -3, -2, *range(3, 10), -2)
    folder = entry("Root Entry", 5, 1, -2, 0) + entry("Workbook", 2, -1, 2, 4096)
    sectors = (header + bytes(4)).ljust(512, b"\xff"), chains.ljust(512, b"\xff")
    return b"".join(sectors) + folder.ljust(512, b"\0") + stream


@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
def test_text_in_the_encodings_of_excel(tmp_path, encoding, delimiter):
    (tmp_path / "a.csv").write_bytes(text_of(ROWS, delimiter).encode(encoding))
    assert read_rows(tmp_path / "a.csv") == ROWS


@pytest.mark.parametrize("names", [["Lycium barbarum", "Poria cocos"], ["Farm 1", "Farm 2"]])
def test_one_column_of_names_is_not_split_at_spaces(tmp_path, names):
    (tmp_path / "a.csv").write_text("\n".join(["name", *names, *names]))
    assert read_rows(tmp_path / "a.csv")[1] == names[:1]


def test_a_workbook_keeps_leading_zeros_as_shown(tmp_path):
    book = openpyxl.Workbook()
    book.active.append([7, "0120", 12.0, 6901234567892])
    book.active["A1"].number_format = "000"
    book.save(tmp_path / "a.xlsx")
    assert read_rows(tmp_path / "a.xlsx") == [["007", "0120", "12", "6901234567892"]]


def test_an_old_workbook_reads_as_a_new_one_does(tmp_path):
    xlwt = pytest.importorskip("xlwt")
    cells = [(0.05, "0%"), (7, "000"), (0.05, "General"), (datetime(2027, 3, 1), "yyyy-mm-dd")]
    old, new = xlwt.Workbook(), openpyxl.Workbook()
    sheet = old.add_sheet("S")
    for column, (value, number_format) in enumerate(cells):
        sheet.write(0, column, value, xlwt.easyxf(num_format_str=number_format))
        new.active.cell(1, column + 1, value).number_format = number_format
    for book, name in ((old, "a.xls"), (new, "a.xlsx")):
        book.save(tmp_path / name)
        assert read_rows(tmp_path / name) == [["5%", "007", "0.05", "2027-03-01 00:00:00"]]


def test_an_old_workbook(tmp_path):
    (path := tmp_path / "a.xls").write_bytes(xls(ROWS))
    assert read_rows(path) == ROWS
    path.write_bytes(xls([["样品", 1000, 1010.5], [2401, 0.51, 0.125]]))
    table = read_spectra(path)
    assert (table.text("样品"), table.spectra.tolist()) == (["2401"], [[0.51, 0.125]])
    path.write_bytes(xls(ROWS)[:1600])
    with pytest.raises(UnreadableError, match=r"not a readable \.xls"):
        read_rows(path)
