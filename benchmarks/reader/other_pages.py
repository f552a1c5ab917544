"""F1 and CPU beside trafilatura on two public sets that the content model is not trained on.

`articles` is from Scrapinghub's article-extraction-benchmark (MIT), `multilingual` from trafilatura's own evaluation
(Adrien Barbaresi and contributors, Apache-2.0). Rules were tuned on every second page; the others are held out.
"""

import gzip
import json
import re
from collections import Counter
from statistics import mean

from benchmarks.reader.pages import FOLDER
from benchmarks.reader.speed import extract_html, timed
from benchmarks.tables import print_table
from scoutkit.text.markdown import plain_text

HALVES = {"tuned on": slice(0, None, 2), "held out": slice(1, None, 2)}


def load(name):
    folder = FOLDER.parent / "other-pages" / name
    if not folder.exists():
        raise SystemExit(f"The labelled pages are not in {folder}.")
    rows = [json.loads(line) for line in (folder / "truth.jsonl").read_text(encoding="utf-8").splitlines()]
    return [row | {"html": gzip.decompress((folder / f"{row['id']}.html.gz").read_bytes())} for row in rows]


def _runs_of_four(text):
    words = re.findall(r"\w+", text)
    return Counter(tuple(words[at : at + 4]) for at in range(max(1, len(words) - 3)))


def score_articles(rows, texts):
    pairs = [(_runs_of_four(text), _runs_of_four(row["articleBody"])) for row, text in zip(rows, texts, strict=True)]
    precision = mean((found & wanted).total() / found.total() for found, wanted in pairs)
    recall = mean((found & wanted).total() / wanted.total() for found, wanted in pairs)
    return 2 * precision * recall / (precision + recall), precision, recall


def score_snippets(rows, texts):
    hits = false_hits = 0
    for row, text in zip(rows, texts, strict=True):
        text = " ".join(text.split())
        hits += sum(" ".join(snippet.split()) in text for snippet in row["with"])
        false_hits += sum(" ".join(snippet.split()) in text for snippet in row["without"])
    precision, recall = hits / (hits + false_hits), hits / sum(len(row["with"]) for row in rows)
    return 2 * precision * recall / (precision + recall), precision, recall


SETS = {"articles": (score_articles, "text/html; charset=utf-8"), "multilingual": (score_snippets, "text/html")}


def _outputs(reader, texts):
    """Scoutkit keeps an article's headline. The labels of `articles` leave it out, and so does trafilatura."""
    if reader != "Scoutkit":
        return {reader: texts}
    headless = [re.sub(r"(?m)^# .*", "", text, count=1) for text in texts]
    return {reader: list(map(plain_text, texts)), f"{reader}, less its headline": list(map(plain_text, headless))}


def run():
    import trafilatura

    table = []
    for name, (score, content_type) in SETS.items():
        rows = load(name)
        readers = {
            "Scoutkit": lambda row, kind=content_type: extract_html(row["html"], row["url"], kind).text,
            "trafilatura": lambda row: trafilatura.extract(row["html"], include_comments=False) or "",
        }
        for read in readers.values():  # Imports and the model load outside the timing.
            read(rows[0])
        results = [{reader: timed(read, row) for reader, read in readers.items()} for row in rows]
        for half, chosen in HALVES.items():
            for reader in readers:
                texts, seconds = zip(*(result[reader] for result in results[chosen]), strict=True)
                milliseconds = round(mean(seconds) * 1000)
                for label, output in _outputs(reader, texts).items():
                    table.append([name, half, len(texts), label, *score(rows[chosen], output), milliseconds])
    header = ["set", "half", "pages", "", "F1", "precision", "recall", "CPU ms"]
    print_table(f"Pages from outside WCXB (trafilatura {trafilatura.__version__})", header, table)
