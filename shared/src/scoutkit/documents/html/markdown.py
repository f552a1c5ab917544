"""Blocks as Markdown."""

import re
from collections.abc import Sequence
from dataclasses import replace
from html import unescape
from itertools import groupby, islice, pairwise, takewhile

from scoutkit.documents.html.inline import fenced, inline_markdown
from scoutkit.documents.html.parser import parse_html
from scoutkit.documents.html.tables import table_markdown, table_of
from scoutkit.documents.html.text_flow import LINE_BREAK
from scoutkit.documents.html.tree import CODE, ITEM, PRE, QUOTE, Block, Element
from scoutkit.documents.result import MAX_TEXT_CHARS

_MAX_NESTING = 8
_MARKUP = re.compile(r"</(?:p|div|li|h\d|a|b|i|strong|em|span|pre|code|td)>|<(?:br|p|img)[ />]")
_LANGUAGE = re.compile(r"(?:\blang(?:uage)?-|\bhighlight-(?:source-)?|\bbrush: ?|\bsourceCode )([\w+#-]{1,20})")
_NO_LANGUAGE = frozenset(["default", "none", "plaintext", "text", "auto", "undefined", "nohighlight"])


def to_markdown(blocks: Sequence[Block], base: str) -> str:
    """`base` is the address that relative links start from."""
    writer = _Writer()
    for table, group in groupby(blocks, table_of):
        members = list(group)
        if table and writer.chars <= MAX_TEXT_CHARS and (grid := table_markdown(table, members, base)):
            writer.write(grid, table)
        else:
            for block in takewhile(lambda _: writer.chars <= MAX_TEXT_CHARS, members):
                writer.write(_block_markdown(block, base), block.element)
    return "".join(writer.pieces)


def fragment_markdown(text: str, base: str) -> str:
    """All of a string that may be HTML or plain text, such as the body of a feed's entry."""
    text = text if "<" in text else unescape(text)
    return to_markdown(parse_html(text).blocks, base) if _MARKUP.search(text) else text.strip()


class _Writer:
    """Puts each piece inside the list items and quotations that hold it."""

    def __init__(self) -> None:
        self.pieces: list[str] = []
        self.chars = 0
        self._holders: list[Element] = []

    def write(self, text: str, element: Element) -> None:
        if not text:
            return
        # A heading in a list item is the title of a card or a post, and reads better as a heading.
        holders = _holders_of(element) if element.flags & (ITEM | QUOTE) and not element.heading else []
        first = rest = shared = ""
        for holder in holders:
            marker = _marker(holder)
            indent = marker if holder.tag == "blockquote" else " " * len(marker)
            is_continued = holder in self._holders
            first += indent if is_continued else marker
            shared += indent if is_continued else ""
            rest += indent
        if self.pieces:
            self.pieces.append("\n" if self._is_next_item(holders) else f"\n{shared.rstrip()}\n")
        self.pieces.append(first + text.replace("\n", f"\n{rest}"))
        self.chars += len(self.pieces[-1])
        self._holders = holders

    def _is_next_item(self, holders: list[Element]) -> bool:
        if not holders or not self._holders or holders[-1] in self._holders:
            return False
        return holders[-1].tag == "li" and holders[0].parent is self._holders[0].parent


def _holders_of(element: Element) -> list[Element]:
    return [each for each in element.lineage() if each.tag in ("li", "blockquote")][::-1][:_MAX_NESTING]


def _marker(holder: Element) -> str:
    if holder.tag == "blockquote":
        return "> "
    return f"{holder.number}. " if holder.parent and holder.parent.tag == "ol" else "- "


def _block_markdown(block: Block, base: str) -> str:
    if block.element.flags & PRE:
        if _is_list_of_links(block):
            return _linked_lines(block, base)
        code = "".join([text for text, _ in block.runs]).replace("\xa0", " ")
        return fenced(code.lstrip("\n").rstrip(), _language(block.element))
    text = inline_markdown(block, base)
    if level := block.element.heading:
        title = " ".join(text.split()).removesuffix("¶").rstrip()
        return f"{'#' * level} {title}" if title else ""
    return text


def _is_list_of_links(block: Block) -> bool:
    """Preformatted text that is no code, and whose lines begin with links, such as a server's list of files."""
    if any(element.flags & CODE or element.tag == "span" for _, element in block.runs):
        return False
    starts = [element for (before, _), (_, element) in pairwise(block.runs) if before.rstrip(" ").endswith("\n")]
    return sum(bool(element.href) for element in starts) >= max(2, len(starts) * 0.8)


def _linked_lines(block: Block, base: str) -> str:
    runs = [
        (text.replace("\n", LINE_BREAK), replace(element, flags=element.flags & ~PRE)) for text, element in block.runs
    ]
    return inline_markdown(replace(block, runs=runs), base)


def _language(element: Element) -> str:
    for each in islice(element.lineage(), 6):
        if (match := _LANGUAGE.search(each.names)) and each.tag not in ("html", "body"):
            return "" if match[1] in _NO_LANGUAGE else match[1].lower()
    return ""
