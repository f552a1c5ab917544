"""Where this Scoutkit came from, as `uvx --from` takes it. Never the name alone, which is unpublished."""

import os
import re
import shutil
from importlib.metadata import PackageNotFoundError, distribution
from importlib.util import find_spec
from pathlib import Path

from scoutkit.errors import ConfigError, InputError
from scoutkit.loose_json import parse_json, text_at
from scoutkit.paths.forms import path_forms

EXTRAS = {"browser": "playwright", "models": "safetensors", "ocr": "rapidocr", "redis": "docket"}
_GIVE_ONE = "Give --from with a git+https address, a wheel or the project's folder."


def find_uvx() -> Path | None:
    """Not resolved, since the target of a package manager's link changes with each upgrade."""
    started_by = Path(os.environ["UV"]).parent if os.environ.get("UV") else None
    places = (None, started_by, Path.home() / ".local/bin", Path.home() / ".cargo/bin")
    found = next(filter(None, (shutil.which("uvx", path=place) for place in places)), None)
    return Path(found).absolute() if found else None


def installed_extras() -> set[str]:
    return {extra for extra, module in EXTRAS.items() if find_spec(module)}


def installed_source() -> str:
    try:
        return recorded_source(distribution("scoutkit").read_text("direct_url.json") or "")
    except PackageNotFoundError:
        return recorded_source("")


def recorded_source(direct_url_json: str) -> str:
    record = parse_json(direct_url_json)
    url = text_at(record, "url")
    if not url:
        raise ConfigError(f"This installation does not record where it came from. {_GIVE_ONE}")
    if commit := text_at(record, "vcs_info", "commit_id"):
        # With a branch or a tag, uvx would ask the git host at every start.
        return f"{text_at(record, 'vcs_info', 'vcs')}+{url}@{commit}"
    return given_source(url)


def given_source(text: str) -> str:
    text = text.strip()
    if re.match(r"(git\+\w+|https?)://\S+$", text):
        return text
    for form in path_forms(text):
        is_archive = form.endswith((".whl", ".tar.gz", ".zip"))
        if os.path.isfile(form if is_archive else Path(form, "pyproject.toml")):  # noqa: PTH113 - never raises
            return str(Path(form).resolve())
    raise InputError(f"There is nothing to install from at {text[:200]!r}. {_GIVE_ONE}")


def requirement(source: str, extras: set[str]) -> str:
    if not extras:
        return source
    return f"scoutkit[{','.join(sorted(extras))}] @ {source if '://' in source else Path(source).as_uri()}"


def extras_in(words: list[str]) -> set[str]:
    """Those of a requirement, `scoutkit[ocr,redis]`, or of an installation's folder, `scoutkit+ocr+redis`."""
    named = (re.search(r"^scoutkit\[.*?\]|[/\\]scoutkit\+[\w+]+", word) for word in words)
    return {extra for found in named if found for extra in re.findall(r"\w+", found[0])} & set(EXTRAS)
