"""Research with no model: search, read, then search again for the names that the best pages bring up."""

import asyncio
import re
from dataclasses import dataclass

from scoutkit.text.lines import one_line
from scoutkit.text.links import URL
from scoutkit.text.passages import bm25_scores
from scoutkit_research.checks.numbers import MONTHS
from scoutkit_research.checks.wording import content_terms
from scoutkit_research.evidence.sources import Source
from scoutkit_research.gathering.gatherer import Gatherer
from scoutkit_search import Hit

# Tuned on the even rows of HotpotQA and MuSiQue; `benchmarks.multihop` reports the odd ones too.
_FIRST_PAGES = 4
_TOPIC_NAMES = 2
_FOLLOW_UPS_A_ROUND = 4
_PAGES_A_FOLLOW_UP = 2
_TELLING_SENTENCES = 3
_NAMES_A_FOLLOW_UP = 10

_CAPITALISED = r"[A-ZÀ-ÖØ-ÞА-Я][\w'’-]*"
_NAME = re.compile(
    rf"{_CAPITALISED}(?: (?:(?:of the|of|the|de|von|van|for) )?{_CAPITALISED})*|(?<=[《「])[^》」]{{2,30}}"
)


@dataclass(frozen=True)
class _Lead:
    """The new names in a page's most telling sentences, and the words of the question that the page leaves open."""

    names: tuple[str, ...]
    still_open: str

    @property
    def query(self) -> str:
        return " ".join([*self.names, self.still_open]).strip()


async def explore(topic: str, work: Gatherer, most_sources: int) -> None:
    question = one_line(URL.sub("", topic), 400) or topic
    names = sorted((name for name in _names_in(question) if name != question), key=len, reverse=True)[:_TOPIC_NAMES]
    whole, *by_name = await work.search_all([question, *names])
    titled = [hit for hits in (whole, *by_name) for hit in _named_by(question, hits)[:1]]
    first = [*work.evidence.user_addresses.values(), *(hit.url for hit in (*titled, *whole[:_FIRST_PAGES]))]
    fresh = await work.read_all(list(dict.fromkeys(first))[:most_sources])
    while (
        fresh
        and (room := min(most_sources - len(work.evidence.queries), most_sources - len(work.evidence.sources))) > 0
    ):
        leads = [
            lead for lead in await asyncio.to_thread(_leads, question, fresh) if lead.query not in work.evidence.queries
        ]
        leads = leads[: min(room, _FOLLOW_UPS_A_ROUND)]
        picked: list[str] = []
        for lead, hits in zip(leads, await work.search_all([lead.query for lead in leads]), strict=True):
            unread = [hit for hit in work.unread(hits) if hit.url not in picked]
            picked += [hit.url for hit in _bridging(lead, unread)[:_PAGES_A_FOLLOW_UP]]
        fresh = await work.read_all(picked[: most_sources - len(work.evidence.sources)])
    await work.read_all(hit.url for hit in work.unread(whole)[: most_sources - len(work.evidence.sources)])


def _names_in(text: str) -> list[str]:
    names = (re.sub(r"['’]s$", "", name) for name in _NAME.findall(text))
    return [name for name in dict.fromkeys(names) if content_terms(name) and name not in MONTHS]


def _named_by(text: str, hits: list[Hit]) -> list[Hit]:
    """The hits that are about something the text names, going by their titles."""
    mentioned = set(content_terms(text))
    subjects = [content_terms(re.split(r" [-–|] | \(|,", hit.title)[0]) for hit in hits]
    return [hit for hit, subject in zip(hits, subjects, strict=True) if subject and mentioned.issuperset(subject)]


def _bridging(lead: _Lead, hits: list[Hit]) -> list[Hit]:
    """Hits about a new name, then those that join a new name to the open part of the question."""
    wanted = set(content_terms(lead.still_open))

    def joins(hit: Hit) -> bool:
        seen = set(content_terms(f"{hit.title} {hit.snippet}"))
        return not wanted.isdisjoint(seen) and any(seen.issuperset(content_terms(name)) for name in lead.names)

    return list(dict.fromkeys([*_named_by(lead.query, hits), *filter(joins, hits), *hits[:1]]))


def _leads(question: str, sources: list[Source]) -> list[_Lead]:
    leads = (_lead(question, source) for source in sources)
    return list(dict.fromkeys(lead for lead in leads if lead.names))


def _lead(question: str, source: Source) -> _Lead:
    sentences = [sentence.text for sentence in source.index.sentences if sentence.is_prose]
    ranked = sorted(zip(bm25_scores(question, sentences), sentences, strict=True), key=lambda pair: -pair[0])
    telling = "\n".join([sentence for _, sentence in ranked if sentence != source.title][:_TELLING_SENTENCES])
    known = set(content_terms(f"{question} {source.title}"))
    names = [name for name in _names_in(telling) if not known.issuperset(content_terms(name))]
    answered = set(content_terms(f"{source.title} {telling}"))
    still_open = [word for word in re.findall(r"\w+", question) if not answered.issuperset(content_terms(word))]
    return _Lead(tuple(names[:_NAMES_A_FOLLOW_UP]), " ".join(still_open))
