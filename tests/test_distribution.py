"""The Claude Desktop bundles, the Claude Code plugin with its skill, and the workflow."""

import json
import os
import re
import subprocess
import sys

import pytest
from mcp import Client, StdioServerParameters
from PIL import Image

from scoutkit import __version__
from scripts import bundles
from tests.support.clients import call_json, call_text, clean_environment, connect, installed
from tests.support.outside import PROJECT, build_pins, needs_program, pins
from tests.support.processes import node_program

SKILL = PROJECT / "skills" / "research-and-check"
PLUGIN = json.loads((PROJECT / ".claude-plugin" / "plugin.json").read_text())


def passes(*words):
    finished = subprocess.run(words, capture_output=True, text=True)
    assert finished.returncode == 0, finished.stdout + finished.stderr
    return True


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    needs_program("uv")
    return dict(zip(bundles.SUMMARIES, bundles.build(tmp_path_factory.mktemp("dist")), strict=True))


@pytest.mark.outside
@pytest.mark.timeout(900)
@pytest.mark.parametrize("server", bundles.SUMMARIES)
async def test_a_bundle_is_valid_and_starts_as_its_manifest_says(world, built, tmp_path, server):
    mcpb, folder = node_program("mcpb"), tmp_path / "un packed"
    assert passes(mcpb, "unpack", built[server], folder) and passes(mcpb, "validate", folder / "manifest.json")
    with (folder / "pyproject.toml").open("a") as project:
        project.write(f"\n[tool.uv]\nconstraint-dependencies = {json.dumps(pins())}\n")
        project.write(f"build-constraint-dependencies = {json.dumps(build_pins())}\n")
    Image.new("RGB", (64, 48), "teal").save(tmp_path / "sea.png")
    # As in the application, an option that the user left empty stays a placeholder.
    filled = {"__dirname": folder, "user_config.folders": tmp_path, "user_config.brave_api_key": world.brave.key}

    def fill(text):
        return re.sub(r"\$\{(.*?)\}", lambda found: str(filled.get(found[1], found[0])), text)

    config = json.loads((folder / "manifest.json").read_text())["server"]["mcp_config"]
    for_uv = {name: value for name, value in os.environ.items() if name.startswith(("UV_", "SSL_", "XDG_"))}
    env = for_uv | clean_environment(tmp_path / "home", world.env(UV_PYTHON=sys.executable))
    env |= {name: fill(value) for name, value in config["env"].items()}
    launch = StdioServerParameters(command=config["command"], args=list(map(fill, config["args"])), env=env)
    async with Client(launch, mode="legacy") as client:
        if server == "search":
            assert (await call_json(client, "web_search", query="ferry"))["backend"] == "brave"
        elif server == "research":
            assert "Ferry fares" in await call_text(client, "quick_search", query="ferry")
        else:
            assert "64x48" in await call_text(client, "read_image", filePath="sea.png")


def test_the_skill_and_the_workflow_are_valid():
    assert passes(installed("agentskills"), "validate", SKILL)
    workflow = PROJECT / ".github" / "workflows" / "tests.yml"
    assert passes(installed("check-jsonschema"), "--builtin-schema", "vendor.github-workflows", workflow)


async def test_the_plugin_and_its_skill_name_what_exists():
    known = {"supported", "matched", "doubtful", "unsupported", "unreachable", "unchecked"}
    for name, entry in PLUGIN["mcpServers"].items():
        assert f"scoutkit-{name}" in entry["args"]
        async with connect(f"scoutkit-{name}") as client:
            for tool in (await client.list_tools()).tools:
                known |= {tool.name, *tool.input_schema["properties"]}
    assert set(re.findall(r"`(\w+)`", (SKILL / "SKILL.md").read_text("utf-8"))) - known == set()
    assert PLUGIN["version"] == __version__
