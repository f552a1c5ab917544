"""A report as one HTML file with no scripts, in which each citation opens its quote and verdict."""

import re
from html import escape
from pathlib import Path
from string import Template

from markdown_it import MarkdownIt

from scoutkit_research.checks.review import Citation
from scoutkit_research.evidence import Source
from scoutkit_research.report import Report, source_remarks, verdict_summary

_TEMPLATE = Path(__file__).with_name("report_page.html")
# Private-use characters carry a citation's place through the Markdown renderer.
_OPEN, _CLOSE = "\ue000", "\ue001"
_MARKS = re.compile(r"(?:\[\d{1,3}\]|(?:(?<=\]) )?\[(?:doubtful|unsupported|unchecked): [^\]]*\])+")
_MEANINGS = {
    "supported": "A model judged this against the quote.",
    "matched": "Its words and numbers are in the source. No model judged it.",
}


def render_page(report: Report, citations: list[Citation]) -> str:
    checks = report.checks
    disagreements = [
        " against ".join(f"<q>{escape(quote)}</q> [{number}]" for number, quote in zip(*sides.values(), strict=True))
        for sides in checks["disagreements"]
    ]
    return Template(_TEMPLATE.read_text(encoding="utf-8")).substitute(
        topic=escape(report.topic),
        remarks=escape(" ".join([verdict_summary(checks), *report.remarks()])),
        incomplete=f'<p class="alert">Incomplete: {escape(report.incomplete)}</p>' if report.incomplete else "",
        body=_body(report.text, citations),
        appendix=_section("Where sources may disagree", "ul", disagreements)
        + _section("Not found", "ul", [escape(gap) for gap in checks["not_found"]])
        + _section("Sources", "ol", [_link(source) + escape(source_remarks(source)) for source in report.sources]),
        cards="".join(_card(index, citation, report.sources) for index, citation in enumerate(citations)),
    )


def _body(text: str, citations: list[Citation]) -> str:
    text = re.sub(f"[{_OPEN}{_CLOSE}]", "?", text)
    for index, citation in reversed(list(enumerate(citations))):
        marks = list(_MARKS.finditer(text, citation.start, citation.end))
        start, end = marks[-1].span() if marks else (citation.end, citation.end)
        text = f"{text[:start]}{_OPEN}{index}{_CLOSE}{text[end:]}"
    markdown = MarkdownIt("commonmark", {"html": False}).enable("table").disable(["image", "link", "autolink"])
    return re.sub(rf"{_OPEN}(\d+){_CLOSE}", lambda at: _button(int(at[1]), citations), str(markdown.render(text)))


def _button(index: int, citations: list[Citation]) -> str:
    citation = citations[index]
    verdict = citation.check.verdict
    label = " ".join([*map(str, citation.sources), "" if verdict in _MEANINGS else verdict]).strip()
    return f'<button class="cite {verdict}" popovertarget="c{index}" title="{verdict}">{label}</button>'


def _card(index: int, citation: Citation, sources: list[Source]) -> str:
    check = citation.check
    cited = [source for source in sources if source.number in citation.sources or source.url == check.url]
    return (
        f'<aside id="c{index}" popover><p><b class="{check.verdict}">{check.verdict}</b> '
        f"{escape(check.reason or _MEANINGS.get(check.verdict, ''))}</p><p>{escape(check.claim)}</p>"
        + (f"<blockquote>{escape(check.quote)}</blockquote>" if check.quote else "")
        + "".join(f"<p>[{source.number}] {_link(source)}{escape(source_remarks(source))}</p>" for source in cited)
        + "</aside>"
    )


def _link(source: Source) -> str:
    return f'<a href="{escape(source.url)}" rel="noreferrer">{escape(source.title or source.url)}</a>'


def _section(title: str, tag: str, items: list[str]) -> str:
    return f"<h2>{title}</h2><{tag}>{''.join(f'<li>{item}</li>' for item in items)}</{tag}>" if items else ""
