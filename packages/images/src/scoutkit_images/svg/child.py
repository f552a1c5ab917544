"""Draws an SVG. This runs in a child process."""

from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import Element

import resvg_py

from scoutkit.paths.allowed import AllowedRoots
from scoutkit_images.geometry import Region, Size
from scoutkit_images.svg.colours import simplify_colours
from scoutkit_images.svg.document import declared_size
from scoutkit_images.svg.fonts import font_options
from scoutkit_images.svg.links import Links, parse, serialise
from scoutkit_images.svg.mending import draw_flowed_text, draw_html_labels, resolve_variables, words_of


class Drawn(NamedTuple):
    png: bytes
    text: str
    changes: list[str]
    names_files: bool


_MOST_NAMED = 5


def draw(
    data: bytes, view: tuple[Size, Region, Size] | None, folder: Path, roots: AllowedRoots, scratch: Path
) -> Drawn:
    """`view` is the drawing's whole size, the region to show, and the size to show it at."""
    root = parse(data)
    guessed = resolve_variables(root)
    draw_flowed_text(root)
    changes = ["HTML labels drawn as plain text"] * draw_html_labels(root)
    if unknown := guessed + simplify_colours(root):
        named = ", ".join(" ".join(each.split())[:80] for each in unknown[:_MOST_NAMED])
        more = f" and {len(unknown) - _MOST_NAMED} more" * (len(unknown) > _MOST_NAMED)
        changes.append(f"colours not drawn as written, so they may be black or wrong: {named}{more}")
    links = Links(roots)
    links.seal(root, folder)  # Last, so that no rewriting can bring a link back.
    if links.dropped:
        changes.append(f"{links.dropped} linked item(s) left out: an address, outside the allowed folders, or missing")
    text = words_of(root)
    if view:
        root = _framed(root, *view)
    fonts = font_options(scratch) if text else {}
    png = resvg_py.svg_to_bytes(svg_string=serialise(root), dpi=96, resources_dir=str(scratch), **fonts)
    return Drawn(bytes(png), text, changes, bool(links.named_files))


def _framed(root: Element, whole: Size, region: Region, size: Size) -> Element:
    """Show one region of the drawing at one size."""
    if "viewBox" not in root.attrib:
        root.set("viewBox", "0 0 {} {}".format(*(declared_size(root.attrib) or whole)))
    dimensions = {"width": str(size[0]), "height": str(size[1])}
    if region == (0, 0, *whole):
        root.attrib |= dimensions
        return root
    root.attrib |= {"x": "0", "y": "0", "width": str(whole[0]), "height": str(whole[1])}
    frame = Element("svg", dimensions, viewBox=" ".join(map(str, region)), preserveAspectRatio="none")
    frame.attrib |= {"xmlns": root.attrib.pop("xmlns"), "style": root.get("style", "")}
    frame.append(root)
    return frame
