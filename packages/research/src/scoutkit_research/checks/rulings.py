"""Turns a model's opinion into a verdict. Code must find its quotes, and do its sums again."""

import re
from collections.abc import Mapping
from dataclasses import replace

from scoutkit.loose_json import Json, text_at
from scoutkit.text.lines import one_line
from scoutkit_research.checks.arithmetic import recomputed
from scoutkit_research.checks.cases import Case
from scoutkit_research.checks.figures import is_supposed
from scoutkit_research.checks.matching import MAX_QUOTE_CHARS, Match
from scoutkit_research.checks.numbers import values_in
from scoutkit_research.checks.source_text import GAP, SourceText

_REASON_CHARS = 200


def ruling(case: Case, opinion: Json, shown: Mapping[int, SourceText]) -> Match:
    """`shown` is what the model saw of each source, by number."""
    verdict = re.sub(r"[\s-]+", "_", text_at(opinion, "verdict").strip().lower())
    texts = {source.number: shown[source.number] for source in case.sources}
    quotes = _found_quotes(opinion, texts)
    match = replace(case.match, passage="", contradicted=False, is_unrelated=False, quotes=quotes)
    if quotes:
        section = texts[quotes[0][0]].section_of(quotes[0][1]) or match.section
        match = replace(match, quote=one_line(GAP.join(quote for _, quote in quotes), MAX_QUOTE_CHARS), section=section)
    said = one_line(text_at(opinion, "reason"), _REASON_CHARS).rstrip(".。")
    if verdict == "supported" and (quotes or match.verdict == "matched"):
        return _passed(case, match, opinion, texts) or case.match
    if verdict == "contradicted" and quotes:
        return replace(match, verdict="unsupported", reason="the source says otherwise", contradicted=True)
    if verdict == "no_claim" and case.may_be_remark and not match.missing:
        return replace(match, is_remark=True)
    if match.missing:
        return case.match
    if verdict.startswith(("partial", "doubt")):
        return replace(match, verdict="doubtful", reason=said or "the source supports only part of it")
    if verdict not in ("not_found", "unsupported", "not_supported", "contradicted"):
        return case.match
    match = match if quotes else replace(match, quote="")
    if any(source.is_partial for source in case.sources):
        return replace(match, verdict="unchecked", reason="it is not in the part of the source that was read")
    return replace(match, verdict="unsupported", reason="the source does not support it")


def _strings(opinion: Json, *keys: str) -> list[str]:
    values = [value if isinstance(value := opinion.get(key), list) else [value] for key in keys]
    return [each for value in values for each in value if isinstance(each, str) and each.strip()]


def _found_quotes(opinion: Json, texts: Mapping[int, SourceText]) -> tuple[tuple[int, str], ...]:
    said = _strings(opinion, "quotes", "quote")[:6]
    found = ((number, text.find_quote(quote)) for quote in said for number, text in texts.items())
    return tuple(dict.fromkeys((number, quote) for number, quote in found if quote))


def _passed(case: Case, match: Match, opinion: Json, texts: Mapping[int, SourceText]) -> Match | None:
    """None if a figure is neither in the sources nor worked out from figures that are."""
    claim = case.statement
    supposed = [figure for figure in match.missing if is_supposed(figure, claim.text)]
    sourced = frozenset().union(*(text.values for text in texts.values()))
    sourced |= {value / 100 for value in sourced}  # a percentage is worked with as a fraction
    given = sourced.union(
        *(figure.values for figure in claim.figures if figure in supposed or figure not in match.missing)
    )
    derivations, used = list[str](), frozenset[float]()
    for figure in claim.figures:
        others = given - figure.values
        sums = (recomputed(each, figure, others.__contains__) for each in _strings(opinion, "sums", "sum"))
        if derivation := next((each for each in sums if each and values_in(each.partition("=")[0]) & sourced), ""):
            derivations.append(derivation)
            used, given = used | values_in(derivation), given | figure.values
        elif figure in match.missing and figure not in supposed:
            return None
    if not all(figure.is_among(used) for figure in supposed):
        return None
    derivation = "; ".join(dict.fromkeys(derivations)) or match.derivation
    return replace(match, verdict="supported", reason="", missing=(), derivation=derivation)
