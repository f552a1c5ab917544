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
    words = re.findall(r"\w+", text[:3000].lower())
    return Phrases(
        max(tables, key=lambda code: sum(map(set(tables[code]["common_words"].split()).__contains__, words)))
    )


@cache
def _tables() -> dict[str, dict[str, str]]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
