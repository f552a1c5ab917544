"""Merging keeps every character that is the user's."""

import json
import tomllib
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scoutkit_hub.clients import jsonc
from scoutkit_hub.clients.catalogue import CLIENTS
from scoutkit_hub.clients.launching import SERVERS, Launcher
from scoutkit_hub.clients.merging import merge
from scoutkit_hub.clients.source import requirement

SOURCE = "git+https://example.org/kit@new"


def by_uvx(extras):
    return ["uvx", "--from", requirement(SOURCE, extras)]


LAUNCHER = Launcher(by_uvx, set(), (), None)


def merged(text, client):
    return merge(text, CLIENTS[client], LAUNCHER)[0]


def only_adds(before, after):
    rest = iter(after)
    return all(character in rest for character in before)


@pytest.mark.parametrize(
    "before",
    [
        "",
        "// only a comment",
        '{"url": "http://x/*y*/", "s": ",}"}',
        '{"mcpServers": {/* none yet */}}',
        '{\n  "mcpServers": {\n    "other": {"command": "x"} // mine, }\n  }\n}\n',
        '{"mcpServers": {"other": {"args": [1, ], }, /* , */ }, }',
        '{"mcpServers": {"lost": {}}, "mcpServers": {"other": {}}}',
    ],
)
def test_json_only_gains_characters(before):
    after = merged(before, "cursor")
    assert only_adds(before, after)
    assert list(jsonc.parse(after)["mcpServers"])[-3:] == list(SERVERS)
    assert merged(after, "cursor") == after


def test_a_comment_stays_beside_its_entry():
    after = merged('{\n  "servers": {\n    "other": {} // mine\n  }\n}\n', "vscode")
    assert '    "other": {}, // mine\n    "scoutkit-search": {\n      "type": "stdio",\n' in after


VALUES = st.recursive(
    st.none() | st.integers() | st.text('/*"\\,}{\n é'),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text('a/"}'), inner, max_size=3),
    max_leaves=8,
)


@given(st.dictionaries(st.text("ab/"), VALUES, max_size=3), st.sampled_from([None, 0, 4, "\t"]), st.booleans())
def test_any_json_keeps_its_content(others, indent, commented):
    before = json.dumps(others | {"mcpServers": others}, indent=indent)
    after = merged(before.replace("\n", ' // "},\n') if commented else before, "cursor")
    document = jsonc.parse(after) if commented else json.loads(after)
    assert all(document["mcpServers"].pop(server) for server in SERVERS)
    assert document == json.loads(before) and only_adds(before, after)


@pytest.mark.parametrize(
    "before",
    [
        '# mine\nmodel = "x"  # why',
        "[mcp_servers.other]\r\ncommand = 'x'\r\n\r\n# about tui\r\n[tui]\r\na = 1\r\n",
        '[[a]]\nx = 1\n[mcp_servers.other]\ncommand = "x"\n[[a]]\nx = 2\n',
        'mcp_servers = { other = { command = "x" } }\n',
        'mcp_servers.other.command = "x"\n',
        '[mcp_servers.scoutkit-search.env]\nTAVILY_API_KEY = "mine" # secret\n\n[tui]\na = 1\n',
    ],
)
def test_toml_only_gains_characters(before):
    after = merged(before, "codex")
    assert only_adds(before, after)
    assert all(tomllib.loads(after)["mcp_servers"][server]["args"][-1] == server for server in SERVERS)
    assert after.count("\r\n") in (0, after.count("\n"))
    assert merged(after, "codex") == after


@pytest.mark.parametrize("client", ["gemini-cli", "codex"])
def test_an_upgrade_changes_the_source_and_nothing_else(client):
    first = Launcher(
        lambda _: ["uvx", "--from", SOURCE.replace("new", "old")], set(), [Path("pictures")], Path("keys.env")
    )
    mine = merge("", CLIENTS[client], first)[0].replace("600", "77").replace("${MIMO_API_KEY}", "my-key")
    mine = mine.replace('uvx"\n', 'uvx"  # mine\n')
    assert "pictures" in mine and "keys.env" in mine
    assert merged(mine, client) == mine.replace("@old", "@new")


def test_extras_chosen_earlier_stay(monkeypatch):
    monkeypatch.setattr("scoutkit_hub.clients.launching.installed_extras", set)
    before = merge("", CLIENTS["opencode"], Launcher(by_uvx, {"ocr"}, (), None))[0]
    assert f"scoutkit[ocr] @ {SOURCE}" in before
    assert merge(before, CLIENTS["opencode"], Launcher(by_uvx, None, (), None))[0] == before


def test_an_entry_for_a_hosted_server_is_left_alone():
    hosted = {"type": "http", "url": "https://example.org/search/mcp"}
    after, left = merge(json.dumps({"servers": {"scoutkit-search": hosted}}), CLIENTS["vscode"], LAUNCHER)
    assert json.loads(after)["servers"]["scoutkit-search"] == hosted and left == {"scoutkit-search": False}


def test_opencode_2_is_recognised_by_its_file():
    servers = json.loads(merged('{"mcp": {"servers": {}}}', "opencode"))["mcp"]["servers"]
    assert servers["scoutkit-search"] == {"type": "local", "command": ["uvx", "--from", SOURCE, "scoutkit-search"]}
