"""Seeded fuzzing of the parsers written here: each gives a result or a `ScoutkitError`, never anything else."""

import asyncio
import json
import re
from collections import Counter
from contextlib import suppress

from hypothesis import given, settings
from hypothesis import strategies as st

from scoutkit import AllowedRoots, Page, RefusedError, ScoutkitError
from scoutkit.api.faults import embedded_failure, refusal
from scoutkit.api.vendors import Vendor
from scoutkit.models.replies import read_reply
from scoutkit.run import Run
from scoutkit_checks.drafts.claims import as_bullets, parse_draft
from scoutkit_checks.drafts.marks import with_marks
from scoutkit_research.corpora.corpus import Fetched
from scoutkit_research.evidence.notes import take_note
from scoutkit_research.evidence.store import Evidence
from scoutkit_research.phrases import Phrases
from scoutkit_research.planning.sub_queries import read_queries
from scoutkit_research.reviewing.checking import Checking
from scoutkit_research.reviewing.marking import marked
from scoutkit_research.writing.cleaning import clean_draft
from scoutkit_search.query import Query
from scoutkit_search.results import Hit, iso_day, merge_hits
from scoutkit_serving.arguments import fit_arguments
from tests.serving.test_arguments import SCHEMA
from tests.support.outside import IN_CI

fuzz = settings(max_examples=300 if IN_CI else 60)


def made_of(*pieces):
    return st.lists(st.sampled_from(pieces) | st.text(max_size=3), max_size=25).map("".join)


PROSE = made_of(
    *'[ ] ( ) [1] [2,3] [1-99] [^a] [^a]: 【1】 ![ ]( ` ``` . 。 " “ ” # - | < > \\ ² ٣ ſix İ'.split(),  # noqa: SIM905
    *(" ", "\n", "\n\n", "1,234.5", "3.5 million", "1.2.3", "2019-20", "May", "not", "Ferry", "twenty-one", "Sources"),
    *("http://a.test/1", "https://[", "http://a:b"),
    *("| a | b |\n|---|---|\n", "Source: ", "<sup>", "</sup>", "**", "• ", ":\n", "(Lee et al., 2021)"),
    *("四千一百", "万", "亿", "零", "台", "〔1〕", "[1~3]", "参考文献", "—"),
)
KEYS = "choices message content tool_calls function name arguments id finish_reason error code detail text type".split()  # noqa: SIM905
WORDS = made_of(
    "<think>", "</think>", "<tool_call>", "</tool_call>", "{", "}", "[", "]", '"name"', ":", '"x"', "\\ud800"
)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | WORDS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=4),
    max_leaves=8,
)


@fuzz
@given(made_of("省", "市", "中国", "北京", ",", "，", " ", "China", "{", "}", '"city"', ":", "'", "[", "1", "//", "."))
def test_places_and_sites(text):
    for arguments in ({"location": text}, {"sites": text}):
        with suppress(ScoutkitError):
            assert len(Query.parse("tides " * 30, **arguments).as_keywords(128, "after:2026-01-01")) <= 128


def test_paths(tmp_path):
    root = tmp_path.resolve() / "root"
    for folder in (root, root / "in", tmp_path / "out"):
        folder.mkdir()
        (folder / "a.png").touch()
    (root / "link").symlink_to(tmp_path / "out")
    outcomes = Counter()

    @settings(max_examples=300)
    @given(
        st.sampled_from(["", "./", f"{root}/", f"{root.as_uri()}/", f"{tmp_path}/", "~/"]),
        st.lists(st.sampled_from(["in/", "../", "%2e%2e/", "link/", "out/", "root/", "in\\", "/", "\0"]), max_size=3),
        st.sampled_from(["", '"', " "]),
    )
    def locate(start, steps, around):
        try:
            found = AllowedRoots([root]).locate(f"{around}{start}{''.join(steps)}a.png{around}")
        except ScoutkitError as error:
            outcomes[type(error)] += 1
        else:
            assert found.resolve().is_relative_to(root)
            outcomes["found"] += 1

    locate()
    assert outcomes["found"] >= 20 and outcomes[RefusedError] >= 20, outcomes


@fuzz
@given(PROSE, PROSE)
def test_citations(text, page):
    evidence = Evidence()
    evidence.add_page("http://a.test/1", Fetched(Page("http://a.test/1", "http://a.test/1", "", page, "")))
    cleaned = clean_draft(text, evidence)
    assert set(re.findall(r"\[1\]", as_bullets(cleaned))) == set(re.findall(r"\[1\]", cleaned))

    async def checked():
        checking = Checking(evidence, Run(), is_about_a_report=False)
        await checking.take(draft)
        return marked(checking, Phrases())

    draft = parse_draft(cleaned)
    result = asyncio.run(checked())
    for citation in result.citations:
        is_flagged = f"[{citation.check.verdict}: " in result.text[citation.start : citation.end]
        assert is_flagged or citation.check.verdict in ("matched", "unchecked")
    assert len(result.citations) + len(result.not_checked) == sum(any(map(str.isalnum, c.text)) for c in draft.claims)
    for claim in draft.claims:
        assert "[flag]" in with_marks(cleaned[claim.start : claim.end], (1,), "[flag]")
    with suppress(ScoutkitError):
        assert asyncio.run(take_note(evidence, text, text, text[:2] or "1", page[:30], "")).source == 1


@fuzz
@given(st.dictionaries(st.sampled_from([*SCHEMA["properties"], "max_results", ""]), VALUES))
def test_arguments(arguments):
    with suppress(ScoutkitError):
        assert isinstance(fit_arguments({"query": "q"} | arguments, SCHEMA)["query"], str)


@fuzz
@given(VALUES, VALUES, WORDS, st.integers(300, 599))
def test_model_replies(content, call, text, status):
    body = {"choices": [{"message": {"content": content, "tool_calls": [call, {"function": call}][: status % 3]}}]}
    with suppress(ScoutkitError):
        for sent in read_reply(body).history_entry.get("tool_calls", ()):
            assert isinstance(json.loads(sent["function"]["arguments"]), dict)
    assert all(isinstance(query, str) for query in read_queries(text))
    vendor = Vendor("v", "", "V", 1)
    assert str(status) in str(refusal(vendor, status, content, text))
    assert bool(embedded_failure(vendor, {"error": call})) == bool(call)


@fuzz
@given(PROSE)
def test_search_results(text):
    assert all(hit.url.lower().startswith("http") for hit in merge_hits([Hit(text, text, text), Hit(f"http://{text}")]))
    assert len(iso_day(text)) in (0, 10)
