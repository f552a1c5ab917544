"""`python -m benchmarks.passages`: how often a query's excerpt holds the paragraph that answers it.

The data is XQuAD (Artetxe, Ruder and Yogatama 2020, on SQuAD by Rajpurkar et al. 2016; CC BY-SA 4.0). Eight articles
make a page. The first page of each language was used for tuning and the other two are held out.
"""

import json
import math
import re
from functools import cache
from pathlib import Path
from statistics import mean
from unittest.mock import patch

from benchmarks.tables import print_table
from scoutkit.reading.excerpts import cut_excerpt
from scoutkit.reading.page import Page
from scoutkit.text import ranking

FOLDER = Path(__file__).resolve().parents[2] / "shared" / "data" / "research" / "xquad"
ARTICLES_A_PAGE = 8
BUDGET = 2000


def pages_of(path):
    """Each page's text and its questions, with the gold paragraph of each."""
    articles = [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line]
    for first in range(0, len(articles), ARTICLES_A_PAGE):
        group = articles[first : first + ARTICLES_A_PAGE]
        # No titles: they are English in every language, and would give the English questions a clue.
        text = "\n\n".join(paragraph.strip() for article in group for paragraph in article["paragraphs"])
        yield (
            text,
            [(q["question"], each["paragraphs"][q["paragraph"]].strip()) for each in group for q in each["questions"]],
        )


def excerpt(text, question):
    """Exactly what `fetch_page` returns, labels included."""
    return cut_excerpt(Page("", "", "", text, "text/plain"), BUDGET, 0, question).text


def plain_bm25(text, question):
    paragraphs = text.split("\n\n")
    words = list(map(_plain_words, paragraphs))
    usual = mean(map(len, words))
    scores = [0.0] * len(words)
    for word in set(_plain_words(question)):
        holders = {at: count for at, each in enumerate(words) if (count := each.count(word))}
        rarity = math.log(1 + (len(words) - len(holders) + 0.5) / (len(holders) + 0.5))
        for at, count in holders.items():
            scores[at] += rarity * count * 2.2 / (count + 1.2 * (0.25 + 0.75 * len(words[at]) / usual))
    chosen = ""
    for _, paragraph in sorted(zip(scores, paragraphs, strict=True), key=lambda pair: -pair[0]):
        if len(chosen) + len(paragraph) <= BUDGET:
            chosen += paragraph
    return chosen


@cache
def _plain_words(text):
    return re.findall(r"\w+", text.casefold())


def main():
    files = sorted(FOLDER.glob("*.jsonl"))
    if not files:
        raise SystemExit(f"XQuAD is not in {FOLDER}.")
    methods = {"Scoutkit": excerpt, "BM25 on `\\w+`": plain_bm25, "the page's head": lambda text, _: text[:BUDGET]}
    # A page is tokenised for each of its 200 questions; remembering that changes nothing but the running time.
    with patch.multiple(ranking, spaced=cache(ranking.spaced), split_sentences=cache(ranking.split_sentences)):
        hits = {
            name: [[[gold in method(text, q) for q, gold in asked] for text, asked in pages_of(path)] for path in files]
            for name, method in methods.items()
        }
    rows = []
    for label, first_page in (("", 0), (", held-out pages", 1)):
        for name, languages in hits.items():
            shares = [mean(float(hit) for page in pages[first_page:] for hit in page) for pages in languages]
            rows.append([name + label, mean(shares), *shares])
    print_table(
        f"The whole gold paragraph within {BUDGET:,} characters", ["", "all", *(path.stem for path in files)], rows
    )


if __name__ == "__main__":
    main()
