"""A source that was really seen, and a note taken from one."""

import re
import time
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from pathlib import PurePosixPath
from urllib.parse import unquote

from scoutkit.loose_json import Json
from scoutkit.reading import Page
from scoutkit.records import from_record
from scoutkit.text.lines import one_line
from scoutkit.text.markdown import without_links
from scoutkit.text.remembering import remembered
from scoutkit.text.splitting import Passage, split_passages
from scoutkit.text.words import skeleton
from scoutkit_research.corpora.corpus import Work, is_local, source_identity
from scoutkit_research.evidence.fingerprints import Fingerprint, fingerprint_of
from scoutkit_research.evidence.navigation import is_navigation

PASSAGE_CHARS = 1100
_BARE_HEADING = re.compile(r"(?:#{1,6} [^\n]*(?:\n+|\Z))+")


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
    author: str = ""
    is_plain: bool = False  # its text is not Markdown
    read_at: float = 0
    problem: str = ""  # why it could not be read
    asides: list[tuple[int, str]] = field(default_factory=list, repr=False)  # each with its offset in `text`
    link_lines: list[str] = field(default_factory=list, repr=False)  # the lines that only lead elsewhere
    given: list[str] = field(default_factory=list, repr=False)  # the passages that the caller has had, by their ids

    @property
    def all_text(self) -> str:
        """With what is visible beside the main text."""
        starts = [0, *(at for at, _ in self.asides)]
        pieces = ((self.text[start:at], aside) for start, (at, aside) in zip(starts, self.asides, strict=False))
        return "\n\n".join([*(each for pair in pieces for each in pair), self.text[starts[-1] :]])

    @property
    def passages(self) -> list[Passage]:
        """Without bare headings and lists of links."""
        links = frozenset(self.link_lines)
        return [each for each in _passages_of(self.text) if not (links and is_navigation(each.text, links))]

    @cached_property
    def fingerprint(self) -> Fingerprint:
        return fingerprint_of(self.text)

    @property
    def file_name(self) -> str:
        """Of a local document; otherwise ""."""
        return PurePosixPath(unquote(self.url)).name if is_local(self.url) else ""

    @property
    def caution(self) -> str:
        return self.work.caution if self.work else ""

    @property
    def is_from_a_catalogue(self) -> bool:
        """Whether it is a paper that was found or cited as such, and not a web page that names its paper."""
        return bool(self.work and source_identity(self.url) == source_identity(self.work.url))

    def path_of(self, passage: Passage) -> str:
        """The source's title and the passage's headings. A title that repeats the first heading stands for it."""
        first, _, rest = passage.heading.partition(" > ")
        return " > ".join(
            filter(None, (self.title, rest if skeleton(first) in skeleton(self.title) else passage.heading))
        )

    def id_of(self, passage: Passage) -> str:
        """Such as "3.2", if the caller has had the passage; otherwise ""."""
        return f"{self.number}.{self.given.index(passage.shown) + 1}" if passage.shown in self.given else ""

    def with_page(self, page: Page, work: Work | None = None, *, is_abstract: bool = False) -> "Source":
        return replace(
            self,
            title=one_line(self.title if page.title in self.title else page.title, 200),
            date=page.date or self.date,
            was_read=not is_abstract,
            text=page.text,
            is_partial=page.is_partial or is_abstract,
            work=work or self.work,
            author=page.author,
            is_plain=not page.is_markdown,
            read_at=page.fetched_at,
            asides=[(at, text) for at, _, text in page.left_out],
        )

    def renumbered(self, number: int) -> "Source":
        """A copy that keeps its fingerprint."""
        own = replace(self)
        vars(own).update(vars(self), number=number)
        return own

    def __getstate__(self) -> Json:
        """Another process needs no fingerprint."""
        return {each.name: getattr(self, each.name) for each in fields(self)}

    @classmethod
    def from_record(cls, stored: Json) -> "Source":
        return from_record(cls, stored, work=Work.from_record(stored["work"]) if stored.get("work") else None)


@remembered(bytes_a_char=4)
def _passages_of(text: str) -> list[Passage]:
    found = (replace(each, text=without_links(each.text)) for each in split_passages(text, PASSAGE_CHARS))
    return [each for each in found if not _BARE_HEADING.fullmatch(each.text)]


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
