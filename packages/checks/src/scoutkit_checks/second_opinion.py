"""A small local model's doubts about the claims that code left open. It knows English only, and passes no claim."""

from collections.abc import Iterable
from dataclasses import replace

from scoutkit.models.interface import Entailment
from scoutkit.text.language import language_of
from scoutkit.text.quotes import GAP
from scoutkit_checks.cases import Case
from scoutkit_checks.differences import Difference

# Set on the tuning half of the claims in `benchmarks.claims`, so that few true ones are doubted.
_SURE = 0.99


def add_doubts(cases: Iterable[Case], model: Entailment) -> None:
    for case in (each for each in cases if not each.is_settled and not each.claim.is_borrowed):
        for number, finding in case.findings.items():
            quote, claim = finding.quote.replace(GAP, " "), case.claim.words
            is_english = language_of(f"{claim} {quote}").code == "en"
            is_open = quote and is_english and not finding.is_denied and case.check(number, "").verdict == "unchecked"
            if is_open and model.chance_of_contradiction(quote, claim) >= _SURE:
                case.findings[number] = replace(finding, differences=(*finding.differences, Difference("doubted")))
