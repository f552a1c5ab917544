"""A source that was really seen, and a note taken from one."""

import time
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from pathlib import PurePosixPath
from urllib.parse import unquote

from scoutkit.loose_json import Json
from scoutkit.records import from_record
from scoutkit.text.markdown import without_links
from scoutkit.text.passages import PassageIndex, index_of
from scoutkit.text.remembering import remembered
from scoutkit_research.checks.source_text import SourceText
from scoutkit_research.corpora.corpus import Work, is_local
from scoutkit_research.evidence.surveys import Survey, survey_of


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
        return _kept_index(self.text, *self._facts, url=self.url, is_partial=self.is_partial)

    @cached_property
    def passages(self) -> PassageIndex:
        return index_of(without_links(self.text))

    @cached_property
    def survey(self) -> Survey:
        return survey_of(self.text)

    @property
    def file_name(self) -> str:
        """Of a local document; otherwise ""."""
        return PurePosixPath(unquote(self.url)).name if is_local(self.url) else ""

    def new_index(self, *facts: str) -> SourceText:
        return SourceText(self.text, *self._facts, *facts, url=self.url, is_partial=self.is_partial)

    def renumbered(self, number: int) -> "Source":
        """A copy that keeps the indexes that this one has built."""
        own = replace(self)
        vars(own).update(vars(self), number=number)
        return own

    def __getstate__(self) -> Json:
        """Its indexes are many times its size, so they are not sent to another process."""
        return {each.name: getattr(self, each.name) for each in fields(self)}

    @classmethod
    def from_record(cls, stored: Json) -> "Source":
        return from_record(cls, stored, work=Work.from_record(stored["work"]) if stored.get("work") else None)

    @property
    def _facts(self) -> tuple[str, str, str]:
        return self.title, self.date, ", ".join(self.work.authors) if self.work else ""


@remembered(bytes_a_char=25)
def _kept_index(text: str, *facts: str, url: str, is_partial: bool) -> SourceText:
    return SourceText(text, *facts, url=url, is_partial=is_partial)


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
