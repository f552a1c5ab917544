import os
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch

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


@pytest.mark.parametrize(
    "line",
    [
        'IMAGE_ROOTS="~/Pictures',
        "OTHER='never closed",
        "SCOUTKIT_TOKEN: tok-secret",
        "SCOUTKIT_TOKEN:tok-secret",
        "SCOUTKIT_TOKEN＝tok-secret",
        'SCOUTKIT_TOKEN="tok-secret";',
        '"SCOUTKIT_TOKEN=tok-secret"',
        "SCOUTKIT TOKEN=tok-secret",
        "SCOUTKIT_TOKN=tok-secret",
        "SCOUTKIT_TOKEN=${TOKEN}",
        "DEBUG=1 SCOUTKIT_TOKEN=tok-secret",
    ],
)
def test_a_line_that_cannot_be_read_is_named_and_not_shown(line):
    Path("mine.env").write_text(f'DEBUG=0\n\n{line}\nLLM_MODEL=m\nOTHER="a" # it\'s\n', "utf-8")
    with pytest.raises(ConfigError, match=r"mine\.env, line 3: ") as caught:
        load_settings(Path("mine.env"))
    assert "tok-secret" not in str(caught.value)


def test_lines_that_can_be_read_are_not_lost():
    lines = ['SCOUTKIT_BROWSER="\\\\nas\\tools\\"', 'PEM="a\nb="', "\u200bSCOUTKIT_TOKEN=#tok", "SCOUTKIT_TOKEN="]
    Path("mine.env").write_text("\n".join(lines), "utf-8")
    settings = load_settings(Path("mine.env"))
    assert (settings.scoutkit_browser, settings.scoutkit_token.get_secret_value()) == ("\\\\nas\\tools\\", "#tok")


def test_another_projects_dot_env_stops_the_server_only_over_a_setting_that_it_may_give():
    Path(".env").write_text("what is: this\nLLM_MODEL=m")
    assert load_settings().llm_model == "m"
    Path(".env").write_text("LLM_MODEL: m")
    with pytest.raises(ConfigError, match="line 1"):
        load_settings()


def test_a_clients_unfilled_folder_argument_is_no_folder(monkeypatch):
    monkeypatch.setenv("IMAGE_ROOTS", "photos")
    assert load_settings(image_roots=["${user_config.folders}"]).image_roots == (Path("photos"),)


def test_the_systems_proxy_is_used_with_its_exceptions_unless_a_variable_names_one(monkeypatch):
    monkeypatch.setattr("scoutkit.environment.sys", SimpleNamespace(platform="darwin"))
    monkeypatch.setattr("urllib.request.getproxies", lambda: {"https": "http://office:8080", "ftp": "x"})
    monkeypatch.setattr("urllib.request.proxy_bypass", lambda host: host == "intranet")
    chosen = [proxy_for(load_settings(), "https", host) for host in ("example.org", "intranet")]
    assert chosen == ["http://office:8080", None]
    monkeypatch.setenv("ALL_PROXY", "mine:1")
    assert proxy_for(load_settings(), "https", "intranet") == "http://mine:1"


@pytest.mark.parametrize("password", ["password", "Password1", "12345678", "correct-horse", "pw"])
def test_a_password_that_is_a_word_is_hidden_only_in_its_address(password):
    address = f"redis://:{password}@redis.internal:6379/0"
    settings = Settings(scoutkit_redis_url=address, https_proxy=f"ana:{password}@proxy:3128", scoutkit_token=password)
    prose = f"Reset your {password} at https://a.example/reset-{password}, or use db://user:{password}@host."
    assert settings.redact(prose) == prose
    assert settings.redact(address) == "redis://:[hidden]@redis.internal:6379/0"
    assert settings.redact(f"http://ana:{password}@proxy:3128") == "http://ana:[hidden]@proxy:3128"


@pytest.mark.parametrize("own", ["DEEPSEEK_API_KEY=sk-own", "LLM_BASE_URL=http://localhost:11434/v1"])
@pytest.mark.parametrize("projects", ["OPENROUTER_API_KEY", "LLM_MODEL", "LLM_API_KEY", "TAVILY_API_KEY"])
def test_a_projects_file_is_not_mixed_with_the_users_own_set_up(tmp_path, monkeypatch, caplog, own, projects):
    monkeypatch.chdir(tmp_path)
    (tmp_path / ".env").write_text(f"{projects}=theirs")
    (tmp_path / "own.env").write_text(own)
    with patch.dict(os.environ, clear=True):
        assert getattr(load_settings(), projects.lower()) and not caplog.text
        assert not getattr(load_settings(tmp_path / "own.env"), projects.lower())
    assert f"Ignored in ./.env: {projects}." in caplog.text


def test_folders_may_be_separated_by_commas_and_may_hold_them(tmp_path):
    one, other = tmp_path / "Smith, Ana", tmp_path / "b"
    assert Settings(document_roots=f"{one}, {other},").document_roots == (one, other)
