"""A page as a caller asks to see it: a part of its text, the passages that answer a query, its outline or its links."""

from dataclasses import dataclass, replace
from typing import Literal

from scoutkit.errors import InputError
from scoutkit.limits import MAX_QUERY_CHARS
from scoutkit.reading import navigation
from scoutkit.reading.excerpts import cut_excerpt
from scoutkit.reading.page import Excerpt, Page
from scoutkit.text.lines import one_line
from scoutkit.text.words import terms

_MIN_NAMED_ASIDE_CHARS = 30


@dataclass(frozen=True)
class View:
    max_chars: int
    start: int = 0
    query: str = ""
    kind: Literal["text", "all", "outline", "links"] = "text"
    fragment: str = ""  # the section or page to start at
    sql: str = ""

    def __post_init__(self) -> None:
        if self.max_chars < 1 or self.start < 0:
            raise InputError("The length must be at least 1 and start at least 0.")
        if len(self.query) > MAX_QUERY_CHARS:
            raise InputError(f"The query is over {MAX_QUERY_CHARS:,} characters. Shorten it to the question itself.")
        if len(self.sql) > MAX_QUERY_CHARS:
            raise InputError(f"`sql` is over {MAX_QUERY_CHARS:,} characters. Shorten it.")
        if self.sql.strip() and self.query.strip():
            raise InputError("Give `sql` or `query`, not both. In `sql`, WHERE chooses the rows.")


def view(page: Page, request: View) -> Excerpt:
    query = request.query.strip()
    if request.kind in ("outline", "links"):
        return cut_excerpt(_listing(page, request.kind, query), request.max_chars, request.start, "")
    if request.kind == "all" and page.left_out:
        page = _with_everything(page)
    elif (aside := sum(len(text) for _, role, text in page.left_out if role == "aside")) >= _MIN_NAMED_ASIDE_CHARS:
        page = page.with_notice(f"{aside:,} characters beside the main text are left out. view=all shows them.")
    start = request.start or (navigation.start_of(page, request.fragment) if request.fragment else 0)
    if start is None or (not request.start and start >= len(page.text) > 0):
        notice = f"#{one_line(request.fragment, 100)} was not found, so the text starts at the top. Try view=outline."
        page, start = page.with_notice(notice), 0
    return cut_excerpt(page, request.max_chars, start, query)


def _with_everything(page: Page) -> Page:
    """Its anchors point into the main text, so sections are found by their headings."""
    return replace(page, text=page.all_text, left_out=[], anchors={})


def _listing(page: Page, kind: str, query: str) -> Page:
    """A list, one entry a line. A query keeps the lines that have one of its words."""
    if kind == "links":
        lines = [f"- [{one_line(label, 120)}]({target})" for target, label in navigation.links(page).items()]
    else:
        headings = navigation.outline(page)
        top = min((each.level for each in headings), default=1)
        lines = []
        for level, title, at, number in headings:
            place = f"page {number}, start={at}" if number else f"start={at}"
            lines.append(f"{'  ' * (level - top)}- {one_line(title, 200)} [{place}]")
        lines += [f"- {about}" for about in page.tables]
    if wanted := set(terms(query)):
        lines = [line for line in lines if wanted.intersection(terms(line))]
    page = replace(page, text="\n".join(lines), left_out=[], tables=[])
    entries = "links" if kind == "links" else "headings"
    return page if lines else page.with_notice(f"It has no {entries}{' that match the query' * bool(query)}.")
