"""Whether a claim's figures are the source's: given there, with the same subject, or worked out from those that are."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from scoutkit_research.checks import wording
from scoutkit_research.checks.arithmetic import find_sum
from scoutkit_research.checks.numbers import Number, months_in, values_in
from scoutkit_research.checks.reading import Place, Reading, Statement

_SMALLEST_TELLING_NUMBER = 13  # a smaller one in words is mostly the writer's own count, as in "the two levels"
_BEFORE_ANY_FIGURE = frozenset(["a", "and", "at", "in", "of", "on", "the", "with"])
_SAME_SUBJECT = 0.6
_CLAUSE_END = re.compile(r"[,;，；] ?(?!\d)|\b(?:and|but|while|whereas)\b")
_WORKS_OUT = re.compile(
    r"\b(?:total|together|combined|in all|sum|difference|more|less|fewer|times|average|per|each|so|thus|therefore|hence"
    r"|allows?|makes?|means|gives?|comes? to|adds? up|rose|fell|grew|growth|increase[ds]?|decrease[ds]?|drop(?:ped)?"
    r"|up|down|later|earlier|apart|longer|shorter|share|roughly|about)\b|[%=×]|因此|所以|合计|总|共|相差|增|减|倍|多|少|即|约",
    re.IGNORECASE,
)
_SUPPOSED = re.compile(
    r"(?:\b(?:with|for|if|given|assuming|say|on|an?)\b|假设|如果|若|对于|一[张个台条])[^,;.\d]{0,20}$", re.IGNORECASE
)


@dataclass
class FigureCheck:
    missing: list[Number] = field(default_factory=list)
    derivations: list[str] = field(default_factory=list)
    doubt: str = ""
    rival: Place | None = None  # the sentence that gives another figure for the same thing
    places: list[Place] = field(default_factory=list)  # those that give the figures, or what they were worked out from


def check_figures(claim: Statement, readings: Sequence[Reading], places: list[Place]) -> FigureCheck:
    """`places` are the nearest sentences of all the readings, the best first."""
    result = FigureCheck()
    is_comparable = any(reading.is_comparable for reading in readings)
    for at, figure in enumerate(claim.figures):
        holders = sorted((each for reading in readings for each in reading.holders[at]), key=lambda each: -each.rank)
        is_count = figure.is_spelled and max(figure.values) < _SMALLEST_TELLING_NUMBER
        if not holders and not is_count:
            result.missing.append(figure)
        if is_comparable and not result.doubt and (rival := _rival(claim, figure, holders, places)):
            result.rival, other = rival
            is_same = figure.is_among(other.values) and other.unit
            result.doubt = (
                f"the source gives that figure in {other.unit.name}"
                if is_same and other.unit
                else f"the source gives {_whole_word(result.rival.text, other)} for this, not {figure.text}"
            )
        elif is_comparable and holders and not is_count and not result.doubt:
            result.doubt = _apart_from_its_subject(claim, figure, holders)
        result.places += holders[:1]
        result.derivations += _conversion(figure, holders)
    if _WORKS_OUT.search(claim.text) and (result.missing or result.doubt):
        return _worked_out(claim, result, [*(place for each in readings for place in each.earlier), *places]) or result
    return result


def is_supposed(figure: Number, claim: str) -> bool:
    """Whether it is an example of the writer's own, as the 100 in "with 100 connections"."""
    is_round = len(f"{max(figure.values):.0f}".strip("0")) == 1
    return is_round and not figure.is_year and bool(_SUPPOSED.search(claim[: figure.start]))


def _worked_out(claim: Statement, found: FigureCheck, places: list[Place]) -> FigureCheck | None:
    supposed = [figure for figure in claim.figures if is_supposed(figure, claim.text)]
    wanted = [figure for figure in found.missing if figure not in supposed]
    own = [max(figure.values) for figure in claim.figures if figure not in wanted]
    sources = [*found.places[:2], *places[:4]]
    given = [max(figure.values) for place in sources for figure in place.figures]
    result, used = FigureCheck(), set[float]()
    for figure in wanted:
        derivation, operands = find_sum(figure, [*own, *given]) if not figure.is_year else ("", ())
        if not derivation or not any(value in given for value in operands):
            return None
        result.derivations.append(derivation)
        used.update(operands)
    if not wanted or any(figure in found.missing and not figure.is_among(frozenset(used)) for figure in supposed):
        return None
    result.places = [place for place in sources if any(max(figure.values) in used for figure in place.figures)]
    return result


def _conversion(figure: Number, holders: list[Place]) -> list[str]:
    stated = [other for holder in holders[:1] for other in holder.figures if figure.is_stated_by(other)]
    if not (figure.unit and stated) or any(other.unit in (figure.unit, None) for other in stated):
        return []
    return [f"{_amount(stated[0])} = {_amount(figure)}"]


def _whole_word(text: str, figure: Number) -> str:
    rest = re.match("[A-Za-z0-9]*", text[figure.start + len(figure.text) :])
    return figure.text + (rest[0] if rest else "")


def _amount(figure: Number) -> str:
    name = figure.unit.name if figure.unit else ""
    return f"{figure.text} {name.removesuffix('s') if 1 in figure.values else name}"


def _own_terms(claim: Statement, figure: Number) -> frozenset[str]:
    """The words of the figure's clause, or of the whole claim if that clause says too little."""
    edges = [0, *(edge.end() for edge in _CLAUSE_END.finditer(claim.text)), len(claim.text) + 1]
    start, end = max(at for at in edges if at <= figure.start), min(at for at in edges if at > figure.start)
    own = frozenset(wording.content_terms(claim.text[start:end].replace(figure.text, " ")))
    return own if len(own) >= 3 else claim.terms.difference(wording.content_terms(figure.text))


def _rival(claim: Statement, figure: Number, holders: list[Place], places: list[Place]) -> tuple[Place, Number] | None:
    """A sentence that is more plainly about the figure's subject than any that gives the figure, and gives another."""
    own = _own_terms(claim, figure)
    giving = [place for place in holders if _gives(place, figure)]
    names = own.intersection(wording.content_terms(" ".join(claim.code_names)))

    def nearness(place: Place) -> tuple[int, int, int]:
        named = names & place.terms.union(wording.content_terms(place.section))
        # A sentence that says all of it itself is nearer than one that leans on its neighbour.
        return len(named), len(own & place.nearby_terms), own <= place.terms

    nearest = max(map(nearness, giving), default=(0, 0, 0))
    for place in places[:2]:
        if _gives(place, figure) or nearness(place) <= nearest or nearness(place)[1] < _SAME_SUBJECT * len(own):
            continue
        for other in place.figures:
            if _is_alike(claim.text, figure, place, other) and not any(
                each.is_stated_by(other) for each in claim.figures
            ):
                return place, other
    return None


def _is_alike(text: str, figure: Number, place: Place, other: Number) -> bool:
    """Whether two figures could stand for each other: a day is no rival of an age, nor a count of an area."""
    if figure.is_year != other.is_year or _is_in_a_date(text, figure) != _is_in_a_date(place.text, other):
        return False
    if figure.unit and other.unit:
        return figure.unit.measures == other.unit.measures or figure.is_among(other.values)
    if figure.is_spelled:
        return _noun(text, figure) == _noun(place.text, other)
    return figure.is_year or place.is_row or not _beside(text, figure).isdisjoint(_beside(place.text, other))


def _is_in_a_date(text: str, figure: Number) -> bool:
    return bool(months_in(text[max(0, figure.start - 14) : figure.start + len(figure.text) + 12]))


def _beside(text: str, figure: Number) -> set[str]:
    before, after = text[: figure.start], text[figure.start + len(figure.text) :]
    return {
        *wording.content_terms(before)[-2:],
        *wording.content_terms(after)[:1],
        *before.split()[-1:],
    } - _BEFORE_ANY_FIGURE


def _gives(place: Place, figure: Number) -> bool:
    """A figure with the same digits in another unit is another figure."""
    same = [other for other in place.figures if figure.is_among(other.values)]
    return any(map(figure.is_stated_by, place.figures)) or (not same and figure.is_among(values_in(place.text)))


def _noun(text: str, figure: Number) -> str:
    after = text[figure.start + len(figure.text) :]
    return figure.unit.measures if figure.unit else after[:1].strip() or "".join(wording.content_terms(after[:30])[:1])


def _apart_from_its_subject(claim: Statement, figure: Number, holders: list[Place]) -> str:
    if _is_in_a_date(claim.text, figure):  # a report's date often stands on a line of its own
        return ""
    names = claim.code_names
    is_with_a_name = not names or any(place.names(name) for place in holders for name in names)
    is_with_a_word = any((claim.terms | claim.subject_terms) & place.nearby_terms for place in holders)
    return (
        ""
        if is_with_a_name and (is_with_a_word or figure.is_year or "." in figure.text)
        else f"the source gives {figure.text} for something else"
    )
