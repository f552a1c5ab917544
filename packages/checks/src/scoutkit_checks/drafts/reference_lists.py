"""The lists of references in a text. There may be several, and each speaks first for the text above it."""

import re
import unicodedata
from bisect import bisect_right
from dataclasses import dataclass, field

from scoutkit.text.links import LOCATOR, URL
from scoutkit.text.markdown import blocks, spans
from scoutkit.text.words import fold
from scoutkit_checks.drafts.forms import YEAR

_TITLES = (
    r"(?:(?:key|main|primary|selected|cited|list of) )?"
    r"(?:sources?|references?|citations?)(?: cited| used| consulted| (?:and|&) [a-z ]{1,20})?|further reading"
    r"|bibliogra\w{3,4}|works cited|footnotes|fuentes|referencias|referências|quellen\w{0,11}|literatur\w{0,11}"
    r"|références|(?:список )?(?:использованн\w\w )?(?:источник(?:и|ов)|литератур[аы])|ссылки"
    r"|(?:主要)?[参參]考(?:文[献獻]|[资資]料|[来來]源|链接)?|(?:资料|信息|引用|数据)?来源|引用文献|出典"
)
_HEADING = re.compile(
    rf"(?![-+] )[\W\d_]*(?:(?:[一二三四五六七八九十]+|[IVX]+)[、.] ?)?(?:{_TITLES})[*_\s:：】]*", re.IGNORECASE
)
_ON_ONE_LINE = re.compile(rf"^([*_]*(?:{_TITLES})[*_]*[:：][*_ ]*)(\[\d.*http.*)", re.IGNORECASE | re.MULTILINE)
_ADDRESS_BELOW = re.compile(r"^([ \t]*\[\d+\](?!.*http).*)\n[ \t]*((?:URL: )?<?https?://\S+)[ \t]*$", re.MULTILINE)
_DEFINITION = re.compile(r"\s*(?:[-*+>] )?\[\^?(?P<label>[^\]\s][^\]]{0,99}?)\^?\](?!\()(?P<colon>:?)\s*(?P<rest>.*)")
_NUMBERED_ITEM = re.compile(r"\s*(?:\| *\[?|\()?(?P<label>\d{1,3})(?:[.):]\s|[、．]|\]? *\|)(?P<rest>.*)")
_LIST_FILLER = re.compile(r"\s*(?:$|[-*+] |\||<?https?://)")
_OTHER_LABEL = re.compile(
    r"(?P<lead>\s*(?:[-*+>] )?)(?:\*\*)?"
    r"(?:(?:\\\[|[【［〔]|\[?source |<sup>)(?P<plain>\d{1,3})(?:\\?[\]】］〕:]|</sup>)"
    r"|(?P<raised>[¹²³⁴⁵⁶⁷⁸⁹][⁰¹²³⁴⁵⁶⁷⁸⁹]?))(?:\*\*)?",
    re.IGNORECASE,
)
_WHERE_TO_FIND_IT = re.compile(r"(?:[^\W\d]+[ :：]{1,2}){0,3}<?https?://")
_CITED_SENTENCE = re.compile(r"\w ?(?:\[\d{1,3}\])+[.。]\s*$")
_AUTHOR_AND_YEAR = re.compile(rf"[-*+ ]*[^\W\d_][^\d\[]{{1,200}}?[(（\[]{YEAR}(?:, [^()]{{1,20}})?[)）\]][.。:]")
_FILE = re.compile(
    r"(?:[A-Za-z]:[\\/]|~?/|\.\.?[\\/])[^\n<>|\"`]*?\.\w{2,5}(?:#\S+)?(?=$|[\s`\",;)]|\.(?!\S))"
    r"|[^\s<>\"`(]+\.(?:pdf|docx|pptx|xlsx|od[tsp]|epub|md|txt|csv)\b(?:#\S+)?",
    re.IGNORECASE,
)
_JOINS_NAMES = frozenset(["and", "et", "al", "the", "и", "др"])


@dataclass
class Entry:
    """`label` is "" in a list that goes by author and year."""

    label: str
    text: str
    is_footnote: bool = False

    @property
    def is_a_remark(self) -> bool:
        """A footnote of the author's own words, which stays a part of the draft."""
        return self.is_footnote and not self.address and self.text.rstrip().endswith((".", "。"))

    @property
    def address(self) -> str:
        if link := next((span for span in spans(self.text) if span.kind == "link"), None):
            return link.target
        found = LOCATOR.search(self.text) or _FILE.search(self.text)
        return found[0] if found else ""

    def is_work(self, names: str, year: str) -> bool:
        described = fold(LOCATOR.sub("", self.text))
        first = next((word for word in re.findall(r"\w+", fold(names)) if word not in _JOINS_NAMES), "")
        # Chinese has no spaces, so a name may come with the words before it, or with "and others" after it.
        name = rf"\b{re.escape(first)}\b" if first.isascii() else re.escape(first.removesuffix("等")[-2:])
        return bool(first and re.search(name, described[:80]) and re.search(rf"(?<!\d){year.lower()}(?!\w)", described))


@dataclass
class Stretch:
    """A stretch of the text, and the entries that follow it."""

    lines: list[str] = field(default_factory=list)
    entries: list[Entry] = field(default_factory=list)


class References:
    def __init__(self, text: str) -> None:
        text = _ON_ONE_LINE.sub(lambda line: line[1] + re.sub(r"(?=\[\d+\])", "\n", line[2]), text)
        text = _ADDRESS_BELOW.sub(r"\1 \2", text)
        self._stretches = _split(text, set())
        # A plain numbered list stands for the references only where nothing else does.
        cited = set(re.findall(r"\d+", " ".join(re.findall(r"[\[【［][\d, –-]{1,100}[\]】］](?!\()", text))))
        if cited and not any(entry.address for stretch in self._stretches for entry in stretch.entries):
            self._stretches = _split(text, cited)
        self.bodies = [
            "\n\n".join(["\n".join(stretch.lines), *(each.text for each in stretch.entries if each.is_a_remark)])
            for stretch in self._stretches
        ]
        self._labelled: dict[str, list[tuple[int, str]]] = {}
        for at, stretch in enumerate(self._stretches):
            for entry in stretch.entries:
                self._labelled.setdefault(entry.label, []).append((at, entry.address))

    def by_label(self, label: str, body: int) -> str | None:
        """The address that a label in `bodies[body]` stands for: "" if its entry gives none, None if it has none."""
        found = self._labelled.get(label.lower(), []) if label else []
        return min(found, key=lambda each: (not each[1], each[0] < body, abs(each[0] - body)))[1] if found else None

    def by_author(self, names: str, year: str) -> str | None:
        found = [each.address for stretch in self._stretches for each in stretch.entries if each.is_work(names, year)]
        return max(found, key=bool, default=None)


def _split(text: str, cited: set[str]) -> list[Stretch]:
    fenced = [edge for block in blocks(text) if block.fence for edge in (block.start, block.end)]
    stretches = [Stretch()]
    heading, last, offset = "", None, 0
    for line in text.split("\n"):
        is_code, offset = bisect_right(fenced, offset) % 2, offset + len(line) + 1
        if not is_code and len(line) < 200 and _HEADING.fullmatch(line):
            heading, last = line, None
        elif heading and not last and _CITED_SENTENCE.search(line):  # "Sources" of a river, or of funding
            stretches[-1].lines += [heading, "", line]
            heading = ""
        elif not is_code and (entry := _entry(_with_plain_label(line), last, bool(heading), cited)):
            stretches[-1].entries.append(last := entry)
        elif last and line.strip() and (line[0].isspace() or _goes_on(line, last)):
            last.text += f" {line.strip()}"
        elif not ((heading or last) and (_LIST_FILLER.match(line) if heading else not line.strip())):
            if stretches[-1].entries:
                stretches.append(Stretch([""]))
            heading, last = "", None
            stretches[-1].lines.append(line)
    return stretches


def _goes_on(line: str, entry: Entry) -> bool:
    return bool(URL.match(line) or (not entry.address and _WHERE_TO_FIND_IT.match(line)))


def _with_plain_label(line: str) -> str:
    if not (found := _OTHER_LABEL.match(line)):
        return line
    return f"{found['lead']}[{unicodedata.normalize('NFKC', found['plain'] or found['raised'])}] {line[found.end() :]}"


def _entry(line: str, last: Entry | None, in_list: bool, cited: set[str]) -> Entry | None:
    if found := _DEFINITION.match(line):
        entry = Entry(found["label"].lower(), found["rest"], bool(found["colon"]) and "[^" in line)
        if in_list or entry.is_footnote or ((found["colon"] or entry.label.isdigit()) and entry.address):
            return entry
    if (found := _NUMBERED_ITEM.match(line)) and (in_list or (found["label"] in cited and URL.search(line))):
        return Entry(found["label"], found["rest"])
    if line[:1] in ("#", " ", "\t") or (last and _goes_on(line, last)) or re.search(r"\[\^?\d{1,3}\]", line):
        return None
    has_address = bool(LOCATOR.search(line))
    is_dated = in_list and re.search(rf"[(（\[,.，] ?{YEAR}[)）\].,;:，。]", line) and len(line) < 600
    return Entry("", line) if is_dated or (has_address and (in_list or _AUTHOR_AND_YEAR.match(line))) else None
