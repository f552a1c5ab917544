"""A source that was really seen, and a note taken from one."""

import time
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePosixPath
from urllib.parse import unquote

from scoutkit.loose_json import Json
from scoutkit.records import from_record
from scoutkit.text.markdown import plain_text, without_links
from scoutkit.text.passages import PassageIndex
from scoutkit.text.splitting import split_passages
from scoutkit.text.words import terms
from scoutkit_research.checks.source_text import SourceText
from scoutkit_research.corpora.corpus import Work, is_local

_SHINGLE_TERMS = 5
_COMPARED_CHARS = 20_000
_COPY_OVERLAP = 0.8


@dataclass
class Source:
    """`url` is a web address or a `file:` address. `was_read` is false for a page known only by its search snippet,
    or a paper known only by its abstract. `copy_of` names an earlier source with the same text."""

    number: int
    url: str
    title: str
    date: str
    was_read: bool
    copy_of: int | None = None
    text: str = field(default="", repr=False)
    is_partial: bool = False
    work: Work | None = None

    @cached_property
    def index(self) -> SourceText:
        return self.new_index()

    @cached_property
    def passages(self) -> PassageIndex:
        return PassageIndex(split_passages(without_links(self.text)))

    @property
    def file_name(self) -> str:
        """Of a local document; otherwise ""."""
        return PurePosixPath(unquote(self.url)).name if is_local(self.url) else ""

    def new_index(self, *facts: str) -> SourceText:
        authors = ", ".join(self.work.authors) if self.work else ""
        return SourceText(self.text, self.title, self.date, authors, *facts, url=self.url, is_partial=self.is_partial)

    def is_copy_of(self, other: "Source") -> bool:
        own, theirs = self._shingles, other._shingles
        if not own or len(own.keys() & theirs.keys()) < _COPY_OVERLAP * len(own) or len(own) * 2 < len(theirs):
            return False
        # The same words around another figure make another version, whose difference matters.
        return {own[run] for run in own.keys() - theirs.keys()}.isdisjoint(
            theirs[run] for run in theirs.keys() - own.keys()
        )

    @classmethod
    def from_record(cls, stored: Json) -> "Source":
        return from_record(cls, stored, work=Work.from_record(stored["work"]) if stored.get("work") else None)

    @cached_property
    def _shingles(self) -> dict[int, int]:
        """Each run of a few words, with the same run without its figures."""
        words = terms(plain_text(self.text[:_COMPARED_CHARS], footnotes=False))
        shapes = ["#" if word[0].isdigit() else word for word in words]
        runs = (slice(at, at + _SHINGLE_TERMS) for at in range(len(words) - _SHINGLE_TERMS + 1))
        return {hash(tuple(words[run])): hash(tuple(shapes[run])) for run in runs}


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
