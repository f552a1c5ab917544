"""What a document format is, and what it is handed."""

import io
import math
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import BinaryIO, TextIO
from urllib.parse import quote, unquote, urlsplit

from scoutkit.reading.documents.result import DocumentError, Extracted
from scoutkit.text.decode import decode_file, decode_page, file_encoding

# Text takes up to four bytes a character in memory, and is copied as it is worked on.
MAX_DECODED_BYTES = 10_000_000
MAX_NESTING = 3  # archives and attachments inside one another
CHILD_MEMORY_BYTES = 800_000_000
# What may stand before the first element of an HTML or XML document.
PREAMBLE = r"\s*(?:(?:<\?.*?>|<!--.*?-->)\s*)*+"
HTML_TAG = re.compile(
    r"<(?:html|body|div|p|h[1-6]|title|meta|script|table|br|a|span|article|main|pre|ul|b)[\s>/]", re.IGNORECASE
)
HTML_START = re.compile(PREAMBLE + r"<(?:!doctype\s+html|html|head|body)[\s>]", re.IGNORECASE | re.DOTALL)

_HEAD_BYTES = 8192
_ZIP, _COMPOUND_FILE = (b"PK\x03\x04", b"PK\x05\x06"), b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
_CONTROLS = re.compile(r"[\x00-\x08\x0b\x0e-\x19\x1c-\x1f]")


@dataclass(frozen=True)
class Document:
    source: bytes | Callable[[], BinaryIO]  # the bytes, or what opens a file, so that a large one is never copied
    content_type: str  # the header, if it came with one
    locator: str  # its web address or `file:` address
    name: str = ""  # its path inside the outermost document, if it is a member
    depth: int = 0
    part: str = ""  # where to begin in one that is too long to be read at once: "page=9" or "sheet=2&row=9"
    table_seconds: float = math.inf  # for reading long sheets to their ends, to describe them; with 0, none is
    database: str = ""  # If it is set, sheets are written to this file, and give no text.

    def start_at(self, unit: str) -> int:
        """The first "page", "sheet" or "row" to be read."""
        found = re.search(rf"\b{unit}=(\d+)", self.part)
        return max(1, int(found[1])) if found else 1

    def open(self) -> BinaryIO:
        return io.BytesIO(self.source) if isinstance(self.source, bytes) else self.source()

    def open_text(self) -> TextIO:
        """All of it, however long."""
        if self._is_saved:
            return io.TextIOWrapper(self.open(), file_encoding(self.data), "replace")
        return io.StringIO(decode_page(self.data, self.content_type, self.locator), newline=None)

    def read(self, max_bytes: int = -1) -> bytes:
        with self.open() as file:
            return file.read(max_bytes)

    @property
    def data(self) -> bytes:
        return self.read()

    @cached_property
    def size(self) -> int:
        with self.open() as file:
            return file.seek(0, io.SEEK_END)

    @cached_property
    def start(self) -> bytes:
        return self.read(_HEAD_BYTES)

    @property
    def is_container(self) -> bool:
        """Whether it is a ZIP archive or a compound file, as Office files of either age are."""
        return self.start.startswith((*_ZIP, _COMPOUND_FILE))

    @cached_property
    def entries(self) -> frozenset[str]:
        """The names in a ZIP archive. There are none in any other file."""
        if not self.start.startswith(_ZIP):
            return frozenset()
        import zipfile

        try:
            with self.open() as file:
                return frozenset(name.replace("\\", "/") for name in zipfile.ZipFile(file).namelist())
        except (zipfile.BadZipFile, ValueError, NotImplementedError, OSError):
            raise DocumentError("is a damaged Office file or ZIP archive. Look for another copy.") from None

    @cached_property
    def streams(self) -> frozenset[str]:
        """The top names in a compound file. There are none in any other file."""
        if not self.start.startswith(_COMPOUND_FILE):
            return frozenset()
        import olefile  # type: ignore[import-untyped]

        try:
            with self.open() as file:
                return frozenset(path[0] for path in olefile.OleFileIO(file).listdir())
        except Exception:
            raise DocumentError("is a damaged Office or Outlook file. Look for another copy.") from None

    @property
    def binary_type(self) -> str:
        import filetype  # type: ignore[import-untyped]

        declared = "" if self.declared_type.startswith("text/") else self.declared_type
        return str(filetype.guess_mime(self.start) or declared or "application/octet-stream")

    @property
    def is_picture(self) -> bool:
        if self.is_container or self.start.startswith(b"%PDF-"):
            return False
        is_svg = ("<svg" in self.head and not self.is_html) or self.declared_type == "image/svg+xml"
        return is_svg or (not self.head and self.binary_type.startswith("image/"))

    @property
    def is_cut(self) -> bool:
        """Whether `text` was asked for, and is not all of it."""
        return "text" in vars(self) and self.size > MAX_DECODED_BYTES

    @cached_property
    def declared_type(self) -> str:
        match = re.match(r"\s*([\w.+-]{1,40}/[\w.+-]{1,80})", self.content_type)
        return match[1].lower() if match else ""

    @cached_property
    def head(self) -> str:
        """The beginning as text. It is empty for a binary file."""
        head = "" if self.is_container else self._decoded(_HEAD_BYTES)
        is_text = len(_CONTROLS.findall(head)) <= max(min(8, len(head) / 4), len(head) / 20) or HTML_START.match(head)
        return head if is_text else ""

    @cached_property
    def text(self) -> str:
        return self._decoded(MAX_DECODED_BYTES)

    @property
    def is_html(self) -> bool:
        """By its own beginning, or by a header that its content bears out."""
        has_tags = HTML_TAG.search(self.head) or self.head.lstrip().startswith("<")
        return bool(HTML_START.match(self.head) or ("html" in self.declared_type and has_tags))

    def is_labelled(self, *labels: str) -> bool:
        """Whether it is text with one of these media types or suffixes, such as `.csv`, and not a web page."""
        suffix = "." + (self.name or urlsplit(self.locator).path).rpartition(".")[2].lower()
        return bool(self.head) and not self.is_html and (self.declared_type in labels or suffix in labels)

    @property
    def _is_saved(self) -> bool:
        return bool(self.name) or self.locator.startswith("file:")

    def _decoded(self, max_bytes: int) -> str:
        data = self.read(max_bytes)
        text = decode_file(data) if self._is_saved else decode_page(data, self.content_type, self.locator)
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
    # The files inside it by name, each with what unpacks it.
    members: Callable[[Document], Mapping[str, Callable[[], bytes]]] | None = None
    has_sheets: bool = False  # It reads them through `office.sheets.Workbook`, so they answer `sql`.


def member_address(url: str, name: str, *, is_quoted: bool = False) -> str:
    """With no `url`, the fragment alone. Letters of any script stay readable."""
    name = unquote(name) if is_quoted else name
    spelled = re.sub(r"[^\w./-]", lambda sign: quote(sign[0], errors="replace"), name)
    return f"{url.partition('#')[0]}#member={spelled}"
