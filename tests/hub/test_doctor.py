from unittest.mock import patch

import pytest

from scoutkit.models.local.catalogue import ENTAILMENT
from scoutkit_hub.checkup import extras
from scoutkit_hub.checkup.keys import check_keys
from scoutkit_hub.checkup.live import check_live
from scoutkit_hub.checkup.proxies import check_proxies
from scoutkit_hub.checkup.store import check_store
from tests.standins.dialects import DIALECTS
from tests.standins.model import call, calls, turn_of
from tests.support.loopback import Loopback, Reply, free_port
from tests.support.outside import needs_module
from tests.support.processes import Redis, run_command, run_here, started


def doctor(*words, folder, env=None):
    with patch.object(extras, "rapid_is_installed", bool), patch.object(extras, "find_spec", lambda _: None):
        done = run_here("doctor", *words, folder=folder, env=env)
    assert "Traceback" not in done.stderr
    return done.returncode, [" ".join(line.split()) for line in (done.stdout + done.stderr).splitlines()]


def said(findings, level):
    return " ".join(finding.text for finding in findings if finding.level == level)


def test_a_fresh_set_up_has_warnings_and_no_fault(tmp_path):
    status, lines = doctor(folder=tmp_path)
    assert status == 0 and lines[-1].startswith("0 faults")
    assert any(line.startswith("warning No search provider") for line in lines)
    assert any(line.startswith("warning No folder") for line in lines)


def test_origins_and_faults_are_told_without_spending_or_showing_a_key(tmp_path, world):
    (tmp_path / ".env").write_text("EXA_API_KEY=theirs\nBACKEND=mimo\nLLM_MODEL=shadowed\n")
    (tmp_path / "keys.env").write_text("TAVILY_API_KEY=tvly-wrong-key\nMIMO_APIKEY=x\nLLM_API_KEY=${OTHER}\n")
    (tmp_path / "papers").mkdir()
    searxng = f"http://ana:hunter2@{world.library.host}"
    env = world.env("deepseek", LLM_MODEL="chosen", SEARXNG_URL=searxng, SCOUTKIT_BROWSER="no-such-browser")
    status, lines = doctor(
        tmp_path, tmp_path / "gone", "--env-file", "keys.env", "--documents", "papers", folder=tmp_path, env=env
    )
    for start in [
        f"ok {tmp_path / 'papers'} can be read",
        "warning EXA_API_KEY in .env is ignored. A provider is set up elsewhere",
        "ok TAVILY_API_KEY is set (from keys.env)",
        "ok LLM_MODEL=chosen (from the environment)",
        "off LLM_MODEL in .env is overridden by the environment",
        "warning BACKEND in .env is ignored",
        "warning MIMO_APIKEY in keys.env is not a setting. Did you mean MIMO_API_KEY?",
        "warning LLM_API_KEY in keys.env is a placeholder",
        "ok deepseek: accepted",
        "FAULT tavily:",
        f"ok {tmp_path} can be read",
        f"FAULT {tmp_path / 'gone'} cannot be listed",
        "FAULT Browser:",
        "FAULT searxng:",
        "4 faults",
    ]:
        assert any(line.startswith(start) for line in lines), (start, lines)
    assert status == 1 and not world.paid_calls
    assert not any(secret in "".join(lines) for secret in (world.deepseek.key, "wrong-key", "hunter2"))


def test_a_bad_value_is_a_fault_and_no_key_is_sent(tmp_path, world):
    status, lines = doctor(folder=tmp_path, env=world.env("tavily", SCOUTKIT_WAIT_S="soon"))
    assert status == 1 and any(line.startswith("FAULT SCOUTKIT_WAIT_S=soon (from the environment)") for line in lines)
    assert not world.tavily.requests


async def test_a_chosen_backend_needs_its_key(world, settings_for):
    findings = await check_keys(settings_for(world.env("tavily", BACKEND="mimo")))
    assert "MIMO_API_KEY is not set" in said(findings, "fault")


async def test_proxies_and_certificates(settings_for, tmp_path):
    with Loopback() as proxy:
        env = {"HTTPS_PROXY": proxy.url, "ALL_PROXY": f"socks5://ana:secret@127.0.0.1:{free_port()}"}
        findings = await check_proxies(settings_for(env | {"SSL_CERT_FILE": str(tmp_path / "gone.pem")}))
    assert f"HTTPS_PROXY: {proxy.host}" in said(findings, "ok")
    faults = said(findings, "fault")
    assert "ALL_PROXY: nothing answers" in faults and "SSL_CERT_FILE" in faults and "secret" not in faults
    for address in ("ftp://127.0.0.1", "http://127.0.0.1:port", "http://"):
        assert "not a proxy's address" in said(await check_proxies(settings_for({"HTTP_PROXY": address})), "fault")


async def test_a_damaged_store_and_an_unusable_home(settings_for, tmp_path):
    damaged = tmp_path / "jobs.sqlite3"
    damaged.write_text("not a database " * 20)
    assert "is damaged" in said(await check_store(settings_for({"SCOUTKIT_HOME": tmp_path})), "fault")
    assert "SCOUTKIT_HOME" in said(await check_store(settings_for({"SCOUTKIT_HOME": damaged})), "fault")


@pytest.mark.outside
async def test_redis_must_answer_and_have_a_worker(settings_for, tmp_path):
    needs_module("docket", "redis")
    redis = Redis(tmp_path)
    env = {"SCOUTKIT_REDIS_URL": redis.url}
    assert "Redis cannot be used" in said(await check_store(settings_for(env)), "fault")
    with redis:
        assert "scoutkit worker" in said(await check_store(settings_for(env)), "fault")
        with started("scoutkit", "worker", folder=tmp_path / "worker", env=env, ready="working"):
            for _ in range(500):  # until its first heartbeat
                if not said(findings := await check_store(settings_for(env)), "fault"):
                    break
            assert "A worker is running" in said(findings, "ok")


@pytest.mark.parametrize(("tesseract", "warning"), [(("", []), "has no engine"), (("tesseract", []), "no languages")])
async def test_missing_extras_are_no_fault(settings_for, monkeypatch, tesseract, warning):
    monkeypatch.setattr(extras, "find_tesseract", lambda: tesseract)
    monkeypatch.setattr(extras, "rapid_is_installed", bool)
    monkeypatch.setattr(extras, "find_spec", lambda _: None)
    findings = await extras.check_extras(settings_for({}))
    assert warning in said(findings, "warning") and "`browser` extra" in said(findings, "off")
    assert not said(findings, "fault")


async def test_a_model_that_is_not_downloaded_is_named(settings_for, monkeypatch, tmp_path):
    needs_module("safetensors", "models")
    monkeypatch.setattr(extras, "rapid_is_installed", bool)
    monkeypatch.setattr(extras, "find_spec", lambda _: None)
    (tmp_path / ENTAILMENT.name).mkdir(parents=True)
    for name in ENTAILMENT.files:
        (tmp_path / ENTAILMENT.name / name).touch()
    findings = await extras.check_extras(settings_for({"SCOUTKIT_MODELS_DIR": tmp_path}))
    assert f"{ENTAILMENT.name} is there" in said(findings, "ok")
    assert "by what they show. Run `scoutkit models`" in said(findings, "off")


def test_a_home_that_is_a_file_is_called_so(tmp_path):
    (tmp_path / "home").touch()
    assert "cannot be written: it is not a folder" in " ".join(doctor(folder=tmp_path)[1])


@pytest.mark.outside
def test_the_installed_command_starts_the_extras(tmp_path):
    needs_module("rapidocr", "ocr")
    assert "RapidOCR starts" in run_command("scoutkit", "doctor", folder=tmp_path).stdout


@pytest.mark.parametrize("dialect", DIALECTS, ids=lambda dialect: dialect.__name__)
async def test_each_dialect_passes_the_free_and_the_live_checks(world, settings_for, dialect):
    world.model.research = lambda body: "Water." if turn_of(body) else calls(body, call("look_up", word="tide"))
    server = world.enter_context(dialect(world.library, world.model))
    settings = settings_for(world.env("tavily") | server.env())
    findings = await check_keys(settings)
    assert not said(findings, "fault") and "does not list" not in said(findings, "warning") and not server.bodies()
    assert "called a tool and took its result" in said(await check_live(settings), "ok")


async def test_a_model_that_the_server_does_not_list(world, settings_for):
    findings = await check_keys(settings_for(world.env("openrouter", LLM_FAST_MODEL="openai/gtp-5.6")))
    assert "model openai/gtp-5.6. Check LLM_FAST_MODEL; it lists openai/gpt-5.6" in said(findings, "warning")


@pytest.mark.parametrize(("status", "level", "words"), [(403, "fault", "Add `json`"), (400, "ok", "searxng: accepted")])
async def test_searxng_must_give_json(settings_for, status, level, words):
    with Loopback(lambda request: Reply({}, status if request.path == "/search" else 200)) as server:
        assert words in said(await check_keys(settings_for({"SEARXNG_URL": server.url})), level)


def test_live_says_first_that_it_spends_and_shows_no_secret(tmp_path, world):
    world.model.research = lambda body: "Water." if turn_of(body) else calls(body, call("look_up", word="tide"))
    status, lines = doctor("--live", folder=tmp_path, env=world.env("brave", "openrouter"))
    assert status == 0 and "bill" in lines[0] and len(world.paid_calls) == 3
    assert any(line.startswith("ok Search: brave gave") for line in lines)
    assert not any(vendor.key in "".join(lines) for vendor in world.vendors)


def test_a_missing_folder_of_documents_is_a_fault(tmp_path):
    status, lines = doctor(folder=tmp_path, env={"DOCUMENT_ROOTS": str(tmp_path / "papers")})
    assert status == 1 and any(line.startswith(f"FAULT {tmp_path / 'papers'} cannot be listed") for line in lines)
