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
    "unchecked": "Nobody has judged it, so it may be right or wrong.",
    "matched": "The source says it in nearly the same words.",
    "supported": "A model judged it against the source, and its quote was found there.",
}
_AROUND_CHARS = 140
_LINK_WORDS = 5


def card(name: str, citation: Citation, report: Contents) -> str:
    """The worst finding comes first. An extract is its own passage, so it is not said twice."""
    say = Phrases(report.language)
    checks = sorted(citation.by_source, key=lambda each: list(MEANINGS).index(each[1].verdict))
    findings = "".join(_finding(check, report.sources[n - 1] if n else None, say) for n, check in checks)
    sentence = "" if report.is_extract else f'<p dir="auto">{escape(citation.check.claim)}</p>'
    return (
        f'<div class="proof" id="{name}" popover role="group" aria-label="Evidence" tabindex="-1">'
        f'<div class="row"><b>The {"sentence" if sentence else "extract"}</b>'
        f'<button class="close end" popovertarget="{name}">Close</button></div>{sentence}{findings}</div>'
    )


def badge(verdict: str, count: int | None = None) -> str:
    return f'<span class="badge {verdict}">{f"{count:,} " if count else ""}{verdict}</span>'


def named(source: Source, say: Phrases) -> str:
    return _link(source.url, source.title or source.file_name or source.url) + escape(source_remarks(source, say))


def _finding(check: Check, source: Source | None, say: Phrases) -> str:
    reason = f"{check.reason[:1].upper()}{check.reason[1:].rstrip('.')}." if check.reason else ""
    is_open = check.verdict == "unchecked"
    meaning = MEANINGS[check.verdict] if is_open or not reason else ""
    lead = "Compare it with the source's nearest words" if is_open else "The source says"
    pieces = [piece for piece in map(str.strip, check.quote.split(GAP.strip())) if piece]
    # An export has no address for a local file, and gives away no more of it than the quote.
    passage = check.passage if source and source.url else ""
    excerpt = _excerpt(pieces, check.section, passage, source) if pieces else passage
    place = _place(source.url, check) if source else ""
    parts = [
        f'<p>{badge(check.verdict)} <b dir="auto">{escape(reason)}</b> {meaning}</p>',
        excerpt and f'<p class="hint">{lead}{" otherwise" * check.contradicted}:</p>{_quoted(excerpt, pieces)}',
        check.derivation and f"<p>Worked out as <code>{escape(check.derivation)}</code></p>",
        f'<p class="hint">[{source.number}] {named(source, say)}</p>' if source else "",
        place and f"<p>{_link(place, 'Open the page at these words')}</p>",
        f"<details><summary>More of the source</summary>{_quoted(passage, pieces)}</details>"
        * (len(passage) > len(excerpt)),
    ]
    return f'<div class="finding {check.verdict}">{"".join(parts)}</div>'


def _quoted(text: str, pieces: list[str]) -> str:
    """With the deciding words marked, and each `[heading]` line set apart."""
    parts = re.split(f"({'|'.join(map(re.escape, pieces))})", text) if pieces else [text]
    marked = "".join(f"<mark>{escape(part)}</mark>" if at % 2 else escape(part) for at, part in enumerate(parts))
    marked = re.sub(r"(?m)^\[(?!\.\.\.)([^<\n]+)\](?:\n|$)", r"<small>\1</small>", marked)
    return f'<blockquote dir="auto">{marked}</blockquote>'


def _excerpt(pieces: list[str], section: str, passage: str, source: Source | None) -> str:
    """The deciding words, under their heading and with a little of their paragraph."""
    before, after = _around(pieces[0], passage, source)[0], _around(pieces[-1], passage, source)[1]
    if len(before) > _AROUND_CHARS:
        before = "…" + before[-_AROUND_CHARS:].split(" ", 1)[-1]
    if len(after) > _AROUND_CHARS:
        after = after[:_AROUND_CHARS].rsplit(" ", 1)[0] + "…"
    return f"[{section}]\n" * bool(section) + before + GAP.join(pieces) + after


def _around(words: str, passage: str, source: Source | None) -> tuple[str, str]:
    """What stands before and after them in their paragraph. Words that recur have no one paragraph."""
    # A file's own text is not used, since its folder may no longer be allowed.
    text = passage or (source.text if source and source.url.startswith("http") else "")
    if not source or text.count(words) != 1:
        return "", ""
    before, _, after = text.partition(words)
    line = before[-2000:].rpartition("\n")[2] + words + after[:2000].partition("\n")[0]
    before, found, after = (line if passage or source.is_plain else plain_words(line)).partition(words)
    return (before, after) if found else ("", "")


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
