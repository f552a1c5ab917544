"""The public research data, read as its README says."""

import json

from tests.support.library import Document
from tests.support.outside import shared_data


def rows_of(*parts):
    return [json.loads(line) for line in shared_data("research", *parts).read_text("utf-8").split("\n") if line]


def documents_of(rows, *, gold_only=False):
    pages = (page for row in rows for page in row["pages"] if page["gold"] or not gold_only)
    return list(dict.fromkeys(Document(page["title"], page["text"]) for page in pages))
