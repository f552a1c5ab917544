"""Brings every way of writing a citation to `[n]`. The patterns here see only text, never code or a link's address."""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass

from scoutkit.text.links import LOCATOR, URL
from scoutkit.text.markdown import Span, blocks, cells, outside_code, spans

POINTER = re.compile(
    r"[\W\d]*|(?:source|ref|reference|link|here|see|来源|источник)s?[\s\d]*|\S+\.[a-z]{2,}(?:/\S*)?", re.IGNORECASE
)
SOURCE = r"(?:sources?|来源|來源|出典|источник\w{0,2}|fuentes?|quellen?)"
SOURCE_COLUMN = re.compile(rf"[*\s]*(?:{SOURCE}|references?|refs?|citations?|links?|ссылка|链接)[*\s]*", re.IGNORECASE)
YEAR = r"(?:1[6-9]|20)\d\d[a-z]?"

_DASHES = "~～—–-"
_PREFIX = rf"(?:{SOURCE}|refs?\.?|references?|cite|citation|src|doc|web|note|文献|s)[ :：_#]{{0,3}}"
_ONE = rf"(?:{_PREFIX})?\d{{1,6}}(?:\.\d{{1,3}}(?![.\d]))?"
_SEVERAL = rf"{_ONE}(?:(?:,? and | и | ?[,;，；、&和{_DASHES}] ?){_ONE}){{0,30}}"
_REMARK = r"(?:(?:[,:;] |[：†])[^\[\]】\n]{0,80})?"
_SURNAME = r"(?-i:[A-ZÀ-ÖØ-ÞА-Я])[\w'’-]{1,30}"
_CITATION = re.compile(
    rf"\\?[\[【［〔]{{1,2}}[ ^]?(?P<numbers>{_SEVERAL}){_REMARK}[ ^]?\\?[\]】］〕]{{1,2}}"
    rf"|[(（](?:see |см\. |见)?(?={SOURCE})(?P<worded>{_SEVERAL})[)）]"
    rf"|[(（]{SOURCE}[:：] ?(?P<site>[a-z][\w-]{{0,60}}\.[a-z][^\s)）]{{1,2000}})[)）]"
    r"|(?:(?<=[a-z]{4})|(?<=[.,;。])|(?<=\d{4}))(?P<raised>[¹²³⁴⁵⁶⁷⁸⁹][⁰¹²³⁴⁵⁶⁷⁸⁹]?)"
    r"|\[\^(?P<footnote>[^\]\s]{1,60})\]"
    r"|\[(?P<text>[^\[\]\n]{1,300})\](?:\[(?P<reference>[^\[\]\n]{0,100})\])?"
    rf"|\b(?P<author>{_SURNAME}(?:(?: and| &)? {_SURNAME}){{0,5}}(?: et al\.?)?|[\u4e00-\u9fff]{{2,4}})(?:['’]s)?"
    rf" ?[(（\[](?P<year>{YEAR})(?:, p[^()\[\]]{{1,15}})?[)）\]]"
    rf"|[(（](?P<works>(?=[^()（）]{{2,300}}[)）])[^()（）/\[]*?\w[^()（）/\[]*?{YEAR}[^()（）/\[]*)[)）]"
    rf"|<?(?P<address>{LOCATOR.pattern})>?",
    re.IGNORECASE,
)
_WORK = re.compile(rf"\s*(?:(?:see|cf\.|e\.g\.),? )?(?P<names>\D+?)[,，\s]*(?P<year>{YEAR})(?:[,:，].*)?\s*", re.DOTALL)
_MARK = r"(?:\[\^?\d{1,3}(?:[.,–-] ?\d{1,3}){0,20}\] ?){1,20}"
_WRAPPED = re.compile(
    r"<a [^<>\n]{0,200}?href=[\"'](?P<href>[^\"'\s]{1,2000})[\"'][^<>\n]{0,200}>(?P<words>[^<\n]{0,500})</a>"
    rf"|(?:(?<=[a-z]{{4}})|(?<=[.,;。\u4e00-\u9fff])|(?<=\d{{4}}))(?<![米里])<sup>(?P<raised>{_SEVERAL})</sup>"
    r"|<sup>(?P<inside>\[[^<\n]{1,2000})</sup>"
    rf"|(?<![*\w])(?P<stress>\*{{1,2}}|_{{1,2}})(?P<stressed>{_MARK})(?P=stress)(?!\*)"
    r"|\[(?P<link>\[[^\[\]\n]{0,500}\]\(\S{1,2000}?\))\](?!\()",
    re.IGNORECASE,
)
# Models mark citations for their makers' own apps. A tag that names a document by its number is a citation;
# the rest point into the maker's search, which nobody else can follow.
_CITE_TAG = re.compile(
    r"[<(](?:\w+:)?cite\b(?P<index>[^<>\n]{0,200})>(?P<words>.{0,5000}?)</(?:\w+:)?cite>", re.IGNORECASE | re.DOTALL
)
_MAKERS_MARKUP = re.compile(
    r" ?\ue200[^\ue201\n]{0,500}\ue201|[\ue200-\ue206]|\[cite_(?:start|end)\]| ?\b(?:file)?cite(?:turn\d+[a-z]+\d+)+"
    r"| ?:?contentReference\[oaicite:\d+\](?:\{[^{}]*\})?| ?<grok:render\b.{0,500}?</grok:render>"
    r"|</?(?:\w+:)?cite\b[^<>\n]{0,200}>",
    re.IGNORECASE | re.DOTALL,
)
_CITED = re.compile(r"(?:\w\w |[.。])\[[\d.]{1,7}\]|\]\(http")
_PROSE = re.compile(rf"{_CITED.pattern}|[^\W\d_]+ [^\W\d_]+ \S+[.!?](?:\s|$)|[。！？]")
_FENCES_OF_PROSE = ("", "markdown", "md", "text", "plaintext")
# Markdown takes a fence with a citation on its line for code, and the rest of the text with it.
_CITED_FENCE = re.compile(r"(?m)^([ \t]*(?:```+|~~~+)) *([\[(（【].*)$")
_ENDS_IN_A_CODE_NAME = re.compile(r"[a-z][_.][a-z_]+$", re.IGNORECASE)
_PASSAGE = re.compile(r"(?<=\d)\.\d+$")
_LONGEST_RANGE = 20


@dataclass(frozen=True)
class Resolver:
    """Gives the number that an address, a label such as "3", or an author and a year stand for. None means that it
    is no citation."""

    address: Callable[[str], int | None]
    label: Callable[[str], int | None]
    work: Callable[[str, str], int | None]


def unwrapped(text: str) -> str:
    """Without the fences, HTML, emphasis and makers' markup around citations, which would hide them."""
    text = _CITED_FENCE.sub(r"\1\n\2", text.replace("\r\n", "\n").replace("\r", "\n"))
    return outside_code(_without_false_code(text), _unwrapped_words)


def number_citations(text: str, resolver: Resolver) -> str:
    parts, position = [], 0
    source_columns: set[int] = set()
    for block in blocks(text):
        columns = cells(block.text) if block.kind in ("head", "row") else []
        if block.kind == "head":
            source_columns = {n for n, cell in enumerate(columns) if SOURCE_COLUMN.fullmatch(block.text, *cell)}
        source_cells = [range(*cell) for n, cell in enumerate(columns) if n in source_columns]
        for span in () if block.kind == "code" else spans(block.text):
            start, end = block.body + span.start, block.body + span.end
            if span.kind == "text":
                changed = _CITATION.sub(lambda found: _numbered(found, resolver), text[start:end])
            elif span.kind == "link":
                is_apart = any(span.start in cell for cell in source_cells) or _stands_apart(text, start, end)
                changed = _numbered_link(span, resolver, is_apart)
            else:
                changed = text[start:end] if span.kind == "code" else ""
            parts += [text[position:start], changed]
            position = end
    return "".join([*parts, text[position:]])


def _without_false_code(text: str) -> str:
    """Prose would escape the checks if it is indented, stands in a fence, or follows one that was never closed."""
    parts, position = [], 0
    for block in (each for each in blocks(text) if each.kind == "code"):
        is_open = block.fence and not text[block.start + len(block.fence) : block.end].rstrip().endswith(
            block.fence[:3]
        )
        if (
            block.fence
            and (is_open or block.fence.strip("`~ ").lower() in _FENCES_OF_PROSE)
            and _CITED.search(block.text)
        ):
            parts += [text[position : block.start], f"\n{block.text}\n"]
        elif not block.fence and _PROSE.search(block.text):
            parts += [text[position : block.start], re.sub(r"(?m)^[ \t]+", "", block.text)]
        else:
            continue
        position = block.end
    return "".join([*parts, text[position:]])


def _unwrapped_words(words: str) -> str:
    def as_marks(tag: re.Match[str]) -> str:
        numbers = dict.fromkeys(re.findall(r"(?<![\d:-])\d{1,3}", tag["index"]))
        return " ".join(filter(None, (tag["words"], "".join(f"[{number}]" for number in numbers))))

    def bare(found: re.Match[str]) -> str:
        if found["href"]:
            return f"[{found['words']}]({found['href']})"
        if found["raised"]:
            return f"[{found['raised']}]"
        return f"({found['link']})" if found["link"] else found["inside"] or found["stressed"]

    return _WRAPPED.sub(bare, _MAKERS_MARKUP.sub("", _CITE_TAG.sub(as_marks, words)))


def _numbered(found: re.Match[str], resolver: Resolver) -> str:
    if found["address"] or found["site"]:
        number = resolver.address(found["address"] or f"https://{found['site']}")
        return found[0] if number is None else f"[{number}]"
    if labels := found["numbers"] or found["worded"] or found["raised"]:
        return _as_no_citation(found, labels, resolver) or _marks(
            _each_label(unicodedata.normalize("NFKC", labels)), resolver
        )
    if found["footnote"]:
        return _marks([found["footnote"]], resolver)
    if found["author"]:
        number = resolver.work(found["author"], found["year"])
        return found[0] if number is None else f"{found['author']} [{number}]"
    if found["works"]:
        return _works(found["works"], resolver) or found[0]
    return _reference_link(found, resolver)


def _as_no_citation(found: re.Match[str], labels: str, resolver: Resolver) -> str:
    """A year, an interval such as [0, 1] or a subscript such as sys.argv[1], kept as text. Otherwise ""."""
    if any(not resolver.label(each) for each in re.findall(r"\d+\.\d+", labels)):
        return re.sub(r"\\?([\[\]])", r"\\\1", found[0])
    if re.match(r"\D*(19|20)\d\d\b|0\D", labels):
        return found[0]
    before = found.string[max(0, found.start() - 40) : found.start()]
    is_subscript = before[-1:].isalpha() and (labels == "0" or _ENDS_IN_A_CODE_NAME.search(before))
    return f"\\[{labels}\\]" if is_subscript and labels.isdecimal() else ""


def _works(text: str, resolver: Resolver) -> str:
    """The marks for "Berg, 2019; Holm et al. 2020", or "" if it names no listed work."""
    works = [_WORK.fullmatch(part) for part in re.split(r"[;；]", text)]
    numbers = [resolver.work(work["names"], work["year"]) for work in works if work]
    return "".join(f"[{number or 0}]" for number in numbers) if any(n is not None for n in numbers) else ""


def _reference_link(found: re.Match[str], resolver: Resolver) -> str:
    number = resolver.label(found["reference"] or found["text"])
    if number is not None:
        is_author_and_year = not found["reference"] and re.search(rf"\D{YEAR}$", found["text"])
        return _link(found["text"], number, bool(is_author_and_year))

    def inner(text: str) -> str:
        return _CITATION.sub(lambda each: _numbered(each, resolver), text)

    rest = "" if found["reference"] is None else inner(f"[{found['reference']}]")
    return (_works(found["text"], resolver) or f"[{inner(found['text'])}]") + rest


def _numbered_link(link: Span, resolver: Resolver, stands_apart: bool) -> str:
    number = resolver.address(link.target)
    if number is not None:
        return _link(link.label, number, stands_apart)
    # A number that links to a place in the same text is still a number.
    return _marks(label.split(), resolver) if (label := link.label.strip("[]\\^")).isdecimal() else link.label


def _stands_apart(text: str, start: int, end: int) -> bool:
    """Whether a link's text names the source, as in "... ([Reuters](url))", and is no part of the sentence."""
    before, after = text[max(0, start - 20) : start], text[end : end + 3]
    in_brackets = re.search(r"(?:[(（](?:\w+:? )?|\)[,;] ?)$", before) and re.match(r"[)）]|[,;] ?\[", after)
    signs_a_quotation = re.search(r"\n[> ]*(?:[—–]|--) ?$", before)
    return bool(
        in_brackets or signs_a_quotation or (re.search(r"[.!?。] ?$", before) and not re.match(r" ?[a-z]|,|'", after))
    )


def _link(label: str, number: int, stands_apart: bool) -> str:
    is_pointer = stands_apart or POINTER.fullmatch(label.strip("[]^ "))
    words = "" if is_pointer else URL.sub("", re.sub(r"\[[^\]]*\]", "", label))
    return f"{words} [{number}]".lstrip()


def _marks(labels: list[str], resolver: Resolver) -> str:
    return "".join(f"[{resolver.label(each) or 0}{''.join(re.findall(_PASSAGE, each))}]" for each in labels)


def _each_label(numbers: str) -> list[str]:
    labels = []
    for first, last in re.findall(rf"(\d+(?:\.\d+)?)(?: ?[{_DASHES}] ?(\d+(?:\.\d+)?))?", numbers):
        is_range = last and f"{first}{last}".isdecimal() and 0 < int(last) - int(first) <= _LONGEST_RANGE
        labels += [str(n) for n in range(int(first), int(last) + 1)] if is_range else [first, last]
    return [label for label in labels if label and not re.fullmatch(r"(19|20)\d\d", label)]
