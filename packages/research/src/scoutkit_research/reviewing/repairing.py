"""What code does for a model's own draft: it corrects a wrong source number, and catches what cites nothing real."""

from dataclasses import replace

from scoutkit.cores.pool import offload
from scoutkit.text.links import URL
from scoutkit.text.markdown import blocks
from scoutkit_checks import Case, Check, Claim, unknown_figure
from scoutkit_checks.drafts.numbering import NO_SOURCE
from scoutkit_checks.verdicts import FAILING
from scoutkit_research.evidence.sources import Source
from scoutkit_research.reviewing.checking import Checking, document_of
from scoutkit_research.reviewing.named_works import names_an_unknown_work
from scoutkit_research.select import select

_NEVER_READ = "it cited a source that was never read"
_CHARS_A_CLAIM = 2000


async def cite_anew(checking: Checking) -> int:
    """A sentence that copies another source than it cites gets that source. Returns how many were changed."""
    evidence = checking.evidence
    own = [case for case in checking.cases if case.findings]
    failing = [case for case in own if all(case.check(n, "").verdict in FAILING for n in case.findings)]
    originals = [source for source in evidence.sources if not source.copy_of]
    trials = [Case(case.claim) for case in failing]
    if trials:
        near = await offload(select, originals, [each.claim.words for each in trials], _CHARS_A_CLAIM * len(trials))
        await checking.examine((each, n) for each in trials for n in sorted({choice.source for choice in near.chosen}))
    for case, trial in zip(failing, trials, strict=True):
        copied = [n for n in trial.findings if trial.check(n, "").verdict == "matched"][:1]
        case.findings = {n: trial.findings[n] for n in copied} or case.findings
    repaired = 0
    for case in own:
        # A source only rides along if another says it all, if it has nothing on the matter, or if it is a copy.
        checks = {n: case.check(n, "") for n in case.findings}
        kept = (
            [n for n in checks if checks[n].verdict == "matched"] or [n for n in checks if checks[n].quote] or [*checks]
        )
        kept = [n for n in kept if evidence.sources[n - 1].copy_of not in kept]
        if set(kept) != set(case.claim.cites):
            repaired += not case.claim.is_borrowed
            case.claim, case.findings = replace(case.claim, cites=tuple(kept)), {n: case.findings[n] for n in kept}
    return repaired


async def check_uncited(checking: Checking, asked: str) -> None:
    """Leaving the citation out must not be a way to pass off a work or a figure."""
    claims = [case.claim for case in checking.cases]
    # A figure needs no source of its own if what was asked, the draft's code or a cited sentence gives it.
    code = [block.text for block in blocks(checking.draft.text) if block.kind == "code"]
    given = "\n".join([asked, *code, *(each.words for each in claims if each.cites and not each.is_borrowed)])
    loose = [
        each.claim
        for each in checking.cases
        if not each.claim.is_code and (each.claim.is_borrowed or not each.findings)
    ]
    addresses = " ".join(
        [*checking.evidence.user_addresses.values(), *(each.url for each in checking.evidence.sources)]
    )
    reasons = await offload(_objections, loose, given, addresses, checking.evidence.sources) if loose else []
    checking.refused = {
        claim.start: Check(claim.text, "", "unsupported", reason=reason)
        for claim, reason in zip(loose, reasons, strict=True)
        if reason
    }
    for case in (each for each in checking.cases if each.claim.is_borrowed and not each.findings):
        case.claim = replace(case.claim, cites=())


def _objections(claims: list[Claim], given: str, addresses: str, sources: list[Source]) -> list[str]:
    documents = list(map(document_of, sources))
    known = "\n".join([addresses, *(f"{each.title} {each.facts} {each.text}" for each in documents)]).casefold()

    def objection(claim: Claim) -> str:
        if (claim.cites == (NO_SOURCE,) and not claim.is_borrowed) or names_an_unknown_work(claim.words, known):
            return _NEVER_READ
        figure = unknown_figure(URL.sub("", claim.words), given, documents)
        return figure and f"no source gives the figure {figure}"

    return list(map(objection, claims))
