"""Citations in Markdown: every way of writing one is brought to `[n]`, then the sentences that carry them are found."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from scoutkit.links import URL
from scoutkit.passages import plain_text
from scoutkit_research.checks.sentences import sentence_spans

_CODE = r"(?P<code>^[ \t]*(?P<fence>```|~~~)(?s:.*?)(?:^[ \t]*(?P=fence)|\Z)|`[^`\n]+`)"
_LABEL = r"(?:[^\[\]\n]|\[[^\[\]\n]{0,100}\]){0,500}+"
_TARGET = r"\([ \t]*<?(?P<target>(?:[^()\s<>]|\([^()\s]{0,200}\)){0,2000}+)>?(?:[ \t]+[\"'][^\n)]{0,300})?[ \t]*\)"
_ONE = r"(?:(?:sources?|refs?\.?|来源)[ :]*)?\d{1,6}"
_CITATION = re.compile(
    rf"{_CODE}|(?P<image>!?)\[(?P<label>{_LABEL})\]{_TARGET}"
    rf"|\\?[\[【［]{{1,2}}\^?(?P<numbers>{_ONE}(?: ?[,;，、–-] ?{_ONE}){{0,30}})"
    rf"(?:†[^\]】\n]{{0,40}})?\\?[\]】］]{{1,2}}"
    rf"|\((?P<worded>sources? \d{{1,3}}(?:(?:, ?| and )\d{{1,3}}){{0,30}})\)"
    r"|\[\^(?P<footnote>[^\]\s]{1,60})\]"
    r"|\[(?P<text>[^\[\]\n]{1,300})\](?:\[(?P<reference>[^\[\]\n]{0,100})\])?"
    rf"|<?(?P<address>{URL.pattern})>?",
    re.IGNORECASE | re.MULTILINE,
)
_CODE_OR_MARK = re.compile(rf"{_CODE}|[ \t]?\[(?P<number>\d{{1,3}})\]", re.MULTILINE)
_BLOCK_START = r"[ \t]*(?:[-*+>|#`~]|\d{1,3}[.)] |\n|\Z)"
_WRAPPED = re.compile(rf"^(?![ \t]*[#|])(.*\S[ \t]?)\n(?!{_BLOCK_START})", re.MULTILINE)
_LINE_LEAD = re.compile(r"[ \t]*(?:(?:[-*+>]|#{1,6}|\d{1,3}[.)])[ \t]+)*")
_POINTER = re.compile(
    r"[\W\d]*|(?:source|ref|reference|link|here|see|来源|источник)s?[\s\d]*|\S+\.[a-z]{2,}(?:/\S*)?", re.IGNORECASE
)
_LEFT_BY_A_MARK = re.compile(r" ?\((?:sources?|see|via|来源)?[ ,;:]{0,30}\)|(?:sources?|来源)[:：][ ,;.]{0,30}$", re.I)
_LONGEST_POINTER = 200
_LONGEST_RANGE = 20


@dataclass(frozen=True)
class Claim:
    text: str  # plain words, without marks
    start: int
    end: int
    cites: tuple[int, ...]
    is_heading: bool


@dataclass(frozen=True)
class Resolver:
    """Gives the number that an address or a label such as "3" or "note" stands for; None leaves the text alone."""

    address: Callable[[str], int | None]
    label: Callable[[str], int | None]


def number_citations(text: str, resolver: Resolver) -> str:
    return _CITATION.sub(lambda found: _numbered(found, resolver), text)


def find_claims(text: str) -> Iterator[Claim]:
    """Every sentence outside code, cited or not. A table row counts as one."""
    # Both views keep the offsets of `text`.
    prose = _CODE_OR_MARK.sub(lambda m: re.sub(r".", " ", m[0]) if m["fence"] else m[0], text)
    prose = _WRAPPED.sub(r"\1 ", prose)
    for line in re.finditer(r".+", prose):
        lead = _LINE_LEAD.match(line[0])
        offset = line.start() + (lead.end() if lead else 0)
        body = prose[offset : line.end()]
        spans = [(0, len(body.rstrip()))] if body.startswith("|") else _joined_to_their_marks(body)
        for start, end in spans:
            sentence = body[start:end]
            cites = tuple(dict.fromkeys(int(m["number"]) for m in _CODE_OR_MARK.finditer(sentence) if m["number"]))
            if (words := _words(sentence)) or cites:
                yield Claim(words, offset + start, offset + end, cites, is_heading=line[0].lstrip().startswith("#"))


def without_marks(text: str) -> str:
    return _CODE_OR_MARK.sub(lambda found: found["code"] or "", text)


def with_ending(sentence: str, ending: str) -> str:
    """The sentence with its marks replaced by `ending`, which goes where the last of them stood."""
    marks = [found for found in _CODE_OR_MARK.finditer(sentence) if found["number"]]
    cut = marks[-1].end() if marks else len(sentence.rstrip(" |"))
    head = without_marks(sentence[:cut])
    return f"{head}{'' if head.endswith('(') else ' '}{ending}{sentence[cut:]}"


def _joined_to_their_marks(line: str) -> list[tuple[int, int]]:
    """A trailing "(Source: [2])" belongs to the sentence before it."""
    spans: list[tuple[int, int]] = []
    for start, end in sentence_spans(line):
        if spans and end - start < _LONGEST_POINTER and _POINTER.fullmatch(_words(line[start:end]).strip("():. ")):
            start = spans.pop()[0]
        spans.append((start, end))
    return spans


def _words(sentence: str) -> str:
    bare = _LEFT_BY_A_MARK.sub("", without_marks(sentence))
    return " ".join(plain_text(bare).replace("|", " ").split())


def _numbered(found: re.Match[str], resolver: Resolver) -> str:
    if found["code"]:
        return found[0]
    if found["image"]:
        return ""
    if found["target"] is not None:
        return _link(found["label"], resolver.address(found["target"]), _stands_apart(found))
    if found["address"]:
        number = resolver.address(found["address"])
        return found[0] if number is None else f"[{number}]"
    if labels := found["numbers"] or found["worded"]:
        # "[2024]" is a year, not a source.
        return found[0] if re.search(r"\b(19|20)\d\d\b", labels) else _marks(_each_label(labels), resolver)
    if found["footnote"]:
        return _marks([found["footnote"]], resolver)
    return _reference_link(found, resolver)


def _reference_link(found: re.Match[str], resolver: Resolver) -> str:
    number = resolver.label(found["reference"] or found["text"])
    if number is not None:
        return _link(found["text"], number)
    rest = "" if found["reference"] is None else number_citations(f"[{found['reference']}]", resolver)
    return f"[{number_citations(found['text'], resolver)}]{rest}"


def _stands_apart(link: re.Match[str]) -> bool:
    """Whether a link's text names the source, as in "... ([Reuters](url))", and is no part of the sentence."""
    before, after = link.string[max(0, link.start() - 20) : link.start()], link.string[link.end() : link.end() + 3]
    in_brackets = re.search(r"(?:[(（](?:\w+:? )?|\)[,;] ?)$", before) and re.match(r"[)）]|[,;] ?\[", after)
    return bool(in_brackets or (re.search(r"[.!?。] ?$", before) and not re.match(r" ?[a-z]|,|'", after)))


def _link(label: str, number: int | None, stands_apart: bool = False) -> str:
    words = (
        "" if stands_apart or _POINTER.fullmatch(label.strip("[]^ ")) else URL.sub("", re.sub(r"\[[^\]]*\]", "", label))
    )
    return label if number is None else f"{words} [{number}]".lstrip()


def _marks(labels: list[str], resolver: Resolver) -> str:
    return "".join(f"[{resolver.label(label) or 0}]" for label in labels)


def _each_label(numbers: str) -> list[str]:
    labels = []
    for first, last in re.findall(r"(\d+)(?: ?[–-] ?(\d+))?", numbers):
        is_range = last and 0 < int(last) - int(first) <= _LONGEST_RANGE
        labels += [str(n) for n in range(int(first), int(last) + 1)] if is_range else [first, last]
    return [label for label in labels if label]
