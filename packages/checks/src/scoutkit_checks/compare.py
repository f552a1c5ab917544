"""Compares a claim with the sentences that were retrieved for it, and names only what code can be sure of."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from scoutkit.text.language import language_of
from scoutkit.text.quotes import find_quote
from scoutkit.text.ranking import telling_words
from scoutkit.text.words import search_terms, terms
from scoutkit_checks.differences import Difference, differences
from scoutkit_checks.documents import Contents, Document, Sentence
from scoutkit_checks.drafts.claims import Claim
from scoutkit_checks.retrieve import Retrieved, retrieve
from scoutkit_checks.surroundings import bounds_of, is_denied, keys_around, subjects_of
from scoutkit_checks.tokens import Token, tokens_of
from scoutkit_checks.values import LARGEST_COUNT, Value, values_in

_ALIGNED = 6
_LONGEST_ALIGNED = 300  # tokens
_NEAR_SHARE = 0.2  # of a claim's letters that may differ from a sentence that is still worth comparing it with
_UNRELATED_SHARE, _FEWEST_WORDS = 0.2, 3
_QUOTATION = re.compile(r'"([^"\n]+)"|“([^”\n]+)”|«([^»\n]+)»|「([^」\n]+)」')
_SHORTEST_QUOTATION = 5
_FRONTED = ("by", "in", "on", "if", "when")
_UNTYPED = ("ending", "wording", "left_out")


@dataclass(frozen=True)
class Comparison:
    """No differences mean that `nearest` says the same. `missing` are the claim's figures that the source lacks."""

    differences: tuple[Difference, ...]
    nearest: Sentence | None = None
    derivation: str = ""
    missing: tuple[Value, ...] = ()

    @property
    def distance(self) -> tuple[int, int]:
        """First the letters of the claim that the sentence does not explain, and then the other way round."""
        unexplained = (len(each.claimed) if each.kind in _UNTYPED else 1 for each in self.differences)
        return sum(unexplained), sum(len(each.found) + 1 for each in self.differences)


def compare(claim: Claim, retrieved: Retrieved, document: Document, contents: Contents) -> Comparison:
    sentences = retrieved.sentences
    tokens = tokens_of(claim.words, contents.language.code, set(re.findall(r"\w+", " ".join(claim.code))))
    keys = {token.key for token in tokens}
    alike = sorted(sentences, key=lambda each: -len(keys & {t.key for t in contents.tokens(each.text, each.block)}))
    aligned = [_aligned(claim, tokens, each, contents) for each in alike[:_ALIGNED]]
    best = min(aligned, key=lambda each: each.distance, default=Comparison((Difference("wording"),)))
    if not best.differences:
        return best
    best = replace(best, missing=tuple(_missing(claim, sentences, document, contents)))
    if typed := _typed(best, tokens, sentences, contents):
        return replace(best, differences=typed)
    is_near = best.distance[0] <= _NEAR_SHARE * len(claim.words) and len(best.differences) <= 2
    nearest = (is_near and best.nearest) or next(iter(sentences), None)
    if nearest and not (is_near and best.distance[0] == 0):  # A sentence with all of its words is its own quote.
        nearest = retrieved.to_quote(nearest, contents)
    if not is_near or nearest != best.nearest:
        best = replace(best, differences=(Difference("wording"),), nearest=nearest)
    # What is not sure is only described.
    found = [each if each.kind in _UNTYPED else replace(each, kind="wording") for each in best.differences]
    found += [*_absent(claim, contents), *(Difference("figure", each.text) for each in best.missing)]
    return replace(best, differences=tuple(found))


def _aligned(claim: Claim, tokens: list[Token], sentence: Sentence, contents: Contents) -> Comparison:
    subjects, found = subjects_of(sentence, contents), []
    for text in (sentence.text, *sentence.parts):
        theirs = contents.tokens(text.replace("~~", "") if sentence.is_struck else text, sentence.block)
        if max(len(tokens), len(theirs)) > _LONGEST_ALIGNED:
            found.append(Comparison((Difference("wording", claim.words),), sentence))
            continue
        for pair in ((tokens, theirs), (_turned(tokens), theirs), (tokens, _turned(theirs))):
            if all(pair):
                found.append(Comparison(tuple(differences(*pair, subjects)), sentence))
    best = min(found, key=lambda each: each.distance, default=Comparison((Difference("wording", claim.words),)))
    if best.differences:
        return best
    own = contents.tokens(sentence.text, sentence.block)
    return Comparison(tuple(bounds_of(sentence, claim.subject, contents)), sentence, _conversions(tokens, own))


def _turned(tokens: list[Token]) -> list[Token]:
    """With its opening phrase at the end, as "It waits by default" for "By default, it waits". Otherwise empty."""
    pauses = [at for at, token in enumerate(tokens) if token.pause]
    is_fronted = len(pauses) == 1 and tokens[pauses[0]].pause == "," and tokens[0].lower in _FRONTED
    return tokens[pauses[0] :] + tokens[: pauses[0]] if is_fronted else []


def _typed(
    best: Comparison, tokens: list[Token], sentences: list[Sentence], contents: Contents
) -> tuple[Difference, ...]:
    """Its typed differences, if the sentence is about the same thing and no other may be what the claim rests on."""
    typed = tuple(each for each in best.differences if each.kind not in _UNTYPED)
    if Difference("struck") in typed:
        return typed
    rest = [each for each in best.differences if each.kind in ("wording", "left_out")]
    if not (typed and best.nearest) or (typed[0].kind == "negation" and is_denied(best.nearest, contents)):
        return ()
    own = keys_around(best.nearest, contents)
    claimed = {token.key for token in tokens if not token.is_filler}
    # A short sentence, such as "The default is 8", has many twins on a page.
    is_copy = not rest and (len(tokens) > 2 * _FEWEST_WORDS or typed[0].kind == "negation")
    if not is_copy and any(_may_bear(each, tokens, contents) for each in sentences if each is not best.nearest):
        return ()
    if not rest:
        return typed
    changed = {token.key for each in typed for token in tokens_of(each.claimed, contents.language.code)}
    if all(each.kind == "value" for each in typed) and claimed - changed <= own and changed.isdisjoint(own):
        is_absent = any(value.text == each.claimed for value in best.missing for each in typed)
        # "Rose by $15" may be worked out from "rose from $40 to $55", so neither figure refutes it.
        units = {value.unit for each in rest for value in values_in(each.found) if value.unit}
        if is_absent and any(value.unit in units for value in best.missing):
            return ()
        return typed if is_absent else tuple(replace(each, kind="rival") for each in typed)
    left_out = tokens_of(rest[0].found, contents.language.code)
    is_shortened = len(rest) == 1 and rest[0].kind == "left_out"
    return typed if is_shortened and not any(each.is_limit or each.key in changed for each in left_out) else ()


def _may_bear(sentence: Sentence, claim: list[Token], contents: Contents) -> bool:
    """Whether it has every telling word of the claim, and denies only if the claim does."""
    denies = [
        any(each.is_negation for each in side) for side in (claim, contents.tokens(sentence.text, sentence.block))
    ]
    around = keys_around(sentence, contents, with_last=True)
    return denies[0] == denies[1] and all(token.is_filler or token.key in around for token in claim)


def _missing(claim: Claim, sentences: list[Sentence], document: Document, contents: Contents) -> Iterator[Value]:
    language, theirs = language_of(claim.words), contents.language
    # Most figures stand in the nearest sentences, which spares reading every figure of a long page.
    near = [token.value for each in sentences for token in contents.tokens(each.text, each.block) if token.value]
    near += values_in(f"{document.title}\n{document.facts}", theirs.code)
    for value in values_in(claim.words, language.code or theirs.code):
        is_small = not value.unit and value.amounts and max(map(abs, value.amounts)) <= LARGEST_COUNT
        is_spelled = value.digits not in claim.words
        if (is_small and (is_spelled or not language.may_be(theirs))) or (is_spelled and value.digits == "1"):
            continue
        if not any(map(value.may_be, near)) and not any(map(value.may_be, contents.values)):
            yield value


def _absent(claim: Claim, contents: Contents) -> Iterator[Difference]:
    """What the source lacks. Words are compared only where both are surely in one language."""
    language, theirs = language_of(claim.words), contents.language
    if not language.may_be(theirs):
        yield Difference("language")
    # Without a telling word of any language, only plain English letters on an English page are taken for English.
    elif theirs.code == (language.code or ("en" if claim.words.isascii() else None)):
        for quotation in ("".join(groups) for groups in _QUOTATION.findall(claim.words)):
            # A work's title stands in quotation marks too.
            is_spoken = len(terms(quotation)) >= _SHORTEST_QUOTATION and sum(map(str.islower, quotation.split())) > 2
            if is_spoken and not find_quote(
                quotation, [each.text for each in sorted(retrieve(quotation, contents).sentences)]
            ):
                yield Difference("quotation", quotation)
        words = telling_words(claim.words)
        known = sum(bool(contents.index.ranker.holders(search_terms(word)[0])) for word in words)
        if len(words) >= _FEWEST_WORDS and known <= _UNRELATED_SHARE * len(words):
            yield Difference("subject")


def _conversions(claim: list[Token], sentence: list[Token]) -> str:
    theirs = {token.key: token.value for token in sentence if token.value}
    pairs = ((theirs[token.key], token.value) for token in claim if token.value and token.key in theirs)
    return "; ".join(f"{source.text} = {own.text}" for source, own in pairs if source.unit != own.unit)
