"""Glyphs that a PDF does not spell as ordinary letters."""

import re

LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "ﬅ": "st", "ﬆ": "st"})
ACCENTS = {
    "´": "\u0301", "¨": "\u0308", "ˆ": "\u0302", "˜": "\u0303", "ˇ": "\u030c", "˘": "\u0306", "˚": "\u030a",
    "¸": "\u0327", "¯": "\u0304", "˙": "\u0307", "˝": "\u030b",
}  # fmt: skip

# TeX's bitmap fonts give only a glyph's position in the font. These are the positions that differ from Latin-1.
_T1 = {
    "\x10": "“", "\x11": "”", "\x12": "„", "\x13": "«", "\x14": "»", "\x15": "–", "\x16": "—", "\x17": "",
    "\x19": "ı", "\x1b": "ff", "\x1c": "fi", "\x1d": "fl", "\x1e": "ffi", "\x1f": "ffl", "\x88": "•", "\x9f": "§",
    "\xbf": "£", "\xd7": "Œ", "\xf7": "œ", "\xff": "ß",
}  # fmt: skip
_OT1 = {"\x0b": "ff", "\x0c": "fi", "\r": "fl", "\x0e": "ffi", "\x0f": "ffl", "\x10": "ı", "\x19": "ß"}
_T1_LIGATURE = re.compile("[\x1b-\x1f][a-z]")
_OT1_LIGATURE = re.compile("[\x0b\x0c\x0e\x0f][a-z]")


def tex_table(text: str) -> dict[str, str]:
    """The two text encodings of TeX are told apart by where their ligatures lie."""
    return _OT1 if len(_OT1_LIGATURE.findall(text)) > len(_T1_LIGATURE.findall(text)) else _T1
