"""A report as one HTML file with no scripts, in which each citation opens its quote and verdict."""

import re
from html import escape
from pathlib import Path
from string import Template

from scoutkit_checks.verdicts import PASSING, Check
from scoutkit_research.evidence.sources import Source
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
    verdict_summary,
)
from scoutkit_research.reports.formulas import as_mathml
from scoutkit_research.reports.sharing import without_local_paths

_TEMPLATE = Path(__file__).with_name("page.html")
_MEANINGS = {
    "supported": "A model judged this against the quote.",
    "matched": "The source says this in nearly the same words.",
    "unchecked": "No model judged this. Compare it with the source's words.",
}


def render_page(report: Contents) -> str:
    report = without_local_paths(report)
    say, title = Phrases(report.language), escape(report.title or report.topic)
    body = ANCHOR.sub(lambda anchor: _button(anchor, report), _html(anchored_text(report)))
    body = body.replace(UNCITED, f' <small class="uncited">[{say("no_source")}]</small>')
    heading, _, body = body.partition("\n") if has_own_title(report) else (f"<h1>{title}</h1>", "", body)
    alerts = [f"{say('incomplete')}: {report.incomplete}"] * bool(report.incomplete) + top_lines(report)
    sources = [f'<li value="{each.number}">{_named(each, say)}</li>' for each in used_sources(report)]
    return Template(_TEMPLATE.read_text(encoding="utf-8")).substitute(
        language=report.language,
        title=title,
        heading=heading,
        alerts="".join(f'<p class="alert">{escape(each)}</p>' for each in alerts),
        body=body,
        appendix=_section(say("disagreements"), "ul", _items(disagreement_lines(report)))
        + _section(say("not_found"), "ul", _items(report.checks["not_found"]))
        + _section(say("sources"), "ol", sources),
        remarks=escape(" ".join([verdict_summary(report), *report.remarks()])),
        cards="".join(
            _card(f"c{index}-{number}", check, report.sources[number - 1] if number else None, say)
            for index, citation in enumerate(citations_of(report))
            for number, check in citation.by_source
        ),
    )


def _html(markdown: str) -> str:
    reader = parser()
    reader.add_render_rule(
        "formula",
        lambda _, tokens, at, *__: as_mathml(tokens[at].content) or f"<code>{escape(tokens[at].markup)}</code>",
    )
    html: str = reader.render(markdown)
    return html.replace("<table>", '<div class="wide" tabindex="0"><table>').replace("</table>", "</table></div>")


def _button(anchor: re.Match[str], report: Contents) -> str:
    citation, number = citations_of(report)[int(anchor[1])], int(anchor[2])
    card = number if number in citation.checked else citation.checked[0]
    check, caution = dict(citation.by_source)[card], report.sources[number - 1].caution if number else ""
    state = "contradicted" if check.contradicted else "" if check.verdict in (*PASSING, "unchecked") else check.verdict
    words = [str(number or ""), state, Phrases(report.language)(caution) if caution else ""]
    # The brackets are unseen, but keep a copied number from passing for a part of its sentence.
    label = f"<i>[</i>{' '.join(filter(None, words))}<i>]</i>"
    target = f"c{anchor[1]}-{card}"
    return f'<button class="cite {check.verdict}" popovertarget="{target}" title="{check.verdict}">{label}</button>'


def _card(name: str, check: Check, source: Source | None, say: Phrases) -> str:
    label = "The source says otherwise" if check.contradicted else "The source's words"
    where = f", under “{escape(check.section)}”" if check.section else ""
    meaning = ". ".join(
        filter(None, (_MEANINGS.get(check.verdict, "").rstrip("."), check.reason[:1].upper() + check.reason[1:]))
    )
    parts = [
        f'<button class="close" popovertarget="{name}" popovertargetaction="hide">Close</button>',
        f'<p><b class="{check.verdict}">{check.verdict}</b> {escape(meaning)}.</p><p>{escape(check.claim)}</p>',
        check.quote and f'<p class="remarks">{label}{where}:</p><blockquote>{escape(check.quote)}</blockquote>',
        check.passage
        and f"<details><summary>The passage</summary><blockquote>{escape(check.passage)}</blockquote></details>",
        check.derivation and f"<p>Worked out as <code>{escape(check.derivation)}</code></p>",
        f"<p>[{source.number}] {_named(source, say)}</p>" if source else "",
    ]
    return f'<aside id="{name}" popover aria-label="Citation">{"".join(parts)}</aside>'


def _named(source: Source, say: Phrases) -> str:
    title = escape(source.title or source.url)
    link = f'<a href="{escape(source.url)}" rel="noreferrer">{title}</a>' if source.url.startswith("http") else title
    return link + escape(source_remarks(source, say))


def _items(lines: list[str]) -> list[str]:
    return [f"<li>{escape(line)}</li>" for line in lines]


def _section(title: str, tag: str, items: list[str]) -> str:
    return f"<h2>{title}</h2><{tag}>{''.join(items)}</{tag}>" if items else ""
