import json
import subprocess
import threading

import pytest

from scoutkit import __version__
from tests.support.clients import clean_environment, installed
from tests.support.processes import run_command, running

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


def test_a_line_of_broken_json_gets_one_parse_error_and_the_next_line_its_answer(tmp_path):
    stdin = lines(request(1, "initialize", **HELLO), '{"jsonrpc": "2.0", "id": 2, "meth', "", request(3, "ping"))
    finished = run_command("scoutkit-search", folder=tmp_path, stdin=stdin)
    assert replies(finished)[None]["error"]["code"] == -32700 and "result" in replies(finished)[3]
    assert finished.stdout.count('"id":null') == 1


def test_a_client_that_never_reads_the_log_is_answered_and_the_log_counts_what_it_dropped(tmp_path):
    calls, pipes = 1600, dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    options = {"env": clean_environment(tmp_path), "cwd": tmp_path, "text": True, "bufsize": 1}
    with running([installed("scoutkit-images")], tmp_path / "log", **pipes, **options) as server:
        (watchdog := threading.Timer(60, server.kill)).start()
        for number in range(calls + 1):
            call = request(number, "tools/call", name="x" * 60) if number else request(0, "initialize", **HELLO)
            server.stdin.write(lines(call))
            assert json.loads(server.stdout.readline())["id"] == number
        watchdog.cancel()
        logged = [json.loads(line) for line in server.communicate(timeout=30)[1].splitlines()]
    dropped = sum(line.get("dropped", 0) for line in logged)
    assert dropped and dropped + sum(line["message"] == "call" for line in logged) == calls
