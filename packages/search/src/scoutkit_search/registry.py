"""Which providers the settings ask for, and in what order."""

from importlib import import_module

from scoutkit.api.client import ApiClient
from scoutkit.config import Settings
from scoutkit.errors import ConfigError, InputError
from scoutkit_search.providers.base import Provider, Spec
from scoutkit_search.providers.ddgs import Ddgs
from scoutkit_search.providers.tavily import Tavily

# The files in `providers`, in the order in which they are asked for an answer.
_FILES = (
    "deepseek",
    "mimo",
    "tavily",
    "searxng",
    "brave",
    "exa",
    "serper",
    "bocha",
)
_SPECS: list[Spec] = [import_module(f"scoutkit_search.providers.{name}").SPEC for name in _FILES]
_RANK_FOR_HITS = {spec.name: spec.rank_for_hits for spec in _SPECS}

REQUIRED_SETTING = {spec.name: spec.variable for spec in _SPECS}
HOW_TO_GET_SEARCH = f"Set {' or '.join(', '.join(REQUIRED_SETTING.values()).rsplit(', ', 1))}"


class ProviderRegistry:
    def __init__(self, settings: Settings, api: ApiClient) -> None:
        self.all: list[Provider] = [route(settings, api) for spec in _SPECS for route in spec.routes]
        self.configured = [each for each in self.all if getattr(settings, REQUIRED_SETTING[each.name].lower())]
        wanted = settings.search_keyless == "on" or (settings.search_keyless == "auto" and not self.configured)
        self.keyless = [Tavily(settings, api, keyless=True), Ddgs(settings)] if wanted else []
        self._settings = settings

    def choose(self, *, wants_answer: bool, only: str = "") -> list[Provider]:
        """`only` names one provider and overrides `BACKEND`. Raises `ConfigError` if nobody can search."""
        if only and only not in REQUIRED_SETTING:
            raise InputError(f"There is no provider {only!r}. Use one of: {', '.join(REQUIRED_SETTING)}.")
        name = only or self._settings.backend
        chosen = [each for each in self.configured if name in ("auto", each.name)]
        if not wants_answer:
            chosen.sort(key=lambda provider: _RANK_FOR_HITS[provider.name])
        if name != "auto" and not chosen:
            other_way = "use web_search" if only else "set BACKEND=auto"
            raise ConfigError(
                f"{REQUIRED_SETTING[name]} is not set. Set it in the server's environment, or {other_way}."
            )
        if not only:
            chosen += self.keyless
        if not chosen:
            raise ConfigError(f"No search provider is configured. {HOW_TO_GET_SEARCH}, or set SEARCH_KEYLESS=auto.")
        return chosen
