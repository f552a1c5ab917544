"""Reads settings at the edge: flags, then the environment, then `--env-file`, then `./.env`."""

import logging
import os
import re
import sys
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from pydantic import SecretStr, ValidationError
from pydantic.fields import FieldInfo
from pydantic_settings import EnvSettingsSource

from scoutkit.config import Settings
from scoutkit.errors import ConfigError, InputError
from scoutkit.network import SYSTEM_EXCEPTIONS
from scoutkit.settings_file import UNEXPANDED, read_env_file

log = logging.getLogger(__name__)

# `./.env` may belong to any project the client has open, so it never sets an address, a root or a guard.
PROJECT_SETTINGS = tuple(name for name in Settings.model_fields if name.endswith(("_api_key", "_model")))
WHY_IGNORED = (
    "A provider is set up elsewhere, and a project's file is not mixed with that. "
    "Keep your own keys in one place, or add --env-file .env."
)
_NAMES_A_VENDOR = ("_api_key", "llm_base_url", "searxng_url")
_QUOTE_PAIRS = ('""', "''", "“”", "‘’")


class _Variables(EnvSettingsSource):
    """The environment's variables, or those given. Values stay text, for the fields themselves to split."""

    def __init__(self, given: Mapping[str, str] | None = None) -> None:
        super().__init__(Settings, env_ignore_empty=True)
        self._given = os.environ if given is None else given
        if given is not None:
            self.env_vars = {name.lower(): value for name, value in given.items() if value}

    def prepare_field_value(self, field_name: str, field: FieldInfo, value: Any, value_is_complex: bool) -> Any:
        # Where a name is there in both cases, as the proxies' often are, the upper one counts.
        texts = (_trim(text or "") for text in (self._given.get(field_name.upper()), value))
        return next((text for text in texts if text and not UNEXPANDED.fullmatch(text)), None)


def load_settings(env_file: Path | None = None, **overrides: Any) -> Settings:
    """Read the settings of this process. A bad value or an unreadable line raises `ConfigError`, naming it."""
    settings = read_settings(env_file, **overrides)
    warn_of_ignored_values(env_file)
    return settings


def warn_of_ignored_values(env_file: Path | None) -> None:
    found = find_values(env_file)
    if ignored := [name.upper() for name, value in _project_values().items() if found.get(name, ("",))[0] != value]:
        log.warning("Ignored in ./.env: %s. %s", ", ".join(ignored), WHY_IGNORED)


def read_settings(env_file: Path | None = None, **overrides: Any) -> Settings:
    """`load_settings` without the warning, for a program whose logging starts from the settings."""
    found = find_values(env_file)
    values: dict[str, Any] = {name: value for name, (value, _) in found.items()}
    for name, value in overrides.items():
        # A client leaves its placeholder among the arguments when no folder was chosen.
        if not isinstance(value, list) or not value:
            values[name] = value
        elif chosen := [each for each in value if not UNEXPANDED.fullmatch(str(each))]:
            values[name] = chosen
    try:
        return Settings(**values)
    except ValidationError as error:
        raise ConfigError(" ".join(_explain(fault, found) for fault in error.errors())) from None


def find_values(env_file: Path | None = None) -> dict[str, tuple[str, str]]:
    """Each setting that is given, with its value and where that came from."""
    layers = []
    if env_file is not None:
        try:
            layers.append((str(env_file), _Variables(read_env_file(env_file))()))
        except InputError as error:
            raise ConfigError(f"--env-file: {error}") from None
    layers.append(("the environment", _Variables()()))
    # Mixed with the user's own, a project's keys and models would send the user's text to the project's account.
    if not any(name.endswith(_NAMES_A_VENDOR) for _, values in layers for name in values):
        layers.insert(0, (".env", _project_values()))
    found = {name: (value, origin) for origin, values in layers for name, value in values.items()}
    return {name: (value, "the system") for name, value in _system_proxies(found).items()} | found


def is_token_in_project_file() -> bool:
    """It is not taken from there, although whoever wrote it expects the server to ask for it."""
    return bool(_project_values(["scoutkit_token"]))


def _project_values(names: Collection[str] = PROJECT_SETTINGS) -> dict[str, str]:
    try:
        values = _Variables(read_env_file(Path(".env"), only=names))()
    except InputError:
        return {}
    return {name: value for name, value in values.items() if name in names}


def _system_proxies(given: Collection[str]) -> dict[str, str]:
    """Those of the Windows registry or of macOS's network settings, unless a variable names a proxy."""
    if sys.platform not in ("win32", "darwin") or {"http_proxy", "https_proxy", "all_proxy"}.intersection(given):
        return {}
    from urllib.request import getproxies

    proxies = {f"{scheme}_proxy": url for scheme, url in getproxies().items() if scheme in ("http", "https")}
    return proxies and proxies | {"no_proxy": SYSTEM_EXCEPTIONS}


def _trim(value: str) -> str:
    value = value.strip().strip("\u200b\ufeff")
    if len(value) > 1 and value[0] + value[-1] in _QUOTE_PAIRS and value[0] not in value[1:-1]:
        return value[1:-1].strip()
    return value


def _explain(fault: Mapping[str, Any], found: Mapping[str, tuple[str, str]]) -> str:
    name = str(fault["loc"][0])
    reason = re.sub(r"^(Input|Value error,) ", "", fault["msg"]).partition(", unable to")[0]
    if name not in found:
        return f"{name.upper()} {reason}."
    value, origin = found[name]
    shown = "" if Settings.model_fields[name].annotation is SecretStr or "@" in value else f"={value[:80]}"
    return f"{name.upper()}{shown} (from {origin}) {reason}."
