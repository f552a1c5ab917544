import asyncio
import json
import signal

import httpx
import pytest
from mcp import Client
from prometheus_client.parser import text_string_to_metric_families

from scoutkit import ConfigError, Settings
from scoutkit_serving.tokens import stored_token, with_token
from tests.support.clients import call_error, call_json, call_text, connect
from tests.support.loopback import Loopback, Reply
from tests.support.outside import needs_module
from tests.support.processes import Redis, run_command, run_here, serving, started

TOKEN = "team-token-0123456789"
BEARER = {"Authorization": f"Bearer {TOKEN}"}
PING = {"jsonrpc": "2.0", "id": 1, "method": "ping"}
ROUTES = ["/", "/metrics", "/search/mcp", "/research/mcp", "/images/mcp", "/anything"]


@pytest.fixture(scope="module")
def guarded(tmp_path_factory):
    env = {"SCOUTKIT_TOKEN": TOKEN, "SCOUTKIT_ALLOWED_HOSTS": "scout.example"}
    with (
        serving(tmp_path_factory.mktemp("guarded"), env=env) as server,
        httpx.Client(base_url=server.url, headers={"Accept": "application/json, text/event-stream"}) as http,
    ):
        yield http


@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize("credentials", ["", "Bearer wrong", "Basic !!!", f"Token {TOKEN}"])
def test_the_token_guards_every_route(guarded, route, credentials):
    assert guarded.get(route, headers={"Authorization": credentials}).status_code == 401


def test_the_token_opens_them_as_a_bearer_or_a_browsers_password(guarded):
    assert guarded.get("/healthz").json() == {"status": "ok"}
    assert guarded.post("/search/mcp", json=PING, headers=BEARER).status_code == 200
    assert guarded.get("/metrics", auth=("anyone", TOKEN)).status_code == 200


@pytest.mark.parametrize("route", [*ROUTES, "/healthz"])
def test_a_foreign_host_or_origin_is_refused(guarded, route):
    assert guarded.get(route, headers=BEARER | {"Host": "evil.example"}).status_code == 421
    assert guarded.get(route, headers=BEARER | {"Origin": "http://evil.example"}).status_code == 403


def test_the_log_tells_of_a_missing_folder_and_says_once_how_to_allow_a_host(tmp_path):
    with serving(tmp_path, tmp_path / "gone") as server:
        assert "gone is not a folder" in server.log.read_text()
        for _ in range(2):
            httpx.get(server.url, headers={"Host": "scout.example"})
    log = server.log.read_text()
    assert log.count("SCOUTKIT_ALLOWED_HOSTS") == 1 and "FASTMCP" not in log


def test_a_named_host_is_served_behind_a_proxy(guarded):
    headers = BEARER | {"Host": "scout.example", "Origin": "https://scout.example"}
    assert guarded.post("/images/mcp", json=PING, headers=headers).status_code == 200


def test_an_oversized_request_is_refused_however_it_is_sent(guarded):
    for content in (b" " * 4_000_001, iter([b" " * 1_000_001] * 4)):
        headers = BEARER | {"Content-Type": "application/json"}
        assert guarded.post("/search/mcp", content=content, headers=headers).status_code == 413


def test_no_token_is_for_loopback_only():
    with pytest.raises(ConfigError, match="Leave out --no-token"):
        with_token(Settings(scoutkit_token=TOKEN), "0.0.0.0", no_token=True)


def test_a_token_in_the_projects_file_is_not_passed_over_in_silence(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / ".env").write_text("SCOUTKIT_TOKEN=team-token\n")
    with pytest.raises(ConfigError, match="Add --env-file"):
        with_token(Settings(scoutkit_home=tmp_path), "127.0.0.1", no_token=False)


@pytest.mark.parametrize("saved", [b"", b"two words", b"\xef\xbb\xbfkept-0123456789\r\n"])
def test_the_token_file_is_kept_or_made_anew_and_is_private(tmp_path, saved):
    (tmp_path / ".token").write_bytes(saved)
    first, again = (with_token(Settings(scoutkit_home=tmp_path), "::1", no_token=False) for _ in range(2))
    assert first.scoutkit_token == again.scoutkit_token and len(token := stored_token(first)) >= 15
    assert (token == "kept-0123456789") == (b"kept" in saved)
    assert (tmp_path / ".token").stat().st_mode & 0o777 == 0o600


def test_with_no_token_set_the_printed_link_and_the_commands_get_in_and_nobody_else(tmp_path):
    with started("scoutkit", "serve", "--port", 0, folder=tmp_path) as server, httpx.Client(trust_env=False) as browser:
        token = (tmp_path / "home" / ".token").read_text().strip()
        [link] = [line.split()[-1] for line in server.log.read_text().splitlines() if token in line]
        for route in (*ROUTES, "/?token=wrong", f"/metrics?token={token}"):
            assert browser.get(server.url + route).status_code == 401
        page = browser.get(link, follow_redirects=True)
        assert (page.status_code, str(page.url)) == (200, f"{server.url}/") and token not in str(browser.cookies)
        assert browser.get(f"{server.url}/metrics").status_code == 200
        assert browser.get(f"{server.url}/metrics", headers={"Sec-Fetch-Site": "same-site"}).status_code == 401
        assert "list_images" in run_here("call", f"{server.url}/images/mcp", folder=tmp_path).stdout
    entries = {
        "scoutkit-search": {"url": f"{server.url}/search/mcp"},
        "scoutkit-images": {"url": "https://a.example/mcp"},
    }
    (file := tmp_path / "mcp.json").write_text(json.dumps({"mcpServers": entries}))
    assert run_here("config", "cursor", "--write", "--file", file, folder=tmp_path).returncode == 0
    assert json.loads(file.read_text())["mcpServers"]["scoutkit-search"]["headers"] == {
        "Authorization": f"Bearer {token}"
    }
    assert file.read_text().count(token) == 1
    with Loopback(lambda _: Reply(status=401)) as other:
        run_here("call", f"{other.url}/mcp", folder=tmp_path)
    assert other.requests and not any("Authorization" in request.headers for request in other.requests)


def test_a_port_in_use_is_one_clear_line(tmp_path):
    with Loopback(lambda _: Reply()) as other:
        finished = run_command("scoutkit", "serve", "--port", other.port, folder=tmp_path)
    assert finished.returncode == 2 and finished.stderr.endswith("Choose another --port or --host.\n")


def test_requests_are_rate_limited(tmp_path):
    with started(
        "scoutkit-images", "--http", "--no-token", "--port", 0, folder=tmp_path, env={"SCOUTKIT_RATE_LIMIT": 3}
    ) as server:
        replies = [httpx.get(f"{server.url}/metrics") for _ in range(4)]
        assert httpx.get(f"{server.url}/healthz").status_code == 200
    assert [reply.status_code for reply in replies] == [200, 200, 200, 429]
    assert 0 < int(replies[-1].headers["Retry-After"]) <= 21


async def test_metrics_count_calls_providers_cache_and_tokens_and_no_key_leaks(world, tmp_path):
    world.deepseek.fail(*[Reply({"error": {"message": f"Bad key {world.deepseek.key}"}}, 400)] * 2)
    with serving(tmp_path, env=world.env("deepseek", "mimo", DEBUG=1)) as server:
        async with Client(f"{server.url}/search/mcp") as client:
            answers = [await call_text(client, "web_search", query="ferry") for _ in range(2)]
            await call_error(client, "web_search", query=" ")
            await call_error(client, "no_such_tool")
        page = httpx.get(f"{server.url}/metrics").text
    counts = {(s.name, *s.labels.values()): s.value for f in text_string_to_metric_families(page) for s in f.samples}
    assert counts["scoutkit_calls_total", "scoutkit-search", "web_search"] == 3
    assert counts["scoutkit_call_seconds_count", "scoutkit-search", "web_search"] == 3
    assert counts["scoutkit_errors_total", "scoutkit-search", "web_search"] == 1
    assert counts["scoutkit_errors_total", "scoutkit-search", "unknown"] == 1
    assert counts["scoutkit_provider_attempts_total", "ok", "mimo"] == 1
    assert counts["scoutkit_cache_lookups_total", "search", "hit"] == 1
    assert counts["scoutkit_tokens_total", "input", "mimo"] > 0
    assert "[hidden]" in answers[0]
    stored = b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    assert b"[hidden]" in stored and world.deepseek.key.encode() not in stored + page.encode()


async def test_a_long_job_logs_how_it_ended(world, tmp_path):
    with serving(tmp_path, env=world.env("tavily")) as server:
        async with Client(f"{server.url}/research/mcp") as client:
            await call_text(client, "quick_search", query="ferry")
            await call_text(client, "research", topic="ferry")
            await call_error(client, "research", topic="zzz")
    done, failed = (line for line in map(json.loads, server.log.read_text().splitlines()) if line["message"] == "job")
    assert done["job_id"] and "error" not in done and "No source" in failed["error"]


async def test_sigterm_lets_a_running_call_finish(world, tmp_path):
    world.deepseek.latency_s = 1.5
    with started(
        "scoutkit-search", "--http", "--no-token", "--port", 0, folder=tmp_path, env=world.env("deepseek")
    ) as server:
        async with Client(f"{server.url}/mcp", validate_tool_results=False) as client:
            asking = asyncio.ensure_future(call_json(client, "web_search", query="ferry"))
            while not world.deepseek.requests:
                await asyncio.sleep(0.02)
            server.send_signal(signal.SIGTERM)
            assert (await asking)["backend"] == "deepseek"
        await asyncio.to_thread(server.wait, 20)
    assert "Traceback" not in server.log.read_text()


def test_a_listening_client_does_not_hold_up_the_shutdown(tmp_path):
    events = {"Accept": "text/event-stream"}
    with serving(tmp_path) as server, httpx.stream("GET", f"{server.url}/search/mcp", headers=events):
        server.send_signal(signal.SIGTERM)
        assert server.wait(20) == 0
    assert "timeout graceful shutdown exceeded" not in server.log.read_text()


async def test_a_subscription_is_ended_and_does_not_hold_up_the_shutdown(tmp_path):
    with serving(tmp_path) as server:
        async with Client(f"{server.url}/search/mcp") as client, client.listen(tools_list_changed=True) as events:
            server.send_signal(signal.SIGTERM)
            assert await asyncio.to_thread(server.wait, 20) == 0
            assert [event async for event in events] == []
    assert "timeout graceful shutdown exceeded" not in server.log.read_text()


@pytest.mark.outside
async def test_a_worker_serves_its_metrics_behind_the_token(world, tmp_path):
    world.model.opening = "We read: "
    needs_module("docket", "redis")
    with Redis(tmp_path) as redis:
        env = world.env("tavily", "openrouter", SCOUTKIT_REDIS_URL=redis.url, SCOUTKIT_TOKEN=TOKEN)
        with started("scoutkit", "worker", "--port", 0, folder=tmp_path, env=env) as worker:
            async with connect("scoutkit-research", env=env) as client:
                await call_text(client, "research", topic="Lindholm ferry")
            assert httpx.get(f"{worker.url}/metrics").status_code == 401
            page = httpx.get(f"{worker.url}/metrics", headers=BEARER).text
            assert 'scoutkit_cost_usd_total{vendor="openrouter"} 0.006' in page
            worker.send_signal(signal.SIGTERM)
            assert worker.wait(20) == 0
