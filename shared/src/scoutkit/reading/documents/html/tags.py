"""What each tag and role means to the parser."""

from scoutkit.reading.documents.html import tree as o

BLOCK_TAGS = frozenset({
    "address", "article", "aside", "blockquote", "body", "caption", "center", "dd", "details", "dialog", "dir",
    "div", "dl", "dt", "fieldset", "figcaption", "figure", "footer", "form", "h1", "h2", "h3", "h4", "h5", "h6",
    "header", "hgroup", "hr", "html", "legend", "li", "main", "menu", "nav", "noscript", "ol", "p", "pre",
    "section", "summary", "table", "tbody", "td", "tfoot", "th", "thead", "tr", "ul", "xmp",
})  # fmt: skip
# Their text is never shown as part of the page.
UNSEEN_TAGS = frozenset({
    "audio", "canvas", "datalist", "iframe", "noembed", "rp", "rt", "select", "svg", "template", "textarea", "video",
})  # fmt: skip
# Their text is collected for another use.
CAPTURED_TAGS = frozenset(["script", "style", "title"])
# libxml2 leaves some of these open around what follows, so their attributes must not apply to their "children".
TRANSPARENT_TAGS = frozenset(["base", "br", "embed", "head", "img", "input", "link", "meta", "source", "track", "wbr"])

TAG_FLAGS = {
    "b": o.BOLD,
    "strong": o.BOLD,
    "i": o.ITALIC,
    "em": o.ITALIC,
    "code": o.CODE,
    "kbd": o.CODE,
    "samp": o.CODE,
    "tt": o.CODE,
    "del": o.STRUCK,
    "s": o.STRUCK,
    "strike": o.STRUCK,
    "sup": o.SUP,
    "sub": o.SUB,
    "pre": o.PRE,
    "xmp": o.PRE,
    "button": o.CONTROL,
    "label": o.CONTROL,
    "nav": o.NAV,
    "menu": o.NAV,
    "header": o.HEADER,
    "footer": o.FOOTER,
    "aside": o.ASIDE,
    "main": o.MAIN,
    "article": o.ARTICLE,
    "form": o.FORM,
    "dialog": o.DIALOG,
    "li": o.ITEM,
    "td": o.CELL,
    "th": o.CELL,
    "blockquote": o.QUOTE,
    "figure": o.FIGURE | o.PICTURED,
    "noscript": o.NOSCRIPT,
}
# Tables made of <div>s are read like real ones.
ROLE_TAGS = {
    "table": "table",
    "grid": "table",
    "row": "tr",
    "cell": "td",
    "gridcell": "td",
    "columnheader": "th",
    "rowheader": "th",
}
ROLE_FLAGS = {
    "button": o.CONTROL,
    "tab": o.CONTROL,
    "navigation": o.NAV,
    "menu": o.NAV,
    "menubar": o.NAV,
    "banner": o.HEADER,
    "contentinfo": o.FOOTER,
    "complementary": o.ASIDE,
    "main": o.MAIN,
    "article": o.ARTICLE,
    "search": o.FORM,
    "dialog": o.DIALOG,
    "alertdialog": o.DIALOG,
}
