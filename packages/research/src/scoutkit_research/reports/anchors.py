"""Carries the place of each citation through the Markdown parser, for the forms that draw citations themselves."""

import re

from markdown_it import MarkdownIt

from scoutkit.text.markdown import keep_stars_inside_words
from scoutkit_checks.drafts.marks import marks_in
from scoutkit_research.reports.contents import Citation, Contents, citations_of, uncited_of
from scoutkit_research.reports.formulas import formula_rule

# Private-use characters hold a citation's index and a source's number, or mark a statement that cites nothing.
ANCHOR = re.compile("\ue000(\\d+):(\\d+)\ue001")
UNCITED = "\ue002"
# Where a checked sentence starts, with its index, or ends. The punctuation keeps emphasis beside it working.
SENTENCE_EDGE = re.compile("@\ue003(\\d*)@")
_STOPS = " |.!?。！？"
_WORDS = re.compile(r"((?:[\s|>]|(?:#+|[*+-]|\d+[.)])\s)*)(.*[^\s|])(.*)", re.DOTALL)


def anchored_text(report: Contents, *, edges: bool = False) -> str:
    """The text without its flags, and with an anchor for each source that a sentence was checked against.

    With `edges` it is for a page, which marks whole sentences and shows the `Source:` lines as they were written.
    """
    text = _without_anchors(report.text)
    edits = [(each.start, each.end, _anchored(at, each)) for at, each in enumerate(citations_of(report))]
    if edges:
        edits = [(start, end, _with_edges(at, new)) for at, (start, end, new) in enumerate(edits)]
        edits += [(at, at, _without_anchors(line)) for at, line in report.credits]
    # On a page, a mark after the full stop would seem to belong to the next sentence.
    after = _STOPS if edges else " |"
    edits += [(start, end, _ending_in(text[start:end], UNCITED, after)) for start, end in uncited_of(report)]
    parts, position = [], 0
    for start, end, new in sorted(edits, key=lambda edit: edit[:2]):
        parts += [text[position:start], new]
        position = end
    return "".join([*parts, text[position:]])


def parser() -> MarkdownIt:
    """A report's text has no links, images or HTML of its own."""
    markdown = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
    markdown.disable(["image", "link", "autolink", "reference"]).inline.ruler.before("escape", "formula", formula_rule)
    return keep_stars_inside_words(markdown)


def _anchored(index: int, citation: Citation) -> str:
    sentence = _without_anchors(citation.bare)
    marks = [mark for mark in marks_in(sentence) if int(mark[1]) in citation.sources]
    # "[3.1][3.2]" cites one source twice, and needs one anchor.
    firsts = {int(mark[1]): mark for mark in reversed(marks)}
    for mark in reversed(marks):
        anchor = f"\ue000{index}:{mark[1]}\ue001" if firsts[int(mark[1])] is mark else ""
        sentence = sentence[: mark.start()] + anchor + sentence[mark.end() :]
    lost = "".join(f"\ue000{index}:{number}\ue001" for number in citation.checked if number not in firsts)
    return _ending_in(sentence, lost, _STOPS)


def _with_edges(index: int, sentence: str) -> str:
    found = _WORDS.match(sentence)
    return f"{found[1]}@\ue003{index}@{found[2]}@\ue003@{found[3]}" if found else sentence


def _ending_in(sentence: str, anchors: str, after: str) -> str:
    cut = len(sentence.rstrip(after))
    return sentence[:cut] + anchors + sentence[cut:]


def _without_anchors(text: str) -> str:
    return re.sub("[\ue000-\ue003]", "?", text)
