"""A presentation as a section for each slide, with its tables, charts and speaker's notes."""

import io
from collections.abc import Iterator
from dataclasses import replace
from html import escape
from typing import Any
from zipfile import ZipFile

from pptx import Presentation

from scoutkit.reading.documents.html.markdown import whole_markdown
from scoutkit.reading.documents.office.archive import attribute, name_of, parse_xml
from scoutkit.reading.documents.office.drawings import chart_pieces, diagram_pieces, equation_tex
from scoutkit.reading.documents.office.numbering import Counters, Level, item
from scoutkit.reading.documents.office.pieces import Piece, details, formula, joined, link, table, wrapped
from scoutkit.reading.documents.result import Extracted

_NUMBER_STYLES = {"alphaLc": "a", "alphaUc": "A", "romanLc": "i", "romanUc": "I"}


def read_slides(archive: ZipFile, data: bytes) -> Iterator[Extracted]:
    yield details(archive, "ppt/media/")
    for number, slide in enumerate(Presentation(io.BytesIO(data)).slides, 1):
        shapes = slide.element.find("{*}cSld/{*}spTree")
        title = next((each for each in shapes.iterfind("{*}sp") if _role(each) in ("title", "ctrTitle")), None)
        words = (
            "" if title is None else " ".join(_inline(each, slide.part) for each in title.iterfind("{*}txBody/{*}p"))
        )
        name = f"Slide {number}" + " (hidden)" * (slide.element.get("show") in ("0", "false"))
        pieces = [Piece(wrapped(f"{name}: {words}" if words.strip() else name, "h2"))]
        pieces += [piece for shape in shapes if shape is not title for piece in _pieces(shape, slide.part)]
        if slide.has_notes_slide:
            notes = (each for each in slide.notes_slide.element.iter("{*}sp") if _role(each) == "body")
            spoken = [
                _inline(each, slide.notes_slide.part) for shape in notes for each in shape.iterfind("{*}txBody/{*}p")
            ]
            if any(spoken):
                pieces += [Piece("<h3>Notes</h3>"), *(Piece(wrapped(line, "p")) for line in spoken)]
        yield replace(whole_markdown(joined(pieces)), anchors={f"page={number}": 0, f"slide={number}": 0})


def _role(shape: Any) -> str:
    placeholder = shape.find("{*}nvSpPr/{*}nvPr/{*}ph")
    return "" if placeholder is None else str(placeholder.get("type", "body"))


def _pieces(element: Any, part: Any) -> Iterator[Piece]:
    name = name_of(element)
    if name == "sp" and _role(element) != "sldNum":
        yield from _paragraphs(element, part, is_list=_role(element) in ("body", "obj"))
    elif name == "tbl":
        yield table(
            [
                (
                    joined(_paragraphs(cell, part, is_list=False)),
                    int(cell.get("gridSpan", 1)),
                    int(cell.get("rowSpan", 1)),
                )
                for cell in row.iterfind("{*}tc")
                if {"1", "true"}.isdisjoint((cell.get("hMerge"), cell.get("vMerge")))
            ]
            for row in element.iterfind("{*}tr")
        )
    elif name in ("chart", "relIds"):
        target = parse_xml(part.related_part(attribute(element, "id") or attribute(element, "dm")).blob)
        yield from chart_pieces(target) if name == "chart" else diagram_pieces(target)
    elif name not in ("Fallback", "sp"):
        for child in element:
            yield from _pieces(child, part)


def _paragraphs(shape: Any, part: Any, *, is_list: bool) -> Iterator[Piece]:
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


def _inline(paragraph: Any, part: Any) -> str:
    pieces = []
    for run in paragraph:
        name, look = name_of(run), run.find("{*}rPr")
        if name in ("r", "fld"):
            rise = int(attribute(look, "baseline").rstrip("%") or 0)
            is_struck = attribute(look, "strike") not in ("", "noStrike")
            html = wrapped(escape(run.findtext("{*}t") or ""), "sup" * (rise > 0), "sub" * (rise < 0), "s" * is_struck)
            target = part.rels.get(attribute(run.find("{*}rPr/{*}hlinkClick"), "id"))
            pieces.append(link(html, target.target_ref if target and target.is_external else ""))
        else:
            pieces.append("<br>" if name == "br" else formula(equation_tex(run[0])) if name == "m" and len(run) else "")
    return "".join(pieces)
