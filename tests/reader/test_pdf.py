import zlib

import pytest

from scoutkit.errors import ConfigError
from scoutkit.reading.documents.extractor import extract_here
from scoutkit.reading.documents.format import Document
from scoutkit.reading.documents.pdf.right_to_left import in_reading_order
from tests.reader.documents import pdf, scanned_pdf
from tests.support.clients import call_json, connect
from tests.support.outside import needs_program


def at(x, y, text, size=10):
    return f"BT /F {size} Tf {x} {y} Td ({text}) Tj ET "


def text_of(*drawing, **options):
    found = extract_here(Document(pdf(zlib.compress("".join(drawing).encode("latin-1")), **options), "", ""))
    return found.text.removeprefix("## Page 1\n\n")


def test_raised_and_lowered_figures_are_marked():
    drawing = (
        "BT /F 10 Tf 50 700 Td (Of 5) Tj /F 7 Tf 4 Ts (-3) Tj /F 10 Tf 0 Ts ( and 11) Tj /F 7 Tf "
        "-2 Ts (2) Tj /F 10 Tf 0 Ts ( left) Tj ET"
    )
    assert text_of(drawing) == "Of 5^-3 and 11_2 left"


def test_a_fraction_and_a_struck_price():
    assert (
        text_of(
            at(50, 700, "Add"), at(72, 704, "3", 7), at(72, 696, "4", 7), "72 702.5 m 76 702.5 l S ", at(80, 700, "cup")
        )
        == r"Add $\frac{3}{4}$ cup"
    )
    assert text_of(at(50, 700, "90"), at(65, 700, "60"), "50 703 m 61 703 l S") == "~~90~~ 60"


@pytest.mark.parametrize(("font", "seen"), [(b"ABCDEF+SymbolMT", "µ"), (b"ABCDEF+OpenSymbol", "\ufffd")])
def test_a_sign_that_is_stored_as_a_letter_does_not_read_as_one(font, seen):
    signs = b"<</Type/Font/Subtype/TrueType/Encoding/WinAnsiEncoding/BaseFont/%s/FontDescriptor<</Flags 32>>>>" % font
    fonts = b"/Resources<</Font<</F 3 0 R/S %s>>>>" % signs
    drawing = "BT /F 10 Tf 50 700 Td (A maximum of 5 ) Tj /S 10 Tf (m) Tj /F 10 Tf (l) Tj ET"
    assert text_of(drawing, on_page=fonts) == f"A maximum of 5 {seen}l"


def test_text_under_a_box_is_named_and_text_on_one_is_not():
    text, box = at(50, 700, "The code was 4471"), "q 0.9 g 110 697 30 12 re f Q "
    for drawing, is_covered in ((text + box, True), (at(50, 720, "Above") + box + text, False)):
        found = extract_here(Document(pdf(zlib.compress(drawing.encode())), "", ""))
        assert ("drawn over some text" in " ".join(found.notices)) == is_covered


ROWS = [["Boat", "In", "Out"], ["Tern", "", "7"], ["Gull", "12", ""], ["Auk", "3", "40"]]
TABLE = "| Boat | In | Out |\n| --- | --- | --- |\n| Tern |  | 7 |\n| Gull | 12 |  |\n| Auk | 3 | 40 |"


@pytest.mark.parametrize("by_column", [False, True])
@pytest.mark.parametrize("ruled", [False, True])
def test_a_table_keeps_its_blank_cells(by_column, ruled):
    places = sorted(
        ((row, column) for row in range(4) for column in range(3)),
        key=lambda place: place[::-1] if by_column else place,
    )
    cells = [at(50 + 80 * column, 700 - 16 * row, ROWS[row][column]) for row, column in places]
    borders = [f"{45 + 80 * column} {696 - 16 * row} 80 16 re S " for row, column in places if ruled]
    assert text_of(*cells, *borders) == TABLE


def test_three_columns_drawn_by_row_are_read_one_by_one():
    lines = [[f"{word} goes on and on in line {n}" for n in range(4)] for word in ("first", "second", "third")]
    drawing = [at(40 + 180 * column, 700 - 12 * n, lines[column][n]) for n in range(4) for column in range(3)]
    assert text_of(*drawing) == "\n\n".join(map("\n".join, lines))


def test_sideways_text_and_a_hyphen_at_the_end_of_a_line():
    assert (
        text_of(
            "BT /F 10 Tf 0 1 -1 0 100 100 Tm (From 1999-) Tj 0 -12 Td (2001 the har-) Tj 0 -12 Td (bour grew) Tj ET"
        )
        == "From 1999-\n2001 the harbour grew"
    )


def test_a_page_cannot_forge_a_page_marker():
    assert text_of(at(50, 700, "## Page 9")) == "\\## Page 9"


def test_a_tex_bitmap_font():
    names = {1: "a1", 21: "a21", 28: "a28", 48: "a48", 49: "a49", 110: "a110"}
    differences = " ".join(f"{code}/{name}" for code, name in names.items())
    font = (
        "<</Type/Font/Subtype/Type3/FontBBox[0 0 500 700]/FontMatrix[.001 0 0 .001 0 0]/FirstChar 0/LastChar 127"
        f"/Widths[{'500 ' * 128}]/Encoding<</Differences[{differences}]>>"
        f"/CharProcs<<{''.join(f'/{name} 7 0 R' for name in names.values())}>>>>"
    )
    glyph = b"<</Length 41>>stream\n500 0 0 0 500 700 d1 0 0 500 700 re f    \nendstream"
    assert text_of(at(50, 700, r"0\0251\034n0\0011"), font=font.encode(), more=[glyph]) == "0–1fin0\ufffd1"


def test_a_filled_form_and_a_bookmark():
    more = [
        b"<</Subtype/Widget/FT/Tx/T(fee)/V(140)/Rect[100 675 200 692]>>",
        b"<</Subtype/Widget/FT/Btn/T(paid)/V/Off/AS/Off/Rect[100 655 112 670]/AP<</N<</Yes 6 0 R>>>>>>",
        b"<</First 10 0 R/Last 10 0 R>>",
        b"<</Title(Fees)/Dest[5 0 R/Fit]>>",
    ]
    options = {
        "more": more,
        "catalog": b"/AcroForm<</Fields[7 0 R 8 0 R]>>/Outlines 9 0 R",
        "on_page": b"/Annots[7 0 R 8 0 R]",
    }
    text = text_of(at(50, 700, "2.1 Fees"), at(50, 680, "Fee:"), at(50, 660, "Paid:"), **options)
    assert [line for line in text.split("\n") if line] == ["### 2.1 Fees", "Fee: 140", "Paid: [ ]"]


def test_right_to_left_text_keeps_its_numbers_and_latin_words():
    shown = [*"ןאכ", " ", "New", " ", "York", " ", "12", " ", "1.5", " ", *"לש", " ", *"ריחמה"]
    assert in_reading_order(shown) == "המחיר של 1.5 New York 12 כאן"


class FakeOcr:
    def __init__(self, works):
        self.works = works

    async def recognise(self, picture):
        assert picture.startswith(b"\x89PNG")
        if not self.works:
            raise ConfigError("Install an engine.")
        return "Low water"


@pytest.mark.parametrize("works", [True, False])
async def test_a_scan_with_a_stamp_is_read_or_named(make_reader, site, works):
    scan = zlib.compress(
        b"q 612 0 0 792 0 0 cm BI /W 1 /H 1 /CS /G /BPC 8 ID \xff EI Q " + at(50, 20, "Copy 7").encode()
    )
    page = await make_reader(ocr=FakeOcr(works)).read(site.add(pdf("High water", scan, "")))
    assert page.text == "## Page 1\n\nHigh water\n\n## Page 2\n\n" + "Low water\n" * works + "Copy 7"
    assert page.is_partial != works
    assert page.notices[0].endswith(": 2." if works else ": 2. Install an engine.")


@pytest.mark.outside
async def test_a_long_scan_becomes_a_job(site):
    needs_program("tesseract")
    url = site.add(scanned_pdf(*(f"The mooring fee is {n}40 crowns" for n in range(1, 9))))
    env = {"MCP_FETCH_ALLOW_HOSTS": site.host, "MCP_FETCH_TIMEOUT_S": 3, "SCOUTKIT_WAIT_S": 0.5}
    async with connect("scoutkit-search", env=env) as client:
        result = await call_json(client, "fetch_page", url=url)
        while "text" not in result:
            result = await call_json(client, "get_result", job_id=result["job_id"])
    assert result["text"].endswith("## Page 8\n\nThe mooring fee is 840 crowns")
    assert result["warnings"] == ["These pages are scans and were read by OCR, which can misread figures: 1-8."]


def test_a_slanted_fraction_is_no_power():
    drawing = "BT /F 10 Tf 50 700 Td (Cut 5) Tj /F 7 Tf 4 Ts (3) Tj /F 10 Tf 0 Ts (/) Tj /F 7 Tf -2 Ts (8) Tj ET"
    assert text_of(drawing) == "Cut 5 3/8"


def test_a_figure_of_full_size_that_stands_higher_after_a_space_is_no_power():
    assert text_of(at(50, 700, "Berth 4", 10), at(89, 705, "12", 10)) == "Berth 4 12"


def test_an_index_that_is_lowered_only_slightly():
    drawing = "BT /F 12 Tf 50 700 Td (Code 110) Tj /F 7 Tf -0.9 Ts (2) Tj /F 12 Tf 0 Ts ( is six) Tj ET"
    assert text_of(drawing) == "Code 110_2 is six"
