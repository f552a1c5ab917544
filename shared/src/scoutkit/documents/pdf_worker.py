"""Reads a PDF from standard input and prints one JSON line for its details, then one for each page.

It runs as a process of its own: PDFium is not thread-safe, and a crafted file can crash it, hang it or fill memory.
"""

import json
import os
import re
import sys
import threading
import time

OUT_OF_MEMORY = 77  # exit status


def main() -> None:
    import pypdfium2 as pdfium  # type: ignore[import-untyped]

    threading.Thread(target=_watch, args=(float(sys.argv[1]), int(sys.argv[2])), daemon=True).start()
    try:
        document = pdfium.PdfDocument(sys.stdin.buffer.read())
    except pdfium.PdfiumError as error:
        _emit({"locked": bool(re.search("password|security", str(error), re.IGNORECASE))})
        return
    _emit({"pages": len(document), "details": document.get_metadata_dict()})
    for number in range(len(document)):
        try:
            page = document[number]
            text = page.get_textpage().get_text_bounded()
            page.close()
        except pdfium.PdfiumError:
            text = None
        _emit(text)


def _watch(lifetime_s: float, max_bytes: int) -> None:
    """Ends this process when it grows too large, or outlives a parent that should have ended it."""
    end = time.monotonic() + lifetime_s
    while time.monotonic() < end:
        if _resident_bytes() > max_bytes:
            os._exit(OUT_OF_MEMORY)
        time.sleep(0.01)
    os._exit(1)


def _resident_bytes() -> int:
    import psutil  # type: ignore[import-untyped]

    return int(psutil.Process().memory_info().rss)


def _emit(value: object) -> None:
    sys.stdout.write(json.dumps(value) + "\n")
    sys.stdout.flush()


if __name__ == "__main__":
    main()
