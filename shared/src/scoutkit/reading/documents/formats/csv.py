"""CSV and TSV as a table. The file is streamed, so its size costs no memory."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import PurePosixPath
from typing import TextIO
from urllib.parse import unquote, urlsplit

from scoutkit.reading.documents.format import CHILD_MEMORY_BYTES, Document, Format
from scoutkit.reading.documents.markup import escaped
from scoutkit.reading.documents.result import MAX_TEXT_CHARS, Extracted, page_ranges

_SAMPLE_CHARS = 100_000
_STRAY_QUOTES = "These rows have a stray quotation mark, and were split at every separator: {}."


def _read(document: Document) -> Iterator[Extracted]:
    from scoutkit.reading.documents.office.sheets import Workbook

    yield Extracted("")  # It tells a caller whose time runs out what kind of file this is.
    csv.field_size_limit(MAX_TEXT_CHARS)
    name = PurePosixPath(document.name or unquote(urlsplit(document.locator).path)).stem
    with document.open_text() as file:
        sample = file.read(_SAMPLE_CHARS).lstrip("\ufeff")
        declared = re.match(r"sep=(.)\n", sample)
        delimiter = declared[1] if declared else max("\t;,|", key=lambda each: _regularity(sample, each))
        if delimiter == "," and re.fullmatch(r"[^,]*\n(?:-?[\d.]+,\d+\n+)+[-\d.,]*", sample):
            delimiter = ";"  # It is one column of numbers with decimal commas.
        with Workbook(document, decimal_mark="," if delimiter == ";" else ".") as workbook:
            literal: list[int] = []
            if sheet := workbook.sheet(name, [], has_heading=False):
                for at, row in islice(enumerate(_rows(file, delimiter, literal)), bool(declared), None):
                    if "".join(row).strip() and not sheet.add_row(at, _cells(row) if sheet.shows(at) else {}, row):
                        break
                yield from sheet.parts()
    yield Extracted("", notices=(_STRAY_QUOTES.format(page_ranges(literal)),) if literal else ())


def _rows(file: TextIO, delimiter: str, literal: list[int]) -> Iterator[list[str]]:
    """A quotation mark left open would swallow the rows after it, so its line is split as it stands and is named."""
    file.seek(0)
    lines: Iterator[str] = chain([file.readline().lstrip("\ufeff")], (line for line in file if line != "\x1a"))
    taken: list[str] = []
    again: list[str] = []  # in reverse order
    count = 0

    def feed() -> Iterator[str]:
        while line := again.pop() if again else next(lines, ""):
            taken.append(line)
            yield line

    while True:
        try:
            for row in csv.reader(feed(), delimiter=delimiter, skipinitialspace=True, strict=True):
                taken.clear()
                count += 1
                yield row
            return
        except csv.Error:
            literal.append(count := count + 1)
            yield [re.sub(r'^"([^"]*)"$', r"\1", cell) for cell in taken[0].rstrip("\n").split(delimiter)]
            again += reversed(taken[1:])
            taken.clear()


def _cells(row: list[str]) -> dict[int, str]:
    return {at: escaped(cell) for at, cell in enumerate(row) if cell.strip()}


def _regularity(text: str, delimiter: str) -> int:
    """How many of the first rows this delimiter splits into one same number of cells."""
    rows = islice(csv.reader(io.StringIO(text), delimiter=delimiter), 50)
    return max(Counter(len(row) for row in rows if len(row) > 1).values(), default=0)


def _recognises(document: Document) -> bool:
    return document.is_labelled("text/csv", "application/csv", "text/tab-separated-values", ".csv", ".tsv")


FORMAT = Format("CSV", "text/csv", _recognises, _read, child_memory_bytes=CHILD_MEMORY_BYTES, has_sheets=True)
