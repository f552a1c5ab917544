import pytest

from scoutkit_research import Researcher


@pytest.fixture
def research(world, settings_for):
    async def research(topic="Lindholm ferry", keyed=("tavily", "openrouter"), env=None, **options):
        async with Researcher(settings_for(world.env(*keyed, **env or {}))) as researcher:
            return await researcher.research(topic, **options)

    return research
