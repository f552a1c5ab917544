"""What each client wants: its file, the shape of an entry, its timeout keys and how it passes variables on."""

import os
import re
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from pydantic import SecretStr

from scoutkit.config import Settings
from scoutkit.loose_json import Json, at
from scoutkit_hub.clients.links import cursor_link, vscode_link

_CALL_S = 600
_START_S = 120  # the first start downloads the dependencies


@dataclass(frozen=True)
class Client:
    title: str
    find_file: Callable[[], Path] | None
    table: tuple[str, ...] = ("mcpServers",)
    kind: str = ""
    timeouts: Json = field(default_factory=dict)
    pass_on: Callable[[Sequence[str]], Json] | None = None  # for a client that hides the environment from servers
    sees_the_shell: bool = True
    is_toml: bool = False
    has_args: bool = True
    advice: str = ""
    link: Callable[[str, Json], str] | None = None

    def command_keys(self, words: Sequence[str]) -> Json:
        return {"command": words[0], "args": list(words[1:])} if self.has_args else {"command": list(words)}

    def entry(self, words: Sequence[str], variables: Sequence[str]) -> Json:
        kind = {"type": self.kind} if self.kind else {}
        passed = self.pass_on(variables) if self.pass_on and variables else {}
        return kind | self.command_keys(words) | passed | self.timeouts

    def as_used_in(self, document: Any) -> "Client":
        """opencode 2 keeps its servers one level deeper, and takes no plain number as a timeout."""
        servers = at(document, "mcp", "servers")
        if self.table == ("mcp",) and isinstance(servers, dict) and "type" not in servers:
            return replace(self, table=("mcp", "servers"), timeouts={})
        return self


def _references(form: str) -> Callable[[Sequence[str]], Json]:
    def value(name: str) -> str:
        # An application started from the desktop may lack the shell's variables; a guard or an address would then
        # lapse unseen. So only what may hold a secret stays a reference.
        given = os.environ.get(name, "").strip()
        is_secret = Settings.model_fields[name.lower()].annotation is SecretStr or re.search(r"[@?]", given)
        return given if given and not is_secret else form.replace("NAME", name)

    return lambda names: {"env": {name: value(name) for name in names}}


def _folder(variable: str, under_home: str) -> Path:
    return Path(os.environ.get(variable, "").strip() or Path.home() / under_home)


def _desktop_settings() -> Path:
    by_platform = {
        "win32": _folder("APPDATA", "AppData/Roaming"),
        "darwin": Path.home() / "Library/Application Support",
    }
    return by_platform.get(sys.platform, _folder("XDG_CONFIG_HOME", ".config"))


def _claude_desktop_file() -> Path:
    """On Windows the packaged application reads its own copy of the file, if it has one."""
    name = "Claude/claude_desktop_config.json"
    classic = _desktop_settings() / name
    if sys.platform == "win32":
        packages = sorted(_folder("LOCALAPPDATA", "AppData/Local").glob("Packages/Claude_*"))
        packaged = [package / "LocalCache/Roaming" / name for package in packages]
        existing = [file for file in (*packaged, classic) if file.exists()]
        return existing[0] if existing else packaged[0] if len(packaged) == 1 else classic
    return classic


def _opencode_file() -> Path:
    commented = _folder("XDG_CONFIG_HOME", ".config") / "opencode/opencode.jsonc"
    return commented if os.path.lexists(commented) else commented.with_suffix(".json")


CLIENTS = {
    "claude-desktop": Client("Claude Desktop", _claude_desktop_file, sees_the_shell=False),
    "claude-code": Client(
        "Claude Code",
        lambda: _folder("CLAUDE_CONFIG_DIR", "") / ".claude.json",
        kind="stdio",
        timeouts={"timeout": _CALL_S * 1000},
    ),
    "cursor": Client(
        "Cursor",
        lambda: Path.home() / ".cursor/mcp.json",
        kind="stdio",
        pass_on=_references("${env:NAME}"),
        link=cursor_link,
    ),
    "vscode": Client(
        "VS Code", lambda: _desktop_settings() / "Code/User/mcp.json", ("servers",), kind="stdio", link=vscode_link
    ),
    "codex": Client(
        "Codex",
        lambda: _folder("CODEX_HOME", ".codex") / "config.toml",
        ("mcp_servers",),
        timeouts={"startup_timeout_sec": _START_S, "tool_timeout_sec": _CALL_S},
        pass_on=lambda names: {"env_vars": list(names)},
        is_toml=True,
    ),
    "gemini-cli": Client(
        "Gemini CLI",
        lambda: _folder("GEMINI_CLI_HOME", "") / ".gemini/settings.json",
        timeouts={"timeout": _CALL_S * 1000},
        pass_on=_references("${NAME}"),
        advice="Gemini CLI starts them only in a folder that you have told it to trust.",
    ),
    "cherry-studio": Client(
        "Cherry Studio",
        None,
        kind="stdio",
        timeouts={"timeout": _CALL_S, "longRunning": True},
        sees_the_shell=False,
        advice="Import the entries as JSON in Cherry Studio's MCP settings, one at a time in version 1.",
    ),
    "opencode": Client(
        "opencode",
        _opencode_file,
        ("mcp",),
        kind="local",
        timeouts={"timeout": _CALL_S * 1000},
        has_args=False,
        advice="opencode 2 wants them under mcp.servers, without `timeout`; --write does so if the file has that key.",
    ),
}
