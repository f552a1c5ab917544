"""What trafilatura makes of a page. It is shown only visible text, so it cannot bring hidden text back."""

import re
import warnings
from collections.abc import Sequence
from typing import Any

import lxml.html  # type: ignore[import-untyped]
from lxml import etree

from scoutkit.reading.documents.html.tree import Block, Element, Tree

with warnings.catch_warnings():
    warnings.simplefilter("ignore")  # Its own downloader, which is never used, warns that it has no SOCKS support.
    import trafilatura

_NOT_IN_XML = re.compile("[\x00-\x08\x0b-\x1f\u2028\ud800-\udfff\ufffe\uffff]")
_EDGE_CHARS = 40


def article_votes(blocks: Sequence[Block]) -> list[bool]:
    """For each block, whether trafilatura takes it for part of the article."""
    found = trafilatura.bare_extraction(_as_html(blocks), fast=True, include_comments=False)
    body = getattr(found, "body", None)
    text = "".join("".join(body.itertext()).split()) if body is not None else ""
    votes, position = [], 0
    for block in blocks:
        own = "".join(block.text.split())
        if len(own) >= _EDGE_CHARS:
            at = max(text.find(own[:_EDGE_CHARS]), text.find(own[-_EDGE_CHARS:]) - len(own) + _EDGE_CHARS)
        else:  # A short text could stand anywhere by chance, so it must come next.
            at = text.find(own, max(0, position - 5), position + len(own) + 150)
        votes.append(at >= 0)
        position = at + len(own) if at >= 0 else position
    return votes


def declared_details(tree: Tree, near_the_top: Sequence[Block]) -> tuple[str, str]:
    """The title and the author, from the page's metadata and the blocks around its heading."""
    root = _as_html(near_the_top)
    head = etree.Element("head")
    root.insert(0, head)
    etree.SubElement(head, "title").text = _clean(tree.title)
    for name, content in tree.meta.items():
        etree.SubElement(
            head, "meta", {"property" if ":" in name else "name": _clean(name), "content": _clean(content)}
        )
    for source in tree.linked_data[:5]:
        etree.SubElement(head, "script", {"type": "application/ld+json"}).text = _clean(source[:20_000])
    # Its search for a date is slow, and dates pages that state none.
    found = trafilatura.extract_metadata(root, extensive=False)
    return found.title or "", found.author or ""


def _as_html(blocks: Sequence[Block]) -> Any:
    root = lxml.html.Element("html")
    made: dict[Element, Any] = {}

    def node_of(element: Element) -> Any:
        if element.parent is None or element.tag == "html":
            return root
        if element not in made:
            tag = element.tag if element.tag.isascii() and element.tag.isalnum() else "div"
            node = made[element] = etree.SubElement(node_of(element.parent), tag)
            if element.names:
                classes, *others = _clean(element.names).split(" #")
                node.attrib.update(
                    {name: value for name, value in (("class", classes), ("id", " ".join(others))) if value}
                )
                if "articleBody" in others:
                    node.set("itemprop", "articleBody")
            if tag == "a" and element.href:
                node.set("href", "/")
        return made[element]

    for block in blocks:
        for text, element in block.runs:
            node = node_of(element)
            if (last := next(node.iterchildren(reversed=True), None)) is not None:
                last.tail = (last.tail or "") + _clean(text)
            else:
                node.text = (node.text or "") + _clean(text)
    return root


def _clean(text: str) -> str:
    return _NOT_IN_XML.sub(" ", text)
