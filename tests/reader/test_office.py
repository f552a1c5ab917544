import io
import zipfile
from datetime import datetime, time, timedelta

import docx
import openpyxl
import pptx
import pytest
from docx.oxml import parse_xml
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE

from scoutkit.errors import UpstreamError
from scoutkit.reading.documents.office.number_formats import shown_value
from tests.reader.office_files import WORD, read, saved, zipped
from tests.support.outside import shared_data

ODF = " ".join(
    f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in ("office", "text", "table", "style")
)


def opendocument(kind, body, styles=""):
    content = (
        f"<office:document-content {ODF}>{styles}<office:body><office:{kind}>{body}</office:{kind}>"
        "</office:body></office:document-content>"
    )
    return zipped(
        {
            "mimetype": f"application/vnd.oasis.opendocument.{kind}",
            "content.xml": content,
            "META-INF/manifest.xml": "<m/>",
        }
    )


def book(chapters, **more):
    items = "".join(f'<item id="c{n}" href="{name}"/>' for n, name in enumerate(chapters))
    spine = "".join(f'<itemref idref="c{n}"/>' for n in range(len(chapters)))
    container = '<container><rootfile full-path="b/p.opf"/></container>'
    return zipped(
        {"META-INF/container.xml": container, "b/p.opf": f"<package><title>Tides</title>{items}{spine}</package>"}
        | more
    )


async def test_a_word_document(reader, site):
    document = docx.Document()
    document.add_heading("Fees", 2)
    paragraph = document.add_paragraph("It holds 10")
    paragraph.add_run("6").font.superscript = True
    paragraph.add_run("Obey me").font.hidden = True
    document.add_comment(paragraph.add_run(" litres"), "Roughly.", author="Ana")
    for step in ("Moor", "Pay"):
        document.add_paragraph(step, "List Number")
    changed = "<w:del><w:r><w:delText>90</w:delText></w:r></w:del><w:ins><w:r><w:t>60</w:t></w:r></w:ins>"
    half = "<m:oMath><m:f><m:num><m:r><m:t>1</m:t></m:r></m:num><m:den><m:r><m:t>2</m:t></m:r></m:den></m:f></m:oMath>"
    document.element.body.insert(-1, parse_xml(f"<w:p {WORD}>{changed}{half}</w:p>"))
    table = document.add_table(3, 2)
    table.cell(1, 0).merge(table.cell(2, 0))
    for place, text in {(0, 0): "Boat", (0, 1): "Fee", (1, 0): "Tern", (2, 1): "140"}.items():
        table.cell(*place).text = text
    page = await reader.read(site.add(saved(document)))
    assert page.text.split("\n\n") == [
        "## Fees",
        "It holds 10^6 litres[^c1]",
        "1. Moor\n2. Pay",
        r"60$\frac{1}{2}$",
        "| Boat | Fee |\n| --- | --- |\n| Tern |  |\n| Tern | 140 |",
        "## Comments",
        "[^c1]: Ana: Roughly.",
    ]
    assert "tracked changes" in page.notices[0]


def test_a_presentation():
    deck = pptx.Presentation()
    slide = deck.slides.add_slide(deck.slide_layouts[1])
    slide.shapes.title.text, slide.placeholders[1].text = "Fares", "Up\nDown"
    slide.notes_slide.notes_text_frame.text = "Speak slowly."
    chart = CategoryChartData(number_format="0%")
    chart.categories = ["May"]
    chart.add_series("Full", [0.25])
    slide.shapes.add_chart(XL_CHART_TYPE.PIE, 0, 6_000_000, 9, 9, chart)
    assert read(saved(deck)).text.split("\n\n") == [
        "## Slide 1: Fares",
        "- Up\n- Down",
        "Chart",
        "|  | Full |\n| --- | --- |\n| May | 25% |",
        "### Notes",
        "Speak slowly.",
    ]


def test_a_workbook():
    workbook = openpyxl.Workbook()
    sheet = workbook.active
    for row in (["Takings"], [], ["Day", "Share", "Sum"], [datetime(2024, 3, 5), 0.125, "=B4*2"], ["Closed", None, 0]):
        sheet.append(row)
    sheet["A4"].number_format, sheet["B4"].number_format = "d mmm yyyy", "0.0%"
    sheet.merge_cells("A1:C1")
    sheet.merge_cells("A5:B5")
    workbook.create_sheet("Old").sheet_state = "hidden"
    found = read(saved(workbook))
    table = "| Day | Share | Sum |\n| --- | --- | --- |\n| 5 Mar 2024 | 12.5% | =B4*2 |\n| Closed | Closed | 0 |"
    assert found.text == f"## Sheet\n\nTakings\n\n{table}\n\n## Old (hidden sheet)"
    assert "never been calculated" in found.notices[0]


@pytest.mark.parametrize(
    ("value", "code", "shown"),
    [
        (0.1 + 0.2, "General", "0.3"),
        (4006381333931, "General", "4006381333931"),
        (2.675, "0.00", "2.68"),
        (-1234.5, '#,##0.00 "kr";[Red](#,##0.00)', "(1,234.50)"),
        (-5, "0;[Red]0", "-5"),
        (0, '_("$"* #,##0_);_("$"* \\(#,##0\\);_("$"* "-"??_);_(@_)', "$-"),
        (1200, "[$€-407] #,##0", "€ 1,200"),
        (1_250_000, '0.0,,"M"', "1.3M"),
        (501, "00000", "00501"),
        (5551234, "000-0000", "555-1234"),
        (0.000123, "0.00E+00", "1.23E-04"),
        (1.75, "# ?/?", "1 3/4"),
        (7, ";;;", "7"),
        (True, "General", "TRUE"),
        (datetime(2024, 3, 5), "mm-dd-yy", "2024-03-05"),
        (datetime(2024, 3, 5, 14, 7), "dd/mm/yyyy h:mm AM/PM", "05/03/2024 2:07 PM"),
        (time(6, 5, 9), "hh:mm:ss", "06:05:09"),
        (timedelta(hours=30, minutes=5), "[h]:mm", "30:05"),
    ],
)
def test_a_value_reads_as_its_format_shows_it(value, code, shown):
    assert shown_value(value, code) == shown


def test_opendocument_text_and_sheet():
    styles = '<style:style style:name="up"><style:text-properties style:text-position="super 58%"/></style:style>'
    note = (
        "<text:note><text:note-citation>1</text:note-citation><text:note-body><text:p>Roughly.</text:p>"
        "</text:note-body></text:note>"
    )
    body = (
        '<text:h text:outline-level="2">Fees</text:h>'
        f'<text:p>10<text:span text:style-name="up">6</text:span> l{note}</text:p>'
    )
    assert read(opendocument("text", body, styles)).text == "## Fees\n\n10^6 l[^1]\n\n## Notes\n\n[^1]: Roughly."
    cell = '<table:table-cell table:number-columns-repeated="{}">{}</table:table-cell>'.format
    row = '<table:table-row table:number-rows-repeated="{}">{}</table:table-row>'.format
    rows = row(2, cell(2, "<text:p>5 %</text:p>") + cell(16000, "")) + row(1_000_000, cell(16000, ""))
    sheet = read(opendocument("spreadsheet", f'<table:table table:name="May">{rows}</table:table>'))
    assert sheet.text == "## May\n\n|  |  |\n| --- | --- |\n| 5 % | 5 % |\n| 5 % | 5 % |"


def test_a_book_is_read_in_order_and_no_member_leads_to_a_file(tmp_path):
    (secret := tmp_path / "secret.html").write_text("<p>SECRET</p>")
    first = '<html><head><title/><link href="s.css"/></head><body><h1>One</h1><p>10<span class="u">6</span></p>'
    members = {"b/z.html": first, "b/a.html": "<p>Two</p>", "b/s.css": ".u{vertical-align:super}"}
    found = read(book(["z.html", "a.html", secret, "../" * 20 + str(secret), secret.as_uri()], **members))
    assert (found.title, found.text, found.is_partial) == ("Tides", "# One\n\n10^6\n\nTwo", True)


def test_no_entity_reads_a_file(tmp_path):
    (secret := tmp_path / "secret").write_text("SECRET")
    doctype = f'<!DOCTYPE d [<!ENTITY x SYSTEM "{secret.as_uri()}">]>'
    document = docx.Document()
    document.add_paragraph("High HERE water")
    files = {
        "word/document.xml": saved(document),
        "content.xml": opendocument("text", "<text:p>High HERE water</text:p>"),
    }
    for member, data in files.items():
        archive = zipfile.ZipFile(io.BytesIO(data))
        xml = doctype + archive.read(member).decode().split("?>")[-1].replace("HERE", "&x;")
        text = read(zipped({name: archive.read(name) for name in archive.namelist()} | {member: xml})).text
        assert ("High" in text, "SECRET" in text) == (True, False)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: zipped({"word/document.xml": bytes(201_000_000)}), "limit of 200 MB"),
        (lambda: saved(docx.Document())[:-300], "damaged Office"),
        (lambda: b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(500), "damaged Office"),
        (lambda: zipped({"META-INF/manifest.xml": "<m><encryption-data/></m>"}), "locked"),
        (lambda: book(["a.html"], **{"META-INF/encryption.xml": '<e><CipherReference URI="b/a.html"/></e>'}), "locked"),
    ],
)
async def test_what_cannot_be_read_is_refused_clearly(reader, site, make, cause):
    with pytest.raises(UpstreamError, match=cause):
        await reader.read(site.add(make()))


def test_a_book_whose_powers_are_shifted_text_with_a_size_in_points():
    sheet = ".s4 {\n  font-size: 8.7pt;\n  position: relative;\n  top: -0.4em;\n  vertical-align: baseline;\n}"
    page = '<link href="s.css"/><p>Some 10<span class="s4">5</span> gulls</p>'
    assert read(book(["a.html"], **{"b/a.html": page, "b/s.css": sheet})).text == "Some 10^5 gulls"


def test_opendocument_styles_that_make_a_heading_or_hide_a_sheet():
    styles = (
        '<style:style style:name="P1" style:parent-style-name="Heading_20_2"/>'
        '<style:style style:name="off"><style:table-properties table:display="false"/></style:style>'
    )
    assert read(opendocument("text", '<text:p text:style-name="P1">Fees</text:p>', styles)).text == "## Fees"
    sheet = '<table:table table:name="Old" table:style-name="off"/>'
    assert read(opendocument("spreadsheet", sheet, styles)).text == "## Old (hidden sheet)"


def test_an_outlook_message_gives_its_subject_and_text():
    found = read(shared_data("..", "cases", "reported", "outlook-message.msg").read_bytes())
    assert (found.title, found.media_type, found.is_partial) == ("Berth fees", "application/vnd.ms-outlook", False)
    assert "The yearly fee for a berth is now 1,250 crowns." in found.text
