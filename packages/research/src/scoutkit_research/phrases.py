"""What code adds to a report, in the report's language. The phrases stand in `phrases.toml`."""

import re
import tomllib
from functools import cache
from pathlib import Path

from scoutkit.text.language import language_of

_SCRIPTS = {"CJK": "zh", "CYRILLIC": "ru"}


class Phrases:
    """A language without phrases of its own gets the English ones."""

    def __init__(self, language: str = "en") -> None:
        self.language = language if language in _tables() else "en"

    def __call__(self, key: str, **values: object) -> str:
        return _tables()[self.language][key].format(**values)


def phrases_for(text: str, named: str = "") -> Phrases:
    """For the language that the user named, or else the one that `text` is in."""
    tables = _tables()
    asked = set(re.findall(r"\w+", named.lower()))
    if found := next((code for code, table in tables.items() if asked & {code, *table["names"].split()}), ""):
        return Phrases(found)
    script = language_of(text).script
    if script != "LATIN":
        return Phrases("ja" if script == "CJK" and re.search("[\u3040-\u30ff]", text) else _SCRIPTS.get(script, "en"))
    return Phrases(_latin_language(text[:3000]))


def _latin_language(text: str) -> str:
    """One word proves nothing, since "MIT", "Los Angeles" and "the os module" stand in English topics too."""
    first, *rest = re.findall(r"\w+", text) or [""]
    words = [first.lower(), *rest]
    hits = {
        code: [word for word in words if word in table["common_words"].split()] for code, table in _tables().items()
    }
    best = max(hits, key=lambda code: len(hits[code]))
    has_accent = any(word.islower() and not word.isascii() for word in words)
    return best if len(set(hits[best])) + has_accent >= 2 else "en"


@cache
def _tables() -> dict[str, dict[str, str]]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
