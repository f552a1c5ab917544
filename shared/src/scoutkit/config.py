"""Every setting. A field's name is its variable's name in lower case."""

import os
import re
import unicodedata
from functools import reduce
from pathlib import Path
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, Field, SecretStr
from pydantic_settings import BaseSettings, PydanticBaseSettingsSource, SettingsConfigDict

from scoutkit.secret_hiding import hide, key_patterns, password_patterns


def _lower(value: Any) -> Any:
    return unicodedata.normalize("NFKC", value).lower().rstrip(".") if isinstance(value, str) else value


def _is_one(value: Any) -> Any:
    # Other programs share names such as DEBUG, so a foreign value means "off", not an error.
    return value == "1" if isinstance(value, str) else value


def _split_list(value: Any) -> Any:
    return tuple(re.findall(r"[^\s,;]+", value.lower())) if isinstance(value, str) else value


def _split_users(value: Any) -> Any:
    # A subject is case-sensitive.
    return tuple(re.findall(r"[^\s,;，\"']+", value)) if isinstance(value, str) else value


def _split_paths(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    parts: list[str] = []
    for part in value.split(os.pathsep):
        # A comma may be part of a name, so it separates only before the start of another path.
        is_one = os.path.isdir(os.path.expanduser(part.strip().strip("\"'")))  # noqa: PTH111, PTH112 - never raise
        parts += [part] if is_one else re.split(r"""[,;，]\s*(?=["']?(?:[~/\\$%]|\.\.?[/\\]|[A-Za-z]:)|$)""", part)
    return tuple(part.strip().strip("\"'") for part in parts if part.strip())


def _expand_home(path: Path) -> Path:
    return Path(os.path.expanduser(path))  # noqa: PTH111 - pathlib's version raises on "~$name"


def _default_home() -> Path:
    from platformdirs import user_data_path

    return user_data_path("scoutkit", appauthor=False)


def _check_address(value: str) -> str:
    if not value:
        return value
    parts = urlsplit(value)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0 or " " in value:
        raise ValueError("should be an address that starts with http:// or https://")
    return value.rstrip("/")


def _check_key(value: SecretStr) -> SecretStr:
    if not re.fullmatch(r"[!-~]*", value.get_secret_value()):
        raise ValueError("holds a space or a character that no key has; copy the key again")
    return value


def _check_redis_address(value: SecretStr) -> SecretStr:
    if value and not value.get_secret_value().startswith(("redis://", "rediss://", "unix://")):
        raise ValueError("should start with redis://, rediss:// or unix://")
    return value


Address = Annotated[str, AfterValidator(_check_address)]
Key = Annotated[SecretStr, AfterValidator(_check_key)]
Folder = Annotated[Path, AfterValidator(_expand_home)]
Names = Annotated[tuple[str, ...], BeforeValidator(_split_list)]
OnIfOne = Annotated[bool, BeforeValidator(_is_one)]
Seconds = Annotated[float, Field(gt=0, allow_inf_nan=False)]
Count = Annotated[int, Field(gt=0)]
NO_KEY = SecretStr("")
_PUBLIC_ARCHIVE = "https://web.archive.org"
_PAPER_SERVICE = "Asked about papers. `SEARCH_KEYLESS=off` stops it unless set."


class Settings(BaseSettings):
    """Built from its arguments alone; `load_settings` is what reads the environment."""

    model_config = SettingsConfigDict(frozen=True, extra="forbid", validate_default=False, hide_input_in_errors=True)

    backend: Annotated[
        Literal["auto", "deepseek", "mimo", "tavily", "searxng", "brave", "exa", "serper", "bocha"],
        BeforeValidator(_lower),
    ] = Field("auto", description="Who answers searches. `auto` tries each provider that is configured, in turn.")
    search_keyless: Annotated[Literal["auto", "on", "off"], BeforeValidator(_lower)] = Field(
        "auto", description="Tavily's keyless mode, then ddgs. `auto` uses them only when no provider is configured."
    )
    search_exclude_sites: Names = Field((), description="Sites that are never used, with their subdomains.")
    search_timeout_s: Seconds = Field(300, description="Deadline of one search, over all the providers it tries.")

    deepseek_api_key: Key = Field(NO_KEY, description="DeepSeek key.")
    deepseek_base_url: Address = Field("https://api.deepseek.com", description="With or without `/v1`.")
    deepseek_model: str = Field("deepseek-flash", description="A retired id is mapped to its successor.")
    deepseek_timeout_s: Seconds = Field(180, description="Deadline of one DeepSeek call, retries included.")
    deepseek_max_output: Count = Field(8192, description="Output tokens of an answer that DeepSeek writes.")
    deepseek_max_output_fast: Count = Field(2048, description="The same, in fast mode.")

    mimo_api_key: Key = Field(NO_KEY, description="Xiaomi MiMo key.")
    mimo_base_url: Address = Field("https://api.xiaomimimo.com", description="With or without `/v1`.")
    mimo_model: str = Field("mimo-v2.6-pro", description="A retired id is mapped to its successor.")
    mimo_timeout_s: Seconds = Field(180, description="Deadline of one MiMo call, retries included.")
    mimo_max_output: Count = Field(4096, description="Output tokens of an answer from MiMo's search.")
    mimo_max_output_fast: Count = Field(2048, description="The same, in fast mode.")
    mimo_force_search: bool = Field(True, description="Make MiMo search even when it thinks it knows.")
    mimo_max_keyword: int = Field(5, ge=1, le=50, description="Keywords a search; each one is billed.")
    mimo_limit: int = Field(5, ge=1, le=50, description="Results a keyword.")

    tavily_api_key: Key = Field(NO_KEY, description="Tavily key.")
    tavily_base_url: Address = Field("https://api.tavily.com", description="Tavily's address.")
    searxng_url: Address = Field("", description="Your own SearXNG, with `json` among its formats.")
    brave_api_key: Key = Field(NO_KEY, description="Brave key.")
    brave_base_url: Address = Field("https://api.search.brave.com", description="Brave's address.")
    exa_api_key: Key = Field(NO_KEY, description="Exa key.")
    exa_base_url: Address = Field("https://api.exa.ai", description="Exa's address.")
    serper_api_key: Key = Field(NO_KEY, description="Serper key.")
    serper_base_url: Address = Field("https://google.serper.dev", description="Serper's address.")
    bocha_api_key: Key = Field(NO_KEY, description="Bocha key.")
    bocha_base_url: Address = Field("https://api.bocha.cn", description="Bocha's address.")

    openrouter_api_key: Key = Field(NO_KEY, description="OpenRouter key.")
    openrouter_base_url: Address = Field("https://openrouter.ai/api/v1", description="OpenRouter's address.")
    llm_base_url: Address = Field(
        "", description="Any model server. Unset: OpenRouter, DeepSeek or MiMo, by the key that is set."
    )
    llm_api_key: Key = Field(NO_KEY, description="The key for `LLM_BASE_URL`, if it wants one.")
    llm_api: Annotated[Literal["", "chat", "responses", "anthropic", "ollama"], BeforeValidator(_lower)] = Field(
        "", description="`chat`, `responses`, `anthropic` or `ollama`. Unset: by the address or the server's refusal."
    )
    llm_model: str = Field("", description="The research model. On OpenRouter the default is `minimax/minimax-m3`.")
    llm_fast_model: str = Field("", description="A cheaper model on that server, for gathering. Unset: `LLM_MODEL`.")
    llm_timeout_s: Seconds = Field(300, description="Deadline of one model call, retries included.")
    research_timeout_s: Seconds = Field(
        900, description="After this long, research and deep search return what they have."
    )
    research_max_tokens: Count = Field(1_000_000, description="After this many tokens, research returns what it has.")

    scoutkit_contact_email: str = Field("", description="Your address, for Crossref, which then allows more requests.")
    openalex_api_key: Key = Field(NO_KEY, description="OpenAlex key. Without one it allows about 100 searches a day.")
    openalex_base_url: Address = Field("https://api.openalex.org", description=_PAPER_SERVICE)
    arxiv_base_url: Address = Field("https://export.arxiv.org", description=_PAPER_SERVICE)
    europepmc_base_url: Address = Field("https://www.ebi.ac.uk/europepmc/webservices/rest", description=_PAPER_SERVICE)
    crossref_base_url: Address = Field("https://api.crossref.org", description=_PAPER_SERVICE)

    mcp_fetch_timeout_s: Seconds = Field(20, description="Deadline of one page download, redirects included.")
    mcp_fetch_max_chars: Count = Field(20_000, description="Default length of a `fetch_page` part.")
    mcp_fetch_allow_private: OnIfOne = Field(False, description="`1` lets pages be read from private addresses.")
    mcp_fetch_allow_hosts: Names = Field((), description="Private hosts that may be read: `host` or `host:port`.")
    mcp_fetch_allow_fake_ip: bool = Field(
        False, description="`1` lets public names resolve into the fake-IP ranges of Clash, sing-box or Surge."
    )
    scoutkit_browser: str = Field("", description="Chromium or Chrome program for the `browser` extra, if not found.")

    document_roots: Annotated[tuple[Folder, ...], BeforeValidator(_split_paths)] = Field(
        (), description="Folders of readable documents, separated by commas or as in `PATH`. `IMAGE_ROOTS` grants none."
    )
    wayback_base_url: Address = Field(
        _PUBLIC_ARCHIVE, description="The archive that is offered for a page that is gone. It may be a private host."
    )

    image_roots: Annotated[tuple[Folder, ...], BeforeValidator(_split_paths)] = Field(
        (), description="Allowed folders, separated by commas or as in `PATH`."
    )
    image_extensions: Names = Field((), description="More formats to list and read, such as `psd,jp2`.")
    image_reveal_gps: bool = Field(False, description="Let `image_info` tell where a photo was taken.")

    scoutkit_home: Folder = Field(default_factory=_default_home, description="Jobs, reports, cache and skills.")
    scoutkit_models_dir: Folder | None = Field(None, description="Where local models are kept. Unset: the hub's cache.")
    scoutkit_wait_s: float = Field(
        45, ge=0, allow_inf_nan=False, description="How long a call waits before it returns a job id."
    )
    scoutkit_cache_ttl_s: float = Field(
        900, ge=0, allow_inf_nan=False, description="How long searches and pages are reused; 0 is off."
    )
    scoutkit_max_jobs: Count = Field(50, description="Research and deep search jobs that one process runs at once.")
    scoutkit_batch_jobs: Count = Field(4, description="Topics of batches that one process runs at once.")
    scoutkit_max_queue: Count = Field(500, description="Unfinished jobs, past which new ones are refused.")
    scoutkit_allowed_hosts: Names = Field((), description="Names, besides loopback, that HTTP answers to.")
    scoutkit_rate_limit: int = Field(
        6000, ge=0, description="HTTP requests a minute from one person or address; 0 is off."
    )
    scoutkit_token: Key = Field(
        NO_KEY, description="Bearer token that guards HTTP. Unset: one is made, and kept in the home."
    )
    scoutkit_public_url: Annotated[Address, AfterValidator(lambda url: url.removesuffix("/mcp"))] = Field(
        "", description="The address at which clients reach the server."
    )
    scoutkit_oidc_issuer: Address = Field("", description="The OpenID Connect provider that people sign in through.")
    scoutkit_oidc_client_id: str = Field("", description="Scoutkit's client id at that provider.")
    scoutkit_oidc_client_secret: Key = Field(NO_KEY, description="Its client secret.")
    scoutkit_allowed_users: Annotated[tuple[str, ...], BeforeValidator(_split_users)] = Field(
        (), description="Who may sign in, with commas: verified mail addresses, `@domain`, or subjects."
    )
    scoutkit_redis_url: Annotated[SecretStr, AfterValidator(_check_redis_address)] = Field(
        NO_KEY, description="Redis for shared jobs and cache; needs the `redis` extra."
    )
    debug: OnIfOne = Field(False, description="`1` logs more.")

    http_proxy: SecretStr = Field(NO_KEY, description="Proxy for http addresses.")
    https_proxy: SecretStr = Field(NO_KEY, description="Proxy for https addresses.")
    all_proxy: SecretStr = Field(NO_KEY, description="Proxy for both.")
    no_proxy: Names = Field((), description="Hosts that are reached directly; `*` switches every proxy off.")
    ssl_cert_file: str = Field("", description="Certificates to trust, in place of the system's.")

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        return (init_settings,)

    @property
    def allowed_private_hosts(self) -> tuple[str, ...]:
        """Those that are listed, and the operator's own archive."""
        if self.wayback_base_url in ("", _PUBLIC_ARCHIVE):
            return self.mcp_fetch_allow_hosts
        archive = urlsplit(self.wayback_base_url)
        port = archive.port or (443 if archive.scheme == "https" else 80)
        return (*self.mcp_fetch_allow_hosts, f"[{archive.hostname}]:{port}")

    def redact(self, text: str) -> str:
        """Take every key and password out of a text."""
        for name, value in self:
            plain = value.get_secret_value() if isinstance(value, SecretStr) else value
            if plain and isinstance(plain, str) and name.endswith(("_url", "_proxy")):
                text = reduce(hide, password_patterns(plain), text)
            elif plain and isinstance(value, SecretStr):
                text = reduce(hide, key_patterns(name, plain), text)
        return text
