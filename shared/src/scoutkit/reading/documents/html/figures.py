"""Gives each figure in the content its address and its caption. Alternative text is left out: nobody sees it."""

from collections.abc import Mapping

from scoutkit.reading.documents.html.tree import CELL, IMAGE, PICTURED, Additions, Block, Element, Tree

_MIN_SIDE = 100
_MAX_LABEL_CHARS = 1000


def picture_address(attributes: Mapping[str, str]) -> str:
    """Nothing for an icon. A picture that loads late keeps its real address in a `data-` attribute."""
    if any(
        side.isdecimal() and len(side) < 6 and int(side) < _MIN_SIDE
        for side in (attributes.get("width", ""), attributes.get("height", ""))
    ):
        return ""
    addresses = (attributes.get(name, "") for name in ("data-src", "data-lazy-src", "data-original", "src"))
    return next((address for address in addresses if address and not address.startswith("data:")), "")


def add_figures(tree: Tree, kept: set[Block], above: Additions, *, every_picture: bool) -> None:
    """A figure belongs to the content if its caption does, or the text on both sides of it."""
    for at, address, parent in tree.pictures:
        figure = next((each for each in reversed(list(parent.lineage())) if each.flags & PICTURED), None)
        if parent.flags & CELL or not (figure or every_picture):
            continue
        first, last = (figure.first, figure.last) if figure else (at, at)
        caption = tree.blocks[first:last]
        neighbours = tree.blocks[max(0, first - 1) : first] + tree.blocks[last : last + 1]
        if kept.isdisjoint(caption) and not (neighbours and kept.issuperset(neighbours)):
            continue
        # A caption that was not chosen as text, as is usual for a photographer's credit, is the picture's label.
        label = " ".join(block.text for block in caption[:3] if block not in kept)[:_MAX_LABEL_CHARS] or "Figure"
        element = Element("img", parent, flags=parent.flags | IMAGE, href=address)
        following = tree.blocks[at] if at < len(tree.blocks) else None
        above.setdefault(following, []).append(Block(element, [(label, element)], label))
