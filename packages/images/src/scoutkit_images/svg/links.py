"""resvg draws any local file that an SVG names, so it only ever sees pictures embedded by us."""

import base64
import io
import os
import re
from pathlib import Path
from urllib.parse import unquote, unquote_to_bytes
from xml.etree import ElementTree

from scoutkit.errors import ScoutkitError
from scoutkit.paths.allowed import AllowedRoots
from scoutkit_images.decoding.source import UnreadablePictureError
from scoutkit_images.svg.document import MAX_SVG_BYTES, local_name, looks_like_svg, malformed, svg_text

_SVG = "http://www.w3.org/2000/svg"
_KINDS = {b"\x89PNG": "png", b"\xff\xd8\xff": "jpeg", b"GIF8": "gif", b"RIFF": "webp"}
_DEEPEST = 3
_DRAWABLE = ("g", "use", "path", "rect", "circle", "ellipse", "line", "polyline", "polygon", "text", "image", "svg")


def parse(data: bytes) -> ElementTree.Element:
    """Entities are expanded here, so none can hide a link from the check. External ones are never loaded."""
    try:
        root = ElementTree.fromstring(svg_text(data))
    except ElementTree.ParseError as error:
        raise malformed(error) from None
    for element in root.iter():
        element.tag = element.tag.removeprefix(f"{{{_SVG}}}")
    root.set("xmlns", _SVG)
    return root


def serialise(root: ElementTree.Element) -> str:
    buffer = io.StringIO()
    ElementTree.ElementTree(root).write(buffer, "unicode")
    return buffer.getvalue()


class Links:
    def __init__(self, roots: AllowedRoots) -> None:
        self._roots = roots
        self.dropped = 0
        self.named_files = False

    def seal(self, root: ElementTree.Element, folder: Path, depth: int = 0) -> None:
        """Replace each link by the picture itself if that may be read, and otherwise remove it."""
        ids = {element.get("id") for element in root.iter() if element.tag in _DRAWABLE}
        for element in root.iter():
            name = local_name(element.tag)
            for key in [key for key in element.attrib if local_name(key) == "href"]:
                target = element.attrib.pop(key).strip()
                # To an image element, a "#name" that is no element's id is a file name.
                if target.startswith("#") and name != "image" and (name != "feImage" or target[1:] in ids):
                    element.set("href", target)
                elif name in ("image", "feImage") and (embedded := self._embed(target, folder, depth)):
                    element.set("href", embedded)
                elif name != "a":
                    self.dropped += 1

    def _embed(self, target: str, folder: Path, depth: int) -> str | None:
        try:
            data, folder = self._load(target, folder)
            kind = next((kind for magic, kind in _KINDS.items() if data.startswith(magic)), None)
            if not kind and depth < _DEEPEST and looks_like_svg(data[:16_384]):
                inner = parse(data)
                self.seal(inner, folder, depth + 1)
                data, kind = serialise(inner).encode(), "svg+xml"
        except (ScoutkitError, UnreadablePictureError, ValueError, OSError):
            return None
        return f"data:image/{kind};base64,{base64.b64encode(data).decode()}" if kind else None

    def _load(self, target: str, folder: Path) -> tuple[bytes, Path]:
        if target[:5].lower() == "data:":
            header, _, body = target.partition(",")
            data = unquote_to_bytes(body)
            return base64.b64decode(data + b"==") if "base64" in header.lower() else data, folder
        if not target.lower().startswith("file:"):
            if re.match(r"\w[\w+.-]+:|[/\\]{2}", target):
                raise ValueError("an address")
            target = os.path.normpath(folder / unquote(target))
        self.named_files = True
        path = self._roots.locate(target)
        with self._roots.open(path) as file:
            return file.read(MAX_SVG_BYTES), path.parent
