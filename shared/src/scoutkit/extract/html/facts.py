"""Collects what a page says about itself, outside its visible text."""

from collections.abc import Mapping

from scoutkit.extract.html.outline import Outline

_NOTED_TAGS = frozenset(["meta", "base", "time", "input", "script"])
_MAX_NOTES = 500
_MIN_DATA_CHARS = 200


class FactCollector:
    def __init__(self, outline: Outline) -> None:
        self._outline = outline

    def see(self, tag: str, attributes: Mapping[str, str]) -> None:
        outline = self._outline
        if tag not in _NOTED_TAGS:
            if tag == "div" and len(attributes) > 1:
                self._see_data_attributes(attributes)
        elif tag == "meta":
            get = attributes.get
            name = get("property") or get("name") or get("itemprop") or get("http-equiv")
            if name and get("content") and len(outline.meta) < _MAX_NOTES:
                outline.meta.setdefault(name.lower().strip(), attributes["content"].strip())
        elif tag == "base":
            outline.base = outline.base or attributes.get("href", "")
        elif tag == "time" and "datetime" in attributes and len(outline.times) < _MAX_NOTES:
            outline.times.append((len(outline.blocks), attributes["datetime"]))
        elif tag == "input" and attributes.get("type", "").lower() == "password":
            outline.has_password_field = True

    def see_text(self, tag: str, attributes: Mapping[str, str], text: str) -> None:
        outline = self._outline
        if tag == "title":
            outline.title = outline.title or " ".join(text[:2000].split())
        elif "ld+json" in attributes.get("type", ""):
            outline.linked_data.append(text)
        else:
            outline.has_scripts |= "json" not in attributes.get("type", "")
            if len(text) > _MIN_DATA_CHARS:
                outline.scripts.append(text)

    def _see_data_attributes(self, attributes: Mapping[str, str]) -> None:
        for value in attributes.values():
            if len(value) > _MIN_DATA_CHARS and value.startswith('{"'):
                self._outline.scripts.append(value)
