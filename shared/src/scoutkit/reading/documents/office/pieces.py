"""Builds the HTML through which an office document becomes Markdown, in the same way as a web page."""

import re
from collections.abc import Iterable, Iterator
from datetime import date, timedelta
from html import escape
from itertools import groupby
from typing import NamedTuple
from zipfile import ZipFile

from scoutkit.reading.documents.dates import find_date, made_on
from scoutkit.reading.documents.html.markdown import whole_markdown
from scoutkit.reading.documents.office.archive import parse_xml
from scoutkit.reading.documents.result import Extracted
from scoutkit.reading.documents.symbols import as_seen, is_symbol_font

_PART_CHARS = 500_000


class Piece(NamedTuple):
    """A paragraph or a table as HTML. The `kind` of a line of code is "pre", and of a list's item "ul" or "ol"."""

    html: str
    kind: str = ""
    level: int = 0
    number: int = 1

    @property
    def has_words(self) -> bool:
        return any(map(str.isalpha, re.sub(r"<[^>]*>", "", self.html)))


class Font(NamedTuple):
    """How a run of text looks."""

    name: str = ""
    rise: float = 0  # above 0 if it is raised, and below if it is lowered
    is_struck: bool = False
    is_bold: bool = False
    is_italic: bool = False
    is_code: bool = False
    is_hidden: bool = False

    @property
    def draws_signs(self) -> bool:
        return is_symbol_font(self.name)

    def html(self, text: str) -> str:
        return self.around(escape(as_seen(text, self.name) if self.draws_signs else text, quote=False))

    def around(self, html: str) -> str:
        if not any(self[1:]):
            return html
        level = "sup" if self.rise > 0 else "sub" if self.rise else ""
        return wrapped(
            html, "b" * self.is_bold, "i" * self.is_italic, "s" * self.is_struck, level, "code" * self.is_code
        )


def section(title: str, pieces: Iterable[Piece]) -> list[Piece]:
    """Nothing, if there are no pieces."""
    pieces = list(pieces)
    return [Piece(wrapped(title, "h2")), *pieces] if pieces else []


def note(mark: str, author: str, pieces: Iterable[Piece]) -> Piece:
    return Piece(f"<p>{mark}: {escape(f'{author}: ') * bool(author)}{joined(pieces).removeprefix('<p>')}")


def comment(author: str, html: str, place: str = "") -> Piece:
    return Piece(f"<p>{escape('Comment' + f' on {place}' * bool(place) + f' by {author}' * bool(author))}: {html}</p>")


def joined(pieces: Iterable[Piece]) -> str:
    return "".join(_grouped(pieces))


def as_parts(pieces: Iterable[Piece]) -> Iterator[Extracted]:
    """In parts, so that a long document stays within the limits of a web page."""
    waiting: list[str] = []
    chars = 0
    for html in _grouped(pieces):
        waiting.append(html)
        if (chars := chars + len(html)) > _PART_CHARS:
            yield whole_markdown("".join(waiting))
            waiting, chars = [], 0
    if waiting:
        yield whole_markdown("".join(waiting))


def wrapped(html: str, *tags: str) -> str:
    for tag in filter(None, tags):
        html = f"<{tag}>{html}</{tag}>"
    return html


def formula(tex: str) -> str:
    return f'<math alttext="{escape(tex)}"></math>'


def link(html: str, address: str) -> str:
    return f'<a href="{escape(address)}">{html}</a>' if address else html


def table(rows: Iterable[Iterable[tuple[str, int, int]]]) -> Piece:
    """A cell is its HTML, and the columns and rows that it spans. Every table of a document counts as data."""
    lines: list[str] = []
    for row in rows:
        tag = "td" if lines else "th"
        lines.append(
            "<tr>"
            + "".join(f'<{tag} colspan="{wide}" rowspan="{high}">{html}</{tag}>' for html, wide, high in row)
            + "</tr>"
        )
    return Piece(f"<table>{''.join(lines)}</table>")


def details(archive: ZipFile) -> Extracted:
    """The title, author and date of an Office or OpenDocument file."""
    names = archive.namelist()
    member = next((name for name in ("docProps/core.xml", "meta.xml") if name in names), None)
    root = parse_xml(archive.read(member) if member else b"<none/>")
    title, author, made, saved = (
        next(filter(None, (root.findtext(f".//{{*}}{name}") for name in choices)), "")
        for choices in (["title"], ["initial-creator", "creator"], ["created", "creation-date"], ["modified"])
    )
    # A program that fills in a template packs the file anew, and leaves both of the template's dates as they were.
    packed, saved = archive.getinfo(member).date_time if member else (0, 0, 0), find_date(saved)
    is_left_over = "" < made_on(made) <= saved and (
        packed[:3] > (date.fromisoformat(saved) + timedelta(2)).timetuple()[:3]
    )
    return Extracted("", title, author, "" if is_left_over else made_on(made))


def _grouped(pieces: Iterable[Piece]) -> Iterator[str]:
    for kind, group in groupby(pieces, lambda piece: "ul" if piece.kind == "ol" else piece.kind):
        if kind == "pre":
            yield wrapped("\n".join(piece.html for piece in group), "pre")
        elif kind:
            yield _list(group)
        else:
            yield from (piece.html for piece in group)


def _list(items: Iterable[Piece]) -> str:
    html: list[str] = []
    opened: list[Piece] = []
    for item in items:
        while opened and (
            opened[-1].level > item.level or (opened[-1].level == item.level and opened[-1].kind != item.kind)
        ):
            html.append(f"</li></{opened.pop().kind}>")
        if opened and opened[-1].level == item.level:
            html.append("</li>")
        else:
            opened.append(item)
            html.append(f"<{item.kind}>")
        html.append(f'<li value="{item.number}">{item.html}')
    return "".join([*html, *(f"</li></{item.kind}>" for item in reversed(opened))])
