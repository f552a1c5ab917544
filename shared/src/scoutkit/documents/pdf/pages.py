"""A PDF's details, and each of its pages as text or as a picture."""

import io
from collections.abc import Iterator
from typing import Any

import pypdfium2 as pdfium  # type: ignore[import-untyped]

from scoutkit.documents.dates import find_date
from scoutkit.documents.result import DocumentError, Extracted

_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"})


def read_pages(data: bytes) -> Iterator[Extracted]:
    document = _open(data)
    details = document.get_metadata_dict()
    date = find_date(details.get("CreationDate", ""))
    yield Extracted("", details.get("Title", ""), details.get("Author", ""), date, page_count=len(document))
    for number in range(1, len(document) + 1):
        page = document[number - 1]
        text = page.get_textpage().get_text_bounded().replace("\r", "").translate(_LIGATURES).strip()
        page.close()
        yield Extracted(f"## Page {number}\n\n{text}") if text else Extracted("", scanned_page=number)


def draw_page(data: bytes, number: int, side: int) -> bytes:
    document = _open(data)
    if not 1 <= number <= len(document):
        raise DocumentError(f"has no page {number}. Choose one from 1 to {len(document)}.")
    page, png = document[number - 1], io.BytesIO()
    page.render(scale=(side - 1) / max(page.get_size())).to_pil().save(png, "PNG", compress_level=1)
    return png.getvalue()


def _open(data: bytes) -> Any:
    try:
        document = pdfium.PdfDocument(data)
    except pdfium.PdfiumError as error:
        if error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY):
            raise DocumentError("is a PDF locked with a password. Look for an unlocked copy.") from None
        raise
    document.init_forms()
    return document
