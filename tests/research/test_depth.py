"""Deep reports, dossiers, follow-ups and exports."""

import json
import re
import zipfile
from pathlib import Path

import pytest

from tests.standins import World
from tests.standins.model import call, calls, turn_of
from tests.support.clients import call_error, call_json, call_text, connect
from tests.support.library import Document
from tests.support.loopback import Reply
from tests.support.planted import TOPIC, Diligent, planted_web

FOUNDED = "The Lindholm ferry was founded in 1887 by Marta Eklund"


@pytest.fixture
def planted():
    documents, facts = planted_web(pages=150)
    with World(documents, model=Diligent()) as world:
        yield world, facts


async def test_a_deep_report_is_planned_gathered_by_the_fast_model_and_written_section_by_section(planted):
    world, facts = planted
    async with connect(
        "scoutkit-research", env=world.env("tavily", "openrouter", LLM_FAST_MODEL="vendor/quick")
    ) as client:
        report = await call_json(client, "research", topic=TOPIC, depth="deep", format="json")
    assert re.findall(r"(?m)^## (.*)", report["report"]) == ["Summary", "Ferries", "Lighthouse", "Orchards", "Schools"]
    assert (report["title"], report["flagged"], report["incomplete"]) == ("Life on Orrin", [], False)
    assert sum(fact in report["report"] for fact in facts) >= 30 and 20 <= report["usage"]["pages"] <= 40
    bodies = world.openrouter.bodies()
    assert all((body["model"] == "vendor/quick") == ("tools" in body) for body in bodies)
    last_section = [body for body in bodies if body.get("stream")][3]["messages"][1]["content"]
    assert "Orrin schools" in last_section and "Orrin ferries" not in last_section.partition("Topic:")[0]


async def test_a_question_that_no_source_answers_gets_a_second_round_and_is_named(planted):
    world, _ = planted
    questions = [f"{TOPIC} ferries?", "Zeppelins?"]
    world.model.outline = lambda _: json.dumps({"sections": [{"title": "Travel", "questions": questions}]})
    async with connect("scoutkit-research", env=world.env("tavily", "openrouter")) as client:
        report = await call_json(client, "research", topic=TOPIC, depth="deep", format="json")
    assert report["checks"]["not_found"][0] == "No source answered this: Zeppelins?"
    [again] = [b for b in world.openrouter.bodies() if "Find further" in b["messages"][1]["content"] and not turn_of(b)]
    assert "Q2: Zeppelins?" in again["messages"][1]["content"]


async def test_sections_that_are_written_survive_a_writer_that_fails(planted):
    world, _ = planted
    write = world.model.write
    world.model.write = lambda body: "" if 'only "Orchards"' in body["messages"][1]["content"] else write(body)
    async with connect("scoutkit-research", env=world.env("tavily", "openrouter")) as client:
        report = await call_json(client, "research", topic=TOPIC, depth="deep", format="json")
    assert re.findall(r"(?m)^## (.*)", report["report"]) == ["Ferries", "Lighthouse"] and report["incomplete"]


async def test_a_researcher_whose_first_turn_fails_does_not_stop_the_others(planted):
    world, facts = planted
    research = world.model.research
    world.model.research = lambda body: "" if 'part is "Ferries"' in body["messages"][1]["content"] else research(body)
    async with connect("scoutkit-research", env=world.env("tavily", "openrouter")) as client:
        report = await call_json(client, "research", topic=TOPIC, depth="deep", format="json")
    assert "The model failed in turn 1" in report["incomplete"] and "fault of its own" not in report["incomplete"]
    assert sum(fact in report["report"] for fact in facts) >= 15


async def test_a_model_that_never_answers_is_named_beside_the_extracts_of_a_named_file(world, research, tmp_path):
    (tmp_path / "ferry.md").write_text(f"# Ferry\n\n{FOUNDED}.\n")
    world.openrouter.always = 500
    topic = f"Who founded the ferry? See {tmp_path / 'ferry.md'}"
    report = await research(topic, env={"DOCUMENT_ROOTS": str(tmp_path)}, sources="documents")
    assert FOUNDED in report.text
    assert "The model failed in turn 1" in report.incomplete and "fault of its own" not in report.incomplete


async def test_a_dossier_keeps_code_and_says_how_to_check_a_draft_against_its_stored_pages(world):
    page = "## Booking\n\nBook the ferry like this:\n\n```py\nseat = sys.argv[1]\n```\n\n"
    page += "| Seat | Fare |\n|---|---|\n| Deck | 6 |"
    world.library.documents[0] = Document("Lindholm ferry booking", "")
    handle = world.library.handle
    world.library.handle = lambda request: markdown_reply(page) if request.path == "/page/0" else handle(request)
    async with connect("scoutkit-research", env=world.env("tavily")) as client:
        dossier = await call_text(
            client, "research", topic="How do I book a seat on the ferry?", queries=["ferry founded"]
        )
        job_id = re.search(r'check_citations\(text=<your draft>, job_id="(\w+)"\)', dossier)[1]
        number = re.search(r"- \[(\d)\] History", dossier)[1]
        world.library.requests.clear()
        checked = await call_json(client, "check_citations", text=f"{FOUNDED} [{number}]. It sank [9].", job_id=job_id)
    assert (
        "> ```py\n> seat = sys.argv[1]\n> ```" in dossier
        and "> | Deck | 6 |" in dossier
        and dossier.count("Eklund") == 1
    )
    assert "the report has no such source" in checked["claims"][0]["reason"]
    assert [claim["verdict"] for claim in checked["claims"]] == ["unreachable", "matched"]
    assert not world.library.requests


def markdown_reply(text):
    return Reply(text.encode(), headers={"Content-Type": "text/markdown"})


@pytest.mark.parametrize("keyed", [("tavily",), ("tavily", "openrouter")])
async def test_a_follow_up_that_the_evidence_answers_searches_for_nothing(world, keyed):
    async with connect("scoutkit-research", env=world.env(*keyed, SCOUTKIT_CACHE_TTL_S=0)) as client:
        first = await call_json(client, "research", topic="Lindholm ferry", format="json")
        searches, pages = len(world.tavily.requests), len(world.library.requests)
        world.model.research = lambda body: calls(body, call("synthesize_report"))
        second = await call_json(
            client, "research", topic="Who founded the ferry?", followUp=first["report_id"], format="json"
        )
        assert "no job" in await call_error(client, "research", topic="More?", followUp="0123")
    assert FOUNDED in second["report"] and second["sources"] == first["sources"]
    assert (len(world.tavily.requests), len(world.library.requests)) == (searches, pages)


async def test_a_query_in_another_case_is_sent_once_and_filters_reach_the_search(world, research):
    spellings = ["Lindholm ferry", " LINDHOLM ferry", "lindholm  FERRY "]
    world.model.research = lambda body: calls(body, call("web_search", query=spellings[min(2, turn_of(body))]))
    report = await research(after="2020-01-01")
    assert len(world.tavily.requests) == 1 and "History" not in str(report.sources)


async def test_what_code_adds_is_in_the_reports_language_but_its_frame_is_not(world, research):
    world.model.write = lambda _: "# История парома\n\nПаром был основан в 1901 году [1]."
    report = (await research(f"История парома Lindholm ferry {world.library.address(1)}")).to_markdown()
    assert report.startswith("# Research Report: История парома\n") and "## Raw Research Notes" in report
    assert all(
        words in report for words in ("## Источники", "## Проверка", "[unsupported: источник этого не подтверждает (")
    )


async def test_every_export_is_free_of_local_paths(world, tmp_path):
    (folder := tmp_path / "my papers").mkdir()
    (folder / "bid.md").write_text("The bid for the Lindholm ferry is 7,310 euros.")
    world.model.write = lambda _: (
        f"# R&D on the ferry\n\n## Facts\n\n{FOUNDED} [1].\n\n| Item | Figure |\n|---|---|\n| Sank | 1999 [1] |\n\n"
        "1. The bid for the Lindholm ferry is 7,310 euros [5]."
    )
    env = world.env("tavily", "openrouter", DOCUMENT_ROOTS=folder, SCOUTKIT_HOME=tmp_path / "home")
    async with connect("scoutkit-research", env=env) as client:
        report = await call_json(
            client, "research", topic=f"Lindholm ferry {folder}/bid.md {tmp_path}/no.pdf", save=True, format="json"
        )
        forms = ("docx", "html", "markdown", "bibtex")
        word, *others = [
            Path((await call_json(client, "get_result", job_id=report["report_id"], export=form))["path"])
            for form in forms
        ]
    with zipfile.ZipFile(word) as parts:
        body, footnotes = (parts.read(f"word/{name}.xml").decode() for name in ("document", "footnotes"))
    page, markdown, bibtex = (path.read_text("utf-8") for path in others)
    assert body.count("<w:footnoteReference ") == 3 and "does not give the figure 1999" in footnotes
    assert markdown.startswith("# R&D on the ferry\n") and bibtex.count("@misc{") == 5
    assert all("bid.md" in text and tmp_path.name not in text for text in (body + footnotes, page, markdown, bibtex))
