"""What the reader returns."""

import time
from dataclasses import dataclass, field, fields, replace
from typing import NamedTuple

from scoutkit.reading.documents.result import SHEET_TYPES, Extracted, Role


class Block(NamedTuple):
    role: Role
    text: str


@dataclass(frozen=True)
class Page:
    """A whole document. `text` is what is displayed: of a web page, its main content. An unknown field is empty."""

    url: str
    final_url: str
    title: str
    text: str
    content_type: str
    author: str = ""
    date: str = ""
    notices: tuple[str, ...] = ()
    is_partial: bool = False  # some of its content could not be read, and a notice says why
    page_count: int = 0  # of a PDF, whose text stands under `## Page N` headings
    is_markdown: bool = True  # false for plain text, JSON and XML, in which every character is literal
    fetched_at: float = field(default=0, compare=False)  # when its source last gave or confirmed this copy
    # The visible blocks that are not displayed: the offset in `text` before which each stands, its role, its Markdown.
    left_out: list[tuple[int, Role, str]] = field(default_factory=list, compare=False)
    anchors: dict[str, int] = field(default_factory=dict, compare=False)  # where in the text each `#name` leads
    links: dict[str, str] = field(default_factory=dict, compare=False)  # the label of each address as it is written
    bookmarks: list[tuple[int, str, int]] = field(default_factory=list, compare=False)  # level, title and page number
    members: list[str] = field(default_factory=list, compare=False)  # the files in an archive, for `#member=`
    doi: str = ""  # of the paper that the page says it is
    needs_more_time: bool = False  # a read that goes on would get further
    rest: list[str] = field(default_factory=list, compare=False)  # the fragments that read on, such as "page=1289"
    tables: list[str] = field(default_factory=list, compare=False)  # each sheet's name, columns, types and rows

    @property
    def blocks(self) -> list[Block]:
        """Everything visible, in the page's order. Neighbours of one role are one block."""
        found, start = [], 0
        for at, role, text in self.left_out:
            found += [Block("main", self.text[start:at].strip("\n")), Block(role, text)]
            start = at
        return [block for block in (*found, Block("main", self.text[start:].strip("\n"))) if block.text]

    @property
    def all_text(self) -> str:
        """The text with its asides and furniture. A check searches this."""
        return "\n\n".join(block.text for block in self.blocks) if self.left_out else self.text

    @property
    def is_table(self) -> bool:
        """Whether it is a workbook, or rows such as a CSV file's or a folder's."""
        return self.content_type.endswith((*SHEET_TYPES, "/directory"))

    def with_notice(self, notice: str) -> "Page":
        return replace(self, notices=(*self.notices, notice))


@dataclass(frozen=True)
class Excerpt:
    """One part of a page, or the passages of it that answer a query."""

    page: Page
    text: str
    total_chars: int
    next_start: int | None
    truncated: bool
    start: int = 0  # where the part begins in the page's text


def page_of(found: Extracted, url: str, final_url: str) -> Page:
    shared = {each.name: getattr(found, each.name) for each in fields(Page) if hasattr(found, each.name)}
    page = Page(url, final_url, content_type=found.media_type, fetched_at=time.time(), **shared)
    return page if page.notices or page.text else page.with_notice("The page has no readable text.")
