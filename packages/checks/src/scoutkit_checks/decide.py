"""One table from what code and a model found to a verdict."""

from dataclasses import dataclass

from scoutkit.text.lines import one_line
from scoutkit_checks.differences import Difference, Kind
from scoutkit_checks.verdicts import Verdict

_SHOWN_CHARS = 120
_SHOWN_DIFFERENCES = 2


@dataclass(frozen=True)
class Decision:
    """`is_settled` means that no model need be asked."""

    verdict: Verdict
    reason: str = ""
    is_contradicted: bool = False
    is_settled: bool = False


@dataclass(frozen=True)
class Opinion:
    """A model's, once code has verified it. `quotes` has the source's own words, by its number."""

    kind: str
    quotes: dict[int, str]
    reason: str = ""
    derivation: str = ""


# The first kind that is found decides.
_BY_CODE: dict[Kind, Decision] = {
    "value": Decision("unsupported", "the source gives {found}, not {claimed}", is_contradicted=True),
    "struck": Decision("doubtful", "the source has struck these words out", is_settled=True),
    "negation": Decision("doubtful", 'the source seems to say the opposite, by "{either}"'),
    "name": Decision("doubtful", "the source names {found}, not {claimed}"),
    "certainty": Decision("doubtful", 'the source says "{found}", not "{claimed}"'),
    "rival": Decision("doubtful", "the nearest sentence gives {found}, not {claimed}"),
    "quotation": Decision("unsupported", "the quotation is not in the source", is_settled=True),
    "subject": Decision("unsupported", "the source does not seem to speak of this"),
    "figure": Decision("unsupported", "the source does not give the figure {claimed}"),
    "misplaced": Decision("doubtful", "the figure {claimed} is not in the source cited beside it", is_settled=True),
    "doubted": Decision("doubtful", "a small local model reads the source as saying otherwise"),
    "language": Decision("unchecked", "the source is in another language"),
}
_ABSENCES = ("quotation", "subject", "figure", "misplaced")
_BY_A_MODEL = {
    "supported": Decision("supported"),
    "contradicted": Decision("unsupported", "the source says otherwise", is_contradicted=True),
    "partial": Decision("doubtful", "the source supports only part of it"),
    "not_found": Decision("unsupported", "the source does not support it"),
    "not_in_passages": Decision("doubtful", "the nearest passages of the source do not support it"),
}


def decide(
    differences: tuple[Difference, ...], opinion: Opinion | None = None, *, is_partial: bool, is_borrowed: bool
) -> Decision:
    """That something is absent accuses nobody if the source was read in part, or the sentence never cited it."""
    if not differences:
        return Decision("matched", is_settled=True)
    found = next((each for kind in _BY_CODE for each in differences if each.kind == kind), None)
    if opinion:
        row, is_absence = _BY_A_MODEL[opinion.kind], opinion.kind.startswith("not_")
        reason = opinion.reason if opinion.kind == "partial" and opinion.reason else row.reason
    elif found:
        row, is_absence = _BY_CODE[found.kind], found.kind in _ABSENCES
        claimed, read = one_line(found.claimed, _SHOWN_CHARS), one_line(found.found, _SHOWN_CHARS)
        reason = row.reason.format(claimed=claimed, found=read, either=" / ".join(filter(None, (claimed, read))))
    else:
        return Decision("unchecked", "; ".join(filter(None, map(_described, differences[:_SHOWN_DIFFERENCES]))))
    if is_absence and (is_partial or is_borrowed):
        return Decision("unchecked", reason + ", but only part of it was read" * is_partial)
    return Decision(row.verdict, reason, row.is_contradicted, row.is_settled)


def _described(difference: Difference) -> str:
    claimed, found = one_line(difference.claimed, _SHOWN_CHARS), one_line(difference.found, _SHOWN_CHARS)
    if claimed and found:
        return f'the source has "{found}" for "{claimed}"'
    return f'the source adds "{found}"' if found else f'the claim adds "{claimed}"' if claimed else ""
