import json

import pytest

from scoutkit import UpstreamError
from scoutkit_research import Researcher


@pytest.fixture
def deep(world, settings_for):
    async def deep(*keyed, env=None, **options):
        async with Researcher(settings_for(world.env(*keyed, **env or {}))) as researcher:
            return await researcher.deep_search("Lindholm ferry", **options)

    return deep


async def test_sub_queries_run_together_and_the_answer_is_checked(world, deep):
    world.model.sub_queries += ("seventh",)
    world.deepseek.latency_s = 0.3
    result = await deep("deepseek")
    assert len(result["segments"]) == world.deepseek.most_at_once == 6
    assert result["segments"][0].keys() == {"sub_query", "answer", "sources", "backend", "error"}
    assert f"- [1] History of the Lindholm ferry - {result['sources'][0]}" in result["answer"]
    assert (result["checks"]["matched"], len(result["checks"]["disagreements"])) == (4, 1)


async def test_a_short_plan_is_followed_up_from_what_it_found(world, deep):
    world.model.sub_queries = ("founder",)
    world.model.follow_up = lambda body: json.dumps(["Marta Eklund"] * ("Marta Eklund" in str(body)))
    assert (await deep("deepseek"))["sub_queries"] == ["Lindholm ferry founder", "Marta Eklund"]


async def test_mimo_enriches_only_what_it_did_not_answer(deep):
    assert all(
        segment["mimo_extra"]["sources"] for segment in (await deep("deepseek", "mimo", enrich_mimo=True))["segments"]
    )
    assert not any("mimo_extra" in segment for segment in (await deep("mimo", enrich_mimo=True))["segments"])
    assert "MIMO_API_KEY" in (await deep("deepseek", enrich_mimo=True))["warnings"][0]


async def test_a_plan_that_fails_twice_gives_way_to_stock_sub_queries(world, deep):
    world.model.plan = lambda _: "I would rather not."
    result = await deep("deepseek")
    assert len(result["sub_queries"]) == 3 and "Planning failed" in result["warnings"][0]
    assert sum("Plan a web search" in str(body) for body in world.deepseek.bodies()) == 2


async def test_a_failed_synthesis_gives_a_digest(world, deep):
    world.model.write = lambda _: ""
    result = await deep("deepseek")
    assert result["answer"].startswith("These are extracts") and "Synthesis failed" in result["warnings"][0]
    assert result["checks"]["matched"] >= 4


async def test_at_the_deadline_it_gives_a_digest(world, deep):
    world.model.write = lambda _: world.openrouter.pause(60) or ""
    result = await deep("deepseek", "openrouter", env={"RESEARCH_TIMEOUT_S": 3})
    assert result["answer"].startswith("These are extracts") and "RESEARCH_TIMEOUT_S" in result["warnings"][0]


async def test_a_failed_branch_is_named_and_the_rest_stand(world, deep):
    world.tavily.fail(400)
    result = await deep("tavily", "openrouter")
    [failed] = [segment for segment in result["segments"] if segment["error"]]
    assert failed["sub_query"] in result["checks"]["not_found"][0]
    assert result["checks"]["matched"] == 4


async def test_a_false_claim_is_marked(world, deep):
    world.model.write = lambda _: "The ferry was founded in 1901 [1]."
    assert "1901 [unsupported:" in (await deep("deepseek"))["answer"]


async def test_with_no_model_it_gives_extracts(deep):
    result = await deep("tavily")
    assert result["answer"].startswith("These are extracts") and len(result["sources"]) == 4


async def test_no_sources_is_an_error(world, deep):
    world.tavily.always = 401
    with pytest.raises(UpstreamError, match=r"No source was found.*TAVILY_API_KEY"):
        await deep("tavily", "openrouter")
    assert len(world.openrouter.requests) == 1
