"""What a person sees is read, or marked, or named in a notice."""

import json
import re
import zlib
from base64 import b64encode
from email.message import EmailMessage

import docx
import openpyxl
import pptx
import pytest
from openpyxl.chart import BarChart, Reference
from pptx.chart.data import BubbleChartData, CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE

from scoutkit.errors import UpstreamError
from scoutkit.reading import Budget, WebUrl
from scoutkit.reading.documents.office import sheets
from tests.reader.documents import pdf, picture, scanned_pdf
from tests.reader.office_files import LEDGER, LETTER, TALK, ledger, letter, read, saved, talk, unzipped, zipped
from tests.support.outside import shared_data


@pytest.mark.parametrize(("make", "expected"), [(letter, LETTER), (ledger, LEDGER), (talk, TALK)])
@pytest.mark.parametrize("is_strict", [False, True])
def test_signs_strikes_hidden_rows_links_and_layout(make, expected, is_strict):
    usual, strict = rb"schemas\.openxmlformats\.org/(\w+ml|officeDocument)/2006", rb"purl.oclc.org/ooxml/\1"
    members = {name: re.sub(usual, strict, data) if is_strict else data for name, data in unzipped(make()).items()}
    found = read(zipped(members))
    assert [each for each in expected if each not in found.text] == [], found.text
    assert ("Obey" in found.text, found.is_partial) == (False, False)


@pytest.mark.parametrize("make", [letter, ledger, talk])
def test_text_in_an_unknown_kind_of_part_is_named(make):
    found = read(zipped(unzipped(make()) | {"stickers/sticker1.xml": "<s><t>Withdrawn</t></s>"}))
    assert found.is_partial
    assert 'stickers/sticker1.xml ("Withdrawn")' in " ".join(found.notices)


def test_text_in_an_unknown_place_of_a_known_part_is_named():
    members = unzipped(talk())
    slide = "ppt/slides/slide1.xml"
    members[slide] = members[slide].replace(b"</p:cSld>", b"</p:cSld><p:new><a:t>Withdrawn</a:t></p:new>")
    assert f'{slide} ("Withdrawn")' in " ".join(read(zipped(members)).notices)


def test_a_missing_picture_or_slide_does_not_cost_the_rest():
    without_picture = read(zipped({name: data for name, data in unzipped(letter()).items() if "media" not in name}))
    assert LETTER[1] in without_picture.text and "[Picture: not available]" in without_picture.text
    without_slide = read(zipped({name: data for name, data in unzipped(talk()).items() if "slide2" not in name}))
    assert TALK[2] in without_slide.text and "ppt/slides/slide2.xml" in without_slide.notices[-1]


async def test_a_picture_is_shown_by_the_address_that_stands_in_its_place(reader, site):
    url = site.add(letter())
    fragment = re.search(r"\[Picture: (#\S+)\]", (await reader.read(url)).text)[1]
    assert (await reader.picture(WebUrl.parse(url + fragment), 500, Budget(20))).data == picture(60, 40)


def test_each_series_keeps_its_own_points_and_each_category_its_group():
    bubbles, bars = BubbleChartData(), CategoryChartData()
    bubbles.add_series("Old").add_data_point(1, 2, 3)
    bubbles.add_series("New").add_data_point(4, 5, 6)
    year = bars.add_category("2030")
    year.add_sub_category("Spring"), year.add_sub_category("Autumn")
    bars.add_series("Trips", [7, 8])
    deck = pptx.Presentation()
    for kind, data in ((XL_CHART_TYPE.BUBBLE, bubbles), (XL_CHART_TYPE.BAR_CLUSTERED, bars)):
        chart = deck.slides.add_slide(deck.slide_layouts[6]).shapes.add_chart(kind, 0, 0, 9, 9, data).chart
    chart.value_axis.axis_title.text_frame.text = "Thousands"
    text = read(saved(deck)).text
    assert "| Old | 1 | 2 | 3 |\n| New | 4 | 5 | 6 |" in text
    assert "| 2030 Spring | 7 |\n| 2030 Autumn | 8 |" in text and "Axes and labels: Thousands" in text


def test_a_long_sheet_leaves_room_for_the_next_and_a_chart_is_named(monkeypatch):
    monkeypatch.setattr(sheets, "MAX_TEXT_CHARS", 110_000)
    workbook = openpyxl.Workbook()
    for row in range(2000):
        workbook.active.append([f"Order {row}", row])
    (second := workbook.create_sheet("Rates")).append(["Tax", 25])
    (chart := BarChart()).add_data(Reference(second, 2, 1, 2, 1))
    chart.title = "Tax by year"
    second.add_chart(chart)
    found = read(saved(workbook))
    assert "| Tax | 25 |" in found.text and "Chart: Tax by year" in found.text
    last = int(re.findall(r"Order (\d+)", found.text)[-1]) + 1
    assert found.rest == [f"sheet=1&row={last + 1}"] and f"Sheet stops at row {last}." in found.notices[0]


def test_rich_text_as_word_writes_it():
    fonts = rb"{\fonttbl{\f0\fcharset0 Arial;}{\f1\fcharset204 Arial Cyr;}{\f2\fcharset2{\*\panose 05}Symbol;}}"
    body = (
        rb"\pard Caf\'e9 {\f1\'cf\'e8\'f0\'f1} 5\u8364\'80 \u-10179?\u-8704? {\deleted 90}\{60\}{\footnote Net.} "
        rb'{\field{\*\fldinst SYMBOL 109 \\f "Symbol"}{\fldrslt}}g{\*\unknown secret}\par '
        rb"{\listtext\f2 \'b7\tab}Rope\par {\listtext a)\tab}Chain\par"
    )
    found = read(rb"{\rtf1\ansi\ansicpg1252" + fonts + body + b"}")
    assert found.text == "Café Пирс 5€ 😀 {60}[^1] µg\n\n- Rope\n- a) Chain\n\n## Footnotes\n\n[^1]: Net."
    assert "breaks off" in read(rb"{\rtf1 Half of it").notices[0]


def message():
    mail, inner = EmailMessage(), EmailMessage()
    mail["Subject"], mail["From"], mail["Date"] = "Gebühr", "Åsa <asa@lindholm.example>", "5 Mar 2024 09:00 +0100"
    mail.set_content("Plain 75 €", charset="iso-8859-15")
    mail.add_alternative("<p>Now <s>90</s> 75 €</p>", subtype="html", cte="base64")
    inner["Subject"] = "Earlier"
    inner.set_content("It was 2*3*4 m.")
    mail.add_attachment(inner)
    (document := docx.Document()).add_paragraph("Crane hire is 340.")
    files = {
        "../hyra å.docx": saved(document),
        "scan.pdf": scanned_pdf("Hi"),
        "a.bin": bytes(99),
        "p.png": picture(9, 9),
    }
    for name, data in files.items():
        mail.add_attachment(data, "application", "octet-stream", filename=name)
    return mail.as_string()


@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("utf-8", "\r")]
)
def test_mail_with_its_attachments(encoding, newline):
    data = message().replace("\n", newline).encode(encoding)
    found = read(data)
    assert (found.title, found.author, found.date) == ("Gebühr", "Åsa <asa@lindholm.example>", "2024-03-05")
    for expected in ("Now ~~90~~ 75 €", r"It was 2\*3\*4 m.", "hyra å.docx\n\nCrane hire is 340.", "#member=p.png]"):
        assert expected in found.text
    assert "Plain" not in found.text
    assert re.search("scanned pages.*#member=scan.pdf.*#member=a.bin is a binary file", " ".join(found.notices))
    assert read(data, "hyra%20å.docx").text == "Crane hire is 340."


def test_a_figure_stays_whole_across_a_padded_soft_line_break():
    assert (
        read(b"MIME-Version: 1.0\nContent-Transfer-Encoding: quoted-printable\n\nFee 12=  \n500\n").text == "Fee 12500"
    )


def test_a_memo_with_mail_s_headings_stays_as_written():
    assert read(memo := b"From: Ana\nSubject: Fees\n\nA=3D4\n", name="memo.txt").text == memo.decode().strip()


def test_a_notebook():
    outputs = [
        {"output_type": "stream", "text": ["4\n"]},
        {"data": {"text/plain": "t", "text/html": "<table><tr><th>a<th>b<tr><td>1<td>2</table>"}},
        {"data": {"image/png": b64encode(picture(9, 9)).decode()}},
        {"data": {"application/vnd.plotly.v1+json": {}}},
    ]
    cells = [
        {"cell_type": "markdown", "source": ["# Tides"]},
        {"cell_type": "code", "source": "2*2", "outputs": outputs},
    ]
    found = read(json.dumps({"cells": cells, "metadata": {"language_info": {"name": "python"}}}).encode("utf-8-sig"))
    assert found.text.startswith("# Tides\n\n```python\n2*2\n```\n\nOutput:\n\n```\n4\n```\n\nOutput:\n\n| a | b |")
    assert (found.members, found.is_partial) == (["cell2-1.png"], True)


async def test_an_archive_lists_members_that_can_each_be_read(reader, site):
    url = site.add(zipped({"a b/fees.xlsx": ledger(), "more.zip": zipped({"tide.pdf": pdf("High water")})}))
    listing = await reader.read(url)
    assert listing.members == ["a b/fees.xlsx", "more.zip"]
    assert LEDGER[1] in (await reader.read(url + re.search(r"#member=\S+", listing.text)[0])).text
    assert "#member=more.zip/tide.pdf" in (await reader.read(f"{url}#member=more.zip")).text
    assert "High water" in (await reader.read(f"{url}#member=more.zip/tide.pdf")).text


async def test_an_archive_that_inflates_or_nests_too_far_is_refused(reader, site):
    data = b"Deep"
    for _ in range(5):
        data = zipped({"z": data})
    with pytest.raises(UpstreamError, match="nested more than 3"):
        await reader.read(site.add(data) + "#member=z/z/z/z/z")
    with pytest.raises(UpstreamError, match="limit of 200 MB"):
        await reader.read(site.add(zipped({"zeros.txt": bytes(201_000_000)}), "/large"))


def drawn(*lines, more=b""):
    """A page with each text at its place."""
    texts = b"".join(b"BT /F 10 Tf %d %d Td (%s) Tj ET " % (x, y, text.encode()) for x, y, text in lines)
    return zlib.compress(texts + more)


def test_a_pdf_s_invisible_and_struck_text():
    page = drawn(
        (50, 700, "Fee"), (80, 700, "90"), (95, 700, "60"), more=b"80 703 m 91 703 l S BT 3 Tr 106 700 Td (0) Tj ET"
    )
    found = read(pdf(page))
    assert found.text.endswith("Fee ~~90~~ 60") and "invisible" in found.notices[0]


def test_a_pdf_s_notes_and_strikes_by_a_reviewer():
    marks = b"/Annots[<</Subtype/StrikeOut/Rect[49 697 96 710]>><</Subtype/Text/Rect[9 9 20 20]/Contents(Not so)>>]"
    assert read(pdf("No dogs", on_page=marks)).text.endswith("~~No dogs~~\n\nNote: Not so")


def test_a_table_without_rules_gets_its_spanning_heads_a_warning_and_its_head_on_the_next_page():
    def rows(top, *cells):
        return [(50 + 80 * x, top - 14 * y, text) for y, row in enumerate(cells) for x, text in enumerate(row.split())]

    first = [(170, 114, "2030"), (330, 114, "2031"), *rows(100, "Boat In Out In Out", "Tern 1 2 3 4", "Gull 5 6 7 8")]
    found = read(pdf(drawn(*first), drawn(*rows(740, "Auk 9 8 7 6", "Skua 5 4 3 2", "Loon 1 3 5 7"))))
    heads = "| Boat | 2030 | 2030 | 2031 | 2031 |\n| --- | --- | --- | --- | --- |\n| Boat | In | Out | In | Out |"
    assert f"{heads}\n| Tern | 1 | 2 | 3 | 4 |" in found.text
    assert f"{heads}\n| Auk | 9 | 8 | 7 | 6 |" in found.text
    assert "view=image and #page=1" in found.text


@pytest.mark.outside
@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("us-004.pdf", "| Loan type | 12/31/2009 | 12/31/2009 | 12/31/2010 | 12/31/2010 | 6/30/2011 | 6/30/2011 |"),
        ("eu-001.pdf", "| Carbon dioxide (CO2) | 100 million | - | - |"),
        ("us-036.pdf", "financial aid office"),
        ("eu-015.pdf", "[A chart or drawing"),
    ],
)
def test_public_pdfs(name, expected):
    assert expected in read(shared_data("tables", name).read_bytes()).text


def test_rows_of_words_that_only_a_blank_line_parts():
    rules = b"".join(b"40 %d m 400 %d l S " % (y, y) for y in (720, 700, 600))
    rules += b"".join(b"%d 600 m %d 720 l S " % (x, x) for x in (40, 140, 400))
    cells = [
        (50, 706, "Kind"),
        (150, 706, "Rule"),
        (50, 685, "Large"),
        (150, 685, "Boats that need"),
        (150, 673, "a pilot"),
    ]
    cells += [(50, 645, "Small"), (150, 645, "Boats that may"), (150, 633, "go alone")]
    assert (
        "| Large | Boats that need a pilot |\n| Small | Boats that may go alone |"
        in read(pdf(drawn(*cells, more=rules))).text
    )


def test_the_title_of_a_group_of_rows_does_not_join_the_wrapped_label_above_it():
    labels = [(50, 700, "Summer"), (60, 686, "Tern"), (60, 672, "Gull"), (60, 658, "Great"), (65, 648, "Skua")]
    labels += [(50, 638, "Winter"), (60, 624, "Auk")]
    figures = [(x, y, str(x + y)) for y in (686, 672, 658, 624) for x in (200, 280)]
    assert "| Great Skua | 858 | 938 |\n| Winter |  |  |" in read(pdf(drawn(*labels, *figures))).text
