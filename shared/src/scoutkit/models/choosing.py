"""Which server, model and dialect the settings name."""

import re
from dataclasses import replace
from urllib.parse import urlsplit

from scoutkit.api import vendors
from scoutkit.api.client import ApiClient
from scoutkit.api.vendors import Vendor, current_model
from scoutkit.config import Settings
from scoutkit.models.chat import DEFAULT_MODEL, ChatModel, Choice
from scoutkit.models.dialects import DIALECTS
from scoutkit.models.dialects.dialect import Dialect

_ENDPOINT = re.compile(rf"({'|'.join(each.path for each in DIALECTS.values())})/?(?=\?|$)")
_AZURE = re.compile(r"\.azure\.(com|us|cn)/|/openai/deployments/|[?&]api-version=")


def choose_model(settings: Settings, api: ApiClient, *, fast: bool = False) -> ChatModel | None:
    """The model that the settings name, or None. A vendor's key goes only to that vendor's address.

    With `fast` it is `LLM_FAST_MODEL` on the same server, where that is set.
    """
    known = [
        (vendors.openrouter(settings), DEFAULT_MODEL, "LLM_MODEL"),
        (vendors.deepseek(settings), settings.deepseek_model, "DEEPSEEK_MODEL"),
        (vendors.mimo(settings), settings.mimo_model, "MIMO_MODEL"),
    ]
    if base := _ENDPOINT.sub("", settings.llm_base_url):
        same = (each for each in known if _root(each[0].base_url) == _root(base))
        vendor, model, variable = next(same, None) or _other_server(base)
        if settings.llm_api_key:
            vendor = replace(vendor, key=settings.llm_api_key, key_variable="LLM_API_KEY")
    elif keyed := [each for each in known if each[0].key]:
        vendor, model, variable = keyed[0]
    else:
        return None
    fast_model = settings.llm_fast_model if fast else ""
    for name, chosen in (("LLM_MODEL", settings.llm_model), ("LLM_FAST_MODEL", fast_model)):
        # An OpenRouter id left in an old configuration means nothing to DeepSeek or MiMo.
        if chosen and not ("/" in chosen and vendor.name in ("deepseek", "mimo")):
            model, variable = chosen, name
    # No other model waits behind this one, so a long Retry-After is worth sitting out.
    vendor = replace(vendor, timeout_s=settings.llm_timeout_s, patience_s=settings.llm_timeout_s)
    return ChatModel(api, [each(vendor) for each in _dialects(settings)], _choice(settings, vendor, model, variable))


def deepseek_model(settings: Settings, api: ApiClient) -> ChatModel:
    vendor = vendors.deepseek(settings)
    choice = _choice(settings, vendor, settings.deepseek_model, "DEEPSEEK_MODEL")
    return ChatModel(api, [DIALECTS["chat"](vendor)], choice)


def _dialects(settings: Settings) -> list[type[Dialect]]:
    """The one that is set; or else the address's own, and behind it the two between which a refusal may choose."""
    if settings.llm_api:
        return [DIALECTS[settings.llm_api]]
    address, endpoint = settings.llm_base_url.lower(), _ENDPOINT.search(settings.llm_base_url)
    by_host = [each for each in DIALECTS.values() if each.known_at and re.search(each.known_at, address)]
    by_path = [each for each in DIALECTS.values() if endpoint and each.path == endpoint[1]]
    return list(dict.fromkeys([*by_host, *by_path, DIALECTS["chat"], DIALECTS["responses"]]))


def _choice(settings: Settings, vendor: Vendor, model: str, variable: str) -> Choice:
    model, warnings = current_model(model, variable) if vendor.name in ("deepseek", "mimo") else (model, [])
    if vendor.name == "deepseek":
        return Choice(model, variable, warnings, settings.deepseek_max_output, settings.deepseek_max_output_fast)
    return Choice(model, variable, warnings)


def _other_server(base: str) -> tuple[Vendor, str, str]:
    """Azure takes its key in a header of its own, and some of its addresses name the model."""
    key_header, deployment = "api-key" if _AZURE.search(base) else "", re.search(r"/openai/deployments/([^/?]+)", base)
    vendor = Vendor("llm", base, "LLM_BASE_URL", 0, key_variable="LLM_API_KEY", key_header=key_header)
    return vendor, deployment[1] if deployment else "", "LLM_MODEL"


def _root(url: str) -> tuple[str, str, str]:
    parts = urlsplit(url)
    return parts.scheme, parts.netloc.lower(), parts.path.removesuffix("/v1")
