from contextlib import AsyncExitStack

import pytest

from scoutkit.config import Settings
from scoutkit.reading.reader import Reader
from tests.support.loopback import Loopback, Reply


class Site(Loopback):
    """Serves `pages[path]`: a body, a `Reply`, or a function from the request to either."""

    def __init__(self):
        super().__init__()
        self.pages = {}

    def handle(self, request):
        page = self.pages.get(request.path, Reply("No such page", 404))
        page = page(request) if callable(page) else page
        return page if isinstance(page, Reply) else Reply(page)

    def add(self, page, path="/page", **headers):
        named = {name.replace("_", "-").title(): value for name, value in headers.items()}
        self.pages[path] = Reply(page, headers=named) if headers else page
        return self.url + path

    def redirect(self, path, target, **headers):
        return self.add(Reply(status=302, headers={"Location": target, **headers}), path)

    @property
    def paths(self):
        return [request.path for request in self.requests]


@pytest.fixture
def site():
    with Site() as server:
        yield server


@pytest.fixture
def other_site():
    """A second loopback port, which no reader is allowed."""
    with Site() as server:
        yield server


@pytest.fixture
async def make_reader(site, tmp_path):
    async with AsyncExitStack() as stack:

        def make(resolver=None, connector=None, ocr=None, **settings):
            settings = {"mcp_fetch_allow_hosts": site.host, "scoutkit_home": tmp_path / "home"} | settings
            reader = Reader(Settings(**settings), resolver=resolver, connector=connector, ocr=ocr)
            stack.push_async_callback(reader.aclose)
            return reader

        yield make


@pytest.fixture
def reader(make_reader):
    return make_reader()
