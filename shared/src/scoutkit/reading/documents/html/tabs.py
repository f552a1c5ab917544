"""Puts each tab's label above its panel. In the markup all the labels come first."""

from collections.abc import Iterator

from scoutkit.reading.documents.html.tree import BOLD, TAB, Additions, Block, Element, Tree

_MAX_TABS = 2000


def label_tabs(tree: Tree, kept: set[Block], headings: Additions) -> None:
    """If one panel is content, so are its fellows."""
    if not tree.panels or len(tree.panels) + len(tree.tabs) > _MAX_TABS:
        return
    for panels in _sets_of_panels(tree):
        labels, strips = _labels_before(tree, panels)
        bodies = [tree.blocks[panel.first : panel.last] for panel in panels]
        if len(labels) != len(panels) or not any(kept.intersection(body) for body in bodies):
            continue
        kept.difference_update(strips)
        for panel, body in zip(panels, bodies, strict=True):
            kept.update(body if kept.isdisjoint(body) else [])
            if first := next((block for block in body if block in kept), None):
                label = _label_of(panel, labels, panels)
                element = Element("p", panel, flags=panel.flags | BOLD)
                headings.setdefault(first, []).append(Block(element, [(label, element)], label))


def _sets_of_panels(tree: Tree) -> Iterator[list[Element]]:
    """Panels that follow one another with no text between them."""
    by_end: dict[tuple[int, int], list[Element]] = {}
    sets = []
    for panel in tree.panels:
        depth = sum(1 for _ in panel.lineage())
        fellows = by_end.pop((depth, panel.first), [])
        if not fellows:
            sets.append(fellows)
        fellows.append(panel)
        by_end[depth, panel.last] = fellows
    return iter(sets)


def _labels_before(tree: Tree, panels: list[Element]) -> tuple[dict[Element, str], list[Block]]:
    """The text of each label, and the blocks that hold them."""
    end = start = panels[0].first
    while (
        start
        and end - start < len(panels)
        and all(element.flags & TAB or text.isspace() for text, element in tree.blocks[start - 1].runs)
    ):
        start -= 1
    labels: dict[Element, str] = {}
    for block in tree.blocks[start:end]:
        for text, element in block.runs:
            if label := next(
                (each for each in element.lineage() if each in tree.tabs or each.tag in ("a", "label", "button", "li")),
                None,
            ):
                labels[label] = labels.get(label, "") + text
    return {label: " ".join(text.split()) for label, text in labels.items() if text.strip()}, tree.blocks[start:end]


def _label_of(panel: Element, labels: dict[Element, str], panels: list[Element]) -> str:
    """By the panel's id where a label names it, and otherwise by order."""
    ids = {f"#{name}" for name in panel.names.split(" #")[1:]}
    named = (text for label, text in labels.items() if label.href in ids or label.controls in ids)
    return next(named, list(labels.values())[panels.index(panel)])
