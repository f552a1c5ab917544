"""What extraction makes of a document."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Literal

from scoutkit.fetch.obstacles import Obstacle

MAX_TEXT_CHARS = 5_000_000
TOO_LONG = "Partial: the document is very long, so only its beginning was read."
SHEET_TYPES = ("csv", "sheet", "ms-excel")  # how the media types of workbooks and CSV files end
_MAX_LISTED_RANGES = 20

# An aside stands among the main text and has sentences of its own. Furniture is all else: menus, teasers and footers.
Role = Literal["main", "aside", "furniture"]

# Control codes, zero-width spaces and fillers, direction controls, lone surrogates, the invisible "tag" copy of
# ASCII, and the variation selectors in which a message can be spelled.
_INVISIBLE = re.compile(
    "[\x00-\x08\x0b\x0e-\x1f\x7f-\x9f\xad\u115f\u1160\u180e\u200b\u202a-\u202e\u2060-\u206f\u3164\ufe00-\ufe0d\ufeff"
    "\uffa0\ufff9-\ufffb\ud800-\udfff\U000e0000-\U000e0fff]+"
)
_COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")  # of a terminal
_SEPARATOR = re.compile(r"[\x0b\x1c-\x1f]|(?<=\d)[\x00-\x08\x0e-\x1b]+(?=\d)")


@dataclass(frozen=True)
class Extracted:
    """A document, or one part of it such as a page or a sheet."""

    text: str
    title: str = ""
    author: str = ""
    date: str = ""
    notices: tuple[str, ...] = ()
    page_notices: dict[str, list[int]] = field(default_factory=dict, kw_only=True)  # each with the pages it is about
    is_partial: bool = False  # some of the content is missing, and a notice says which
    media_type: str = ""  # if it is more exact than the format's own
    page_count: int = 0
    is_markdown: bool = True
    left_out: list[tuple[int, Role, str]] = field(default_factory=list)  # see `Page`
    members: list[str] = field(default_factory=list)
    anchors: dict[str, int] = field(default_factory=dict)  # where in the text each `#name` leads
    links: dict[str, str] = field(default_factory=dict)  # the label of each address, menus included
    bookmarks: list[tuple[int, str, int]] = field(default_factory=list)  # level, title and page number
    scanned_page: int = 0  # the number of the page that this part is, if its words are in a picture
    needs_more_time: bool = False  # its pages, or OCR of them, were not finished in time
    rest: list[str] = field(default_factory=list)  # see `Page`
    tables: list[str] = field(default_factory=list)
    obstacle: Obstacle | None = None
    doi: str = ""
    refresh_to: str = ""  # where the page sends its reader at once
    needs_scripts: bool = False

    def lacking(self, notice: str) -> "Extracted":
        """The same, marked as partial for the reason given."""
        return replace(self, notices=(*self.notices, notice), is_partial=True)


class DocumentError(Exception):
    """Its message completes the sentence that begins with the document's address."""


class NoTablesError(DocumentError):
    """It was asked for its tables, and has none."""


def visible(text: str) -> str:
    """A control code that stands between two values leaves a space."""
    if not _INVISIBLE.search(text):
        return text
    return _INVISIBLE.sub("", _SEPARATOR.sub(" ", _COLOUR_CODE.sub("", text)))


def page_ranges(numbers: Sequence[int]) -> str:
    """Such as "1-3, 7"."""
    runs = [[number for _, number in run] for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0])]
    listed = [f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs[:_MAX_LISTED_RANGES]]
    return ", ".join(listed) + (" and more" if len(runs) > _MAX_LISTED_RANGES else "")


def join_parts(parts: Iterable[Extracted]) -> Extracted:
    """One document, with the title and other details of the first part."""
    first, *rest = parts
    texts: list[str] = []
    anchors: dict[str, int] = {}
    links: dict[str, str] = {}
    pages: dict[str, list[int]] = {}
    offset = 0
    for part in (first, *rest):
        for name, at in part.anchors.items():
            anchors.setdefault(name, offset + at)
        links |= part.links
        for notice, numbers in part.page_notices.items():
            pages.setdefault(notice, []).extend(numbers)
        if text := visible(part.text).rstrip():
            texts.append(text)
            offset += len(text) + 2
    notices = [notice for part in (first, *rest) for notice in part.notices]
    notices += [f"Page{'s' * (len(each) > 1)} {page_ranges(each)}: {notice}" for notice, each in pages.items()]
    return replace(
        first,
        text="\n\n".join(texts),
        notices=tuple(dict.fromkeys(notices)),
        is_partial=any(part.is_partial for part in (first, *rest)),
        needs_more_time=any(part.needs_more_time for part in (first, *rest)),
        rest=[each for part in (first, *rest) for each in part.rest],
        tables=[each for part in (first, *rest) for each in part.tables],
        anchors=anchors,
        links=links,
        members=list(dict.fromkeys(name for part in (first, *rest) for name in part.members)),
    )
