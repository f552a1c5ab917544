"""Markdown, as written."""

import re
from collections.abc import Iterator

from scoutkit.reading.documents.dates import find_date
from scoutkit.reading.documents.format import Document, Format
from scoutkit.reading.documents.result import Extracted

_FRONT_MATTER = re.compile(r"---\n(.{0,5000}?)\n---\n", re.DOTALL)


def _read(document: Document) -> Iterator[Extracted]:
    text = document.text
    fields = _front_matter(text)
    heading = re.search(r"(?m)^# +(.+)", text[:5000].partition("```")[0])
    title = fields.get("title") or (heading[1] if heading else "")
    yield Extracted(text, title, fields.get("author", ""), find_date(fields.get("date", "")))


def _front_matter(text: str) -> dict[str, str]:
    if not (front := _FRONT_MATTER.match(text)):
        return {}
    import yaml  # type: ignore[import-untyped]

    try:
        fields = yaml.load(front[1], yaml.BaseLoader)  # This loader builds only strings, lists and mappings.
    except (yaml.YAMLError, RecursionError):
        return {}
    return {name: _as_text(value) for name, value in fields.items()} if isinstance(fields, dict) else {}


def _as_text(value: object) -> str:
    return ", ".join(each for each in (value if isinstance(value, list) else [value]) if isinstance(each, str))


def _recognises(document: Document) -> bool:
    return document.is_labelled("text/markdown", "text/x-markdown", ".md", ".markdown")


FORMAT = Format("Markdown", "text/markdown", _recognises, _read)
