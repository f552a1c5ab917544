"""A report as a Word file, in which each citation is a footnote."""

import io
import re
from collections.abc import Iterable
from html import escape
from typing import Any

from docx import Document
from docx.enum.style import WD_STYLE_TYPE
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import Cm, Pt
from markdown_it.tree import SyntaxTreeNode

from scoutkit.text.lines import one_line
from scoutkit_research.checks.verdicts import PASSING
from scoutkit_research.phrases import Phrases
from scoutkit_research.reports.anchors import ANCHOR, anchored_text, parser
from scoutkit_research.reports.contents import (
    Contents,
    citations_of,
    disagreement_lines,
    source_remarks,
    verdict_summary,
)

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_ANCHORS = f"(?:{ANCHOR.pattern.replace('(', '(?:')})+"
_CODE_FONT = "Consolas"
_SEPARATORS = (
    '<w:footnote w:type="separator" w:id="-1"><w:p><w:r><w:separator/></w:r></w:p></w:footnote>'
    '<w:footnote w:type="continuationSeparator" w:id="0"><w:p><w:r><w:continuationSeparator/></w:r></w:p></w:footnote>'
)
_RAISED = '<w:rPr><w:rStyle w:val="FootnoteReference"/></w:rPr>'


def render_word(report: Contents) -> bytes:
    return _WordFile(report).content()


class _WordFile:
    def __init__(self, report: Contents) -> None:
        self._report = report
        self._say = Phrases(report.language)
        self._document = Document()
        self._footnotes: list[str] = []
        self._named: set[int] = set()
        styles: Any = self._document.styles
        styles.add_style("Footnote Reference", WD_STYLE_TYPE.CHARACTER).font.superscript = True
        for name, size in (("Footnote Text", 8.5), ("Code", 9)):
            style = styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
            style.font.size, style.paragraph_format.space_after = Pt(size), Pt(0 if name != "Code" else 10)
        styles["Code"].font.name, styles["Code"].paragraph_format.left_indent = _CODE_FONT, Cm(0.5)

    def content(self) -> bytes:
        report, document, say = self._report, self._document, self._say
        title = _clean(report.title or report.topic)
        properties = document.core_properties
        properties.title, properties.author, properties.comments = title[:250], "", ""
        document.add_heading(title, 0)
        if report.incomplete:
            document.add_paragraph(_clean(f"{say('incomplete')}: {report.incomplete}"), "Intense Quote")
        # In print, a footnote's number follows the punctuation.
        text = re.sub(f"({_ANCHORS})([.,;:。，；])", r"\2\1", _clean(anchored_text(report)))
        self._add_blocks(SyntaxTreeNode(parser().parse(text)).children)
        sources = [
            f"[{each.number}] {each.title} {each.url}".strip() + source_remarks(each, say) for each in report.sources
        ]
        appendix = {
            "disagreements": disagreement_lines(report),
            "not_found": report.checks["not_found"],
            "sources": sources,
        }
        for key, lines in (appendix | {"checks": [verdict_summary(report)]}).items():
            if lines:
                document.add_heading(say(key), 1)
                for line in lines:
                    document.add_paragraph(_clean(line))
        # python-docx has no footnotes of its own, so their part is written here.
        notes = f"<w:footnotes {nsdecls('w')}>{_SEPARATORS}{''.join(self._footnotes)}</w:footnotes>".encode()
        part = Part(PackURI("/word/footnotes.xml"), CONTENT_TYPE.WML_FOOTNOTES, notes, document.part.package)
        document.part.relate_to(part, RELATIONSHIP_TYPE.FOOTNOTES)
        document.save(file := io.BytesIO())
        return file.getvalue()

    def _add_blocks(self, nodes: Iterable[SyntaxTreeNode], style: str | None = None, depth: int = 0) -> None:
        for node in nodes:
            if node.type == "heading":
                self._add_inline(self._document.add_heading("", max(1, int(node.tag[1]) - 1)), node.children)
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
        table = self._document.add_table(len(rows), len(rows[0].children), "Light Grid Accent 1")
        for row, line in zip(rows, table.rows, strict=True):
            for node, cell in zip(row.children, line.cells, strict=True):
                self._add_inline(cell.paragraphs[0], node.children)
        self._document.add_paragraph()

    def _add_inline(self, paragraph: Any, nodes: Iterable[SyntaxTreeNode], stress: tuple[str, ...] = ()) -> None:
        for node in nodes:
            if node.children or node.type == "inline":
                self._add_inline(paragraph, node.children, (*stress, node.type))
                continue
            text = {"softbreak": " ", "hardbreak": "\n"}.get(node.type) or node.content
            for at, piece in enumerate(re.split(f"({_ANCHORS})", text)):
                if at % 2:
                    self._add_footnote(paragraph, ANCHOR.findall(piece))
                elif piece:
                    font = paragraph.add_run(piece).font
                    font.bold, font.italic, font.strike = (kind in stress or None for kind in ("strong", "em", "s"))
                    font.name = _CODE_FONT if node.type == "code_inline" else None

    def _add_footnote(self, paragraph: Any, anchors: list[tuple[str, str]]) -> None:
        """Marks that stand together share one footnote. A failing claim is marked in the text as well."""
        citation = citations_of(self._report)[int(anchors[0][0])]
        check, number = citation.check, len(self._footnotes) + 1
        parts = [self._reference(int(source)) for _, source in anchors if int(source)]
        places = [each for each in citation.section.split(" > ") if len(parts) == 1 and each not in parts[0]]
        text = ", ".join(["; ".join(parts), *places])
        text += f". {check.derivation}" if check.derivation else ""
        if check.verdict not in PASSING:
            paragraph.add_run(f" [{'contradicted' if check.contradicted else check.verdict}]").bold = True
            text += f" {check.verdict}: {check.reason}." + (
                f" “{one_line(check.quote, 300)}”" if check.contradicted else ""
            )
        paragraph._p.append(parse_xml(f'<w:r {nsdecls("w")}>{_RAISED}<w:footnoteReference w:id="{number}"/></w:r>'))
        self._footnotes.append(
            f'<w:footnote w:id="{number}"><w:p><w:pPr><w:pStyle w:val="FootnoteText"/></w:pPr>'
            f"<w:r>{_RAISED}<w:footnoteRef/></w:r>"
            f'<w:r><w:t xml:space="preserve"> {escape(_clean(text.strip()))}</w:t></w:r></w:p></w:footnote>'
        )

    def _reference(self, number: int) -> str:
        """In full the first time, and by its title after that."""
        source = self._report.sources[number - 1]
        is_first, self._named = number not in self._named, self._named | {number}
        if is_first or (source.work and source.work.is_retracted):
            return f"[{number}] {source.title} {source.url}".strip() + source_remarks(source, self._say)
        return f"[{number}] {one_line(source.title, 80)}"


def _clean(text: str) -> str:
    return _NOT_IN_XML.sub(" ", text)
