"""A question as it is asked, and the words in it that say what it is about."""

import re

from scoutkit_research.checks.wording import content_terms

# Pages rarely ask or say "I", so these words would count as rare ones and find every list of questions.
_ASKING = re.compile(
    r"(?:^|(?<=[,.?] )|(?<= and ))(?!(?-i:[A-Z]{2}))(?:how (?:many|much)|how|why|what|when|where|which|who)\b(?:['’]s)?"
    r"(?: (?:do|does|did|can|could|should|would|is|are|was|were|to)\b)?(?: (?:I|we|you)(?: do)?\b)?"
    r"|^(?:do|does|did|can|could|should|is|are) (?:(?:I|we|you|it|there)\b)?"
    r"|\b(?:do|can|could|should|would) I\b|(?<!\S)(?-i:my)\b|\?(?!\S)"
    r"|请问|怎么样|怎[么样]|如何|为什么|[是有]?什么|[是有]?哪些|[吗呢]?？",
    re.IGNORECASE,
)


_HOW_DO_I = re.compile(r"\bhow (?:do|can|could|should|would) (?:I|we|you)\b ?", re.IGNORECASE)


def without_opening(question: str) -> str:
    """For ranking passages, where "when" and "should" still help, but "how do I" only finds other questions."""
    rest = _HOW_DO_I.sub("", question)
    return rest if content_terms(rest) else question


def subject_of(question: str) -> str:
    """For searching: without the words that only ask. A text that is no question stays as it is."""
    if not re.search(r"\?(?!\S)|？|^(?i:how|why|what) ", question):
        return question
    subject = " ".join(_ASKING.sub(" ", question).split())
    return subject if content_terms(subject) else question
