"""arXiv: preprints, all with open full text."""

import io
import re
from datetime import date
from typing import Any

from scoutkit.api.vendors import Quirk
from scoutkit.errors import ApiError
from scoutkit_research.corpora.corpus import Work
from scoutkit_research.corpora.papers.service import Service, plain_words
from scoutkit_search.query import Query

OWN_DOI = "10.48550/arxiv."
_MOST_WORDS = 6  # every one must match
_ADDRESS = re.compile(
    r"https?://(?:www\.|export\.)?arxiv\.org/(?:abs|pdf|html)/([\w./-]+?\d)(?:v\d+)?(?:\.pdf)?/?(?:[?#].*)?"
)
# arXiv has no field for a withdrawal. The authors give their reason in the comment, or in place of the abstract.
_WITHDRAWN = re.compile(r"(?i)\bwithdraw(?:n|al|ing)?\b")
_SAYS_WITHDRAWN = re.compile(r"(?i)\W*(?:this|the) \w+ (?:has been|is|was) withdrawn")


class Arxiv(Service):
    name = "arxiv"
    gap_s = look_up_gap_s = 3
    rest_s = 600
    quirks = (Quirk(406, "", "rate"), Quirk(503, "", "rate"))

    async def search(self, query: Query, today: date) -> list[Work]:
        parts = [f"all:{word}" for word in plain_words(query)[:_MOST_WORDS]]
        if query.is_dated:
            first, last = query.earliest_day(today) or "1991-01-01", query.latest_day or today.isoformat()
            parts.append(f"submittedDate:[{first.replace('-', '')}0000 TO {last.replace('-', '')}2359]")
        return await self._works({"search_query": " AND ".join(parts), "max_results": str(query.max_results)})

    async def look_up(self, doi: str) -> Work | None:
        found = await self._works({"id_list": doi.removeprefix(OWN_DOI)}) if doi.startswith(OWN_DOI) else []
        return next(iter(found), None)

    async def _works(self, params: dict[str, str]) -> list[Work]:
        import feedparser  # type: ignore[import-untyped]

        text = (await self.get("/api/query", params, is_json=False))["text"]
        feed = feedparser.parse(io.BytesIO(text.encode()), sanitize_html=False)
        if not feed.version:
            raise ApiError("the reply is not a feed. Try again, or check ARXIV_BASE_URL.", "transient")
        if errors := [entry for entry in feed.entries if "/api/errors" in entry.get("id", "")]:
            raise ApiError(f"it refused the query: {errors[0].get('summary', '')[:200]}", "request")
        return list(map(_work, feed.entries))


def doi_at(address: str) -> str:
    """Of a paper's page or file at arXiv; otherwise ""."""
    found = _ADDRESS.fullmatch(address)
    return f"{OWN_DOI}{found[1]}".lower() if found else ""


def _work(entry: Any) -> Work:
    number = re.sub(r"v\d+$", "", entry.get("id", "").partition("/abs/")[2])
    pdf = next((link["href"] for link in entry.get("links", ()) if link.get("title") == "pdf"), "")
    return Work(
        " ".join(entry.get("title", "").split()),
        ((entry.get("arxiv_doi") or f"{OWN_DOI}{number}").split()[0]).lower(),
        tuple(author["name"] for author in entry.get("authors", ()) if author.get("name")),
        "",
        entry.get("published", "")[:10],
        " ".join(entry.get("summary", "").split()),
        entry.get("id", ""),
        (pdf.replace("/pdf/", "/html/"), pdf) if pdf else (),
        is_withdrawn=bool(
            _WITHDRAWN.search(entry.get("arxiv_comment", "")) or _SAYS_WITHDRAWN.match(entry.get("summary", ""))
        ),
    )
