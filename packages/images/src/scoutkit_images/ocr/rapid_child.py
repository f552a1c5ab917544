"""The child process. In: "width height", a newline, then RGB bytes. Out: a line of JSON for each picture."""

import json
import os
import sys
from importlib import import_module

from PIL import Image

_OPTIONS = {
    "Global.log_level": "critical",
    "Global.use_cls": False,  # Pictures arrive upright, and it turns some lines over by mistake.
    "Global.max_side_len": 8192,
    "Global.text_score": 0.0,  # The caller wants to know about what could not be read.
    "Det.limit_side_len": 64,
    "EngineConfig.onnxruntime.intra_op_num_threads": max(1, (os.cpu_count() or 1) // 2),  # More only spin.
    "Rec.rec_batch_num": 1,  # A batch is padded to its longest line.
}


def main() -> None:
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # Whatever the libraries print must not pass for a reply.
    engine = import_module("rapidocr").RapidOCR(params=_OPTIONS)
    while header := sys.stdin.buffer.readline():
        width, height = map(int, header.split())
        # Only ever pixels: given a string, it would fetch it.
        found = engine(Image.frombytes("RGB", (width, height), sys.stdin.buffer.read(width * height * 3)))
        lines = []
        if getattr(found, "txts", None):
            for text, corners, score in zip(found.txts, found.boxes, found.scores, strict=True):
                (left, top), (right, bottom) = corners.min(axis=0), corners.max(axis=0)
                lines.append((text, [int(left), int(top), int(right - left), int(bottom - top)], float(score)))
        replies.write(json.dumps(lines) + "\n")
        replies.flush()


if __name__ == "__main__":
    main()
