"""JSON, indented."""

import io
import json
import re

from scoutkit.reading.documents.format import Document, Format
from scoutkit.reading.documents.result import Extracted

# Larger files are passed on as they are, which costs no memory.
_MAX_REFORMATTED_CHARS = 3_000_000
_MAX_INDENT = 12
_JSON_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"|\{\s*+\}|\[\s*+\]|[{}\[\],:]|[^\s"{}\[\],:]+')
_START = re.compile(r"\s*(?:\{\s*[\"}]|\[\s*(?:[{\[\"\]]|-?\d[\d.]*\s*,))")


def _indented(text: str) -> str:
    """Indented, with `\\u` escapes spelled out. It works on tokens, so numbers and repeated keys stay as written."""
    if len(text) > _MAX_REFORMATTED_CHARS:
        return text
    try:
        json.loads(text)
    except (ValueError, RecursionError):
        return text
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
    return out.getvalue()


def _recognises(document: Document) -> bool:
    return bool(_START.match(document.head)) and not document.is_labelled(".md", ".csv")


FORMAT = Format(
    "JSON", "application/json", _recognises, lambda document: [Extracted(_indented(document.text), is_markdown=False)]
)
