import json
import shlex
import sys

import pytest
from PIL import Image

from tests.support.loopback import free_port
from tests.support.processes import run_here, serving

FOREIGN_SERVER = """
from fastmcp import FastMCP
server = FastMCP("foreign")
server.tool(lambda text: f"\\x1b[2J{text!r}", name="untyped")
@server.tool
def typed(text: str, numbers: list[int]) -> str:
    return f"{text!r} {sum(numbers)}"
server.run(show_banner=False)
"""


def call(*words, folder, env=None):
    return run_here("call", *words, folder=folder, env=env)


def test_any_servers_tools_are_listed_and_called_with_typed_values(tmp_path):
    (tmp_path / "foreign.py").write_text(FOREIGN_SERVER)
    server, env = shlex.join([sys.executable, "foreign.py"]), {"FASTMCP_CHECK_FOR_UPDATES": "off"}
    assert "typed text numbers" in call(server, folder=tmp_path, env=env).stdout
    assert call(server, "typed", "text=007", "numbers=[1,2]", folder=tmp_path, env=env).stdout == "'007' 3\n"
    assert call(server, "untyped", '{"text": 1}', folder=tmp_path, env=env).stdout == "[2J1\n"


@pytest.mark.parametrize("format", ["markdown", "json"])
def test_a_job_is_followed_and_its_pages_joined(world, tmp_path, format):
    world.openrouter.latency_s = 0.2
    world.model.write = lambda _: "Its first boat burned coal [1].\n\n" + ("Calm water, " * 70 + "no wind.\n\n") * 100
    (tmp_path / "args.json").write_bytes(json.dumps({"topic": "Lindholm ferry"}).encode("utf-16"))
    (tmp_path / "keys.env").write_text("\n".join(f"{k}={v}" for k, v in world.env("tavily", "openrouter").items()))
    words = ["research", "@args.json", f"format={format}", "--env-file", "keys.env", "-e", "SCOUTKIT_WAIT_S=0.2"]
    finished = call("scoutkit-research", *words, folder=tmp_path)
    report = json.loads(finished.stdout)["report"] if format == "json" else finished.stdout
    assert report.count("Calm water,") == 7000 and "get_result" not in finished.stdout
    assert "Writing" in finished.stderr


def test_by_url_with_a_token_and_an_image(tmp_path):
    Image.new("RGB", (64, 48), "teal").save(tmp_path / "sea.png")
    with serving(tmp_path, tmp_path, env={"SCOUTKIT_TOKEN": "team-token"}) as server:
        words = [f"{server.url}/images/mcp", "read_image", "filePath=sea.png", "--save-images", "out"]
        assert "HTTP 401. Give its token with --token." in call(*words, folder=tmp_path).stderr
        assert call(*words, "--token", "team-token", folder=tmp_path).returncode == 0
    assert Image.open(next((tmp_path / "out").iterdir())).size == (64, 48)


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        (["scoutkit-search", "web_search", "query=tides"], 1, "DEEPSEEK_API_KEY"),
        (["scoutkit-search", "health", "-e", "BACKEND=bing"], 2, "BACKEND=bing"),
        (["scoutkit-search", "health", "{broken"], 2, "not a JSON object"),
        (["scoutkit-search", "health", "--timeout", "0.05"], 2, "Raise --timeout"),
        (["no-such-command", "health"], 2, "There is no command"),
        (["http://127.0.0.1:PORT/mcp"], 2, "running MCP server"),
    ],
)
def test_failures_are_plain_words(tmp_path, words, status, message):
    finished = call(*(word.replace("PORT", str(free_port())) for word in words), folder=tmp_path)
    assert (finished.returncode, finished.stdout) == (status, "")
    assert message in finished.stderr and "Traceback" not in finished.stderr
