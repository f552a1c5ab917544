"""Recognises an SVG, and reads its size without building the whole tree."""

import codecs
import re
import zlib
from collections.abc import Mapping
from html.entities import name2codepoint
from xml.etree import ElementTree

from scoutkit_images.decoding.source import UnreadablePictureError

MAX_SVG_BYTES = 50_000_000
_GZIP = b"\x1f\x8b"
_PIXELS_PER = {"": 1, "px": 1, "pt": 96 / 72, "pc": 16, "mm": 96 / 25.4, "cm": 96 / 2.54, "in": 96, "em": 16, "ex": 8}
_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d{1,2})?"
_UNCLOSED = re.compile(r"<(br|hr|img|wbr)(\s[^<>]*)?(?<!/)>(?!\s*</\1>)")


def looks_like_svg(head: bytes) -> bool:
    text = _decode(_unpack(head, 16_384)).lstrip()
    if not text.startswith("<"):
        return False
    text = re.sub(r"(?s)<!--.*?(?:-->|\Z)", "", text)
    return bool((first := re.search(r"<(?:!DOCTYPE\s+|[\w.-]+:)?([\w.-]+)", text)) and first[1] == "svg")


def svg_text(data: bytes) -> str:
    """The XML, unpacked and decoded, with the slips of markup copied from a web page mended."""
    data = _unpack(data, MAX_SVG_BYTES + 1)
    if len(data) > MAX_SVG_BYTES:
        raise UnreadablePictureError(f"it is an SVG of over {MAX_SVG_BYTES // 10**6} MB", "Export it as PNG first.")
    text = _decode(data).lstrip()
    own = {"amp", "lt", "gt", "quot", *re.findall(r"<!ENTITY\s+(\w+)", text)}
    codes = {name: f"&#{code};" for name, code in name2codepoint.items() if name not in own}
    text = re.sub(r"&(\w{2,8});", lambda entity: codes.get(entity[1], entity[0]), text)
    text = _UNCLOSED.sub(r"<\1\2/>", text)
    if "xlink:" in text and "xmlns:xlink" not in text:
        text = re.sub(r"<svg\b", '<svg xmlns:xlink="http://www.w3.org/1999/xlink"', text, count=1)
    return text


def malformed(error: ElementTree.ParseError) -> UnreadablePictureError:
    return UnreadablePictureError(
        f"it is an SVG whose XML is broken or cut off ({error})", "Mend it or export it again."
    )


def root_attributes(text: str) -> Mapping[str, str]:
    parser: ElementTree.XMLPullParser[ElementTree.Element] = ElementTree.XMLPullParser(["start"])
    try:
        for start in range(0, min(len(text), 1_000_000), 512):
            parser.feed(text[start : start + 512])
            for *_, root in parser.read_events():
                if isinstance(root, ElementTree.Element):
                    return root.attrib
        parser.close()
    except ElementTree.ParseError as error:
        raise malformed(error) from None
    return {}


def declared_size(attributes: Mapping[str, str]) -> tuple[float, float] | None:
    """In CSS pixels. None when only the content can tell."""
    width, height = length(attributes.get("width")), length(attributes.get("height"))
    box = [float(number) for number in re.findall(_NUMBER, attributes.get("viewBox", "")[:200])]
    if width > 0 and height > 0:
        return width, height
    if len(box) != 4 or min(box[2:]) <= 0:
        return None
    scale = width / box[2] if width > 0 else height / box[3] if height > 0 else 1
    return box[2] * scale, box[3] * scale


def length(value: str | None) -> float:
    match = re.fullmatch(rf"\s*({_NUMBER})\s*([a-z]*)\s*", (value or "")[:60])
    return float(match[1]) * _PIXELS_PER.get(match[2], 0) if match else 0


def local_name(qualified: str) -> str:
    return qualified.rpartition("}")[2]


def _unpack(data: bytes, most: int) -> bytes:
    try:
        return zlib.decompressobj(wbits=31).decompress(data, most) if data.startswith(_GZIP) else data
    except zlib.error:
        return b""


def _decode(data: bytes) -> str:
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data.decode("utf-16", "replace")
    declared = re.match(rb"\s*<\?xml[^>]*encoding=[\"'](?!(?i:utf))([\w-]+)", data[:200])
    try:
        return data.decode(declared[1].decode() if declared else "utf-8-sig", "replace")
    except (LookupError, ValueError):
        return data.decode("utf-8-sig", "replace")
