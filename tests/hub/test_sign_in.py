"""Signing in through a real OpenID Connect provider, and what one person may have of another's."""

import asyncio
import json
import re
import subprocess
from contextlib import ExitStack
from types import SimpleNamespace

import httpx
import jwt
import pytest
from fastmcp.server.auth.jwt_issuer import derive_jwt_key
from mcp import MCPError

from scoutkit import RefusedError, Settings
from scoutkit_hub.console.routes import Console
from scoutkit_serving.sign_in.people import admitted, identity_in
from scoutkit_tools.services import Services
from tests.hub.test_doctor import doctor
from tests.standins import World
from tests.support.clients import call_error, call_json, call_text
from tests.support.console import launched_chromium
from tests.support.crashes import finish, hold_the_model, worker
from tests.support.loopback import free_port
from tests.support.outside import needs_module
from tests.support.processes import NODE_FOLDER, Redis, run_here, started
from tests.support.sign_in import CALLBACK, SECRET, Account, identity_provider, walk, way_back, with_headers

pytestmark = pytest.mark.outside
TOKEN = "operator-token-0123456789"
PING = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
ACCEPT = {"Accept": "application/json, text/event-stream"}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """One server, and `spare`, a second address that the provider knows."""
    folder, ports = tmp_path_factory.mktemp("sign-in"), [free_port(), free_port()]
    url, spare = (f"http://127.0.0.1:{port}" for port in ports)
    with World() as world, identity_provider(folder, url, spare) as provider:
        env = world.env("tavily", "openrouter", SCOUTKIT_TOKEN=TOKEN, SCOUTKIT_PUBLIC_URL=f"{url}/mcp") | provider
        env["SCOUTKIT_ALLOWED_USERS"] = "Ana@example.org, ben, unverified@example.org"
        with started("scoutkit", "serve", "--port", ports[0], folder=folder, env=env) as server:
            yield SimpleNamespace(url=url, spare=spare, env=env, world=world, log=server.log, home=folder / "home")


async def signed_in(url, name):
    async with (account := Account(name)).connect(f"{url}/mcp") as client:
        await client.list_tools()
    return account


def ask(url, headers=None):
    return httpx.post(f"{url}/mcp", json=PING, headers=ACCEPT | (headers or {}), trust_env=False)


def refresh(url, account):
    fields = {"grant_type": "refresh_token", "client_id": account.registration.client_id}
    return httpx.post(f"{url}/token", data=fields | {"refresh_token": account.tokens.refresh_token}, trust_env=False)


def test_a_stranger_is_told_what_claude_and_chatgpt_need_to_sign_in(site):
    refusal = ask(site.url)
    with httpx.Client(base_url=site.url, trust_env=False) as http:
        resource = http.get(
            re.fullmatch('Bearer resource_metadata="(.*)"', refusal.headers["www-authenticate"])[1]
        ).json()
        issuer = http.get(f"{resource['authorization_servers'][0]}.well-known/oauth-authorization-server").json()
        callbacks = {
            "https://claude.ai/api/mcp/auth_callback": 201,
            "https://chatgpt.com/connector/oauth/abc123": 201,
            "https://chatgpt.com/connector_platform_oauth_redirect": 201,
            "http://localhost:53124/callback": 201,
            "https://claude.ai.example.org/api/mcp/auth_callback": 400,
        }
        assert {
            each: http.post("/register", json={"redirect_uris": [each]}).status_code for each in callbacks
        } == callbacks
        assert {http.get(path).status_code for path in ("/metrics", "/console/jobs", "/search/mcp")} == {401}
    assert (refusal.status_code, resource["resource"]) == (401, f"{site.url}/mcp")
    assert issuer["code_challenge_methods_supported"] == ["S256"] and issuer["client_id_metadata_document_supported"]
    assert "none" in issuer["token_endpoint_auth_methods_supported"]


async def test_the_python_client_signs_in_researches_and_renews_its_token(site):
    async with (ana := Account("ana")).connect(f"{site.url}/mcp") as client:
        assert "founded in 1887" in await call_text(client, "research", topic="Lindholm ferry")
    renewed = refresh(site.url, ana).json()
    assert ask(site.url, {"Authorization": f"Bearer {renewed['access_token']}"}).status_code == 200
    assert refresh(site.url, ana).json()["error"] == "invalid_grant"
    stored = b"".join(path.read_bytes() for path in (site.home / "sign-in").rglob("*") if path.is_file())
    assert stored and b"id_token" not in stored
    assert not any(secret in site.log.read_text() for secret in (SECRET, ana.tokens.access_token))


@pytest.mark.parametrize("era", ["handshake", "2026"])
def test_the_typescript_clients_sign_in_and_research(site, era):
    words = ["node", "sign-in.mjs", era, f"{site.url}/mcp", CALLBACK, "Lindholm ferry"]
    with subprocess.Popen(words, cwd=NODE_FOLDER, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as node:
        printed, _ = node.communicate(way_back(node.stdout.readline().strip(), "ben") + "\n", timeout=60)
    assert "founded in 1887" in json.loads(printed)["content"][0]["text"]


async def test_a_token_that_is_expired_or_for_another_audience_or_issuer_is_refused(site):
    claims = jwt.decode((await signed_in(site.url, "ana")).tokens.access_token, options={"verify_signature": False})
    key = derive_jwt_key(high_entropy_material=SECRET, salt="fastmcp-jwt-signing-key")

    def status(key=key, **changes):
        return ask(site.url, {"Authorization": f"Bearer {jwt.encode(claims | changes, key)}"}).status_code

    assert status() == 200 and ask(site.url, {"Authorization": f"Bearer {TOKEN}"}).status_code == 200
    assert status(exp=claims["iat"] - 1) == status(aud=f"{site.spare}/mcp") == status(iss=site.spare) == 401
    assert status(key=key[::-1]) == 401


@pytest.mark.parametrize("name", ["eve", "unverified"])
async def test_a_person_who_is_not_on_the_list_gets_no_token_and_no_console(site, name):
    with pytest.raises(ExceptionGroup) as caught:
        await signed_in(site.url, name)
    assert caught.group_contains(Exception, match="may not sign in here")
    with httpx.Client(trust_env=False) as browser:
        page = walk(browser, site.url, name)
        assert page.status_code == 403 and f"subject {name}" in page.text
        assert browser.get(f"{site.url}/console/jobs").status_code == 401


async def test_a_second_person_gets_nothing_of_the_first_on_any_route_or_tool(site):
    ana, ben = [await signed_in(site.url, name) for name in ("ana", "ben")]
    topic, seen = "Lindholm ferry quokka", []
    async with ana.connect(f"{site.url}/mcp") as client:
        done = (await call_json(client, "research", topic=topic, format="json"))["report_id"]
        check = (await call_json(client, "check_citations", text="The quokka is old [1].", job_id=done))["report_id"]
        await call_error(client, "read_url", url="quokka.md")
        assert "1887" in httpx.get((await call_json(client, "get_result", job_id=done, export="html"))["url"]).text
    reply, (asked, go_on) = site.world.model.reply, hold_the_model(site.world)
    with httpx.Client(base_url=site.url, headers=ana.headers, trust_env=False) as own:
        running = own.post("/console/research", json={"topic": f"{topic} fares"}).json()["job_id"]
        await asyncio.to_thread(asked.wait, 30)
        jobs = (done, check, running)
        async with ana.connect(f"{site.url}/mcp") as client:
            assert (await call_json(client, "report_view", topic=f"{topic} fares"))["job_id"] == running
            assert "quokka" in (await call_json(client, "report_view", job_id=check))["report"]["html"]
        with httpx.Client(base_url=site.url, trust_env=False) as browser:
            walk(browser, site.url, "ben")
            assert browser.get("/console/person").json() == {"name": "ben@example.org"}
            for headers in ({}, ben.headers, {"Authorization": f"Bearer {TOKEN}"}):
                seen += try_every_route(browser, headers, jobs)
        for headers, mode in (
            (ben.headers, "legacy"),
            (ben.headers, "auto"),
            ({"Authorization": f"Bearer {TOKEN}"}, "auto"),
        ):
            for prefix in ("", "/search", "/research", "/images"):
                async with with_headers(f"{site.url}{prefix}/mcp", headers, mode=mode) as client:
                    seen += await try_every_tool(client, jobs)
        assert len(seen) > 100 and not any("quokka" in text for text in seen)
        # The same request is a job of its own.
        other = httpx.post(f"{site.url}/console/research", json={"topic": f"{topic} fares"}, headers=ben.headers)
        assert other.json()["job_id"] != running
        site.world.model.reply = reply
        go_on.set()
        assert "quokka.md" in own.get("/console/activity").text
    async with ana.connect(f"{site.url}/mcp") as client:
        assert "1887" in (await call_json(client, "fetch", id=running))["text"]
        assert {done, running} <= {each["job_id"] for each in (await call_json(client, "get_result"))["jobs"]}
        assert "1887" in await call_text(client, "research", topic="ferry founder", follow_up=done)


def try_every_route(browser, headers, jobs):
    for route in Console(Services(Settings())).routes(None):
        method = "POST" if "POST" in route.methods else "GET"
        for job in jobs:
            path = route.path.format(id=job, form="markdown", name="main.js")
            fields = {"topic": "ferry", "follow_up": job, "text": "It is old [1].", "job_id": job}
            reply = browser.request(method, path, headers=headers, json=fields if method == "POST" else None)
            assert "{id}" not in route.path or reply.status_code in (400, 404), path
            if reply.is_success and method == "POST":
                reply = browser.get(f"/console/jobs/{reply.json()['job_id']}", headers=headers)
                assert "There is no job" in reply.json()["error"]
            yield reply.text
    yield browser.get("/metrics", headers=headers).text


async def try_every_tool(client, jobs):
    """Each argument that can name a job is given the first person's."""
    needed = {"topic": "ferry", "text": "It is old [1]."}
    variants = {"get_result": [{}, {"cancel": True}, {"export": "markdown"}, {"start": 5}]}
    texts = [str(await client.list_resources())]
    for job in jobs:
        with pytest.raises(MCPError):
            await client.read_resource(f"scoutkit://reports/{job}")
    for tool in (await client.list_tools()).tools:
        names = tool.input_schema["properties"].keys()
        for name in names & {"id", "job_id", "jobId", "followUp", "follow_up", "report_id"}:
            for job, more in ((job, more) for job in jobs for more in variants.get(tool.name, [{}])):
                arguments = {name: job} | {key: needed[key] for key in names & needed.keys()} | more
                texts.append(await call_error(client, tool.name, **arguments))
                assert "There is no job" in texts[-1]
        if tool.name == "report_view":
            assert await call_json(client, tool.name, topic="Lindholm ferry quokka fares") == {}
        texts += [await call_text(client, tool.name)] if tool.name == "get_result" else []
    return texts


async def test_replicas_share_the_sign_in_and_limit_each_person(site, tmp_path):
    needs_module("docket", "redis")
    with ExitStack() as stack:
        redis = stack.enter_context(Redis(tmp_path))
        env = site.env | {"SCOUTKIT_PUBLIC_URL": site.spare, "SCOUTKIT_REDIS_URL": redis.url, "SCOUTKIT_TOKEN": ""}

        def replica(name, port, **more):
            return stack.enter_context(
                started("scoutkit", "serve", "--port", port, folder=tmp_path / name, env=env | more)
            ).url

        one = replica("one", site.spare.rpartition(":")[2], SCOUTKIT_ALLOWED_USERS="@example.org")
        other = replica("other", 0, SCOUTKIT_RATE_LIMIT=30)
        stack.enter_context(worker(tmp_path / "worker", env, 1))
        ana, ben, eve = [await signed_in(one, name) for name in ("ana", "ben", "eve")]
        async with with_headers(f"{other}/mcp", ana.headers) as client:
            first = await finish(client, await call_json(client, "research", topic="Lindholm ferry", format="json"))
            assert "1887" in await call_text(client, "research", topic="founder", follow_up=first["report_id"])
            link = (await call_json(client, "get_result", job_id=first["report_id"], export="markdown"))["url"]
            assert len((await call_json(client, "get_result"))["jobs"]) == 2
        async with with_headers(f"{other}/mcp", ben.headers) as client:
            assert await call_json(client, "get_result") == {"jobs": []}
        assert link.startswith(one) and "1887" in httpx.get(link).text
        assert refresh(other, ana).status_code == 200
        assert (ask(one, eve.headers).status_code, ask(other, eve.headers).status_code) == (200, 401)
        with httpx.Client(base_url=other, trust_env=False) as http:
            assert 429 in [http.get("/console/person", headers=ana.headers).status_code for _ in range(60)]
            assert http.get("/console/person", headers=ben.headers).status_code == 200
        keys = subprocess.check_output(["redis-cli", "-p", str(redis.port), "keys", "*"], text=True).split()
    assert all(key.startswith("scoutkit:1:") for key in keys) and any(":sign-in" in key for key in keys)


def test_a_browser_signs_in_to_the_console_and_out_again_and_approves_a_client(site):
    with launched_chromium() as chromium:
        from playwright.sync_api import expect

        page = chromium.new_page()
        page.goto(site.url)
        page.locator("[name=login]").fill("ana")
        page.locator("[name=password]").fill("any")
        page.get_by_role("button", name="Sign-in").click()
        page.get_by_role("button", name="Continue").click()
        expect(page.get_by_role("banner")).to_contain_text("ana@example.org")
        page.get_by_role("link", name="Tools").click()
        expect(page.get_by_role("link", name="quick_search")).to_be_visible()
        page.get_by_role("link", name="Sign out").click()
        expect(page.locator("body")).to_contain_text("signed out")
        assert page.request.get(f"{site.url}/console/jobs").status == 401

        back = f"{site.world.library.url}/page/1"
        client_id = httpx.post(f"{site.url}/register", json={"redirect_uris": [back]}).json()["client_id"]
        query = {"response_type": "code", "client_id": client_id, "redirect_uri": back, "code_challenge": "c" * 43}
        page.goto(str(httpx.URL(f"{site.url}/authorize", params=query)))
        page.get_by_role("button", name="Allow").click()
        page.get_by_role("button", name="Continue").click()
        page.wait_for_url(f"{back}?code=*")


@pytest.mark.parametrize(
    ("change", "told"),
    [
        ({"SCOUTKIT_ALLOWED_USERS": ""}, "Set SCOUTKIT_ALLOWED_USERS"),
        ({"SCOUTKIT_OIDC_CLIENT_SECRET": "", "SCOUTKIT_PUBLIC_URL": ""}, "CLIENT_SECRET, SCOUTKIT_PUBLIC_URL"),
        ({"SCOUTKIT_PUBLIC_URL": "http://scout.example.org"}, "must start with https://"),
        ({"SCOUTKIT_PUBLIC_URL": "https://example.org/scout"}, "without a path"),
        ({"SCOUTKIT_OIDC_ISSUER": "WEB"}, "No OpenID Connect provider answers"),
        ({"DOCUMENT_ROOTS": "."}, "Move SCOUTKIT_HOME"),
        ({"flag": "--no-token"}, "--no-token would let in"),
    ],
)
def test_a_server_that_is_set_up_in_part_does_not_start(site, tmp_path, change, told):
    env = site.env | {name: value.replace("WEB", site.world.library.url) for name, value in change.items()}
    ended = run_here("serve", "--port", 0, *filter(None, [env.pop("flag", "")]), folder=tmp_path, env=env)
    assert ended.returncode == 2 and told in ended.stderr


def test_doctor_tries_the_sign_in(site, tmp_path):
    env = site.env | {"SCOUTKIT_TOKEN": ""}
    status, lines = doctor(folder=tmp_path, env=env)
    assert status == 0 and any(f"{site.url}/auth/callback" in line for line in lines)
    for change in ({"SCOUTKIT_OIDC_ISSUER": site.world.library.url}, {"SCOUTKIT_ALLOWED_USERS": ""}):
        status, lines = doctor(folder=tmp_path, env=env | change)
        assert status == 1 and any(line.startswith("FAULT") and next(iter(change)) in line for line in lines)


def test_the_printed_link_leads_to_the_sign_in_and_holds_no_token(site, tmp_path):
    with started("scoutkit", "serve", "--port", 0, folder=tmp_path, env=site.env | {"SCOUTKIT_TOKEN": ""}) as server:
        assert re.search(r"Open the console: (\S+)", server.log.read_text())[1] == f"{site.url}/"


@pytest.mark.parametrize(
    ("claims", "is_let_in"),
    [
        ({"sub": "1", "email": "ANA@example.org", "email_verified": True}, True),
        ({"sub": "1", "email": "bo@Team.example", "email_verified": "true"}, True),
        ({"sub": "Sub-7"}, True),
        ({"sub": "sub-7"}, False),
        ({"sub": "ana@example.org"}, False),
        ({"sub": "1", "email": "ana@example.org", "email_verified": "false"}, False),
        ({"sub": "1", "email": "bo@other.team.example", "email_verified": True}, False),
        ({"sub": "1", "email": "bo@team.example@other.example", "email_verified": True}, False),
    ],
)
def test_who_is_on_the_list(claims, is_let_in):
    settings = Settings(scoutkit_allowed_users='"ana@example.org"; @team.example,\nSub-7')
    with ExitStack() if is_let_in else pytest.raises(RefusedError):
        assert admitted(identity_in(claims), settings).id
