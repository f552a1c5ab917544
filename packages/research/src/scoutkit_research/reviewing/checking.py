"""The claims of one draft against the evidence. What is known so far can be read at any point."""

import asyncio
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

from scoutkit.concurrency import compute, gather
from scoutkit.cores.pool import offload
from scoutkit.errors import ConfigError, ScoutkitError
from scoutkit.models.interface import Chat
from scoutkit.run import Run
from scoutkit_checks import Case, Check, Claim, Document, Draft, add_doubts, entail, examine
from scoutkit_checks.drafts.numbering import NO_SOURCE
from scoutkit_checks.verdicts import FAILING
from scoutkit_research.corpora.corpus import is_local
from scoutkit_research.deps import Deps
from scoutkit_research.evidence.sources import Source
from scoutkit_research.evidence.store import Evidence
from scoutkit_research.phrases import Phrases
from scoutkit_search.pages import read_page

_READ_AT_ONCE = 8
_NO_ADDRESS = "the text gives no web address for this citation"
_NO_SUCH_SOURCE = "the report has no such source, and the text gives no address"
# Of the checks of one sentence, the first in this order speaks for it.
_ORDER = ("contradicted", "supported", "matched", "doubtful", "unchecked", "unsupported", "unreachable")
_SPANS = (("day", 86_400), ("hour", 3600), ("minute", 60), ("second", 1))


@dataclass(frozen=True)
class Sentence:
    """`source` is its Markdown. It has one check for each of `numbers`, or none if it was not checked."""

    claim: Claim
    source: str
    numbers: tuple[int, ...] = ()
    checks: tuple[Check, ...] = ()


class Checking:
    """`refused` has the checks of sentences that fail with no source to hold them against, by where they start."""

    def __init__(self, evidence: Evidence, run: Run, *, is_about_a_report: bool) -> None:
        self.evidence = evidence
        self.draft = Draft("", [], [])
        self.cases: list[Case] = []
        self.refused: dict[int, Check] = {}
        self._run = run
        self._unknown = _NO_SUCH_SOURCE if is_about_a_report else _NO_ADDRESS

    async def take(self, draft: Draft) -> None:
        """Check it by code. A sentence that an earlier draft had keeps what was found for it."""
        earlier = {_key(case.claim): case for case in self.cases}
        cases = [replace(earlier.get(_key(claim), Case(claim)), claim=claim) for claim in draft.claims]
        await self.examine(
            (case, number) for case in cases for number in case.claim.cites if number not in case.findings
        )
        self.draft, self.cases, self.refused = draft, cases, {}

    async def examine(self, wanted: Iterable[tuple[Case, int]]) -> None:
        """One source at a time, so that one process holds the indexes, and few of them."""
        by_source: dict[int, list[Case]] = {}
        for case, number in wanted:
            if (source := self.evidence.numbered(number)) and not source.problem:
                by_source.setdefault(number, []).append(case)
        for number, cases in by_source.items():
            source = self.evidence.sources[number - 1]
            claims = [(case.claim, _cited_words(case.claim, source)) for case in cases]
            for case, finding in zip(cases, await offload(examine, document_of(source), claims), strict=True):
                case.findings = dict(sorted((case.findings | {number: finding}).items()))

    async def refresh(self, deps: Deps, *, every_open_claim: bool) -> None:
        """No claim fails against a stored copy of a page that has changed since."""
        verdicts = (*FAILING, "unchecked") if every_open_claim else FAILING
        numbers = {n for case in self.cases for n in case.findings if case.check(n, "").verdict in verdicts}
        gate, changed = asyncio.Semaphore(_READ_AT_ONCE), set()

        async def read_again(source: Source) -> None:
            with suppress(ScoutkitError):  # The stored copy stands, and says how old it is.
                async with gate:
                    page = await read_page(deps.reader, source.url, self._run, obey_robots=False, fresh=True)
                if page.all_text.strip():
                    self.evidence.sources[source.number - 1] = fresh = source.with_page(page)
                    changed.update([source.number] * (fresh.all_text != source.all_text))

        sources = (self.evidence.sources[number - 1] for number in sorted(numbers))
        await gather(
            read_again(each)
            for each in sources
            if self._age_of(each) and not each.is_from_a_catalogue and not is_local(each.url)
        )
        await self.examine((case, number) for case in self.cases for number in changed.intersection(case.findings))

    async def judge(self, model: Chat) -> list[str]:
        """Returns warnings."""
        cases = [case for case in self.cases if case.findings and case.claim.start not in self.refused]
        self._run.progress("Checking the statements against their sources")
        documents = {n: document_of(self.evidence.sources[n - 1]) for n in {n for case in cases for n in case.findings}}
        return await entail(cases, documents, model, self._run)

    async def doubt(self, deps: Deps) -> list[str]:
        """The local model's part, where there is one. Returns warnings."""
        try:
            if not all(case.is_settled for case in self.cases) and (model := await compute(lambda: deps.local_judge)):
                await compute(add_doubts, self.cases, model)
        except ConfigError as error:
            return [f"The local model was not used. {error}"]
        return []

    def sentences(self) -> Iterator[Sentence]:
        for case in self.cases:
            claim = case.claim
            sentence = Sentence(claim, self.draft.text[claim.start : claim.end])
            if claim.start in self.refused:
                yield replace(sentence, numbers=(NO_SOURCE,), checks=(self.refused[claim.start],))
            elif not claim.cites or case.is_on_another_matter or not any(map(str.isalnum, claim.words)):
                yield sentence
            else:
                found = sorted(((n, self._check(case, n)) for n in claim.cites), key=lambda pair: _rank(pair[1]))
                yield replace(sentence, numbers=tuple(n for n, _ in found), checks=tuple(check for _, check in found))

    def unknown_passages(self) -> list[str]:
        """Warnings of ids that the caller was never given."""
        cited = dict.fromkeys(each for case in self.cases for each in case.claim.passages)
        ids = [f"[{n}.{at}]" for n, at in cited if (source := self.evidence.numbered(n)) and at > len(source.given)]
        return [f"There is no passage {', '.join(ids)}, so the whole source was searched."] if ids else []

    def _check(self, case: Case, number: int) -> Check:
        source = self.evidence.numbered(number)
        if source is None or source.problem:
            reason = source.problem if source else self._unknown
            return Check(case.claim.text, source.url if source else "", "unreachable", reason=reason)
        check = replace(case.check(number, source.url), copy_age=self._age_of(source))
        if fault := self.evidence.faults.get(number):
            verdict = check.verdict if check.verdict in FAILING else "doubtful"
            return replace(check, verdict=verdict, reason="; ".join(filter(None, (fault, check.reason))))
        if source.caution == "retraction_unchecked":
            return replace(check, reason="; ".join(filter(None, (check.reason, Phrases()(source.caution)))))
        return check

    def _age_of(self, source: Source) -> str:
        """Of a copy that was stored before this run; otherwise ""."""
        if not source.read_at:
            return "unknown" if source.was_read and source.number <= self.evidence.known else ""
        seconds = self._run.started.timestamp() - source.read_at
        name, size = next((span for span in _SPANS if seconds >= 2 * span[1]), _SPANS[-1])
        return f"{max(1, round(seconds / size))} {name}{'s' * (seconds >= 1.5 * size)}" if seconds > 0 else ""


def document_of(source: Source) -> Document:
    facts = " ".join([source.date, source.author, *(source.work.authors if source.work else ())])
    return Document(source.number, source.all_text, source.title, facts, source.is_plain, source.is_partial)


def _cited_words(claim: Claim, source: Source) -> str:
    return "\n\n".join(
        source.given[at - 1] for n, at in claim.passages if n == source.number and 0 < at <= len(source.given)
    )


def _rank(check: Check) -> int:
    return _ORDER.index("contradicted" if check.contradicted else check.verdict)


def _key(claim: Claim) -> object:
    return claim.text, claim.subject, claim.heading, claim.cites
