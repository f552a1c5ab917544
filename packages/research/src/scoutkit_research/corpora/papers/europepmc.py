"""Europe PMC: medicine and the life sciences, PubMed included."""

from collections.abc import Iterator
from datetime import date

from lxml import etree  # type: ignore[import-untyped]

from scoutkit.errors import ApiError
from scoutkit.loose_json import Json, at, objects_at, text_at
from scoutkit_research.corpora.corpus import Work
from scoutkit_research.corpora.papers.service import Service, plain_words, without_tags
from scoutkit_search.query import Query

FULL_TEXT = "europepmc:"  # before a PMC id, in a work's `full_texts`
_MOST_INITIALS = 4


class EuropePmc(Service):
    name = "europepmc"
    gap_s = look_up_gap_s = 0.1

    async def search(self, query: Query, today: date) -> list[Work]:
        days = f" AND FIRST_PDATE:[{query.earliest_day(today) or '1800-01-01'} TO {query.latest_day or today}]"
        return await self._works(f"({' '.join(plain_words(query))}){days * query.is_dated}", query.max_results)

    async def look_up(self, doi: str) -> Work | None:
        return next((work for work in await self._works(f'DOI:"{doi}"', 1, is_look_up=True) if work.doi == doi), None)

    async def full_text(self, locator: str) -> str:
        """As Markdown, from the JATS that it keeps of open papers."""
        text = (await self.get(f"/{locator.removeprefix(FULL_TEXT)}/fullTextXML", is_json=False))["text"]
        try:
            article = etree.fromstring(text.encode(), etree.XMLParser(resolve_entities=False, encoding="utf-8"))
        except etree.XMLSyntaxError:
            raise ApiError("its full text is not XML.", "transient") from None
        parts = article.xpath("front//abstract | body | floats-group") if article.find("body") is not None else []
        return "\n\n".join(block for part in parts for block in _blocks(part, 1) if block)

    async def _works(self, query: str, count: int, *, is_look_up: bool = False) -> list[Work]:
        params = {"query": query, "format": "json", "resultType": "core", "pageSize": str(count)}
        reply = await self.get("/search", params, check=_check, is_look_up=is_look_up)
        return list(map(_work, objects_at(reply, "resultList", "result")))


def _check(reply: Json) -> None:
    if "errCode" in reply:
        raise ApiError(f"it refused the query: {text_at(reply, 'errMsg')[:200]}", "request")
    # It sometimes answers a good query with its version alone.
    if "hitCount" not in reply:
        raise ApiError("its reply is empty. Try again later.", "transient")


def _work(found: Json) -> Work:
    notices = {
        text_at(each, "type").lower() for each in objects_at(found, "commentCorrectionList", "commentCorrection")
    }
    is_retracted = "retraction in" in notices or "retracted publication" in str(at(found, "pubTypeList")).lower()
    is_open = text_at(found, "isOpenAccess") == "Y" and text_at(found, "pmcid").isalnum()
    return Work(
        without_tags(text_at(found, "title")).rstrip("."),
        text_at(found, "doi").lower(),
        tuple(map(_name, filter(None, text_at(found, "authorString").rstrip(".").split(", ")))),
        text_at(found, "journalInfo", "journal", "title"),
        text_at(found, "firstPublicationDate") or text_at(found, "pubYear"),
        without_tags(text_at(found, "abstractText")),
        f"https://europepmc.org/article/{text_at(found, 'source')}/{text_at(found, 'id')}",
        (FULL_TEXT + found["pmcid"],) if is_open else (),
        is_retracted,
        has_concern=not notices.isdisjoint(("expression of concern in", "partial retraction in")),
        other_addresses=tuple(text_at(each, "url") for each in objects_at(found, "fullTextUrlList", "fullTextUrl")),
    )


def _name(listed: str) -> str:
    """It lists "Berg AJ", in which BibTeX would take the initials for the surname."""
    surname, _, initials = listed.rpartition(" ")
    is_a_person = surname and initials.isupper() and initials.isalpha() and len(initials) <= _MOST_INITIALS
    return f"{surname}, {'. '.join(initials)}." if is_a_person else listed


def _blocks(element: etree._Element, depth: int) -> Iterator[str]:
    for child in element.iterchildren("*"):
        if child.tag == "title":
            yield f"{'#' * min(depth, 6)} {_words(child)}" if element.tag == "sec" else _words(child)
        elif child.tag == "table":
            rows = [
                [_words(cell).replace("|", "\\|") for cell in row for _ in range(_span(cell))]
                for row in child.iter("tr")
            ]
            width = max(map(len, rows), default=0)
            lines = [f"| {' | '.join(row + [''] * (width - len(row)))} |" for row in rows]
            yield "\n".join([*lines[:1], "| --- " * width + "|", *lines[1:]]) if width else ""
        elif child.tag in ("p", "label", "disp-formula", "preformat") and child.find(".//table") is None:
            yield _words(child)
        else:
            yield " ".join((child.text or "").split())
            yield from _blocks(child, depth + (child.tag == "sec"))
        yield " ".join((child.tail or "").split())


def _span(cell: etree._Element) -> int:
    span = cell.get("colspan", "1")
    return min(int(span), 50) if span.isdecimal() else 1


def _words(element: etree._Element) -> str:
    return without_tags(etree.tostring(element, encoding="unicode", with_tail=False))
