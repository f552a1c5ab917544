"""Finds sentences in any language, keeping each one's citation marks with it."""

import re
from collections.abc import Iterator
from itertools import pairwise

from sentencex import segment  # type: ignore[import-untyped]

# Emphasis, citation marks and a cited link may follow a full stop. The splitter is not shown them.
_TRAILER = re.compile(
    r"(?P<stop>[.!?؟।…。！？][\"'”’»」』)）]*+)"
    r"(?P<marks>(?:[*_~]++(?![0-9A-Za-z]))?"
    r"(?:[ \t]?(?:\[\^?[\w .,;–-]{1,40}\](?!\()|\(?\[[^\[\]\n]{1,80}\]\([^\s]{1,2000}\)(?!\s+[a-z])))*+)"
)
# A line goes on in the next if that starts small, or if it is long and ends in no full stop.
_WRAPPED_LINE = re.compile(r"(?<!\n)\n[ \t]*(?=[a-zа-я])|(?<=[^\n]{50}[^.!?。！？|\n])\n(?!\n)[ \t]*")
# A stop inside a name, as in "io.BytesIO" or "$?", ends nothing.
_IN_A_NAME = re.compile(r"(?<=\w)\.(?=[A-Za-z_])(?![A-Za-z]\.)|(?<=[$#%&*+=<{(])[?!]")
_MAY_END_EARLY = re.compile(r"[.!?؟।…]\W|[。！？]")


def sentence_spans(text: str, language: str = "") -> Iterator[tuple[int, int]]:
    """The start and end of each sentence, without the spaces around it. A line break ends one too."""
    for line in re.finditer(r"\S(?:.*\S)?", text):
        starts = _starts(line[0], language) if _MAY_END_EARLY.search(line[0]) else [0]
        for start, end in pairwise([*starts, len(line[0])]):
            yield line.start() + start, line.start() + start + len(line[0][start:end].rstrip())


def unwrapped(text: str) -> str:
    """With the lines joined that only a margin has broken."""
    return _WRAPPED_LINE.sub(" ", text)


def split_sentences(text: str, language: str = "") -> list[str]:
    return [text[start:end] for start, end in sentence_spans(text, language)]


def _starts(line: str, language: str) -> list[int]:
    masked = _TRAILER.sub(lambda end: end["stop"] + " " * len(end["marks"]), line)
    masked = _IN_A_NAME.sub("_", masked)
    masked = masked.encode(errors="replace").decode()  # the splitter refuses a lone surrogate
    starts, position = [0], 0
    for sentence in filter(None, map(str.strip, segment(language or "en", masked))):
        if (start := masked.find(sentence, position)) >= 0:
            starts += [start] if position else []
            position = start + len(sentence)
    return starts
