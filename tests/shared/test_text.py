"""Markdown with offsets, sentences, and passages that follow the document."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scoutkit import Page
from scoutkit.reading.excerpts import cut_excerpt
from scoutkit.text.markdown import blocks, escaped, outside_code, plain_text, spans, without_links
from scoutkit.text.passages import best_passages
from scoutkit.text.sections import placed_blocks
from scoutkit.text.sentences import split_sentences

FILLER = "Boats wait at the pier until the water is calm enough for them to leave the harbour. " * 4
PIECES = [
    "a",
    "b c",
    "\n",
    "\n\n",
    "> ",
    "- ",
    "    ",
    "\t",
    "# ",
    "```",
    "`",
    "[",
    "](u)",
    "|",
    "|-|",
    "===",
    "\r\n",
    "<",
]


@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_blocks_keep_their_offsets_and_lose_no_word(text):
    found = blocks(text)
    assert "".join(text[b.start : b.end] for b in found).count("a") == text.count("a")
    for block in (each for each in found if each.kind != "code"):
        assert all(sign.isspace() or text[block.body + at] == sign for at, sign in enumerate(block.text))
        assert "".join(block.text[s.start : s.end] for s in spans(block.text)) == block.text
    assert outside_code(text, lambda words: words) == text


def test_footnote_marks_go_but_subscripts_stay():
    text = r"Use `sys.argv[1]` or items[10].[3] See [\[4\]](http://a.test/#n) and [the guide](http://a.test/)."
    assert plain_text(text, footnotes=False) == "Use sys.argv[1] or items[10]. See  and the guide."
    assert without_links(text) == "Use `sys.argv[1]` or items[10]. See  and the guide."


@pytest.mark.parametrize(
    "sentences",
    [
        ["It is rich in vitamin C.", "They ate it."],
        ["It is written in C.", "The rest is Python."],
        ["John F. Kennedy sailed with J. R. Berg.", "He liked it."],
        ["It waits.", "wait_for() does not."],
    ],
)
def test_a_single_letter_may_end_a_sentence(sentences):
    assert split_sentences(" ".join(sentences)) == sentences


@pytest.mark.parametrize("ending", ["", " → Tide", r"[\[source\]](https://code.example/tides.py#L9)"])
@pytest.mark.parametrize("parameters", [2, 12, 60])
def test_words_are_never_put_under_the_entry_before_their_own(parameters, ending):
    signature = f"tides.predict({', '.join(f'*height_{n}=None*' for n in range(parameters))}){ending}"
    lines = ["tides.load(*path*)", "Alias for the older reader", signature, "Gives a table.", "Examples", "Try it."]
    terms = {each.block.text: each.term for each in placed_blocks("\n\n".join(lines))}
    assert terms["Alias for the older reader"] == "tides.load(path)"
    assert terms["Gives a table."].startswith("tides.predict(height_0=None")
    assert terms["Try it."] == f"{terms['Gives a table.']} > Examples"


def test_a_term_stays_with_its_definition():
    entries = [
        f"`{name}` (`integer`)\n\n{FILLER * 3}The default is {n}." for n, name in enumerate(["a_b", "pier_gap", "c_d"])
    ]
    [passage] = best_passages("## Settings\n\n" + "\n\n".join(entries), "pier_gap default", 1500)
    assert (passage.heading, passage.text) == ("Settings > pier_gap (integer)", entries[1])


def test_a_row_of_a_long_table_keeps_its_heads():
    rows = "\n".join(f"| Route {'Orrin' if n == 150 else n} | {n} crowns |" for n in range(200))
    [passage] = best_passages(f"| Route | Fare |\n|---|---|\n{rows}", "Orrin", 600)
    assert passage.shown.startswith("| Route | Fare |\n|---|---|\n| Route 1") and "| Route Orrin | 150" in passage.shown


def test_a_lead_in_keeps_its_code_and_cut_code_keeps_its_fence():
    [passage] = best_passages(f"{FILLER}\n\nTo moor, for example:\n\n```sh\ntie\n\nrope\n```\n\n{FILLER}", "moor", 300)
    assert passage.text == "To moor, for example:\n\n```sh\ntie\n\nrope\n```"
    code = "\n".join("anchor()" if n == 150 else f"step_{n}()" for n in range(300))
    [piece] = best_passages(f"```py\n{code}\n```", "anchor", 500)
    assert piece.shown.startswith("```py\nstep_") and piece.shown.endswith("()\n```")


def test_a_box_does_not_rename_the_section():
    text = f"## Mooring\n\n{FILLER}\n\n### Note\n\n{FILLER}\n\nThe volcano is far."
    assert [each.heading for each in best_passages(text, "volcano", 500)] == ["Mooring"]


def test_a_query_in_another_language_is_pointed_out():
    page = Page("", "", "", f"{FILLER}\n\n" * 9, "text/plain")
    assert "another language" in cut_excerpt(page, 500, 0, "渡轮什么时候离开港口").page.notices[0]
    assert cut_excerpt(page, 500, 0, "when do boats leave the pier").page.notices == ()


@pytest.mark.parametrize("text", ["__call__()", "a/__pycache__/b_c", "___x___ and _y_", "**bold** [1] <b> &amp;"])
def test_escaped_text_shows_the_same(text):
    assert plain_text(escaped(text)) == text
