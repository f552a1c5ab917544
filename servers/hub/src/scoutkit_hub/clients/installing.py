"""A lasting installation for a client to start, since `uvx` asks the package index again at each start."""

import os
import subprocess
import sys
from pathlib import Path

from scoutkit.config import Settings
from scoutkit.errors import ConfigError
from scoutkit_hub.clients.source import requirement


def runs_from_a_cache() -> bool:
    """uvx and `pipx run` keep their environments in a cache, which is marked so and may be emptied at any time."""
    return any((folder / "CACHEDIR.TAG").exists() for folder in Path(sys.prefix).resolve().parents)


def install(uvx: Path, source: str, extras: set[str]) -> Path:
    """Install or upgrade the copy that has these extras. Gives the folder of its commands."""
    home = Path(os.environ.get("SCOUTKIT_HOME", "").strip() or Settings().scoutkit_home).expanduser().absolute()
    folder = home / "installs" / "+".join(["scoutkit", *sorted(extras)])
    python = f"{sys.version_info.major}.{sys.version_info.minor}"
    options = ["--quiet", "--force", "--reinstall-package", "scoutkit", "--python", python]
    words = [str(uvx.with_stem("uv")), "tool", "install", *options, requirement(source, extras)]
    places = {"UV_TOOL_DIR": str(folder), "UV_TOOL_BIN_DIR": str(folder / "bin")}
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        subprocess.run(words, env=os.environ | places, capture_output=True, text=True, errors="replace", check=True)
    except (OSError, subprocess.CalledProcessError) as error:
        reason = error.strerror if isinstance(error, OSError) else " ".join(error.stderr.split())[-400:]
        raise ConfigError(f"Scoutkit could not be installed in {folder}: {reason}") from None
    return folder / "bin"
