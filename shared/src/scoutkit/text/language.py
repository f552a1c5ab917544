"""A rough guess at a text's language: enough to know when comparing words would be meaningless."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass

_ENGLISH_FILLER = (
    "a about after all also an and any are as at be because been before being between both but by can could did do "
    "does during each for from had has have he her here him his how however i if in into is it its like many may me "
    "might more most much must my no nor not of often on once only or other our out over own s same she should since "
    "so some such t than that the their them then there these they this those through thus to too under until up very "
    "was we were what when where whether which while who whom whose why will with within would you your "
    "according additionally furthermore moreover overall including"
)
_OTHER_FILLER = (
    "de del el en es la las los por que se un una y der die das ein eine im ist mit und von zu des du et le les "
    "est dans il di che um uma não het een van а в во для и из к как на не о от по с что это"
)
_ENGLISH = frozenset(_ENGLISH_FILLER.split()) - {"a", "in", "no"}  # words of other languages too
_OTHER_LANGUAGES = frozenset(_OTHER_FILLER.split())
FILLER = frozenset(_ENGLISH_FILLER.split()) | _OTHER_LANGUAGES
_WORD = re.compile(r"[^\W\d_]+")
_CODE = re.compile(r"```.*?```|`[^`\n]*`|\]\([^()\s]*\)|https?://\S+|\b[A-Za-z]++[_.(][A-Za-z_.()]+", re.DOTALL)
_SAMPLE_CHARS = 1500
# One character of these says about as much as three letters.
_WEIGHTS = {"CJK": 3, "HIRAGANA": 3, "KATAKANA": 3, "HANGUL": 3}


@dataclass(frozen=True)
class Language:
    script: str
    is_english: bool | None

    def may_be(self, other: "Language") -> bool:
        return self.script == other.script and {self.is_english, other.is_english} != {True, False}


def language_of(text: str) -> Language:
    middle = len(text) // 2
    sample = text if middle < _SAMPLE_CHARS else f"{text[:_SAMPLE_CHARS]} {text[middle : middle + _SAMPLE_CHARS]}"
    sample = _CODE.sub(" ", sample)
    return Language(_main_script(sample), _is_english(sample))


def _main_script(text: str) -> str:
    scripts: Counter[str] = Counter()
    for letter, count in Counter(filter(str.isalpha, text)).items():
        script = unicodedata.name(letter, "?").split()[0]
        scripts["CJK" if script.endswith("ANA") else script] += count * _WEIGHTS.get(script, 1)
    # Names and commands stay in Latin letters in every language, so those count for less.
    scripts["LATIN"] //= 2
    return max(scripts, key=scripts.__getitem__)


def _is_english(text: str) -> bool | None:
    words = _WORD.findall(text)
    english, other = sum(word in _ENGLISH for word in words), sum(word in _OTHER_LANGUAGES for word in words)
    return None if abs(english - other) < 2 else english > other
