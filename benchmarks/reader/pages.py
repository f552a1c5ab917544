"""The WCXB pages (Murrough Foley, CC BY 4.0), their split, and the benchmark's own metric."""

import gzip
import hashlib
import json
import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

FOLDER = Path(__file__).resolve().parents[3] / "shared" / "data" / "pages"
FOLDS = 5
KINDS = ("article", "documentation", "service", "forum", "product", "listing", "collection")


@dataclass(frozen=True)
class LabelledPage:
    path: Path
    url: str
    kind: str
    content: str
    title: str
    author: str
    date: str
    needs_scripts: bool

    @property
    def html(self) -> str:
        return gzip.decompress(self.path.read_bytes()).decode(errors="replace")

    @property
    def site(self) -> str:
        labels = (urlsplit(self.url).hostname or self.path.name).split(".")
        return ".".join(
            labels[-3:] if len(labels) > 2 and len(labels[-2]) <= 3 and len(labels[-1]) == 2 else labels[-2:]
        )

    @property
    def lot(self) -> int:
        """A number that all pages of one site share, so that no site is on both sides of a split."""
        return int.from_bytes(hashlib.sha256(self.site.encode()).digest()[:4])

    @property
    def fold(self) -> int:
        return self.lot // 10 % FOLDS


def load_pages(folder: Path = FOLDER) -> list[LabelledPage]:
    if not (folder / "truth.jsonl.gz").exists():
        raise SystemExit(f"The labelled pages are not in {folder}.")
    with gzip.open(folder / "truth.jsonl.gz", "rt", encoding="utf-8") as lines:
        rows = [json.loads(line) for line in lines]
    fields = ("url", "type", "main_content", "title", "author", "publish_date")
    return [
        LabelledPage(folder / "html" / f"{row['id']}.html.gz", *(row[name] or "" for name in fields), bool(row["spa"]))
        for row in rows
    ]


def words_of(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())


def word_f1(output: str, truth: str) -> float:
    found, wanted = Counter(words_of(output)), Counter(words_of(truth))
    if not wanted:
        return float(not found)
    return 2 * (found & wanted).total() / (found.total() + wanted.total())
