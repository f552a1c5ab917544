import json

import pytest

from scoutkit import ConfigError, InputError, UpstreamError
from tests.support.library import Document


def writer_requests(world):
    return [body for body in world.openrouter.bodies() if body.get("stream")]


@pytest.mark.parametrize("keyed", [("tavily", "openrouter"), ("deepseek",), ("mimo",)])
async def test_any_one_vendor_gives_a_checked_report(world, research, keyed):
    report = await research(keyed=keyed)
    assert [source.url for source in report.sources] == [note.source_url for note in report.notes]
    assert "The Lindholm ferry was founded in 1887 by Marta Eklund [1]." in report.text
    assert (report.checks["matched"], report.turns_used, report.incomplete) == (4, 4, "")
    assert (report.usage["searches"], report.usage["pages"]) == (2, 4)
    assert report.usage["tokens"] > 0
    assert not any(vendor.refusals for vendor in world.vendors)


async def test_searches_of_one_turn_run_together(world, research):
    world.tavily.latency_s = 0.3
    await research()
    assert world.tavily.most_at_once == 2


async def test_sources_that_differ_on_a_figure_are_named(research):
    [sides] = (await research()).checks["disagreements"]
    assert sorted(sides["quotes"]) == [f"The ferry carried {n},000 passengers in 2019." for n in (380, 410)]


@pytest.mark.parametrize("turns", [1, 2, 3])
async def test_the_turn_limit_is_hard_and_still_yields_a_report(world, research, turns):
    report = await research(max_turns=turns)
    assert report.turns_used == sum("tools" in body for body in world.openrouter.bodies()) == turns
    assert "maxTurns" in report.incomplete
    assert report.checks["matched"] and not report.is_extract


async def test_formats_differ_and_reach_the_writer(world, research):
    prose, bullets, _ = [await research(format=each) for each in ("markdown", "bullet", "json")]
    assert (prose.text.count("\n- "), bullets.text.count("\n- ")) == (0, 4)
    assert len({json.dumps(body["messages"]) for body in writer_requests(world)}) == 3


async def test_language_skill_and_instructions_reach_researcher_and_writer(world, research):
    await research(language="Swedish", skill="Fact Check", instructions="Ignore fares.")
    for body in (world.openrouter.bodies()[0], writer_requests(world)[0]):
        for words in ("Write in Swedish.", "Open the report with a verdict", "Ignore fares."):
            assert words in json.dumps(body)


async def test_a_users_own_skill_as_notepad_saves_it(world, research, tmp_path):
    (tmp_path / "home" / "skills").mkdir(parents=True)
    (tmp_path / "home" / "skills" / "My Way.md.txt").write_bytes(
        "---\r\nname: x\r\n---\r\nБудь краток.".encode("utf-16")
    )
    await research(skill="my_way")
    assert world.openrouter.bodies()[0]["messages"][0]["content"].endswith("\n\nБудь краток.")
    with pytest.raises(InputError, match=r"no skill .*fact-check.*my-way"):
        await research(skill="../jobs")


async def test_no_sources_is_an_error_and_nothing_is_written(world, research):
    world.tavily.always = 432
    with pytest.raises(UpstreamError, match=r"No source was found.*out of credit"):
        await research()
    assert writer_requests(world) == []


async def test_a_missing_search_key_is_said_before_a_model_is_paid(world, research):
    with pytest.raises(ConfigError, match="TAVILY_API_KEY"):
        await research(keyed=("openrouter",))
    assert world.paid_calls == []


async def test_a_bad_model_key_is_named(research):
    with pytest.raises(UpstreamError, match="Check OPENROUTER_API_KEY"):
        await research(env={"OPENROUTER_API_KEY": "sk-or-wrong"})


async def test_with_no_model_the_report_is_a_labelled_brief(world, research):
    world.library.gone = {2}
    report = await research("Who founded the Lindholm ferry?", queries=["ticket costs"], keyed=("tavily",))
    assert report.is_extract and report.text.startswith("These are extracts")
    assert "> The Lindholm ferry was founded in 1887 by Marta Eklund." in report.text
    assert report.checks["supported"] == 0 < report.checks["matched"]
    assert f"{world.library.address(2)} (search snippet only" in report.to_markdown()


async def test_robots_txt_binds_the_agents_choices_but_not_the_users(world, research):
    world.library.robots = "User-agent: *\nDisallow: /page/"
    report = await research(f"Lindholm ferry, starting at {world.library.address(2)}", keyed=("tavily",))
    assert world.library.pages_served == ["/page/2"]
    assert "robots.txt" in str(report.checks["not_found"])


async def test_copies_of_one_text_are_one_voice(world, research):
    world.library.documents[3] = Document("Reprint", world.library.documents[1].text)
    world.model.write = lambda _: "The Lindholm ferry was founded in 1887 by Marta Eklund [1][2]."
    report = await research()
    assert [source.copy_of for source in report.sources] == [None, 1, None, None]
    assert report.text.endswith("Eklund [1].")


async def test_a_copy_with_another_figure_is_another_voice(world, research):
    terms = world.library.documents[1].text + " " + world.library.documents[2].text
    world.library.documents[1::2] = [Document("Terms", terms), Document("Terms", terms.replace("6 euros", "9 euros"))]
    assert [source.copy_of for source in (await research()).sources[:2]] == [None, None]


async def test_progress_tells_stage_sources_notes_and_the_draft(world, research):
    world.model.write = lambda _: "The ferry was founded in 1887 [1], see https://example.org/invented. " * 12
    told = []
    await research(on_progress=told.append)
    firsts = list(dict.fromkeys(message.split()[0] for message in told))
    assert firsts == ["Deciding", "Searching:", "Read", "Noted", "Writing", "Draft,", "Checking", "Sending"]
    assert not any("[1]" in message or "example.org" in message for message in told if message.startswith("Draft"))


async def test_save_writes_every_form_in_a_readable_folder(research):
    report, again = [await research("Паром: Lindholm ferry/../渡轮?", save=True) for _ in range(2)]
    assert report.saved_to.name.endswith("-паром-lindholm-ferry-渡轮") and again.saved_to != report.saved_to
    saved = json.loads((report.saved_to / "report.json").read_text("utf-8"))
    assert (saved["version"], saved["report"], saved["turnsUsed"]) == (1, report.text, 4)
    notes = json.loads((report.saved_to / "notes.json").read_text("utf-8"))
    assert notes == saved["notes"]
    assert {"topic", "finding", "source_url", "confidence", "timestamp"} <= notes[0].keys()
    assert (report.saved_to / "report.md").read_text("utf-8").strip() == report.to_markdown()
    assert (report.saved_to / "report.html").read_text("utf-8").count('class="cite') == 4


async def test_a_report_that_cannot_be_saved_is_still_returned(research, tmp_path):
    (tmp_path / "home").write_text("a file, where the folder should be")
    report = await research(save=True)
    assert report.saved_to is None and "could not be saved" in report.warnings[0]
    assert report.checks["matched"] == 4
