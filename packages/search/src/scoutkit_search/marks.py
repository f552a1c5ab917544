"""Keeps a number in brackets from passing for a source that it is not."""

import re

from scoutkit.text.markdown import outside_code

_MARK = re.compile(
    r"[\[【［]\^?(?:(?:source|来源|источник)[ :：]{0,2})?"
    r"(?P<numbers>[1-9]\d{0,2}(?: ?[,，、–-] ?\d{1,3}){0,30})(?:†[^\]】\n]{0,80})?[\]】］](?!\()",
    re.IGNORECASE,
)
_SUBSCRIPT = re.compile(r"(?<=[A-Za-z_)])\[\d+\]")


def with_known_marks(text: str, source_count: int) -> str:
    def checked(mark: re.Match[str]) -> str:
        is_known = max(map(int, re.findall(r"\d+", mark["numbers"]))) <= source_count
        return mark[0] if is_known or _SUBSCRIPT.match(mark.string, mark.start()) else "[no such source]"

    return outside_code(text, lambda words: _MARK.sub(checked, words))
