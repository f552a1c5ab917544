"""Whether a claim is a source's sentence with something changed: a name, a value, a "not", or who does what."""

import re
import string
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import pairwise

from scoutkit.text.language import FILLER
from scoutkit.text.words import UNSPACED, terms
from scoutkit_research.checks import wording
from scoutkit_research.checks.denials import is_denied_by
from scoutkit_research.checks.numbers import figures_in
from scoutkit_research.checks.opposites import IMPLIED_NEGATION, are_opposites, negated_terms, opposite_in
from scoutkit_research.checks.reading import Place, Statement

_TOKEN = re.compile(rf"\d+(?:[.,]\d+)*|[{UNSPACED}]|[^\W{UNSPACED}]+(?:['’]t\b)?")
_TELLING_FILLER = frozenset(
    ["before", "after", "all", "some", "more", "most", "same", "must", "within", "over", "under"]
)
_PASSIVE = re.compile(r"\b(?:\w+ed|\w+en|built|made|held|won|sent|led|run)(?: \S+){0,3} by\b|[被由]")
_IS_ADVICE = re.compile(r"Do not|Don['’]t|Never")
_HEDGING = re.compile(r"\b(?:longer|even|always|yet|\w{3,}(?<!pp)ly)\b|[会能可再]")
_MOST_TOKENS = 80
_SAME_MATTER, _NEAR_COPY = 0.5, 0.6
_NEARLY_ALL = 0.8
_FEWEST_COPIED, _MOST_NEW = 4, 2
_LONGEST_DENIED_CLAIM = 12  # terms


@dataclass(frozen=True)
class Difference:
    """With `is_contradiction` the source says otherwise. With `may_be_wording` it may only use other words."""

    reason: str
    is_contradiction: bool = True
    may_be_wording: bool = False


@dataclass(frozen=True)
class _Token:
    word: str
    key: str
    is_name: bool
    is_figure: bool


def difference(claim: Statement, place: Place, titled: frozenset[str], pairs: frozenset[int]) -> Difference | None:
    """`pairs` are the claim's neighbouring words that stand side by side anywhere in the source."""
    shared = claim.terms & place.nearby_terms
    if len(shared) < _SAME_MATTER * len(claim.terms) or claim.terms.isdisjoint(place.terms):
        return None
    if len(shared) < _NEAR_COPY * len(claim.terms):
        return _denied(claim, place)
    ours, theirs = _tokens(claim.text, claim.names), _tokens(place.text, [])
    return (
        _turned_round(claim, place)
        or _exchanged(claim, place, ours, theirs)
        or _replaced(claim, place, ours, theirs)
        or _renamed(claim, place, ours, theirs)
        or _said_of_another(claim, place, titled)
        or _other_default(claim, place)
        or _denied(claim, place)
        or _other_kind(claim, place, pairs)
    )


def _denied(claim: Statement, place: Place) -> Difference | None:
    """The wording differs too much to be sure, so this is a doubt and no contradiction."""
    if len(claim.terms) > _LONGEST_DENIED_CLAIM:
        return None
    if is_denied_by(claim.text, place.text) or (
        is_denied_by(place.text, claim.text) and not _IS_ADVICE.match(claim.text)
    ):
        return Difference("one of this and the source denies what the other states", False, may_be_wording=True)
    return None


def _other_kind(claim: Statement, place: Place, pairs: frozenset[int]) -> Difference | None:
    """The source knows two kinds of a thing, as in "stored column" and "virtual column", and says this of the other."""
    theirs = list(pairwise(_TOKEN.findall(place.text)[:_MOST_TOKENS]))
    for kind, thing in pairwise(_TOKEN.findall(claim.text)) if len(claim.terms - place.terms) <= _MOST_NEW else ():
        own = wording.terms_of_word(kind)
        is_known = not pairs.isdisjoint(wording.word_pairs(f"{kind} {thing}")) and wording.terms_of_word(thing)
        for other, same in theirs if is_known and kind.isascii() and own and own[0] not in place.terms else ():
            if terms(same) == terms(thing) and not claim.terms.issuperset(wording.terms_of_word(other)):
                return Difference(f'the source has "{other} {same}" where this has "{kind} {thing}"', False, True)
    return None


def _tokens(text: str, names: list[str]) -> list[_Token]:
    proper, figures = {*names, *wording.names_in(text)}, {figure.text.lower() for figure in figures_in(text)}
    if re.search(f"[{UNSPACED}]", text):  # in Chinese prose, a word in Latin letters is a name
        proper.update(re.findall("[A-Za-z]+", text))
    return [
        _Token(
            word,
            "".join(wording.terms_of_word(word)[:1]) or word.lower(),
            word in proper or wording.is_code(word) or (word.isupper() and len(word) > 1),
            word[0].isdigit() or word.lower() in figures,
        )
        for word in _TOKEN.findall(text)
        if word in names or word.lower() not in FILLER or word.lower() in _TELLING_FILLER
    ][:_MOST_TOKENS]


def _aligned(ours: list[_Token], theirs: list[_Token]) -> SequenceMatcher[str]:
    return SequenceMatcher(None, [token.key for token in ours], [token.key for token in theirs], autojunk=False)


def _copied(ours: list[_Token], theirs: list[_Token]) -> set[int]:
    return {at for run in _aligned(ours, theirs).get_matching_blocks() for at in range(run.a, run.a + run.size)}


def _turned_round(claim: Statement, place: Place) -> Difference | None:
    shared = claim.terms & place.terms
    excepted = wording.content_terms(place.text.partition(" except ")[2])
    if _IS_ADVICE.match(claim.text) or (excepted and claim.terms.issuperset(excepted)):
        return None
    # "No new tasks" denies nothing of "tasks", while "no longer runs" does of "runs".
    denies = [bool(negated_terms(_HEDGING.sub("", text)) & shared) for text in (claim.text, place.text)]
    other = claim.text if denies[1] else place.text
    mine = place.text if denies[1] else claim.text
    # "Not allowed" and "forbidden" agree, so a word that denies by itself, and only in the other, settles nothing.
    implied = {word.lower() for word in IMPLIED_NEGATION.findall(other)} - set(wording.WORD.findall(mine.lower()))
    word = opposite_in(claim.text, place.text)
    if denies[0] != denies[1] and not (implied or word or negated_terms(other, 6) & shared):
        return Difference("the source seems to say the opposite")
    if word and denies[0] == denies[1] and len(shared) >= _NEARLY_ALL * (len(claim.terms) - 1):
        return Difference(f'the source seems to say the opposite of "{word}"')
    return None


def _exchanged(claim: Statement, place: Place, ours: list[_Token], theirs: list[_Token]) -> Difference | None:
    """Two words that fit the source only when they change places."""
    known, copied = {token.key for token in theirs}, _copied(ours, theirs)
    shared = [at for at, token in enumerate(ours) if token.key in known]
    stray = [at for at in shared if at not in copied]
    if not 0 < len(stray) <= 5 or bool(_PASSIVE.search(claim.text)) != bool(_PASSIVE.search(place.text)):
        return None
    for first, last in {(min(a, b), max(a, b)) for a in stray for b in shared if a != b}:
        one, other = ours[first], ours[last]
        swapped = [*ours[:first], other, *ours[first + 1 : last], one, *ours[last + 1 :]]
        fitting = _copied(swapped, theirs)
        is_alike = (one.is_name, one.is_figure) == (other.is_name, other.is_figure) or not first
        is_joined = re.search(
            rf"{re.escape(one.word)}\W*(?: \w+)?,? (?:and|or) (?:\w+ )?\W*{re.escape(other.word)}", claim.text
        )
        # Ordinary words change places in any paraphrase, so for them the rest must be a copy.
        whole = shared if (one.is_name and other.is_name) or (one.is_figure and other.is_figure) else ours
        is_better = {first, last} <= fitting and len(fitting) >= max(
            len(copied) + min(2, last - first), _NEARLY_ALL * len(whole)
        )
        is_two_names = (
            one.is_name and other.is_name and re.search(rf"{one.word}\W*, (?!.{{0,40}}\b(?:and|or)\b)", claim.text)
        )
        has_a_middle = is_two_names or any(first < at < last for at in fitting)
        if is_better and is_alike and not is_joined and one.word.isascii() and has_a_middle:
            return Difference(f'the source has "{one.word}" and "{other.word}" the other way round')
    return None


def _replaced(claim: Statement, place: Place, ours: list[_Token], theirs: list[_Token]) -> Difference | None:
    steps = _aligned(ours, theirs).get_opcodes()
    copied = sum(a2 - a1 for step, a1, a2, _, _ in steps if step == "equal")
    changes = [(ours[a1:a2], theirs[b1:b2], a1, a2) for step, a1, a2, b1, b2 in steps if step == "replace"]
    moved = {(_spelled(put), _spelled(original)) for put, original, _, _ in changes}
    if exchanged := next((pair for pair in sorted(moved) if pair[::-1] in moved), None):
        return Difference('the source has "{}" and "{}" the other way round'.format(*exchanged))
    for put, original, start, end in changes if copied >= 2 else ():
        original = _nearest(original, len(put), is_at_start=not start, is_at_end=end == len(ours))
        if len(put) > 3 or len(original) > 4:
            continue
        if pair := _rivals(claim, place, put, original):
            return Difference(f'the source has "{pair[1]}" where this has "{pair[0]}"')
        is_lone = len(changes) == 1 and copied >= max(_FEWEST_COPIED, len(ours) - len(put)) and not put[0].is_figure
        is_lone = is_lone and put[0].word.endswith("ly") == original[0].word.endswith("ly")
        if (
            is_lone
            and len(put) == len(original) <= 2 - put[0].word.isascii()
            and not any(token.key in place.nearby_terms for token in put)
        ):
            return Difference(f'the source has "{_spelled(original)}" where this has "{_spelled(put)}"', False, True)
    return None


def _spelled(tokens: list[_Token]) -> str:
    return ("" if re.match(f"[{UNSPACED}]", tokens[0].word) else " ").join(token.word for token in tokens)


def _nearest(original: list[_Token], count: int, *, is_at_start: bool, is_at_end: bool) -> list[_Token]:
    """At the claim's edge the source's sentence goes on, so only its nearest words can have been replaced."""
    return original[-count - 1 :] if is_at_start else original[: count + 1] if is_at_end else original


def _other_default(claim: Statement, place: Place) -> Difference | None:
    """A value counts as the default only where the source says "default" beside it."""
    said = re.search(r"(?:\bdefault\b.{0,60}? is|\bdefaults to|默认[值为是]+) ?(\S+?)\W*$", claim.text)
    if not said or not any(each in said[0] and said[1] in each for each in claim.code) or said[1][0].isdigit():
        return None
    value = rf"(?<!\w){re.escape(said[1].strip(string.punctuation))}(?!\w)"
    beside = rf"(?:default|默认)[^.,;]{{0,40}}{value}|{value}\W+(?:\w+\W+){{0,2}}default|=\W?{value}"
    if re.search(beside, f"{place.section} {place.paragraph}", re.IGNORECASE):
        return None
    return Difference(f"the source does not give {said[1]} as the default", is_contradiction=False)


def _rivals(claim: Statement, place: Place, put: list[_Token], original: list[_Token]) -> tuple[str, str] | None:
    for one, other in ((one, other) for one in put for other in original):
        is_new = one.key not in place.nearby_terms and other.key not in claim.terms and not one.is_figure
        is_opening = claim.text.startswith(one.word) and one.word[0].isupper()
        if (
            (is_new and (one.is_name or is_opening) and other.is_name)
            or (is_new and one.is_name and place.text.startswith(other.word) and other.word[0].isupper())
            or (
                is_new
                and is_opening
                and len(put) == 1
                and place.text.startswith(other.word)
                and _is_subject(claim, one)
            )
            or (
                are_opposites(one.word, other.word)
                and not _has_a_like_word(claim, place, one)
                and bool(negated_terms(claim.text)) == bool(negated_terms(place.text))
            )
        ):
            return one.word, other.word
    return None


def _has_a_like_word(claim: Statement, place: Place, one: _Token) -> bool:
    """In "raising it cuts the cost", the source's "reduces" has become "cuts", and not "raising"."""
    own = set(wording.WORD.findall(claim.text)).difference(wording.WORD.findall(place.text))
    return any(are_opposites(one.word, word) for word in own)


def _is_subject(claim: Statement, first: _Token) -> bool:
    return bool(re.match(r" (?:is|was|has|had|are|were)\b", claim.text[len(first.word) :]))


def _renamed(claim: Statement, place: Place, ours: list[_Token], theirs: list[_Token]) -> Difference | None:
    """One word of a longer name has been changed, as in "Read Committed" for "Repeatable Read"."""

    def beside(tokens: list[_Token], known: frozenset[str]) -> dict[str, str]:
        pairs = [pair for one, other in pairwise(tokens) for pair in ((one, other), (other, one))]
        return {kept.key: new.word for new, kept in pairs if new.is_name and kept.is_name and new.key not in known}

    own, original = beside(ours, place.terms.union(wording.content_terms(place.section))), beside(theirs, claim.terms)
    if len(claim.terms - place.terms) == 1 and (kept := min(own.keys() & original.keys(), default="")):
        return Difference(f'the source has "{original[kept]}" where this has "{own[kept]}"')
    return None


def _said_of_another(claim: Statement, place: Place, titled: frozenset[str]) -> Difference | None:
    """The claim's words are there, but in an entry that is not about the thing that it names."""
    elsewhere = [name for name in claim.names if name in titled and not place.names(name)]
    is_a_copy = len(claim.terms - place.terms) <= 2 * len(elsewhere) and len(claim.terms) > 2 * _FEWEST_COPIED
    names = (elsewhere if is_a_copy else []) or claim.code_names
    named = {term for name in names for term in wording.terms_of_word(name)}
    rest = claim.terms - named
    if not names:
        # A pronoun or a column's head may be what names it.
        names = [word for word in re.findall(r"\w+(?:\(\))?", claim.subject) if wording.is_code(word) or "(" in word][
            :1
        ]
    names = [name.removesuffix("()") for name in names]
    if (
        names
        and not any(map(place.names, names))
        and len(rest & place.terms) >= _NEAR_COPY * len(rest)
        and place.section
    ):
        return Difference(
            f'the source says this under "{place.section}", and not of {names[0]}', is_contradiction=False
        )
    return None
