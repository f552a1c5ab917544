"""What a run has found. Only code numbers sources, and only what was really seen becomes one."""

import re
import time
from dataclasses import dataclass, field
from functools import cached_property

from scoutkit.fetch.page import Page
from scoutkit.text.lines import one_line
from scoutkit.text.links import URL, page_identity
from scoutkit.text.words import terms
from scoutkit_research.checks.source_text import SourceText, readable
from scoutkit_search import Hit

_SHINGLE_TERMS = 5
_COMPARED_CHARS = 20_000
_COPY_OVERLAP = 0.8


@dataclass
class Source:
    """`was_read` is false for a page known only by its search snippet. `copy_of` names an earlier one with its text."""

    number: int
    url: str
    title: str
    date: str
    was_read: bool
    copy_of: int | None = None
    text: str = field(default="", repr=False)

    @cached_property
    def index(self) -> SourceText:
        return SourceText(self.text, self.title, self.date, url=self.url)


@dataclass(frozen=True)
class Note:
    """A finding, with the source's own words for it. `timestamp` is in milliseconds."""

    topic: str
    finding: str
    source_url: str
    confidence: str
    quote: str
    source: int
    timestamp: int = field(default_factory=lambda: int(time.time() * 1000))


class Evidence:
    def __init__(self, user_text: str) -> None:
        self.sources: list[Source] = []
        self.notes: list[Note] = []
        self.leads: dict[str, Hit] = {}
        self.gaps: list[str] = []
        self.user_addresses = {page_identity(url): url for url in URL.findall(user_text)}
        self._links: dict[str, str] = {}
        self._by_identity: dict[str, Source] = {}
        self._shingles: dict[int, dict[int, int]] = {}

    @property
    def pages_read(self) -> int:
        return sum(source.was_read for source in self.sources)

    def source_at(self, url: str) -> Source | None:
        return self._by_identity.get(page_identity(url))

    def numbered(self, number: int) -> Source | None:
        return self.sources[number - 1] if 0 < number <= len(self.sources) else None

    def voice_of(self, number: int) -> int:
        return self.sources[number - 1].copy_of or number

    def known_address(self, url: str) -> str:
        """The address as the user, a search or a page gave it, or "". A model's own spelling is never fetched."""
        identity = page_identity(url)
        if not identity:
            return ""
        known = self._by_identity.get(identity) or self.leads.get(identity)
        return self.user_addresses.get(identity) or (known.url if known else self._links.get(identity, ""))

    def add_leads(self, hits: list[Hit]) -> None:
        for hit in hits:
            self.leads.setdefault(page_identity(hit.url), hit)

    def add_gap(self, gap: str) -> None:
        if gap not in self.gaps:
            self.gaps.append(gap)

    def add_page(self, url: str, page: Page) -> Source:
        lead = self.leads.get(page_identity(url)) or Hit(url)
        known = self.source_at(url) or self.source_at(page.final_url)
        if known and known.was_read:
            source = known
        else:
            # Notes taken from the snippet must still be found in the source.
            text = f"{page.text}\n\n{known.text}" if known else page.text
            number = known.number if known else len(self.sources) + 1
            title = one_line(page.title or lead.title, 200)
            source = self._keep(Source(number, url, title, page.date or lead.published, was_read=True, text=text))
            self._links = {page_identity(link): link for link in URL.findall(page.text)} | self._links
        self._by_identity |= {page_identity(url): source, page_identity(page.final_url): source}
        return source

    def add_snippet(self, hit: Hit) -> Source:
        number = len(self.sources) + 1
        return self.source_at(hit.url) or self._keep(
            Source(number, hit.url, hit.title, hit.published, was_read=False, text=hit.snippet)
        )

    def _keep(self, source: Source) -> Source:
        own = self._shingles[source.number] = _shingles(source.text)
        originals = (earlier for earlier in self.sources[: source.number - 1] if not earlier.copy_of)
        source.copy_of = next((each.number for each in originals if _is_copy(own, self._shingles[each.number])), None)
        self.sources[source.number - 1 : source.number] = [source]
        self._by_identity[page_identity(source.url)] = source
        return source


def _shingles(text: str) -> dict[int, int]:
    """Each run of a few words, with the same run without its figures."""
    words = terms(readable(text[:_COMPARED_CHARS]))
    shapes = ["#" if word[0].isdigit() else word for word in words]
    runs = (slice(at, at + _SHINGLE_TERMS) for at in range(len(words) - _SHINGLE_TERMS + 1))
    return {hash(tuple(words[run])): hash(tuple(shapes[run])) for run in runs}


def _is_copy(own: dict[int, int], theirs: dict[int, int]) -> bool:
    if not own or len(own.keys() & theirs.keys()) < _COPY_OVERLAP * len(own) or len(own) * 2 < len(theirs):
        return False
    # The same words around another figure make another version, whose difference matters.
    return {own[run] for run in own.keys() - theirs.keys()}.isdisjoint(
        theirs[run] for run in theirs.keys() - own.keys()
    )


def as_text(text: str) -> str:
    """Outside text on one line, unable to act as a link, an image, a tag or a citation in Markdown."""
    text = re.sub(r"\[\^?(\d{1,3})\]", r"(\1)", " ".join(text.split()))
    return re.sub(r"<(?=[A-Za-z/!])", "&lt;", text).replace("](", "] (")
