"""Crossref: the publishers' own record of a DOI, and of its retraction."""

from datetime import date
from urllib.parse import quote

from scoutkit.api.client import ApiClient
from scoutkit.config import Settings
from scoutkit.loose_json import Json, at, object_at, objects_at, text_at
from scoutkit_research.corpora.corpus import Work
from scoutkit_research.corpora.papers.service import Service, plain_words, without_tags
from scoutkit_search.query import Query

_WITHDRAWN = ("retraction", "withdrawal", "removal")
_CONCERNS = ("expression_of_concern", "partial_retraction")


class Crossref(Service):
    name = "crossref"
    gap_s, look_up_gap_s = 1.0, 0.2
    rest_s = 2  # its limits are by the second

    def __init__(self, settings: Settings, api: ApiClient) -> None:
        super().__init__(settings, api)
        self._contact = {"mailto": settings.scoutkit_contact_email} if settings.scoutkit_contact_email else {}
        if self._contact:  # Crossref allows more to those whom it can write to.
            self.gap_s, self.look_up_gap_s = self.gap_s / 3, self.look_up_gap_s / 2

    async def search(self, query: Query, today: date) -> list[Work]:
        days = {"from-pub-date": query.earliest_day(today), "until-pub-date": query.latest_day}
        params = {
            "query.bibliographic": " ".join(plain_words(query)),
            "rows": str(query.max_results),
            "filter": ",".join(f"{name}:{day}" for name, day in days.items() if day),
        }
        reply = await self.get("/works", {name: value for name, value in params.items() if value} | self._contact)
        return list(map(_work, objects_at(reply, "message", "items")))

    async def look_up(self, doi: str) -> Work | None:
        found = await self.get_if_known(f"/works/{quote(doi)}", self._contact)
        return _work(object_at(found, "message")) if found else None


def _work(found: Json) -> Work:
    parts = at(found, "issued", "date-parts", 0)
    authors = (
        " ".join(filter(None, (text_at(each, key) for key in ("given", "family", "name"))))
        for each in objects_at(found, "author")
    )
    # A correction may come before the retraction, so every update is looked at.
    updates = {text_at(update, "type").replace("-", "_") for update in objects_at(found, "updated-by")}
    return Work(
        without_tags(text_at(found, "title", 0)),
        text_at(found, "DOI").lower(),
        tuple(filter(None, authors)),
        without_tags(text_at(found, "container-title", 0)),
        "-".join(f"{part:02}" for part in parts if isinstance(part, int)) if isinstance(parts, list) else "",
        without_tags(text_at(found, "abstract")),
        text_at(found, "resource", "primary", "URL"),
        is_retracted=not updates.isdisjoint(_WITHDRAWN),
        has_concern=not updates.isdisjoint(_CONCERNS),
    )
