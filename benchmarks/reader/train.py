"""Trains the content model on the tuning pages: `uv run --with lightgbm python -m benchmarks.reader.train`.

The held-out pages are never read. With `--check` it prints cross-validated scores and writes nothing.
"""

import json
import math
import sys
from collections import defaultdict
from dataclasses import dataclass
from statistics import mean

import lightgbm
import numpy as np

from benchmarks.reader.labels import label_blocks
from benchmarks.reader.pages import KINDS, LabelledPage, load_pages, word_f1
from scoutkit.extract.content.features import describe_blocks
from scoutkit.extract.content.forest import LEAF_UNIT
from scoutkit.extract.content.layout import Layout
from scoutkit.extract.content.model import MODEL_FILE
from scoutkit.extract.content.selection import choose
from scoutkit.extract.content.vocabulary import Vocabulary, name_words, opening_words
from scoutkit.extract.html.linked_data import linked_items
from scoutkit.extract.html.parser import parse_html

FOLDS = 5
MIN_SITES = 8  # a word that fewer sites use is left out, so the model cannot learn a site
ROUNDS = 300
PARAMETERS = {
    "objective": "cross_entropy",
    "learning_rate": 0.08,
    "extra_trees": True,
    "num_leaves": 20,
    "min_data_in_leaf": 150,
    "feature_fraction": 0.3,
    "lambda_l2": 100,
    "max_bin": 31,
    "use_missing": False,
    "num_threads": 1,
    "deterministic": True,
    "force_row_wise": True,
    "verbose": -1,
}
CREDIT = "Trained by benchmarks/reader/train.py on WCXB v1.0, (c) 2026 Murrough Foley, CC BY 4.0."


@dataclass
class Example:
    page: LabelledPage
    layout: Layout
    labels: list[float]
    weights: list[float]
    columns: dict
    fold: int


def prepare(page):
    outline = parse_html(page.html)
    labels = label_blocks([block.text for block in outline.blocks], page.content)
    # A script-only page teaches what a page with no content looks like. Other pages with no match are mislabelled.
    if sum(labels) < 1 and not (labels and page.needs_scripts):
        return None
    layout = Layout(outline)
    # Pages count alike, as in the metric. Long blocks count for less than their words, as headings matter too.
    sizes = [words**0.8 for words in layout.words]
    scale = sum(size * (label + 0.15) for size, label in zip(sizes, labels, strict=True)) + 30
    columns = describe_blocks(layout, outline, linked_items(outline.linked_data))
    return Example(page, layout, labels, [300 * size / scale for size in sizes], columns, page.lot // 10 % FOLDS)


def word_uses(example):
    """For each kind of word, how much of the text that it stands over is content."""
    layout = example.layout
    sums = layout.sums_before(example.labels)
    for element in layout.elements:
        if element not in layout.wrappers:
            for word in name_words(element):
                yield "names", word, layout.means(sums, [(element.first, element.last)])[0]
    sections = layout.means(sums, layout.sections)
    for block, label, section in zip(layout.blocks, example.labels, sections, strict=True):
        for word in opening_words(block.text):
            yield "text", word, label
            if block.element.heading:
                yield "headings", word, section


def site_votes(examples):
    uses = defaultdict(list)
    for example in examples:
        for kind, word, share in word_uses(example):
            uses[kind, word, example.fold, example.page.site].append(share)
    return {key: sum(shares) / len(shares) for key, shares in uses.items()}


def learn_vocabulary(votes, without_fold=None):
    shares = defaultdict(lambda: defaultdict(list))
    for (kind, word, fold, _), share in votes.items():
        if fold != without_fold:
            shares[kind][word].append(share)
    leans = {}
    for kind, words in shares.items():
        usual = mean(sum(each) / len(each) for each in words.values() if len(each) >= MIN_SITES)
        found = {
            word: round(_logit((sum(each) + 6 * usual) / (len(each) + 6)) - _logit(usual), 1)
            for word, each in sorted(words.items())
            if len(each) >= MIN_SITES
        }
        leans[kind] = {word: lean for word, lean in found.items() if abs(lean) >= (0.5 if kind == "text" else 0.2)}
    return leans


def fit(examples):
    names = list(examples[0].columns)
    data = lightgbm.Dataset(
        np.vstack([_matrix(example) for example in examples]),
        np.concatenate([example.labels for example in examples]),
        weight=np.concatenate([example.weights for example in examples]),
        feature_name=names,
    )
    return lightgbm.train(PARAMETERS | {"monotone_constraints": list(map(_direction, names))}, data, ROUNDS)


def cross_predict(examples):
    """Each page's chances, from trees that never saw its site."""
    boosters = [fit([each for each in examples if each.fold != fold]) for fold in range(FOLDS)]
    return [boosters[each.fold].predict(_matrix(each), num_threads=1).tolist() for each in examples]


def export(booster):
    names = booster.feature_name()

    def tree(node):
        if "leaf_value" in node:
            return round(node["leaf_value"] / LEAF_UNIT)
        threshold = round(node["threshold"], 5)
        return [names[node["split_feature"]], threshold, tree(node["left_child"]), tree(node["right_child"])]

    return [tree(each["tree_structure"]) for each in booster.dump_model()["tree_info"]]


def report(title, examples, chances):
    scores = defaultdict(list)
    for example, each in zip(examples, chances, strict=True):
        text = " ".join(block.text for block in choose(example.layout, each))
        for group in ("all", example.page.kind):
            scores[group].append(word_f1(text, example.page.content))
    print(title, *(f"{kind} {mean(scores[kind]):.3f}" for kind in ("all", *KINDS)), sep="  ", flush=True)


def prepare_all():
    examples = list(filter(None, (prepare(page) for page in load_pages() if not page.held_out)))
    votes = site_votes(examples)
    by_fold = [learn_vocabulary(votes, fold) for fold in range(FOLDS)]
    for number, example in enumerate(examples):
        # The pages are English. Some are shown with no known words, so that the trees cope with other languages.
        blank = {"text": {}, "headings": {}} if number % 6 == 0 else {}
        example.columns |= Vocabulary(**by_fold[example.fold] | blank).measure(example.layout)
    return examples, learn_vocabulary(votes)


def main():
    examples, vocabulary = prepare_all()
    if "--check" in sys.argv:
        report("Cross-validated by site:", examples, cross_predict(examples))
        return
    model = {"credit": CREDIT, "vocabulary": vocabulary, "trees": export(fit(examples))}
    MODEL_FILE.write_text(json.dumps(model, separators=(",", ":")) + "\n", encoding="utf-8")


def _matrix(example):
    return np.array(list(example.columns.values()), dtype=np.float32).T


def _direction(feature):
    """Common sense that the trees may not contradict, which helps on pages unlike those they were trained on."""
    if feature.startswith(("name_", "text_", "heading_l")) or feature in (
        "in_main",
        "in_code",
        "like_title",
        "declared",
    ):
        return 1
    return -1 if feature in ("in_nav", "in_footer", "in_aside", "in_form", "in_control", "in_unseen", "repeat") else 0


def _logit(share):
    return math.log(share / (1 - share))


if __name__ == "__main__":
    main()
