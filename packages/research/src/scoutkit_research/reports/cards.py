"""The evidence for one sentence, as HTML: each source's verdict, its passage, and a link to that place."""

import re
from html import escape
from urllib.parse import quote

from scoutkit.text.markdown import plain_words
from scoutkit.text.quotes import GAP
from scoutkit_checks.verdicts import Check
from scoutkit_research.evidence.sources import Source
from scoutkit_research.phrases import Phrases
from scoutkit_research.reports.contents import Citation, Contents, source_remarks

# From the worst to the best.
MEANINGS = {
    "unsupported": "The source says otherwise, or has nothing on it.",
    "doubtful": "The source differs in a way that may matter.",
    "unreachable": "The source could not be read.",
    "unchecked": "Nobody has judged it, so it may be right or wrong. Compare it with the passage.",
    "matched": "The source says it in nearly the same words.",
    "supported": "A model judged it against the source, and its quote was found there.",
}
_AROUND_CHARS = 200
_LINK_WORDS = 5


def card(name: str, citation: Citation, report: Contents) -> str:
    say = Phrases(report.language)
    findings = [_finding(check, report.sources[n - 1] if n else None, say) for n, check in citation.by_source]
    return (
        f'<div class="proof" id="{name}" popover role="group" aria-label="Evidence" tabindex="-1">'
        f'<div class="row"><b>The sentence</b><button class="close end" popovertarget="{name}">Close</button></div>'
        f'<p dir="auto">{escape(citation.check.claim)}</p>{"".join(findings)}</div>'
    )


def badge(verdict: str, count: int | None = None) -> str:
    return f'<span class="badge {verdict}">{f"{count:,} " if count else ""}{verdict}</span>'


def named(source: Source, say: Phrases) -> str:
    return _link(source.url, source.title or source.file_name or source.url) + escape(source_remarks(source, say))


def _finding(check: Check, source: Source | None, say: Phrases) -> str:
    reason = f"{check.reason[:1].upper()}{check.reason[1:].rstrip('.')}." if check.reason else ""
    meaning = MEANINGS[check.verdict] if check.verdict == "unchecked" or not reason else ""
    passage = _passage(check, source)
    place = _place(source.url, check) if source else ""
    parts = [
        f'<p>{badge(check.verdict)} <b dir="auto">{escape(reason)}</b> {meaning}</p>',
        passage and f'<p class="hint">The source says{" otherwise" * check.contradicted}:</p>',
        passage and f'<blockquote dir="auto">{passage}</blockquote>',
        check.derivation and f"<p>Worked out as <code>{escape(check.derivation)}</code></p>",
        f'<p class="hint">[{source.number}] {named(source, say)}</p>' if source else "",
        place and f"<p>{_link(place, 'Open the page at these words')}</p>",
    ]
    return f'<div class="finding {check.verdict}">{"".join(parts)}</div>'


def _passage(check: Check, source: Source | None) -> str:
    """With the deciding words marked. Those that the passage lacks follow it."""
    pieces = [piece for piece in map(str.strip, check.quote.split(GAP.strip())) if piece]
    heading = f"[{check.section}]\n" if check.section and pieces else ""
    text = check.passage or heading + GAP.join(_in_its_paragraph(piece, source) for piece in pieces)
    text = GAP.join([text, *(piece for piece in pieces if piece not in text)])
    parts = re.split(f"({'|'.join(map(re.escape, pieces))})", text) if pieces else [text]
    marked = "".join(f"<mark>{escape(part)}</mark>" if at % 2 else escape(part) for at, part in enumerate(parts))
    return re.sub(r"(?m)^\[(?!\.\.\.)([^\]<\n]+)\](?:\n|$)", r"<small>\1</small>", marked)


def _in_its_paragraph(words: str, source: Source | None) -> str:
    """An export has no address for a local file, and so gives away no more of it than the quote."""
    if not (source and source.url) or (start := source.text.find(words)) < 0:
        return words
    text, end = source.text, start + len(words)
    line = text[text.rfind("\n", 0, start) + 1 : start][-2000:] + words + text[end : end + 2000].partition("\n")[0]
    before, found, after = (line if source.is_plain else plain_words(line)).partition(words)
    if len(before) > _AROUND_CHARS:
        before = "…" + before[-_AROUND_CHARS:].split(" ", 1)[-1]
    if len(after) > _AROUND_CHARS:
        after = after[:_AROUND_CHARS].rsplit(" ", 1)[0] + "…"
    return before + words + after if found else words


def _place(url: str, check: Check) -> str:
    """A browser scrolls to a text fragment, and a PDF viewer to a page."""
    words = check.quote.partition(GAP)[0].split()
    if not (words and url.startswith("http")):
        return ""
    ends = [words] if len(words) <= 2 * _LINK_WORDS else [words[:_LINK_WORDS], words[-_LINK_WORDS:]]
    fragment = ",".join(quote(" ".join(each), safe="", errors="replace").replace("-", "%2D") for each in ends)
    page = re.search(r"(?:^|> )Page (\d+)\b", check.section)
    return f"{url.partition('#')[0]}#{f'page={page[1]}' if page else ''}:~:text={fragment}"


def _link(url: str, text: str) -> str:
    words = f"<bdi>{escape(text)}</bdi>"
    return f'<a href="{escape(url)}" target="_blank" rel="noreferrer">{words}</a>' if url.startswith("http") else words
