"""Text formats that need little done to them: JSON, CSV, Markdown and plain text."""

import csv
import io
import json
import re
from collections import Counter
from itertools import islice

from scoutkit.documents.dates import find_date
from scoutkit.documents.result import Extracted

# Larger files are passed on as they are, which costs no memory.
_MAX_REFORMATTED_CHARS = 3_000_000
_MAX_INDENT = 12
_JSON_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"|\{\s*+\}|\[\s*+\]|[{}\[\],:]|[^\s"{}\[\],:]+')
_FRONT_MATTER = re.compile(r"---\n(.{0,5000}?)\n---\n", re.DOTALL)


def extract_json(text: str) -> Extracted:
    """Indented, with `\\u` escapes spelled out. It works on tokens, so numbers and repeated keys stay as written."""
    if len(text) > _MAX_REFORMATTED_CHARS:
        return Extracted(text)
    try:
        json.loads(text)
    except (ValueError, RecursionError):
        return Extracted(text)
    out, depth = io.StringIO(), 0
    for match in _JSON_TOKEN.finditer(text):
        token = match[0]
        depth += (token in ("{", "[")) - (token in ("}", "]"))
        line = "\n" + " " * min(depth, _MAX_INDENT)
        if token in ("{", "[", ","):
            token += line
        elif token in ("}", "]"):
            token = line + token
        elif "\\u" in token:
            token = json.dumps(json.loads(token), ensure_ascii=False)
        out.write(": " if token == ":" else token)
    return Extracted(out.getvalue())


def extract_csv(text: str) -> Extracted:
    """A Markdown table. Lines above it that are not rows, such as a title, stay above it."""
    if len(text) > _MAX_REFORMATTED_CHARS:
        return Extracted(text)
    body = re.sub(r"\Asep=.\n", "", text)
    try:
        delimiter = max("\t;,|", key=lambda each: _regularity(body, each))
        reader = csv.reader(io.StringIO(body), delimiter=delimiter, skipinitialspace=True, strict=True)
        rows = [row for row in map(_cells, reader) if row]
    except csv.Error:
        return Extracted(text)
    width = max(map(len, rows), default=0)
    if width < 2 or width * len(rows) > len(text):
        return Extracted(text)
    start = next(at for at, row in enumerate(rows) if len(row) > 1)
    lines = [f"| {' | '.join(row + [''] * (width - len(row)))} |" for row in rows[start:]]
    table = "\n".join([lines[0], "|" + " --- |" * width, *lines[1:]])
    return Extracted("\n\n".join([*(row[0] for row in rows[:start]), table]))


def extract_markdown(text: str) -> Extracted:
    front = _FRONT_MATTER.match(text)
    fields = dict(re.findall(r"(?m)^(title|author|date): *[\"']?(.*?)[\"']?$", front[1])) if front else {}
    heading = re.search(r"(?m)^# +(.+)", text[:5000].partition("```")[0])
    title = fields.get("title") or (heading[1] if heading else "")
    return Extracted(text, title, fields.get("author", ""), find_date(fields.get("date", "")))


def _regularity(text: str, delimiter: str) -> int:
    """How many of the first rows this delimiter splits into one same number of cells."""
    rows = islice(csv.reader(io.StringIO(text[:100_000]), delimiter=delimiter), 50)
    return max(Counter(len(row) for row in rows if len(row) > 1).values(), default=0)


def _cells(row: list[str]) -> list[str]:
    cells = [" ".join(cell.split()).replace("|", "\\|") for cell in row]
    while cells and not cells[-1]:
        cells.pop()
    return cells
