"""Fills in the pages whose words are in a picture."""

import time
from collections.abc import Awaitable, Callable
from dataclasses import replace

from scoutkit.errors import ScoutkitError
from scoutkit.reading.documents.markup import as_line, escaped
from scoutkit.reading.documents.result import DocumentError, Extracted, page_ranges

MAX_RECOGNISED_PAGES = 200


async def with_scans_read(
    parts: list[Extracted], recognise: Callable[[int], Awaitable[str]], seconds: float
) -> list[Extracted]:
    """`recognise` gives the text of the page with this number. No page is begun after `seconds`."""
    give_up_at, is_late = time.monotonic() + seconds, False
    scans = [part.scanned_page for part in parts if part.scanned_page]
    texts: dict[int, str] = {}
    reason = f"OCR reads at most {MAX_RECOGNISED_PAGES} pages of a document."
    try:
        for number in scans[:MAX_RECOGNISED_PAGES]:
            if is_late := time.monotonic() > give_up_at:
                reason = f"OCR was stopped after {seconds:g} s."
                break
            texts[number] = await recognise(number)
    except ScoutkitError as error:
        reason = str(error)
    except DocumentError as error:
        reason = f"The document {error}"
    stamped = {part.scanned_page for part in parts if part.text}
    head, *rest = (_filled(part, texts.get(part.scanned_page, "")) for part in parts)
    if found := [number for number, text in texts.items() if text]:
        notice = f"These pages are scans and were read by OCR, which can misread figures: {page_ranges(found)}."
        head = replace(head, notices=(*head.notices, notice))
    if wordless := [number for number, text in texts.items() if not text and number not in stamped]:
        head = head.lacking(f"These pages are pictures in which OCR found no text: {page_ranges(wordless)}.")
    if unread := [number for number in scans if number not in texts]:
        if not is_late and not any(part.text for part in (head, *rest)):
            raise DocumentError(f"is a scan, with no text on pages {page_ranges(unread)}. {reason}")
        head = head.lacking(f"Partial: these pages are scans and were not read: {page_ranges(unread)}. {reason}")
        if texts and (is_late or len(texts) == MAX_RECOGNISED_PAGES):
            head = replace(head, rest=[f"page={unread[0]}"])
    return [replace(head, needs_more_time=is_late or head.needs_more_time), *rest]


def _filled(part: Extracted, text: str) -> Extracted:
    """The page's own text, such as a stamp, is exact, so it stays unless OCR read it just the same."""
    if not text:
        return part
    own = [line for line in part.text.split("\n")[1:] if line.strip() and line not in text]
    lines = [as_line(escaped(line)) for line in text.split("\n")]
    return replace(part, text="\n".join([f"## Page {part.scanned_page}\n", *lines, *own]))
