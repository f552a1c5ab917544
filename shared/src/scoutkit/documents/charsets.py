"""Bytes to text in a browser's order: byte-order mark, header, declaration in the text, UTF-8, then detection."""

import codecs
import re
from contextlib import suppress

import webencodings  # type: ignore[import-untyped]

_BOMS = (
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
# Browsers read these names as their supersets.
_SUPERSETS = {"gbk": "gb18030", "big5": "big5hkscs", "shift_jis": "cp932", "euc-kr": "cp949"}
_HEADER_LABEL = re.compile(r"charset\s*=\s*[\"']?([\w.:-]+)", re.IGNORECASE)
_DECLARED_LABEL = re.compile(
    rb"<(?:meta\s[^<>]{0,300}?charset|\?xml\s[^<>]{0,100}?encoding)\s*=\s*[\"']?\s*([\w.:-]+)|<!--.{0,2000}?-->",
    re.IGNORECASE | re.DOTALL,
)
_HIGH_RUN = re.compile(rb"[\x80-\xff][^<>\n]{0,1000}")
_PRESCAN_BYTES = 65_536
_SAMPLE_BYTES = 16_000


def unicode_signature(data: bytes) -> str:
    """The codec that a byte-order mark names, or that the zero bytes of UTF-16 without one give away."""
    for mark, codec in _BOMS:
        if data.startswith(mark):
            return codec
    head = data[:1000]
    even, odd = head[::2].count(0), head[1::2].count(0)
    if max(even, odd) > len(head) / 12 and min(even, odd) <= max(even, odd) / 8:
        return "utf-16-be" if even > odd else "utf-16-le"
    return ""


def header_codec(content_type: str) -> str:
    match = _HEADER_LABEL.search(content_type)
    return _codec(match[1]) if match else ""


def decode_text(data: bytes, content_type: str = "") -> str:
    """A declaration that the bytes plainly contradict is passed over."""
    if codec := unicode_signature(data):
        return data.decode(codec, "replace")
    from_header = header_codec(content_type)
    if from_header.startswith("utf-16") and not data.lstrip().startswith((b"<", b"{")):
        return data.decode(from_header, "replace")
    if b"\x1b$" in data and data.isascii():
        return data.decode("iso2022_jp_ext", "replace")
    if (utf8 := _as_utf8(data, from_header)) is not None:
        return utf8
    declared = [from_header, _declared_codec(data)]
    if from_header == "cp1252":  # what servers say when nobody has set anything, and any bytes fit it
        declared.reverse()
    for codec in [*declared, "utf-8"]:
        if codec and not codec.startswith("utf-16") and _is_sound(text := data.decode(codec, "replace"), codec):
            return text
    return data.decode(_detect(data), "replace")


def _as_utf8(data: bytes, from_header: str) -> str | None:
    """Legacy text of more than a few characters is almost never valid UTF-8, so validity outranks a label."""
    if data.isascii():
        return data.decode()
    try:
        text = codecs.getincrementaldecoder("utf-8")().decode(data)  # forgives a last character that was cut off
    except UnicodeDecodeError:
        return None
    is_convincing = len(data) - len(text) > 8 or from_header in ("", "utf-8", "cp1252")
    return text if is_convincing and not text.isascii() else None


def _codec(label: str) -> str:
    encoding = webencodings.lookup(label)
    if encoding is None:
        with suppress(LookupError):  # names that only programmers use, such as latin-1 and cp932
            name = codecs.lookup(label).name
            return name if re.match(r"cp\d|iso8859|euc|utf-16", name) else ""
        return ""
    if encoding.name in ("replacement", "x-user-defined"):
        return ""
    return _SUPERSETS.get(encoding.name) or str(encoding.codec_info.name)


def _declared_codec(data: bytes) -> str:
    labels = (match[1] for match in _DECLARED_LABEL.finditer(data, 0, _PRESCAN_BYTES) if match[1])
    return next(filter(None, (_codec(label.decode()) for label in labels)), "")


def _is_sound(text: str, codec: str) -> bool:
    """A few damaged characters among many good ones do not overturn a declaration."""
    damaged = text.count("\ufffd")
    beyond_ascii = len(text) - len(text.encode("ascii", "ignore"))
    return damaged <= beyond_ascii * (0.2 if codec == "utf-8" else 0.05)


def _detect(data: bytes) -> str:
    """Only the stretches with non-ASCII bytes are judged, as markup and scripts would drown them."""
    import chardet

    sample = bytearray()
    for run in _HIGH_RUN.finditer(data):
        lead_in = re.split(rb"[<>\n\x80-\xff]", data[max(0, run.start() - 40) : run.start()])[-1]
        sample += lead_in + run[0] + b"\n"
        if len(sample) > _SAMPLE_BYTES:
            break
    guess = (
        chardet.detect(bytes(sample), encoding_era=chardet.EncodingEra.MODERN_WEB, prefer_superset=True)["encoding"]
        or "cp1252"
    )
    return _codec(guess) or guess
