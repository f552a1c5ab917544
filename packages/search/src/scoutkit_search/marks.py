"""Keeps a number in brackets from passing for a source that it is not."""

import re

_CODE = r"(?P<code>```(?s:.*?)```|`[^`\n]+`)"
_FOOTNOTE = re.compile(rf"{_CODE}|(?:<sup>)?\[+\^?[1-9]\d{{0,2}}\]+(?:</sup>)?")
_MARK = re.compile(
    rf"{_CODE}|[\[【［]\^?(?:(?:source|来源|источник)[ :：]{{0,2}})?"
    r"(?P<numbers>[1-9]\d{0,2}(?: ?[,，、–-] ?\d{1,3}){0,30})(?:†[^\]】\n]{0,80})?[\]】］](?!\()",
    re.IGNORECASE,
)


def without_footnotes(text: str) -> str:
    """A page's own marks number its own references, not our sources."""
    return _FOOTNOTE.sub(lambda found: found["code"] or "", text)


def with_known_marks(text: str, source_count: int) -> str:
    def checked(mark: re.Match[str]) -> str:
        is_known = mark["code"] or max(map(int, re.findall(r"\d+", mark["numbers"]))) <= source_count
        return mark[0] if is_known else "[no such source]"

    return _MARK.sub(checked, text)
