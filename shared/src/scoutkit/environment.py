"""Reads settings at the edge: flags, then the environment, then `--env-file`, then `./.env`."""

import io
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import SecretStr, ValidationError

from scoutkit.config import Settings
from scoutkit.errors import ConfigError, InputError
from scoutkit.text.files import read_text_file

_UNEXPANDED = re.compile(r"\$\{.*\}|\{env:.*\}")
_QUOTE_PAIRS = ('""', "''", "“”", "‘’")


def load_settings(env_file: Path | None = None, **overrides: Any) -> Settings:
    """Read the settings of this process. A bad value raises `ConfigError`, naming its variable."""
    found = find_values(env_file)
    values: dict[str, Any] = {name: value for name, (value, _) in found.items()}
    try:
        return Settings(**values | overrides)
    except ValidationError as error:
        raise ConfigError(" ".join(_explain(fault, found) for fault in error.errors())) from None


def find_values(env_file: Path | None = None) -> dict[str, tuple[str, str]]:
    """Each setting that is given, with its value and where that came from."""
    layers = [(".env", _project_values())]
    if env_file is not None:
        try:
            layers.append((str(env_file), _settings_among(read_env_file(env_file))))
        except InputError as error:
            raise ConfigError(f"--env-file: {error}") from None
    layers.append(("the environment", _settings_among(os.environ)))
    return {name: (value, origin) for origin, values in layers for name, value in values.items()}


def _project_values() -> dict[str, str]:
    """`./.env` may belong to any project the client has open, so it never sets an address, a root or a guard."""
    try:
        values = _settings_among(read_env_file(Path(".env")))
    except InputError:
        return {}
    return {name: value for name, value in values.items() if name.endswith(("_api_key", "_model"))}


def read_env_file(path: Path) -> dict[str, str]:
    text = read_text_file(path)
    from dotenv import dotenv_values

    # Lines pasted from cmd.exe or PowerShell instructions.
    text = re.sub(r"(?im)^[ \t]*(?:set[ \t]+(?=\w+=)|\$env:)", "", text)
    # In "C:\new\team" the backslashes are not escapes.
    text = re.sub(r'(?m)=[ \t]*"([A-Za-z]:\\[^"\'\n]*)"', r"='\1'", text)
    values = dotenv_values(stream=io.StringIO(text), interpolate=False)
    return {name: value for name, value in values.items() if value is not None}


def _settings_among(variables: Mapping[str, str]) -> dict[str, str]:
    values = {}
    for variable, raw in variables.items():
        name = variable.lower()
        if name in Settings.model_fields and (variable.isupper() or name not in values):
            value = _trim(raw)
            if value and not _UNEXPANDED.fullmatch(value):
                values[name] = value
    return values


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
