import json

import pytest

from scoutkit import __version__
from tests.support.processes import run_command

COMMANDS = ["scoutkit-search", "scoutkit-research", "scoutkit-images"]
HELLO = {"protocolVersion": "2024-11-05", "capabilities": {}, "clientInfo": {"name": "echo", "version": "1"}}


def lines(*messages):
    return "".join((m if isinstance(m, str) else json.dumps({"jsonrpc": "2.0"} | m)) + "\n" for m in messages)


def request(number, method, **params):
    return {"id": number, "method": method, "params": params}


def replies(finished):
    messages = [json.loads(line) for line in finished.stdout.split("\n") if line]
    assert all(message["jsonrpc"] == "2.0" for message in messages)
    return {message.get("id"): message for message in messages}


def test_an_echo_pipe_gets_the_answer_of_a_call_that_outlasts_the_wait(world, tmp_path):
    world.set_latency(0.2)
    stdin = lines(
        request(1, "initialize", **HELLO), request(2, "tools/call", name="research", arguments={"topic": "ferry"})
    )
    env = world.env("tavily", "openrouter", SCOUTKIT_WAIT_S=0.5, DEBUG=1)
    finished = run_command("scoutkit-research", folder=tmp_path, env=env, stdin=stdin)
    assert replies(finished)[1]["result"]["protocolVersion"] == "2024-11-05"
    assert replies(finished)[2]["result"]["content"][0]["text"].startswith("# Research Report: ferry")
    assert finished.returncode == 0
    logged = [json.loads(line) for line in finished.stderr.splitlines()]
    assert [line["tool"] for line in logged if "tool" in line and line["call_id"]] == ["research"]


def test_junk_a_bare_handshake_and_a_cancelled_call_do_not_hold_the_exit(world, tmp_path):
    world.tavily.always = "keep_alive"
    stdin = lines(
        request(1, "initialize", protocolVersion="2024-11-05"),
        "not json",
        request(2, "tools/call", name="quick_search", arguments={"query": "ferry"}),
        {"method": "notifications/cancelled", "params": {"requestId": 2}},
        request(3, "ping"),
    )
    answered = replies(run_command("scoutkit-research", folder=tmp_path, env=world.env("tavily"), stdin=stdin))
    assert "result" in answered[1] and "result" in answered[3] and 2 not in answered


@pytest.mark.parametrize("command", COMMANDS)
def test_a_server_starts_with_no_keys_beside_a_foreign_dot_env_and_loads_nothing_heavy(command, tmp_path):
    (tmp_path / ".env").write_bytes("# 配置\nFASTMCP_PORT=\nFASTMCP_TRANSPORT=http\nBACKEND=django".encode("gbk"))
    stdin = lines(request(1, "initialize", **HELLO), request(2, "tools/list"))
    finished = run_command(command, folder=tmp_path, env={"PYTHONPROFILEIMPORTTIME": 1}, stdin=stdin)
    assert replies(finished)[1]["result"]["serverInfo"].items() >= {"name": command, "version": __version__}.items()
    assert replies(finished)[2]["result"]["tools"]
    imported = {line.rpartition("|")[2].strip() for line in finished.stderr.splitlines()}
    assert "fastmcp.settings" in imported
    assert not imported & {
        "httpx",
        "PIL",
        "lxml",
        "trafilatura",
        "sqlite3",
        "prometheus_client",
        "redis",
        "numpy",
        "beartype",
    }
    assert not (tmp_path / "home").exists()


@pytest.mark.parametrize("command", COMMANDS)
def test_flags(command, tmp_path):
    assert run_command(command, "--version", folder=tmp_path).stdout == f"{command} {__version__}\n"
    health = run_command(command, "--health", folder=tmp_path)
    assert (health.returncode, json.loads(health.stdout)["status"]) == (0, "error")


def test_a_bad_setting_is_one_line_that_names_it(tmp_path):
    finished = run_command("scoutkit-search", folder=tmp_path, env={"MIMO_TIMEOUT_S": "soon"}, stdin="")
    assert (finished.returncode, finished.stdout) == (2, "")
    assert finished.stderr == "scoutkit-search: MIMO_TIMEOUT_S=soon (from the environment) should be a valid number.\n"
