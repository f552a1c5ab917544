"""A rough guess at a text's language: enough to know when comparing words would be meaningless."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass
from functools import cache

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
FILLER = frozenset(f"{_ENGLISH_FILLER} {_OTHER_FILLER}".split())
_WORD = re.compile(r"[^\W\d_]+")
_CODE = re.compile(r"```.*?```|`[^`\n]*`|\]\([^()\s]*\)|https?://\S+|\b[A-Za-z]++[_.(][A-Za-z_.()]+", re.DOTALL)
_SAMPLE_CHARS = 1500
# One character of these says about as much as three letters.
_WEIGHTS = {"CJK": 3, "HIRAGANA": 3, "KATAKANA": 3, "HANGUL": 3}


@dataclass(frozen=True)
class Language:
    """`code` is as in ISO 639-1, or "" where the text does not tell."""

    script: str
    code: str

    def may_be(self, other: "Language") -> bool:
        return self.script == other.script and (self.code == other.code or not (self.code and other.code))


def language_of(text: str) -> Language:
    middle = len(text) // 2
    sample = text if middle < _SAMPLE_CHARS else f"{text[:_SAMPLE_CHARS]} {text[middle : middle + _SAMPLE_CHARS]}"
    sample = _CODE.sub(" ", sample)
    script = _main_script(sample)
    if script == "CJK":
        return Language(script, "ja" if re.search("[\u3040-\u30ff]", sample) else "zh")
    return Language(script, _by_common_words(sample, script))


def _main_script(text: str) -> str:
    scripts: Counter[str] = Counter()
    for letter, count in Counter(filter(str.isalpha, text)).items():
        script = unicodedata.name(letter, "?").split()[0]
        scripts["CJK" if script.endswith("ANA") else script] += count * _WEIGHTS.get(script, 1)
    # Names and commands stay in Latin letters in every language, so those count for less.
    scripts["LATIN"] //= 2
    return max(scripts, key=scripts.__getitem__)


def _by_common_words(text: str, script: str) -> str:
    """One word proves nothing, since "MIT" and "Los Angeles" stand in English texts too."""
    first, *rest = [word for word in _WORD.findall(text) if script == "LATIN" or not word.isascii()] or [""]
    words = {first.lower(), *rest}
    counts = Counter({code: len(words & common) for code, common in _common_words().items()})
    (code, most), (_, next_most) = counts.most_common(2)
    return code if most > max(1, next_most) else ""


@cache
def _common_words() -> dict[str, set[str]]:
    import stopwordsiso

    return {code: stopwordsiso.stopwords(code) for code in stopwordsiso.langs()}
