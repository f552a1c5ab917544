"""Word F1, metadata and CPU time on the labelled pages, beside trafilatura with its defaults."""

import time
from statistics import mean

from benchmarks.reader.pages import KINDS, load_pages, word_f1, words_of
from benchmarks.reader.tables import print_table
from scoutkit.extract.document import extract_text
from scoutkit.passages import plain_text


def extract(page):
    return extract_text(page.html.encode(), "text/html; charset=utf-8", page.url or "https://example.com/")[1]


def timed(work, *arguments):
    started = time.process_time()
    result = work(*arguments)
    return result, time.process_time() - started


def run():
    import trafilatura

    pages = load_pages()
    extract(pages[0])  # imports and the model load outside the timing
    trafilatura.extract(pages[0].html)
    found, scores, seconds = {}, {"Scoutkit": {}, "trafilatura": {}}, {"Scoutkit": [], "trafilatura": []}
    for page in pages:
        html = page.html
        (_, found[page]), ours = timed(extract_text, html.encode(), "text/html; charset=utf-8", page.url)
        text, theirs = timed(trafilatura.extract, html)
        for name, output, spent in (("Scoutkit", plain_text(found[page].text), ours), ("trafilatura", text, theirs)):
            scores[name][page] = word_f1(output or "", page.content)
            seconds[name].append(spent)
    held_out = [page for page in pages if page.held_out]
    _print_scores("Word F1 on held-out sites", held_out, scores)
    _print_scores("Word F1 on all pages, of which Scoutkit was trained on 70%", pages, scores)
    _print_metadata(held_out, found)
    peer = mean(seconds["trafilatura"])
    print_table(
        f"CPU time of extraction (trafilatura {trafilatura.__version__})",
        ["", "mean ms", "slowest ms", "of trafilatura's mean"],
        [
            [name, f"{mean(each) * 1000:.1f}", round(max(each) * 1000), mean(each) / peer]
            for name, each in seconds.items()
        ],
    )


def _print_scores(title, pages, scores):
    groups = [pages, *([page for page in pages if page.kind == kind] for kind in KINDS)]
    rows = [
        [name, *(mean(f1[page] for page in group) for group in groups), sum(f1[page] < 0.5 for page in pages)]
        for name, f1 in scores.items()
    ]
    print_table(title, ["", "all", *KINDS, "under 0.5"], [["pages", *map(len, groups), ""], *rows])


def _print_metadata(pages, found):
    def agrees(ours, label):
        ours, label = " ".join(words_of(ours)), " ".join(words_of(label))
        return bool(ours) and (ours in label or label in ours)

    rows = []
    for name in ("title", "author", "date"):
        pairs = [(getattr(found[page], name), getattr(page, name)) for page in pages if getattr(page, name)]
        rows.append(
            [name, len(pairs), mean(float(agrees(*pair)) for pair in pairs), mean(float(not ours) for ours, _ in pairs)]
        )
    print_table("Metadata on held-out sites", ["", "labelled pages", "agrees with the label", "left empty"], rows)
