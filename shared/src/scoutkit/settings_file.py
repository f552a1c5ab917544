"""Reads a file of NAME=value lines, and refuses one in which a setting would be lost."""

import difflib
import io
import re
import unicodedata
from collections.abc import Collection
from pathlib import Path
from typing import TYPE_CHECKING

from scoutkit.config import Settings
from scoutkit.errors import ConfigError
from scoutkit.text.files import read_text_file

if TYPE_CHECKING:
    from dotenv.parser import Binding

UNEXPANDED = re.compile(r"\$\{.*\}|\{env:.*\}")
_TOKEN = "scoutkit_token"


def read_env_file(path: Path, only: Collection[str] | None = None) -> dict[str, str]:
    """With `only`, the file is another program's too, so a bad line counts only if it names one of these settings."""
    from dotenv.parser import parse_stream

    text = read_text_file(path)
    # Lines pasted from cmd.exe or PowerShell instructions.
    text = re.sub(r"(?im)^[ \t]*(?:set[ \t]+(?=\w+=)|\$env:)", "", text)
    # In "C:\new\team" and "\\nas\pics\" the backslashes are not escapes.
    text = re.sub(
        r"""(?m)=[ \t]*(["'])((?:[A-Za-z]:|\\)\\[^"\n]*)\1""", lambda m: '="' + m[2].replace("\\", "\\\\") + '"', text
    )
    values: dict[str, str] = {}
    for binding in parse_stream(io.StringIO(text)):
        name, lines = _plain(binding.key or ""), binding.original.string
        if reason := _fault(name, binding):
            if only is None or any(word in only for word in re.findall(r"\w+", lines.lower())):
                # The line itself is not shown, since it may hold a key.
                number = binding.original.line + lines[: len(lines) - len(lines.lstrip())].count("\n")
                raise ConfigError(f"{path}, line {number}: {reason}.")
        elif name and (binding.value or name not in values):
            values[name] = binding.value or ""
    return values


def _plain(name: str) -> str:
    """Without the wide and invisible characters that come with pasting."""
    return "".join(each for each in unicodedata.normalize("NFKC", name) if unicodedata.category(each) != "Cf")


def _fault(name: str, binding: "Binding") -> str:
    value, setting = binding.value or "", name.lower()
    if binding.error or (name and (binding.value is None or not re.fullmatch(r"[\w.-]+", name))):
        return "it cannot be read. Write NAME=value, close every quote, and start a comment with #"
    if "\n" in value and setting in Settings.model_fields:
        return "its quote is not closed. Close it on the same line"
    for other in re.findall(r"(?:\n\W*|[\s;,])(\w+)[ \t]*=", value):
        if other.lower() in Settings.model_fields:
            return f"{other.upper()} is caught in its value. Close every quote, and give each setting its own line"
    # Other slips leave a default in place. These would leave a server open.
    if setting == _TOKEN and UNEXPANDED.fullmatch(value.strip()):
        return "SCOUTKIT_TOKEN is a placeholder, which is not expanded. Write the token itself"
    if setting not in Settings.model_fields and difflib.get_close_matches(setting, [_TOKEN], 1, 0.85):
        return f"{name} is not a setting. Write SCOUTKIT_TOKEN"
    return ""
