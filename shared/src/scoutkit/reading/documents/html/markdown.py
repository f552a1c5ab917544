"""Blocks as Markdown."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from html import unescape
from itertools import groupby, pairwise, takewhile

from scoutkit.reading.documents.html.code import code_markdown, is_code
from scoutkit.reading.documents.html.inline import inline_markdown, link_target
from scoutkit.reading.documents.html.parser import parse_html
from scoutkit.reading.documents.html.tables import table_markdown, table_of
from scoutkit.reading.documents.html.tree import CODE, IMAGE, ITEM, PRE, QUOTE, Block, Element, Tree
from scoutkit.reading.documents.markup import LINE_BREAK
from scoutkit.reading.documents.numerals import spelled
from scoutkit.reading.documents.result import MAX_TEXT_CHARS, Extracted, Role, visible

MAX_LINKS = 5000
_MAX_NESTING = 8
_BOXES = frozenset(["note", "tip", "warning", "caution", "important", "admonition", "callout", "alert"])
_MARKUP = re.compile(r"</(?:p|div|li|h\d|a|b|i|strong|em|span|pre|code|td)>|<(?:br|p|img)[ />]")


def to_markdown(
    tree: Tree, blocks: Sequence[Block], base: str, left_out: Mapping[Block, Role] | None = None
) -> Extracted:
    """Some of a tree's blocks, with the places that its ids lead to. `base` is where relative links start from."""
    text, starts = _written(blocks, base)
    others, following = [], len(text)
    for role, group in groupby(reversed(tree.blocks), (left_out or {}).get):
        members = list(group)[::-1]
        if role:  # Relative links are not resolved, which would take most of the time that a menu takes.
            others.append((following, role, _written(members, "")[0]))
        else:
            following = starts.get(members[0], following)
    return Extracted(text, anchors=_anchors(tree, starts), left_out=others[::-1], is_partial=tree.partial)


def _written(blocks: Sequence[Block], base: str) -> tuple[str, dict[Block, int]]:
    """The text, and the offset of each block in it."""
    writer = _Writer()
    starts: dict[Block, int] = {}
    for table, group in groupby(blocks, table_of):
        members = list(group)
        if table and writer.chars <= MAX_TEXT_CHARS and (grid := table_markdown(table, members, base)):
            starts |= dict.fromkeys(members, writer.write(grid, table))
        else:
            for block in takewhile(lambda _: writer.chars <= MAX_TEXT_CHARS, members):
                starts[block] = writer.write(_block_markdown(block, base), block.element)
    return "".join(writer.pieces), starts


def whole_markdown(html: str, base: str = "") -> Extracted:
    """All of a document that has no menus or other furniture to leave out."""
    tree = parse_html(html)
    found = replace(to_markdown(tree, tree.blocks, base), links=links_of(tree))
    return found.lacking("Partial: a very long part was read only in its beginning.") if tree.partial else found


def links_of(tree: Tree) -> dict[str, str]:
    """The label of each address as it is written, menus included."""
    labels: dict[str, str] = {}
    for block in tree.blocks:
        for href, runs in groupby(block.runs, lambda run: run[1].href):
            if href and href not in labels and href[0] != "#" and len(labels) < MAX_LINKS:
                labels[href] = "".join([text for text, _ in runs])[:200]
    return labels


def _anchors(tree: Tree, starts: dict[Block, int]) -> dict[str, int]:
    """An id leads to the first block near it that was written."""
    anchors = {}
    for name, at in tree.anchors.items():
        if block := next((each for each in tree.blocks[at : at + 3] if each in starts), None):
            anchors[name] = starts[block]
    return anchors


def fragment_markdown(text: str, base: str) -> str:
    """All of a string that may be HTML or plain text, such as the body of a feed's entry."""
    text = text if "<" in text else unescape(text)
    return whole_markdown(text, base).text if _MARKUP.search(text) else text.strip()


class _Writer:
    """Puts each piece inside the list items and quotations that hold it."""

    def __init__(self) -> None:
        self.pieces: list[str] = []
        self.chars = 0
        self._holders: list[Element] = []

    def write(self, text: str, element: Element) -> int:
        """Gives the offset at which the piece starts."""
        if not (text := visible(text)):
            return self.chars
        # A heading in a list item is the title of a card or a post, and reads better as a heading.
        holders = _holders_of(element) if element.flags & (ITEM | QUOTE) and not element.heading else []
        first = rest = shared = ""
        for holder in holders:
            marker = _marker(holder)
            indent = marker if holder.tag == "blockquote" else " " * (marker.index(" ") + 1)
            is_continued = holder in self._holders
            first += indent if is_continued else marker
            shared += indent if is_continued else ""
            rest += indent
        if self.pieces:
            self.pieces.append("\n" if self._is_next_item(holders) else f"\n{shared.rstrip()}\n")
            self.chars += len(self.pieces[-1])
        self.pieces.append(first + text.replace("\n", f"\n{rest}"))
        self.chars += len(self.pieces[-1])
        self._holders = holders
        return self.chars - len(self.pieces[-1])

    def _is_next_item(self, holders: list[Element]) -> bool:
        if not holders or not self._holders or holders[-1] in self._holders:
            return False
        return holders[-1].tag == "li" and holders[0].parent is self._holders[0].parent


def _holders_of(element: Element) -> list[Element]:
    return [each for each in element.lineage() if each.tag in ("li", "blockquote")][::-1][:_MAX_NESTING]


def _marker(holder: Element) -> str:
    if holder.tag == "blockquote":
        return "> "
    if holder.parent and holder.parent.numerals:  # Markdown can number only in figures.
        return f"- {spelled(holder.number, holder.parent.numerals)}. "
    return f"{holder.number}. " if holder.parent and holder.parent.tag == "ol" else "- "


def _block_markdown(block: Block, base: str) -> str:
    if block.element.flags & IMAGE:
        label = re.sub(r"[\[\]\\`]", r"\\\g<0>", block.text)
        return (
            f"![{label}]({target})"
            if (target := link_target(block.element.href, base))
            else label * (label != "Figure")
        )
    if is_code(block):
        return _linked_lines(block, base) if _is_list_of_links(block) else code_markdown(block)
    text = inline_markdown(block, base)
    if level := block.element.heading:
        title = " ".join(text.split()).removesuffix("¶").rstrip()
        if title and _is_box_title(block.element):
            return f"**{title}**"
        return f"{'#' * level} {title}" if title else ""
    return text


def _is_box_title(heading: Element) -> bool:
    """As a heading, the title of a note would also head all the text after its box."""
    box = heading.parent
    return bool(box and heading.heading > 2 and box.first == heading.first and _BOXES.intersection(box.names.split()))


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
