"""A caller's draft: nothing in it is skipped, the result is short, and it becomes a report."""

import json
import zipfile
from pathlib import Path

import pytest

from scoutkit import Settings
from scoutkit.models.local.catalogue import ENTAILMENT
from tests.support.clients import call_error, call_json, call_text, call_whole, connect
from tests.support.library import Document
from tests.support.loopback import Loopback, Reply
from tests.support.outside import missing

FOUNDED = "The Lindholm ferry was founded in 1887 by Marta Eklund"
FALSE = FOUNDED.replace("1887", "1901")
FARE = "A single ticket on the Lindholm ferry costs 6 euros"


@pytest.fixture
def server(world, tmp_path):
    return lambda *keyed, **env: connect(
        "scoutkit-research", env=world.env(*keyed, SCOUTKIT_HOME=tmp_path / "home", **env)
    )


@pytest.fixture
def check(world, server):
    async def check(text):
        async with server() as client:
            return await call_json(client, "check_citations", text=text.replace("PAGE/", f"{world.library.url}/page/"))

    return check


def verdicts(result):
    return [claim["verdict"] for claim in result["claims"]]


async def exported(client, report_id, form):
    return Path((await call_json(client, "get_result", job_id=report_id, export=form))["path"])


@pytest.mark.parametrize(
    "text",
    [
        f"Intro.\n\n\t{FALSE} [1].\n\n[1] PAGE/1",
        f"Intro.\n\n    {FALSE} (PAGE/1).",
        f"```py\nx = 1\n``` [1]\n\n{FALSE} [1].\n\n[1] PAGE/1",
        f"```py\nx = 1\n\n{FALSE} [1].\n\n[1] PAGE/1",
        f"Holm et al. (2020) found that {FALSE}.\n\n## References\n\nHolm, A., et al. (2020). Notes. PAGE/1",
        f"Holm [2020] found that {FALSE}.\n\n## References\n\nHolm, A. (2020). Notes. PAGE/1",
        f"**Summary.** {FALSE} [1].\n\n[1] PAGE/1",
        f"**History:** {FALSE} [1].\n\n[1] PAGE/1",
    ],
)
async def test_a_false_sentence_is_found_however_it_is_set(check, text):
    claims = [each for each in (await check(text))["claims"] if "x = 1" not in each["claim"]]
    assert [(each["verdict"], each["quote"]) for each in claims] == [("unsupported", f"{FOUNDED}.")]
    assert claims[0]["contradicted"]


async def test_what_is_not_checked_is_listed(check):
    text = (
        f"# The ferry sank in 1999\n\n**It has no future**\n\n{FOUNDED} [1].\n\n    x = y\n\nSee [2.5].\n\n[1] PAGE/1"
    )
    assert (await check(text))["uncited"] == ["The ferry sank in 1999", "It has no future", "x = y", "See [2.5]."]


async def test_failures_come_first_and_a_passage_is_printed_once(check):
    result = await check(
        f"{FOUNDED} [1].\n\nEklund founded it [1].\n\nIt was founded by Eklund [1].\n\n{FALSE} [1].\n\n[1] PAGE/1"
    )
    assert verdicts(result) == ["unsupported", "unchecked", "unchecked", "matched"]
    assert {claim.get("passage_id") for claim in result["claims"][:3]} == {"p1"} and FOUNDED in result["passages"]["p1"]
    assert json.dumps(result).count("burned coal") == 1


async def test_a_claim_fails_only_against_a_fresh_copy_and_a_stored_one_tells_its_age(world, server):
    text = f"{FALSE} ({world.library.address(1)})."
    async with server() as client:
        first = await call_json(client, "check_citations", text=text)
        world.library.documents[1] = Document("History", f"{FALSE}.")
        second, third = [await call_json(client, "check_citations", text=text) for _ in range(2)]
    assert [verdicts(each) for each in (first, second, third)] == [["unsupported"], ["matched"], ["matched"]]
    assert ["copy_age" in each["claims"][0] for each in (first, second)] == [False, False]
    assert "second" in third["claims"][0]["copy_age"]
    assert len(world.library.pages_served) == 2


async def test_words_beside_the_main_text_are_searched_too(server):
    story = "".join(
        f"<p>The ferry line number {n} has served the island well for many years now.</p>" for n in range(12)
    )
    page = f"<html><body><article><h1>Ferry</h1>{story}</article><aside><p>The vessel is 48 metres long.</p></aside>"
    with Loopback(lambda _: Reply(page)) as site:
        async with server(MCP_FETCH_ALLOW_HOSTS=site.host) as client:
            assert verdicts(
                await call_json(client, "check_citations", text=f"The vessel is 48 metres long ({site.url}).")
            ) == ["matched"]


async def test_a_draft_may_cite_a_reports_passages_and_a_page_of_its_own(world, server):
    world.library.documents[2] = Document(
        "Fares", "Adults: the fare is 6 euros.\n" + "Oars are kept dry. " * 80 + "\nDogs: the fare is 2 euros."
    )
    async with server("tavily") as client:
        dossier = await call_json(
            client, "research", topic="ferry", queries=["dogs fare", "adults fare"], format="json"
        )
        number = next(each["number"] for each in dossier["sources"] if each["title"] == "Fares")
        text = f"The fare is modest [{number}.1].\n\nThe fare is small [{number}.2].\n\n"
        text += f"{FOUNDED} [21].\n\n[21] {world.library.address(1)}"
        first, second, own = (await call_json(client, "check_citations", text=text, job_id=dossier["report_id"]))[
            "claims"
        ]
    assert ("Dogs" in first["quote"], "Adults" in second["quote"], own["verdict"]) == (True, True, "matched")


async def test_a_thesis_with_many_sources_is_checked_whole(server):
    def page(request):
        return Reply(f"Pier {request.path[1:]} was built of oak.".encode(), headers={"Content-Type": "text/plain"})

    filler = "The harbour is a quiet place in which little of note has ever happened. " * 20
    with Loopback(page) as site:
        text = "\n\n".join(f"{filler}\n\nPier {n} was built of oak ({site.url}/{n})." for n in range(20, 170))
        async with server(MCP_FETCH_ALLOW_HOSTS=site.host) as client:
            result = await call_whole(client, "check_citations", text=text)
            too_many = " ".join(f"Pier ({site.url}/{n})." for n in range(501))
            assert "501 sources" in await call_error(client, "check_citations", text=too_many)
    assert len(text) > 200_000 and verdicts(result) == ["matched"] * 150 and len(result["uncited"]) == 3000


async def test_any_checked_draft_can_be_exported_and_followed_up(world, server):
    history, fares = world.library.address(1), world.library.address(2)
    text = (
        f"# The ferry that Marta Eklund gave us\n\n{FOUNDED} ({history}). Coal drove the first boat ({history}). "
        f"{FALSE} ({history}). It is loved.\n\n"
        f"| Item | Note |\n|---|---|\n| Fare | {FARE} ({fares}) |\n\n"
        "A `Map<K>` or List<String> of 120*60*75 cm holds $a_1 + \\frac{b_2}{3}$, for $5 or $6.\n\n```py\nx = y[1]\n```"
    )
    async with server("tavily") as client:
        report_id = (await call_json(client, "check_citations", text=text))["report_id"]
        word, page, markdown = [await exported(client, report_id, form) for form in ("docx", "html", "markdown")]
        more = await call_text(client, "research", topic="ferry", queries=["bicycles upper deck"], followUp=report_id)
    with zipfile.ZipFile(word) as parts:
        body, notes = (parts.read(f"word/{name}.xml").decode() for name in ("document", "footnotes"))
    html, markdown = page.read_text("utf-8"), markdown.read_text("utf-8")
    assert "Its first boat burned coal." in notes and notes.count(history) == 1
    assert "Unsupported: the source gives 1887, not 1901. [1] History" in notes and "(source 1)" in markdown
    assert "<m:f>" in body and "<mfrac>" in html and "<w:tbl>" in body and "x = y[1]" in body
    for form in (body, html):
        assert "List&lt;String&gt; of 120*60*75 cm" in form and "for $5 or $6" in form
    for form in (body, html, markdown):
        assert (
            form.count("[no source]") == 2
            and form.count("neither confirmed nor refuted") >= 1
            and "[unchecked" not in form
        )
        assert form.count("Eklund gave us") <= 2
    assert "[3.1] Harbor ferry notice" in more


@pytest.mark.outside
async def test_the_local_model_doubts_a_false_claim_and_passes_none(world, server):
    weights = ENTAILMENT.folder(Settings()) or missing("the local model is not downloaded; `scoutkit models` gets it")
    world.library.put(
        0, Document("Rules", "Children under seven travel free of charge. The ferry runs in summer only.")
    )
    text = "Kids under seven pay nothing to travel [1].\n\nThe ferry runs all winter [1]."
    text += f"\n\n[1] {world.library.address(0)}"
    async with server() as plain, server(SCOUTKIT_MODELS_DIR=weights.parents[2]) as helped:
        assert verdicts(await call_json(plain, "check_citations", text=text)) == ["unchecked"] * 2
        doubted, left = (await call_json(helped, "check_citations", text=text))["claims"]
    assert (doubted["verdict"], left["verdict"]) == ("doubtful", "unchecked") and "winter" in doubted["claim"]


async def test_word_quotes_a_long_sentence_once_and_names_a_file_once(server, tmp_path):
    rule = "Members of the harbour club may moor one boat at the eastern pier from the first of May to the end of June"
    (folder := tmp_path / "papers").mkdir()
    (file := folder / "rules.md").write_text(f"# Mooring\n\n{rule}.", "utf-8")
    async with server(DOCUMENT_ROOTS=folder) as client:
        text = f"{rule} [1]. Members may moor a boat [1].\n\n[1] {file.as_uri()}"
        report_id = (await call_json(client, "check_citations", text=text))["report_id"]
        word, markdown = [await exported(client, report_id, form) for form in ("docx", "markdown")]
    with zipfile.ZipFile(word) as parts:
        body, notes = (parts.read(f"word/{name}.xml").decode() for name in ("document", "footnotes"))
    # A first sentence may be false, so it is not repeated as a headline.
    assert body.count(rule[:30]) == markdown.read_text("utf-8").count(rule[:30]) == 1
    assert notes.count(rule) == 1 and "the words quoted in note 1" in notes
    assert "&lt;&gt;" not in notes and notes.partition(rule)[0].count("rules.md") == 1


async def test_a_draft_keeps_its_own_numbers_and_a_footnote_is_no_power(world, server):
    listed = "\n".join(f"[{n + 1}] {world.library.address(n)}" for n in range(3))
    text = f"Children travel free [3]. It reopens soon [1]. It was founded in 1887 [2]\n\n{listed}"
    async with server() as client:
        report_id = (await call_json(client, "check_citations", text=text))["report_id"]
        word, markdown = [await exported(client, report_id, form) for form in ("docx", "markdown")]
    assert text.partition("\n")[0] in markdown.read_text("utf-8")
    with zipfile.ZipFile(word) as parts:
        assert "\N{NO-BREAK SPACE}" in parts.read("word/document.xml").decode().partition("1887")[2]
