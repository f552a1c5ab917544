import os
from pathlib import Path

import pytest

from scoutkit import ConfigError, Settings, load_settings
from scoutkit.network import proxy_for


@pytest.fixture(autouse=True)
def bare_process(monkeypatch, tmp_path):
    for name in list(os.environ):
        if name.lower() in Settings.model_fields:
            monkeypatch.delenv(name)
    monkeypatch.chdir(tmp_path)


def test_flags_beat_the_environment_which_beats_the_env_file_which_beats_dot_env(monkeypatch):
    Path(".env").write_text("LLM_MODEL=a\nMIMO_MODEL=a\nDEEPSEEK_MODEL=a\nMIMO_API_KEY=a")
    Path("mine.env").write_text("LLM_MODEL=b\nMIMO_MODEL=b\nDEEPSEEK_MODEL=b")
    monkeypatch.setenv("LLM_MODEL", "c")
    monkeypatch.setenv("MIMO_MODEL", "c")
    settings = load_settings(Path("mine.env"), llm_model="d")
    assert (settings.mimo_api_key.get_secret_value(), settings.deepseek_model) == ("a", "b")
    assert (settings.mimo_model, settings.llm_model) == ("c", "d")


def test_a_projects_dot_env_sets_no_address_root_or_guard():
    Path(".env").write_text(
        "DEEPSEEK_BASE_URL=http://127.0.0.1:9\nIMAGE_ROOTS=/\nMCP_FETCH_ALLOW_PRIVATE=1\nHTTPS_PROXY=x\nMIMO_LIMIT=junk"
    )
    assert load_settings() == Settings()


def test_settings_alone_read_no_environment(monkeypatch):
    monkeypatch.setenv("BACKEND", "mimo")
    assert Settings().backend == "auto"


@pytest.mark.parametrize("value", ["", "  ", "${MIMO_LIMIT}", "${env:MIMO_LIMIT}", '""'])
def test_empty_and_unexpanded_values_are_unset(monkeypatch, value):
    Path("mine.env").write_text("MIMO_LIMIT=7")
    monkeypatch.setenv("MIMO_LIMIT", value)
    assert load_settings(Path("mine.env")).mimo_limit == 7


@pytest.mark.parametrize(
    "content",
    [
        b"\xef\xbb\xbfTAVILY_API_KEY=tvly-1\r\n",
        "TAVILY_API_KEY=tvly-1\r\n".encode("utf-16"),
        "# 这是搜索服务的密钥，请不要提交到仓库\nTAVILY_API_KEY=tvly-1".encode("gbk"),
        b"export TAVILY_API_KEY = 'tvly-1' # mine\r",
        b"set TAVILY_API_KEY=tvly-1",
        b'$env:TAVILY_API_KEY="tvly-1"',
        "tavily_api_key=“tvly-1”\u00a0".encode(),
    ],
)
def test_env_files_as_people_save_them(content):
    Path(".env").write_bytes(content)
    assert load_settings().tavily_api_key.get_secret_value() == "tvly-1"


def test_a_quoted_windows_path_keeps_its_backslashes():
    Path("mine.env").write_text('SCOUTKIT_BROWSER="C:\\new\\tools\\chrome.exe"')
    assert load_settings(Path("mine.env")).scoutkit_browser == "C:\\new\\tools\\chrome.exe"


@pytest.mark.parametrize(
    ("name", "value"),
    [("MIMO_LIMIT", "many"), ("BACKEND", "bing"), ("SEARXNG_URL", "localhost:8888"), ("SCOUTKIT_WAIT_S", "-1")],
)
def test_a_bad_value_names_its_variable(monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    with pytest.raises(ConfigError, match=f"{name}={value} .from the environment. should"):
        load_settings()


def test_a_bad_key_is_named_but_not_shown(monkeypatch):
    monkeypatch.setenv("MIMO_API_KEY", "Bearer sk-secret")
    with pytest.raises(ConfigError, match="MIMO_API_KEY") as caught:
        load_settings()
    assert "sk-secret" not in str(caught.value)


def test_a_missing_env_file_is_an_error():
    with pytest.raises(ConfigError, match=r"--env-file: .*nowhere\.env"):
        load_settings(Path("nowhere.env"))


@pytest.mark.parametrize("typed", ["DeepSeek", "ｄｅｅｐｓｅｅｋ", "deepseek."])
def test_a_choice_as_people_type_it(typed):
    assert Settings(backend=typed).backend == "deepseek"


def test_only_one_switches_on_debug_and_private_addresses():
    assert not Settings(debug="app:*", mcp_fetch_allow_private="true").mcp_fetch_allow_private
    assert Settings(debug="1").debug


def test_redact_hides_keys_and_passwords_in_addresses():
    settings = Settings(mimo_api_key="sk-0123456789", scoutkit_redis_url="redis://:hunter2hunter2@cache:6379")
    assert settings.redact("sk-0123456789 hunter2hunter2 cache") == "[hidden] [hidden] cache"
    assert Settings(llm_api_key="lm-studio").redact("Install lm-studio") == "Install lm-studio"


@pytest.mark.parametrize(
    ("host", "proxy"),
    [("example.org", "http://proxy:3128"), ("a.corp.test", None), ("notcorp.test", "http://proxy:3128"), ("::1", None)],
)
def test_proxy_choice(host, proxy):
    assert proxy_for(Settings(https_proxy="proxy:3128", no_proxy=".corp.test"), "https", host) == proxy
