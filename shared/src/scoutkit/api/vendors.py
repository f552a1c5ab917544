"""Where each vendor lives, how it is addressed, and which of its models still exist."""

from dataclasses import dataclass, field, replace

from pydantic import SecretStr

from scoutkit.config import Settings
from scoutkit.errors import Fault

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
class Quirk:
    """What a refusal of one vendor really means, where its status misleads or it has a cure of its own."""

    status: int
    words: str  # a pattern for the vendor's text
    fault: Fault
    advice: str = ""


@dataclass(frozen=True)
class Vendor:
    name: str
    base_url: str
    base_variable: str
    timeout_s: float
    key: SecretStr = field(default_factory=lambda: SecretStr(""))
    key_variable: str = ""
    key_header: str = ""  # in place of a bearer token
    quirks: tuple[Quirk, ...] = ()
    cost_at: tuple[str, ...] = ("usage", "cost")  # where a reply states its price in dollars
    headers: tuple[tuple[str, str], ...] = ()
    patience_s: float = 10  # a longer Retry-After is better spent on the next provider
    attempt_s: float | None = None  # for endpoints so quick that a slow attempt is a stalled one
    is_paced: bool = False  # whether a 429 makes later requests take turns
    quotable: bool = True  # whether its error text may be shown


def deepseek(settings: Settings) -> Vendor:
    root = settings.deepseek_base_url.removesuffix("/v1")
    key, timeout_s = settings.deepseek_api_key, settings.deepseek_timeout_s
    return Vendor("deepseek", root, "DEEPSEEK_BASE_URL", timeout_s, key, "DEEPSEEK_API_KEY")


def mimo(settings: Settings) -> Vendor:
    base = settings.mimo_base_url.removesuffix("/v1") + "/v1"
    key = settings.mimo_api_key
    plugin = "Switch on the Web Search plugin at https://platform.xiaomimimo.com/#/console/plugin; allow 5 minutes."
    quirks = [Quirk(400, "webSearchEnabled", "request", plugin)]
    if key.get_secret_value().startswith(("tp-", "ttp-")):
        plan = "MIMO_API_KEY is a Token Plan key: set MIMO_BASE_URL to the host in your console, or use an sk- key."
        quirks.append(Quirk(401, "", "key", plan))
    return Vendor("mimo", base, "MIMO_BASE_URL", settings.mimo_timeout_s, key, "MIMO_API_KEY", quirks=tuple(quirks))


def openrouter(settings: Settings) -> Vendor:
    return Vendor(
        "openrouter",
        settings.openrouter_base_url,
        "OPENROUTER_BASE_URL",
        settings.llm_timeout_s,
        settings.openrouter_api_key,
        "OPENROUTER_API_KEY",
        # The credit is only reserved by calls that are still running.
        quirks=(Quirk(402, "in_flight_budget_exhausted", "rate"),),
    )


def current_model(model: str, variable: str) -> tuple[str, list[str]]:
    """The id to send, with a warning if the configured one is retired. Unknown ids pass, since lists go stale."""
    successor = _SUCCESSORS.get(model.lower())
    if successor is None:
        return model, []
    return successor, [f"{variable}={model} is retired, so {successor} is used. Update or remove the variable."]


def retired_model_warnings(settings: Settings) -> list[str]:
    """The very warnings that searches give about these settings."""
    return [
        *current_model(settings.deepseek_model, "DEEPSEEK_MODEL")[1],
        *current_model(settings.mimo_model, "MIMO_MODEL")[1],
    ]


def as_plain_search(vendor: Vendor) -> Vendor:
    """Timeouts for an endpoint that runs no model and answers in seconds."""
    timeout_s = min(vendor.timeout_s, _PLAIN_SEARCH_TIMEOUT_S)
    return replace(vendor, timeout_s=timeout_s, attempt_s=timeout_s / 2, is_paced=True)
