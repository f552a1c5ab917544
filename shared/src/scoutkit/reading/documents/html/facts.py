"""Collects what a page says about itself, outside its visible text."""

from collections.abc import Mapping

from scoutkit.reading.documents.html.tree import Tree

NOTED_TAGS = frozenset(["meta", "base", "time", "input", "frame", "iframe"])
_MAX_NOTES = 500
_MAX_FRAMES = 10
_MAX_NOTE_CHARS = 8000
_MIN_DATA_CHARS = 100
_MAX_DATA_CHARS = 4_000_000  # for the whole page; parsed JSON takes many times the memory of its text


class FactCollector:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._room = _MAX_DATA_CHARS

    def see(self, tag: str, attributes: Mapping[str, str]) -> None:
        tree = self._tree
        if tag == "meta":
            get = attributes.get
            name = get("property") or get("name") or get("itemprop") or get("http-equiv")
            if name and get("content") and len(tree.meta) < _MAX_NOTES:
                tree.meta.setdefault(name.lower().strip(), attributes["content"][:_MAX_NOTE_CHARS].strip())
        elif tag == "base":
            tree.base = tree.base or attributes.get("href", "")
        elif tag == "time" and "datetime" in attributes and len(tree.times) < _MAX_NOTES:
            tree.times.append((len(tree.blocks), attributes["datetime"]))
        elif tag in ("frame", "iframe") and "src" in attributes and len(tree.frames) < _MAX_FRAMES:
            if not {"0", "1"} & {attributes.get("width"), attributes.get("height")}:  # a tracker
                tree.frames.append(attributes["src"])
        elif tag == "input" and attributes.get("type", "").lower() == "password":
            tree.has_password_field = True

    def see_text(self, tag: str, attributes: Mapping[str, str], text: str) -> None:
        tree = self._tree
        if tag == "title":
            tree.title = tree.title or " ".join(text[:2000].split())
        elif "ld+json" in attributes.get("type", ""):
            self._keep(text, tree.linked_data)
        else:
            tree.has_scripts |= "json" not in attributes.get("type", "")
            if len(text) > _MIN_DATA_CHARS or "(" in text:
                self._keep(text, tree.scripts)

    def see_data(self, attributes: Mapping[str, str]) -> None:
        for value in attributes.values():
            if len(value) > _MIN_DATA_CHARS and value.startswith('{"'):
                self._keep(value, self._tree.scripts)

    def _keep(self, data: str, kept: list[str]) -> None:
        if len(data) <= self._room:
            self._room -= len(data)
            kept.append(data)
