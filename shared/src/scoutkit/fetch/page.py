"""What the reader returns."""

from dataclasses import dataclass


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
