"""Makes a model's draft fit to check: every citation as `[n]`, and no images, tags or unknown addresses."""

import re

from scoutkit.text.links import URL
from scoutkit.text.markdown import outside_code
from scoutkit_checks.drafts.marks import with_marks
from scoutkit_checks.drafts.numbering import NO_SOURCE, numbered_draft
from scoutkit_research.evidence.store import Evidence
from scoutkit_research.outside_text import ACTIVE_TAG, as_text

_ADDRESS_AS_CODE = re.compile(f"`({URL.pattern})`", re.IGNORECASE)
_BARE_SITE = re.compile(r"(?<![\w/.@])www\.[a-z0-9-]+(?:\.[a-z0-9-]+)+(?:/[^\s<>()\[\]]*)?(?<![.,;:!?])", re.IGNORECASE)
_SOURCE_BY_NUMBER = re.compile(
    r"\b(?P<word>Source|(?<=\b(?:to|in|by) )source|Источник) (?P<number>\d\d?)(?![\w%-]|[.,]\d)"
)


def clean_draft(draft: str, evidence: Evidence) -> str:
    """A citation that names nothing that was read becomes `[0]`."""

    def is_quoted(words: str) -> bool:
        return any(words in source.text for source in evidence.sources)

    def by_address(url: str) -> int:
        source = evidence.source_at(url)
        return source.number if source else NO_SOURCE

    def by_number(number: int) -> int:
        return number if evidence.numbered(number) else NO_SOURCE

    def as_mark(named: re.Match[str]) -> str:
        # The pages may be about a "Source 2".
        return named[0] if is_quoted(named[0]) else f"{named['word']} [{by_number(int(named['number']))}]"

    def as_site(site: re.Match[str]) -> str:
        return site[0] if is_quoted(site[0]) else f"[{by_address(f'https://{site[0]}')}]"

    def cleaned(words: str) -> str:
        return ACTIVE_TAG.sub("&lt;", _BARE_SITE.sub(as_site, _SOURCE_BY_NUMBER.sub(as_mark, words)))

    text = outside_code(numbered_draft(_cite_under_titles(draft, evidence), by_address, by_number), cleaned)
    # Inside a command an address is subject matter. Alone in backticks it is a reference, so a source must give it.
    return _ADDRESS_AS_CODE.sub(lambda m: m[0] if is_quoted(m[1]) or by_address(m[1]) else "(address removed)", text)


def _cite_under_titles(text: str, evidence: Evidence) -> str:
    """Small models copy the layout that they were shown: "[2] Title", then uncited facts. The facts are the claims."""
    lines, number = [], NO_SOURCE
    for line in text.split("\n"):
        opening = re.fullmatch(r"[#*\s]*\[(\d{1,3})\] (.+?)[*\s]*", line[:300])
        source = evidence.numbered(int(opening[1])) if opening else None
        if opening and source and source.title and opening[2].removesuffix(source.date).strip() == source.title:
            line, number = f"### {as_text(source.title)}", source.number
        elif not line.strip() or line.startswith("#"):
            number = NO_SOURCE
        elif number and not re.search(r"\[\d", line):
            line = with_marks(line, (number,))
        lines.append(line)
    return "\n".join(lines)
