"""What code can say of a statement that cites nothing."""

from collections.abc import Sequence

from scoutkit.text.language import language_of
from scoutkit_checks.differences import differences
from scoutkit_checks.documents import Document, contents_of
from scoutkit_checks.tokens import tokens_of
from scoutkit_checks.values import LARGEST_COUNT, values_in

_FEWEST_TOKENS = 5


def clashes(one: str, other: str) -> bool:
    """Whether two sentences say the same, but for one figure or one "not"."""
    language = language_of(f"{one} {other}").code
    ours, theirs = tokens_of(one, language), tokens_of(other, language)
    found = [each for each in differences(ours, theirs, []) if each.kind != "ending"]
    is_another_year = any(
        token.value and token.value.is_year and token.text == each.claimed for token in ours for each in found
    )
    return (
        len(ours) >= _FEWEST_TOKENS
        and [each.kind for each in found] in (["value"], ["negation"])
        and not is_another_year
    )


def unknown_figure(sentence: str, given: str, documents: Sequence[Document]) -> str:
    """A figure of the sentence that is neither `given` nor in any document, or ""."""
    language = language_of(sentence).code
    # "No source covers 2031" names a gap.
    if any(token.is_negation for token in tokens_of(sentence, language)):
        return ""
    for value in values_in(sentence, language):
        if max(value.amounts, default=0) > LARGEST_COUNT and not any(map(value.may_be, values_in(given, language))):
            known = (each for document in documents for each in contents_of(document.text, document.is_plain).values)
            if not any(map(value.may_be, known)):
                return value.text
    return ""
