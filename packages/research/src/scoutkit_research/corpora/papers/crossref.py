"""Crossref: the publishers' own record of a DOI, and of its retraction."""

from datetime import date
from urllib.parse import quote

from scoutkit.loose_json import Json, at, object_at, objects_at, text_at
from scoutkit_research.corpora.corpus import Work
from scoutkit_research.corpora.papers.service import Service, plain_words, without_tags
from scoutkit_search.query import Query

_LOOK_UP_GAP_S = 0.2
_WITHDRAWN = ("retraction", "withdrawal", "removal")


class Crossref(Service):
    name = "crossref"
    gap_s = 1

    async def search(self, query: Query, today: date) -> list[Work]:
        days = {"from-pub-date": query.earliest_day(today), "until-pub-date": query.latest_day}
        params = {
            "query.bibliographic": " ".join(plain_words(query)),
            "rows": str(query.max_results),
            "filter": ",".join(f"{name}:{day}" for name, day in days.items() if day),
        }
        reply = await self.get("/works", {name: value for name, value in params.items() if value})
        return list(map(_work, objects_at(reply, "message", "items")))

    async def look_up(self, doi: str) -> Work | None:
        found = await self.get_if_known(f"/works/{quote(doi)}", gap_s=_LOOK_UP_GAP_S)
        return _work(object_at(found, "message")) if found else None


def _work(found: Json) -> Work:
    parts = at(found, "issued", "date-parts", 0)
    authors = (
        " ".join(filter(None, (text_at(each, key) for key in ("given", "family", "name"))))
        for each in objects_at(found, "author")
    )
    return Work(
        without_tags(text_at(found, "title", 0)),
        text_at(found, "DOI").lower(),
        tuple(filter(None, authors)),
        without_tags(text_at(found, "container-title", 0)),
        "-".join(f"{part:02}" for part in parts if isinstance(part, int)) if isinstance(parts, list) else "",
        without_tags(text_at(found, "abstract")),
        text_at(found, "resource", "primary", "URL"),
        # A correction may come before the retraction, so every update is looked at.
        is_retracted=any(text_at(update, "type") in _WITHDRAWN for update in objects_at(found, "updated-by")),
    )
