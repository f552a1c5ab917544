"""A page's title, author and date."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from scoutkit.reading.documents.dates import find_date
from scoutkit.reading.documents.html.linked_data import Item, kind_of, text_of
from scoutkit.reading.documents.html.tree import ASIDE, FOOTER, NAV, Block, Tree

_WORKS = re.compile(r"Article|Posting|Report|WebPage|Question|Recipe|HowTo|Book|Episode")
_AUTHOR_META = ("citation_author", "author", "article:author", "dc.creator", "parsely-author", "sailthru.author")
_DATE_META = (
    "article:published_time",
    "datepublished",
    "citation_publication_date",
    "citation_date",
    "dc.date",
    "dcterms.created",
    "date",
    "pubdate",
    "publishdate",
    "publish_date",
)
_AUTHOR_NAMES = re.compile(r"author|byline|user-?name|creator", re.IGNORECASE)
_BYLINE = re.compile(r"(?:(?:written|posted) )?by:? +|(?:author|作者)[:：] *", re.IGNORECASE)
_AFTER_NAME = re.compile(r" (?:[|·•–—/-]|on|in|updated|published|posted)\b.*| [|·•–—/-] .*|,? \w+ \d.*", re.IGNORECASE)
_DATE_CUE = re.compile(r"date|time|publish|posted|updated|meta|byline|发布|时间", re.IGNORECASE)
_TITLE_SEPARATOR = re.compile(r"\s*(?:[|·•»_]|::|\s[-–—:]\s)")
_MAX_NAME_CHARS = 100
_NEAR_BLOCKS = 12


def find_title(tree: Tree) -> str:
    """The <title> up to the site's name, if the page's own heading shows where that starts."""
    headings = [block.text for block in tree.blocks[:2000] if block.element.heading == 1]
    site = tree.meta.get("og:site_name", "")
    for name in filter(None, [*headings, tree.meta.get("og:title", "")]):
        is_start = tree.title.startswith(name) and _TITLE_SEPARATOR.match(tree.title, len(name))
        if name != site and (is_start or name == tree.title in headings):
            return name
    return ""


def find_author(tree: Tree, items: Sequence[Item], content: Sequence[Block]) -> str:
    for candidate in _author_candidates(tree, items, content):
        name = " ".join(candidate.split())
        if byline := _BYLINE.match(name):
            name = name[byline.end() :]
        if 1 < len(name) <= _MAX_NAME_CHARS and "://" not in name and any(map(str.isalpha, name)):
            return name
    return ""


def find_published(tree: Tree, items: Sequence[Item], content: Sequence[Block], url: str) -> str:
    return next(filter(None, map(find_date, _date_candidates(tree, items, content, url))), "")


def _author_candidates(tree: Tree, items: Sequence[Item], content: Sequence[Block]) -> Iterator[str]:
    by_id = {str(item["@id"]): item for item in items if "@id" in item and "name" in item}
    for item in items:
        if _WORKS.search(kind_of(item)):
            author = item.get("author")
            yield text_of(by_id.get(str(author.get("@id")), author) if isinstance(author, dict) else author)
    yield from (tree.meta.get(name, "") for name in _AUTHOR_META)
    for block in near_the_top(tree, content):
        if (byline := _BYLINE.match(block.text)) and not block.text[byline.end() :][:1].islower():
            yield _AFTER_NAME.sub("", block.text)
        for text, element in block.runs:
            is_named = any(_AUTHOR_NAMES.search(each.names) for each in islice(element.lineage(), 2))
            if is_named and not find_date(text) and not re.fullmatch(r"\W*(\w+ )?(by|author)\W*", text, re.IGNORECASE):
                yield _AFTER_NAME.sub("", text.strip())


def _date_candidates(tree: Tree, items: Sequence[Item], content: Sequence[Block], url: str) -> Iterator[str]:
    for item in items:
        if _WORKS.search(kind_of(item)):
            yield text_of(item.get("datePublished") or item.get("dateCreated"))
    yield from (tree.meta.get(name, "") for name in _DATE_META)
    top = content[0].element.first if content else 0
    yield from (value for at, value in tree.times if abs(at - top) <= 2 * _NEAR_BLOCKS)
    for block in near_the_top(tree, content):
        names = " ".join(element.names for _, element in block.runs)
        if len(block.text) < 25 or _DATE_CUE.search(f"{block.text} {names}") or _BYLINE.match(block.text):
            yield block.text
    yield url.partition("?")[0]


def near_the_top(tree: Tree, content: Sequence[Block]) -> list[Block]:
    """The short blocks around the start of the main content."""
    top = tree.blocks.index(content[0]) if content else 0
    near = tree.blocks[top : top + _NEAR_BLOCKS] + tree.blocks[max(0, top - _NEAR_BLOCKS // 2) : top]
    return [block for block in near if len(block.text) < 150 and not block.element.flags & (NAV | ASIDE | FOOTER)]
