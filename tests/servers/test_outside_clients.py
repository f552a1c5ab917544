"""The official TypeScript clients, the conformance suite and the Inspector."""

import json
import os
import subprocess

import pytest
from PIL import Image

from tests.support.clients import clean_environment, installed
from tests.support.processes import NODE_FOLDER, node_program, serving

pytestmark = pytest.mark.outside

SERVERS = ["search", "research", "images"]
SCENARIOS = [
    "server-initialize",
    "ping",
    "tools-list",
    "logging-set-level",
    "server-sse-multiple-streams",
    "dns-rebinding-protection",
]


def typescript(command, tool, arguments, home, env, **options):
    node_program("conformance")
    job = {"command": installed(command), "env": clean_environment(home, env), "tool": tool, "arguments": arguments}
    words = ["node", NODE_FOLDER / "call.mjs", json.dumps(job | options)]
    finished = subprocess.run(words, capture_output=True, encoding="utf-8", cwd=home, timeout=600)
    assert finished.returncode == 0, finished.stderr
    seen = json.loads(finished.stdout)
    assert not seen["result"].get("isError") and "structuredContent" not in seen["result"], seen
    return seen


@pytest.fixture(scope="module")
def hub(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("hub")) as server:
        yield server


@pytest.mark.parametrize("era", ["handshake", "2026"])
def test_typescript_calls_each_server(world, tmp_path, era):
    Image.new("RGB", (64, 48), "teal").save(tmp_path / "sea.bmp")
    env = world.env("deepseek", IMAGE_ROOTS=tmp_path)
    answer = typescript(
        "scoutkit-search", "web_search", {"query": "ferry", "location": {"city": "Wuhan"}}, tmp_path, env, era=era
    )
    assert json.loads(answer["result"]["content"][0]["text"])["location"]["city"] == "Wuhan"
    report = typescript("scoutkit-research", "research", {"topic": "Lindholm ferry"}, tmp_path, env, era=era)
    assert "4 matched" in report["result"]["content"][0]["text"] and report["progress"]
    picture = typescript("scoutkit-images", "read_image", {"filePath": "sea.bmp"}, tmp_path, env, era=era)
    assert [block["type"] for block in picture["result"]["content"]] == ["text", "image"]


def test_a_job_outlasts_the_typescript_clients_timeout(world, tmp_path):
    world.openrouter.latency_s = 1.2
    env = world.env("tavily", "openrouter", SCOUTKIT_WAIT_S=1)
    seen = typescript("scoutkit-research", "research", {"topic": "Lindholm ferry"}, tmp_path, env, timeoutMs=5000)
    assert "4 matched" in seen["result"]["content"][0]["text"] and seen["calls"] > 2


@pytest.mark.skipif(not os.environ.get("SCOUTKIT_TESTS_SLOW"), reason="takes five minutes; `just test-slow` runs it")
@pytest.mark.timeout(700)
def test_a_five_minute_job_on_the_default_timeout(world, tmp_path):
    world.openrouter.latency_s = 50
    seen = typescript(
        "scoutkit-research", "research", {"topic": "Lindholm ferry"}, tmp_path, world.env("tavily", "openrouter")
    )
    assert "4 matched" in seen["result"]["content"][0]["text"] and seen["calls"] == 7


@pytest.mark.parametrize("scenario", SCENARIOS)
@pytest.mark.parametrize("server", SERVERS)
def test_conformance(hub, tmp_path, server, scenario):
    words = [node_program("conformance"), "server", "--url", f"{hub.url}/{server}/mcp", "--scenario", scenario]
    finished = subprocess.run(words, capture_output=True, text=True, cwd=tmp_path, timeout=120)
    assert finished.returncode == 0 and ", 0 failed" in finished.stdout, finished.stdout + finished.stderr


@pytest.mark.parametrize("server", SERVERS)
def test_inspector_in_strict_mode(hub, tmp_path, server):
    words = [node_program("mcp-inspector"), "--cli", f"{hub.url}/{server}/mcp", "--method", "tools/list", "--strict"]
    env = {"PATH": os.environ["PATH"], "HOME": str(tmp_path)}
    finished = subprocess.run(words, capture_output=True, text=True, cwd=tmp_path, env=env, timeout=120)
    assert finished.returncode == 0, finished.stdout + finished.stderr
    assert json.loads(finished.stdout)["tools"]
