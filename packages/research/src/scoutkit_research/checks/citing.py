"""Brings every way of writing a citation in Markdown to `[n]`."""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass

from scoutkit.text.links import URL

FENCE = re.compile(r"^[ \t]*(?P<fence>```|~~~)(?s:.*?)^[ \t]*(?P=fence)", re.MULTILINE)
CODE = rf"(?P<code>{FENCE.pattern}|`[^`\n]+`)"
POINTER = re.compile(
    r"[\W\d]*|(?:source|ref|reference|link|here|see|来源|источник)s?[\s\d]*|\S+\.[a-z]{2,}(?:/\S*)?", re.IGNORECASE
)

_LABEL = r"(?:[^\[\]\n]|\[[^\[\]\n]{0,100}\]){0,500}+"
_TARGET = r"\([ \t]*<?(?P<target>(?:[^()\s<>]|\([^()\s]{0,200}\)){0,2000}+)>?(?:[ \t]+[\"'][^\n)]{0,300})?[ \t]*\)"
SOURCE = r"(?:sources?|来源|來源|出典|источник\w{0,2}|fuentes?|quellen?)"
_DASHES = "~～—–-"
_ONE = rf"(?:(?:{SOURCE}|refs?\.?|references?|cite|citation|src|doc|web|note|文献|s)[ :：_#]{{0,3}})?\d{{1,6}}"
_SEVERAL = rf"{_ONE}(?:(?:,? and | и | ?[,;，；、&和{_DASHES}] ?){_ONE}){{0,30}}"
_REMARK = r"(?:(?:[,:;] |[：†])[^\[\]】\n]{0,80})?"
_CITATION = re.compile(
    rf"{CODE}|(?P<image>!?)\[(?P<label>{_LABEL})\]{_TARGET}"
    rf"|\\?[\[【［〔]{{1,2}}[ ^]?(?P<numbers>{_SEVERAL}){_REMARK}[ ^]?\\?[\]】］〕]{{1,2}}"
    rf"|[(（](?:see |см\. |见)?(?={SOURCE})(?P<worded>{_SEVERAL})[)）]"
    rf"|[(（]{SOURCE}[:：] ?(?P<site>[a-z][\w-]{{0,60}}\.[a-z][^\s)）]{{1,2000}})[)）]"
    r"|(?:(?<=[a-z]{4})|(?<=[.,;。])|(?<=\d{4}))(?P<raised>[¹²³⁴⁵⁶⁷⁸⁹][⁰¹²³⁴⁵⁶⁷⁸⁹]?)"
    r"|\[\^(?P<footnote>[^\]\s]{1,60})\]"
    r"|\[(?P<text>[^\[\]\n]{1,300})\](?:\[(?P<reference>[^\[\]\n]{0,100})\])?"
    rf"|<?(?P<address>{URL.pattern})>?",
    re.IGNORECASE | re.MULTILINE,
)
_MARK = r"(?:\[\^?\d{1,3}(?:[,–-] ?\d{1,3}){0,20}\] ?){1,20}"
_WRAPPED = re.compile(
    rf"{CODE}|<a [^<>\n]{{0,200}}?href=[\"'](?P<href>[^\"'\s]{{1,2000}})[\"'][^<>\n]{{0,200}}>"
    r"(?P<words>[^<\n]{0,500})</a>"
    rf"|(?:(?<=[a-z]{{4}})|(?<=[.,;。\u4e00-\u9fff])|(?<=\d{{4}}))(?<![米里])<sup>(?P<raised>{_SEVERAL})</sup>"
    r"|<sup>(?P<inside>\[[^<\n]{1,2000})</sup>"
    rf"|(?<![*\w])(?P<stress>\*{{1,2}}|_{{1,2}})(?P<stressed>{_MARK})(?P=stress)(?!\*)"
    rf"|\[(?P<link>\[{_LABEL}\]{_TARGET})\](?!\()",
    re.IGNORECASE | re.MULTILINE,
)
_FENCED_PROSE = re.compile(r"^[ \t]*(```|~~~)(?P<language>.*)\n(?P<body>(?s:.*?))(?:^[ \t]*\1[ \t]*$|\Z)", re.MULTILINE)
_LONGEST_RANGE = 20


@dataclass(frozen=True)
class Resolver:
    """Gives the number that an address or a label such as "3" or "note" stands for; None leaves the text alone."""

    address: Callable[[str], int | None]
    label: Callable[[str], int | None]


def number_citations(text: str, resolver: Resolver) -> str:
    return _CITATION.sub(lambda found: _numbered(found, resolver), text)


def unwrap_citations(text: str) -> str:
    """Without the HTML, emphasis or extra brackets around them, which would hide where a sentence ends."""

    def unwrapped(found: re.Match[str]) -> str:
        if found["href"]:
            return f"[{found['words']}]({found['href']})"
        if found["raised"]:
            return f"[{found['raised']}]"
        if found["link"]:
            return f"({found['link']})"
        return found["inside"] or found["stressed"] or found[0]

    return _WRAPPED.sub(unwrapped, text)


def unfence_prose(text: str) -> str:
    """Cited prose inside a code fence would escape the checks."""

    def unfenced(block: re.Match[str]) -> str:
        language = block["language"].strip().lower()
        is_cited = re.search(r"(?:\w\w |[.。])\[\d{1,3}\]", block["body"])
        return block["body"] if is_cited and language in ("", "markdown", "md", "text", "plaintext") else block[0]

    return _FENCED_PROSE.sub(unfenced, text)


def _numbered(found: re.Match[str], resolver: Resolver) -> str:
    if found["code"]:
        return found[0]
    if found["image"]:
        return ""
    if found["target"] is not None:
        return _link(found["label"], resolver.address(found["target"]), _stands_apart(found))
    if found["address"] or found["site"]:
        number = resolver.address(found["address"] or f"https://{found['site']}")
        return found[0] if number is None else f"[{number}]"
    if labels := found["numbers"] or found["worded"] or found["raised"]:
        return _as_no_citation(found, labels) or _marks(_each_label(unicodedata.normalize("NFKC", labels)), resolver)
    if found["footnote"]:
        return _marks([found["footnote"]], resolver)
    return _reference_link(found, resolver)


def _as_no_citation(found: re.Match[str], labels: str) -> str:
    """A year, an interval such as [0, 1] or a subscript such as items[0], kept as text. Otherwise ""."""
    if re.match(r"\D*(19|20)\d\d\b|0\D", labels):
        return found[0]
    is_subscript = labels == "0" and found.string[: found.start()][-1:].isalpha()
    return "\\[0\\]" if is_subscript else ""


def _reference_link(found: re.Match[str], resolver: Resolver) -> str:
    number = resolver.label(found["reference"] or found["text"])
    if number is not None:
        is_author_and_year = not found["reference"] and re.search(r"\D(19|20)\d\d[a-z]?$", found["text"])
        return _link(found["text"], number, bool(is_author_and_year))
    rest = "" if found["reference"] is None else number_citations(f"[{found['reference']}]", resolver)
    return f"[{number_citations(found['text'], resolver)}]{rest}"


def _stands_apart(link: re.Match[str]) -> bool:
    """Whether a link's text names the source, as in "... ([Reuters](url))", and is no part of the sentence."""
    before, after = link.string[max(0, link.start() - 20) : link.start()], link.string[link.end() : link.end() + 3]
    in_brackets = re.search(r"(?:[(（](?:\w+:? )?|\)[,;] ?)$", before) and re.match(r"[)）]|[,;] ?\[", after)
    signs_a_quotation = re.search(r"\n[> ]*(?:[—–]|--) ?$", before)
    return bool(
        in_brackets or signs_a_quotation or (re.search(r"[.!?。] ?$", before) and not re.match(r" ?[a-z]|,|'", after))
    )


def _link(label: str, number: int | None, stands_apart: bool = False) -> str:
    words = (
        "" if stands_apart or POINTER.fullmatch(label.strip("[]^ ")) else URL.sub("", re.sub(r"\[[^\]]*\]", "", label))
    )
    return label if number is None else f"{words} [{number}]".lstrip()


def _marks(labels: list[str], resolver: Resolver) -> str:
    return "".join(f"[{resolver.label(label) or 0}]" for label in labels)


def _each_label(numbers: str) -> list[str]:
    labels = []
    for first, last in re.findall(rf"(\d+)(?: ?[{_DASHES}] ?(\d+))?", numbers):
        is_range = last and 0 < int(last) - int(first) <= _LONGEST_RANGE
        labels += [str(n) for n in range(int(first), int(last) + 1)] if is_range else [first, last]
    return [label for label in labels if label and not re.fullmatch(r"(19|20)\d\d", label)]
