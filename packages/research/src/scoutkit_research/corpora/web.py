"""The web, through whichever search providers are set up."""

from scoutkit.parts import Parts
from scoutkit.run import Run
from scoutkit.text.links import page_identity
from scoutkit_research.corpora.corpus import Corpus, Fetched, Work, doi_in
from scoutkit_research.corpora.papers.arxiv import doi_at
from scoutkit_research.corpora.papers.catalogues import Catalogues
from scoutkit_search import Answer, Hit
from scoutkit_search.pages import read_page
from scoutkit_search.query import Query
from scoutkit_search.searcher import Searcher, public_query


class Web:
    is_private = False
    described = "the web"

    def __init__(self, parts: Parts, searcher: Searcher, catalogues: Catalogues) -> None:
        self._parts = parts
        self._catalogues = catalogues
        self._searcher = searcher

    def check_set_up(self) -> None:
        self._searcher.providers.choose(wants_answer=False)

    async def find(self, query: Query, run: Run) -> Answer:
        _, withheld = public_query(query, self._parts.settings)
        return Answer((await self._searcher.find(query, run)).hits, warnings=withheld)

    def holds(self, lead: Hit) -> bool:
        return bool(page_identity(lead.url))

    async def read(self, lead: Hit, run: Run, *, is_users_choice: bool) -> Fetched:
        page = await read_page(self._parts.reader, lead.url, run, obey_robots=not is_users_choice)
        # A publisher's page names its paper, which may have been retracted since.
        doi = doi_in(f"doi:{page.doi}") or doi_in(page.doi) or doi_at(page.final_url)
        return Fetched(page, await self._catalogues.described(doi, Work("", doi), run) if doi else None)


def open_corpus(parts: Parts, searcher: Searcher, catalogues: Catalogues) -> Corpus:
    return Web(parts, searcher, catalogues)
