"""The list of references at the end of a text."""

import re

from scoutkit.links import URL

_HEADING = re.compile(
    r"[#*_\s\d.]*(?:sources?(?: cited| used| consulted)?|references?|citations?|bibliography|works cited|footnotes"
    r"|fuentes|referencias|quellen|références|источники|список литературы"
    r"|参考(?:文献|资料|来源|链接)?|(?:资料|信息)?来源)[*_\s:：]*",
    re.IGNORECASE,
)
_DEFINITION = re.compile(r"\s*(?:[-*] )?\[\^?(?P<label>[^\]\s][^\]]{0,99})\](?!\()(?P<colon>:?)\s*(?P<rest>.*)")
_NUMBERED_ITEM = re.compile(r"\s*\(?(?P<label>\d{1,3})[.):]\s+(?P<rest>.*)")


def split_references(text: str) -> tuple[str, dict[str, str]]:
    """The text without its reference list, and the address that each label stands for ("" if it gives none)."""
    kept: list[str] = []
    addresses: dict[str, str] = {}
    cited = set(re.findall(r"\d+", " ".join(re.findall(r"\[[\d, –-]{1,100}\](?!\()", text))))
    in_list, label = False, ""
    for line in text.split("\n"):
        if _HEADING.fullmatch(line[:200]):
            in_list = True
            continue
        entry = _entry(line, in_list, cited)
        if entry:
            label = entry["label"].lower()
            addresses.setdefault(label, _address_in(entry["rest"]))
        elif label and line[:1].isspace() and line.strip():  # an entry that goes on, indented
            addresses[label] = addresses[label] or _address_in(line)
        elif not (in_list and (not line.strip() or re.match(r"\s*(?:[-*+] |<?https?://)", line))):
            in_list, label = False, ""
            kept.append(line)
    return "\n".join(kept).rstrip(), addresses


def _entry(line: str, in_list: bool, cited: set[str]) -> re.Match[str] | None:
    if (found := _DEFINITION.match(line)) and (
        in_list
        or (found["colon"] and "[^" in line)
        or ((found["colon"] or found["label"].isdigit()) and URL.search(line))
    ):
        return found
    found = _NUMBERED_ITEM.match(line)
    # With no heading, a numbered line is an entry only if it holds an address and its number is cited.
    return found if found and (in_list or (found["label"] in cited and URL.search(line))) else None


def _address_in(text: str) -> str:
    found = URL.search(text)
    return found[0] if found else ""
