import pytest
from hypothesis import settings

from scoutkit import Settings
from tests.standins import World

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture
def world():
    with World() as world:
        yield world


@pytest.fixture
def settings_for(tmp_path):
    """Settings from variables, with a home of their own."""
    return lambda env: Settings(**{"scoutkit_home": tmp_path / "home"} | {name.lower(): env[name] for name in env})


@pytest.fixture(autouse=True)
def short_retry_pauses(monkeypatch):
    monkeypatch.setattr("scoutkit.api.client.RETRY_PAUSES_S", (0.01, 0.01))
