"""What a document format is, and what it is handed."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from urllib.parse import urlsplit

from scoutkit.reading.documents.result import Extracted
from scoutkit.text.decode import decode_file, decode_page

# Text takes up to four bytes a character in memory, and is copied as it is worked on.
MAX_DECODED_BYTES = 10_000_000
# What may stand before the first element of an HTML or XML document.
PREAMBLE = r"\s*(?:(?:<\?.*?>|<!--.*?-->)\s*)*+"
HTML_TAG = re.compile(
    r"<(?:html|body|div|p|h[1-6]|title|meta|script|table|br|a|span|article|main|pre|ul|b)[\s>/]", re.IGNORECASE
)
HTML_START = re.compile(PREAMBLE + r"<(?:!doctype\s+html|html|head|body)[\s>]", re.IGNORECASE | re.DOTALL)

_HEAD_BYTES = 8192
_CONTROLS = re.compile(r"[\x00-\x08\x0b\x0e-\x19\x1c-\x1f]")


@dataclass(frozen=True)
class Document:
    data: bytes
    content_type: str  # the header, if it came with one
    locator: str  # its web address or `file:` address

    @cached_property
    def declared_type(self) -> str:
        match = re.match(r"\s*([\w.+-]{1,40}/[\w.+-]{1,80})", self.content_type)
        return match[1].lower() if match else ""

    @cached_property
    def head(self) -> str:
        """The beginning as text. It is empty for a binary file."""
        head = self._decoded(_HEAD_BYTES)
        is_text = len(_CONTROLS.findall(head)) <= max(1, len(head) / 100) or HTML_START.match(head)
        return head if is_text else ""

    @property
    def text(self) -> str:
        return self._decoded(MAX_DECODED_BYTES)

    @property
    def is_html(self) -> bool:
        """By its own beginning, or by a header that its content bears out."""
        has_tags = HTML_TAG.search(self.head) or self.head.lstrip().startswith("<")
        return bool(HTML_START.match(self.head) or ("html" in self.declared_type and has_tags))

    def is_labelled(self, *labels: str) -> bool:
        """Whether it is text with one of these media types or suffixes, such as `.csv`, and not a web page."""
        suffix = "." + urlsplit(self.locator).path.rpartition(".")[2].lower()
        return bool(self.head) and not self.is_html and (self.declared_type in labels or suffix in labels)

    def _decoded(self, max_bytes: int) -> str:
        data = self.data[:max_bytes]
        is_saved = self.locator.startswith("file:")
        text = decode_file(data) if is_saved else decode_page(data, self.content_type, self.locator)
        return re.sub(r"\r\r?\n|\r", "\n", text).lstrip("\ufeff").rstrip("\x1a")


@dataclass(frozen=True)
class Format:
    name: str
    media_type: str
    recognises: Callable[[Document], bool]
    # It gives the document in one part or several. The first part carries the title and other details.
    read: Callable[[Document], Iterable[Extracted]]
    # If set, it is read in a child process with this much memory, as a parser that a crafted file can upset must be.
    child_memory_bytes: int = 0
    # A PNG of the page with this number, at most this many pixels a side.
    draw: Callable[[Document, int, int], bytes] | None = None
