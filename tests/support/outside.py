"""Programs and data from outside the project, and what happens when they are absent."""

import importlib.util
import os
import shutil
import tomllib
from pathlib import Path

import pytest

PROJECT = Path(__file__).resolve().parents[2]
SHARED_DATA = PROJECT.parent / "shared" / "data"
IN_CI = bool(os.environ.get("SCOUTKIT_TESTS_NEED_PROGRAMS"))  # set by .ci/run


def missing(reason):
    """Skip, except under .ci/run, which installs every program."""
    if IN_CI:
        pytest.fail(reason)
    pytest.skip(reason)


def needs_program(*names):
    """The path of the first of these programs that is on PATH."""
    return next(filter(None, map(shutil.which, names)), None) or missing(f"{names[0]} is not installed")


def needs_module(name, extra):
    if importlib.util.find_spec(name) is None:
        missing(f"the `{extra}` extra is not installed")


def shared_data(*parts):
    path = SHARED_DATA.joinpath(*parts)
    if not path.exists():
        pytest.skip(f"the public test data ../shared/data/{'/'.join(parts)} is not beside the project")
    return path


def pins():
    return tomllib.loads((PROJECT / "pins" / "pyproject.toml").read_text())["project"]["dependencies"]


def build_pins():
    return tomllib.loads((PROJECT / "pyproject.toml").read_text())["tool"]["uv"]["build-constraint-dependencies"]


def held_to_pins(folder):
    """Variables for uvx and `uv tool`, which ignore the workspace and so its pins."""
    files = {"UV_CONSTRAINT": pins(), "UV_BUILD_CONSTRAINT": build_pins()}
    for name, versions in files.items():
        (folder / name).write_text("\n".join(versions))
    return {name: str(folder / name) for name in files}
