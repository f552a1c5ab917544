"""A report as one HTML file with no scripts, in which each citation opens its quote and verdict."""

import re
from html import escape
from pathlib import Path
from string import Template

from scoutkit_research.checks.verdicts import PASSING
from scoutkit_research.evidence.sources import Source
from scoutkit_research.phrases import Phrases
from scoutkit_research.reports.anchors import ANCHOR, anchored_text, parser
from scoutkit_research.reports.contents import (
    Contents,
    citations_of,
    disagreement_lines,
    source_remarks,
    verdict_summary,
)
from scoutkit_research.reports.sharing import without_local_paths
from scoutkit_research.writing.checked_text import Citation

_TEMPLATE = Path(__file__).with_name("page.html")
_MEANINGS = {
    "supported": "A model judged this against the quote.",
    "matched": "Its words and numbers are in the source. No model judged it.",
}


def render_page(report: Contents) -> str:
    report = without_local_paths(report)
    say, citations = Phrases(report.language), citations_of(report)
    body = (
        parser()
        .render(anchored_text(report))
        .replace("<table>", '<div class="wide" tabindex="0"><table>')
        .replace("</table>", "</table></div>")
    )
    sources = [_link(source) + escape(source_remarks(source, say)) for source in report.sources]
    return Template(_TEMPLATE.read_text(encoding="utf-8")).substitute(
        language=report.language,
        title=escape(report.title or report.topic),
        remarks=escape(" ".join([verdict_summary(report), *report.remarks()])),
        incomplete=f'<p class="alert">{say("incomplete")}: {escape(report.incomplete)}</p>'
        if report.incomplete
        else "",
        body=ANCHOR.sub(lambda anchor: _button(anchor, report), body),
        appendix=_section(say("disagreements"), "ul", list(map(escape, disagreement_lines(report))))
        + _section(say("not_found"), "ul", list(map(escape, report.checks["not_found"])))
        + _section(say("sources"), "ol", sources),
        cards="".join(_card(index, citation, report.sources, say) for index, citation in enumerate(citations)),
    )


def _button(anchor: re.Match[str], report: Contents) -> str:
    check, number = citations_of(report)[int(anchor[1])].check, int(anchor[2])
    work = report.sources[number - 1].work if number else None
    state = "contradicted" if check.contradicted else "" if check.verdict in PASSING else check.verdict
    words = [str(number or ""), state, Phrases(report.language)("retracted") if work and work.is_retracted else ""]
    # The brackets are unseen, but keep a copied number from passing for a part of its sentence.
    label = f"<i>[</i>{' '.join(filter(None, words))}<i>]</i>"
    return f'<button class="cite {check.verdict}" popovertarget="c{anchor[1]}" title="{check.verdict}">{label}</button>'


def _card(index: int, citation: Citation, sources: list[Source], say: Phrases) -> str:
    check = citation.check
    cited = [
        source for source in sources if source.number in citation.sources or (check.url and source.url == check.url)
    ]
    label = "The source says otherwise" if check.contradicted else "The source's words"
    where = f", under “{escape(citation.section)}”" if citation.section else ""
    return (
        f'<aside id="c{index}" popover aria-label="Citation">'
        f'<button class="close" popovertarget="c{index}" popovertargetaction="hide">Close</button>'
        f'<p><b class="{check.verdict}">{check.verdict}</b> '
        f"{escape(check.reason or _MEANINGS.get(check.verdict, ''))}</p>"
        f"<p>{escape(check.claim)}</p>"
        + (
            f'<p class="remarks">{label}{where}:</p><blockquote>{escape(check.quote)}</blockquote>'
            if check.quote
            else ""
        )
        + (f"<p>Worked out as <code>{escape(check.derivation)}</code></p>" if check.derivation else "")
        + "".join(f"<p>[{source.number}] {_link(source)}{escape(source_remarks(source, say))}</p>" for source in cited)
        + "</aside>"
    )


def _link(source: Source) -> str:
    title = escape(source.title or source.url)
    return f'<a href="{escape(source.url)}" rel="noreferrer">{title}</a>' if source.url.startswith("http") else title


def _section(title: str, tag: str, items: list[str]) -> str:
    return f"<h2>{title}</h2><{tag}>{''.join(f'<li>{item}</li>' for item in items)}</{tag}>" if items else ""
