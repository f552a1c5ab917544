"""OpenAlex, arXiv, Europe PMC and Crossref on one loopback server. Each refuses what its documents say it refuses."""

import re
from collections import defaultdict
from dataclasses import dataclass
from html import escape
from urllib.parse import unquote

from tests.support.loopback import Loopback, Reply

ARXIV_NAMES = "http://arxiv.org/schemas/atom"


@dataclass(frozen=True)
class Paper:
    doi: str
    title: str
    abstract: str
    year: int = 2021
    full_text: str = ""
    arxiv: str = ""
    pmcid: str = ""
    is_retracted: bool = False  # which only Crossref knows here
    update: str = ""  # another kind of notice at Crossref
    comment: str = ""  # at arXiv
    publisher: str = ""  # its page there, which only Crossref knows


PAPERS = [
    Paper(
        "10.1000/tide.1",
        "Tidal turbines and harbour seals",
        "Harbour seals avoided tidal turbines by 140 metres.",
        full_text="Seals returned within 9 days of a shutdown. The density was 10<sup>6</sup> fish.",
        pmcid="PMC101",
    ),
    Paper(
        "10.1000/tide.2",
        "Tidal turbines cure seasickness",
        "Tidal turbines cut seasickness by 73 percent.",
        2015,
        is_retracted=True,
    ),
    Paper(
        "10.48550/arxiv.2301.00001",
        "A wake model for tidal turbines",
        "We model the wakes of tidal turbines.",
        2023,
        full_text="The wake of tidal turbines recovers after 12 diameters in every flow that we modelled.",
        arxiv="2301.00001",
    ),
]


class Catalogues(Loopback):
    """`refusing` maps a service's name to the reply that it gives to everything."""

    def __init__(self, papers=PAPERS):
        super().__init__()
        self.papers, self.refusing = papers, {}
        self.at_first = defaultdict(list)  # the replies that a service gives before it works

    def env(self):
        return {
            f"{name.upper()}_BASE_URL": f"{self.url}/{name}" for name in ("openalex", "arxiv", "europepmc", "crossref")
        }

    def asked(self, name):
        return [request for request in self.requests if request.path.startswith(f"/{name}/")]

    def handle(self, request):
        name, _, path = unquote(request.path)[1:].partition("/")
        route = getattr(self, f"_{name}", None) if name.isalpha() else None
        if self.at_first[name]:
            return self.at_first[name].pop(0)
        return self.refusing.get(name) or (route(path, request.query) if route else Reply("Not found", 404))

    def _matching(self, query):
        words = set(re.findall(r"[a-z]{4,}", query.lower()))
        return [
            each for each in self.papers if words & set(re.findall(r"\w+", f"{each.title} {each.abstract}".lower()))
        ]

    def _by_doi(self, doi):
        return next((each for each in self.papers if each.doi == doi.lower()), None)

    def _openalex(self, path, query):
        def work(paper):
            places = {}
            for at, word in enumerate(paper.abstract.split()):
                places.setdefault(word, []).append(at)
            return {
                "id": "https://openalex.org/W1",
                "doi": f"https://doi.org/{paper.doi.upper()}",
                "title": paper.title,
                "publication_date": f"{paper.year}-03-01",
                "is_retracted": False,
                "authorships": [{"author": {"display_name": name}} for name in ("Ada Berg", "Li Holm")],
                "primary_location": {
                    "landing_page_url": f"https://doi.org/{paper.doi}" if paper.publisher else f"{self.url}/landing/1",
                    "source": {"display_name": "Tides & Energy"},
                },
                "best_oa_location": None,
                "abstract_inverted_index": places,
            }

        if path.startswith("works/doi:"):
            paper = self._by_doi(path.removeprefix("works/doi:"))
            return Reply(work(paper)) if paper else Reply({"error": "Not found"}, 404)
        if query.get("filter", "").startswith("doi:"):
            return Reply({"results": [work(self._by_doi(query["filter"][4:]))]})
        if re.search(r"[?*]", query["search"]) or not 0 < int(query["per_page"]) <= 100:
            return Reply({"error": "Invalid query", "message": "Wildcards are not allowed"}, 400)
        since = re.search(r"from_publication_date:(\d{4})", query.get("filter", ""))
        return Reply(
            {
                "results": [
                    work(each) for each in self._matching(query["search"]) if not since or each.year >= int(since[1])
                ]
            }
        )

    def _arxiv(self, path, query):
        if path.startswith("html/"):
            return Reply(f"<article><p>{next(each.full_text for each in self.papers if each.arxiv)}</p></article>")
        terms = re.sub(r" AND submittedDate:\[\d{12} TO \d{12}\]", "", query.get("search_query", "all:x")).split(
            " AND "
        )
        if not all(re.fullmatch(r"all:\S+", term) for term in terms):
            return Reply("Bad query", 400)
        found = (
            self._matching(query["search_query"])
            if "search_query" in query
            else [each for each in self.papers if each.arxiv == query["id_list"]]
        )
        entries = "".join(
            f"<entry><id>http://arxiv.org/abs/{each.arxiv}v2</id><title>{escape(each.title)}</title>"
            f"<summary>{escape(each.abstract)}</summary><published>{each.year}-01-01T00:00:00Z</published>"
            f"<author><name>Ada Berg</name></author><arxiv:comment>{each.comment}</arxiv:comment>"
            f'<link title="pdf" href="{self.url}/arxiv/pdf/{each.arxiv}"/></entry>'
            for each in found
            if each.arxiv
        )
        return Reply(
            f'<feed xmlns="http://www.w3.org/2005/Atom" xmlns:arxiv="{ARXIV_NAMES}">{entries}</feed>'.encode(),
            headers={"Content-Type": "application/atom+xml"},
        )

    def _europepmc(self, path, query):
        if path.endswith("/fullTextXML"):
            text = next(each.full_text for each in self.papers if each.pmcid == path.partition("/")[0])
            return Reply(f"<article><body><sec><title>Results</title><p>{text}</p></sec></body></article>".encode())
        if (query.get("format"), query.get("resultType")) != ("json", "core"):
            return Reply(b"<responseWrapper/>")
        doi = re.fullmatch(r'DOI:"(.*)"', query["query"])
        found = filter(None, [self._by_doi(doi[1])]) if doi else self._matching(query["query"])
        results = [
            {
                "id": "1",
                "source": "MED",
                "doi": each.doi,
                "pmcid": each.pmcid,
                "title": f"{each.title}.",
                "isOpenAccess": "Y",
                "authorString": "van der Berg AJ, Holm L, The Tide Group.",
            }
            | {"abstractText": f"<h4>Results</h4>{each.abstract}", "firstPublicationDate": f"{each.year}-03-01"}
            for each in found
            if each.pmcid
        ]
        return Reply({"hitCount": len(results), "resultList": {"result": results}})

    def _crossref(self, path, query):
        if path == "works":
            return Reply(
                {
                    "status": "ok",
                    "message": {
                        "items": [{"DOI": "10.1000/untitled", "title": [], "issued": {"date-parts": [[None]]}}]
                    },
                }
            )
        paper = self._by_doi(path.removeprefix("works/"))
        if not paper or paper.arxiv:
            return Reply(b"Resource not found.", 404)
        updates = [{"type": "correction"}, {"type": "retraction"}] * paper.is_retracted + [{"type": paper.update}]
        return Reply(
            {
                "message": {
                    "DOI": paper.doi,
                    "title": [paper.title],
                    "issued": {"date-parts": [[paper.year]]},
                    "updated-by": updates,
                    "resource": {"primary": {"URL": paper.publisher}},
                }
            }
        )
