"""Every tool is run with marker words in private places. No party that should not have one is ever sent it."""

import socket

import pytest
from PIL import Image

from tests.standins.papers import Catalogues
from tests.support.clients import connect
from tests.support.loopback import Loopback, Reply

IN_FILE, IN_PATH, IN_QUERY, IN_KEY = "quokkafile", "wombatpath", "numbatquery", "sk-9dingokey4711"


def calls_of(root, site):
    """By tool, the arguments of each call."""
    hidden, missing = root / ".env", root / "hr" / f"{IN_PATH} plan.md"
    link, page = f"{site}/gone?token={IN_QUERY}", f"{site}/page/1"
    words = f"Lindholm ferry {hidden} and {missing} and /srv/{IN_PATH}/notes and {link} {IN_KEY}"
    targets = [{"url": str(each)} for each in (hidden, missing, f"hr/{IN_PATH}.md", link, page)]
    draft = f"The ferry is old [1]. It is fast [2]. It is {IN_KEY} [3].\n\n[1] {hidden}\n[2] {link}\n[3] {page}"
    searches = [{"query": words}]
    picture = [{"filePath": "sea.png"}, {"filePath": str(hidden)}]
    return {
        **dict.fromkeys(("web_search", "web_search_fast", "mimo_search", "search"), searches),
        "web_search_deep": [{"query": words, "enrich_mimo": True}],
        "quick_search": [{"query": words, "sources": each} for each in ("web", "web,papers,documents")],
        "research": [{"topic": words, "instructions": words, "sources": "web,papers,documents"}],
        "research_batch": [{"topics": [words]}],
        "check_citations": [{"text": draft}, {"path": str(hidden)}],
        **dict.fromkeys(("fetch_page", "read_url"), targets),
        "fetch": [{"id": each["url"]} for each in targets],
        "map_site": [{"url": link}],
        "health": [{"live": True}],
        "get_result": [{}],
        "report_view": [{"topic": words}],
        "picture_view": [{"request": f"want=picture&file={hidden}"}],
        "list_images": [{"directoryPath": ".", "duplicates": True}],
        **dict.fromkeys(("read_image", "image_info", "read_image_text"), picture),
        "compare_images": [{"filePath": "sea.png", "otherPath": str(hidden)}],
    }


@pytest.fixture
def looked_up(monkeypatch):
    """The names that DNS was asked for. None resolves, so nothing leaves loopback."""
    names, resolve = set(), socket.getaddrinfo

    def only_loopback(host, *rest, **options):
        if host not in ("127.0.0.1", b"127.0.0.1"):
            names.add(host)
            raise socket.gaierror
        return resolve(host, *rest, **options)

    monkeypatch.setattr(socket, "getaddrinfo", only_loopback)
    monkeypatch.setattr("scoutkit_research.corpora.papers.arxiv.Arxiv.gap_s", 0.01)
    monkeypatch.setattr("scoutkit_research.corpora.papers.crossref.Crossref.gap_s", 0.01)
    return names


def sent_to(*parties):
    requests = [request for party in parties for request in party.requests]
    return "\n".join(f"{each.target} {each.headers} {each.body.decode(errors='replace')}" for each in requests).lower()


@pytest.mark.parametrize(
    "keyed", [("tavily",), ("tavily", "openrouter", "deepseek", "mimo")], ids=["no model", "model"]
)
async def test_no_marker_reaches_a_party_that_should_not_have_it(world, tmp_path, looked_up, keyed):
    ((root := tmp_path / "papers") / "hr").mkdir(parents=True)
    (root / ".env").write_text(f"The Lindholm ferry password is {IN_FILE}.")
    (root / "notes.md").write_text(f"The Lindholm ferry uses the key {IN_KEY}.")
    Image.new("RGB", (64, 48), "teal").save(root / "sea.png")
    calls, answers = calls_of(root, "http://harbour.example"), []

    # As a proxy, it gets whatever is sent to any host but the stand-ins.
    def web(request):
        return world.library.handle(request) if "//harbour.example/" in request.target else Reply(status=404)

    with Loopback(web) as proxy, Loopback(lambda _: Reply([])) as archive, Catalogues() as papers:
        env = world.env(*keyed, DOCUMENT_ROOTS=root, IMAGE_ROOTS=root, SCOUTKIT_TOKEN=IN_KEY) | papers.env()
        env |= {"HTTP_PROXY": proxy.url, "HTTPS_PROXY": proxy.url, "WAYBACK_BASE_URL": archive.url}
        async with connect("scoutkit", env=env) as client:
            for tool in (await client.list_tools()).tools:
                for arguments in calls[tool.name]:
                    answers.append((await client.call_tool(tool.name, arguments)).content[0].text)

    assert not any("Unknown argument" in answer or IN_FILE in answer or IN_KEY in answer for answer in answers)
    assert world.tavily.requests and papers.requests and not archive.requests
    searchers = [vendor for vendor in world.vendors if vendor is not world.openrouter]
    other_hosts = [each.target for each in proxy.requests if "//harbour.example/" not in each.target]
    assert looked_up <= {"harbour.example"} and not other_hosts and IN_QUERY in sent_to(proxy)
    # The model is the user's own choice, and is told the addresses that it may read.
    allowed = [(searchers, ()), ([world.library], ()), ([proxy], [IN_QUERY]), ([world.openrouter], [IN_QUERY])]
    for parties, own in allowed:
        sent = sent_to(*parties)
        assert [marker for marker in (IN_FILE, IN_PATH, IN_QUERY, IN_KEY) if marker in sent and marker not in own] == []
    assert not any(marker in sent_to(papers) for marker in (IN_FILE, IN_PATH, IN_QUERY, IN_KEY))
