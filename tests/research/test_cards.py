"""What the evidence beside a sentence shows of its source."""

import re

import pytest

from scoutkit_checks.verdicts import Check
from scoutkit_research.evidence.sources import Source
from scoutkit_research.reports.cards import card
from scoutkit_research.reports.contents import Citation, Contents

QUOTE = "A ticket costs 6 euros."
TEXT = f"Dogs travel free. {QUOTE} The code is 4711."


def quotes_in(url, verdict="matched", passage=""):
    check = Check(claim=QUOTE, url=url, verdict=verdict, quote=QUOTE, passage=passage)
    source = Source(number=1, url=url, title="Fares", text=TEXT, date="", was_read=True)
    report = Contents("Fares", QUOTE, [source], [], {}, {})
    html = card("proof-0", Citation(0, len(QUOTE), (1,), check, QUOTE, checked=(1,)), report)
    return re.findall("<blockquote[^>]*>(.*?)</blockquote>", html, re.DOTALL)


def test_a_web_pages_words_stand_in_their_paragraph():
    assert quotes_in("https://example.org/") == [TEXT.replace(QUOTE, f"<mark>{QUOTE}</mark>")]


@pytest.mark.parametrize(("url", "passage"), [("file:///fares.md", ""), ("", TEXT)], ids=["in a view", "exported"])
def test_a_file_gives_away_no_more_than_its_report_did(url, passage):
    assert quotes_in(url, passage=passage) == [f"<mark>{QUOTE}</mark>"]


def test_a_long_passage_follows_its_deciding_words():
    excerpt, whole = quotes_in("https://example.org/", "unchecked", "Boats sail. " * 100 + TEXT)
    assert len(excerpt) < 250 and excerpt.startswith("…") and "<mark>" in excerpt
    assert whole.count("Boats sail.") == 100
