"""OpenAlex: every field, with open copies and retractions."""

from datetime import date
from urllib.parse import quote

from scoutkit.api.vendors import Quirk
from scoutkit.errors import ApiError
from scoutkit.loose_json import Json, at, object_at, objects_at, text_at
from scoutkit_research.corpora.corpus import Work, doi_in
from scoutkit_research.corpora.papers.service import Service, plain_words, without_tags
from scoutkit_search.query import Query

_FIELDS = (
    "id,doi,title,publication_date,is_retracted,authorships,primary_location,best_oa_location,abstract_inverted_index"
)


class OpenAlex(Service):
    name = "openalex"
    gap_s = look_up_gap_s = 0.1
    quirks = (
        Quirk(429, "budget", "credit", "Its daily budget is spent; OPENALEX_API_KEY gives a larger one."),
        Quirk(403, "(?i)rate|limit|too many", "rate"),
    )

    async def search(self, query: Query, today: date) -> list[Work]:
        days = {"from_publication_date": query.earliest_day(today), "to_publication_date": query.latest_day}
        params = {
            "search": " ".join(plain_words(query)),
            "per_page": str(query.max_results),
            "select": _FIELDS,
            "filter": ",".join(f"{name}:{day}" for name, day in days.items() if day),
        }
        reply = await self.get("/works", {name: value for name, value in params.items() if value})
        return list(map(_work, objects_at(reply, "results")))

    async def look_up(self, doi: str) -> Work | None:
        try:
            found = await self.get_if_known(f"/works/doi:{quote(doi)}", {"select": _FIELDS})
        except ApiError as error:
            if error.status != 301:
                raise
            # The record was merged into another, which a filter finds by the same DOI.
            found = object_at(await self.get("/works", {"filter": f"doi:{doi}", "select": _FIELDS}), "results", 0)
        return _work(found) if found else None


def _work(found: Json) -> Work:
    words = object_at(found, "abstract_inverted_index").items()
    placed = sorted(
        (n, word) for word, places in words if isinstance(places, list) for n in places if isinstance(n, int)
    )
    return Work(
        without_tags(text_at(found, "title")),
        doi_in(text_at(found, "doi")),
        tuple(filter(None, (text_at(each, "author", "display_name") for each in objects_at(found, "authorships")))),
        text_at(found, "primary_location", "source", "display_name"),
        text_at(found, "publication_date"),
        " ".join(word for _, word in placed),
        text_at(found, "primary_location", "landing_page_url") or text_at(found, "id"),
        tuple(filter(None, [text_at(found, "best_oa_location", "pdf_url")])),
        at(found, "is_retracted") is True,
    )
