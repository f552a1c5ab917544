"""Carries the place of each citation through the Markdown parser, for the forms that draw citations themselves."""

import re

from markdown_it import MarkdownIt

from scoutkit_research.citations.marks import marks_in
from scoutkit_research.reports.contents import Contents, citations_of

# Private-use characters hold a citation's index and a source's number, or 0 for a claim that has lost its source.
ANCHOR = re.compile("\ue000(\\d+):(\\d+)\ue001")


def anchored_text(report: Contents) -> str:
    """The text without its flags, and with an anchor in place of each mark."""
    text = _without_anchors(report.text)
    for index, citation in reversed(list(enumerate(citations_of(report)))):
        sentence = _without_anchors(citation.bare)
        marks = [mark for mark in marks_in(sentence) if int(mark[1]) in citation.sources]
        for mark in reversed(marks[-1:] if report.is_extract else marks):
            sentence = f"{sentence[: mark.start()]}\ue000{index}:{mark[1]}\ue001{sentence[mark.end() :]}"
        if not marks:
            cut = len(sentence.rstrip(" |.!?。！？"))
            sentence = f"{sentence[:cut]}\ue000{index}:0\ue001{sentence[cut:]}"
        text = text[: citation.start] + sentence + text[citation.end :]
    return text


def parser() -> MarkdownIt:
    """A report's text has no links, images or HTML of its own."""
    return (
        MarkdownIt("commonmark", {"html": False})
        .enable(["table", "strikethrough"])
        .disable(["image", "link", "autolink", "reference"])
    )


def _without_anchors(text: str) -> str:
    return re.sub("[\ue000\ue001]", "?", text)
