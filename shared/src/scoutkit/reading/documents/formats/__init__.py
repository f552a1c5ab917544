"""One module a format, each with a `FORMAT`. The first that recognises a document reads it."""

from collections.abc import Iterator
from importlib import import_module

from scoutkit.reading.documents.format import Format

MODULES = [
    "pdf",
    "word",
    "powerpoint",
    "excel",
    "epub",
    "opendocument",
    "feed",
    "xml",
    "json",
    "csv",
    "markdown",
    "html",
    "plain",
]


def formats() -> Iterator[Format]:
    return (import_module(f"{__name__}.{name}").FORMAT for name in MODULES)
