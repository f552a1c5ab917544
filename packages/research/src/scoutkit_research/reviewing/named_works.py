"""Citations that carry no number: an author and a year, a DOI, a site, or a line of names after "Sources:"."""

import re

from scoutkit_checks.drafts.forms import SOURCE

_NAME = r"[A-ZÀ-ÖØ-ÞА-Я][^\W\d_]{1,30}"
_YEAR = r"(?:19|20)\d\d[a-z]?"
_OTHERS = r"(?: et al\.?| и др\.)"
_AUTHOR = re.compile(
    rf"(?<=[(\[;]) ?({_NAME}(?: (?:&|and|и)? ?{_NAME}){{0,4}})(?:{_OTHERS},?|,|(?= {_YEAR}\])) {_YEAR}[)\];,]"
    rf"|\b({_NAME}){_OTHERS}"
)
_LOCATOR = re.compile(r"\b(?:10\.\d{4,9}/|(?<![/.@])www\.|(?<=arXiv:))[\w./-]{3,200}\w", re.ASCII)
_CREDITED = re.compile(rf"(?:^|[(（]){SOURCE}[:：]([^)）]{{1,300}})", re.IGNORECASE)


def names_an_unknown_work(sentence: str, known: str) -> bool:
    """Whether it credits something that is not in `known`, the sources' addresses and text in small letters."""
    credited = " ".join(["".join(groups) for groups in _AUTHOR.findall(sentence)] + _CREDITED.findall(sentence))
    locators = [found.removeprefix("www.") for found in _LOCATOR.findall(sentence)]
    return any(each.casefold() not in known for each in (*re.findall(_NAME, credited), *locators))
