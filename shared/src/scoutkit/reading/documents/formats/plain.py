"""Any other text, as written."""

from scoutkit.reading.documents.format import Document, Format
from scoutkit.reading.documents.result import Extracted


def _recognises(document: Document) -> bool:
    return bool(document.head) or document.size <= len("\ufeff".encode())


FORMAT = Format("plain text", "text/plain", _recognises, lambda document: [Extracted(document.text, is_markdown=False)])
