"""The little that pictures and boxes must say for the text around them to make sense."""

from collections.abc import Mapping

from scoutkit.reading.documents.html.tree import CELL, CONTROL, FORM, LINK, Element

_TICKS = frozenset(["yes", "included", "supported", "available", "check", "checkmark", "check mark", "tick", "✓", "✔"])
_CROSSES = frozenset(["no", "not included", "not supported", "unsupported", "not available", "unavailable", "cross"])


def mark_in_cell(label: str, parent: Element) -> str:
    """A tick or a cross, for an icon with such a label. No other label is shown: a person would not see it."""
    if parent.flags & (CELL | LINK | CONTROL) != CELL:
        return ""
    label = label.strip().lower().removesuffix(" icon")
    return "✓" if label in _TICKS else "✗" if label in _CROSSES else ""


def task_box(attributes: Mapping[str, str], parent: Element) -> str:
    """The box of a task list. One that can be clicked belongs to a form or a menu."""
    if attributes.get("type") != "checkbox" or "disabled" not in attributes or parent.flags & (FORM | CONTROL):
        return ""
    return "[x] " if "checked" in attributes else "[ ] "
