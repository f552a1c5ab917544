"""Class names and roles that many sites use in one sense."""

import re

from scoutkit.reading.documents.html import tree as o

_FLAGS = {
    r"line-through|strike(?:d|-?through|-?out)?": o.STRUCK,
    r"whitespace-pre": o.SPACED | o.UNWRAPPED,
    r"whitespace-pre-(?:wrap|line)": o.SPACED,
    r"(?:foot|end|side)notes?(?:-list)?|#doc-(?:footnote|endnotes?)": o.NOTE,
    r"sig|signature": o.UNSPACED,
    r"figure|wp-caption|mediaobject": o.PICTURED,
    r"#tab|tabbed-labels|nav-tabs|tab-label": o.TAB,
    r"#tabpanel|tab-pane|tabbed-block": o.PANEL,
}
_MEANINGFUL = re.compile(r"(?<!\S)(?:" + "|".join(f"({names})" for names in _FLAGS) + r")(?!\S)")
_BY_GROUP = [0, *_FLAGS.values()]
# Elements that need the parser's closer look, besides those.
_SPECIAL = re.compile(r"katex|MathJax|MJX|headerlink")


def name_flags(names: str) -> int:
    flags = 0
    for found in _MEANINGFUL.finditer(names):
        flags |= _BY_GROUP[found.lastindex or 0]
    return flags


def is_special(classes: str) -> bool:
    return bool(_MEANINGFUL.search(classes) or _SPECIAL.search(classes))
