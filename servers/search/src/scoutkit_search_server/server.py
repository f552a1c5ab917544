"""The search server's tools."""

from typing import Annotated

from fastmcp import Context
from pydantic import Field

from scoutkit.config import Settings
from scoutkit.limits import clamp
from scoutkit_search_server.fetch_page import add_fetch_page
from scoutkit_serving.server import READS_THE_WEB, Server
from scoutkit_serving.web.server import QueryText, Recency, Sites, add_get_result, new_web_server
from scoutkit_serving.web.services import WebServices
from scoutkit_serving.web.waiting import run_as_job

Location = Annotated[
    str, Field(description='Where the user is, for local results: "Wuhan, Hubei, China" or "湖北省武汉市".')
]
_MOST_MIMO_COUNT = 20


def build_server(settings: Settings, services: WebServices | None = None) -> Server:
    services = services or WebServices(settings)
    server = new_web_server("scoutkit-search", "Answers from the live web with sources, and reads pages.", services)
    tool = server.tool(annotations=READS_THE_WEB, output_schema=None)

    @tool
    async def web_search(
        context: Context, query: QueryText, location: Location = "", recency: Recency = "any", sites: Sites = ""
    ) -> str:
        """Answer a question from the live web, with sources. The usual choice."""
        arguments = {"query": query, "location": location, "recency": recency, "sites": sites, "fast": False}
        return await run_as_job(services, context, "web_search", arguments)

    @tool
    async def web_search_fast(
        context: Context, query: QueryText, location: Location = "", recency: Recency = "any", sites: Sites = ""
    ) -> str:
        """A quicker, shorter web_search from result snippets alone. For one simple fact."""
        arguments = {"query": query, "location": location, "recency": recency, "sites": sites, "fast": True}
        return await run_as_job(services, context, "web_search", arguments)

    @tool
    async def web_search_deep(
        context: Context,
        query: QueryText,
        location: Location = "",
        enrich_mimo: Annotated[bool, Field(description="Add MiMo's sources, which are strong on China.")] = False,
    ) -> str:
        """For a many-sided or disputed question: runs several searches, reads the pages and checks each cited
        sentence of its answer against them. Slower and dearer than web_search."""
        from scoutkit_search.query import Query

        arguments = {"query": Query.parse(query, location).text, "location": location, "enrich_mimo": enrich_mimo}
        return await run_as_job(services, context, "web_search_deep", arguments, "long")

    @tool
    async def mimo_search(
        context: Context,
        query: QueryText,
        location: Location = "",
        fast: Annotated[bool, Field(description="Half the keywords and results.")] = False,
        max_keyword: Annotated[
            int, Field(description=f"Keywords to search, 1-{_MOST_MIMO_COUNT}; 0 is the default.")
        ] = 0,
        limit: Annotated[int, Field(description=f"Results a keyword, 1-{_MOST_MIMO_COUNT}; 0 is the default.")] = 0,
    ) -> str:
        """web_search through Xiaomi MiMo only. For Chinese and local topics, or a second opinion."""
        counts = {"max_keyword": clamp(max_keyword, 0, _MOST_MIMO_COUNT), "limit": clamp(limit, 0, _MOST_MIMO_COUNT)}
        return await run_as_job(
            services, context, "mimo_search", {"query": query, "location": location, "fast": fast} | counts
        )

    add_fetch_page(server, services)

    @tool
    async def health(
        live: Annotated[bool, Field(description="Also run one real, billed search on each.")] = False,
    ) -> str:
        """Check which search providers are set up and whether their keys work. Spends nothing unless `live`."""
        from scoutkit_search.health import check_search
        from scoutkit_serving.web.paging import to_json

        return to_json(await check_search(services.web, live=live))

    add_get_result(server, services)
    return server
