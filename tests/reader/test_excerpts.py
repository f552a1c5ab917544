import pytest
from hypothesis import given
from hypothesis import strategies as st

from scoutkit.errors import InputError
from scoutkit.reading.excerpts import cut_excerpt
from scoutkit.reading.page import Page
from scoutkit.text.markdown import plain_text
from scoutkit.text.passages import best_passages
from scoutkit.text.ranking import bm25_scores
from scoutkit.text.words import terms
from tests.reader.documents import PROSE

FILLER = "\n\n".join([f"{PROSE} {PROSE}"] * 20)
TEXTS = st.lists(st.sampled_from(["tide", "潮汐", " ", ". ", "\n", "\n\n", "# ", "```", "x" * 90]), max_size=80).map(
    "".join
)


def page_of(text):
    return Page("", "", "", text, "text/plain")


@given(TEXTS, st.integers(1, 300))
def test_parts_join_up_to_the_page(text, max_chars):
    parts, start = [], 0
    while start is not None:
        excerpt = cut_excerpt(page_of(text), max_chars, start, "")
        parts.append(excerpt.text)
        start = excerpt.next_start
    assert "".join(parts) == text
    assert max(map(len, parts)) <= max_chars


@given(TEXTS, st.integers(1, 300), st.sampled_from(["tide", "潮汐", "absent", "?"]))
def test_passages_are_exact_ordered_and_within_budget(text, max_chars, query):
    passages, end = best_passages(text, query, max_chars), 0
    for passage in passages:
        assert passage.start >= end
        end = passage.start + len(passage.text)
        assert text[passage.start : end] == passage.text
    assert sum(len(passage.shown) for passage in passages) <= max_chars
    assert len(cut_excerpt(page_of(text), max_chars, 0, query).text) <= max_chars


@pytest.mark.parametrize(
    ("answer", "query"),
    [
        ("Lighthouses were automated in 1987.", "when was the lighthouse automated"),
        ("灯塔于一九八七年实现自动化。", "灯塔何时自动化"),
        ("灯台は一九八七年に自動化された。", "灯台の自動化はいつ"),
        ("등대는 1987년에 자동화되었다.", "등대 자동화"),
        ("Маяки автоматизировали в 1987 году.", "автоматизация маяков"),
        ("ประภาคารเปลี่ยนเป็นระบบอัตโนมัติ", "ประภาคารอัตโนมัติเมื่อใด"),
        ("प्रकाशस्तंभ को स्वचालित किया गया।", "स्वचालित कब"),
        ("تمت أتمتة المَنارة", "منارة"),
        ("İSTANBUL feneri", "istanbul"),
    ],
)
def test_the_answer_comes_with_its_heading_and_offset(answer, query):
    text = f"{FILLER}\n\n## History\n\n{answer}\n\n## More\n\n{FILLER}"
    excerpt = cut_excerpt(page_of(text), 500, 0, query)
    assert f"[start={text.index('## History')} | History]\n## History\n\n{answer}" in excerpt.text
    assert (excerpt.truncated, excerpt.next_start) == (True, None)


def test_a_query_that_matches_nothing_says_so():
    excerpt = cut_excerpt(page_of(FILLER), 500, 0, "volcano")
    assert FILLER.startswith(excerpt.text)
    assert "No passage" in excerpt.page.notices[0]


def test_a_comment_in_code_is_no_heading():
    text = f"# Set-up\n\n{FILLER}\n\n```sh\n# comment\n\nmake\n```\n\n{FILLER}\n\nThe volcano."
    assert [passage.heading for passage in best_passages(text, "volcano", 500)] == ["Set-up"]


def test_a_word_is_found_inside_a_compound():
    text = f"{FILLER}\n\nDie Gezeitentabelle erscheint montags.\n\n{FILLER}"
    (passage,) = best_passages(text, "Tabelle", 500)
    assert "Gezeitentabelle" in passage.text


def test_words_that_stand_together_outrank_scattered_ones():
    apart, together = "The tide is late. It is spring now.", "It is late now. The spring tide is."
    text = "\n\n".join(f"{each} {'Boats wait. ' * 10}" for each in (apart, together))
    (passage,) = best_passages(text, "spring tide", 200)
    assert passage.text.startswith(together)


def test_a_heading_is_not_returned_apart_from_its_text():
    text = f"{FILLER}\n\n## Volcano\n\n{'Lava flows. ' * 80}"
    [passage] = best_passages(text, "volcano", 2000)
    assert (passage.heading, passage.text[:16]) == ("Volcano", "## Volcano\n\nLava")


def test_terms_and_scores():
    assert terms("Café LIGHTHOUSES 1234567 潮汐表") == ["cafe", "light", "1234567", "潮汐", "汐表"]
    rare, common, none = bm25_scores("high tide", ["high tide", "high moon", "a star"])
    assert rare > common > none == 0
    assert bm25_scores("tide", []) == []


@pytest.mark.parametrize(
    ("markdown", "plain"),
    [
        ("[a **b**](https://e.example/a_(b)) ![c](d.png)*e*", "a b e"),
        (r"snake_case, \_x\_, 2 * 3 * 4, `a*b*c`", "snake_case, _x_, 2 * 3 * 4, a*b*c"),
        (r"[\[1\]](https://e.example) __bold__ ~~old~~", "[1] bold ~~old~~"),
        ("```py\nf(*a, *b)[0](x)\n```", "f(*a, *b)[0](x)"),
    ],
)
def test_plain_text(markdown, plain):
    assert plain_text(markdown) == plain


@pytest.mark.parametrize(("control", "ttl_s"), [("no-store", 900), ("no-cache", 900), ("public", 0)])
async def test_start_continues_from_the_same_copy(make_reader, site, control, ttl_s):
    reader = make_reader(scoutkit_cache_ttl_s=ttl_s)
    first = await reader.excerpt(site.add(FILLER.encode(), cache_control=control), max_chars=500)
    rest = await reader.excerpt(site.add(b"Changed. " * 500), max_chars=9000, start=first.next_start)
    assert (first.text + rest.text, rest.page.notices, len(site.requests)) == (FILLER, (), 1)


async def test_another_process_continues_from_the_stored_copy(make_reader, site):
    first = await make_reader().excerpt(site.add(FILLER.encode(), cache_control="no-cache"), max_chars=500)
    rest = await make_reader().excerpt(site.add(b"Changed. " * 500), max_chars=9000, start=first.next_start)
    assert first.text + rest.text == FILLER


async def test_a_lost_copy_is_mentioned_only_if_the_page_changed(make_reader, site):
    url = site.add(FILLER.encode(), cache_control="no-store")
    await make_reader().excerpt(url, max_chars=500)
    assert (await make_reader().excerpt(url, max_chars=500, start=400)).page.notices == ()
    site.add(b"Changed. " * 500, cache_control="no-store")
    assert "has changed" in (await make_reader().excerpt(url, max_chars=500, start=400)).page.notices[0]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [({"start": 9000}, "past the end"), ({"start": -1}, "start"), ({"query": "a" * 10_001}, "query")],
)
async def test_bad_arguments(reader, site, arguments, cause):
    with pytest.raises(InputError, match=cause):
        await reader.excerpt(site.add(FILLER.encode()), max_chars=500, **arguments)
