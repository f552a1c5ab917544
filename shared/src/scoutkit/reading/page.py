"""What the reader returns."""

from dataclasses import dataclass, field

from scoutkit.reading.documents.result import Extracted


@dataclass(frozen=True)
class Page:
    """A whole document as Markdown. An unknown field is an empty string."""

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


@dataclass(frozen=True)
class Excerpt:
    """One part of a page, or the passages of it that answer a query."""

    page: Page
    text: str
    total_chars: int
    next_start: int | None
    truncated: bool
    start: int = 0  # where the part begins in the page's text


@dataclass(frozen=True)
class Reading:
    """A page, with what is needed to find one's way in it."""

    page: Page
    anchors: dict[str, int] = field(default_factory=dict)  # where in the text each `#name` leads
    links: dict[str, str] = field(default_factory=dict)  # the label of each address, which may be relative
    bookmarks: list[tuple[int, str, int]] = field(default_factory=list)  # level, title and page number
    needs_more_time: bool = False  # a patient read would get further


def reading_of(found: Extracted, url: str, final_url: str, content_type: str) -> Reading:
    notices = found.notices if found.notices or found.text else ("The page has no readable text.",)
    details = (found.author, found.date, notices, found.is_partial, found.page_count)
    page = Page(url, final_url, found.title, found.text, content_type, *details)
    return Reading(page, found.anchors, found.links, found.bookmarks, found.needs_more_time)
