"""Formulas as TeX, from MathML and from what KaTeX and MathJax draw."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import islice

from scoutkit.reading.documents.html.tree import Element

FORMULA_TAGS = frozenset(["math", "mjx-container"])
SOURCE_ATTRIBUTES = ("data-latex", "data-tex", "data-formula", "alttext")
# MathJax 2 draws a formula beside the script that holds its source.
DRAWING_CLASS = re.compile(r"(?<!\S)MathJax(?:_(?:Preview|Display|CHTML|SVG|SVG_Display))?(?!\S)|MJXc-display")

_MAX_DEPTH = 100
_MAX_NODES = 20_000
_NAMES_A_FORMULA = re.compile(r"(?<![a-z])(?:math|latex|equation|formula|tex)(?![a-z])|mathjax|codecogs", re.IGNORECASE)
_LOOKS_LIKE_TEX = re.compile(r"(?<![:\w]:)\\[a-zA-Z]{2,}[{ _^(]|[_^]\{")
_GLYPH = re.compile(r"mjx-c([0-9A-F]{2,5})\b")
_SCRIPTS = {"msup": "^", "mover": "^", "msub": "_", "munder": "_", "msubsup": "_^", "munderover": "_^"}
_ACCENTS = {
    "^": "hat",
    "ˆ": "hat",
    "¯": "bar",
    "‾": "bar",
    "―": "bar",
    "~": "tilde",
    "˜": "tilde",
    "→": "vec",
    "˙": "dot",
}
_SILENT = frozenset(["annotation", "annotation-xml", "mphantom", "defs", "title", "surd"])


@dataclass(slots=True)
class Node:
    tag: str
    attributes: Mapping[str, str]
    children: list["Node | str"] = field(default_factory=list)

    @property
    def parts(self) -> list["Node"]:
        return [child for child in self.children if isinstance(child, Node)]

    def walk(self) -> Iterator["Node"]:
        yield self
        for part in self.parts:
            yield from part.walk()

    def has_class(self, name: str) -> bool:
        return name in self.attributes.get("class", "").split()


class FormulaBuilder:
    """Collects the markup of one formula from the parser's stream."""

    def __init__(self, tag: str, attributes: Mapping[str, str]) -> None:
        self.root = _node(tag, attributes)
        self._open = [self.root]
        self._nodes = 0

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        self._nodes += 1
        node = self._open[-1]
        if len(self._open) < _MAX_DEPTH and self._nodes < _MAX_NODES:
            node.children.append(node := _node(tag, attributes))
        self._open.append(node)

    def data(self, text: str) -> None:
        self._open[-1].children.append(text)

    def end(self) -> bool:
        """Whether that closed the formula."""
        self._open.pop()
        return not self._open

    def source(self) -> str:
        """The author's own TeX where the page still has it."""
        nodes = list(self.root.walk())
        for node in nodes:
            if written := next(filter(None, map(node.attributes.get, SOURCE_ATTRIBUTES)), ""):
                return written
            if node.tag == "annotation" and "tex" in node.attributes.get("encoding", "").lower():
                return _inside(node)
        # Where there is both a drawing and MathML for screen readers, the MathML comes last.
        return _tex(next((node for node in reversed(nodes) if node.tag == "math"), self.root))


def is_formula(tag: str, attributes: Mapping[str, str]) -> bool:
    if tag.rpartition(":")[2] in FORMULA_TAGS:
        return True
    classes = attributes.get("class", "")
    has_source = any(attributes.get(name) for name in SOURCE_ATTRIBUTES)
    return (
        (has_source and tag in ("span", "div", "section"))
        or "katex" in classes.split()
        or bool(DRAWING_CLASS.search(classes))
    )


def picture_formula(attributes: Mapping[str, str], parent: Element) -> str:
    """The source of the formula that an <img> shows, or nothing."""
    if written := next(filter(None, map(attributes.get, SOURCE_ATTRIBUTES)), ""):
        return written
    if not (alt := attributes.get("alt", "")):
        return ""
    names = " ".join([attributes.get("class", ""), *(each.names for each in islice(parent.lineage(), 2))])
    is_short_or_symbolic = len(alt) < 4 or re.search(r"[=+^\\]", alt)
    is_drawn_by_a_service = is_short_or_symbolic and _NAMES_A_FORMULA.search(attributes.get("src", "")[:200])
    return alt if _NAMES_A_FORMULA.search(names) or _LOOKS_LIKE_TEX.search(alt) or is_drawn_by_a_service else ""


def _node(tag: str, attributes: Mapping[str, str]) -> Node:
    """MathJax's drawings keep MathML's names, in a tag or in an attribute."""
    name = attributes.get("data-mml-node") or tag.rpartition(":")[2].removeprefix("mjx-")
    return Node(name, dict(attributes))


def _inside(node: Node) -> str:
    pieces = [_tex(child) if isinstance(child, Node) else child for child in node.children]
    text = ""
    for piece in filter(str.strip, pieces):
        # Without a space, x^2 and then 3 would read as x^23.
        is_ambiguous = piece.lstrip()[0].isalnum() and re.search(r"(?:[_^]\w|\\[a-zA-Z]+)$", text[-20:])
        text += f" {piece}" if is_ambiguous else piece
    return text if node.tag == "mtext" else text.strip()


def _tex(node: Node) -> str:
    if node.tag in _SILENT:
        return ""
    code = node.attributes.get("data-c") or (
        found[1] if (found := _GLYPH.search(node.attributes.get("class", ""))) else ""
    )
    if re.fullmatch("[0-9A-Fa-f]{2,5}", code) and not node.children:
        return unicodedata.normalize("NFKC", chr(int(code, 16)))
    return _from_mathml(node) or _from_katex(node) or _inside(node)


def _from_mathml(node: Node) -> str:
    if node.tag not in (*_SCRIPTS, "mfrac", "msqrt", "mroot", "mfenced", "mtable", "mtr", "mmultiscripts"):
        return ""
    if node.tag == "msqrt":
        return rf"\sqrt{{{_inside(node).strip('√')}}}"
    parts = [_tex(part) for part in _operands(node)]
    get = node.attributes.get
    match node.tag, parts:
        case "mfrac", [above, below, *_]:
            return rf"\{'binom' if get('linethickness') in ('0', '0pt', '0px') else 'frac'}{{{above}}}{{{below}}}"
        case "mroot", [base, degree, *_]:
            return rf"\sqrt[{degree}]{{{base}}}"
        case "mover", [base, accent] if accent in _ACCENTS:
            return rf"\{_ACCENTS[accent]}{{{base}}}"
        case "mfenced", _:
            return get("open", "(") + get("separators", ",")[:1].join(parts) + get("close", ")")
        case "mtable", _:
            return r"\begin{matrix}" + r" \\ ".join(parts) + r"\end{matrix}"
        case "mtr", _:
            return " & ".join(parts)
        case "mmultiscripts", [base, *scripts]:
            at = next((at for at, part in enumerate(node.parts[1:]) if part.tag == "mprescripts"), len(scripts))
            before = _scripts("_^", scripts[at + 1 :])
            return ("{}" + before if before else "") + base + _scripts("_^", scripts[:at])
        case tag, [base, *scripts] if tag in _SCRIPTS:
            is_term = base.isalnum() or len(base) == 1 or base.endswith((")", "]", "|"))
            return (base if is_term else f"{{{base}}}") + _scripts(_SCRIPTS[tag], scripts)
    return ""


def _operands(node: Node) -> list[Node]:
    """MathJax's HTML wraps the two halves of a fraction, and puts the upper of two scripts first."""
    parts = node.parts
    if node.tag == "mfrac" and len(parts) == 1:
        above = next((each for each in node.walk() if each.tag == "num"), node)
        inner = {id(each) for each in above.walk()}
        return (
            [above, *(each for each in node.walk() if each.tag == "den" and id(each) not in inner)]
            if above is not node
            else parts
        )
    if node.tag == "msubsup" and len(parts) == 2 and parts[1].tag == "script":
        return [parts[0], *(each for each in reversed(parts[1].parts) if each.tag != "spacer")]
    return parts


def _from_katex(node: Node) -> str:
    """KaTeX stacks the parts of a fraction, or a pair of scripts, from the bottom up."""
    if not any(map(node.has_class, ("mfrac", "msupsub", "sqrt", "op-limits"))):
        return ""
    stack = next((each for each in node.walk() if each.has_class("vlist")), None)
    rows = [text for row in (stack.parts if stack else []) if (text := _tex(row).strip("\u200b"))]
    if node.has_class("sqrt"):
        return rf"\sqrt{{{''.join(rows)}}}" if rows else ""
    if node.has_class("mfrac"):
        return rf"\frac{{{rows[1]}}}{{{rows[0]}}}" if len(rows) == 2 else ""
    if node.has_class("op-limits"):
        return rows[1] + _scripts("_^", [rows[0], *rows[2:]]) if len(rows) > 1 else ""
    hangs_low = any(each.has_class("vlist-t2") for each in node.parts)
    return _scripts("_^" if hangs_low or len(rows) > 1 else "^", rows)


def _scripts(marks: str, scripts: list[str]) -> str:
    pairs = zip(marks, scripts, strict=False)
    return "".join(mark + (text if len(text) == 1 else f"{{{text}}}") for mark, text in pairs if text)
