"""Word's footnotes, which python-docx lacks. Each gives its sources and their deciding words."""

import re
from html import escape
from typing import Any

from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from scoutkit.text.lines import one_line
from scoutkit_checks.verdicts import PASSING, Check
from scoutkit_research.phrases import Phrases
from scoutkit_research.reports.contents import Contents, source_remarks

_SEPARATORS = (
    '<w:footnote w:type="separator" w:id="-1"><w:p><w:r><w:separator/></w:r></w:p></w:footnote>'
    '<w:footnote w:type="continuationSeparator" w:id="0"><w:p><w:r><w:continuationSeparator/></w:r></w:p></w:footnote>'
)
_RAISED = '<w:rPr><w:rStyle w:val="FootnoteReference"/></w:rPr>'
_TITLE_CHARS, _SECTION_CHARS, _SHORT_QUOTE_CHARS, _QUOTE_CHARS = 40, 60, 100, 700


class Footnotes:
    def __init__(self, report: Contents) -> None:
        self._report = report
        self._say = Phrases(report.language)
        self._notes: list[str] = []
        self._named: set[int] = set()
        self._quoted: dict[tuple[int, str], int] = {}

    def add(self, paragraph: Any, checks: list[tuple[int, Check]]) -> None:
        number = len(self._notes) + 1
        paragraph._p.append(parse_xml(f'<w:r {nsdecls("w")}>{_RAISED}<w:footnoteReference w:id="{number}"/></w:r>'))
        text = " ".join(self._entry(*each) for each in checks)
        self._notes.append(
            f'<w:footnote w:id="{number}"><w:p><w:pPr><w:pStyle w:val="FootnoteText"/></w:pPr>'
            f"<w:r>{_RAISED}<w:footnoteRef/></w:r>"
            f'<w:r><w:t xml:space="preserve"> {escape(one_line(text, len(text)))}</w:t></w:r></w:p></w:footnote>'
        )

    def attach(self, document: Any) -> None:
        notes = f"<w:footnotes {nsdecls('w')}>{_SEPARATORS}{''.join(self._notes)}</w:footnotes>".encode(
            errors="replace"
        )
        part = Part(PackURI("/word/footnotes.xml"), CONTENT_TYPE.WML_FOOTNOTES, notes, document.part.package)
        document.part.relate_to(part, RELATIONSHIP_TYPE.FOOTNOTES)

    def _entry(self, number: int, check: Check) -> str:
        place = self._place(number, check.section) if number else ""
        words = f"“{one_line(check.quote, _QUOTE_CHARS)}”" if check.quote and not self._report.is_extract else ""
        own = len(self._notes) + 1
        if len(words) > _SHORT_QUOTE_CHARS and (first := self._quoted.setdefault((number, words), own)) != own:
            words = self._say("as_in_note", number=first)
        has_failed = check.verdict not in (*PASSING, "unchecked")
        verdict = f"{check.verdict.capitalize()}: {check.reason}." * has_failed
        cited = f"{place}: {words}" if words else place and f"{place}."
        return " ".join(filter(None, (verdict, cited, check.derivation and f"({check.derivation})")))

    def _place(self, number: int, section: str) -> str:
        """A source's address stands in its first footnote and in the list. Later ones give the start of its title."""
        source = self._report.sources[number - 1]
        is_first, self._named = number not in self._named, self._named | {number}
        title = source.title if is_first else one_line(re.split(" [—–|] ", source.title)[0], _TITLE_CHARS)
        entry = section.rpartition(" > ")[2]
        entry = entry.partition("(")[0] + "()" if len(entry) > _SECTION_CHARS and "(" in entry else entry
        parts = (title, entry * (entry not in source.title))
        remarks = source_remarks(source, self._say) if is_first or source.work else ""
        address = f" <{source.url}>" if is_first and source.url else ""
        return f"[{number}] {', '.join(filter(None, parts))}{address}{remarks}"
