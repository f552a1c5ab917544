"""Parses HTML in one streaming pass, so that time and memory are bounded whatever the markup."""

import re
import time
from collections.abc import Mapping
from copy import deepcopy

from lxml import etree  # type: ignore[import-untyped]

from scoutkit.concurrency import stop_if_cancelled
from scoutkit.reading.documents.html.class_names import is_special, name_flags
from scoutkit.reading.documents.html.facts import NOTED_TAGS, FactCollector
from scoutkit.reading.documents.html.figures import picture_address
from scoutkit.reading.documents.html.formulas import (
    DRAWING_CLASS,
    FORMULA_TAGS,
    SOURCE_ATTRIBUTES,
    FormulaBuilder,
    is_formula,
    picture_formula,
)
from scoutkit.reading.documents.html.hidden_until_loaded import HiddenParts
from scoutkit.reading.documents.html.icons import mark_in_cell, task_box
from scoutkit.reading.documents.html.masked_text import unmasked
from scoutkit.reading.documents.html.numbering import NUMBERED_TAGS, Numbering
from scoutkit.reading.documents.html.styles import sets_unreadable_font, style_flags
from scoutkit.reading.documents.html.tags import (
    BLOCK_TAGS,
    CAPTURED_TAGS,
    ROLE_FLAGS,
    ROLE_TAGS,
    TAG_FLAGS,
    TRANSPARENT_TAGS,
    UNSEEN_TAGS,
)
from scoutkit.reading.documents.html.text_flow import MAX_PAGE_CHARS, TextFlow
from scoutkit.reading.documents.html.tree import (
    ASIDE,
    CELL,
    FOLDED,
    FOOTER,
    HEADING_LEVELS,
    LINK,
    NOSCRIPT,
    NOTE,
    PANEL,
    PRE,
    SPACED,
    TAB,
    UNREADABLE,
    UNVOICED,
    Element,
    Tree,
)
from scoutkit.reading.documents.html.visibility import Visibility

MAX_DEPTH = 200  # deeper elements keep their text and lose their structure
MAX_OPEN_TAGS = 150_000
MAX_ELEMENTS = 300_000
MAX_BLOCKS = 120_000
MAX_PARSE_S = 4

_CHUNK_BYTES = 16_384
_MAX_NAME_CHARS = 300
_NAMING_ATTRIBUTES = ("id", "role", "itemprop", "data-testid", "rel")
_TELLING_ATTRIBUTES = frozenset([*_NAMING_ATTRIBUTES, "data-language", "data-lang", "aria-hidden", "style"])
# An element with none of these needs only its class and its link looked at.
_UNUSUAL_ATTRIBUTES = _TELLING_ATTRIBUTES | {
    "hidden",
    "popover",
    "aria-controls",
    "name",
    "data-cfemail",
    *SOURCE_ATTRIBUTES,
}
_UNUSUAL_TAGS = (
    NOTED_TAGS
    | CAPTURED_TAGS
    | UNSEEN_TAGS
    | TRANSPARENT_TAGS
    | NUMBERED_TAGS
    | FORMULA_TAGS
    | {"m:math", "mml:math", "html", "body", "dialog", "pre"}
) - {"li"}
_NOTED_WHEN_UNSEEN = NOTED_TAGS | {"script", "style", "h1", "main", "article"}
_MOUNT = re.compile(r"#(?:root|app|_+[a-z]+)(?![\w-])")
_MAX_ANCHORS = 20_000
_MAX_PICTURES = 1000
_CODE_CELL = re.compile(
    r"(?:blob|ln|line|source|src|diff)[-_]?(?:code|content|text)|code[-_]?(?:line|cell)|^(?:code|line)$"
)
_CODE_FURNITURE = re.compile(r"\b(?:linenos?|line-?numbers?(?:-rows)?|gutter|lnt?)(?![\w-])")


def parse_html(html: str) -> Tree:
    """Past a limit, the tree holds what came before it and is marked partial."""
    data = html.encode(errors="replace").replace(b"\0", b"") or b" "
    rules = Visibility()
    builder = _parse(data, Visibility())
    if not builder.tree.partial and builder.kept_hidden_text():
        rules = builder.visibility
        builder = _parse(data, deepcopy(rules))
    if not builder.tree.partial and (body := builder.hidden.body(builder.tree)):
        builder = _parse(data, rules, body)
        builder.tree.revealed = True
    builder.tree.mostly_hidden = builder.hidden.outweighs(builder.tree)
    # The parser and its target refer to each other, and would keep the page in memory until the next collection.
    tree = builder.tree
    vars(builder).clear()
    return tree


def _parse(data: bytes, visibility: Visibility, revealed: int = 0) -> "_Builder":
    builder = _Builder(visibility, revealed)
    parser = etree.HTMLParser(target=builder, encoding="utf-8", huge_tree=True, no_network=True)
    give_up_at = time.thread_time() + MAX_PARSE_S
    for at in range(0, len(data), _CHUNK_BYTES):
        if builder.is_full() or time.thread_time() > give_up_at:
            builder.tree.partial = True
            break
        stop_if_cancelled()
        parser.feed(data[at : at + _CHUNK_BYTES])
    parser.close()
    return builder


class _Builder:
    """An lxml parser target."""

    def __init__(self, visibility: Visibility, revealed: int) -> None:
        self.tree = Tree()
        self.hidden = HiddenParts(revealed)
        self._facts = FactCollector(self.tree)
        self._flow = TextFlow(self.tree.blocks)
        self.visibility = visibility
        self._styled_late = 0  # how many blocks came before the last rule that hides something
        self._numbering = Numbering()
        self._current = self._root = Element("html", None)
        self._open: list[Element] = []
        self._harmless_classes = {""}
        self._elements = 0
        self._unseen_depth = 0
        self._styled_flags = 0  # of the element being opened
        self._formula: FormulaBuilder | None = None
        self._capture: tuple[int, str, Mapping[str, str]] | None = None
        self._captured: list[str] = []

    def is_full(self) -> bool:
        return (
            self._elements > MAX_ELEMENTS
            or len(self.tree.blocks) > MAX_BLOCKS
            or self._flow.chars > MAX_PAGE_CHARS
            or len(self._open) + self._unseen_depth > MAX_OPEN_TAGS
        )

    def kept_hidden_text(self) -> bool:
        """Whether a <style> hides or changes text that came before it."""
        seen = set()
        for block in self.tree.blocks[: self._styled_late]:
            for _, innermost in block.runs:
                for element in innermost.lineage():
                    if element in seen or element.flags & FOLDED:
                        break
                    if self.visibility.missed(element):
                        return True
                    seen.add(element)
        return False

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        """The common case is written out here, as this runs for every tag of every page."""
        if self._formula:
            self._formula.start(tag, attributes)
            return
        if self._unseen_depth and tag not in _NOTED_WHEN_UNSEEN:
            self._unseen_depth += 1
            return
        parent = self._current
        classes = attributes.get("class", "") if attributes else ""
        if (
            self._unseen_depth
            or tag in _UNUSUAL_TAGS
            or (attributes and not _UNUSUAL_ATTRIBUTES.isdisjoint(attributes))
            or (classes not in self._harmless_classes and not self._is_harmless(classes))
            or parent.flags & PRE
            or parent.heading
            or len(self._open) >= MAX_DEPTH
        ):
            self._start_any(tag, attributes)
            return
        self._open.append(parent)
        if self._flow.runs and tag in BLOCK_TAGS:
            self._flow.boundary(parent, tag)
        self._elements += 1
        flags, href = parent.flags | TAG_FLAGS.get(tag, 0), parent.href
        if tag == "a" and "href" in attributes:
            flags, href = flags | LINK, attributes["href"]
        element = self._current = Element(tag, parent, classes, flags, href, HEADING_LEVELS.get(tag, 0))
        element.first = len(self.tree.blocks)
        if tag == "li":
            self._numbering.assign(element, parent, attributes)

    def _start_any(self, tag: str, attributes: Mapping[str, str]) -> None:
        # A refresh in <noscript> leads to a plea for JavaScript more often than to content.
        if tag in NOTED_TAGS and not (tag == "meta" and self._current.flags & NOSCRIPT):
            self._facts.see(tag, attributes)
        if self._unseen_depth or tag in CAPTURED_TAGS or self._is_unseen(tag, attributes):
            self._start_unseen(tag, attributes)
            return
        parent = self._current
        if is_formula(tag, attributes):
            self._formula = FormulaBuilder(tag, attributes)
            return
        if "data-cfemail" in attributes and (address := unmasked(attributes["data-cfemail"])):
            self._flow.add(address, parent)
            self._unseen_depth = 1
            return
        self._open.append(parent)
        if tag in TRANSPARENT_TAGS:
            self._start_void(tag, attributes)
            return
        if self._flow.runs and tag in BLOCK_TAGS:
            self._flow.boundary(parent, tag)
        if len(self._open) > MAX_DEPTH:
            self.tree.flattened = True
            return
        self._elements += 1
        if tag == "div" and attributes and "role" in attributes:
            tag = ROLE_TAGS.get(attributes["role"], tag)
        element = self._current = Element(
            tag, parent, "", parent.flags | TAG_FLAGS.get(tag, 0), parent.href, HEADING_LEVELS.get(tag, parent.heading)
        )
        element.first = len(self.tree.blocks)
        if tag in NUMBERED_TAGS:
            self._numbering.assign(element, parent, attributes)
        if attributes:
            self._describe(element, attributes)
        if parent.flags & PRE:
            self._flow.start_code_line(element)

    def end(self, tag: str) -> None:
        if self._formula:
            if self._formula.end():
                formula, self._formula = self._formula, None
                is_drawing = formula.root.tag != "container" and DRAWING_CLASS.search(
                    formula.root.attributes.get("class", "")
                )
                self._flow.add_formula(formula.source(), self._current, "drawing" if is_drawing else "")
        elif self._unseen_depth:
            if self._capture and self._capture[0] == self._unseen_depth:
                self._end_capture(*self._capture[1:])
            self._unseen_depth -= 1
            if not self._unseen_depth:
                self.hidden.close()
        elif self._open:
            element, self._current = self._current, self._open.pop()
            if self._flow.runs and tag in BLOCK_TAGS:
                self._flow.boundary(self._current, tag)
            element.last = len(self.tree.blocks)
            if element.first == element.last and (tag == "app-root" or (tag == "div" and _MOUNT.search(element.names))):
                self.tree.has_empty_mount = True

    def data(self, text: str) -> None:
        if self._formula:
            self._formula.data(text)
        elif self._capture:
            self._captured.append(text)
        elif self._unseen_depth:
            self.hidden.see_text(text)
            if self._current.flags & CELL:
                self._add_mark(text)
        elif (
            self._flow.runs or not text.isspace() or self._current.flags & (PRE | SPACED)
        ) and not self._current.flags & UNREADABLE:
            self._flow.add(text, self._current)

    def close(self) -> None:
        if self._flow.runs:
            self._flow.boundary(self._root, "html")
        for element in self._current.lineage():
            element.last = len(self.tree.blocks)

    def _is_harmless(self, classes: str) -> bool:
        if len(classes) > _MAX_NAME_CHARS or is_special(classes) or self.visibility.may_hide(classes):
            return False
        self._harmless_classes.add(classes)
        return True

    def _is_unseen(self, tag: str, attributes: Mapping[str, str]) -> bool:
        self._styled_flags = 0
        if tag in UNSEEN_TAGS:
            return "shadowrootmode" not in attributes
        if not attributes or tag in TRANSPARENT_TAGS or tag in ("html", "body"):
            return tag == "dialog"
        classes = attributes.get("class", "")
        is_hidden, self._styled_flags = self.visibility.look(tag, attributes, self._current)
        if is_hidden:
            if self.visibility.is_folded(attributes):
                self._styled_flags |= FOLDED
                return False
            if self.hidden.open(attributes):
                return True
            self.visibility.reveal(attributes)
        is_by_code = self._current.flags & PRE or self._current.heading or tag == "td"
        if is_by_code and (tag == "button" or (tag != "code" and _CODE_FURNITURE.search(classes))):
            return True
        if "headerlink" in classes:
            self.tree.has_permalinks = True
            return True
        return tag == "dialog" and "open" not in attributes

    def _start_unseen(self, tag: str, attributes: Mapping[str, str]) -> None:
        self._unseen_depth += 1
        if self._unseen_depth == 1:
            self._facts.see_data(attributes)
            if tag == "svg":
                self._add_mark(attributes.get("aria-label", ""))
        if tag in ("h1", "main", "article"):
            self.hidden.see_landmark(tag)
        if not self._capture and (tag in ("script", "style") or (tag in CAPTURED_TAGS and self._unseen_depth == 1)):
            self._capture = (self._unseen_depth, tag, attributes)

    def _end_capture(self, tag: str, attributes: Mapping[str, str]) -> None:
        text, self._capture = "".join(self._captured), None
        self._captured.clear()
        if attributes.get("type", "").startswith("math/"):
            if self._unseen_depth == 1:
                self._flow.add_formula(text, self._current, "source")
        elif tag != "style":
            self._facts.see_text(tag, attributes, text)
        elif attributes.get("media", "all") in ("all", "screen") and not self._current.flags & NOSCRIPT:
            if self.visibility.sheets.learn(text):
                self._styled_late = len(self.tree.blocks)
            self._harmless_classes = {""}

    def _start_void(self, tag: str, attributes: Mapping[str, str]) -> None:
        if tag == "br":
            self._flow.line_break(self._current)
        elif tag == "img":
            self._see_picture(attributes)
        elif tag == "input" and not self._flow.runs and (box := task_box(attributes, self._current)):
            self._flow.add(box, self._current)

    def _see_picture(self, attributes: Mapping[str, str]) -> None:
        parent, alt = self._current, attributes.get("alt", "")
        if "emoji" in attributes.get("class", ""):
            self._flow.add(alt[:40], parent)
        elif formula := picture_formula(attributes, parent):
            self._flow.add_formula(formula, parent, "picture")
        else:
            self._flow.saw_image = True
            self._add_mark(alt)
            if len(self.tree.pictures) < _MAX_PICTURES and (address := picture_address(attributes)):
                self.tree.pictures.append((len(self.tree.blocks), address, parent))

    def _add_mark(self, label: str) -> None:
        if not self._flow.runs and (mark := mark_in_cell(label, self._current)):
            self._flow.add(f"{mark} ", self._current)

    def _describe(self, element: Element, attributes: Mapping[str, str]) -> None:
        get = attributes.get
        names = get("class", "")[:_MAX_NAME_CHARS]
        if element.tag == "a" and "href" in attributes:
            element.flags |= LINK
            element.href = attributes["href"]
        elif element.tag == "pre" and len(attributes.get("lang", "")) > 2 and "-" not in attributes["lang"]:
            names = f"{names} language-{attributes['lang'][:30]}"  # shorter ones name human languages
        if not _TELLING_ATTRIBUTES.isdisjoint(attributes):
            for name in _NAMING_ATTRIBUTES:
                if name in attributes:
                    names = f"{names} #{attributes[name][:_MAX_NAME_CHARS]}"
            self._facts.see_data(attributes)
            if language := get("data-language") or get("data-lang"):
                names = f"{names} language-{language[:30]}"
            element.flags |= ROLE_FLAGS.get(get("role", ""), 0) | (UNVOICED if get("aria-hidden") == "true" else 0)
            if "style" in attributes and (is_unreadable := sets_unreadable_font(attributes["style"])) is not None:
                element.flags = element.flags | UNREADABLE if is_unreadable else element.flags & ~UNREADABLE
            element.flags |= style_flags(get("style", "").lower()) if "style" in attributes else 0
        element.names = names
        anchor = get("id") or (get("name") if element.tag == "a" else "")
        if anchor and len(self.tree.anchors) < _MAX_ANCHORS:
            self.tree.anchors.setdefault(anchor[:_MAX_NAME_CHARS], len(self.tree.blocks))
        self._apply_names(element, attributes)

    def _apply_names(self, element: Element, attributes: Mapping[str, str]) -> None:
        own = name_flags(element.names) if element.tag not in ("html", "body") else 0
        element.flags |= own | self._styled_flags
        if own & NOTE and element.tag in ("aside", "footer") and element.parent:
            element.flags &= ~(ASIDE | FOOTER) | element.parent.flags
        if own & TAB and (attributes.get("role") == "tab" or element.tag == "label"):
            element.controls = f"#{attributes.get('aria-controls', '')}"
            self.tree.tabs.add(element)
        if own & PANEL:
            self.tree.panels.append(element)
        if element.tag == "td" and _CODE_CELL.search(attributes.get("class", "")):
            element.flags |= SPACED
