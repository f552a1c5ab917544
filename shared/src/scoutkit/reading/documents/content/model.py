"""The trained classifier: word leans and small decision trees, read from `model.json`."""

import json
from functools import cache
from pathlib import Path

from scoutkit.reading.documents.content.forest import Forest
from scoutkit.reading.documents.content.grouping import Grouping
from scoutkit.reading.documents.content.vocabulary import Columns, Vocabulary

MODEL_FILE = Path(__file__).with_name("model.json")


def content_chances(grouping: Grouping, columns: Columns) -> list[float]:
    """For each block, the probability that it belongs to the main content."""
    vocabulary, forest = _shipped()
    return forest.chances(columns | vocabulary.measure(grouping))


@cache
def _shipped() -> tuple[Vocabulary, Forest]:
    return load_model(MODEL_FILE.read_text(encoding="utf-8"))


def load_model(text: str) -> tuple[Vocabulary, Forest]:
    model = json.loads(text)
    return Vocabulary(**model["vocabulary"]), Forest(model["trees"])
