"""A message of either mail format as Markdown: its headers, its text, and then the text of each attachment."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial

from scoutkit.reading.documents.format import Document
from scoutkit.reading.documents.formats import inner_document, read_parts
from scoutkit.reading.documents.html.markdown import whole_markdown
from scoutkit.reading.documents.markup import as_line, escaped
from scoutkit.reading.documents.members import Inserts, fragment_of
from scoutkit.reading.documents.result import DocumentError, Extracted, join_parts


@dataclass
class Mail:
    headers: dict[str, str]
    date: str
    bodies: list[Extracted] = field(default_factory=list)
    attachments: dict[str, bytes] = field(default_factory=dict)

    def add_body(self, text: str, *, is_html: bool) -> None:
        lines = (line if line.startswith(">") else as_line(escaped(line)) for line in text.splitlines())
        self.bodies.append(replace(whole_markdown(text), anchors={}) if is_html else Extracted("\n".join(lines)))

    def attach(self, name: str, data: bytes) -> None:
        name = " ".join(name.replace("\\", "/").rpartition("/")[2].split()) or "attachment"
        self.attachments[f"{len(self.attachments) + 1}-{name}" if name in self.attachments else name] = data

    @property
    def members(self) -> dict[str, Callable[[], bytes]]:
        return {name: partial(bytes, data) for name, data in self.attachments.items()}

    def parts(self, document: Document) -> Iterator[Extracted]:
        lines = [f"- {name}: {escaped(' '.join(value.split()))}" for name, value in self.headers.items() if value]
        subject, sender = self.headers["Subject"], self.headers["From"]
        yield Extracted("\n".join(lines), subject, sender, self.date, members=list(self.attachments))
        yield from self.bodies
        for name, data in self.attachments.items():
            yield Extracted(f"## Attachment: {escaped(name)}")
            yield _attachment(document, name, data)


def _attachment(document: Document, name: str, data: bytes) -> Extracted:
    address = fragment_of(document, name)
    try:
        inner = inner_document(document, name, data)
        if inner.is_picture:
            mark = (inserts := Inserts(document)).picture(name)
            return replace(inserts.summary(), text=mark.strip())
        parts = list(read_parts(inner))
    except DocumentError as error:
        return Extracted("").lacking(f"Partial: the attachment {address} {error}")
    found = join_parts(parts)
    text = found.text if found.is_markdown else "\n".join(as_line(escaped(line)) for line in found.text.split("\n"))
    notices = tuple(f"In {address}: {notice}" for notice in found.notices)
    shown = Extracted(text, notices=notices, is_partial=found.is_partial, links=found.links)
    has_scans = any(part.scanned_page for part in parts)
    return (
        shown.lacking(f"Partial: an attachment has scanned pages. To read them, add {address}.") if has_scans else shown
    )
