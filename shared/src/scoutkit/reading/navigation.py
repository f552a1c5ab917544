"""Finding one's way in a page: where a fragment leads, its headings and its links."""

import re
from typing import NamedTuple
from urllib.parse import parse_qs, unquote

from scoutkit.errors import InputError
from scoutkit.reading.documents.html.inline import link_target
from scoutkit.reading.page import Page
from scoutkit.text.markdown import blocks, plain_words, spans


class Heading(NamedTuple):
    level: int
    title: str
    start: int
    page: int = 0


def asked_page(fragment: str) -> int | None:
    """The N of `#page=N`, which viewers let other parameters follow."""
    number = parse_qs(fragment.lower()).get("page", [""])[0]
    return int(number) if number.isdecimal() and len(number) < 10 else None


def start_of(page: Page, fragment: str) -> int | None:
    """Where a fragment leads: to a page, an id, or a heading that it spells. None if nowhere."""
    name = unquote(fragment).partition(":~:")[0].removeprefix("nameddest=")
    if (number := asked_page(fragment)) is not None and page.page_count:
        if not 1 <= number <= page.page_count:
            raise InputError(f"The document has no page {number}. Choose one from 1 to {page.page_count}.")
        name = f"page={number}"
    for spelling in (fragment, name, f"user-content-{name}"):
        if spelling in page.anchors:
            return page.anchors[spelling]
    if name.lower() in ("", "top") or name.startswith(("/", "!")):
        return 0
    wanted = _letters(name)
    by_letters = (at for anchor, at in page.anchors.items() if _letters(anchor) == wanted)
    by_title = (
        heading.start
        for heading in outline(page)
        if wanted in (_letters(heading.title), _letters(heading.title.lstrip("0123456789. ")))
    )
    return next(by_title, next(by_letters, None)) if wanted else None


def outline(page: Page) -> list[Heading]:
    """A PDF's bookmarks where it has some, and otherwise the headings of the text."""
    if page.bookmarks:
        return [
            Heading(level, title, _bookmark_start(page, title, number), number)
            for level, title, number in page.bookmarks
        ]
    return [Heading(b.level, plain_words(b.text), b.start) for b in blocks(page.text) if b.kind == "heading"]


def links(page: Page) -> dict[str, str]:
    """The label of each web address that the page links to, in its order."""
    found: dict[str, str] = {}
    for href, label in page.links.items():
        if target := link_target(href, page.final_url):
            found[target] = found.get(target) or " ".join(label.split())
    if not page.links:
        for block in blocks(page.text):
            for span in spans(block.text) if block.kind != "code" else ():
                if span.kind == "link" and (target := link_target(span.target, page.final_url)):
                    found.setdefault(target, plain_words(span.label))
    return found


def _bookmark_start(page: Page, title: str, number: int) -> int:
    text = page.text
    start, end = page.anchors.get(f"page={number}", len(text)), page.anchors.get(f"page={number + 1}", len(text))
    headings = re.compile(r"^#{3,6} .*", re.MULTILINE).finditer(text, start, end)
    return next(
        (each.start() for each in headings if _letters(each[0]).endswith(_letters(title))), min(start, len(text))
    )


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text)).casefold()
