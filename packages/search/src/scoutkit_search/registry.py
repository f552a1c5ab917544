"""Which providers the settings ask for, and in what order."""

from scoutkit.api.client import ApiClient
from scoutkit.config import Settings
from scoutkit.errors import ConfigError, InputError
from scoutkit_search.providers.base import Provider
from scoutkit_search.providers.ddgs import Ddgs
from scoutkit_search.providers.deepseek import DeepSeekSearch, DeepSeekWebTool
from scoutkit_search.providers.mimo import MiMo
from scoutkit_search.providers.searxng import SearXNG
from scoutkit_search.providers.tavily import Tavily

VARIABLES = {
    "deepseek": "DEEPSEEK_API_KEY",
    "mimo": "MIMO_API_KEY",
    "tavily": "TAVILY_API_KEY",
    "searxng": "SEARXNG_URL",
}
HOW_TO_GET_SEARCH = "Set DEEPSEEK_API_KEY, MIMO_API_KEY, TAVILY_API_KEY or SEARXNG_URL"

# For hits alone, plain search goes first: MiMo bills every keyword and writes an answer nobody reads.
_ORDER_FOR_HITS = ("tavily", "deepseek", "searxng", "mimo")


class ProviderRegistry:
    def __init__(self, settings: Settings, api: ApiClient) -> None:
        self.all: list[Provider] = [
            DeepSeekWebTool(settings, api),
            DeepSeekSearch(settings, api),
            MiMo(settings, api),
            Tavily(settings, api),
            SearXNG(settings, api),
        ]
        self.configured = [each for each in self.all if getattr(settings, VARIABLES[each.name].lower())]
        wanted = settings.search_keyless == "on" or (settings.search_keyless == "auto" and not self.configured)
        self.keyless = [Tavily(settings, api, keyless=True), Ddgs(settings)] if wanted else []
        self._settings = settings

    def choose(self, *, wants_answer: bool, only: str = "") -> list[Provider]:
        """`only` names one provider and overrides `BACKEND`. Raises `ConfigError` if nobody can search."""
        if only and only not in VARIABLES:
            raise InputError(f"There is no provider {only!r}. Use one of: {', '.join(VARIABLES)}.")
        name = only or self._settings.backend
        chosen = [each for each in self.configured if name in ("auto", each.name)]
        if not wants_answer:
            chosen.sort(key=lambda provider: _ORDER_FOR_HITS.index(provider.name))
        if name != "auto" and not chosen:
            other_way = "use web_search" if only else "set BACKEND=auto"
            raise ConfigError(f"{VARIABLES[name]} is not set. Set it in the server's environment, or {other_way}.")
        if not only:
            chosen += self.keyless
        if not chosen:
            raise ConfigError(f"No search provider is configured. {HOW_TO_GET_SEARCH}, or set SEARCH_KEYLESS=auto.")
        return chosen
