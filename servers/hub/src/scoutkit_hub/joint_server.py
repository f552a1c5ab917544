"""One server with every tool of the three, for hosts that take a single address or command."""

from collections.abc import Sequence

from scoutkit.config import Settings
from scoutkit_images_server import server as images
from scoutkit_research_server import server as research
from scoutkit_research_server.prompts import SkillPrompts
from scoutkit_search_server import server as search
from scoutkit_serving.reports import Reports
from scoutkit_serving.server import Server, new_server
from scoutkit_tools.services import Services

FOR_CHATGPT = ("search", "fetch")
_READ_ONLY_WAIT = "fetch(id=job_id) gives it too, and changes nothing."


def build_server(settings: Settings, services: Services | None = None, more_tools: Sequence[str] = ()) -> Server:
    tools = list(dict.fromkeys([*more_tools, *search.TOOLS, *research.TOOLS, *images.TOOLS]))
    told = [research.instructions(settings), *([_READ_ONLY_WAIT] * ("fetch" in tools)), images.instructions(settings)]
    server = new_server("scoutkit", " ".join(told), tools, services or Services(settings), terse=True)
    server.add_provider(Reports(server.services))
    server.add_provider(SkillPrompts(settings.scoutkit_home))
    return server
