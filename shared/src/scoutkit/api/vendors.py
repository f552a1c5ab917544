"""Where each vendor lives, how it is addressed, and which of its models still exist."""

from dataclasses import dataclass, field, replace

from pydantic import SecretStr

from scoutkit.config import Settings

_PLAIN_SEARCH_TIMEOUT_S = 45

_SUCCESSORS = {
    "deepseek-chat": "deepseek-flash",
    "deepseek-reasoner": "deepseek-flash",
    "deepseek-v4-flash": "deepseek-flash",
    "deepseek-v4-flash-vision-exp": "deepseek-flash",
    "mimo-v2-flash": "mimo-v2.6-flash",
    "mimo-v2-omni": "mimo-v2.6-flash",
    "mimo-v2-pro": "mimo-v2.6-pro",
    "mimo-v2.5": "mimo-v2.6-flash",
    "mimo-v2.5-pro": "mimo-v2.6-pro",
}


@dataclass(frozen=True)
class Vendor:
    name: str
    base_url: str
    base_variable: str
    timeout_s: float
    key: SecretStr = field(default_factory=lambda: SecretStr(""))
    key_variable: str = ""
    headers: tuple[tuple[str, str], ...] = ()
    patience_s: float = 10  # a longer Retry-After is better spent on the next provider
    attempt_s: float | None = None  # for endpoints so quick that a slow attempt is a stalled one
    quotable: bool = True  # whether its error text may be shown


def deepseek(settings: Settings) -> Vendor:
    root = settings.deepseek_base_url.removesuffix("/v1")
    key, timeout_s = settings.deepseek_api_key, settings.deepseek_timeout_s
    return Vendor("deepseek", root, "DEEPSEEK_BASE_URL", timeout_s, key, "DEEPSEEK_API_KEY")


def mimo(settings: Settings) -> Vendor:
    base = settings.mimo_base_url.removesuffix("/v1") + "/v1"
    return Vendor("mimo", base, "MIMO_BASE_URL", settings.mimo_timeout_s, settings.mimo_api_key, "MIMO_API_KEY")


def openrouter(settings: Settings) -> Vendor:
    return Vendor(
        "openrouter",
        settings.openrouter_base_url,
        "OPENROUTER_BASE_URL",
        settings.llm_timeout_s,
        settings.openrouter_api_key,
        "OPENROUTER_API_KEY",
    )


def current_model(model: str, variable: str) -> tuple[str, list[str]]:
    """The id to send, with a warning if the configured one is retired. Unknown ids pass, since lists go stale."""
    successor = _SUCCESSORS.get(model.lower())
    if successor is None:
        return model, []
    return successor, [f"{variable}={model} is retired, so {successor} is used. Update or remove the variable."]


def as_plain_search(vendor: Vendor) -> Vendor:
    """Timeouts for an endpoint that runs no model and answers in seconds."""
    timeout_s = min(vendor.timeout_s, _PLAIN_SEARCH_TIMEOUT_S)
    return replace(vendor, timeout_s=timeout_s, attempt_s=timeout_s / 2)
