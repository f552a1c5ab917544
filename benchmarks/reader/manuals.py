"""How much of each page's body in Debian's manuals arrives unchanged.

The body is found in the HTML by lxml, by each generator's own markup. The reader's Markdown is parsed by markdown-it.
"""

import re
from collections import Counter

import lxml.html
from markdown_it import MarkdownIt

from benchmarks.reader.speed import extract_html
from benchmarks.tables import print_table
from tests.support.manuals import MANUALS

KINDS = ("headings", "code blocks", "table cells", "formulas", "numbers")
NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
_FURNITURE = " or ".join(f"@class='{name}'" for name in ("headerlink", "navheader", "navfooter", "linenos"))
_BOXES = ("note", "tip", "warning", "caution", "important")  # whose titles arrive in bold, and not as headings
_NOT_BODY = f".//script|.//style|.//nav|.//*[{_FURNITURE}]"
_FORMULAS = ".//img[@alt][@class='math' or ancestor::div[@class='math']]"
_PART_OF_A_LINE = {"a", "abbr", "acronym", "b", "cite", "code", "em", "i", "kbd", "samp", "span", "strong", "var"}
_LONG_LIST = 8
_MARKDOWN = MarkdownIt("commonmark", {"maxNesting": 100}).enable(["table", "strikethrough"])


def body_of(html):
    # DocBook puts zero-width spaces into long lines of code, as places to break them.
    page = lxml.html.document_fromstring(
        html.replace("\u200b".encode(), b""), parser=lxml.html.HTMLParser(encoding="utf-8")
    )
    body = (page.xpath("//*[@role='main']") or page.xpath("//body") or [page])[0]
    for element in body.xpath(_NOT_BODY):
        element.drop_tree()
    return body


def count(body):
    """What a body holds, by kind. Formulas are taken out, so that their digits are counted once."""
    formulas = Counter()
    for picture in body.xpath(_FORMULAS):
        formulas["".join(picture.get("alt").split())] += 1
        picture.tail = f" {picture.get('alt')} {picture.tail or ''}"
    for element in body.iter("br"):
        element.tail = f"\n{element.tail or ''}"
    # A table with one column of text, such as a framed note, is layout.
    tables = [table for table in body.iter("table") if any(_filled(row) > 1 for row in table.iter("tr"))]
    headings = body.iter("h1", "h2", "h3", "h4", "h5", "h6")
    found = {
        "headings": Counter(_letters(each) for each in headings if each.getparent().get("class") not in _BOXES),
        "code blocks": Counter(_lines(each.text_content()) for each in body.iter("pre")),
        "table cells": Counter(_letters(cell) for table in tables for cell in table.xpath("./tr/*|./*/tr/*")),
        "formulas": formulas,
    }
    for element in body.iter("*"):
        if element.tag not in _PART_OF_A_LINE:
            element.text, element.tail = f" {element.text or ''}", f" {element.tail or ''}"
    found["numbers"] = Counter(NUMBER.findall(body.text_content()))
    return {kind: Counter({item: n for item, n in items.items() if item}) for kind, items in found.items()}


def missing_from(html):
    """For each kind: what the page has, and what of that the reader's text lacks."""
    wanted, text = count(body_of(html)), extract_html(html).text
    rendered = body_of(f"<body>{_MARKDOWN.render(text)}</body>".encode())
    # A cell of a Markdown table can hold code only within a line.
    in_cells = Counter("".join(each.text_content().split()) for each in rendered.xpath(".//td//code|.//th//code"))
    found = count(rendered)
    squeezed = "".join(text.split())
    found["formulas"] = Counter(
        {formula: max(map(squeezed.count, (formula, formula.replace("|", "\\|")))) for formula in wanted["formulas"]}
    )
    found["code blocks"] += Counter({code: in_cells[code.replace(" ", "")] for code in wanted["code blocks"]})
    # An index page sets long lists side by side in a table. Such a cell has arrived if its whole list has, in order.
    letters = _letters(rendered)
    long_lists = [_letters(cell) for cell in body_of(html).iter("td") if len(cell.findall(".//li")) > _LONG_LIST]
    found["table cells"] |= Counter(cell for cell in long_lists if cell in letters)
    return {kind: (wanted[kind], wanted[kind] - found[kind]) for kind in KINDS}


def pages_of(name):
    return sorted(MANUALS[name][1].rglob("*.zh-cn.html" if name == "debref" else "*.html"))


def run():
    rows, everything = [], Counter()
    for name, (package, _) in MANUALS.items():
        totals = Counter()
        for path in pages_of(name):
            for kind, (wanted, lost) in missing_from(path.read_bytes()).items():
                totals.update({(kind, "wanted"): wanted.total(), (kind, "lost"): lost.total(), "pages": 1 / len(KINDS)})
        everything.update(totals)
        rows.append([package, *_shares(totals)])
    print_table(
        "The manuals' content that arrives unchanged", ["", "pages", *KINDS], [*rows, ["all", *_shares(everything)]]
    )


def _shares(totals):
    pairs = [(totals[kind, "wanted"], totals[kind, "lost"]) for kind in KINDS]
    return [round(totals["pages"]), *(f"{1 - lost / n:.2%} of {n:,}" if n else "none" for n, lost in pairs)]


def _filled(row):
    return sum(bool(_letters(cell)) for cell in row)


def _letters(element):
    return "".join(filter(str.isalnum, element.text_content()))


def _lines(code):
    return "\n".join(line.rstrip() for line in code.replace("\xa0", " ").strip("\n").split("\n")).strip("\n")
