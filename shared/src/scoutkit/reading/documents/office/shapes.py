"""Text boxes, tables, charts and pictures, which slides and sheets store alike."""

from collections.abc import Iterator
from typing import Any

from scoutkit.reading.documents.office.archive import attribute, link_id, name_of
from scoutkit.reading.documents.office.drawings import equation_tex, graphic_pieces
from scoutkit.reading.documents.office.numbering import Counters, Level, item
from scoutkit.reading.documents.office.package import Part
from scoutkit.reading.documents.office.pieces import Font, Piece, formula, joined, link, table, wrapped
from scoutkit.reading.documents.office.slides import Area, Shape, in_reading_order
from scoutkit.reading.documents.symbols import PRIVATE_USE, as_seen

_NUMBER_STYLES = {"alphaLc": "a", "alphaUc": "A", "romanLc": "i", "romanUc": "I"}
_PLACEHOLDER = "*/{*}nvPr/{*}ph"


def pieces_of(element: Any, part: Part) -> Iterator[Piece]:
    name = name_of(element)
    if name in ("spTree", "grpSp"):
        yield from in_reading_order(Shape(list(pieces_of(each, part)), _area(each, part)) for each in element)
    elif name == "sp":
        if (role := role_of(element)) != "sldNum":
            is_hidden = attribute(element.find("*/{*}cNvPr"), "hidden") in ("1", "true")
            pieces = list(_paragraphs(element, part, is_list=role in ("body", "obj")))
            yield from [Piece("<p>(hidden shape)</p>")] * (is_hidden and bool(pieces)) + pieces
        else:
            element.clear()
    elif name == "tbl":
        yield table(_cells(row, part) for row in element.iterfind("{*}tr"))
    elif name in ("chart", "relIds"):
        yield from graphic_pieces(element, part)
    elif name in ("blip", "oleObj"):
        yield Piece(wrapped(part.insert(link_id(element), is_picture=name == "blip"), "p"))
    elif name != "Fallback":
        for child in element:
            yield from pieces_of(child, part)


def role_of(shape: Any) -> str:
    placeholder = shape.find(_PLACEHOLDER)
    return "" if placeholder is None else str(placeholder.get("type", "body"))


def text_of(shape: Any, part: Part, between: str = " ") -> str:
    return between.join(filter(str.strip, (_inline(each, part) for each in shape.iterfind("{*}txBody/{*}p"))))


def _area(shape: Any, part: Part) -> Area | None:
    """A placeholder stands where its layout, or else the master, puts it."""
    if name_of(shape) == "AlternateContent":
        return next((_area(each, part) for each in shape.iterfind("{*}Choice/*")), None)
    for place in (*shape.iterfind("{*}xfrm"), *shape.iterfind("*/{*}xfrm")):
        start, size = place.find("{*}off"), place.find("{*}ext")
        if start is not None and size is not None:
            return Area(
                *(float(each or 0) for each in (start.get("x"), start.get("y"), size.get("cx"), size.get("cy")))
            )
    if (own := shape.find(_PLACEHOLDER)) is None or "Master" in part.name:
        return None
    for template in part.related("slideLayout", "slideMaster")[:1]:
        for other in template.root.iter("{*}sp"):
            is_same = role_of(other) == role_of(shape) if "Master" in template.name else _index(other) == own.get("idx")
            if role_of(other) and is_same:
                return _area(other, template)
    return None


def _index(shape: Any) -> str | None:
    return attribute(shape.find(_PLACEHOLDER), "idx") or None


def _cells(row: Any, part: Part) -> Iterator[tuple[str, int, int]]:
    for cell in row.iterfind("{*}tc"):
        if {"1", "true"}.isdisjoint((cell.get("hMerge"), cell.get("vMerge"))):
            html = joined(_paragraphs(cell, part, is_list=False))
            yield html, int(cell.get("gridSpan", 1)), int(cell.get("rowSpan", 1))
        else:
            cell.clear()


def _paragraphs(shape: Any, part: Part, *, is_list: bool) -> Iterator[Piece]:
    counters = Counters()
    for paragraph in shape.iterfind("{*}txBody/{*}p"):
        if not (html := _inline(paragraph, part)).strip():
            continue
        depth = min(8, int(attribute(paragraph.find("{*}pPr"), "lvl") or 0))
        if (numbered := paragraph.find("{*}pPr/{*}buAutoNum")) is not None:
            style = _NUMBER_STYLES.get(numbered.get("type", "")[:7], "1")
            level = Level(style, f"%{depth + 1}.", int(numbered.get("startAt", 1)))
            yield item(html, counters.label("", [level] * 9, depth), depth)
        elif paragraph.find("{*}pPr/{*}buChar") is not None or (is_list and paragraph.find("{*}pPr/{*}buNone") is None):
            yield item(html, "•", depth)
        else:
            yield Piece(wrapped(html, "p"))


def _inline(paragraph: Any, part: Part) -> str:
    pieces = []
    for run in paragraph:
        if (name := name_of(run)) in ("r", "fld"):
            pieces.append(link(_run(run), part.address(link_id(run.find("{*}rPr/{*}hlinkClick")))))
        else:
            pieces.append("<br>" if name == "br" else formula(equation_tex(run[0])) if name == "m" and len(run) else "")
    return "".join(pieces)


def _run(run: Any) -> str:
    text, look = run.findtext("{*}t") or "", run.find("{*}rPr")
    if look is None:
        return Font().html(text)
    signs = attribute(look.find("{*}sym"), "typeface")
    font = Font(
        attribute(look.find("{*}latin"), "typeface"),
        rise=float(look.get("baseline", "0").rstrip("%")),
        is_struck=look.get("strike", "noStrike") != "noStrike",
    )
    if font.draws_signs:
        run.remove(run.find("{*}t"))
    return font.html(PRIVATE_USE.sub(lambda sign: as_seen(sign[0], signs), text))
