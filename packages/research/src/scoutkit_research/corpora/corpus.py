"""What a place to look must do, and how its sources are named."""

import re
from dataclasses import dataclass
from typing import Protocol
from urllib.parse import quote, unquote

from scoutkit.loose_json import Json
from scoutkit.reading import Page
from scoutkit.records import from_record
from scoutkit.run import Run
from scoutkit.text.links import DOI, page_identity
from scoutkit_search import Answer, Hit
from scoutkit_search.query import Query

_NAMES_A_DOI = re.compile(rf"(?:doi: ?|https?://(?:dx\.|www\.)?doi\.org/)({DOI.pattern})", re.IGNORECASE)


@dataclass(frozen=True)
class Work:
    """A paper, as its catalogues describe it. `full_texts` are open copies, the best first."""

    title: str
    doi: str = ""
    authors: tuple[str, ...] = ()
    venue: str = ""
    date: str = ""
    abstract: str = ""
    address: str = ""  # its page at the publisher or in a catalogue
    full_texts: tuple[str, ...] = ()
    is_retracted: bool = False
    is_withdrawn: bool = False  # its authors' comment at arXiv says so
    has_concern: bool = False  # the journal has expressed a concern, or retracted a part
    is_unchecked: bool = False  # its registry could not be asked about any of these
    other_addresses: tuple[str, ...] = ()

    @property
    def url(self) -> str:
        return f"https://doi.org/{quote(self.doi, safe='/():;')}" if self.doi else self.address

    @property
    def addresses(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(filter(None, (self.address, *self.other_addresses, self.url))))

    @property
    def caution(self) -> str:
        """The key of the phrase that must stand wherever it is cited, or ""."""
        states = {
            "retracted": self.is_retracted,
            "withdrawn": self.is_withdrawn,
            "concern": self.has_concern,
            "retraction_unchecked": self.is_unchecked,
        }
        return next((key for key, applies in states.items() if applies), "")

    @classmethod
    def from_record(cls, stored: Json) -> "Work":
        lists = {name: tuple(stored.get(name, ())) for name in ("authors", "full_texts", "other_addresses")}
        return from_record(cls, stored, **lists)


@dataclass(frozen=True)
class Lead(Hit):
    """A hit that is a paper."""

    work: Work | None = None


@dataclass(frozen=True)
class Fetched:
    """A source's text. `is_abstract` means that nothing more of its `work` could be read."""

    page: Page
    work: Work | None = None
    is_abstract: bool = False


class Corpus(Protocol):
    is_private: bool  # its text must never reach a search service
    described: str  # for a researcher's prompt, such as "the web"

    def check_set_up(self) -> None:
        """Raises `ConfigError` if it cannot be searched."""

    async def find(self, query: Query, run: Run) -> Answer:
        """Its `warnings` say what could not be searched."""

    def holds(self, lead: Hit) -> bool: ...

    async def read(self, lead: Hit, run: Run, *, is_users_choice: bool) -> Fetched: ...


def doi_in(locator: str) -> str:
    found = _NAMES_A_DOI.fullmatch(unquote(locator.strip()))
    return found[1].lower() if found else ""


def is_local(locator: str) -> bool:
    return locator[:5].lower() == "file:"


def source_identity(locator: str) -> str:
    """The same text for every spelling of one source's web address, DOI or file address; otherwise ""."""
    if doi := doi_in(locator):
        return f"doi:{doi}"
    whole, _, fragment = locator.partition("#")
    member = f"#{unquote(fragment.partition('&')[0])}" if fragment.startswith("member=") else ""
    return (unquote(whole) if is_local(locator) else page_identity(locator)) + member
