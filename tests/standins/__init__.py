"""Loopback stand-ins for the hosted APIs. They refuse what each vendor documents refusing, and fail when told to."""

from contextlib import ExitStack

from tests.standins.deepseek import DeepSeek
from tests.standins.mimo import MiMo
from tests.standins.model import Scholar
from tests.standins.openrouter import OpenRouter
from tests.standins.plain_search import Bocha, Brave, Exa, Serper
from tests.standins.tavily import Tavily
from tests.support.library import FERRY_PAGES, Library

_VENDORS = (DeepSeek, MiMo, Tavily, OpenRouter, Brave, Exa, Serper, Bocha)


class World(ExitStack):
    """A small web, every vendor over it, and one scripted model behind them all."""

    def __init__(self, documents=FERRY_PAGES, *, library=None, model=None):
        """`library` is one that is already being served, such as the manuals."""
        super().__init__()
        self.model = model or Scholar()
        self.library = library or self.enter_context(Library(documents))
        self.vendors = [self.enter_context(kind(self.library, self.model)) for kind in _VENDORS]
        for vendor in self.vendors:
            setattr(self, vendor.name, vendor)

    def env(self, *keyed, **more):
        """Every address points here; only the vendors named in `keyed` get their key."""
        env = {"MCP_FETCH_ALLOW_HOSTS": self.library.host, "SEARCH_KEYLESS": "off"}
        for vendor in self.vendors:
            env[f"{vendor.name.upper()}_BASE_URL"] = vendor.url + vendor.base_path
            if vendor.name in keyed:
                env[f"{vendor.name.upper()}_API_KEY"] = vendor.key
        return env | more

    @property
    def paid_calls(self):
        sent = (request for vendor in self.vendors for request in vendor.requests)
        return [request for request in sent if request.method == "POST" or "q" in request.query]

    def set_latency(self, seconds):
        for server in (self.library, *self.vendors):
            server.latency_s = seconds
