"""Whether one of a claim and a source's sentence denies what the other states, however the two are worded."""

import re

from scoutkit_research.checks.opposites import IMPLIED_NEGATION, opposite_in
from scoutkit_research.checks.wording import NEGATION, content_terms

_CONDITION = r"if|when|whenever|unless|until|except|where|whether"
_CLAUSE_START = re.compile(
    rf"[,;:()，；。—]|(?=\b(?:{_CONDITION}|but|so|because|since|while|whereas|although|though|which|that)\b)",
    re.IGNORECASE,
)
_IS_CONDITION = re.compile(rf"\s*(?:{_CONDITION}|that|which)\b", re.IGNORECASE)
_HAS_EXCEPTION = re.compile(r"\b(?:unless|until|except|other than|otherwise)\b", re.IGNORECASE)
_FEWEST_DENIED = 2
_DENIED_SHARE = 0.5
_REACH = 5


def is_denied_by(statement: str, denial: str) -> bool:
    """Whether a main clause of `denial` denies the words that `statement` states with no kind of "not"."""
    if opposite_in(statement, denial) or _HAS_EXCEPTION.search(denial):
        return False
    clauses = [each for each in _CLAUSE_START.split(statement) if each]
    for clause in _CLAUSE_START.split(denial):
        if _IS_CONDITION.match(clause) or not (found := NEGATION.search(clause)):
            continue
        if IMPLIED_NEGATION.search(clause):  # two denials make a statement
            continue
        denied = set(content_terms(clause[found.end() :])[:_REACH])
        stating = [each for each in clauses if not denied.isdisjoint(content_terms(each))]
        stated = denied.intersection(content_terms(" ".join(stating)))
        is_plain = not any(NEGATION.search(each) or IMPLIED_NEGATION.search(each) for each in stating)
        if is_plain and denied and len(stated) >= max(min(_FEWEST_DENIED, len(denied)), _DENIED_SHARE * len(denied)):
            return True
    return False
