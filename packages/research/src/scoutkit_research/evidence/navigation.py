"""Tells a page's contents lists and indexes, which name subjects and answer nothing, from its text."""

import re
from collections.abc import Container
from urllib.parse import urldefrag, urljoin

from scoutkit.reading import Page

_MOSTLY = 0.6
_FEWEST_LINES = 3
_LONGEST_LINE = 200
_NO_LETTER = re.compile(r"\]\([^()\s]*\)|[\W\d_]+")


def navigation_of(page: Page) -> tuple[list[str], dict[str, str]]:
    """The lines that are only a link; and, if the page is mostly such lines, the label of each address it lists."""
    labels = set(map(_key, page.links.values())) - {""}
    # An index puts its term before the link.
    lines = [
        line
        for line in page.text.split("\n")
        if len(line) < _LONGEST_LINE and (_key(line) in labels or _key(line.rpartition(", ")[2]) in labels)
    ]
    listed = {}
    if len(lines) >= _FEWEST_LINES and sum(map(len, lines)) >= _MOSTLY / 2 * len(page.text):
        listed = {urldefrag(urljoin(page.final_url, href)).url: label for href, label in reversed(page.links.items())}
    return list(dict.fromkeys(map(_key, lines))), listed


def is_navigation(text: str, link_lines: Container[str]) -> bool:
    lines = [line for line in text.split("\n") if line.strip() and not line.startswith("#")]
    linked = [line for line in lines if _key(line) in link_lines]
    is_a_list = len(linked) >= _FEWEST_LINES or 0 < len(linked) == len(lines)
    return is_a_list and sum(map(len, linked)) >= _MOSTLY * sum(map(len, lines))


def _key(line: str) -> str:
    return _NO_LETTER.sub("", line)
