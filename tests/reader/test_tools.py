"""The reader as a client sees it, through `fetch_page` and `read_url`."""

import asyncio
import re
from statistics import mean

import pytest

from benchmarks.passages import BUDGET, pages_of
from benchmarks.reader.pages import load_pages, word_f1
from benchmarks.reader.speed import extract
from scoutkit.text.markdown import plain_text
from tests.reader.bad_inputs import BAD_INPUTS, HEAVY_INPUTS, serve_bad_input
from tests.reader.documents import PROSE, article
from tests.support.clients import call_error, call_json, call_text, connect
from tests.support.loopback import Loopback
from tests.support.outside import shared_data

LONG_PAGE = article("".join(f"<h2>Week {n}</h2><p>{PROSE} The code is tide{n}x.</p>" for n in range(40)))


def search_server(site, **env):
    return connect("scoutkit-search", env={"MCP_FETCH_ALLOW_HOSTS": site.host} | env)


async def test_both_tools_page_and_query_alike(site, other_site):
    url = site.add(LONG_PAGE)
    async with (
        search_server(site) as search,
        connect("scoutkit-research", env={"MCP_FETCH_ALLOW_HOSTS": site.host}) as research,
    ):
        whole = await call_json(search, "fetch_page", url=f" <{url}#top> ")
        first = await call_json(search, "fetch_page", url=url, max_chars=1000)
        rest = await call_json(search, "fetch_page", url=url, start=first["next_start"])
        assert first["text"] + rest["text"] == whole["text"]
        assert (first["truncated"], rest["truncated"], rest["next_start"]) == (True, False, None)

        text = await call_text(research, "read_url", url=url, maxLength=1000)
        assert text.startswith(f"Content from {url}:\n\n{first['text']}")
        assert f"start={first['next_start']}" in text
        answer = await call_text(research, "read_url", url=url, maxLength=500, query="tide31x")
        assert whole["text"][int(re.search(r"start=(\d+) \| Tides > Week 31", answer)[1]) :].startswith("## Week 31")

        assert "MCP_FETCH_ALLOW_HOSTS" in await call_error(search, "fetch_page", url=other_site.url)
        assert (await call_error(research, "read_url", url=f"{site.url}/gone")).startswith(
            "Failed to read URL: HTTP 404"
        )
    assert other_site.requests == []


async def test_bad_inputs_end_clearly_while_other_calls_are_answered():
    expected = {name: cause for name, (_, cause) in BAD_INPUTS.items()} | {"pdf-bomb": HEAVY_INPUTS["pdf-bomb"][1]}
    with Loopback(serve_bad_input) as site:
        for name in expected:  # builds the bombs, which takes longer than the deadline
            (BAD_INPUTS | HEAVY_INPUTS)[name][0]()
        async with search_server(site, MCP_FETCH_TIMEOUT_S=5) as client:
            drip = asyncio.create_task(client.call_tool("fetch_page", {"url": f"{site.url}/slow-drip"}))
            assert PROSE in (await call_json(client, "fetch_page", url=site.url))["text"]
            assert not drip.done()
            for name, cause in expected.items():
                result = await (
                    drip if name == "slow-drip" else client.call_tool("fetch_page", {"url": f"{site.url}/{name}"})
                )
                assert cause in result.content[0].text, name


@pytest.mark.outside
async def test_real_pages(site):
    scores, folder = [], shared_data("pages")
    async with search_server(site) as client:
        for page in load_pages(folder)[::20]:
            found = extract(page)
            if found.refresh_to or found.needs_scripts or found.obstacle:
                continue  # reading it could call on its real host
            result = await call_json(
                client, "fetch_page", url=site.add(page.html, f"/{len(scores)}"), max_chars=100_000
            )
            scores.append(word_f1(plain_text(result["text"]), page.content))
    assert len(scores) > 40
    assert mean(scores) > 0.78  # a floor against regressions; the benchmark gives the figure


@pytest.mark.outside
async def test_questions_find_their_paragraph_in_twelve_languages(site):
    hits, folder = [], shared_data("research", "xquad")
    async with search_server(site) as client:
        for path in sorted(folder.glob("*.jsonl")):
            text, questions = list(pages_of(path))[-1]
            url = site.add(text.encode(), f"/{path.stem}")
            for question, gold in questions[::10]:
                result = await call_json(client, "fetch_page", url=url, query=question, max_chars=BUDGET)
                hits.append(gold[-60:] in result["text"])
    assert mean(hits) > 0.9
