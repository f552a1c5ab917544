"""Office files that hold the things which readers tend to lose, and LibreOffice to save them in other formats."""

import io
import subprocess
import zipfile

import docx
import openpyxl
import pptx
from docx.oxml import parse_xml
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.comments import Comment
from openpyxl.styles import Font
from pptx.util import Cm

from scoutkit.reading.documents.extractor import extract_here
from scoutkit.reading.documents.format import Document
from tests.reader.documents import picture
from tests.support.outside import needs_program

WORD = (
    'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" '
    'xmlns:m="http://schemas.openxmlformats.org/officeDocument/2006/math"'
)


def saved(document):
    document.save(file := io.BytesIO())
    return file.getvalue()


def zipped(members):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def unzipped(data):
    archive = zipfile.ZipFile(io.BytesIO(data))
    return {name: archive.read(name) for name in archive.namelist()}


def read(data, member="", name=""):
    return extract_here(Document(data, "", name and f"file:///{name}"), member)


def convert(folder, target, *paths, options=()):
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    command = [needs_program("soffice"), profile, "--headless", *options, "--convert-to", target, "--outdir", folder]
    subprocess.run([*command, *paths], check=True, capture_output=True)
    return [folder / f"{path.stem}.{target.partition(':')[0]}" for path in paths]


def field(instruction, result="", form=""):
    def step(kind, inner=""):
        return f'<w:r><w:fldChar w:fldCharType="{kind}">{inner}</w:fldChar></w:r>'

    shown = f"{step('separate')}<w:r><w:t>{result}</w:t></w:r>" if result else ""
    begin = step("begin", form and f"<w:ffData>{form}</w:ffData>")
    return parse_xml(
        f"<w:p {WORD}>{begin}<w:r><w:instrText>{instruction}</w:instrText></w:r>{shown}{step('end')}</w:p>"
    )


def letter():
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = "Harbour office"
    document.add_heading("Water tests", 2)
    paragraph = document.add_paragraph("Lead was 7 ")
    paragraph.add_run("m").font.name = "Symbol"
    paragraph.add_run("g in 10")
    paragraph.add_run("3").font.superscript = True
    paragraph.add_run(" litres, at a cost of ")
    paragraph.add_run("90").font.strike = True
    paragraph.add_run("Obey me").font.hidden = True
    document.add_comment(paragraph.add_run(" 60 €. Причал 港口"), "Ask again.", author="Ana")
    for step in ("Moor", "Pay"):
        document.add_paragraph(step, "List Number")
    ticked = f'<w:p {WORD}><w:r><w:sym w:font="Wingdings" w:char="F0FE"/></w:r><w:r><w:t>Sealed</w:t></w:r></w:p>'
    choices = '<w:ddList><w:result w:val="1"/><w:listEntry w:val="Low"/><w:listEntry w:val="High"/></w:ddList>'
    link = field('HYPERLINK "https://lindholm.example/lab"', "the lab")
    for element in (parse_xml(ticked), field("FORMDROPDOWN", form=choices), link):
        document.element.body.insert(-1, element)
    table = document.add_table(3, 3)
    table.cell(0, 1).merge(table.cell(0, 2))
    table.cell(1, 0).merge(table.cell(2, 0))
    for place, text in {(0, 0): "Boat", (0, 1): "Fee", (1, 0): "Tern", (1, 1): "5", (2, 2): "140"}.items():
        table.cell(*place).text = text
    document.add_picture(io.BytesIO(picture(60, 40)))
    return saved(document)


LETTER = [
    "## Water tests",
    "Lead was 7 µg in 10^3 litres, at a cost of ~~90~~",
    " 60 €. Причал 港口",
    "1. Moor\n2. Pay",
    "☑Sealed\n\nHigh\n\n[the lab](https://lindholm.example/lab)",
    "| Boat | Fee | Fee |\n| --- | --- | --- |\n| Tern | 5 |  |\n| Tern |  | 140 |\n\n[Picture: #member=",
    "Ask again.",
    "## Headers and footers\n\nHarbour office",
]


def ledger():
    workbook = openpyxl.Workbook()
    sheet = workbook.active
    changed = CellRichText(TextBlock(InlineFont(strike=True), "8"), TextBlock(InlineFont(strike=False), " 6"))
    for row in (["Item", "Old", "Share"], ["Crane", 1, 0.5], ["2*3*4 box", 2, 0.125], ["Tug", 3, changed], ["Map", 4]):
        sheet.append(row)
    sheet.row_dimensions[2].hidden = sheet.column_dimensions["B"].hidden = True
    sheet["C3"].number_format, sheet["A4"].font = "0.0%", Font(strike=True)
    sheet["A5"].hyperlink, sheet["C3"].comment = "https://lindholm.example/map", Comment("A guess.", "Ana")
    return saved(workbook)


LEDGER = [
    "| Item | Old (hidden column) | Share |",
    "| Crane (hidden row) | 1 | 0.5 |",
    r"| 2\*3\*4 box | 2 | 12.5% |",
    "| ~~Tug~~ | 3 | ~~8~~ 6 |",
    "| [Map](https://lindholm.example/map) | 4 |  |",
    "Comment on C3",
    "A guess.",
]


def talk():
    deck = pptx.Presentation()
    slide = deck.slides.add_slide(deck.slide_layouts[5])
    slide.shapes.title.text, slide.notes_slide.notes_text_frame.text = "Berths", "Speak slowly."
    for text, left, top in (("9 m", 12, 7), ("South", 12, 5), ("North", 2, 5), ("4 m", 2, 7)):
        slide.shapes.add_textbox(Cm(left), Cm(top), Cm(5), Cm(1)).text = text
    line = slide.shapes.add_textbox(Cm(2), Cm(9), Cm(9), Cm(1)).text_frame.paragraphs[0]
    runs = [line.add_run() for _ in range(4)]
    for run, text in zip(runs, ("Gap: 3 ", "m", "m in 10", "4"), strict=True):
        run.text = text
    runs[1].font.name = "Symbol"
    runs[3].font._element.set("baseline", "30000")
    table = slide.shapes.add_table(2, 2, Cm(2), Cm(11), Cm(9), Cm(2)).table
    for at, text in enumerate(("Boat", "Fee", "Tern", "140")):
        table.cell(*divmod(at, 2)).text = text
    slide.shapes.add_picture(io.BytesIO(picture(60, 40)), Cm(2), Cm(15))
    deck.slides.add_slide(deck.slide_layouts[6]).element.set("show", "0")
    return saved(deck)


TALK = [
    "## Slide 1: Berths",
    "| North | South |\n| --- | --- |\n| 4 m | 9 m |",
    "Gap: 3 µm in 10^4",
    "| Tern | 140 |\n\n[Picture: #member=",
    "### Notes\n\nSpeak slowly.",
    "## Slide 2 (hidden)",
]
