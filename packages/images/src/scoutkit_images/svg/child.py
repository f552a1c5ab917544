"""The child process. In: a line of JSON, then the SVG. Out: a line of JSON, then the PNG."""

import json
import sys
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element

import resvg_py

from scoutkit.children import limit_self
from scoutkit.paths.allowed import AllowedRoots
from scoutkit_images.decoding.source import UnreadablePictureError
from scoutkit_images.svg.colours import simplify_colours
from scoutkit_images.svg.document import declared_size
from scoutkit_images.svg.fonts import font_options
from scoutkit_images.svg.links import Links, parse, serialise
from scoutkit_images.svg.mending import draw_flowed_text, draw_html_labels, resolve_variables, words_of

_MEMORY_BYTES = 1_500_000_000


def main() -> None:
    order = json.loads(sys.stdin.buffer.readline())
    limit_self(order["seconds"], _MEMORY_BYTES)
    try:
        reply, png = _draw(sys.stdin.buffer.read(), order)
    except UnreadablePictureError as error:
        reply, png = {"reason": str(error), "advice": error.advice}, b""
    except (ValueError, RecursionError):
        reply, png = {"reason": "it is an SVG that cannot be drawn", "advice": "Export it as PNG first."}, b""
    sys.stdout.buffer.write(json.dumps(reply).encode() + b"\n" + png)


def _draw(data: bytes, order: dict[str, Any]) -> tuple[dict[str, Any], bytes]:
    root = parse(data)
    resolve_variables(root)
    simplify_colours(root)
    draw_flowed_text(root)
    changes = ["HTML labels drawn as plain text"] * draw_html_labels(root)
    links = Links(AllowedRoots(map(Path, order["roots"])))
    links.seal(root, Path(order["folder"]))  # Last, so that no rewriting can bring a link back.
    if links.dropped:
        changes.append(f"{links.dropped} linked item(s) left out: an address, outside the allowed folders, or missing")
    text = words_of(root)
    if order["view"]:
        root = _framed(root, *order["view"])
    scratch = Path(order["scratch"])
    fonts = font_options(scratch) if text else {}
    png = resvg_py.svg_to_bytes(svg_string=serialise(root), dpi=96, resources_dir=str(scratch), **fonts)
    return {"changes": changes, "text": text, "named_files": links.named_files}, bytes(png)


def _framed(root: Element, whole: list[int], region: list[int], size: list[int]) -> Element:
    """Show one region of the drawing at one size."""
    if "viewBox" not in root.attrib:
        root.set("viewBox", "0 0 {} {}".format(*(declared_size(root.attrib) or whole)))
    dimensions = {"width": str(size[0]), "height": str(size[1])}
    if region == [0, 0, *whole]:
        root.attrib |= dimensions
        return root
    root.attrib |= {"x": "0", "y": "0", "width": str(whole[0]), "height": str(whole[1])}
    frame = Element("svg", dimensions, viewBox=" ".join(map(str, region)), preserveAspectRatio="none")
    frame.attrib |= {"xmlns": root.attrib.pop("xmlns"), "style": root.get("style", "")}
    frame.append(root)
    return frame


if __name__ == "__main__":
    main()
