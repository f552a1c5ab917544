"""The rules of a page's own <style> elements that hide text or change its meaning."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from scoutkit.reading.documents.html.styles import (
    hiding_means,
    sets_unreadable_font,
    showing_means,
    style_flags,
    without_comments,
)
from scoutkit.reading.documents.html.tree import Element

# It starts at the colon and looks back, which scans a large sheet several times faster.
_TELLING = re.compile(
    r":(?:(?<=display:)|(?<=display :)|(?<=visibility:)|(?<=opacity:)|(?<=clip:)|(?<=clip-path:)"
    r"|\s*(?:-\d{3}|pre|line-through|translate[^;}]{0,30}-\d{3}|scale[xy]?\(0\))|(?<=decoration:)[^;}]{0,30}line-through"
    r"|(?<=vertical-align:)(?!\s*(?:middle|bottom|top))|(?<=[{; ]top:)\s*-?0?\.\d+em"
    r"|(?:(?<=font:)|(?<=font-size:)|(?<=height:))\s*0(?![.\d])"
    r"|(?<=[{; ]color:)\s*(?:transparent|#\w{6}00|#\w{3}0\b|\w+\([^)]{0,30}[,/]\s*0\)))"
)
_COMPOUND = re.compile(r"([a-z][a-z0-9]*)?((?:[.#][\w-]+)*)")
_NAME = re.compile(r"[.#][\w-]+")
_MAX_SHEET_CHARS = 1_000_000
_MAX_SELECTOR_CHARS = 1000
_MAX_RULES_A_NAME = 20


@dataclass(frozen=True)
class Rule:
    selector: str
    hides_by: str  # the property that another rule would set to show the element again
    flags: int
    text_only: bool  # it shrinks the font, which a wrapper may do while the elements in it set their own


class StyleSheets:
    """An element counts as hidden if a plain rule hides it and no other rule ever shows it."""

    def __init__(self) -> None:
        self.rules: dict[str, list[Rule]] = {}  # by one name of the element that they select
        self._shown: dict[tuple[str, str], set[str]] = defaultdict(set)  # selectors, by property and name

    def learn(self, sheet: str) -> bool:
        """Take in a <style>, and say whether it has a rule that matters."""
        matters = False
        for selectors, style, is_conditional in _telling_rules(without_comments(sheet[:_MAX_SHEET_CHARS])):
            is_tiny = bool(sets_unreadable_font(style))
            hides_by, flags, shows_by = hiding_means(style), style_flags(style), showing_means(style)
            for selector in map(str.strip, selectors.split(",")):
                names = _NAME.findall(selector.rpartition(" ")[2])
                for means in shows_by:
                    for name in names:
                        self._shown[means, name].add("@" if is_conditional else selector)
                if (
                    names
                    and (hides_by or flags or is_tiny)
                    and not is_conditional
                    and not re.search(r"[:\[+~*\\]", selector)
                ):
                    for name in names:  # Of two rules with one selector, the later wins.
                        self._shown[hides_by, name].discard(selector)
                    if len(known := self.rules.setdefault(names[0], [])) < _MAX_RULES_A_NAME:
                        known.append(Rule(selector, hides_by, flags, is_tiny))
                        matters = True
        return matters

    def forget(self, names: set[str]) -> None:
        for name in names:
            self.rules.pop(name, None)

    def look(self, tag: str, names: set[str], parent: Element | None) -> tuple[bool, int]:
        """Whether an element is hidden, and the flags that its style gives it."""
        is_hidden, flags = False, 0
        for name in self.rules.keys() & names:
            for rule in self.rules[name]:
                if _selects(rule.selector, tag, names, parent):
                    flags |= rule.flags
                    is_hidden |= rule.text_only and tag in ("p", "span")
                    is_hidden |= bool(rule.hides_by) and not any(
                        self._shown.get((rule.hides_by, each)) for each in names
                    )
        return is_hidden, flags


def selector_names(names: str) -> set[str]:
    """An element's `names` as a selector spells them."""
    classes, *ids = names.split(" #")
    return {f".{name}" for name in classes.split()} | {f"#{name}" for name in ids}


def _telling_rules(sheet: str) -> Iterator[tuple[str, str, bool]]:
    """Selectors, declarations, and whether the rule stands inside a condition such as @media."""
    depth = scanned = 0
    for declaration in _TELLING.finditer(sheet.lower() if sheet.isascii() else sheet):
        at = declaration.start()
        depth += sheet.count("{", scanned, at) - sheet.count("}", scanned, at)
        opening, scanned = sheet.rfind("{", scanned, at), at
        if opening >= 0:
            before = sheet[max(0, opening - _MAX_SELECTOR_CHARS) : opening]
            selectors = before[max(before.rfind("}"), before.rfind("{"), before.rfind(";")) + 1 :]
            yield selectors, sheet[opening + 1 : at + _MAX_SELECTOR_CHARS].partition("}")[0].lower(), depth != 1


def _selects(selector: str, tag: str, names: set[str], parent: Element | None) -> bool:
    *outer, own = selector.replace(">", " > ").split()
    if not _fits(own, tag, names):
        return False
    ancestors = parent.lineage() if parent else iter(())
    is_child = False
    for compound in reversed(outer):
        if compound != ">":
            candidates = [each for each in [next(ancestors, None)] if each] if is_child else ancestors
            if not any(_fits(compound, each.tag, selector_names(each.names)) for each in candidates):
                return False
        is_child = compound == ">"
    return True


def _fits(compound: str, tag: str, names: set[str]) -> bool:
    parts = _COMPOUND.fullmatch(compound)
    return parts is not None and parts[1] in (None, tag) and names.issuperset(_NAME.findall(parts[2]))
