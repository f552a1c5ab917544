"""A report as a Word file, in which each citation is a footnote."""

import io
import re
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Any

import mathml2omml
from docx import Document
from docx.enum.style import WD_STYLE_TYPE
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import Cm, Pt, RGBColor
from markdown_it.tree import SyntaxTreeNode

from scoutkit_checks.verdicts import PASSING
from scoutkit_research.phrases import Phrases
from scoutkit_research.reports.anchors import ANCHOR, UNCITED, anchored_text, parser
from scoutkit_research.reports.contents import (
    Contents,
    citations_of,
    disagreement_lines,
    has_own_title,
    source_remarks,
    top_lines,
    used_sources,
)
from scoutkit_research.reports.footnotes import Footnotes
from scoutkit_research.reports.formulas import as_mathml

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_ANCHORS = f"(?:{ANCHOR.pattern.replace('(', '(?:')})+"
_CODE_FONT = "Consolas"
_GREY, _RED = RGBColor(0x5B, 0x64, 0x70), RGBColor(0xC2, 0x20, 0x2C)


def render_word(report: Contents) -> bytes:
    return _WordFile(report).content()


class _WordFile:
    def __init__(self, report: Contents) -> None:
        self._report = report
        self._say = Phrases(report.language)
        self._document = Document()
        self._footnotes = Footnotes(report)
        styles: Any = self._document.styles
        styles.add_style("Footnote Reference", WD_STYLE_TYPE.CHARACTER).font.superscript = True
        for name, size, space in (("Footnote Text", 8, 2), ("Code", 9, 10), ("Remark", 9, 10), ("Source", 9, 3)):
            style = styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
            style.font.size, style.paragraph_format.space_after = Pt(size), Pt(space)
            style.paragraph_format.line_spacing = 1
        styles["Code"].font.name, styles["Code"].paragraph_format.left_indent = _CODE_FONT, Cm(0.5)
        styles["Remark"].font.color.rgb = _GREY

    def content(self) -> bytes:
        report, document, say = self._report, self._document, self._say
        title, properties = _clean(report.title or report.topic), document.core_properties
        properties.title, properties.author, properties.comments = title[:250], "", ""
        properties.created = properties.modified = datetime.fromtimestamp(
            max((each.read_at for each in report.sources), default=0), UTC
        )
        # In print, a footnote's number follows the punctuation.
        text = re.sub(f"({_ANCHORS})([.,;:。，；])", r"\2\1", _clean(anchored_text(report)))
        nodes = SyntaxTreeNode(parser().parse(text)).children
        if has_own_title(report):
            self._add_inline(document.add_heading("", 0), nodes[:1])
        elif not report.is_named_by_its_text:  # A draft's first sentence may be false, so it makes no headline.
            document.add_heading(title, 0)
        if report.incomplete:
            document.add_paragraph(_clean(f"{say('incomplete')}: {report.incomplete}"), "Intense Quote")
        for line in top_lines(report):
            document.add_paragraph(line, "Remark")
        self._add_blocks(nodes[has_own_title(report) :])
        appendix = {
            "disagreements": disagreement_lines(report),
            "not_found": report.checks["not_found"],
            "sources": [
                f"[{each.number}] {', '.join(filter(None, (each.title, each.url)))}{source_remarks(each, say)}"
                for each in used_sources(report)
            ],
        }
        for key in filter(appendix.get, appendix):
            document.add_heading(say(key), 1)
            for line in appendix[key]:
                document.add_paragraph(_clean(line), "Source" if key == "sources" else None)
        self._footnotes.attach(document)
        document.save(file := io.BytesIO())
        return file.getvalue()

    def _add_blocks(self, nodes: Iterable[SyntaxTreeNode], style: str | None = None, depth: int = 0) -> None:
        for node in nodes:
            if node.type == "heading":
                self._add_inline(
                    self._document.add_heading("", max(1, int(node.tag[1]) - 1)), node.children, ("heading",)
                )
            elif node.type == "paragraph":
                self._add_inline(self._document.add_paragraph(style=style), node.children)
            elif node.type in ("fence", "code_block"):
                self._document.add_paragraph(node.content.rstrip("\n"), "Code")
            elif node.type == "table":
                self._add_table([row for part in node.children for row in part.children])
            elif node.type == "blockquote":
                self._add_blocks(node.children, "Quote", depth)
            elif node.type.endswith("_list"):
                self._add_list(node, min(depth + 1, 3))

    def _add_list(self, node: SyntaxTreeNode, depth: int) -> None:
        level = f" {depth}" if depth > 1 else ""
        for number, item in enumerate(node.children, int(node.attrs.get("start", 1))):
            first = item.children[:1] if item.children and item.children[0].type == "paragraph" else []
            # Word's numbered style runs on from one list to the next, so the number is written out.
            is_numbered = node.type == "ordered_list"
            lead, style = (f"{number}. ", "List") if is_numbered else ("", "List Bullet")
            self._add_inline(self._document.add_paragraph(lead, style + level), first)
            self._add_blocks(item.children[len(first) :], f"List Continue{level}", depth)

    def _add_table(self, rows: list[SyntaxTreeNode]) -> None:
        table = self._document.add_table(len(rows), len(rows[0].children), "Table Grid")
        for row, line in zip(rows, table.rows, strict=True):
            for node, cell in zip(row.children, line.cells, strict=True):
                self._add_inline(cell.paragraphs[0], node.children, ("strong",) * (node.type == "th"))
        self._document.add_paragraph(style="Source")

    def _add_inline(self, paragraph: Any, nodes: Iterable[SyntaxTreeNode], stress: tuple[str, ...] = ()) -> None:
        for node in nodes:
            if node.children or node.type == "inline":
                self._add_inline(paragraph, node.children, (*stress, node.type))
            elif node.type == "formula":
                self._add_formula(paragraph, node)
            else:
                text = {"softbreak": " ", "hardbreak": "\n"}.get(node.type) or node.content
                for piece in filter(None, re.split(f"({_ANCHORS}|{UNCITED})", text)):
                    self._add_piece(paragraph, piece, (*stress, node.type))

    def _add_piece(self, paragraph: Any, piece: str, kinds: tuple[str, ...]) -> None:
        if piece == UNCITED:
            _add_remark(paragraph, self._say("no_source"), _GREY)
        elif anchors := ANCHOR.findall(piece):
            # Marks that stand together share one footnote. A failing claim is marked in the text as well.
            citation = citations_of(self._report)[int(anchors[0][0])]
            checks = [(int(n), dict(citation.by_source).get(int(n), citation.check)) for _, n in anchors]
            if paragraph.text[-1:].isdigit():  # A raised number would read as its power.
                paragraph.add_run("\N{NO-BREAK SPACE}")
            self._footnotes.add(paragraph, checks)
            if (check := citation.check).verdict not in (*PASSING, "unchecked") and int(
                anchors[0][1]
            ) == citation.checked[0]:
                _add_remark(paragraph, check.verdict, _RED)
        else:
            font = paragraph.add_run(piece if "code_inline" in kinds else re.sub("<br ?/?>", "\n", piece)).font
            font.bold, font.italic, font.strike = (kind in kinds or None for kind in ("strong", "em", "s"))
            font.name, font.size = (
                (_CODE_FONT, Pt(9.5)) if "code_inline" in kinds and "heading" not in kinds else (None, None)
            )

    def _add_formula(self, paragraph: Any, node: SyntaxTreeNode) -> None:
        try:
            equation = mathml2omml.convert(as_mathml(node.content))
            # The converter leaves out the empty degree that a square root must have.
            equation = equation.replace("<m:rad><m:e>", '<m:rad><m:radPr><m:degHide m:val="1"/></m:radPr><m:deg/><m:e>')
            paragraph._p.append(parse_xml(equation.replace("<m:oMath>", f"<m:oMath {nsdecls('m')}>", 1)))
        except Exception:  # It knows only a part of MathML, and fails in several ways on the rest.
            paragraph.add_run(node.markup).font.name = _CODE_FONT


def _add_remark(paragraph: Any, words: str, colour: RGBColor) -> None:
    font = paragraph.add_run(f" [{words}]").font
    font.color.rgb, font.size, font.bold = colour, Pt(9), colour == _RED


def _clean(text: str) -> str:
    return _NOT_IN_XML.sub(" ", text)
