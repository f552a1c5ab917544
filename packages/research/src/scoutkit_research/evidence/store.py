"""What a run has found. Only code numbers sources, and only what was really seen becomes one."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import chain

from scoutkit.loose_json import Json
from scoutkit.text.links import URL
from scoutkit_checks.drafts.claims import Draft
from scoutkit_research.corpora.corpus import Fetched, Lead, is_local, source_identity
from scoutkit_research.evidence.navigation import navigation_of
from scoutkit_research.evidence.sources import Note, Source
from scoutkit_search import Hit


class Evidence:
    """It starts from the `known` sources of an earlier report, if any."""

    def __init__(self, user_addresses: Iterable[str] = (), known: Iterable[Source] = ()) -> None:
        self.sources: list[Source] = []
        self.notes: list[Note] = []
        self.leads: dict[str, Hit] = {}
        self.listed: dict[str, str] = {}  # the label of each address on the contents pages that were read
        self.gaps: list[str] = []
        self.unanswered: list[str] = []
        self.queries: list[str] = []
        self.asked: dict[int, list[str]] = {}  # what each source was read for
        self.faults: dict[int, str] = {}  # what is wrong with citing a source at all
        self.segments: list[Json] = []  # of a deep search
        self.draft: Draft | None = None  # the caller's own
        self.turns_used = 0
        self.model_is_refused = False  # for its key or its credit, so it cannot write either
        self.user_addresses: dict[str, str] = {}
        self._by_identity: dict[str, Source] = {}
        self.allow(user_addresses)
        self.add_as_they_are(known)
        self.known = len(self.sources)
        self._read_before = sum(source.was_read for source in self.sources)

    @property
    def pages_read(self) -> int:
        """In this run."""
        return sum(source.was_read for source in self.sources) - self._read_before

    def allow(self, user_addresses: Iterable[str]) -> None:
        self.user_addresses |= {source_identity(url): url for url in user_addresses}

    def add_as_they_are(self, sources: Iterable[Source]) -> None:
        """In order, and with no look at whether one copies another."""
        for source in sources:
            self.sources.append(
                source if source.number == len(self.sources) + 1 else _moved(source, len(self.sources) + 1)
            )
            self._by_identity.setdefault(source_identity(source.url), self.sources[-1])

    def source_at(self, url: str) -> Source | None:
        return self._by_identity.get(source_identity(url))

    def numbered(self, number: int) -> Source | None:
        return self.sources[number - 1] if 0 < number <= len(self.sources) else None

    def original_of(self, number: int) -> int:
        return self.sources[number - 1].copy_of or number

    def known_address(self, url: str) -> str:
        """The address as the user, a search or a page gave it, or "". A model's own spelling is never fetched."""
        identity = source_identity(url)
        if not identity:
            return ""
        known = self._by_identity.get(identity) or self.leads.get(identity)
        if address := self.user_addresses.get(identity) or (known.url if known else ""):
            return address
        public = (source.text for source in self.sources if source.was_read and not is_local(source.url))
        linked = (link for text in public for link in URL.findall(text))
        return next((link for link in chain(self.listed, linked) if source_identity(link) == identity), "")

    def lead_to(self, url: str) -> Hit | None:
        return self.leads.get(source_identity(url))

    def add_leads(self, hits: Iterable[Hit]) -> None:
        for hit in hits:
            self.leads.setdefault(source_identity(hit.url), hit)

    def add_gap(self, gap: str) -> None:
        if gap not in self.gaps:
            self.gaps.append(gap)

    def add_page(self, url: str, fetched: Fetched) -> Source:
        page, lead = fetched.page, self.lead_to(url) or Hit(url)
        source = self.source_at(url) or self.source_at(page.final_url)
        if not (source and (source.was_read or fetched.is_abstract)):
            snippet = source or Source(len(self.sources) + 1, url, lead.title, lead.published, was_read=False)
            source = snippet.with_page(page, fetched.work, is_abstract=fetched.is_abstract)
            # Notes taken from the snippet must still be found in the source.
            source.text = "\n\n".join(filter(None, (source.text, snippet.text)))
            if not is_local(url):
                source.link_lines, listed = navigation_of(page)
                self.listed |= listed
            self._keep(source)
        self._by_identity |= {source_identity(url): source, source_identity(page.final_url): source}
        return source

    def add_snippet(self, hit: Hit) -> Source:
        work = hit.work if isinstance(hit, Lead) else None
        snippet = Source(len(self.sources) + 1, hit.url, hit.title, hit.published, False, None, hit.snippet, True, work)
        return self.source_at(hit.url) or self._keep(snippet)

    def merge(self, other: "Evidence") -> dict[int, int]:
        """Take in what another researcher found. Gives the number that each of its sources has here."""
        numbers = {source.number: self._take_over(source).number for source in other.sources}
        for identity, source in other._by_identity.items():
            self._by_identity.setdefault(identity, self.sources[numbers[source.number] - 1])
        noted = {(note.source, note.finding) for note in self.notes}
        renumbered = (replace(note, source=numbers[note.source]) for note in other.notes)
        self.notes += [note for note in renumbered if (note.source, note.finding) not in noted]
        for number, questions in other.asked.items():
            self.asked.setdefault(numbers[number], []).extend(questions)
        self.add_leads(other.leads.values())
        self.queries += other.queries
        self.gaps = list(dict.fromkeys(self.gaps + other.gaps))
        return numbers

    def _take_over(self, source: Source) -> Source:
        known = self.source_at(source.url)
        if known and (known.was_read or not source.was_read):
            return known
        own = source.renumbered(known.number if known else len(self.sources) + 1)
        return self._keep(replace(own, text=f"{own.text}\n\n{known.text}") if known else own)

    def _keep(self, source: Source) -> Source:
        originals = [earlier for earlier in self.sources[: source.number - 1] if not earlier.copy_of]
        copied = source.fingerprint.first_copied([each.fingerprint for each in originals])
        source.copy_of = None if copied is None else originals[copied].number
        self.sources[source.number - 1 : source.number] = [source]
        self._by_identity[source_identity(source.url)] = source
        return source


def _moved(source: Source, number: int) -> Source:
    """Its new number is not that of the source that it copies."""
    return replace(source, number=number, copy_of=None)
