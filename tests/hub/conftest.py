import pytest

from tests.support.console import launched_chromium


@pytest.fixture(scope="module")
def chromium():
    with launched_chromium() as browser:
        yield browser
