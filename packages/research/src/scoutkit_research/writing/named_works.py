"""Citations that carry no number: an author and a year, a DOI, a site, or a line of names after "Sources:"."""

import re
from collections.abc import Sequence

from scoutkit_research.checks.source_text import SourceText
from scoutkit_research.checks.wording import content_terms, names_in
from scoutkit_research.citations.forms import SOURCE

_NAME = r"[A-ZÀ-ÖØ-ÞА-Я][^\W\d_]{1,30}"
_YEAR = r"(?:19|20)\d\d[a-z]?"
_OTHERS = r"(?: et al\.?| и др\.)"
_AUTHOR = re.compile(
    rf"(?<=[(\[;]) ?({_NAME}(?: (?:&|and|и)? ?{_NAME}){{0,4}})(?:{_OTHERS},?|,|(?= {_YEAR}\])) {_YEAR}[)\];,]"
    rf"|\b({_NAME}){_OTHERS}"
)
_LOCATOR = re.compile(r"\b(?:10\.\d{4,9}/|(?<![/.@])www\.|(?<=arXiv:))[\w./-]{3,200}\w", re.ASCII)
_CREDITED = re.compile(rf"(?:^|[(（]){SOURCE}[:：][^)）]{{1,300}}", re.IGNORECASE)


def names_an_unknown_work(sentence: str, sources: Sequence[SourceText], addresses: str) -> bool:
    """Whether it credits something that no source is, or mentions."""
    names = ["".join(groups) for groups in _AUTHOR.findall(sentence)]
    names += [name for credit in _CREDITED.findall(sentence) for name in names_in(credit)]
    locators = [found.removeprefix("www.") for found in _LOCATOR.findall(sentence)]
    return any(not any(each.vocabulary.issuperset(content_terms(name)) for each in sources) for name in names) or any(
        locator not in addresses and not any(locator in each.plain for each in sources) for locator in locators
    )
