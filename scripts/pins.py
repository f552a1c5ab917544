"""Writes pins/pyproject.toml, the exact version of every package that development and CI install.

It needs only the standard library, so that it still runs when the pins and the dependencies disagree.
"""

import argparse
import json
import re
import subprocess
import tomllib
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[1]
PINS = PROJECT / "pins" / "pyproject.toml"
NODE = PROJECT / "tests" / "node"
# What builds Scoutkit, and pyvips, which is published only as source.
BUILD_TOOLS = "hatchling\neditables\nsetuptools\nwheel\ncffi\npkgconfig\n"
HEAD = """\
# Written by `just pin` and `just upgrade`. Nothing installs this project. As a member of the workspace, it holds
# every `uv run` and `uv sync` to these versions.
[project]
name = "scoutkit-pins"
version = "0"
requires-python = ">=3.11"
"""


def uv(*words: str, given: str | None = None) -> list[str]:
    finished = subprocess.run(["uv", "--quiet", *words], cwd=PROJECT, input=given, stdout=subprocess.PIPE, text=True)
    if finished.returncode:
        raise SystemExit("The pins are unchanged. To let a pinned package move, name it: `just pin NAME`.")
    return finished.stdout.splitlines()


def array(name: str, items: list[str]) -> str:
    return "".join([f"{name} = [\n", *(f"    {json.dumps(item)},\n" for item in items), "]\n"])


def pin_python(moving: list[str], *, upgrade: bool) -> None:
    before = PINS.read_text("utf-8")
    pinned = tomllib.loads(before)["project"]["dependencies"]
    kept = [] if upgrade else [pin for pin in pinned if pin.partition("==")[0] not in moving]
    PINS.write_text(HEAD + array("dependencies", kept), "utf-8")
    try:
        uv("lock", *(["--upgrade"] if upgrade else [f"--upgrade-package={name}" for name in moving]))
        pins = uv("export", "--all-extras", "--no-emit-workspace", "--no-hashes", "--no-annotate", "--no-header")
    except BaseException:
        PINS.write_text(before, "utf-8")
        raise
    PINS.write_text(HEAD + array("dependencies", pins), "utf-8")


def pin_build_tools() -> None:
    """uv reads these only from the workspace's root."""
    name, root = "build-constraint-dependencies", PROJECT / "pyproject.toml"
    pins = uv("pip", "compile", "--no-annotate", "--no-header", "--python-version", "3.11", "-", given=BUILD_TOOLS)
    root.write_text(re.sub(rf"{name} = \[[^\]]*\]\n", array(name, pins), root.read_text("utf-8")), "utf-8")


def pin_node() -> None:
    """tests/node/.npmrc keeps download addresses out of the file. Funding links go too."""
    lock = NODE / "package-lock.json"
    subprocess.run(["npm", "update", "--silent", "--package-lock-only"], cwd=NODE, check=True)
    content = json.loads(lock.read_text("utf-8"))
    for package in content["packages"].values():
        for note in ("funding", "deprecated"):
            package.pop(note, None)
    lock.write_text(json.dumps(content, indent=2) + "\n", "utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Pin new dependencies and drop unused ones. The others stay.")
    parser.add_argument("names", nargs="*", help="pinned packages that may move")
    parser.add_argument("--upgrade", action="store_true", help="move every Python and npm package to its newest")
    flags = parser.parse_args()
    pin_python([re.sub(r"[_.]", "-", name.lower()) for name in flags.names], upgrade=flags.upgrade)
    if flags.upgrade:
        pin_build_tools()
        pin_node()
