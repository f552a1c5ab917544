"""A presentation as a section for each slide, with its tables, charts, speaker's notes and comments."""

from collections.abc import Iterator
from html import escape
from typing import Any

from scoutkit.reading.documents.format import Document
from scoutkit.reading.documents.office.archive import attribute, link_id
from scoutkit.reading.documents.office.package import Package, Part
from scoutkit.reading.documents.office.pieces import Piece, as_parts, comment, details, section
from scoutkit.reading.documents.office.shapes import pieces_of, role_of, text_of
from scoutkit.reading.documents.office.slides import slide_part
from scoutkit.reading.documents.office.unread import checked
from scoutkit.reading.documents.result import Extracted


def read_slides(document: Document) -> Iterator[Extracted]:
    package = Package(document)
    return checked(package, _parts(package))


def _parts(package: Package) -> Iterator[Extracted]:
    main = package.main("ppt/presentation.xml")
    yield details(package.archive)
    lists = main.related("commentAuthors", "authors")
    authors = {each.get("id"): each.get("name", "") for part in lists for each in part.root}
    templates: dict[Part, None] = {}
    for number, entry in enumerate(main.root.iterfind("{*}sldIdLst/{*}sldId"), 1):
        if slide := main.target(link_id(entry)):
            layouts = slide.related("slideLayout")
            templates |= dict.fromkeys(layouts + [each for layout in layouts for each in layout.related("slideMaster")])
            yield _slide(number, slide, authors)
    fixed = [text_of(shape, part) for part in templates for shape in part.root.iter("{*}sp") if not role_of(shape)]
    lines = [Piece(f"<p>{html}</p>") for html in dict.fromkeys(fixed) if any(map(str.isalpha, html))]
    yield from as_parts(section("Text on the slides' background", lines))


def _slide(number: int, slide: Part, authors: dict[str, str]) -> Extracted:
    shapes = slide.root.find("{*}cSld/{*}spTree")
    title = next((each for each in shapes.iterfind("{*}sp") if role_of(each) in ("title", "ctrTitle")), None)
    if title is not None:
        shapes.remove(title)
    notes = [
        Piece(f"<p>{html}</p>")
        for part in slide.related("notesSlide")
        for shape in part.root.iter("{*}sp")
        if role_of(shape) not in ("sldNum", "dt") and (html := text_of(shape, part, "</p><p>"))
    ]
    comments = [
        comment(
            authors.get(attribute(each, "authorId"), ""), escape(each.findtext("{*}text", "")) or text_of(each, part)
        )
        for part in slide.related("comments")
        for each in part.root.iter("{*}cm", "{*}reply")
    ]
    words = "" if title is None else text_of(title, slide)
    body = list(pieces_of(shapes, slide))
    return slide_part(number, words, body, notes, comments, is_hidden=_is_off(slide.root))


def _is_off(slide: Any) -> bool:
    return slide.get("show") in ("0", "false")
