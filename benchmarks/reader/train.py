"""Trains the content model on all labelled pages: `uv run --with lightgbm python -m benchmarks.reader.train`.

Its score on those pages therefore means nothing. `benchmarks.reader.accuracy` measures the method instead.
"""

import json
import math
from collections import defaultdict
from dataclasses import dataclass
from statistics import mean

import lightgbm
import numpy as np

from benchmarks.reader.labels import label_blocks
from benchmarks.reader.pages import LabelledPage, load_pages
from scoutkit.reading.documents.content.features import describe_blocks
from scoutkit.reading.documents.content.forest import LEAF_UNIT
from scoutkit.reading.documents.content.grouping import Grouping
from scoutkit.reading.documents.content.model import MODEL_FILE
from scoutkit.reading.documents.content.vocabulary import Vocabulary, name_words, opening_words
from scoutkit.reading.documents.gc_pause import collection_paused
from scoutkit.reading.documents.html.linked_data import linked_items
from scoutkit.reading.documents.html.parser import parse_html

VOCABULARY_GROUPS = 5
SURELY_SAMPLED_WEIGHT = 2
MIN_SITES = 8  # a word that fewer sites use is left out, so the model cannot learn a site
ROUNDS = 250
PARAMETERS = {
    "objective": "cross_entropy",
    "learning_rate": 0.1,
    "extra_trees": True,
    "num_leaves": 20,
    "min_data_in_leaf": 60,
    "feature_fraction": 0.3,
    "lambda_l2": 60,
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
    grouping: Grouping
    labels: list[float]
    weights: list[float]
    columns: dict
    votes: list


def prepare(page):
    tree = parse_html(page.html)
    labels = label_blocks([block.text for block in tree.blocks], page.content)
    # A script-only page teaches what a page with no content looks like. Other pages with no match are mislabelled.
    if sum(labels) < 1 and not (labels and page.needs_scripts):
        return None
    grouping = Grouping(tree)
    labels = grouping.merged(labels)
    # Pages count alike, as in the metric. Long blocks count for less than their words, as headings matter too.
    sizes = [words**0.8 for words in grouping.words]
    scale = sum(size * (label + 0.15) for size, label in zip(sizes, labels, strict=True)) + 30
    columns = describe_blocks(grouping, tree, linked_items(tree.linked_data))
    weights = [300 * size / scale for size in sizes]
    return Example(page, grouping, labels, weights, columns, page_votes(page, grouping, labels))


def word_uses(grouping, labels):
    """For each kind of word, how much of the text that it stands over is content."""
    sums = grouping.sums_before(labels)
    for element in grouping.elements:
        if element not in grouping.wrappers:
            for word in name_words(element):
                yield "names", word, grouping.means(sums, [grouping.span(element)])[0]
    sections = grouping.means(sums, grouping.sections)
    for block, label, section in zip(grouping.blocks, labels, sections, strict=True):
        for word in opening_words(block.text):
            yield "text", word, label
            if block.element.heading:
                yield "headings", word, section


def page_votes(page, grouping, labels):
    uses = defaultdict(list)
    for kind, word, share in word_uses(grouping, labels):
        uses[kind, word].append(share)
    site, group = page.site, _group(page)
    return [(kind, word, site, group, sum(shares) / len(shares)) for (kind, word), shares in uses.items()]


def learn_vocabulary(votes, without_group=None):
    """A site has one vote on a word, however many of its pages use it."""
    by_site = defaultdict(list)
    for kind, word, site, group, share in votes:
        if group != without_group:
            by_site[kind, word, site].append(share)
    shares = defaultdict(lambda: defaultdict(list))
    for (kind, word, _), each in by_site.items():
        shares[kind][word].append(sum(each) / len(each))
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


def fit(examples, table, names):
    weights = np.concatenate([example.weights for example in examples])
    # Most rows weigh next to nothing. A sample of those, weighted up, trains as well and much sooner.
    chances = np.minimum(1, weights / SURELY_SAMPLED_WEIGHT)
    rows = np.random.default_rng(0).random(len(weights)) < chances
    labels = np.concatenate([example.labels for example in examples])
    data = lightgbm.Dataset(table[rows], labels[rows], weight=(weights / chances)[rows], feature_name=names)
    return lightgbm.train(PARAMETERS | {"monotone_constraints": list(map(_direction, names))}, data, ROUNDS)


def export(booster):
    names = booster.feature_name()

    def tree(node):
        if "leaf_value" in node:
            return round(node["leaf_value"] / LEAF_UNIT)
        threshold = round(node["threshold"], 5)
        return [names[node["split_feature"]], threshold, tree(node["left_child"]), tree(node["right_child"])]

    return [tree(each["tree_structure"]) for each in booster.dump_model()["tree_info"]]


def train(examples):
    """The text of a model file. Nothing but these examples goes into it."""
    votes = [vote for example in examples for vote in example.votes]
    # Trees must meet word leans as they will on new sites, so each page is measured without its own group's votes.
    vocabularies = [learn_vocabulary(votes, group) for group in range(VOCABULARY_GROUPS)]
    tables = []
    for number, example in enumerate(examples):
        # The pages are English. Some are shown with no known words, so that the trees cope with other languages.
        blank = {"text": {}, "headings": {}} if number % 6 == 0 else {}
        vocabulary = Vocabulary(**vocabularies[_group(example.page)] | blank)
        columns = example.columns | vocabulary.measure(example.grouping)
        tables.append(np.array(list(columns.values()), dtype=np.float32).T)
    trees = export(fit(examples, np.vstack(tables), list(columns)))
    return json.dumps({"credit": CREDIT, "vocabulary": learn_vocabulary(votes), "trees": trees}, separators=(",", ":"))


def prepare_all(pages):
    with collection_paused():
        return list(filter(None, map(prepare, pages)))


def main():
    MODEL_FILE.write_text(train(prepare_all(load_pages())) + "\n", encoding="utf-8")


def _group(page):
    return page.lot // 100 % VOCABULARY_GROUPS


def _direction(feature):
    """Common sense that the trees may not contradict, which helps on pages unlike those they were trained on."""
    if feature.startswith(("name_", "text_", "heading_l")) or feature in (
        "in_main",
        "like_title",
    ):
        return 1
    return -1 if feature in ("in_nav", "in_footer", "in_aside", "in_form", "in_control", "in_unseen", "repeat") else 0


def _logit(share):
    return math.log(share / (1 - share))


if __name__ == "__main__":
    main()
