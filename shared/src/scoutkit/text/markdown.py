"""The one Markdown parser: markdown-it's view of a text, with the offsets that its tokens lack."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Literal

from markdown_it import MarkdownIt, rules_inline
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from scoutkit.concurrency import stop_if_cancelled
from scoutkit.text.remembering import remembered

_InlineRule = Callable[[StateInline, bool], bool]
_LINE_END = re.compile(r"\r\n?|\n")
_CELL_EDGE = re.compile(r"(?<!\\)\|")
_MAY_HOLD_MARKUP = re.compile(r"[*`\[\\<&]|(?<!\w)_")
# CommonMark does not close emphasis between a full-width colon and a letter, though Chinese writers mean it so.
_UNCLOSED_STRESS = re.compile(r"\*\*(?=[\u3000-\u9fff\uff00-\uffef])|(?<=[\u3000-\u9fff\uff00-\uffef])\*\*")
# A page may well set a part of a word in italics, as in "*n*th", so a digit must stand on one side.
_STAR_INSIDE_A_WORD = re.compile(r"(?<=[0-9A-Za-z)])\*{1,2}(?=[0-9])|(?<=[0-9])\*(?=[A-Za-z(])")
_MARK = r"\[+\^?[1-9]\d{0,2}\]+"
# Straight after a name or a bracket, a number in brackets is a subscript.
_FOOTNOTE = re.compile(rf"<sup>{_MARK}</sup>|(?<![A-Za-z_)\]])(?:{_MARK})+|\[\^\d{{1,3}}\]")


@dataclass(frozen=True, slots=True)
class Block:
    """`start` and `end` take in whole lines. `text` is the source from `body` on, with the marks of lists and quotes
    turned to spaces, so that its offsets still hold. Of code, `text` is the code alone."""

    kind: Literal["heading", "paragraph", "code", "head", "row"]
    start: int
    end: int
    body: int
    text: str
    level: int = 0  # of a heading
    depth: int = 0  # how many lists it is inside
    opens_item: bool = False
    is_quoted: bool = False
    fence: str = ""  # the line that opens fenced code


@dataclass(frozen=True, slots=True)
class Span:
    """A stretch of a block's text. `label` is a link's own source, or the code without its backticks."""

    kind: Literal["text", "code", "link", "image"]
    start: int
    end: int
    label: str = ""
    target: str = ""


@remembered(bytes_a_char=5)
def blocks(markdown: str) -> Sequence[Block]:
    """Every line that holds a word is in exactly one block."""
    breaks = list(_LINE_END.finditer(markdown))
    lines = list(zip([0, *(b.end() for b in breaks)], [*(b.start() for b in breaks), len(markdown)], strict=True))
    tokens = _parser(inline=False).parse(markdown)
    found: list[Block] = []
    depth = quotes = covered = 0
    opens_item = False
    for at, token in enumerate(tokens):
        depth += token.nesting if token.tag == "li" else 0
        quotes += token.nesting if token.tag == "blockquote" else 0
        opens_item |= token.type == "list_item_open"
        if token.map and token.type in ("heading_open", "paragraph_open", "tr_open", "fence", "code_block"):
            found += _stray_lines(markdown, lines[covered : token.map[0]])
            own = lines[token.map[0] : token.map[1]]
            kind, body, text = _content(markdown, own, tokens[max(0, at - 1)], token, tokens[at + 1 : at + 2])
            level = int(token.tag[1]) if kind == "heading" else 0
            fence = token.markup + token.info if token.type == "fence" else ""
            found.append(Block(kind, own[0][0], own[-1][1], body, text, level, depth, opens_item, quotes > 0, fence))
            covered, opens_item = token.map[1], False
    return found + _stray_lines(markdown, lines[covered:])


def cells(row: str) -> list[tuple[int, int]]:
    """Where each cell of a table's row starts and ends, without its padding."""
    edges = [edge.start() for edge in _CELL_EDGE.finditer(row)]
    pieces = [(start + 1, row[start + 1 : end]) for start, end in zip([-1, *edges], [*edges, len(row)], strict=True)]
    outer = [at for at in (0, len(pieces) - 1) if not pieces[at][1].strip()]
    return [
        (begin := start + len(piece) - len(piece.lstrip()), begin + len(piece.strip()))
        for at, (start, piece) in enumerate(pieces)
        if at not in outer
    ]


def spans(text: str) -> Iterator[Span]:
    """A block's text as code, links, images and the text between them."""
    position = 0
    for token in _inline_tokens(text) if re.search(r"[`\[<]", text) else ():
        if (place := token.meta.get("place")) and place[0] >= position:
            start, end = place
            if start > position:
                yield Span("text", position, start)
            if token.type == "code_inline":
                yield Span("code", start, end, token.content)
            elif token.type == "image":
                yield Span("image", start, end)
            else:
                label = text[start + 1 : text.rfind("](", start, end)] if text[start] == "[" else ""
                yield Span("link", start, end, label, str(token.attrs["href"]))
            position = end
    if position < len(text):
        yield Span("text", position, len(text))


def outside_code(markdown: str, change: Callable[[str], str]) -> str:
    """The text with `change` made to each stretch that is not code."""
    code: list[tuple[int, int]] = []
    for block in blocks(markdown):
        if block.kind == "code":
            code.append((block.start, block.end))
        elif "`" in block.text:
            code += [(block.body + s.start, block.body + s.end) for s in spans(block.text) if s.kind == "code"]
    parts, position = [], 0
    for start, end in code:
        parts += [change(markdown[position:start]), markdown[start:end]]
        position = end
    return "".join([*parts, change(markdown[position:])])


def plain_words(text: str, *, footnotes: bool = True) -> str:
    """A block's text as a reader sees it. A page's own footnote marks can be left out, but never from code."""
    if not _MAY_HOLD_MARKUP.search(text):
        return text
    parts = []
    for token in _inline_tokens(text):
        if token.type == "text":
            words = _UNCLOSED_STRESS.sub("", token.content)
            parts.append(words if footnotes else without_footnote_marks(words))
        elif token.type == "code_inline":
            parts.append(token.content)
        elif token.type.endswith("break"):
            parts.append("\n")
    return "".join(parts)


def plain_text(markdown: str, *, footnotes: bool = True) -> str:
    """The words as a reader sees them: links as their text, and no images, escapes, list marks or emphasis."""
    return "\n\n".join(
        block.text if block.kind == "code" else plain_words(block.text, footnotes=footnotes)
        for block in blocks(markdown)
    )


@remembered(bytes_a_char=3)
def without_links(markdown: str) -> str:
    """Still Markdown, with its code and tables, but with links as their text and no images or footnote marks."""
    parts, position = [], 0
    for block in blocks(markdown):
        if block.kind != "code" and "[" in block.text:
            for span in spans(block.text):
                start, end = block.body + span.start, block.body + span.end
                own = markdown[start:end]
                shown = {"code": own, "image": "", "link": span.label or span.target, "text": own}[span.kind]
                if span.kind != "code" and "`" not in shown:
                    shown = without_footnote_marks(re.sub(r"\\\[(\^?\d+)\\?\]", r"[\1]", shown))
                parts += [markdown[position:start], shown]
                position = end
    return "".join([*parts, markdown[position:]])


def escaped(text: str) -> str:
    """Plain text as Markdown that shows the same."""
    return re.sub(r"[*`\[\]\\<&]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", text)


def block_quote(markdown: str) -> str:
    return "\n".join(f"> {line}".rstrip() for line in markdown.strip().split("\n"))


def without_footnote_marks(words: str) -> str:
    """A page's own marks number its own references, and would pass for citations of ours."""
    return _FOOTNOTE.sub("", words)


def _content(
    markdown: str, lines: list[tuple[int, int]], before: Token, token: Token, after: list[Token]
) -> tuple[Literal["heading", "paragraph", "code", "head", "row"], int, str]:
    first, last = lines[0]
    if token.type in ("fence", "code_block"):
        return "code", first, token.content.removesuffix("\n")
    if token.type == "tr_open":
        # The line itself, because markdown-it drops the cells that the head has no column for.
        row = markdown[first:last].lstrip("> \t")
        return "head" if before.type == "thead_open" else "row", last - len(row), row.rstrip()
    body, text = last, ""
    for (start, end), words in zip(lines, map(str.strip, after[0].content.split("\n")), strict=False):
        at = max(start, markdown.rfind(words, start, end))
        if text:
            text += "\n".ljust(at - body - len(text)) + words
        else:
            body, text = at, words
    return "heading" if token.type == "heading_open" else "paragraph", body, text


def _stray_lines(markdown: str, lines: list[tuple[int, int]]) -> list[Block]:
    """What markdown-it passes over, such as text nested too deep, is still text."""
    return [
        Block("paragraph", start, end, start, markdown[start:end])
        for start, end in lines
        if re.search(r"[^\W\d_]", markdown[start:end])
    ]


def _inline_tokens(text: str) -> list[Token]:
    stop_if_cancelled()
    return _parser(inline=True).parseInline(text)[0].children or []


def _noting_its_place(rule: _InlineRule) -> _InlineRule:
    def run(state: StateInline, silent: bool) -> bool:
        start, count = state.pos, len(state.tokens)
        is_found = rule(state, silent)
        if own := next((token for token in state.tokens[count : count + 2] if token.type != "text"), None):
            own.meta["place"] = (start, state.pos)
        return is_found

    return run


def keep_stars_inside_words(parser: MarkdownIt) -> MarkdownIt:
    """CommonMark reads "120*60*75" as emphasis, which would change the figure."""

    def star(state: StateInline, silent: bool) -> bool:
        found = _STAR_INSIDE_A_WORD.match(state.src, state.pos)
        if found:
            state.pending += "" if silent else found[0]
            state.pos = found.end()
        return bool(found)

    parser.inline.ruler.before("emphasis", "star", star)
    return parser


@cache
def _parser(*, inline: bool) -> MarkdownIt:
    # Definitions such as "[1]: address" stay text, since a list of references is read as a whole.
    parser = MarkdownIt("commonmark", {"html": False}).enable("table").disable("reference")
    if not inline:
        return parser.disable(["inline", "text_join"])
    rules = {"backticks": rules_inline.backtick, "link": rules_inline.link}
    for name, rule in (rules | {"image": rules_inline.image, "autolink": rules_inline.autolink}).items():
        parser.inline.ruler.at(name, _noting_its_place(rule))
    # Nothing here is rendered, so an address is kept as it was written.
    vars(parser).update(normalizeLink=str, normalizeLinkText=str, validateLink=lambda _: True)
    return keep_stars_inside_words(parser)
