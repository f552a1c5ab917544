"""The one distribution, installed as users install it."""

import ast
import json
import os
import re
import shutil
import subprocess
import sys
import tomllib
from importlib.metadata import distributions, packages_distributions
from itertools import chain

import pytest
from mcp import Client, StdioServerParameters

from scoutkit import __version__
from tests.support.clients import call_json, call_text, clean_environment
from tests.support.manuals import MANUALS
from tests.support.outside import PROJECT, held_to_pins, needs_program, pins

ROOT = tomllib.loads((PROJECT / "pyproject.toml").read_text())
MEMBERS = [
    source.parent for pattern in ROOT["tool"]["uv"]["workspace"]["members"] for source in PROJECT.glob(f"{pattern}/src")
]
DIRECT = [*ROOT["project"]["dependencies"], *chain(*ROOT["project"]["optional-dependencies"].values())]
# These come with fastmcp and httpx[socks].
BROUGHT_ALONG = {"fastmcp-slim", "socksio"}


def plain_name(requirement):
    return re.sub(r"[_.]", "-", re.match(r"[\w.-]+", requirement)[0].lower())


def test_the_root_lists_exactly_its_members_dependencies():
    wanted = [tomllib.loads((member / "pyproject.toml").read_text())["project"]["dependencies"] for member in MEMBERS]
    assert set(ROOT["project"]["dependencies"]) == {d for each in wanted for d in each if not d.startswith("scoutkit")}
    assert ROOT["project"]["version"] == __version__


def test_every_dependency_is_capped():
    assert [plain_name(each) for each in DIRECT if not re.search("<|==", each.split(";")[0])] == ["certifi"]


def test_every_package_is_pinned_with_no_address():
    versions = {pin.split(" ;")[0] for pin in pins()}
    names = set(map(plain_name, versions))
    assert set(map(plain_name, DIRECT + ROOT["dependency-groups"]["dev"])) - names == {"scoutkit"}, "Run `just pin`."
    assert {
        f"{plain_name(each.name)}=={each.version}" for each in distributions() if plain_name(each.name) in names
    } <= versions
    lock = (PROJECT / "tests" / "node" / "package-lock.json").read_text()
    assert "://" not in "".join(pins()) + lock and len(json.loads(lock)["packages"]) > 100


def test_every_import_is_declared():
    declared = set(map(plain_name, DIRECT)) | BROUGHT_ALONG
    nodes = [
        n for member in MEMBERS for path in member.glob("src/**/*.py") for n in ast.walk(ast.parse(path.read_bytes()))
    ]
    modules = {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
    modules |= {alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names}
    outside = {name.partition(".")[0] for name in modules if not name.startswith("scoutkit")} - sys.stdlib_module_names
    providers = packages_distributions()
    assert {
        name for name in outside & providers.keys() if declared.isdisjoint(map(plain_name, providers[name]))
    } == set()


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    """The working tree as a wheel and as a git repository."""
    uv, git, folder = needs_program("uv"), needs_program("git"), tmp_path_factory.mktemp("sources")
    clone = folder / "clone"
    for name in ("shared", "packages", "servers", "pins"):
        shutil.copytree(PROJECT / name, clone / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(PROJECT / name, clone)
    author = ["-c", "user.name=test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"]
    for words in ([git, "init"], [git, "add", "."], [git, *author, "commit", "-m", "x"], [uv, "build", "--wheel"]):
        subprocess.run(words, cwd=clone, check=True, capture_output=True)
    return {"wheel": str(next(clone.glob("dist/*.whl"))), "git": f"git+{clone.as_uri()}"}


@pytest.mark.parametrize("source", ["wheel", "git"])
@pytest.mark.outside
@pytest.mark.timeout(900)
async def test_uvx_runs_each_command_on_the_real_manuals(manuals, manuals_env, sources, tmp_path, source):
    for_uv = {name: value for name, value in os.environ.items() if name.startswith(("UV_", "SSL_", "XDG_"))}
    env = for_uv | clean_environment(tmp_path / "home", manuals_env) | held_to_pins(tmp_path)
    uvx = [needs_program("uvx"), "--quiet", "--python", sys.executable, "--from", sources[source]]

    def client_of(*words):
        launch = StdioServerParameters(command=uvx[0], args=[*uvx[1:], *words], env=env, cwd=tmp_path)
        return Client(launch, mode="legacy")

    topic, page = "routine vacuuming transaction ID wraparound", f"{manuals.url}/pg/routine-vacuuming.html"
    async with client_of("scoutkit-search") as client:
        assert page in (await call_json(client, "web_search", query=topic))["sources"]
    async with client_of("scoutkit-research") as client:
        report = await call_text(client, "research", topic=topic, skill="comparison", save=True)
        assert page in report and "Saved to" in report
    async with client_of("scoutkit-images", str(MANUALS["py"][1] / "_images")) as client:
        assert "Original:" in await call_text(client, "read_image", filePath="logging_flow.png")
    words = [*uvx, "scoutkit", "research", "asyncio TaskGroup cancellation"]
    finished = subprocess.run(words, env=env, cwd=tmp_path, capture_output=True, encoding="utf-8")
    assert "/py/library/asyncio-task.html" in finished.stdout, finished.stderr
