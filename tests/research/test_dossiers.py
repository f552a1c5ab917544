"""The caller plans the searches, and gets a short dossier of passages with ids."""

import json
import re

import pytest

from scoutkit_research.evidence.navigation import is_navigation
from scoutkit_research.evidence.sources import Note, Source
from scoutkit_research.writing.source_pack import source_pack
from tests.standins.model import tool_results
from tests.support.clients import call_error, call_json, call_text, connect
from tests.support.library import Document
from tests.support.loopback import Reply


@pytest.fixture
def server(world):
    return lambda *keyed, **env: connect("scoutkit-research", env=world.env("tavily", *keyed, **env))


def serve(world, pages):
    """Pages of HTML, by their paths, in place of the library's own."""
    handle = world.library.handle
    world.library.handle = lambda request: Reply(pages[request.path]) if request.path in pages else handle(request)


def manual(product, matter, count):
    sentence = f"{product} handles {matter} in way %d, and keeps a record of it. "
    said = "".join(f"<h2>Chapter {n}</h2><h3>Limits</h3><p>{sentence % n * 9}</p>" for n in range(count))
    return f"<html><title>{product} manual</title><body><main>{said}</main></body></html>"


def passages(dossier):
    return dict(re.findall(r"(?m)^\[(\d+\.\d+)\] (.*\n(?:>.*\n?)+)", dossier))


async def test_each_query_gets_its_share_of_a_short_dossier_and_one_that_finds_nothing_is_named(world, server):
    world.library.put(0, Document("Orrin", "locking"))
    world.library.put(1, Document("Skerry", "deadlocks"))
    serve(world, {"/page/0": manual("Orrin", "locking", 60), "/page/1": manual("Skerry", "deadlocks", 6)})
    world.tavily.latency_s = 0.2
    queries = ["Orrin locking", "Skerry deadlocks", "zeppelin hangar"]
    async with server() as client:
        dossier = await call_text(client, "research", topic="Compare the two for the ferry", queries=queries)
        assert "limit is 8" in await call_error(client, "research", topic="ferry", queries=list("abcdefghi"))
    found = passages(dossier)
    assert 8000 < len(dossier) <= 10_000 and world.tavily.most_at_once == 4
    assert min(sum(name in each for each in found.values()) for name in ("Orrin", "Skerry")) >= 5
    assert re.search(r"\[\d\.1\] Orrin manual > Chapter \d+ > Limits\n", dossier)
    assert (
        "No source answered this: zeppelin hangar" in dossier
        and "Island traffic" not in dossier.partition("## Sources")[0][:300]
    )


async def test_a_follow_up_gives_only_new_passages_and_counts_only_new_pages(world, server):
    world.library.put(0, Document("Orrin", "Orrin locking"))
    serve(world, {"/page/0": manual("Orrin", "locking", 60)})
    async with server() as client:
        first = await call_json(client, "research", topic="Orrin locking", format="json")
        second = await call_json(
            client,
            "research",
            topic="Orrin",
            queries=["Orrin locking", "ticket costs"],
            followUp=first["report_id"],
            format="json",
        )
    old, new = passages(first["report"]), passages(second["report"])
    assert new and not old.keys() & new.keys() and not {*map(str.strip, old.values())} & {*map(str.strip, new.values())}
    assert second["sources"][0] == first["sources"][0] and second["usage"]["pages"] == len(second["sources"]) - 1
    assert "You have already had [1.1]" in second["report"]


async def test_a_file_that_has_changed_is_read_again(server, tmp_path):
    (file := tmp_path / "bid.md").write_text("The bid is 7,310 euros.")
    async with server(DOCUMENT_ROOTS=tmp_path) as client:
        first = await call_json(client, "research", topic="bid", sources="documents", format="json")
        file.write_text("The bid is 9,000 euros.")
        second = await call_text(client, "research", topic="What is the bid?", followUp=first["report_id"])
        checked = await call_json(
            client, "check_citations", text="The bid is 7,310 euros [1.1].", job_id=first["report_id"]
        )
    assert "9,000" in passages(second)["1.2"] and "7,310" not in second and "has changed" in second
    assert checked["claims"][0]["contradicted"]


async def test_a_draft_is_told_of_an_id_that_it_was_never_given(server, tmp_path):
    (tmp_path / "bid.md").write_text("The bid is 7,310 euros.")
    async with server(DOCUMENT_ROOTS=tmp_path) as client:
        first = await call_json(client, "research", topic="bid", sources="documents", format="json")
        text = "The bid is 7,310 euros [1.1][1.99]."
        checked = await call_json(client, "check_citations", text=text, job_id=first["report_id"])
    assert any("no passage [1.99]," in each for each in checked["warnings"])


async def test_a_contents_page_is_not_quoted_but_the_pages_that_it_lists_are_read(world, server):
    titles = ["Mooring lines", "Anchor winch repair", "Galley stoves", "Signal flags", "Bilge pumps"]
    links = "".join(f'<li><a href="/guide/{n}">{title}</a></li>' for n, title in enumerate(titles))
    world.library.put(0, Document("Contents", "anchor winch repair"))
    answer = "<html><title>Winch</title><p>To repair the anchor winch, grease its pawl.</p></html>"
    serve(world, {"/page/0": f"<html><title>Contents</title><main><ul>{links}</ul></main></html>", "/guide/1": answer})
    async with server() as client:
        dossier = await call_text(client, "research", topic="My winch is stuck", queries=["anchor winch repair"])
    assert "grease its pawl" in dossier and "Galley stoves" not in dossier and "Contents" not in dossier
    assert [each.path for each in world.library.requests if each.path.startswith("/guide")] == ["/guide/1"]


@pytest.mark.parametrize("depth", ["standard", "deep"])
async def test_the_callers_queries_seed_a_models_first_turn(world, server, depth):
    async with server("openrouter") as client:
        await call_text(client, "research", topic="Lindholm ferry", queries=["season tickets"], depth=depth)
    first_turns = [
        tool_results(body) for body in world.openrouter.bodies() if "tools" in body and len(body["messages"]) == 2
    ]
    assert sum("These searches are done: season tickets" in each and "Ferry fares" in each for each in first_turns) == 1


async def test_queries_pass_the_same_guard_as_a_topic(world, server, tmp_path):
    (tmp_path / "bid.md").write_text("The zanzibar bid is 7,310 euros.")
    async with server(DOCUMENT_ROOTS=tmp_path) as client:
        await call_text(client, "research", topic="bid", queries=["zanzibar bid"], sources="documents")
        assert world.tavily.requests == [] and world.library.requests == []
        await call_text(
            client, "research", topic="ferry", queries=[f"ferry {tmp_path}/bid.md", "fares /srv/hr/layoffs.md"]
        )
    sent = json.dumps(world.tavily.bodies())
    assert "fares" in sent and not any(word in sent for word in (tmp_path.name, "bid.md", "layoffs"))


@pytest.mark.parametrize(
    ("server_name", "tool", "argument"), [("search", "web_search", "query"), ("research", "research", "topic")]
)
async def test_a_long_request_is_searched_for_by_its_question(world, server_name, tool, argument):
    question = "Who founded the Lindholm ferry, and in which year?"
    story = "My class is making posters about travel before there were bridges, and they copy what I hand them. " * 5
    async with connect(f"scoutkit-{server_name}", env=world.env("tavily")) as client:
        await call_text(client, tool, **{argument: story + question})
    assert world.tavily.bodies()[0]["query"].rstrip("?") == question.rstrip("?")


def test_the_writer_gets_the_opening_of_a_noted_section():
    opening = "These rules hold only between May and September, and only for those who have paid the yearly fee. " * 2
    middle = "\n\n".join(f"Locker {n} holds flags, oars and paint. " * 8 for n in range(12))
    quote = "The crane lifts masts of up to two tonnes."
    page = Source(1, "https://harbor.example/", "Rules", "", True, text=f"## Yard\n\n{opening}\n\n{middle}\n\n{quote}")
    pack = source_pack([page], [Note("Crane", quote, page.url, "high", quote, 1)], ["crane"], 2200)
    assert "only between May and September" in pack
    assert "Locker 5 " not in pack


@pytest.mark.parametrize(
    ("topic", "wanted"),
    [
        ("my boat keeps tipping over when friends help, can a crane somehow get that tall pole upright", "two tonnes"),
        ("起重机能吊多重", "Locker 0 "),
    ],
)
def test_the_writer_gets_text_though_the_sources_have_few_of_the_topics_words(topic, wanted):
    lockers = "\n\n".join(f"Locker {n} holds flags, oars and paint. " * 8 for n in range(30))
    page = Source(1, "https://harbor.example/", "Rules", "", True, text=f"{lockers}\n\nThe crane lifts two tonnes.")
    pack = source_pack([page], [], [topic], 3000)
    assert wanted in pack
    assert len(pack) <= 3000


def test_the_end_of_a_contents_list_is_no_passage():
    assert is_navigation("8.5.4. Interval Input", {"IntervalInput"})
    assert not is_navigation("Interval Input\n\nIt takes a unit.", {"IntervalInput"})
