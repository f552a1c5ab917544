import pytest

from tests.standins.papers import Catalogues
from tests.support.clients import call_error, call_json, call_text, connect
from tests.support.loopback import Reply


@pytest.fixture
def catalogues():
    with Catalogues() as catalogues:
        yield catalogues


@pytest.fixture
def server(catalogues, monkeypatch):
    monkeypatch.setattr("scoutkit_research.corpora.papers.arxiv.Arxiv.gap_s", 0.3)
    monkeypatch.setattr("scoutkit_research.corpora.papers.crossref.Crossref.gap_s", 0.01)
    return connect("scoutkit-research", env=catalogues.env() | {"MCP_FETCH_ALLOW_HOSTS": catalogues.host})


async def test_catalogues_are_merged_by_doi_and_asked_at_their_own_pace(server, catalogues):
    async with server as client:
        found = await call_text(client, "quick_search", query="What about tidal turbines?", sources="papers")
        await call_text(client, "quick_search", query="seals", sources="paper", after="2020-01-01")
    assert found.startswith("Found 3 results") and found.count("https://doi.org/10.1000/tide.1") == 1
    assert "Harbour seals avoided tidal turbines by 140 metres." in found and "did not answer" not in found
    first, second = catalogues.asked("arxiv")
    assert second.arrived - first.arrived >= 0.3 and "submittedDate" in second.query["search_query"]


async def test_a_dossier_has_full_text_where_it_is_open_and_says_what_is_retracted_or_an_abstract(server):
    async with server as client:
        report = await call_text(client, "research", topic="tidal turbines", sources="papers")
    assert "Seals returned within 9 days" in report and "10^6 fish" in report and "after 12 diameters" in report
    [line] = [line for line in report.split("\n") if line.startswith("- [") and "tide.2" in line]
    assert "RETRACTED; Ada Berg et al., Tides & Energy; 2015-03-01; abstract only" in line


async def test_a_check_flags_a_retraction_and_a_doi_that_names_another_work(server):
    text = (
        "Tidal turbines cut seasickness by 73 percent [1]. Seals returned within 9 days of a shutdown [2][3]. "
        "The study had 4,000 patients [1].\n\n## References\n\n"
        "1. Berg, A. (2015). Tidal turbines cure seasickness. doi:10.1000/tide.2\n"
        "2. Berg, A. (2021). Tidal turbines and harbour seals. https://doi.org/10.1000/TIDE.1\n"
        "3. Novak, P. (2019). Volcanic soil and the yield of coffee plants. doi:10.48550/arXiv.2301.00001"
    )
    async with server as client:
        other, retracted, unread, good = (await call_json(client, "check_citations", text=text))["claims"]
    assert (retracted["verdict"], retracted["reason"]) == ("doubtful", "the paper was retracted")
    assert good["verdict"] == "matched"
    assert other["reason"].startswith('the DOI names another work, "A wake model for tidal turbines"')
    assert unread["reason"].startswith("the paper was retracted") and "only part of it was read" in unread["reason"]


async def test_a_catalogue_that_refuses_is_named_and_left_alone(server, catalogues):
    catalogues.refusing = {
        "arxiv": Reply(b"", 406),
        "openalex": Reply({"error": "Rate limit", "message": "Insufficient budget"}, 429, {"Retry-After": "7200"}),
    }
    async with server as client:
        first, _ = [
            await call_text(client, "quick_search", query=each, sources="papers") for each in ("seals", "turbines")
        ]
        catalogues.refusing |= {
            "europepmc": Reply({"errCode": 404, "errMsg": "No search"}),
            "crossref": Reply(b"", 500),
        }
        error = await call_error(client, "quick_search", query="wakes", sources="papers")
    assert "Found 1 results" in first and "OPENALEX_API_KEY" in first and "arxiv did not answer" in first
    assert len(catalogues.asked("arxiv")) == len(catalogues.asked("openalex")) == 1
    assert "No catalogue of papers answered" in error and "No search" in error


async def test_keyless_off_stops_every_catalogue_and_a_bad_source_is_named():
    async with connect("scoutkit-research") as client:
        assert "SEARCH_KEYLESS" in await call_error(client, "quick_search", query="seals", sources="papers")
        assert "documents, papers, web" in await call_error(client, "research", topic="seals", sources="books")
