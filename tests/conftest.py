import os
import re

import pytest
from hypothesis import settings

from scoutkit import Settings
from tests.standins import World
from tests.support.manuals import Manuals
from tests.support.processes import searx

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

LONG_FILES = re.compile(
    r"test_(console|console_jobs|config|packaging|distribution|outside_clients|ocr|call|crashes|paying_once|http|stdio)"
    r"|test_(sign_in|own_apis|views)"
)


def pytest_addoption(parser):
    parser.addoption("--live", action="store_true", help="run the tests that call the real services and spend money")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    # A long file that starts last would leave the other workers idle.
    items.sort(key=lambda item: not LONG_FILES.fullmatch(item.path.stem))
    for item in items:
        if "manuals" in item.fixturenames:
            item.add_marker(pytest.mark.outside)
        if item.get_closest_marker("live") and not config.getoption("live"):
            item.add_marker(pytest.mark.skip(reason="spends money; `just test-live` runs it"))


def pytest_xdist_auto_num_workers(config):
    """Tests that are named on the command line run in this process, which is quicker for a few.

    The whole suite gets one worker more than there are cores, since many tests wait for a server.
    """
    return 0 if config.args_source is config.ArgsSource.ARGS else min(8, (os.cpu_count() or 1) + 1)


@pytest.fixture(scope="session")
def manuals():
    """Four real manuals on loopback. `World(library=manuals)` puts the vendors in front of them."""
    with Manuals() as library:
        yield library


@pytest.fixture(scope="session")
def manuals_env(manuals, tmp_path_factory):
    """Settings that search the manuals through the real searx and allow reading them."""
    with searx(manuals, tmp_path_factory.mktemp("searx")) as url:
        yield {"SEARXNG_URL": url, "MCP_FETCH_ALLOW_HOSTS": manuals.host, "SEARCH_KEYLESS": "off"}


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
    return lambda env: Settings(
        **{"scoutkit_home": tmp_path / "home", "scoutkit_models_dir": tmp_path}
        | {name.lower(): env[name] for name in env}
    )


@pytest.fixture(autouse=True)
def short_retry_pauses(monkeypatch):
    monkeypatch.setattr("scoutkit.api.client.RETRY_PAUSES_S", (0.01, 0.01))
    monkeypatch.setattr("scoutkit.api.pacing.GAP_S", 0.01)
