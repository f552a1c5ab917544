"""Every cited statement is found whole, and weighed against the words that decide it."""

import asyncio
import json
import threading

import pytest

from scoutkit.concurrency import compute, stop_if_cancelled
from scoutkit_checks.drafts.claims import parse_draft
from tests.support.clients import call_json, connect
from tests.support.library import Document

FOUNDED = "The Lindholm ferry was founded in 1887 by Marta Eklund"
FARE = "A single ticket on the Lindholm ferry costs 6 euros"


@pytest.fixture
def check(world):
    async def check(text, *keyed, **env):
        async with connect("scoutkit-research", env=world.env(*keyed, **env)) as client:
            return await call_json(client, "check_citations", text=text.replace("PAGE/", f"{world.library.url}/page/"))

    return check


def verdicts(result):
    return [claim["verdict"] for claim in result["claims"]]


async def test_a_sentence_that_cites_nothing_borrows_the_next_citation_but_is_not_accused_for_that(check):
    text = "Let us look back. The ferry was founded in 1901. Marta Eklund founded the ferry with 77 cows."
    result = await check(f"{text} Its first boat burned coal. {FOUNDED}. [1] More later.\n\n[1] PAGE/1")
    assert verdicts(result) == ["unsupported", "unchecked", "matched", "matched"]
    assert result["uncited"] == ["Let us look back.", "More later."]
    assert ["checked against the next citation" in each["reason"] for each in result["claims"]] == [True] * 3 + [False]
    assert "compare it with its `passage`" in result["note"]


@pytest.mark.parametrize(
    "lines",
    ["> The Lindholm ferry was founded in 1901\n> by Marta", "The Lindholm ferry was founded in 1901 by  \nMarta"],
)
async def test_a_wrapped_sentence_is_one_claim(check, lines):
    [claim] = (await check(f"{lines} Eklund [1].\n\n[1] PAGE/1"))["claims"]
    assert (claim["verdict"], claim["contradicted"], claim["quote"]) == ("unsupported", True, f"{FOUNDED}.")


@pytest.mark.parametrize(
    "text",
    [
        f"{FOUNDED} (Berg & Holm, 2019). {FARE} (see Island Council 2020, p. 3).\n\n## References\n\n"
        "Berg, J., & Holm, K. (2019). A history. PAGE/1\n\nIsland Council. (2020). Fares. PAGE/2",
        f"{FOUNDED} [1].\n\nSources:\n[1] PAGE/1\n\n# Part two\n\n{FARE} [1].\n\nSources:\n[1] PAGE/2",
        f"{FOUNDED} [1]. {FARE} [2].\n\n## References\n\n1. A history\n2. Fares\n\nSources:\n[1] PAGE/1\n[2] PAGE/2",
        f"[cite_start]{FOUNDED} [cite: 1]. \ue200cite\ue202turn0search1\ue201 "
        f'<cite index="2-4">{FARE}</cite>.\n\n[1] PAGE/1\n[2] PAGE/2',
        f"History\n=======\n{FOUNDED} [1].\n\n    rows[1] = 1901\n\n{FARE} [2].\n\n[1] PAGE/1\n[2] PAGE/2",
    ],
)
async def test_styles_and_lists_of_references(check, text):
    claims = (await check(text))["claims"]
    assert [(each["claim"], each["verdict"]) for each in claims] == [
        (f"{FOUNDED}.", "matched"),
        (f"{FARE}.", "matched"),
    ]


def test_a_claim_carries_its_heads_and_what_its_pronoun_means():
    table = "| Case | Night | Storm |\n|---|---|---|\n| Horn | Silent [1] | Loud [1] |"
    first, second, _, _, pronoun = parse_draft(f"{table}\n\n## moor()\n\nRopes are strong. They hold boats [1].").claims
    assert (first.text, second.text) == ("Horn — Night: Silent", "Horn — Storm: Loud")
    assert pronoun.context == "moor() / Ropes are strong."


async def test_a_page_that_was_cut_gives_no_final_unsupported(check, monkeypatch):
    monkeypatch.setattr("scoutkit_search.pages.MAX_KEPT_CHARS", 60)
    assert verdicts(await check("The ferry carried 410,000 passengers in 2019 [1].\n\n[1] PAGE/1")) == ["unchecked"]


@pytest.mark.parametrize(
    ("claim", "opinion", "expected"),
    [
        ("The office sold 500 tickets worth 3,000 euros", {"sums": ["6 * 500"]}, {"verdict": "unsupported"}),
        (
            "With 10 riders the fares come to 60 euros",
            {"sums": ["6 * 10 = 60"]},
            {"verdict": "supported", "derivation": "6 * 10 = 60"},
        ),
        ("A season ticket costs 97 euros", {"sums": ["6 + 91"]}, {"verdict": "unsupported"}),
        ("A season ticket costs 97 euros", {"sums": ["97", "97 * 1", "__import__('os')"]}, {"verdict": "unsupported"}),
        (
            "Rides are free",
            {"verdict": "contradicted"},
            {"verdict": "unsupported", "contradicted": True, "quote": f"{FARE}."},
        ),
    ],
)
async def test_code_redoes_the_judges_sums_and_keeps_its_refuting_quote(world, check, claim, opinion, expected):
    world.model.judge = lambda _: json.dumps(
        {"verdicts": [{"id": 1, "verdict": "supported", "quotes": [FARE]} | opinion]}
    )
    [found] = (await check(f"{claim} [1].\n\n[1] PAGE/2", "openrouter"))["claims"]
    assert expected.items() <= found.items()


async def test_a_source_is_sent_once_and_a_long_one_in_another_language_is_searched_by_the_models_words(world, check):
    filler = "\n".join(
        f"Entry {number} records calm water near the pier, and nothing else at all." for number in range(900)
    )
    world.library.documents[0] = Document("Log", f"{filler}\nThe lighthouse keeper retired to grow apples.")
    world.model.translate = lambda _: '{"claims": [{"id": 1, "words": "lighthouse keeper apples"}]}'
    await check(
        "灯塔看守人退休后去种苹果了 [1]。\n\nEklund started it [2]. It ran on coal [2].\n\n[1] PAGE/0\n[2] PAGE/1",
        "openrouter",
    )
    long, short = json.loads(world.openrouter.bodies()[-1]["messages"][1]["content"])["sources"]
    assert len(world.openrouter.requests) == 2 and (long["whole"], short["whole"]) == (False, True)
    assert "grow apples" in long["text"] and len(long["text"]) < 5000


async def test_failing_sentences_are_mended_or_dropped_once_and_what_still_fails_is_marked(world, research):
    world.model.write = lambda _: (
        "The Lindholm ferry was founded in 1901 by Marta Eklund [1]. Its first boat burned coal. "
        "It had 77 sails [1].\n\n"
        f"- It sank in 1999 [1].\n- {FARE.replace('6', '9')} [3]."
    )
    wordings = [f"{FOUNDED} [1].", "", "", f"{FARE.replace('6', '8')}."]
    world.model.mend = lambda _: json.dumps(
        {"corrections": [{"id": n, "sentence": each} for n, each in enumerate(wordings, 1)]}
    )
    report = await research()
    assert report.text == (
        f"{FOUNDED} [1]. Its first boat burned coal [1].\n\n- {FARE.replace('6', '8')} "
        f'[unsupported: the source gives 6 euros, not 8 euros] [contradicted: "{FARE}." (source 3)].'
    )
    assert [report.checks[name] for name in ("mended", "dropped", "unsupported", "contradicted")] == [1, 2, 1, 1]
    assert sum("You correct" in json.dumps(body) for body in world.openrouter.bodies()) == 1
    assert "The source says otherwise" in report.to_html()


async def test_work_off_the_event_loop_stops_when_it_is_cancelled():
    started, stopped = threading.Event(), threading.Event()

    def work():
        started.set()
        try:
            while not stopped.wait(0.01):
                stop_if_cancelled()
        finally:
            stopped.set()

    task = asyncio.ensure_future(compute(work))
    await asyncio.to_thread(started.wait)
    task.cancel()
    assert await asyncio.to_thread(stopped.wait, 10)
