"""Research with no model: search, read, then search again for the names that the best pages bring up."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from scoutkit.cores.pool import offload
from scoutkit.text.language import FILLER
from scoutkit.text.lines import one_line
from scoutkit.text.links import LOCATOR
from scoutkit.text.passages import bm25_scores
from scoutkit_research.checks.numbers import MONTHS
from scoutkit_research.checks.wording import WORD, content_terms, is_code
from scoutkit_research.evidence.sources import Source
from scoutkit_research.gathering.gatherer import Gatherer
from scoutkit_research.questions import subject_of
from scoutkit_search import Hit

# Tuned on the even rows of HotpotQA and MuSiQue; `benchmarks.multihop` reports the odd ones too.
_FIRST_PAGES = 4
_TOPIC_NAMES = 2
_FOLLOW_UPS_A_ROUND = 4
_PAGES_A_FOLLOW_UP = 2
_TELLING_SENTENCES = 3
_NAMES_A_FOLLOW_UP = 4
_NAMES_TRIED_ALONE = 2
_LONGEST_NAME = 7  # words; a longer run of capitals is a list or a table
_OPEN_WORDS_A_FOLLOW_UP = 8
# A name that this many results share is the field that the question is in, and no lead.
_COMMON_NAME_HITS = 7
_ANSWERED_SHARE = 0.85

_CAPITALISED = r"[A-ZÀ-ÖØ-ÞА-Я][\w'’-]*"
_NAME = re.compile(
    rf"{_CAPITALISED}(?: (?:(?:of the|of|the|de|von|van|for) )?{_CAPITALISED})*|(?<=[《「])[^》」]{{2,30}}"
)
_CODE_NAME = re.compile(r"[A-Za-z_]\w*(?:\.[A-Za-z_]\w+)+|\w+", re.ASCII)


@dataclass(frozen=True)
class _Lead:
    """The new names in a page's most telling sentences, and the words of the question that the page leaves open."""

    names: tuple[str, ...]
    still_open: str

    @property
    def query(self) -> str:
        return " ".join([*self.names[:_NAMES_A_FOLLOW_UP], self.still_open]).strip()


async def explore(topic: str, work: Gatherer, most_sources: int) -> None:
    evidence = work.evidence
    question = subject_of(one_line(LOCATOR.sub("", topic), 400)) or topic
    known = len(evidence.sources)
    if known and await offload(_is_answered, question, evidence.sources):
        return

    def room() -> int:
        return max(0, known + most_sources - len(evidence.sources))

    [whole] = await work.search_all([question])
    by_name = await work.search_all(_named_subjects(question, whole))
    titled = [hit for hits in (whole, *by_name) for hit in _named_by(question, hits)[:1]]
    first = [*evidence.user_addresses.values(), *(hit.url for hit in (*titled, *whole[:_FIRST_PAGES]))]
    fresh = await work.read_all(list(dict.fromkeys(first))[:most_sources])
    while fresh and (searches := min(most_sources - len(evidence.queries), room())) > 0:
        leads = [
            lead
            for lead in await offload(_leads, question, fresh, evidence.sources)
            if lead.query not in evidence.queries
        ]
        leads = leads[: min(searches, _FOLLOW_UPS_A_ROUND)]
        picked: list[str] = []
        for lead, hits in zip(leads, await work.search_all([lead.query for lead in leads]), strict=True):
            unread = [hit for hit in work.unread(hits) if hit.url not in picked]
            picked += [hit.url for hit in _bridging(lead, unread)[:_PAGES_A_FOLLOW_UP]]
        fresh = await work.read_all(picked[: room()])
    # For more than one search can give, its results are followed by those of the other searches.
    await work.read_all(hit.url for hit in work.unread(evidence.leads.values())[: room()])


def _named_subjects(question: str, hits: list[Hit]) -> list[str]:
    """What the question names and the first search has not found."""
    found = [f"{hit.title} {hit.snippet}".lower() for hit in hits]
    code = [name for name in _CODE_NAME.findall(question) if "." in name or is_code(name)]
    names = [name for name in code if not any(name.lower() in text for text in found)]
    names += [name for name in _names_in(question) if name not in code and name != question]
    rare = [
        name
        for name in dict.fromkeys(names)
        if " " in name or sum(name.lower() in text for text in found) < _COMMON_NAME_HITS
    ]
    return sorted(rare, key=len, reverse=True)[:_TOPIC_NAMES]


def _names_in(text: str) -> list[str]:
    names = (
        re.sub(r"['’]s$|^(?:(?:The|In|On|At|If|Is|Are|Was|Were|Did|Does|Which|What|Who|Both) )+", "", name)
        for name in _NAME.findall(text)
    )
    return [name for name in dict.fromkeys(names) if content_terms(name) and name not in MONTHS]


def _named_by(text: str, hits: list[Hit]) -> list[Hit]:
    """The hits that are about something the text names, going by their titles."""
    mentioned = set(content_terms(text))
    subjects = [content_terms(_subject_in(hit.title)) for hit in hits]
    return [hit for hit, subject in zip(hits, subjects, strict=True) if subject and mentioned.issuperset(subject)]


def _subject_in(title: str) -> str:
    return re.split(r" [-–—|] | \(|,", title)[0]


def _bridging(lead: _Lead, hits: list[Hit]) -> list[Hit]:
    """Hits about a new name, then those that join a new name to the open part of the question."""
    wanted = set(content_terms(lead.still_open))

    def joins(hit: Hit) -> bool:
        seen = set(content_terms(f"{hit.title} {hit.snippet}"))
        return not wanted.isdisjoint(seen) and any(seen.issuperset(content_terms(name)) for name in lead.names)

    named = _named_by(" ".join([*lead.names, lead.still_open]), hits)
    return list(dict.fromkeys([*named, *filter(joins, hits), *hits[:1]]))


def _is_answered(question: str, sources: Sequence[Source]) -> bool:
    """Whether one passage has nearly all the words of the question."""
    wanted = set(content_terms(question))
    best = (passage for source in sources for passage in source.passages.ranked(question)[:1])
    return any(
        len(wanted.intersection(content_terms(f"{each.heading} {each.text}"))) >= _ANSWERED_SHARE * len(wanted)
        for each in best
    )


def _leads(question: str, fresh: list[Source], sources: list[Source]) -> list[_Lead]:
    # A long page that has every word of the question is about it, and its names lead away from it.
    wanted = set(content_terms(question))
    if any(
        len(each.text) > 5000 and len(wanted & each.index.vocabulary) >= _ANSWERED_SHARE * len(wanted)
        for each in sources
    ):
        return []
    leads = {source.number: _lead(question, source) for source in fresh}
    # A page about something that the question names is the likeliest first step, so its names are tried one by one too.
    named = [leads[each.number] for each in fresh if _is_named(each, question)]
    single = [_Lead((name,), lead.still_open) for lead in named for name in lead.names[:_NAMES_TRIED_ALONE]]
    return list(dict.fromkeys(lead for lead in (*named, *single, *leads.values()) if lead.names))


def _is_named(source: Source, question: str) -> bool:
    subject = set(content_terms(_subject_in(source.title)))
    named = set(content_terms(" ".join(_names_in(question))))
    return bool(subject) and len(subject & named) > len(subject) / 2


def _lead(question: str, source: Source) -> _Lead:
    sentences = [sentence.text for sentence in source.index.sentences if sentence.is_prose]
    ranked = sorted(zip(bm25_scores(question, sentences), sentences, strict=True), key=lambda pair: -pair[0])
    telling = [sentence for _, sentence in ranked if sentence != source.title][:_TELLING_SENTENCES]
    known, words = set(content_terms(f"{question} {_subject_in(source.title)}")), set(WORD.findall(source.index.plain))
    names = [
        name
        for sentence in telling
        for name in _names_in(sentence)
        # A word that only opens a sentence, or is written small elsewhere, or is a keyword in capitals, is no name.
        if not known.issuperset(content_terms(name))
        and len(name.split()) <= _LONGEST_NAME
        and (" " in name or not (sentence.startswith(name) or name.lower() in words))
        and not (name.isupper() and (" " in name or len(name) < 3))
    ]
    answered = set(content_terms(" ".join([source.title, *telling])))
    still_open = [
        word
        for word in WORD.findall(question)
        if word.lower() not in FILLER and not answered.issuperset(content_terms(word))
    ]
    return _Lead(tuple(dict.fromkeys(names)), " ".join(list(dict.fromkeys(still_open))[:_OPEN_WORDS_A_FOLLOW_UP]))
