"""The research server."""

from scoutkit.config import Settings
from scoutkit_research_server.prompts import SkillPrompts
from scoutkit_serving.reports import Reports
from scoutkit_serving.server import SLOW_CALLS, Server, documents_sentence, new_server
from scoutkit_tools.services import Services

TOOLS = (
    "research",
    "research_batch",
    "quick_search",
    "read_url",
    "check_citations",
    "get_result",
    "report_view",
)


def instructions(settings: Settings) -> str:
    return (
        "You plan and write; Scoutkit finds and proves. Call research with your queries, write from its passages, "
        f"check the draft with check_citations, and export it with get_result. {SLOW_CALLS}"
    ) + documents_sentence(settings, "read_url", "Search them with sources=documents. ")


def build_server(settings: Settings, services: Services | None = None) -> Server:
    server = new_server("scoutkit-research", instructions(settings), TOOLS, services or Services(settings))
    server.add_provider(Reports(server.services))
    server.add_provider(SkillPrompts(settings.scoutkit_home))
    return server
