"""A report as HTML that needs no script. The chat's view, the console and the exported page all show it."""

import re
from collections import Counter
from html import escape

from scoutkit.ui import styles
from scoutkit_checks.verdicts import PASSING
from scoutkit_research.phrases import Phrases
from scoutkit_research.reports.anchors import ANCHOR, SENTENCE_EDGE, UNCITED, anchored_text, parser
from scoutkit_research.reports.cards import MEANINGS, badge, card, named
from scoutkit_research.reports.contents import (
    Citation,
    Contents,
    citations_of,
    disagreement_lines,
    has_own_title,
    top_lines,
    uncited_of,
    used_sources,
    verdict_summary,
)
from scoutkit_research.reports.formulas import as_mathml
from scoutkit_research.reports.sharing import without_local_paths

_PAGE = """<!doctype html>
<html lang="{language}">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<style>{styles}</style>
<main class="exported">{article}</main>
</html>"""
_CALM = (*PASSING, "unchecked")
_BESIDE_ANCHORS = re.compile("(?=\ue000)|(?<=\ue001)")
_TAG_OR_TEXT = re.compile(r"(<math.*?</math>|[^<]+)|<[^>]*>", re.DOTALL)


def render_page(report: Contents) -> str:
    report = without_local_paths(report)
    title, article = escape(report.title or report.topic), render_article(report)
    return _PAGE.format(language=report.language, title=title, styles=styles("report"), article=article)


def render_article(report: Contents) -> str:
    say, citations, body = Phrases(report.language), citations_of(report), _body(report)
    # A draft's first sentence may be false, and as a headline it would carry no mark.
    title = f"<h1>{'Checked draft' if report.is_named_by_its_text else escape(report.title or report.topic)}</h1>"
    title, _, body = body.partition("\n") if has_own_title(report) else (title, "", body)
    alerts = [f"{say('incomplete')}: {report.incomplete}"] * bool(report.incomplete)
    remarks = [verdict_summary(report), *report.remarks()]
    sources = [f'<li value="{each.number}">{named(each, say)}</li>' for each in used_sources(report)]
    parts = [
        f'<article class="report{" extracts" * report.is_extract}" lang="{report.language}">',
        f'<div class="head"><div dir="auto">{title}</div>',
        _summary(report),
        *(f'<p class="problem mild">{escape(each)}</p>' for each in alerts),
        f'</div><div class="text"><div class="prose" dir="auto">{body}</div><div class="appendix">',
        _section(say("disagreements"), "ul", _items(disagreement_lines(report))),
        _section(say("not_found"), "ul", _items(report.checks["not_found"])),
        _section(say("sources"), "ol", sources),
        f'<p class="hint">{escape(" ".join(remarks))}</p></div></div><div class="evidence">{_legend(report)}',
        *(card(f"proof-{index}", citation, report) for index, citation in enumerate(citations)),
        "</div></article>",
    ]
    return "".join(parts)


def count_flagged(report: Contents) -> int:
    return sum("flagged" in _groups(citation) for citation in citations_of(report))


def _verdicts(citation: Citation) -> set[str]:
    """Its own, and any against it. One bad source flags a sentence, even if another bears it out."""
    return {citation.check.verdict, *(check.verdict for check in citation.others if check.verdict not in _CALM)}


def _groups(citation: Citation) -> list[str]:
    """What the filter goes by."""
    verdicts = _verdicts(citation)
    groups = ["flagged"] * bool(verdicts.difference(_CALM)) + ["open"] * ("unchecked" in verdicts)
    return groups or ["passed"]


def _summary(report: Contents) -> str:
    groups = Counter(group for citation in citations_of(report) for group in _groups(citation))
    total, flagged = len(citations_of(report)), groups["flagged"]
    if report.is_extract and not flagged:
        return ""
    if flagged:
        lead = f"{flagged:,} of {total:,} cited sentence{'s' * (total > 1)} need{'s' * (flagged == 1)} attention."
    else:
        lead = "Every cited sentence is in its source." if 0 < total == groups["passed"] else ""
    choices = {
        "all": "Everything",
        "flagged": f"Needs attention ({flagged:,})",
        "open": f"Unchecked ({groups['open']:,})",
    }
    filters = "".join(
        f'<label><input type="radio" name="show" value="{value}"{" checked" * (value == "all")}>{text}</label>'
        for value, text in choices.items()
        if value == "all" or groups[value]
    )
    chooser = f'<div class="filter" role="radiogroup" aria-label="Show">{filters}</div>'
    told = escape(" ".join(top_lines(report)))
    return f'<p class="summary"><b>{lead}</b> {told}</p>{chooser * (total > groups["passed"])}'


def _legend(report: Contents) -> str:
    counts: Counter[str] = Counter(verdict for citation in citations_of(report) for verdict in _verdicts(citation))
    rows = [f"<p>{badge(name, counts[name])} {meaning}</p>" for name, meaning in MEANINGS.items() if name in counts]
    if uncited := len(uncited_of(report)):
        rows.append(
            f'<p><span class="badge">{uncited:,} with no source</span> Nothing is cited, so nothing was checked.</p>'
        )
    advice = f"Choose {'a number' if report.is_extract else 'a sentence'} to see what its source says."
    return f'<div class="legend"><p><b>{advice}</b></p>{"".join(rows)}</div>'


def _body(report: Contents) -> str:
    reader = parser()
    reader.add_render_rule(
        "formula",
        lambda _, tokens, at, *__: as_mathml(tokens[at].content) or f"<code>{escape(tokens[at].markup)}</code>",
    )
    html = _with_labels(reader.render(anchored_text(report, edges=True)), citations_of(report))
    # The console's policy forbids style attributes.
    html = html.replace(' style="text-align:', ' class="to-')
    html = html.replace("<table>", '<div class="wide" tabindex="0"><table>').replace("</table>", "</table></div>")
    html = html.replace(UNCITED, f' <small class="uncited">[{Phrases(report.language)("no_source")}]</small>')
    seen: set[int] = set()
    return ANCHOR.sub(lambda anchor: _button(int(anchor[1]), int(anchor[2]), report, seen), html)


def _with_labels(html: str, citations: list[Citation]) -> str:
    """Each run of a sentence's words becomes a label of its button. One label could not span emphasis or cells."""
    index = ""

    def labelled(found: re.Match[str]) -> str:
        nonlocal index
        if not found[1]:
            return found[0]
        runs = []
        for at, part in enumerate(SENTENCE_EDGE.split(found[1])):
            if at % 2:
                runs.append(_beside(citations[int(index)]) if index else "")
                index = part
            elif index and part.strip("\n"):
                runs += [_label(piece, int(index), citations) for piece in _BESIDE_ANCHORS.split(part) if piece]
            else:
                runs.append(f'<span class="rest">{part}</span>' if part.strip() else part)
        return "".join(runs)

    return _TAG_OR_TEXT.sub(labelled, html)


def _label(words: str, index: int, citations: list[Citation]) -> str:
    if ANCHOR.match(words):
        return words
    tone = "" if words in (".", "。") else min(_verdicts(citations[index]), key=list(MEANINGS).index)
    return f'<label for="cite-{index}" class="said {tone} {" ".join(_groups(citations[index]))}">{words}</label>'


def _beside(citation: Citation) -> str:
    """The sources' words, which the filter shows under their sentence, so that nobody has to open each in turn."""
    return "".join(
        f'<small class="beside {check.verdict} {" ".join(_groups(citation))}">'
        f"{'Nearest in source' if check.verdict == 'unchecked' else 'Source'} {number}: "
        f"<bdi>“{escape(ANCHOR.sub('?', check.quote).replace(UNCITED, '?'))}”</bdi></small>"
        for number, check in citation.by_source
        if check.quote and check.verdict not in PASSING
    )


def _button(index: int, number: int, report: Contents, seen: set[int]) -> str:
    citation = citations_of(report)[index]
    check, group = dict(citation.by_source).get(number, citation.check), " ".join(_groups(citation))
    caution, is_calm = report.sources[number - 1].caution if number else "", check.verdict in _CALM
    words = [f"<i>[</i>{number}<i>]</i>" * bool(number), "" if is_calm else check.verdict]
    words.append(Phrases(report.language)(caution) if caution else "")
    name = "" if index in seen else f' id="cite-{index}"'
    seen.add(index)
    reason = "the source could not be read" if check.verdict == "unreachable" else check.reason.rstrip(".")
    why = "" if is_calm else f' <small class="why {check.verdict} {group}">{escape(reason)}</small>'
    # Even unseen, the brackets keep a copied number from passing for a part of its sentence.
    return (
        f'<span class="tied {group}"><button class="cite {check.verdict}"{name} popovertarget="proof-{index}" '
        f'title="{check.verdict}" aria-label="Source {number}: {check.verdict} {caution}">'
        f"{' '.join(filter(None, words))}</button></span>{why}"
    )


def _items(lines: list[str]) -> list[str]:
    return [f"<li>{escape(line)}</li>" for line in lines]


def _section(title: str, tag: str, items: list[str]) -> str:
    return f"<h2>{title}</h2><{tag}>{''.join(items)}</{tag}>" if items else ""
