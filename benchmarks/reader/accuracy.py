"""Word F1 beside trafilatura, cross-validated by site: `uv run --with lightgbm python -m benchmarks.reader.accuracy`.

The shipped model is trained on every page. So five more are trained here in the same way, each without a fifth of the
sites, and a page goes through the whole extractor with the model that never saw its site. Features and settings were
chosen by looking at such scores, which leaves them slightly optimistic.
"""

from statistics import mean, stdev
from unittest.mock import patch

import trafilatura

from benchmarks.reader.pages import FOLDS, KINDS, load_pages, word_f1, words_of
from benchmarks.reader.speed import extract
from benchmarks.reader.train import prepare_all, train
from benchmarks.tables import print_table
from scoutkit.reading.documents.content import model
from scoutkit.reading.documents.gc_pause import collection_paused
from scoutkit.text.markdown import plain_text


def cross_extract(pages):
    examples, found = prepare_all(pages), {}
    for fold in range(FOLDS):
        with collection_paused():
            trained = model.load_model(train([each for each in examples if each.page.fold != fold]))
        with patch.object(model, "_shipped", return_value=trained):
            found |= {page: extract(page) for page in pages if page.fold == fold}
    return found


def print_scores(pages, outputs):
    groups = [pages, *([page for page in pages if page.kind == kind] for kind in KINDS)]
    rows = [["pages", *map(len, groups), "", ""]]
    for name, texts in outputs.items():
        f1 = {page: word_f1(texts[page], page.content) for page in pages}
        means = [mean(f1[page] for page in group) for group in groups]
        rows.append([name, *means, sum(each < 0.5 for each in f1.values()), stdev(f1.values()) / len(pages) ** 0.5])
    print_table("Word F1, cross-validated by site", ["", "all", *KINDS, "under 0.5", "standard error of all"], rows)


def print_metadata(pages, found):
    def agrees(ours, label):
        ours, label = " ".join(words_of(ours)), " ".join(words_of(label))
        return bool(ours) and (ours in label or label in ours)

    rows = []
    for name in ("title", "author", "date"):
        pairs = [(getattr(found[page], name), getattr(page, name)) for page in pages if getattr(page, name)]
        rows.append(
            [name, len(pairs), mean(float(agrees(*pair)) for pair in pairs), mean(float(not ours) for ours, _ in pairs)]
        )
    print_table("Metadata", ["", "labelled pages", "agrees with the label", "left empty"], rows)


def main():
    pages = load_pages()
    theirs = {page: trafilatura.extract(page.html) or "" for page in pages}
    found = cross_extract(pages)
    ours = {page: plain_text(found[page].text) for page in pages}
    print_scores(pages, {"Scoutkit": ours, f"trafilatura {trafilatura.__version__}": theirs})
    print_metadata(pages, found)


if __name__ == "__main__":
    main()
