"""Gathering with no model: the caller's queries run side by side, and each gets its share of the pages."""

from collections.abc import Sequence

from scoutkit.cores.pool import offload
from scoutkit.text.ranking import Ranker
from scoutkit_research.gathering.gatherer import Gatherer, in_turn
from scoutkit_research.select import holds_the_words, subject_of
from scoutkit_search import Hit

_PAGES_A_QUERY = 1.5
_LINKS_A_QUERY = 2
_LINK_SHARE = 0.5  # of a query that a link's label must hold


async def read_for(question: str, queries: Sequence[str], work: Gatherer, most_pages: int) -> None:
    evidence = work.evidence
    if not queries and evidence.sources and await offload(holds_the_words, evidence.sources, subject_of(question)):
        return
    searches = list(dict.fromkeys([*queries, subject_of(question)]))
    rankings = await work.search_all(searches)
    found = work.unread(in_turn(rankings))[: max(most_pages, int(_PAGES_A_QUERY * len(queries)))]
    await work.read_all([*evidence.user_addresses.values(), *(hit.url for hit in found)])
    await work.read_all(hit.url for hit in work.unread(_linked(searches, work)))


def _linked(searches: list[str], work: Gatherer) -> list[Hit]:
    """A contents page answers nothing itself, but the pages that it lists under a query's words may."""
    links = [Hit(url, label) for url, label in work.evidence.listed.items()]
    ranker, rankings = Ranker(hit.title for hit in links), []
    for search in searches if links else ():
        scored = zip(ranker.shares(search, known_only=True), ranker.scores(search), links, strict=True)
        near = sorted(((score, hit) for share, score, hit in scored if share >= _LINK_SHARE), key=lambda each: -each[0])
        rankings.append(in_turn([[hit for _, hit in near]])[:_LINKS_A_QUERY])
    return in_turn(rankings)
