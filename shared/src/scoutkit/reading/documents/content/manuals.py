"""A page of a manual is kept whole. Its generator marks the body exactly, and every heading and cell in it counts."""

import re

from scoutkit.reading.documents.html.tree import ARTICLE, ASIDE, DIALOG, FOOTER, HEADER, MAIN, NAV, Block, Element, Tree

_GENERATOR = re.compile(
    r"docutils|sphinx|docbook|mkdocs|docusaurus|asciidoc|antora|pandoc|doxygen|rustdoc|javadoc|makeinfo|texi2|latexml",
    re.IGNORECASE,
)
_AROUND_THE_BODY = re.compile(r"nav(?!y)|footer|sidebar|breadcrumb|menu|cookie", re.IGNORECASE)
_OUTER_LEVELS = 4  # the root, <html>, <body> and its children


def is_manual(tree: Tree) -> bool:
    return tree.has_permalinks or bool(_GENERATOR.search(tree.meta.get("generator", "")))


def whole_body(tree: Tree) -> list[Block]:
    """The main landmark, or without one, all but the furniture at the top level."""
    for landmark in (MAIN | ARTICLE, MAIN):
        body = [block for block in tree.blocks if block.element.flags & landmark == landmark]
        if body and (landmark == MAIN or any(block.element.heading == 1 for block in body)):
            return [block for block in body if not block.element.flags & (NAV | DIALOG | FOOTER)] or body
    known: dict[Element, bool] = {}
    return [
        block
        for block in _around_the_sections(tree)
        if not block.element.flags & (NAV | HEADER | FOOTER | ASIDE | DIALOG)
        and not _is_furniture(block.element, known)
    ]


def _around_the_sections(tree: Tree) -> list[Block]:
    """A theme may mark no landmark, and nest its header and footer deeply. The sections still stand together."""
    for title in (block.element for block in tree.blocks if block.element.heading == 1):
        sections = [each for each in title.lineage() if each.tag == "section" or "section" in each.names.split()]
        if sections and (holder := sections[-1].parent):
            return tree.blocks[holder.first : holder.last] or tree.blocks
    return tree.blocks


def _is_furniture(element: Element, known: dict[Element, bool]) -> bool:
    outer = list(element.lineage())[-_OUTER_LEVELS:][0]
    if outer not in known:
        known[outer] = outer.tag not in ("html", "body") and bool(_AROUND_THE_BODY.search(outer.names))
    return known[outer]
