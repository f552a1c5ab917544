"""What stands around a sentence, and may bound it, deny it or give it another subject."""

import re
from collections.abc import Iterator
from itertools import takewhile

from scoutkit.text.sections import defined_names
from scoutkit_checks.differences import Difference
from scoutkit_checks.documents import Contents, Sentence
from scoutkit_checks.tokens import Token, tokens_of

_CONTRAST = re.compile(
    r"\W*(?:(?:however|but|except|unless|only|nevertheless|jedoch|allerdings|aber|außer)\b|但|不过|然而|除)",
    re.IGNORECASE,
)
# "This applies" points at the last statement, "this parameter" only at a thing, and "this means" at what follows.
_POINTS_AT_A_STATEMENT = re.compile(
    r"\W*(?:(?:this|that) (?!means)(?:\w+s|only|can|may|will|did)\b|(?-i:(?:Das|Dies) [a-z])|这(?![些个里]))",
    re.IGNORECASE,
)
# Any other short line above a list, such as "Planned:", may change what its items mean.
_NEUTRAL_LEAD_IN = re.compile(
    r"(?:(?:some )?notes?|these include|usage|(?:for )?examples?|(?:the )?(?:available )?options are"
    r"|zum beispiel|例如|注)\W*",
    re.IGNORECASE,
)
_GIVES_A_VALUE = re.compile(r"=|\bdefault", re.IGNORECASE)  # so its "false" denies nothing
_NUMBERING = re.compile(r"^[\d.]+\s")
_SHORT_REMARK = 5  # tokens


def subjects_of(sentence: Sentence, contents: Contents) -> list[list[Token]]:
    """The names of the entry that it stands in, or else its heading."""
    placed = contents.placed(sentence.block)
    terms = [each.partition("(")[0] for each in placed.term.rpartition(" > ")[2].split("; ") if each]
    names = [*terms, *defined_names(placed.term)] or [_NUMBERING.sub("", each) for each in placed.headings[-1:]]
    return [contents.tokens(each, sentence.block) for each in names]


def keys_around(sentence: Sentence, contents: Contents, *, with_last: bool = False) -> set[str]:
    """Its own words and those of its headings. `with_last` adds the sentence before it."""
    last = contents.before(sentence)[-1:] if with_last else []
    own = [token for each in (sentence, *last) for token in contents.tokens(each.text, each.block)]
    above = [*_headings(sentence, contents), *(token for each in subjects_of(sentence, contents) for token in each)]
    return {token.key for token in own} | {token.key for token in above if not token.value}


def limits_of(sentence: Sentence, contents: Contents) -> Iterator[Sentence]:
    """The other sentences that a reader must see with it. No copy passes beside them, and no passage lacks them."""
    for other in contents.before(sentence)[-1:]:
        is_quoted = contents.placed(sentence.block).block.is_quoted > contents.placed(other.block).block.is_quoted
        if (is_quoted and not other.is_title) or _goes_on(other, sentence, contents):
            yield other
    for other in contents.after(sentence)[:1]:
        if _takes_back(other, sentence, contents) or _goes_on(sentence, other, contents):
            yield other
    for note in contents.notes_on(sentence):
        if any(token.is_limit for token in contents.tokens(note.text, note.block)):
            yield note


def bounds_of(sentence: Sentence, subject: str, contents: Contents) -> Iterator[Difference]:
    """Why a copy of the sentence may still not say what the source says. `subject` is what the copy speaks of."""
    if sentence.is_struck:
        yield Difference("struck")
    lead_in = contents.tokens(sentence.lead_in, sentence.block)
    may_bound = 0 < len(lead_in) < _SHORT_REMARK or any(token.is_limit for token in lead_in)
    if may_bound and not _NEUTRAL_LEAD_IN.fullmatch(sentence.lead_in):
        yield Difference("left_out", found=sentence.lead_in)
    if any(token.is_denial for token in _headings(sentence, contents)):
        yield Difference("left_out", found=sentence.section)
    yield from (Difference("left_out", found=other.text) for other in limits_of(sentence, contents))
    before = contents.before(sentence)
    known = keys_around(sentence, contents).union(
        token.key for each in before for token in contents.tokens(each.text, each.block)
    )
    if any(token.is_name and token.key not in known for token in tokens_of(subject, contents.language.code)):
        yield Difference("wording")


def is_denied(sentence: Sentence, contents: Contents) -> bool:
    """Whether the source may itself mean the opposite of the sentence's words."""
    around = " ; ".join([sentence.lead_in, *(each.text for each in limits_of(sentence, contents))])
    tokens = contents.tokens(around, sentence.block)
    is_called_false = any(token.is_denial for token in (*tokens, *_headings(sentence, contents)))
    is_forbidden = any(token.is_negation for token in contents.tokens(sentence.lead_in, sentence.block))
    return sentence.is_struck or is_called_false or is_forbidden


def _takes_back(other: Sentence, sentence: Sentence, contents: Contents) -> bool:
    """Whether the next sentence denies it, makes an exception, or points back at it with a limit."""
    words = contents.tokens(other.text, other.block)
    is_a_remark = len(words) <= _SHORT_REMARK and not _GIVES_A_VALUE.search(other.text)
    if is_a_remark and any(each.is_denial or each.text == "true" for each in words):
        return True
    # A limit in a later clause, as in "This is safe, because nothing else runs when it does", bounds only that clause.
    clause = [*words[:1], *takewhile(lambda each: not each.pause, words[1:])]
    limits_it = bool(_POINTS_AT_A_STATEMENT.match(other.text)) and any(each.is_limit for each in clause)
    return bool(_CONTRAST.match(other.text)) or (
        other.block == sentence.block and (limits_it or any(each.is_exception for each in words))
    )


def _headings(sentence: Sentence, contents: Contents) -> list[Token]:
    return contents.tokens(" ; ".join(contents.placed(sentence.block).headings), sentence.block)


def _goes_on(first: Sentence, second: Sentence, contents: Contents) -> bool:
    """Whether the two are one sentence, which a page's end or a column has cut."""
    kinds = {contents.placed(each.block).block.kind for each in (first, second)}
    is_term = first.is_title and len(first.text.split()) < _SHORT_REMARK
    return kinds == {"paragraph"} and first.text[-1].isalnum() and second.text[0].islower() and not is_term
