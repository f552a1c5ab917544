"""`scoutkit config`, always under a home of its own."""

import json
import os
import re
import stat
import subprocess
import sys
import tomllib
from base64 import b64decode
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import parse_qsl, unquote, urlsplit

import pytest
from mcp import Client, StdioServerParameters

from scoutkit.errors import ScoutkitError
from scoutkit_hub.cli import main
from scoutkit_hub.clients import catalogue
from scoutkit_hub.clients.source import EXTRAS, recorded_source, requirement
from tests.support.clients import call_text, clean_environment, installed
from tests.support.loopback import Loopback, Reply
from tests.support.outside import PROJECT, held_to_pins, needs_program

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
    for name in ("XDG_CONFIG_HOME", "APPDATA", "CODEX_HOME", "CLAUDE_CONFIG_DIR", "LOCALAPPDATA", "GEMINI_CLI_HOME"):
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
        assert Path(program).with_suffix("") == Path(installed(server))
        assert arguments == [str(tmp_path)] * (server == "scoutkit-images")
        assert {key: entry[key] for key in entry.keys() - {"command", "args", "env", "env_vars"}} == keys
    assert not list(tmp_path.iterdir())

    status, _, remarks = config(client, ".", "--extras", "none", "--write")
    if file:
        assert entries(client, (tmp_path / file).read_text()) == found
    else:
        assert status == 2 and "no file to write" in remarks


@pytest.mark.outside
@pytest.mark.timeout(900)
@pytest.mark.parametrize("started_by", ["this installation", "uvx"])
async def test_written_entries_start_with_the_package_index_out_of_reach(tmp_path, started_by):
    (tmp_path / "keys.env").write_text("IMAGE_EXTENSIONS=ppm\n")
    (tmp_path / "dot.ppm").write_bytes(b"P6 1 1 255 abc")
    uvx = [needs_program("uvx"), "--python", sys.executable, "--from", PROJECT, "scoutkit"]
    scoutkit, commands = uvx if started_by == "uvx" else [installed("scoutkit")], set()
    # Each run through uvx installs again, and the shapes of the entries do not depend on it.
    for client in ("claude-desktop",) if started_by == "uvx" else ("claude-desktop", "codex", "opencode"):
        words = [*scoutkit, "config", client, ".", "--env-file", "keys.env", "--write", "--file", client]
        env = REAL_ENVIRONMENT | held_to_pins(tmp_path) | {"SCOUTKIT_HOME": str(tmp_path / "home")}
        subprocess.run(words, env=env, cwd=tmp_path, check=True)
        commands |= {tuple(words_of(entry)) for entry in entries(client, (tmp_path / client).read_text()).values()}
    assert len(commands) == 3
    tools = set()
    with Loopback(lambda _: Reply(status=503)) as nowhere:
        cut_off = dict.fromkeys(("UV_DEFAULT_INDEX", "HTTP_PROXY", "HTTPS_PROXY"), nowhere.url)
        env = clean_environment(tmp_path / "home", cut_off | {"UV_CACHE_DIR": tmp_path / "empty"})
        for program, *arguments in commands:
            async with Client(StdioServerParameters(command=program, args=arguments, env=env, cwd=tmp_path)) as client:
                tools |= {tool.name for tool in (await client.list_tools()).tools}
                if "scoutkit-images" in program:
                    assert "dot.ppm" in await call_text(client, "list_images", directoryPath=str(tmp_path))
                else:
                    assert "jobs" in await call_text(client, "get_result")
    assert {"web_search", "research", "read_image"} <= tools and nowhere.requests == []


def test_another_source_is_printed_as_uvx_and_installs_nothing(config, monkeypatch, tmp_path):
    monkeypatch.setattr("scoutkit_hub.config.find_uvx", lambda: tmp_path / "uvx")
    words = ("claude-code", "--from", PROJECT, "--extras", "none")
    _, printed, remarks = config(*words)
    assert entries("claude-code", printed)[SERVERS[0]]["args"] == ["--from", str(PROJECT), SERVERS[0]]
    assert "needs the package index" in remarks and not list(tmp_path.iterdir())
    assert "could not be installed" in config(*words, "--write")[2]


def test_a_second_write_updates_the_variables_and_keeps_the_users(config, monkeypatch, tmp_path):
    monkeypatch.setenv("BACKEND", "mimo")
    cursor, codex = (tmp_path / EXPECTED[client][0] for client in ("cursor", "codex"))
    config("cursor", "--write"), config("codex", "--write")
    cursor.write_text(cursor.read_text().replace('"${env:MIMO_API_KEY}"', '"sk-mine", "MINE": "1"'))
    monkeypatch.setenv("BACKEND", "brave")
    monkeypatch.setenv("LLM_MODEL", "m")
    config("cursor", "--write"), config("codex", "--write")
    wanted = {"BACKEND": "brave", "LLM_MODEL": "m", "MIMO_API_KEY": "sk-mine", "MINE": "1"}
    assert entries("cursor", cursor.read_text())[SERVERS[0]]["env"].items() >= wanted.items()
    assert "LLM_MODEL" in entries("codex", codex.read_text())[SERVERS[0]]["env_vars"]


def test_claude_desktops_file_on_windows_is_the_one_that_it_reads(config, monkeypatch, tmp_path):
    monkeypatch.setattr(catalogue, "sys", SimpleNamespace(platform="win32"))
    find_file, name = catalogue.CLIENTS["claude-desktop"].find_file, "Roaming/Claude/claude_desktop_config.json"
    classic, packaged = tmp_path / "AppData" / name, tmp_path / "AppData/Local/Packages/Claude_x1/LocalCache" / name
    assert find_file() == classic
    packaged.parent.mkdir(parents=True)
    assert find_file() == packaged
    for file in (classic, packaged):
        file.parent.mkdir(parents=True, exist_ok=True)
        file.touch()
        assert find_file() == file


def test_install_links_hold_the_printed_entries(config):
    _, printed, remarks = config("cursor")
    links = [dict(parse_qsl(urlsplit(link).query)) for link in re.findall(r"cursor://\S+", remarks)]
    assert {link["name"]: json.loads(b64decode(link["config"])) for link in links} == entries("cursor", printed)
    _, printed, remarks = config("vscode")
    linked = [json.loads(unquote(link)) for link in re.findall(r"vscode:mcp/install\?(\S+)", remarks)]
    assert {entry.pop("name"): entry for entry in linked} == entries("vscode", printed)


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
    _, printed, _ = config("cursor")
    assert Path(entries("cursor", printed)["scoutkit-search"]["command"]).parent == Path(sys.executable).parent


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


def test_every_extra_of_the_project_can_be_chosen():
    declared = tomllib.loads((PROJECT / "pyproject.toml").read_text())["project"]["optional-dependencies"]
    assert set(EXTRAS) == set(declared)


def test_it_gives_the_doctors_warnings_and_refuses_a_value_that_stops_the_servers(config, tmp_path):
    words = ["cursor", "--write", "--file", file := tmp_path / "mcp.json", "--env-file", tmp_path / "s.env"]
    (tmp_path / "s.env").write_text("SCOUTKIT_WAIT_S=30s")
    status, _, said = config(*words)
    assert status == 2 and "SCOUTKIT_WAIT_S=30s" in said and not file.exists()
    (tmp_path / "s.env").write_text("DEEPSEK_API_KEY=sk-1\nDOCUMENT_ROOT=/a")
    said = config(*words)[2]
    assert "Did you mean DEEPSEEK_API_KEY?" in said and "Did you mean DOCUMENT_ROOTS?" in said


def test_document_folders_go_to_search_and_research_and_outlast_an_upgrade(config, tmp_path):
    (folder := tmp_path / "papers").mkdir()
    file = tmp_path / "mcp.json"
    for more in (["--documents", tmp_path], ["--documents", folder], []):
        assert config("cursor", "--write", "--file", file, *more)[0] == 0
    arguments = [entry["args"] for entry in json.loads(file.read_text())["mcpServers"].values()]
    assert arguments == [["--documents", str(folder)]] * 2 + [[]]
