"""The web, through whichever search providers are set up."""

from scoutkit.parts import Parts
from scoutkit.run import Run
from scoutkit.text.links import page_identity
from scoutkit_research.corpora.corpus import Corpus, Fetched
from scoutkit_search import Answer, Hit
from scoutkit_search.pages import read_page
from scoutkit_search.query import Query
from scoutkit_search.searcher import Searcher, public_query


class Web:
    is_private = False
    described = "the web"

    def __init__(self, parts: Parts, searcher: Searcher) -> None:
        self._parts = parts
        self._searcher = searcher

    def check_set_up(self) -> None:
        self._searcher.providers.choose(wants_answer=False)

    async def find(self, query: Query, run: Run) -> Answer:
        _, withheld = public_query(query, self._parts.settings)
        return Answer((await self._searcher.find(query, run)).hits, warnings=withheld)

    def holds(self, lead: Hit) -> bool:
        return bool(page_identity(lead.url))

    async def read(self, lead: Hit, run: Run, *, is_users_choice: bool) -> Fetched:
        return Fetched(await read_page(self._parts.reader, lead.url, run, obey_robots=not is_users_choice))


def open_corpus(parts: Parts, searcher: Searcher) -> Corpus:
    return Web(parts, searcher)
