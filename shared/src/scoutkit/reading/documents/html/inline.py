"""The text of one block as Markdown: links, emphasis and inline code."""

import re
from itertools import groupby
from urllib.parse import urljoin

from scoutkit.reading.documents.html.levels import with_levels_marked
from scoutkit.reading.documents.html.tree import (
    BOLD,
    CODE,
    FORMULA,
    ITALIC,
    PRE,
    SPACED,
    STRUCK,
    SUB,
    SUP,
    Block,
    Stretch,
)
from scoutkit.reading.documents.markup import AMBIGUOUS, LINE_BREAK, MAY_BE_MARKUP, as_line

_MAX_LINK_CHARS = 600
_STYLES = BOLD | ITALIC | CODE | PRE | STRUCK | FORMULA
# TeX that waits for a script to draw it is passed on whole.
_AMBIGUOUS = re.compile(
    r"(?s:\\\((?P<inline>.{1,2000}?)\\\)|\\\[(?P<display>.{1,2000}?)\\\]|\$\$(?P<dollars>[^$]{1,2000})\$\$)"
    f"|{AMBIGUOUS}"
)
_TARGET_ESCAPES = str.maketrans({" ": "%20", "(": "%28", ")": "%29", "|": "%7C", "<": "%3C", ">": "%3E"})


def inline_markdown(block: Block, base: str) -> str:
    styles = _STYLES & ~BOLD if block.element.heading or block.element.tag == "th" else _STYLES
    runs = block.runs
    if block.element.flags & SPACED:
        runs = [(text.replace("\n", LINE_BREAK), element) for text, element in runs]
    elif len(runs) == 1 and not block.element.href and not block.element.flags & (styles | SUP | SUB):
        return as_line(_styled(block.text, 0))
    text = _linked(with_levels_marked(runs), styles, base)
    lines = [" ".join(line.split()) for line in text.split(LINE_BREAK)]
    return "\n".join([as_line(line) for line in lines if line])


def _linked(runs: list[Stretch], styles: int, base: str) -> str:
    pieces: list[str] = []
    for target, linked in groupby(runs, lambda run: run[1].href and link_target(run[1].href, base)):
        text = "".join([_styled(group, style) for style, group in _by_style(list(linked), styles)])
        if target and pieces and pieces[-1].endswith("!") and not text[:1].isspace():
            pieces.append(" ")  # or the link would become an image
        pieces.append(_wrap(_safe_label(text), "[", f"]({target})") if target else text)
    return "".join(pieces)


def fenced(code: str, language: str = "") -> str:
    fence = "`" * max(3, _longest_ticks(code) + 1)
    return f"{fence}{language}\n{code}\n{fence}"


def _by_style(runs: list[Stretch], styles: int) -> list[tuple[int, str]]:
    def style_of(run: Stretch) -> int:
        # Code shows no emphasis, and two spans of it back to back would be read as one with stray backticks.
        style = run[1].flags & styles
        return CODE | style & STRUCK if style & (CODE | PRE) else style

    grouped = groupby(runs, style_of)
    return [(style, "".join([text for text, _ in group])) for style, group in grouped]


def _styled(text: str, style: int) -> str:
    if style & CODE:
        ticks = "`" * (_longest_ticks(text) + 1)
        padding = " " if len(ticks) > 1 else ""
        code = _wrap(text, ticks + padding, padding + ticks)
        return _wrap(code, "~~", "~~") if style & STRUCK else code
    if style & FORMULA:
        return text
    if MAY_BE_MARKUP.search(text):
        text = _AMBIGUOUS.sub(_escaped, text)
    if not style or not any(map(str.isalnum, text)):
        return text
    mark = "~~" if style & STRUCK else "*" * (2 * bool(style & BOLD) + bool(style & ITALIC))
    return LINE_BREAK.join([_wrap(line, mark, mark) for line in text.split(LINE_BREAK)])


def _escaped(match: re.Match[str]) -> str:
    formula = match["inline"] or match["display"] or match["dollars"]
    return f"${formula.strip()}$" if formula else f"\\{match[0]}"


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
