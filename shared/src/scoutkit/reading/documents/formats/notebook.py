"""Jupyter notebooks (.ipynb): their text, their code and what it printed. Nothing is run."""

import json
import re
from base64 import b64decode
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from scoutkit.reading.documents.format import CHILD_MEMORY_BYTES, Document, Format
from scoutkit.reading.documents.html.inline import fenced
from scoutkit.reading.documents.html.markdown import whole_markdown
from scoutkit.reading.documents.members import Inserts
from scoutkit.reading.documents.result import Extracted
from scoutkit.text.decode import decode_file

_START = re.compile(r'\s*\{.*?"cells"\s*:\s*\[\s*\{.*?"cell_type"', re.DOTALL)
_PICTURES = {"image/png": "png", "image/jpeg": "jpg", "image/gif": "gif"}


def _read(document: Document) -> Iterator[Extracted]:
    notebook, inserts = _load(document), Inserts(document)
    about = notebook.get("metadata", {})
    language = about.get("language_info", {}).get("name") or about.get("kernelspec", {}).get("language", "")
    yield Extracted("", str(about.get("title", "")))
    for number, cell in enumerate(notebook["cells"], 1):
        source = _text(cell.get("source", ""))
        is_code = cell["cell_type"] == "code"
        if source.strip():
            yield Extracted(
                source if cell["cell_type"] == "markdown" else fenced(source, re.sub(r"\W", "", language) * is_code)
            )
        for output in cell.get("outputs", []):
            yield _output(output, number)
        yield from (Extracted(inserts.picture(name).strip()) for name in _pictures(cell, number))
    yield inserts.summary()


def _output(output: Any, number: int) -> Extracted:
    """A result may be stored in several forms. A table reads best from its HTML."""
    data = {kind: _text(each) for kind, each in output.get("data", {}).items() if kind.startswith("text/")}
    error = f"{output['ename']}: {output.get('evalue', '')}" if "ename" in output else ""
    plain = _text(output.get("text", "")) or error or data.get("text/plain", "")
    shown = data.get("text/markdown") or whole_markdown(data.get("text/html", "")).text or data.get("text/latex")
    found = Extracted(f"Output:\n\n{shown or fenced(plain.rstrip())}" if shown or plain.strip() else "")
    kinds = output.get("data", {}).keys()
    is_unread = not shown and kinds.isdisjoint(_PICTURES) and kinds - {"text/plain"}
    return (
        found.lacking(f"Partial: an interactive or drawn output of cell {number} was not read.") if is_unread else found
    )


def _pictures(cell: Any, number: int) -> dict[str, str]:
    bundles = [*(output.get("data", {}) for output in cell.get("outputs", [])), *cell.get("attachments", {}).values()]
    found = [(suffix, _text(each[kind])) for each in bundles for kind, suffix in _PICTURES.items() if kind in each]
    return {f"cell{number}-{count}.{suffix}": coded for count, (suffix, coded) in enumerate(found, 1)}


def _members(document: Document) -> dict[str, Callable[[], bytes]]:
    cells = enumerate(_load(document)["cells"], 1)
    return {
        name: partial(b64decode, coded) for number, cell in cells for name, coded in _pictures(cell, number).items()
    }


def _load(document: Document) -> Any:
    return json.loads(decode_file(document.data).lstrip("\ufeff"))


def _text(value: str | list[str]) -> str:
    return "".join(value).replace("\r\n", "\n")


def _recognises(document: Document) -> bool:
    return bool(_START.match(document.head)) or (document.is_labelled(".ipynb") and '"cells"' in document.head)


FORMAT = Format(
    "notebook", "application/x-ipynb+json", _recognises, _read, child_memory_bytes=CHILD_MEMORY_BYTES, members=_members
)
