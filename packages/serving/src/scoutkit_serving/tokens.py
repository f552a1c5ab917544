"""The token that a server makes for itself when none is set. It is kept in the home, where only its user can read."""

import re
import secrets
from contextlib import suppress
from pathlib import Path

from pydantic import SecretStr

from scoutkit.config import Settings
from scoutkit.environment import is_token_in_project_file
from scoutkit.errors import ConfigError, InputError
from scoutkit.network import is_loopback
from scoutkit.paths.private import FILE_MODE, make_folder, write_whole
from scoutkit.paths.trouble import write_trouble
from scoutkit.text.files import read_text_file


def token_file(settings: Settings) -> Path:
    """Its name is a hidden one, so no tool reads it even if the home lies in an allowed folder."""
    return settings.scoutkit_home / ".token"


def stored_token(settings: Settings) -> str:
    """Empty if there is none, or if the file holds no token."""
    with suppress(InputError):
        if re.fullmatch(r"[!-~]+", token := read_text_file(token_file(settings)).strip()):
            return token
    return ""


def with_token(settings: Settings, host: str, *, no_token: bool) -> Settings:
    """The settings of an HTTP server on `host`."""
    if no_token and not is_loopback(host):
        raise ConfigError(f"--host {host} is open to other machines. Leave out --no-token, or use 127.0.0.1.")
    if not no_token and settings.scoutkit_token:
        return settings
    if not no_token and is_token_in_project_file():
        raise ConfigError("SCOUTKIT_TOKEN is not taken from ./.env. Add --env-file .env to use it.")
    return settings.model_copy(update={"scoutkit_token": SecretStr("" if no_token else _kept_token(settings))})


def _kept_token(settings: Settings) -> str:
    from filelock import FileLock

    path = token_file(settings)
    try:
        if not stored_token(settings):
            make_folder(path.parent)
            # Servers that start together must agree on one token.
            with FileLock(path.with_suffix(".lock"), timeout=10, mode=FILE_MODE):
                if not stored_token(settings):
                    write_whole(path, f"{secrets.token_urlsafe(32)}\n".encode())
        if path.stat().st_mode & 0o077:
            path.chmod(FILE_MODE)
    except OSError as error:
        raise ConfigError(f"{path} {write_trouble(error)} Or set SCOUTKIT_TOKEN.") from None
    return stored_token(settings)
