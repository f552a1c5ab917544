"""`map_site`: a site's pages, best first."""

from typing import Annotated

from pydantic import Field

from scoutkit.errors import InputError
from scoutkit.limits import MAX_RESULT_CHARS, checked_text
from scoutkit.text.lines import one_line
from scoutkit_tools.paging import to_json
from scoutkit_tools.tool import Call, Tool

_DEFAULT_PAGES, _MOST_PAGES = 30, 200


async def map_site(
    call: Call,
    url: Annotated[str, Field(description="The site, or a part of it.")],
    query: Annotated[str, Field(description="Pages about this come first.")] = "",
    limit: Annotated[int, Field(description=f"Up to {_MOST_PAGES}.")] = _DEFAULT_PAGES,
) -> str:
    """List a site's pages from its llms.txt, sitemaps and links, to choose what to read."""
    if limit < 0:
        raise InputError(f"`limit` is {limit}. Give a number from 1 to {_MOST_PAGES}.")
    query = query and checked_text("query", query)
    site, best = await call.services.parts.reader.sites.map(
        url, query, min(limit or _DEFAULT_PAGES, _MOST_PAGES), call.services.settings.mcp_fetch_timeout_s
    )
    pages = [{"url": each.url} | ({"title": one_line(each.title, 120)} if each.title else {}) for each in best]
    result = {"url": site.url, "found": len(site.entries), "found_in": dict(site.sources), "pages": pages}
    result |= {"warnings": site.notices} if site.notices else {}
    while pages and len(to_json(result)) > MAX_RESULT_CHARS:
        pages.pop()
    return to_json(result)


TOOL = Tool(map_site, "reads_the_web")
