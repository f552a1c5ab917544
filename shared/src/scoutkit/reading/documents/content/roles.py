"""The role of each block that is not main content."""

import re
from collections.abc import Sequence

from scoutkit.reading.documents.content.grouping import flagged_share
from scoutkit.reading.documents.html import tree as o
from scoutkit.reading.documents.result import Role
from scoutkit.reading.documents.word_count import word_count

_FURNITURE = o.NAV | o.FOOTER | o.DIALOG | o.FORM | o.CONTROL
_STATEMENT_WORDS = 6
_FIGURE = re.compile(r"\d")


def other_roles(tree: o.Tree, content: Sequence[o.Block], unseen: Sequence[o.Block]) -> dict[o.Block, Role]:
    """An aside says something, and stands between main blocks or in the same article as they do."""
    main = set(content)
    places = [at for at, block in enumerate(tree.blocks) if block in main] or [0]
    first, last = places[0], places[-1]
    for element in tree.blocks[last].element.lineage() if content else ():
        if element.tag in ("article", "main"):
            first, last = min(first, element.first), max(last, element.last - 1)
            break
    main.update(unseen)
    return {
        block: "aside" if first <= at <= last and _says_something(block) else "furniture"
        for at, block in enumerate(tree.blocks)
        if block not in main
    }


def _says_something(block: o.Block) -> bool:
    flags = block.element.flags
    if flags & _FURNITURE or flagged_share(block, o.LINK) > 0.5:
        return False
    return word_count(block.text) >= _STATEMENT_WORDS or bool(flags & (o.ASIDE | o.CELL) and _FIGURE.search(block.text))
