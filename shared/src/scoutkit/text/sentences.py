"""Finds sentences in any language, keeping each one's citation marks with it."""

import re
from collections.abc import Iterator

# After the full stop may come closing quotes, emphasis, citation marks and a cited link.
_TRAILER = (
    r"[\"'”’»」』)）*_]*+"
    r"(?:[ \t]?(?:\[\^?[\w ,;–-]{1,40}\](?!\()|\(?\[[^\[\]\n]{1,80}\]\([^\s]{1,2000}\)(?!\s+[a-z])))*+"
)
_END = re.compile(rf"[。！？]++{_TRAILER}|[.!?؟।…]++{_TRAILER}(?=\s|$)|\n")
_ABBREVIATION = re.compile(
    r"(?:^|[\s(.])(?:[a-zа-я]|Mr|Mrs|Ms|Dr|Prof|St|Mt|Jr|Sr|Gen|Sen|Rep|Gov|Lt|Col|Capt|Rev|No|Fig|Vol|pp|vs|al|cf|ca"
    r"|approx|Jan|Feb|Mar|Apr|Jun|Jul|Aug|Sept?|Oct|Nov|Dec|Inc|Ltd|Co|Corp|гг|млн|млрд|тыс|руб)$"
)
_LOWER_CASE_NEXT = re.compile(r"[ \t]+[a-zа-я]")
_CODE_NAME_NEXT = re.compile(r"[ \t]+[a-z]+[_.(][\w)]")
_CAPITAL_LETTER = re.compile(r"(?:^|[\s(.])[A-ZÀ-ÖØ-ÞА-Я]$")
_NAMED_BY_A_LETTER = re.compile(
    r"\b(?:vitamin|hepatitis|type|class|group|grade|plan|series|appendix|annex|option|phase|model|drive|level)"
    r" [A-Z]$",
    re.IGNORECASE,
)
_OPENING_WORD = re.compile(
    r"\s+(?:The|This|That|These|Those|There|Then|They|Their|It|Its|In|If|Is|An?|As|At|By|For|From|But|And|However|He|She"
    r"|We|You|When|While|With|Most|Many|Some|Each|Both|All|No|On|One|Other|To|After|Since|Such)\b(?!\.)"
)


def sentence_spans(text: str) -> Iterator[tuple[int, int]]:
    """The start and end of each sentence, without the spaces around it. A line break ends one too."""
    start = 0
    for end in _END.finditer(text):
        if end[0].startswith(".") and "[" not in end[0] and _goes_on(text, end.start(), end.end()):
            continue
        yield from _trimmed(text, start, end.end())
        start = end.end()
    yield from _trimmed(text, start, len(text))


def split_sentences(text: str) -> list[str]:
    return [text[start:end] for start, end in sentence_spans(text)]


def _goes_on(text: str, stop: int, after: int) -> bool:
    before = text[max(0, stop - 40) : stop]
    if _CAPITAL_LETTER.search(before[-2:]):
        # "John F. Kennedy" goes on and "vitamin C. The" does not: no surname is one of the words that open sentences.
        names_a_thing = _NAMED_BY_A_LETTER.search(before)
        return bool(_LOWER_CASE_NEXT.match(text, after)) or not (names_a_thing or _OPENING_WORD.match(text, after))
    if _LOWER_CASE_NEXT.match(text, after):
        return not _CODE_NAME_NEXT.match(text, after) or bool(_ABBREVIATION.search(before[-8:]))
    return bool(_ABBREVIATION.search(before[-8:]))


def _trimmed(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    piece = text[start:end]
    if piece.strip():
        yield start + len(piece) - len(piece.lstrip()), start + len(piece.rstrip())
