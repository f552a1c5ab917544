"""The list of references at the end of a text."""

import re
import unicodedata

from scoutkit.text.links import URL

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


def split_references(text: str) -> tuple[str, dict[str, str]]:
    """The text without its reference list, and the address that each label stands for ("" if it gives none)."""
    text = _ON_ONE_LINE.sub(lambda line: line[1] + re.sub(r"(?=\[\d+\])", "\n", line[2]), text)
    lines = _ADDRESS_BELOW.sub(r"\1 \2", text).split("\n")
    body, addresses = _split(lines, set())
    # A plain numbered list stands for the references only where nothing else does.
    cited = set(re.findall(r"\d+", " ".join(re.findall(r"[\[【［][\d, –-]{1,100}[\]】］](?!\()", body))))
    return (body, addresses) if addresses or not cited else _split(lines, cited)


def _split(lines: list[str], cited: set[str]) -> tuple[str, dict[str, str]]:
    kept: list[str] = []
    addresses: dict[str, str] = {}
    in_list, label, heading = False, "", ""
    for line in lines:
        if len(line) < 200 and _HEADING.fullmatch(line):
            in_list, heading = True, line
        elif in_list and not label and _CITED_SENTENCE.search(line):  # "Sources" of a river, or of funding
            in_list = False
            kept += [heading, "", line]
        elif entry := _entry(_with_plain_label(line), in_list, cited):
            label = entry["label"].lower()
            addresses.setdefault(label, _address_in(entry["rest"]))
        elif (
            label and line.strip() and (line[0].isspace() or _goes_on(line, addresses[label]))
        ):  # an entry that goes on
            addresses[label] = addresses[label] or _address_in(line)
        elif not (in_list and _LIST_FILLER.match(line)):
            in_list, label = False, ""
            kept.append(line)
    return "\n".join(kept).rstrip(), addresses


def _goes_on(line: str, address: str) -> bool:
    return bool(URL.match(line) or (not address and _WHERE_TO_FIND_IT.match(line)))


def _with_plain_label(line: str) -> str:
    if not (found := _OTHER_LABEL.match(line)):
        return line
    return f"{found['lead']}[{unicodedata.normalize('NFKC', found['plain'] or found['raised'])}] {line[found.end() :]}"


def _entry(line: str, in_list: bool, cited: set[str]) -> re.Match[str] | None:
    if found := _DEFINITION.match(line):
        is_footnote = found["colon"] and "[^" in line
        if in_list or is_footnote or ((found["colon"] or found["label"].isdigit()) and URL.search(line)):
            return found
    found = _NUMBERED_ITEM.match(line)
    return found if found and (in_list or (found["label"] in cited and URL.search(line))) else None


def _address_in(text: str) -> str:
    found = URL.search(text)
    return found[0] if found else ""
