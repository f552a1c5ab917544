"""Where each setting came from, and which lines of the settings files have no effect."""

import difflib
import re
from collections.abc import Iterator
from pathlib import Path

from pydantic import SecretStr

from scoutkit.config import Settings
from scoutkit.environment import PROJECT_SETTINGS, WHY_IGNORED, find_values
from scoutkit.errors import InputError
from scoutkit.settings_file import read_env_file
from scoutkit_hub.checkup.finding import Finding

Found = dict[str, tuple[str, str]]

_PROJECT_FILE = Path(".env")
_NEAR_ENOUGH = 0.88


def check_origins(env_file: Path | None) -> list[Finding]:
    found = find_values(env_file)
    findings = [
        Finding("ok", f"{name.upper()}{_shown(name, value)} (from {origin})")
        for name, (value, origin) in sorted(found.items())
    ]
    if env_file:
        findings += _idle_lines(env_file, found)
    if not env_file or Path(env_file).absolute() != _PROJECT_FILE.absolute():
        findings += _idle_lines(_PROJECT_FILE, found, is_project_file=True)
    return findings or [Finding("ok", "Every setting has its default.")]


def _shown(name: str, value: str) -> str:
    if Settings.model_fields[name].annotation is SecretStr:
        return " is set"
    return "=" + re.sub(r"(?<=://).*(?=@)|(?<=\?).+", "[hidden]", value)


def _idle_lines(path: Path, found: Found, *, is_project_file: bool = False) -> Iterator[Finding]:
    try:
        lines = read_env_file(path, PROJECT_SETTINGS if is_project_file else None)
    except InputError as error:
        if path.is_file():  # a folder of that name is usually a virtual environment
            yield Finding("warning", str(error))
        return
    for variable, value in lines.items():
        name = variable.lower()
        if name not in Settings.model_fields:
            if near := difflib.get_close_matches(name, Settings.model_fields, 1, _NEAR_ENOUGH):
                yield Finding("warning", f"{variable} in {path} is not a setting. Did you mean {near[0].upper()}?")
        elif not value.strip():
            continue
        elif name in found:
            if found[name][1] != str(path) and found[name][0] != value.strip():
                yield Finding("off", f"{variable} in {path} is overridden by {found[name][1]}.")
        elif is_project_file and name in PROJECT_SETTINGS and "${" not in value:
            yield Finding("warning", f"{variable} in .env is ignored. {WHY_IGNORED}")
        elif is_project_file and "${" not in value:
            yield Finding(
                "warning",
                f"{variable} in .env is ignored: that file gives only API keys and model names. "
                "Set it in the environment, or pass --env-file .env to the servers.",
            )
        else:
            yield Finding("warning", f"{variable} in {path} is a placeholder, which is not expanded. Write the value.")
