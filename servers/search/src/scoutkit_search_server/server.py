"""The search server."""

from scoutkit.config import Settings
from scoutkit_serving.reports import Reports
from scoutkit_serving.server import SLOW_CALLS, Server, documents_sentence, new_server
from scoutkit_tools.services import Services

TOOLS = (
    "web_search",
    "web_search_fast",
    "web_search_deep",
    "mimo_search",
    "fetch_page",
    "map_site",
    "health",
    "get_result",
    "report_view",
)


def build_server(settings: Settings, services: Services | None = None) -> Server:
    instructions = f"Answers from the live web with sources, and reads pages. {SLOW_CALLS}" + documents_sentence(
        settings, "fetch_page"
    )
    server = new_server("scoutkit-search", instructions, TOOLS, services or Services(settings))
    server.add_provider(Reports(server.services))
    return server
