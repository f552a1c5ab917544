"""The text of one block as Markdown: links, emphasis and inline code."""

import re
from itertools import groupby
from urllib.parse import urljoin

from scoutkit.documents.html.text_flow import LINE_BREAK
from scoutkit.documents.html.tree import BOLD, CODE, FORMULA, ITALIC, PRE, STRUCK, SUB, SUP, Block, Stretch

_MAX_LINK_CHARS = 600
_STYLES = BOLD | ITALIC | CODE | PRE | STRUCK | SUP | SUB | FORMULA
# Only what would change meaning is escaped, so that snake_case and 2 * 3 stay as they were written.
_AMBIGUOUS = re.compile(r"\\(?=[!-/:-@\[-`{-~])|`|\*(?=\S)|(?<=\S)\*|(?<!\w)_(?=\S)|\](?=\()|<(?=[A-Za-z/!])")
_MARK = re.compile(r"[\\`*_\]<]")
_LOOKS_LIKE_A_BLOCK = re.compile(r"#{1,6} |>|~~~|[-=]{2,}$")
_ONE_TERM = re.compile(r"[-−+]?\w+|\(.*\)")
_TARGET_ESCAPES = str.maketrans({" ": "%20", "(": "%28", ")": "%29", "|": "%7C", "<": "%3C", ">": "%3E"})


def inline_markdown(block: Block, base: str) -> str:
    styles = _STYLES & ~BOLD if block.element.heading or block.element.tag == "th" else _STYLES
    if len(block.runs) == 1 and not block.element.href and not block.element.flags & styles:
        return _as_line(_styled(block.text, 0))
    pieces: list[str] = []
    for href, runs in groupby(block.runs, lambda run: run[1].href):
        target = link_target(href, base) if href else ""
        text = "".join([_styled(group, style) for style, group in _by_style(list(runs), styles)])
        if target and pieces and pieces[-1].endswith("!") and not text[:1].isspace():
            pieces.append(" ")  # or the link would become an image
        pieces.append(_wrap(_safe_label(text), "[", f"]({target})") if target else text)
    lines = [" ".join(line.split()) for line in "".join(pieces).split(LINE_BREAK)]
    return "\n".join([_as_line(line) for line in lines if line])


def fenced(code: str, language: str = "") -> str:
    fence = "`" * max(3, _longest_ticks(code) + 1)
    return f"{fence}{language}\n{code}\n{fence}"


def _as_line(text: str) -> str:
    return f"\\{text}" if _LOOKS_LIKE_A_BLOCK.match(text) else text


def _by_style(runs: list[Stretch], styles: int) -> list[tuple[int, str]]:
    grouped = groupby(runs, lambda run: run[1].flags & styles)
    return [(style, "".join([text for text, _ in group])) for style, group in grouped]


def _styled(text: str, style: int) -> str:
    if style & (CODE | PRE):
        ticks = "`" * (_longest_ticks(text) + 1)
        padding = " " if len(ticks) > 1 else ""
        return _wrap(text, ticks + padding, padding + ticks)
    if style & FORMULA:
        return text
    if _MARK.search(text):
        text = _AMBIGUOUS.sub(r"\\\g<0>", text)
    if not style or not any(map(str.isalnum, text)):
        return text
    if style & (SUP | SUB):
        # Without the mark, 10<sup>3</sup> would read as 103.
        is_plain = style & SUB or text.strip() in ("st", "nd", "rd", "th") or text.lstrip().startswith("[")
        if is_plain:
            return text
        return _wrap(text, "^", "") if _ONE_TERM.fullmatch(text.strip()) else _wrap(text, "^(", ")")
    mark = "~~" if style & STRUCK else "*" * (2 * bool(style & BOLD) + bool(style & ITALIC))
    return LINE_BREAK.join([_wrap(line, mark, mark) for line in text.split(LINE_BREAK)])


def _wrap(text: str, opening: str, closing: str) -> str:
    """Marks go inside the surrounding spaces."""
    core = text.strip()
    if not core:
        return text
    lead = len(text) - len(text.lstrip())
    return f"{text[:lead]}{opening}{core.replace(LINE_BREAK, ' ')}{closing}{text[lead + len(core) :]}"


def _safe_label(text: str) -> str:
    return text if "`" in text or ("[" not in text and "]" not in text) else re.sub(r"(?<!\\)[\[\]]", r"\\\g<0>", text)


def link_target(href: str, base: str) -> str:
    """Empty for a link that leads nowhere a reader could follow: a script, or a place on this same page."""
    href = href.strip()
    if href.startswith("#") or len(href) > _MAX_LINK_CHARS:
        return ""
    try:
        target = href if href.startswith(("https://", "http://")) else urljoin(base, href)
    except ValueError:
        return ""
    if len(target) > _MAX_LINK_CHARS or not target.lower().startswith(("https://", "http://", "mailto:")):
        return ""
    return "".join(target.translate(_TARGET_ESCAPES).split())


def _longest_ticks(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)
