"""Every cited statement is found whole, and weighed against the words that decide it."""

import asyncio
import json
import threading

import pytest

from scoutkit import Settings
from scoutkit.concurrency import compute, stop_if_cancelled
from scoutkit.models.local.catalogue import ENTAILMENT
from scoutkit_research.checks.matching import match_claim
from scoutkit_research.checks.reading import Statement
from scoutkit_research.checks.source_text import SourceText
from scoutkit_research.citations.claims import find_claims
from tests.support.clients import call_json, connect
from tests.support.library import Document
from tests.support.outside import missing

FOUNDED = "The Lindholm ferry was founded in 1887 by Marta Eklund"
FARE = "A single ticket on the Lindholm ferry costs 6 euros"
MANUAL = SourceText(
    """## Limits

`dock_timeout` (`integer`)

How long a boat may wait for a berth. The default is one minute.

`max_boats_per_pier` (`integer`)

The shared table tracks boats. The default, 64, is mostly enough.

`max_ropes_per_boat` (`integer`)

This bounds the ropes. The default is 8.

## Modes

Fast Sailing is the default mode of the harbour. Night mode behaves like Storm mode. The pilot guides the captain.
The port handled 4,180 boats in 2019 and 5,016 boats in 2020. The pier is 2 km long.
The harbour master, 57, opened the new quay to the public. Posted on 12 July 2019.

| Mode | Lights | Horn |
|---|---|---|
| Night | Possible | Not possible |
| Storm | Not possible | Possible |
"""
)


@pytest.fixture
def check(world):
    async def check(text, *keyed, **env):
        async with connect("scoutkit-research", env=world.env(*keyed, **env)) as client:
            return await call_json(client, "check_citations", text=text.replace("PAGE/", f"{world.library.url}/page/"))

    return check


def verdicts(result):
    return [claim["verdict"] for claim in result["claims"]]


async def test_a_citation_covers_its_paragraph_but_no_remark_and_nothing_after_it(check):
    result = await check(f"Let us look back. The ferry sank in 1999. {FOUNDED}. [1] More later.\n\n[1] PAGE/1")
    assert (verdicts(result), result["uncited"]) == (["unsupported", "matched"], ["Let us look back.", "More later."])
    assert "compares words" in result["note"]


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
    first, second, _, _, pronoun = find_claims(f"{table}\n\n## moor()\n\nRopes are strong. They hold boats [1].")[0]
    assert (first.text, second.text) == ("Horn — Night: Silent", "Horn — Storm: Loud")
    assert pronoun.context == "moor() / Ropes are strong."


@pytest.mark.parametrize(
    ("claim", "verdict", "shown"),
    [
        ("The default of `max_boats_per_pier` is 64.", "matched", ""),
        ("By default `dock_timeout` is 60 seconds.", "matched", "one minute = 60 seconds"),
        ("The pier is 2,000 metres long.", "matched", "2 kilometres = 2,000 metres"),
        ("The port handled about 4,200 boats in 2019.", "matched", ""),
        ("The port handled 9,196 boats in total.", "matched", "4180 + 5016 = 9196"),
        ("The number of boats that the port handled rose 20% in 2020.", "matched", "(5016 - 4180) / 4180 * 100 = 20"),
        ("On 12 July the harbour master opened the new quay.", "matched", ""),
        ("The two modes are Night mode and Storm mode.", "matched", ""),
        ("In Night mode the horn is not possible.", "matched", ""),
        ("The port handled 9,500 boats in total.", "unsupported", ""),
        ("The port handled 4,200 boats in 2019.", "unsupported", ""),
        ("The default of `max_ropes_per_boat` is 64.", "doubtful", ""),
        ("The port handled 5,016 boats in 2019 and 4,180 boats in 2020.", "doubtful", ""),
        ("Storm is the default mode of the harbour.", "doubtful", ""),
        ("Storm mode behaves like Night mode.", "doubtful", ""),
        ("The captain guides the pilot.", "doubtful", ""),
        ("In Night mode the horn is possible.", "doubtful", ""),
    ],
)
def test_figures_and_near_copies(claim, verdict, shown):
    [found] = find_claims(claim)[0]
    match = match_claim(Statement(found.words, code=found.code), [MANUAL])
    assert (match.verdict, match.derivation) == (verdict, shown)


def test_a_quote_is_not_padded_and_keeps_its_subscripts():
    page = SourceText("The first argument is `sys.argv[1]`.[4] The first boat is red. Arguments are strings.")
    assert match_claim("The first argument is sys.argv[1].", [page]).quote == "The first argument is sys.argv[1]."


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
        f"灯塔看守人退休后去种苹果了 [1]。\n\n{FOUNDED} [2]. Its first boat burned coal [2].\n\n[1] PAGE/0\n[2] PAGE/1",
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
        f'[unsupported: the source does not give the figure 8] [contradicted: "{FARE}."].'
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


@pytest.mark.outside
async def test_the_local_model_passes_a_paraphrase_and_doubts_what_words_let_through(world, check):
    weights = ENTAILMENT.folder(Settings()) or missing("the local model is not downloaded; `scoutkit models` gets it")
    world.library.documents[0] = Document(
        "Rules", "Children under seven travel free of charge. The ferry runs in summer only."
    )
    text = "Kids under seven pay nothing to travel [1].\n\nThe ferry runs in summer and in winter [1].\n\n[1] PAGE/0"
    assert verdicts(await check(text)) == ["doubtful", "matched"]
    assert verdicts(await check(text, SCOUTKIT_MODELS_DIR=weights.parents[2])) == ["matched", "doubtful"]
