"""Hides configured keys and passwords in a text, without touching ordinary words that happen to equal one."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

HIDDEN = "[hidden]"
_SHORTEST_KEY = 8
_SHORTEST_RANDOM_PASSWORD = 12
# Placeholders and weak choices, such as "lm-studio", "Password" or "12345678", also stand in innocent texts.
_ORDINARY = re.compile(r"(?!sk-|tvly-)(?=.{0,19}$)(?:[A-Z]?[a-z _-]+[0-9!]{0,4}|[A-Z_]+|[0-9]+)")


def key_patterns(name: str, key: str) -> Iterator[str]:
    """Each pattern's last group is what to hide."""
    if len(key) >= _SHORTEST_KEY and not _ORDINARY.fullmatch(key):
        yield f"({_as_written(key)})"
    elif len(key) >= _SHORTEST_KEY:
        yield rf"(?i:{_as_written(name)}\W{{1,4}}|Bearer )({_as_written(key)})"


def password_patterns(address: str) -> Iterator[str]:
    """A password is hidden where it stands in its address, and elsewhere only if it looks random."""
    found = re.fullmatch(r"(?:\w+://)?[^:/]*(:)(.+)(@[^:/@]+)[^@]*", address)
    if found := found or re.search(r"(password=)([^&]+)()", address):
        before, password, after = found.groups()
        for form in dict.fromkeys([password, unquote(password)]):
            is_random = len(form) >= _SHORTEST_RANDOM_PASSWORD and not _ORDINARY.fullmatch(form)
            yield f"({_as_written(form)})" if is_random else f"{before}({_as_written(form)})(?={_as_written(after)})"


def hide(text: str, pattern: str) -> str:
    return re.sub(pattern, lambda found: found[0].removesuffix(found[1]) + HIDDEN, text)


def _as_written(text: str) -> str:
    """Markdown may have put a backslash before a sign."""
    return re.escape(text[:1]) + "".join(c if c.isalnum() else rf"\\{{0,2}}{re.escape(c)}" for c in text[1:])
