"""The child process that reads one document: an order and the bytes come in, and a line of JSON a part goes out."""

import base64
import json
import sys
from dataclasses import asdict

from scoutkit.children import limit_self
from scoutkit.reading.documents.format import Document
from scoutkit.reading.documents.formats import formats
from scoutkit.reading.documents.result import MAX_TEXT_CHARS, DocumentError

# Libraries reserve far more address space than they use. The parent watches what is really used.
_MAX_RESERVED_BYTES = 4_000_000_000


def main() -> None:
    # openpyxl would load NumPy, if that is installed, which takes longer than most workbooks do.
    sys.modules["numpy"] = None  # type: ignore[assignment]
    order = json.loads(sys.stdin.buffer.readline())
    limit_self(order["seconds"], _MAX_RESERVED_BYTES)
    document = Document(sys.stdin.buffer.read(), order["content_type"], order["locator"])
    chosen = next(each for each in formats() if each.name == order["format"])
    try:
        if order["draw"] and chosen.draw:
            _emit({"picture": base64.b64encode(chosen.draw(document, *order["draw"])).decode()})
            return
        room = MAX_TEXT_CHARS
        for part in chosen.read(document):
            if room < 0:
                sys.exit(1)  # The parent then reports the document as partly read.
            _emit({"part": asdict(part) | {"text": part.text[: room + 1]}})
            room -= len(part.text) + 2
    except DocumentError as error:
        _emit({"error": str(error)})


def _emit(record: object) -> None:
    sys.stdout.write(json.dumps(record) + "\n")
    sys.stdout.flush()


if __name__ == "__main__":
    main()
