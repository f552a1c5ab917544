import asyncio
import re
import threading

from tests.standins.model import turn_of
from tests.support.clients import call_error, call_json, call_text, connect, spawn
from tests.support.crashes import finish

KEYED = ("tavily", "openrouter")


async def test_every_tool_of_the_original_keeps_its_text(world):
    history = world.library.address(1)
    async with connect("scoutkit-research", env=world.env(*KEYED)) as client:
        report = await call_text(client, "research", topic="Lindholm ferry", max_turns="10", format=None)
        hits = await call_text(client, "quick_search", query="founded", maxResults=50.0)
        page = await call_text(client, "read_url", url=history, maxLength=80)
        assert await call_text(client, "quick_search", query="zzz") == "No results found."
        checked = await call_json(client, "check_citations", text=f"Its first boat burned coal ({history}).")
    assert report.startswith(
        "# Research Report: Lindholm ferry\n\n**Turns used:** 4\n"
        "**Notes collected:** 4\n**Format:** markdown\n\n---\n\n"
    )
    assert (
        f"\n\n---\n\n## Raw Research Notes\n\n### Facts\n- **Confidence:** high\n- **Source:** {history}\n"
        "- **Finding:** The Lindholm ferry was founded in 1887 by Marta Eklund.\n"
    ) in report
    assert re.search(r"Work: 2 searches, 4 pages read, [\d,]+ tokens, \$0\.0050, [\d.]+ s", report)
    assert hits.startswith(
        f"Found 1 results:\n\n[1] History of the Lindholm ferry\n    URL: {history}\n"
        "    Relevance: 83%\n    Snippet: The"
    )
    assert page.startswith(f"Content from {history}:\n\n") and "[... content truncated ...]" in page
    assert checked["claims"][0].items() >= {"url": history, "verdict": "matched"}.items()
    assert world.openrouter.bodies()[0]["model"] == "minimax/minimax-m3"


async def test_failures_keep_their_first_words(world):
    async with connect("scoutkit-research", env=world.env()) as client:
        assert re.match(r"Error: .*TAVILY_API_KEY", await call_error(client, "quick_search", query="tides"))
        assert re.match(r"Search failed: .*`query`", await call_error(client, "quick_search", query=""))
        assert re.match(r"Research failed: .*`maxTurns`", await call_error(client, "research", topic="x", maxTurns=101))
        assert re.match(
            r"Failed to read URL: .*404", await call_error(client, "read_url", url=world.library.address(9))
        )
        assert "Give 1 to 20" in await call_error(client, "research_batch", topics=list(map(str, range(21))))


async def test_a_slow_call_becomes_a_job_that_is_joined_followed_and_kept_as_a_resource(world):
    world.set_latency(0.3)
    told = []

    async def tell(_progress, _total, message):
        told.append(message)

    async with spawn("scoutkit-research", env=world.env(*KEYED, SCOUTKIT_WAIT_S=0.3)) as client:
        states = [await call_json(client, "research", topic="Lindholm ferry") for _ in range(2)]
        job_id = states[0]["job_id"]
        assert [state["next"] for state in states] == [f'get_result(job_id="{job_id}")'] * 2
        texts = ["{"]
        while texts[-1].startswith("{"):
            texts.append(
                (await client.call_tool("get_result", {"jobId": job_id}, progress_callback=tell)).content[0].text
            )
        assert any("founded in 1887" in text for text in texts[:-1]) and "Writing" in told
        [resource] = [each for each in (await client.list_resources()).resources if "//reports/" in str(each.uri)]
        assert (await client.read_resource(resource.uri)).contents[0].text == texts[-1]
    assert len(world.paid_calls) == 7


async def test_a_call_that_the_client_gives_up_on_goes_on_and_can_be_cancelled(world):
    answer, honest = threading.Event(), world.model.research

    def hold_the_second_turn(body):
        (answer if turn_of(body) else gave_up).wait(30)
        return honest(body)

    gave_up, world.model.research = threading.Event(), hold_the_second_turn
    async with connect("scoutkit-research", env=world.env(*KEYED)) as client:
        asking = asyncio.ensure_future(client.call_tool("research", {"topic": "Lindholm ferry"}))
        while not world.openrouter.requests:
            await asyncio.sleep(0.02)
        asking.cancel()
        gave_up.set()
        while len(world.openrouter.requests) < 2:
            await asyncio.sleep(0.02)
        [job] = (await call_json(client, "get_result"))["jobs"]
        assert (await call_json(client, "get_result", job_id=job["job_id"], cancel=True))["status"] == "cancelled"
        answer.set()
        # A job that went on would have asked its next turn long before this one ends.
        await call_text(client, "research", topic="ferry fares")
    assert sum("this topic: Lindholm ferry" in str(body) for body in world.openrouter.bodies()) == 2


async def test_a_long_report_comes_in_pages(world):
    world.model.write = lambda _: (
        "The Lindholm ferry was founded in 1887 by Marta Eklund [1].\n\n" + ("Calm water, " * 40 + "no wind.\n\n") * 100
    )
    async with connect("scoutkit-research", env=world.env(*KEYED)) as client:
        first = await call_text(client, "research", topic="Lindholm ferry")
        job_id, start = re.search(r'Next: get_result\(job_id="(\w+)", start=(\d+)\)]$', first).groups()
        second = await call_text(client, "get_result", job_id=job_id, start=start)
    assert len(first) < 40_000 and (first + second).count("Calm water,") == 4000 and "Raw Research Notes" in second


async def test_a_batch_shares_work_under_one_limit_and_survives_a_failed_topic(world):
    world.set_latency(0.1)
    topics = ["ferry one", "ferry two", "zzz", "ferry three", "ferry one"]
    world.model.research = lambda body, honest=world.model.research: "" if "zzz" in str(body) else honest(body)
    async with connect("scoutkit-research", env=world.env(*KEYED, SCOUTKIT_BATCH_JOBS=2)) as client:
        jobs = (await call_json(client, "research_batch", topics=topics, format="json"))["jobs"]
        assert [job["status"] for job in jobs] == ["done", "done", "failed", "done"]
        assert (await finish(client, jobs[3]))["topic"] == "ferry three"
    assert (world.openrouter.most_at_once, len(world.library.pages_served)) == (2, 4)


async def test_skills_are_prompts(tmp_path):
    async with connect("scoutkit-research", env={"SCOUTKIT_HOME": tmp_path}) as client:
        (tmp_path / "skills" / "due-diligence").mkdir(parents=True)
        (tmp_path / "skills" / "due-diligence" / "SKILL.md").write_text(
            "---\ndescription: Vet a firm.\n---\nRead filings."
        )
        (tmp_path / "skills" / "broken.md").touch()
        prompts = {prompt.name: prompt.description for prompt in (await client.list_prompts()).prompts}
        text = (await client.get_prompt("due-diligence", {"topic": "Acme"})).messages[0].content.text
    assert prompts.keys() == {"comparison", "fact-check", "literature-review", "news-briefing", "due-diligence"}
    assert prompts["due-diligence"] == "Vet a firm."
    assert '{"topic": "Acme", "skill": "due-diligence"}' in text and text.endswith("Read filings.")
