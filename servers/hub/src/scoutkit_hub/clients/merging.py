"""Puts Scoutkit's entries into the text of a client's file, and proves that nothing else in it changed."""

import copy
from collections.abc import Iterator
from typing import Any
from urllib.parse import urlsplit

from pydantic import SecretStr

from scoutkit.config import Settings
from scoutkit.errors import InputError
from scoutkit.loose_json import Json, at
from scoutkit.network import is_loopback
from scoutkit_hub.clients import jsonc, toml
from scoutkit_hub.clients.catalogue import Client
from scoutkit_hub.clients.launching import SERVERS, Launcher, variables_for

Change = tuple[tuple[str, ...], Any]

_ADDRESS_KEYS = {"url", "httpUrl", "baseUrl"}


def merge(text: str, client: Client, launcher: Launcher, token: str = "") -> tuple[str, dict[str, bool]]:
    """The new text, and the entries that name a hosted server, each with whether it was given the `token`."""
    syntax = toml if client.is_toml else jsonc
    try:
        document = syntax.parse(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"it is not valid {'TOML' if client.is_toml else 'JSON'}: {error}") from None
    if not isinstance(document, dict):
        raise InputError("it does not hold an object")
    client = client.as_used_in(document)
    changes: list[Change] = []
    hosted = {}
    for server in SERVERS:
        path = (*client.table, server)
        earlier = _object_at(document, path)
        if _ADDRESS_KEYS & earlier.keys():
            signing_in = _sign_in(path, earlier, client, token)
            hosted[server] = bool(signing_in)
            changes += signing_in
            continue
        words = launcher.words(server, _words_of(earlier))
        entry = client.entry(words, variables_for(server))
        changes += _updates(path, earlier, entry, client.command_keys(words)) if earlier else [(path, entry)]
    try:
        merged: str = syntax.edit(text, changes)
        is_faithful = syntax.parse(merged) == _applied(document, changes)
    except (ValueError, LookupError):
        is_faithful = False
    if not is_faithful:
        raise InputError("its layout cannot be edited safely")
    return merged, hosted


def _sign_in(path: tuple[str, ...], entry: Json, client: Client, token: str) -> list[Change]:
    """Only an entry for this machine gets the token, and only if it has no credentials of its own."""
    key = "http_headers" if client.is_toml else "headers"
    headers = entry.get(key, {})
    try:
        is_local = all(is_loopback(urlsplit(str(entry[name])).hostname or "") for name in _ADDRESS_KEYS & entry.keys())
    except ValueError:
        return []
    if not token or not is_local or not isinstance(headers, dict) or "bearer_token_env_var" in entry:
        return []
    if any(name.lower() == "authorization" for name in headers):
        return []
    return [((*path, key), headers | {"Authorization": f"Bearer {token}"})]


def _updates(path: tuple[str, ...], earlier: Json, entry: Json, command: Json) -> Iterator[Change]:
    """The command and the variables are ours. Everything else is the user's, and is only added where it is missing."""
    for key, value in entry.items():
        if key not in earlier or (key in command and earlier[key] != value):
            yield (*path, key), value
        elif key == "env" and isinstance(earlier[key], dict):
            for name, text in value.items():
                # A secret that the user wrote in is not replaced by a reference to the shell.
                is_secret = Settings.model_fields[name.lower()].annotation is SecretStr
                if name not in earlier[key] or (earlier[key][name] != text and not is_secret):
                    yield (*path, key, name), text
        elif key == "env_vars" and isinstance(earlier[key], list) and any(name not in earlier[key] for name in value):
            yield (*path, key), earlier[key] + [name for name in value if name not in earlier[key]]


def _object_at(document: Json, path: tuple[str, ...]) -> Json:
    for depth in range(1, len(path) + 1):
        if not isinstance(at(document, *path[:depth]), dict | None):
            raise InputError(f"its `{'.'.join(path[:depth])}` is not an object")
    return at(document, *path) or {}


def _words_of(entry: Json) -> list[str]:
    parts = [entry.get("command"), entry.get("args")]
    return [word for part in parts for word in (part if isinstance(part, list) else [part]) if isinstance(word, str)]


def _applied(document: Json, changes: list[Change]) -> Json:
    document = copy.deepcopy(document)
    for path, value in changes:
        table = document
        for name in path[:-1]:
            table[name] = table.get(name) or {}
            table = table[name]
        table[path[-1]] = value
    return document
