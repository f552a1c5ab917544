"""What a run has found. Only code numbers sources, and only what was really seen becomes one."""

from collections.abc import Iterable
from dataclasses import replace

from scoutkit.text.lines import one_line
from scoutkit_research.corpora.corpus import Lead, Obtained, is_local, source_identity
from scoutkit_research.evidence.sources import Note, Source
from scoutkit_research.evidence.surveys import Survey
from scoutkit_search import Hit


class Evidence:
    """`asked` holds what each source was read for, by its number."""

    def __init__(self, user_addresses: Iterable[str] = (), known: Iterable[Source] = ()) -> None:
        self.sources: list[Source] = []
        self.notes: list[Note] = []
        self.leads: dict[str, Hit] = {}
        self.gaps: list[str] = []
        self.unanswered: list[str] = []
        self.queries: list[str] = []
        self.asked: dict[int, list[str]] = {}
        self.user_addresses = {source_identity(url): url for url in user_addresses}
        self._links: dict[str, str] = {}
        self._by_identity: dict[str, Source] = {}
        for source in known:
            self._take_over(source)

    @property
    def pages_read(self) -> int:
        return sum(source.was_read for source in self.sources)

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
        return self.user_addresses.get(identity) or (known.url if known else self._links.get(identity, ""))

    def lead_to(self, url: str) -> Hit | None:
        return self.leads.get(source_identity(url))

    def add_leads(self, hits: Iterable[Hit]) -> None:
        for hit in hits:
            self.leads.setdefault(source_identity(hit.url), hit)

    def add_gap(self, gap: str) -> None:
        if gap not in self.gaps:
            self.gaps.append(gap)

    def add_page(self, url: str, obtained: Obtained, survey: Survey | None = None) -> Source:
        """`survey` is that of the page's text, if it has been made already."""
        page, lead = obtained.page, self.lead_to(url) or Hit(url)
        known = self.source_at(url) or self.source_at(page.final_url)
        if known and (known.was_read or obtained.is_abstract):
            source = known
        else:
            source = Source(
                known.number if known else len(self.sources) + 1,
                url,
                one_line(page.title or lead.title, 200),
                page.date or lead.published,
                was_read=not obtained.is_abstract,
                # Notes taken from the snippet must still be found in the source.
                text=f"{page.text}\n\n{known.text}" if known else page.text,
                is_partial=page.is_partial or obtained.is_abstract,
                work=obtained.work,
            )
            if survey and not known:
                source.survey = survey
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
        copied = source.survey.first_copied([each.survey for each in originals])
        source.copy_of = None if copied is None else originals[copied].number
        self.sources[source.number - 1 : source.number] = [source]
        self._by_identity[source_identity(source.url)] = source
        if source.was_read and not is_local(source.url):
            self._links = source.survey.links | self._links
        return source
