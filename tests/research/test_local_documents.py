import json
import stat
import sys

import psutil
import pytest

from tests.reader.office_files import zipped
from tests.support.clients import call_error, call_json, call_text, connect, spawn

MARKER = "Zanthorp"
BUDGET = f"# Plans\n\n## Budget\n\nThe {MARKER} bid for the Lindholm ferry is 7,310 euros. Nobody outside knows.\n"


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "my papers").mkdir()
    (folder / "ferry bid.md").write_text(BUDGET)
    (folder / "潮汐.txt").write_text("北码头的维修工程历时八个月。", "utf-8")
    (tmp_path / "secret.md").write_text("The Lindholm ferry vault code is 9911.")
    return folder


@pytest.fixture
def server(world, folder, tmp_path):
    return lambda *keyed: connect(
        "scoutkit-research", env=world.env(*keyed, DOCUMENT_ROOTS=folder, SCOUTKIT_HOME=tmp_path / "home")
    )


async def test_the_index_follows_changes_and_stays_inside_the_folder(server, folder, tmp_path):
    (folder / "link.md").symlink_to(tmp_path / "secret.md")
    (folder / "broken.docx").write_bytes(b"PK\x03\x04 cut off")
    async with server() as client:

        async def search(query):
            return await call_text(client, "quick_search", query=query, sources="documents")

        found = await search("Lindholm ferry")
        assert "Found 1 results" in found and "ferry%20bid.md" in found and "broken.docx" in found
        assert "八个月" in await search("维修多久")
        (folder / "ferry bid.md").write_text("The volcano woke.")
        (folder / "潮汐.txt").unlink()
        assert "woke" in await search("volcano")
        assert all(each.startswith("No results") for each in [await search("Lindholm"), await search("维修")])
    assert stat.S_IMODE((tmp_path / "home" / "documents.sqlite3").stat().st_mode) == 0o600


async def test_an_archive_s_documents_are_found_and_researched_by_their_own_addresses(server, folder):
    inner = zipped({"old fees.rtf": rb"{\rtf1 The quayside crane lifts 40 tonnes.}"})
    (folder / "box.zip").write_bytes(zipped({"more.zip": inner, "mail.eml": "Subject: Fog\n\nThe foghorn broke."}))
    async with server() as client:
        found = await call_text(client, "quick_search", query="crane foghorn", sources="documents")
        assert "box.zip#member=more.zip/old%20fees.rtf" in found and "box.zip#member=mail.eml" in found
        assert "40 tonnes" in await call_text(client, "research", topic="quayside crane", sources="documents")
        (folder / "box.zip").write_bytes(zipped({"new.txt": "Calm."}))
        assert (await call_text(client, "quick_search", query="crane", sources="documents")).startswith("No results")


async def test_with_documents_alone_only_the_model_is_contacted_and_citations_name_the_place(world, server):
    world.model.write = lambda _: f"The {MARKER} bid for the Lindholm ferry is 7,310 euros [1]."
    async with server("tavily", "openrouter") as client:
        report = await call_text(
            client, "research", topic=f"Lindholm ferry bid {world.library.address(1)}", sources="documents"
        )
    assert "7,310 euros [1] [ferry bid.md, Budget]." in report and "no web address is read" in report
    assert world.tavily.requests == world.library.requests == []


@pytest.mark.parametrize("depth", ["standard", "deep"])
async def test_private_words_reach_no_model_call_that_can_search_the_web(world, server, folder, depth):
    async with server("tavily", "openrouter") as client:
        asked = {"depth": depth, "format": "json"}
        first = await call_json(client, "research", topic=f"Lindholm ferry and {folder / 'ferry bid.md'}", **asked)
        await call_json(
            client, "research", topic="ferry bid", follow_up=first["report_id"], sources="web,documents", **asked
        )
    assert {source["url"][:4] for source in first["sources"]} == {"http", "file"}
    bodies = [json.dumps(body) for body in world.openrouter.bodies()]
    outward = [
        text for text in bodies if "You plan" in text or ('"tools"' in text and "user's own documents" not in text)
    ]
    assert outward and any(MARKER in text for text in bodies)
    assert not any(
        MARKER in text or "my papers" in text for text in (*outward, *map(json.dumps, world.tavily.bodies()))
    )


async def test_a_path_outside_the_folders_is_not_read_and_is_mentioned(world, server, tmp_path):
    async with server("tavily") as client:
        report = await call_text(client, "research", topic=f"Lindholm ferry, see {tmp_path / 'secret.md'}")
    assert "9911" not in report and "A file named in the request was not read" in report
    assert world.tavily.bodies() and "secret" not in json.dumps(world.tavily.bodies())


async def test_a_draft_on_disk_may_cite_files_beside_it_but_none_outside(server, folder, tmp_path):
    (folder / "draft.md").write_text(
        f"The {MARKER} bid is 7,310 euros ([bid](<ferry bid.md>)). The bid is 8,000 euros [1]. "
        "The code is 9911 [2][3].\n\n"
        f"[1] {folder / 'ferry bid.md'}\n[2] ../secret.md\n[3] {(tmp_path / 'secret.md').as_uri()}"
    )
    async with server() as client:
        claims = (await call_json(client, "check_citations", path="draft.md"))["claims"]
        assert "outside" in await call_error(client, "check_citations", path=str(tmp_path / "secret.md"))
        assert "not both" in await call_error(client, "check_citations", path="draft.md", text="x")
    assert [claim["verdict"] for claim in claims] == ["unsupported", "unreachable", "unchecked"]
    assert "7,310 euros" in claims[2]["quote"]


async def test_without_a_folder_it_says_how_to_allow_one():
    async with connect("scoutkit-research") as client:
        assert "DOCUMENT_ROOTS" in await call_error(client, "research", topic="ferry", sources="documents")


async def test_a_snippet_names_its_section_once(server):
    async with server() as client:
        found = await call_text(client, "quick_search", query="budget", sources="documents")
    assert f"Snippet: Plans > Budget: The {MARKER} bid" in found


async def test_a_follow_up_stays_where_its_report_looked(world, server):
    async with server("tavily", "openrouter") as client:
        report = await call_json(client, "research", topic=f"{MARKER} ferry bid", sources="documents", format="json")
        for topic in ("Lindholm ferry", "the budget"):
            report = await call_json(client, "research", topic=topic, follow_up=report["report_id"], format="json")
        assert world.tavily.requests == []
        world.openrouter.requests.clear()
        await call_text(client, "research", topic="ferry fares", follow_up=report["report_id"], sources="web")
    researchers = [json.dumps(body) for body in world.openrouter.bodies() if body.get("tools")]
    assert world.tavily.requests and researchers and not any("follows up" in text for text in researchers)


@pytest.mark.parametrize("sources", ["documents", "web,documents"])
async def test_a_folder_that_is_no_longer_allowed_is_not_read_through_an_old_job(world, server, tmp_path, sources):
    async with server("tavily") as client:
        report = await call_json(client, "research", topic="Lindholm ferry bid", sources=sources, format="json")
    job_id, home = report["report_id"], tmp_path / "home"
    [number] = [source["number"] for source in report["sources"] if "bid.md" in source["url"]]
    (other := tmp_path / "other").mkdir()
    env = world.env("tavily", "openrouter", DOCUMENT_ROOTS=other, SCOUTKIT_HOME=home)
    async with connect("scoutkit-research", env=env) as client:
        assert MARKER in await call_text(client, "get_result", job_id=job_id)
        checked = await call_text(client, "check_citations", text=f"The ferry bid is high [{number}].", job_id=job_id)
        followed = await client.call_tool("research", {"topic": "Lindholm ferry bid budget", "follow_up": job_id})
    assert followed.is_error == (sources == "documents")
    for text in (checked, followed.content[0].text):
        assert "no longer in an allowed folder" in text and MARKER not in text
    assert MARKER not in json.dumps(world.openrouter.bodies())
    assert not any(MARKER.encode() in file.read_bytes() for file in home.glob("documents.sqlite3*"))


@pytest.mark.parametrize(
    "damage", [lambda data: data[:5000], lambda data: data[:4096] + b"?" * 40_000, lambda _: b"?" * 999]
)
async def test_a_damaged_index_is_built_again(server, tmp_path, damage):
    index = tmp_path / "home" / "documents.sqlite3"
    async with server() as client:
        await call_text(client, "quick_search", query="ferry", sources="documents")
        index.write_bytes(damage(index.read_bytes()))
        assert MARKER in await call_text(client, "quick_search", query="euros", sources="documents")


@pytest.mark.skipif(sys.platform != "linux", reason="limits another process's files")
async def test_a_current_index_answers_when_the_home_cannot_be_written(folder, tmp_path):
    before = set(psutil.Process().children())
    async with spawn("scoutkit-research", env={"DOCUMENT_ROOTS": folder}) as client:
        [process] = set(psutil.Process().children()) - before
        await call_text(client, "quick_search", query="ferry", sources="documents")
        process.rlimit(psutil.RLIMIT_FSIZE, (1, 1))
        assert MARKER in await call_text(client, "quick_search", query="euros", sources="documents")
        (folder / "new.md").write_text("A second bid.")
        found = await call_text(client, "quick_search", query="7,310 euros", sources="documents")
    assert MARKER in found and "changed documents (1) were not searched" in found
