"""Fonts that draw signs where other fonts have letters. Read as letters, 40 µg would be 40 mg."""

import re
from functools import lru_cache

UNKNOWN = "\ufffd"
PRIVATE_USE = re.compile("[\uf020-\uf0ff]")  # where Windows puts the signs of such a font


def _table(runs: dict[int, str]) -> dict[int, str]:
    return {0x20: " "} | {start + at: sign for start, signs in runs.items() for at, sign in enumerate(signs)}


_FONTS = {
    "symbol": _table(
        {
            0x21: "!∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾αβχδεφγηιϕκλµνοπθρστυϖωξψζ{|}∼",
            0xA0: "€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊⟨®©™∑⎛⎜⎝⎡⎢⎣⎧⎨⎩⎪",
            0xF1: "⟩∫⌠⎮⌡⎞⎟⎠⎤⎥⎦⎫⎬⎭",
        }
    ),
    "wingdings2": _table({0x4F: "✗✓☒☑☒☒", 0x97: "•●", 0xA2: "■☐"}),
    "wingdings3": _table({0x21: "←→↑↓↖↗↙↘", 0x70: "▲▼△▽◀▶◁▷"}),
    "wingdings": _table(
        {
            0x21: "✏✂", 0x28: "☎✆✉✉", 0x36: "⌛", 0x43: "👍👎☜☞☝☟", 0x4A: "☺😐☹", 0x4E: "☠", 0x51: "✈☼",
            0x6C: "●○■□☐❑❒⬧⧫◆❖⬥☒", 0x80: "⓪①②③④⑤⑥⑦⑧⑨⑩⓿❶❷❸❹❺❻❼❽❾❿", 0x9E: "·•▪○○○◉◎○▪☐", 0xAB: "★",
            0xD8: "➢", 0xDF: "←→↑↓↖↗↙↘←→↑↓↖↗↙↘⇦⇨⇧⇩⬄⇳", 0xFB: "✗✓☒☑",
        }
    ),
    "webdings": _table({0x33: "◀▶▲▼", 0x61: "✓", 0x63: "☐", 0x67: "■", 0x6E: "●", 0x72: "✗"}),
}  # fmt: skip
_NAME = re.compile(r"(?:[A-Z]{6}\+)?(symbol|wingdings ?[23]?|webdings)(?:MT|[-,].*)?", re.IGNORECASE)
# LibreOffice draws the signs of all these fonts with its own, and a PDF keeps only the letter that was typed.
_STAND_IN = re.compile(r"(?:[A-Z]{6}\+)?(?:Open|Star)Symbol")


def has_no_letters(font: str) -> bool:
    return is_symbol_font(font) or bool(_STAND_IN.fullmatch(font))


@lru_cache(maxsize=256)
def is_symbol_font(font: str) -> bool:
    return bool(_NAME.fullmatch(font))


def stored_sign(code: int, font: str) -> str:
    """A sign that Word stores as a number and a font."""
    return PRIVATE_USE.sub(UNKNOWN, as_seen(chr(code), font))


def as_seen(text: str, font: str) -> str:
    """The text as this font draws it. A sign that is not known here leaves a trace."""
    if not (name := _NAME.fullmatch(font)):
        return text
    signs = _FONTS[name[1].lower().replace(" ", "")]
    return re.sub("[!-\xff\uf020-\uf0ff]", lambda letter: signs.get(ord(letter[0]) & 0xFF, UNKNOWN), text)
