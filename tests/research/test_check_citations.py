import json

import pytest

from scoutkit import InputError
from scoutkit_research import Researcher

FOUNDED = "The Lindholm ferry was founded in 1887 by Marta Eklund"


@pytest.fixture
def check(world, settings_for):
    async def check(text, *keyed):
        async with Researcher(settings_for(world.env(*keyed))) as researcher:
            return await researcher.check_citations(text.replace("PAGE/", f"{world.library.url}/page/"))

    return check


@pytest.mark.parametrize(
    "text",
    [
        f"{FOUNDED} ([Island Gazette](PAGE/1)).",
        f"{FOUNDED}. [Island Gazette](PAGE/1)",
        f"{FOUNDED} [[1]](PAGE/1).",
        f"{FOUNDED} (PAGE/1).",
        f"{FOUNDED}. Source: <PAGE/1>",
        'The Lindholm ferry was [founded in 1887](PAGE/1 "History") by Marta Eklund.',
        "The Lindholm ferry was [founded in 1887][h] by Marta Eklund.\n\n[h]: PAGE/1",
        f"{FOUNDED} [1].\n\n[1] History, PAGE/1",
        f"{FOUNDED} [1].\n\n[1] History\nPAGE/1",
        f"{FOUNDED} [2].\n\nSources: [1] PAGE/0 [2] PAGE/1",
        f"{FOUNDED} [1].\n\n## Sources\n\n| # | Page |\n|---|---|\n| 1 | PAGE/1 |",
        f"{FOUNDED}.\n\nSource: PAGE/1",
        f"{FOUNDED}.[1]\n\n## References\n\n1. [History](PAGE/1)",
        f"{FOUNDED} [7].\n\n7. History - PAGE/1",
        f"- {FOUNDED}【1】.\n\n**参考资料：**\n- [1] History\n  PAGE/1",
        f"{FOUNDED}.[^hist]\n\n[^hist]: See PAGE/1.",
        "Why a ferry? The Lindholm ferry was founded\r\nin 1887 by Marta Eklund [1].\r\n\r\n[1]: PAGE/1\r\n",
        f"```\nrows[1] PAGE/0\n```\n{FOUNDED} [1].\n\nSources:\n[1] PAGE/1",
    ],
)
async def test_every_way_of_citing(world, check, text):
    [found] = await check(text)
    assert (found.claim, found.url) == (f"{FOUNDED}.", world.library.address(1))
    assert (found.verdict, found.quote) == ("matched", f"{FOUNDED}.")


async def test_each_citation_gets_its_own_verdict(check):
    text = (
        f"{FOUNDED} [1, 2]. The ferry carried 900,000 passengers in 2019 [1]. Dogs fly [3]. Cats sail [4].\n\n"
        "[1] PAGE/1\n[2] PAGE/2\n[3] PAGE/99"
    )
    verdicts = [found.verdict for found in await check(text)]
    assert verdicts == ["matched", "unchecked", "unsupported", "unreachable", "unreachable"]


async def test_a_numbered_item_of_the_body_is_not_taken_for_a_reference(check):
    text = f"{FOUNDED} [1].\n\n1. The ferry sank in 1999 ([History](PAGE/1))\n\n[1] PAGE/1"
    assert [found.verdict for found in await check(text)] == ["matched", "unsupported"]


async def test_a_sentence_that_joins_facts_from_two_pages_is_not_accused(check):
    text = "The ferry was founded in 1887, and a single ticket costs 6 euros [1][2].\n\n[1] PAGE/1\n[2] PAGE/2"
    assert [found.verdict for found in await check(text)] == ["unchecked", "unchecked"]


async def test_a_copy_is_settled_without_the_model(world, check):
    assert [found.verdict for found in await check(f"{FOUNDED} (PAGE/1).", "openrouter")] == ["matched"]
    assert world.openrouter.requests == []


@pytest.mark.parametrize(
    ("claim", "quote", "verdict"),
    [
        ("Coal powered the earliest vessel on that boat line", "Its first boat burned coal", "supported"),
        ("Coal powered the earliest vessel on that boat line", "Coal powered the earliest vessel", "unchecked"),
        ("The ferry was founded in 1901", FOUNDED, "unsupported"),
    ],
)
async def test_a_judge_needs_a_real_quote_and_cannot_overrule_a_figure(world, check, claim, quote, verdict):
    world.model.judge = lambda _: json.dumps({"verdicts": [{"id": 1, "verdict": "supported", "quote": quote}]})
    assert (await check(f"{claim} (PAGE/1).", "openrouter"))[0].verdict == verdict


async def test_a_judge_that_fails_leaves_the_verdict_of_code(world, check):
    world.model.judge = lambda _: "All fine, I think."
    [found] = await check("Marta Eklund started the ferry (PAGE/1).", "openrouter")
    assert found.verdict == "unchecked" and FOUNDED in found.passage


async def test_claims_are_judged_in_batches(world, check):
    assert len(await check("Marta Eklund started the ferry (PAGE/1).\n\n" * 90, "openrouter")) == 90
    assert (len(world.openrouter.requests), len(world.library.pages_served)) == (3, 1)


@pytest.mark.parametrize(
    ("text", "cause"),
    [("No links in [2024].", "cites nothing"), ("x" * 1_000_001, "1,000,000")],
    ids=["uncited", "overlong"],
)
async def test_bad_text(check, text, cause):
    with pytest.raises(InputError, match=cause):
        await check(text)
