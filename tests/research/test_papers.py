from dataclasses import replace
from pathlib import Path
from urllib.parse import quote

import pytest

from tests.standins.papers import PAPERS, Catalogues, Paper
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
    monkeypatch.setattr("scoutkit_research.corpora.papers.crossref.Crossref.look_up_gap_s", 0.01)
    monkeypatch.setattr("scoutkit_research.corpora.papers.crossref.Crossref.rest_s", 0.01)
    env = {"MCP_FETCH_ALLOW_HOSTS": catalogues.host, "SCOUTKIT_CONTACT_EMAIL": "library@harbor.example"}
    return connect("scoutkit-research", env=catalogues.env() | env)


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


SEALS, CURE, WAKES = PAPERS


async def checked(client, paper, address=""):
    return await call_json(client, "check_citations", text=f"{paper.abstract[:-1]} ({address or f'doi:{paper.doi}'}).")


async def test_a_look_up_that_failed_is_shown_as_not_checked(server, catalogues):
    catalogues.refusing = {"crossref": Reply(b"", 500)}
    async with server as client:
        result = await checked(client, CURE)
        dossier = await call_text(client, "research", topic="seasickness", sources="papers")
    assert result["claims"][0]["reason"] == "not checked for a retraction"
    assert "retracted could not be checked" in result["warnings"][0] and "not checked for a retraction" in dossier


async def test_a_passing_refusal_hides_no_retraction_and_no_paper(server, catalogues):
    catalogues.at_first["crossref"] = [Reply(b"", 429)]
    async with server as client:
        assert (await checked(client, CURE))["claims"][0]["reason"] == "the paper was retracted"
        catalogues.refusing = {"openalex": Reply(b"", 500)}
        catalogues.at_first["europepmc"] = [Reply({"version": "6.9"})] * 2
        assert "Found 1 results" in await call_text(client, "quick_search", query="seals", sources="papers")
        catalogues.refusing["europepmc"] = Reply({"version": "6.9"})
        assert "europepmc did not answer" in await call_text(client, "quick_search", query="wakes", sources="papers")
    assert {request.query["mailto"] for request in catalogues.asked("crossref")} == {"library@harbor.example"}


@pytest.mark.parametrize(
    ("paper", "reason"),
    [
        (replace(SEALS, update="expression_of_concern"), "expressed a concern"),
        (replace(SEALS, update="partial_retraction"), "retracted a part"),
        (replace(WAKES, comment="This paper has been withdrawn due to an error in equation 3"), "withdrawn"),
    ],
)
async def test_a_concern_or_a_withdrawal_keeps_a_claim_from_passing(server, catalogues, paper, reason):
    catalogues.papers = [paper]
    async with server as client:
        [claim] = (await checked(client, paper))["claims"]
    assert claim["verdict"] != "matched" and reason in claim["reason"]


async def test_a_publishers_page_is_checked_for_a_retraction(server, catalogues):
    page = f'<html><head><meta name="citation_doi" content="{CURE.doi}"></head><body><p>{CURE.abstract}</p>'
    catalogues.refusing = {"journal": Reply(page)}
    async with server as client:
        [claim] = (await checked(client, CURE, f"{catalogues.url}/journal/2"))["claims"]
    assert (claim["verdict"], claim["reason"]) == ("doubtful", "the paper was retracted")


async def test_openalex_answers_look_ups_with_its_budget_spent_and_for_a_merged_record(server, catalogues):
    catalogues.papers = [CURE, merged := replace(CURE, doi="10.1000/merged")]
    catalogues.at_first["openalex"] = [Reply(b"", 301, {"Location": "/openalex/works/W2"})]
    async with server as client:
        assert (await checked(client, merged))["claims"][0]["quote"] == CURE.abstract
        catalogues.at_first["openalex"] = [Reply({"message": "Insufficient budget"}, 429, {"Retry-After": "7200"})]
        assert "budget" in await call_text(client, "quick_search", query="seasickness", sources="papers")
        assert (await checked(client, CURE))["claims"][0]["quote"] == CURE.abstract


async def test_a_site_filter_goes_by_the_publishers_address(server, catalogues):
    catalogues.papers = [
        replace(SEALS, publisher="https://www.nature.com/articles/1"),
        replace(CURE, publisher="https://tides.example/2"),
    ]
    async with server as client:
        only = await call_text(client, "quick_search", query="turbines", sources="papers", sites="nature.com")
        others = await call_text(client, "quick_search", query="turbines", sources="papers", excludeSites="nature.com")
    assert [(SEALS.doi in each, CURE.doi in each) for each in (only, others)] == [(True, False), (False, True)]


async def test_a_doi_may_hold_angle_brackets(server, catalogues):
    doi = "10.1002/1521-4095(200010)12:20<1539::aid-adma1539>3.0.co;2-s"
    catalogues.papers = [paper := replace(CURE, doi=doi)]
    async with server as client:
        for address in (f"doi:{doi}", f"https://doi.org/{doi}", f"https://doi.org/{quote(doi)}"):
            assert (await checked(client, paper, address))["claims"][0]["reason"] == "the paper was retracted"
        assert "20%3C1539::aid" in await call_text(client, "quick_search", query="seasickness", sources="papers")


async def test_a_title_joins_a_preprint_to_its_paper_but_never_two_papers(server, catalogues):
    letter = Paper("10.1000/letter", CURE.title, "We doubt that tidal turbines do this.")
    catalogues.papers = [letter, CURE, WAKES, Paper("10.1000/wakes", WAKES.title, WAKES.abstract)]
    async with server as client:
        found = await call_text(client, "quick_search", query="turbines", sources="papers")
    assert found.startswith("Found 3 results") and all(each in found for each in ("/letter", "/tide.2", "/wakes"))


async def test_bibtex_knows_the_surnames_that_europe_pmc_lists_first(server, catalogues):
    catalogues.refusing = {"openalex": Reply({}, 404)}
    async with server as client:
        saved = await call_json(
            client, "get_result", job_id=(await checked(client, SEALS))["report_id"], export="bibtex"
        )
        entry = Path(saved["path"]).read_text("utf-8")
    assert "{berg2021-1," in entry and "{van der Berg, A. J. and Holm, L. and The Tide Group}" in entry
