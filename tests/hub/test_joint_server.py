"""Every tool at one address, the two tools of ChatGPT, and links to exports."""

import io
import json
import re
import zipfile
from types import SimpleNamespace

import httpx
import pytest

from scoutkit import Settings
from scoutkit_serving.signing import Signer
from tests.servers.test_tool_lists import TOOLS
from tests.standins import World
from tests.support.clients import call_error, call_json, spawn
from tests.support.crashes import hold_the_model
from tests.support.processes import serving
from tests.support.sign_in import with_headers

TOKEN = "joint-token-0123456789"
EVERY_TOOL = sorted({name for names in TOOLS.values() for name in names.split()})
LINES = [f"Line {number} of the ferry log." for number in range(2000)]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    (root := tmp_path_factory.mktemp("documents")).joinpath("ferry log.md").write_text("\n\n".join([*LINES, TOKEN]))
    with World() as world:
        env = world.env("tavily", "openrouter", SCOUTKIT_TOKEN=TOKEN, DOCUMENT_ROOTS=root, SCOUTKIT_WAIT_S=3)
        with serving(tmp_path_factory.mktemp("joint"), env=env) as server:
            headers = {"Authorization": f"Bearer {TOKEN}"}
            yield SimpleNamespace(
                url=server.url, world=world, connect=lambda: with_headers(f"{server.url}/mcp", headers)
            )


async def both_forms(client, tool, **arguments):
    while (result := await client.call_tool(tool, arguments)).is_error:
        assert "Call search again" in result.content[0].text
    [block] = result.content
    assert json.loads(block.text) == result.structured_content and len(block.text) < 40_000
    return result.structured_content


async def whole(client, name):
    """A status that says to wait is no part of the text."""
    text = ""
    while name:
        part = await both_forms(client, "fetch", id=name)
        name = part["metadata"].get("next")
        if part["metadata"].get("status", "done") == "done":
            text += re.sub(r"\n\n\[There is more\..*\]$", "", part["text"])
    return text


async def test_one_address_has_every_tool_once_and_chatgpts_two(site):
    async with site.connect() as client:
        tools = (await client.list_tools()).tools
        assert (await client.list_prompts()).prompts
    assert sorted(tool.name for tool in tools) == sorted([*EVERY_TOOL, "search", "fetch"])
    listed = [tool.model_dump(by_alias=True, exclude_none=True) for tool in tools]
    assert len(json.dumps(listed)) < 20_000
    for tool, argument in zip(tools, ("query", "id"), strict=False):
        assert list(tool.input_schema["properties"]) == tool.input_schema["required"] == [argument]
        assert tool.annotations.read_only_hint and tool.output_schema


async def test_one_command_has_every_tool_once_and_gives_no_link(world, tmp_path):
    async with spawn("scoutkit", "mcp", tmp_path, env=world.env("tavily")) as client:
        assert sorted(tool.name for tool in (await client.list_tools()).tools) == EVERY_TOOL
        report = await call_json(client, "research", topic="Lindholm ferry", format="json")
        assert "url" not in await call_json(client, "get_result", job_id=report["report_id"], export="markdown")


async def test_search_finds_pages_and_documents_and_fetch_reads_each_whole(site):
    async with site.connect() as client:
        results = (await both_forms(client, "search", query="ferry"))["results"]
        assert all(each.keys() == {"id", "title", "url"} for each in results)
        [document] = [each for each in results if not each["url"]]
        page = await both_forms(client, "fetch", id=site.world.library.address(1))
        text = await whole(client, document["id"])
        assert "outside" in await call_error(client, "fetch", id=__file__)
    assert page["url"] in [each["url"] for each in results] and "1887" in page["text"]
    assert re.findall(r"Line \d+ of the ferry log\.", text) == LINES and TOKEN not in text


async def test_fetch_waits_for_a_job_and_gives_all_of_a_long_result(site):
    reply, (_, go_on) = site.world.model.reply, hold_the_model(site.world)
    draft = " ".join(f"Ferry {number} is blue ({site.world.library.address(1)})." for number in range(120))
    async with site.connect() as client:
        job_id = (await call_json(client, "check_citations", text=draft))["job_id"]
        assert (await both_forms(client, "fetch", id=job_id))["metadata"] == {"status": "running", "next": job_id}
        site.world.model.reply = reply
        go_on.set()
        text = await whole(client, f"`{job_id.upper()}`")
        assert "There is no job" in await call_error(client, "fetch", id="0" * 16)
    assert len(text) > 20_000 and len(json.loads(text)["claims"]) == 120


async def test_an_exports_link_downloads_it_with_no_token_until_it_expires(site):
    async with site.connect() as client:
        job_id = (await call_json(client, "research_batch", topics=["Lindholm ferry"]))["jobs"][0]["job_id"]
        await whole(client, job_id)
        link = (await call_json(client, "get_result", job_id=job_id, export="docx"))["url"]
    download = httpx.get(link)
    assert b"1887" in zipfile.ZipFile(io.BytesIO(download.content)).read("word/document.xml")
    assert re.fullmatch(r"attachment; .*\.docx", download.headers["content-disposition"]) and TOKEN not in link

    def status(lasts_s, token=TOKEN, purpose="download"):
        ticket = Signer(Settings(scoutkit_token=token), purpose).sign(
            {"job": job_id, "form": "html", "owner": ""}, lasts_s
        )
        return httpx.get(f"{site.url}/download", params={"ticket": ticket}).status_code

    assert [status(60), status(-1), status(60, token="another"), status(60, purpose="session")] == [200, 403, 403, 403]
