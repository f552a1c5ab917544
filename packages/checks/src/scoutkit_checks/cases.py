"""A claim with the sources that it cites, and what code found in each."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from scoutkit.text.lines import one_line
from scoutkit.text.quotes import MAX_QUOTE_CHARS
from scoutkit_checks.compare import compare
from scoutkit_checks.decide import Decision, Opinion, decide
from scoutkit_checks.differences import Difference
from scoutkit_checks.documents import Document, Sentence, contents_of
from scoutkit_checks.drafts.claims import Claim
from scoutkit_checks.retrieve import is_about, passage_of, quote_of, retrieve, shown
from scoutkit_checks.surroundings import is_denied
from scoutkit_checks.values import Value, values_in
from scoutkit_checks.verdicts import Check

# Below this share of its words in one block, a sentence that borrows a citation is on another matter.
_SAME_MATTER = 0.3
_WORDING = Difference("wording")
_BORROWED = "it cites nothing, and was checked against the next citation in its paragraph"


@dataclass(frozen=True)
class Finding:
    """What code found for one claim in one source. It is small, so the source's index can be let go."""

    document: Document = field(repr=False)
    differences: tuple[Difference, ...]
    missing: tuple[Value, ...]
    quote: str
    passage: frozenset[Sentence]
    derivation: str
    is_related: bool
    is_denied: bool


@dataclass
class Case:
    """`findings` are by the source's number."""

    claim: Claim
    findings: dict[int, Finding] = field(default_factory=dict)
    opinion: Opinion | None = None

    @property
    def is_settled(self) -> bool:
        decisions = [self._by_code(number) for number in self.findings]
        return any(each.verdict == "matched" for each in decisions) or all(each.is_settled for each in decisions)

    @property
    def is_on_another_matter(self) -> bool:
        """Whether it only stands before a citation that was not meant for it."""
        if self.opinion:
            return self.claim.is_borrowed and self.opinion.kind in ("no_claim", "not_found")
        return self.claim.is_borrowed and not any(each.is_related for each in self.findings.values())

    @property
    def missing(self) -> list[Value]:
        """The figures that none of its sources gives."""
        lists = [each.missing for each in self.findings.values()]
        return (
            [value for value in lists[0] if all(value.text in (v.text for v in each) for each in lists)]
            if lists
            else []
        )

    def check(self, number: int, url: str) -> Check:
        finding, opinion = self.findings[number], self._opinion_on(number)
        decision = self._decided(number, opinion)
        quote = opinion.quotes.get(number, "") if opinion else finding.quote
        reason = "; ".join(filter(None, (decision.reason, _BORROWED * self.claim.is_borrowed)))
        derivation = opinion.derivation if opinion else finding.derivation
        passage = "" if opinion or decision.verdict == "matched" else shown(finding.passage)
        quote = one_line(quote, MAX_QUOTE_CHARS)
        details = (decision.is_contradicted, derivation, self.claim.context, passage if passage != quote else "")
        section = next((each.section for each in sorted(finding.passage) if each.text[:60] in quote), "")
        return Check(self.claim.text, url, decision.verdict, quote, reason, *details, section=section)

    def _opinion_on(self, number: int) -> Opinion | None:
        """A verdict that rests on a quote holds only for the source of that quote."""
        opinion = self.opinion
        if opinion is None or opinion.kind == "no_claim" or (opinion.quotes and number not in opinion.quotes):
            return None
        return None if opinion.kind.startswith("not_") and self._by_code(number).verdict == "unsupported" else opinion

    def _by_code(self, number: int) -> Decision:
        return self._decided(number, None)

    def _decided(self, number: int, opinion: Opinion | None) -> Decision:
        finding = self.findings[number]
        differences = tuple(self._among_sources(each, number) for each in finding.differences)
        return decide(differences, opinion, is_partial=finding.document.is_partial, is_borrowed=self.claim.is_borrowed)

    def _among_sources(self, difference: Difference, number: int) -> Difference:
        """A sentence may join facts from several sources, but a figure must be in the one cited beside it."""
        if difference.kind == "quotation":
            return difference if self._is_in_all(difference, self.findings) else _WORDING
        figure = difference.claimed
        if difference.kind not in ("figure", "value", "rival") or figure in (each.text for each in self.missing):
            return difference
        beside = [cites for words, cites in self.claim.clauses if figure in (each.text for each in values_in(words))]
        if difference.kind != "figure":
            return difference if not beside or any(number in cites for cites in beside) else _WORDING
        is_misplaced = any(number in cites and self._is_in_all(difference, cites) for cites in beside)
        return replace(difference, kind="misplaced") if is_misplaced else _WORDING

    def _is_in_all(self, difference: Difference, numbers: Iterable[int]) -> bool:
        return all(number in self.findings and difference in self.findings[number].differences for number in numbers)


def examine(document: Document, claims: Sequence[tuple[Claim, str]]) -> list[Finding]:
    """Each claim comes with the words of the passage that it cites, or "". The findings hold no copy of the text."""
    contents, bare = contents_of(document.text, document.is_plain), replace(document, text="")
    findings = []
    for claim, cited in claims:
        if not claim.subject and contents.has_section(claim.heading):
            claim = replace(claim, subject=claim.heading)
        retrieved = retrieve(f"{claim.words} {claim.subject}", contents, cited)
        found = compare(claim, retrieved, document, contents)
        kinds = {each.kind for each in found.differences}
        nearest = None if "subject" in kinds else found.nearest
        passage = passage_of(retrieved, contents, first=nearest) if nearest else frozenset()
        share = max(contents.index.ranker.shares(claim.words), default=0) if claim.is_borrowed else 1
        is_related = "language" in kinds or (share >= _SAME_MATTER and is_about(claim.words, passage))
        quote = quote_of(claim.words, nearest, passage) if nearest else ""
        denied = bool(nearest and is_denied(nearest, contents))
        findings.append(
            Finding(bare, found.differences, found.missing, quote, passage, found.derivation, is_related, denied)
        )
    return findings
