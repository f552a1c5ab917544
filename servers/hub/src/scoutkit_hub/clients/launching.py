"""The command line of each server, and the variables that it should be handed."""

import os
import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from scoutkit.config import Settings
from scoutkit.errors import ConfigError
from scoutkit_hub.clients.source import extras_in, installed_extras

SERVERS = ("scoutkit-search", "scoutkit-research", "scoutkit-images")
_IMAGES = SERVERS[2]
_NOT_PASSED_ON = ("debug", "scoutkit_token", "scoutkit_allowed_hosts", "scoutkit_rate_limit")


@dataclass(frozen=True)
class Launcher:
    """`program` gives, for some extras, the folder of installed commands or the words that go before a command.

    `extras` is None unless the user chose.
    """

    program: Callable[[frozenset[str]], Path | list[str]]
    extras: set[str] | None
    roots: Sequence[Path]
    env_file: Path | None
    documents: Sequence[Path] = ()

    def words(self, server: str, earlier: Sequence[str] = ()) -> list[str]:
        """What was not given anew is taken from the `earlier` command line, so that an upgrade loses nothing."""
        own = next((earlier[place + 1 :] for place, word in enumerate(earlier) if Path(word).stem == server), ())
        earlier_env_file, rest = _take_flag("--env-file", own)
        env_file = str(self.env_file or earlier_env_file)
        if server == _IMAGES and self.roots:
            rest = [str(root) for root in self.roots]
        elif server != _IMAGES and self.documents:
            rest = _take_flag("--documents", rest)[1]
            rest += [word for folder in self.documents for word in ("--documents", str(folder))]
        return [*self._program(server, earlier), *(["--env-file", env_file] if env_file else []), *rest]

    def _program(self, server: str, earlier: Sequence[str]) -> list[str]:
        extras = installed_extras() | extras_in(list(earlier)) if self.extras is None else self.extras
        program = self.program(frozenset(extras))
        if isinstance(program, list):
            return [*program, server]
        if installed := shutil.which(server, path=program) or shutil.which(server):
            return [str(Path(installed).absolute())]
        raise ConfigError(f"{server} was not found in {program}. Install Scoutkit again, or give --from.")


def variables_for(server: str) -> list[str]:
    """Names only: every API key, and whichever other settings this shell holds."""
    keys = [name.upper() for name in Settings.model_fields if name.endswith("_api_key")]
    given = [name for name in os.environ if name.lower() in Settings.model_fields.keys() - _NOT_PASSED_ON]
    return [name for name in sorted({*keys, *given}) if name.lower().startswith("image_") == (server == _IMAGES)]


def _take_flag(flag: str, words: Sequence[str]) -> tuple[str, list[str]]:
    """The flag's last value, and the other words."""
    value, rest, remaining = "", [], iter(words)
    for word in remaining:
        if word.partition("=")[0] == flag:
            value = word.partition("=")[2] or next(remaining, "")
        else:
            rest.append(word)
    return value, rest
