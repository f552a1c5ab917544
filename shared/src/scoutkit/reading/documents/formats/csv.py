"""CSV and TSV as a table."""

import csv
import io
import re
from collections import Counter
from itertools import islice

from scoutkit.reading.documents.format import Document, Format
from scoutkit.reading.documents.markup import escaped, sheet_markdown
from scoutkit.reading.documents.result import Extracted

# Larger files are passed on as they are, which costs no memory.
_MAX_REFORMATTED_CHARS = 3_000_000


def _table(text: str) -> Extracted:
    """A Markdown table. Lines above it that are not rows, such as a title, stay above it."""
    as_written = Extracted(text, is_markdown=False)
    if len(text) > _MAX_REFORMATTED_CHARS:
        return as_written
    body = re.sub(r"\Asep=.\n", "", text)
    try:
        delimiter = max("\t;,|", key=lambda each: _regularity(body, each))
        reader = csv.reader(io.StringIO(body), delimiter=delimiter, skipinitialspace=True, strict=True)
        rows = list(reader)
    except csv.Error:
        return as_written
    width = max(map(len, rows), default=0)
    if width < 2 or width * sum(map(any, rows)) > len(text):
        return as_written
    return Extracted(
        sheet_markdown([{at: escaped(cell) for at, cell in enumerate(row) if cell.strip()} for row in rows])
    )


def _regularity(text: str, delimiter: str) -> int:
    """How many of the first rows this delimiter splits into one same number of cells."""
    rows = islice(csv.reader(io.StringIO(text[:100_000]), delimiter=delimiter), 50)
    return max(Counter(len(row) for row in rows if len(row) > 1).values(), default=0)


def _recognises(document: Document) -> bool:
    return document.is_labelled("text/csv", "application/csv", "text/tab-separated-values", ".csv", ".tsv")


FORMAT = Format("CSV", "text/csv", _recognises, lambda document: [_table(document.text)])
