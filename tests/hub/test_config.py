"""`scoutkit config`, always under a home of its own."""

import json
import os
import stat
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters

from scoutkit.errors import ScoutkitError
from scoutkit_hub.cli import main
from scoutkit_hub.clients.source import recorded_source, requirement
from tests.support.clients import call_text, clean_environment
from tests.support.outside import PROJECT, missing, needs_program

SERVERS = ["scoutkit-search", "scoutkit-research", "scoutkit-images"]
DESKTOP = {"win32": "AppData/Roaming", "darwin": "Library/Application Support"}.get(sys.platform, ".config")
# By client: its file, its table of servers, and the keys of an entry beside the command.
EXPECTED = {
    "claude-desktop": (f"{DESKTOP}/Claude/claude_desktop_config.json", "mcpServers", {}),
    "claude-code": (".claude.json", "mcpServers", {"type": "stdio", "timeout": 600_000}),
    "cursor": (".cursor/mcp.json", "mcpServers", {"type": "stdio"}),
    "vscode": (f"{DESKTOP}/Code/User/mcp.json", "servers", {"type": "stdio"}),
    "codex": (".codex/config.toml", "mcp_servers", {"startup_timeout_sec": 120, "tool_timeout_sec": 600}),
    "gemini-cli": (".gemini/settings.json", "mcpServers", {"timeout": 600_000}),
    "cherry-studio": (None, "mcpServers", {"type": "stdio", "timeout": 600, "longRunning": True}),
    "opencode": (".config/opencode/opencode.json", "mcp", {"type": "local", "timeout": 600_000}),
}
REAL_ENVIRONMENT = dict(os.environ)


@pytest.fixture
def config(tmp_path, monkeypatch, capsys):
    """Runs the command in this process. Gives its exit status, output and remarks."""
    needs_program("uvx")
    for name in ("XDG_CONFIG_HOME", "APPDATA", "CODEX_HOME", "CLAUDE_CONFIG_DIR"):
        monkeypatch.delenv(name, raising=False)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    monkeypatch.chdir(tmp_path)

    def run(*words):
        monkeypatch.setattr(sys, "argv", ["scoutkit", "config", *map(str, words)])
        with pytest.raises(SystemExit) as ending:
            main()
        return ending.value.code, *capsys.readouterr()

    return run


def entries(client, text):
    return (tomllib if client == "codex" else json).loads(text)[EXPECTED[client][1]]


def words_of(entry):
    return [entry["command"], *entry["args"]] if "args" in entry else entry["command"]


@pytest.mark.parametrize("client", EXPECTED)
def test_entries_parse_and_are_written_where_the_client_looks(config, client, tmp_path, monkeypatch):
    monkeypatch.setenv("TAVILY_API_KEY", "tvly-never-shown")
    file, _, keys = EXPECTED[client]
    status, printed, remarks = config(client, ".", "--extras", "none")
    assert status == 0 and "never-shown" not in printed + remarks
    found = entries(client, printed)
    assert list(found) == SERVERS
    for server, entry in found.items():
        program, *arguments = words_of(entry)
        assert Path(program).is_absolute() and Path(program).stem == "uvx"
        assert arguments == ["--from", str(PROJECT), server, *[str(tmp_path)] * (server == "scoutkit-images")]
        assert {key: entry[key] for key in entry.keys() - {"command", "args", "env", "env_vars"}} == keys
    assert not list(tmp_path.iterdir())

    status, _, remarks = config(client, ".", "--extras", "none", "--write")
    if file:
        assert entries(client, (tmp_path / file).read_text()) == found
    else:
        assert status == 2 and "no file to write" in remarks


@pytest.mark.outside
async def test_the_printed_commands_start(config, tmp_path):
    (tmp_path / "keys.env").write_text("IMAGE_EXTENSIONS=ppm\n")
    (tmp_path / "dot.ppm").write_bytes(b"P6 1 1 255 abc")
    printed = {client: config(client, ".", "--env-file", "keys.env", "--extras", "none")[1] for client in EXPECTED}
    commands = {tuple(words_of(entry)) for client in printed for entry in entries(client, printed[client]).values()}
    assert len(commands) == 3
    # From the cache that an earlier `uvx --from .` has filled, so that the test stays off the network.
    uv_settings = {name: value for name, value in REAL_ENVIRONMENT.items() if name.startswith(("UV_", "XDG_"))}
    homes = {name: REAL_ENVIRONMENT[name] for name in ("HOME", "USERPROFILE") if name in REAL_ENVIRONMENT}
    env = clean_environment(tmp_path / "home", uv_settings | homes | {"UV_OFFLINE": "1"})
    trial = subprocess.run([*min(commands), "--version"], env=env, capture_output=True, text=True)
    if trial.returncode and "network" in trial.stderr.lower():
        missing("uv's cache lacks the dependencies; run `uvx --from . scoutkit --version` once")
    tools = set()
    for program, *arguments in commands:
        async with Client(StdioServerParameters(command=program, args=arguments, env=env, cwd=tmp_path)) as client:
            tools |= {tool.name for tool in (await client.list_tools()).tools}
            if "scoutkit-images" in arguments:
                assert "dot.ppm" in await call_text(client, "list_images", directoryPath=str(tmp_path))
    assert {"web_search", "research", "read_image"} <= tools


def test_clients_that_hide_the_environment_are_given_names_of_variables(config, monkeypatch):
    monkeypatch.setenv("SEARXNG_URL", "http://127.0.0.1:1")
    search = {client: entries(client, config(client)[1])["scoutkit-search"] for client in EXPECTED}
    assert {"SEARXNG_URL", "DEEPSEEK_API_KEY"} <= set(search["codex"]["env_vars"])
    assert search["cursor"]["env"]["TAVILY_API_KEY"] == "${env:TAVILY_API_KEY}"
    assert search["gemini-cli"]["env"]["MIMO_API_KEY"] == "${MIMO_API_KEY}"
    assert "--env-file" in config("Claude Desktop")[2]


def test_the_source_is_the_one_that_was_installed(tmp_path):
    git = {"url": "https://example.org/kit.git", "vcs_info": {"vcs": "git", "commit_id": "c0ffee"}}
    assert recorded_source(json.dumps(git)) == "git+https://example.org/kit.git@c0ffee"
    wheel = tmp_path / "my wheels" / "scoutkit-1-py3-none-any.whl"
    record = json.dumps({"url": wheel.as_uri(), "archive_info": {}})
    for unusable in (record, ""):
        with pytest.raises(ScoutkitError, match="--from"):
            recorded_source(unusable)
    wheel.parent.mkdir()
    wheel.touch()
    assert recorded_source(record) == str(wheel)
    assert requirement(str(wheel), {"ocr", "browser"}) == f"scoutkit[browser,ocr] @ {wheel.as_uri()}"


def test_without_uvx_the_installed_commands_are_named(config, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("UV", raising=False)
    _, printed, remarks = config("cursor")
    assert Path(entries("cursor", printed)["scoutkit-search"]["command"]).parent == Path(sys.executable).parent
    assert "uvx was not found" in remarks


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["claude"], "claude-desktop"),
        (["cursor", "nowhere"], "is not a folder"),
        (["cursor", "--from", "scoutkit"], "nothing to install from"),
        (["cursor", "--extras", "gpu"], "no extra 'gpu'"),
        (["cursor", "--env-file", "nothing.env"], "is not a file"),
        (["cursor", "--file", "."], "it is not a file"),
    ],
)
def test_bad_flags_are_refused_before_anything_is_written(config, tmp_path, words, said):
    status, _, remarks = config(*words, "--write")
    assert status == 2 and said in remarks
    assert not list(tmp_path.iterdir())


def test_writing_leaves_a_backup_and_a_second_time_changes_nothing(config, tmp_path):
    file, before = tmp_path / ".claude.json", b'{"projects": {"a": 1.50}}'
    file.write_bytes(before)
    assert "earlier file is kept" in config("claude-code", "--write")[1]
    assert "up to date" in config("claude-code", "--write")[1]
    assert [backup.read_bytes() for backup in tmp_path.glob("*.bak")] == [before]
    assert file.read_bytes().startswith(before[:-1])


@pytest.mark.skipif(os.name == "nt", reason="links and modes")
def test_a_link_stays_a_link_and_a_mode_stays(config, tmp_path):
    real = tmp_path / "dotfile.json"
    real.write_text("{}")
    real.chmod(0o640)
    (tmp_path / ".claude.json").symlink_to(real)
    config("claude-code", "--write")
    assert list(entries("claude-code", real.read_text())) == SERVERS
    assert stat.S_IMODE(real.stat().st_mode) == 0o640
    assert stat.S_IMODE(next(tmp_path.glob("*.bak")).stat().st_mode) == 0o600


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_the_encoding_and_line_ends_stay(config, tmp_path, encoding):
    file, head = tmp_path / "mcp.json", '// café\r\n{\r\n\t"inputs": []'
    file.write_bytes(f"{head}\r\n}}".encode(encoding))
    assert config("vscode", "--write", "--file", file)[0] == 0
    assert file.read_bytes().startswith(head.encode(encoding))
    text = file.read_bytes().decode(encoding)
    assert '\r\n\t\t"scoutkit-search": {\r\n' in text and text.count("\n") == text.count("\r\n")


@pytest.mark.parametrize(
    ("client", "content", "said"),
    [
        ("cursor", b'{\n"a": 1\n"b": 2}', "line 3"),
        ("cursor", b"[]", "does not hold an object"),
        ("cursor", b'{"mcpServers": []}', "`mcpServers` is not an object"),
        ("cursor", b"{} /* never closed", "not valid JSON"),
        ("cursor", b"[" * 100_000, "not valid JSON"),
        ("cursor", b"\xff\xfe{", "not text"),
        ("codex", b"model = gpt", "not valid TOML"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_parsed_is_left_alone(config, tmp_path, client, content, said):
    file = tmp_path / "settings"
    file.write_bytes(content)
    status, _, remarks = config(client, "--write", "--file", file)
    assert status == 2 and said in remarks and "left alone" in remarks
    assert file.read_bytes() == content and list(tmp_path.iterdir()) == [file]


@pytest.mark.parametrize("client", ["cursor", "gemini-cli"])
def test_guards_and_addresses_do_not_depend_on_the_shell(config, monkeypatch, client):
    monkeypatch.setenv("SEARCH_KEYLESS", " off")
    monkeypatch.setenv("LLM_BASE_URL", "http://localhost:11434/v1")
    monkeypatch.setenv("SEARXNG_URL", "http://me:password@localhost:8888")
    written = entries(client, config(client)[1])
    assert written[SERVERS[0]]["env"]["LLM_BASE_URL"] == "http://localhost:11434/v1" and "password" not in str(written)
    assert [written[server]["env"]["SEARCH_KEYLESS"] for server in SERVERS[:2]] == ["off", "off"]
