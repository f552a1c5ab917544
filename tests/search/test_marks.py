import pytest

from scoutkit_search import WebSearch
from tests.standins import World
from tests.support.library import Document

PAGE = Document("Tides", "Tides follow the moon.[1] The first tidal plant opened in 1966.[17]")


async def answer(world, settings_for, *keyed):
    async with WebSearch(settings_for(world.env(*keyed))) as search:
        return (await search.ask("tides")).text


async def test_an_extract_sheds_the_pages_own_footnotes(settings_for):
    with World([PAGE]) as world:
        assert "moon. The first tidal plant opened in 1966.\n" in await answer(world, settings_for, "tavily")


@pytest.mark.parametrize("vendor", ["deepseek", "mimo"])
async def test_a_vendors_answer_cannot_cite_past_its_sources(settings_for, vendor):
    with World([PAGE]) as world:
        assert "1966.[no such source]" in await answer(world, settings_for, vendor)


async def test_every_form_of_mark_is_checked_but_code_is_not(settings_for):
    with World([PAGE]) as world:
        world.model.answer = lambda _: "`rows[9]` [1] ［9］ [^9] [Source 9] 【9†L1】"
        assert await answer(world, settings_for, "tavily", "openrouter") == "`rows[9]` [1]" + " [no such source]" * 4
