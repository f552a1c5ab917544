"""Formulas in LaTeX, kept whole through Markdown and set as MathML or as Word's equations."""

import re

from lxml import etree  # type: ignore[import-untyped]
from markdown_it.rules_inline import StateInline

# A dollar sign with a space inside or a digit after it belongs to a price.
_FORMULA = re.compile(r"\$\$(.+?)\$\$|\\\((.+?)\\\)|\\\[(\s.+?)\\\]|\$(?!\s)([^$\n\ue000]+?)(?<!\s)\$(?!\w)", re.DOTALL)
_LAYOUT = frozenset(
    ["display", "mathvariant", "stretchy", "fence", "form", "accent", "width", "columnalign", "linethickness"]
)
_MATHML = "{http://www.w3.org/1998/Math/MathML}m"


def formula_rule(state: StateInline, silent: bool) -> bool:
    found = _FORMULA.match(state.src, state.pos)
    if found:
        if not silent:
            token = state.push("formula", "", 0)
            token.content, token.markup = "".join(filter(None, found.groups())).strip(), found[0]
        state.pos = found.end()
    return bool(found)


def as_mathml(latex: str) -> str:
    """Or "" for a formula that does not convert cleanly, which is then shown as it was written."""
    from latex2mathml.converter import convert

    try:
        root = etree.fromstring(convert(latex), etree.XMLParser(resolve_entities=False))
    except Exception:  # The converter has an error of its own for each kind of fault.
        return ""
    for element in root.iter():
        if not str(element.tag).startswith(_MATHML) or "\\" in (element.text or ""):
            return ""
        for name in set(element.attrib) - _LAYOUT:
            del element.attrib[name]
    return str(etree.tostring(root, encoding="unicode"))
