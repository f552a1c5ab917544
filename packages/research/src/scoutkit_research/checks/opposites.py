"""Words that turn a statement round when one is put for the other."""

import re

from scoutkit_research.checks.wording import NEGATION, WORD, content_terms

# Each line holds words of one sense, a slash, and words of the opposite sense.
_TABLE = """
increase rise rose risen grow grew raise gain / decrease fall fell shrink shrank decline drop reduce lower cut
higher more above larger greater bigger longer / lower less fewer below smaller shorter
highest largest most maximum longest greatest / lowest smallest least minimum shortest
high large big long / low small short
fast faster quick quickly / slow slower slowly
won win / lost lose
open / close
approve accept allow permit / reject refuse ban forbid forbidden prohibit deny
before earlier prior / after later
first / last
start begin beginning / end stop finish
inside within / outside
include / exclude omit
enable / disable
add / remove delete
true / false
positive / negative
same identical equal / different
easy simple / difficult hard
good better best / bad worse worst
always / never sometimes
all every / one some
any anyone everyone / only
required mandatory must / optional
automatic automatically / manual manually
exact exactly precise / approximate approximately
succeed success / fail failure
public / private
internal / external
input / output
import / export
parent / child
new newer newest / old older oldest
north northern / south southern
east eastern / west western
upper / lower
profit / loss
buy bought / sell sold
增长 增加 上升 上涨 提高 / 下降 减少 下跌 降低
最大 最高 最多 高于 大于 / 最小 最低 最少 低于 小于
之前 以前 首先 / 之后 以后 最后
允许 启用 开启 / 禁止 禁用 关闭
成功 / 失败
好 优点 / 坏 缺点
自动 / 手动
вырос выросла выросло выросли / снизился снизилась снизилось снизились упал упала упало упали
выше больше / ниже меньше
"""
_ENDING = re.compile(r"(?<=[a-z]{3})(?:(?<=pp)ed|ing|ed|es|(?<!s)s|e)$")
_NEGATING_PREFIXES = ("un", "in", "im", "ir", "non", "dis")
# These deny something without a word such as "not".
IMPLIED_NEGATION = re.compile(
    r"\b(?:without|unless|except|only|nothing|nobody|lack\w*|forbid\w*|prohibit\w*|prevent\w*|skip\w*|omit\w*|limit\w*|disabl\w*|ignor\w*"
    r"|fail\w*|avoid\w*|instead|rather than|exclud\w*|discourag\w*|refus\w*|free of|un(?!der|til|i[tqxov])\w{4,}"
    r"|im(?:poss|mut)\w+|in(?:val|fin|exa|sig|sen|comp)\w+|non-?\w{3,}|\w{3,}less)\b|禁止|避免|忽略|只|无",
    re.IGNORECASE,
)


def _root(word: str) -> str:
    return _ENDING.sub("", word.lower())


_PAIRS = [[frozenset(map(_root, side.split())) for side in line.split("/")] for line in _TABLE.strip().split("\n")]


def are_opposites(one: str, other: str) -> bool:
    one, other = _root(one), _root(other)
    if any((one in a and other in b) or (one in b and other in a) for a, b in _PAIRS):
        return True
    short, long = sorted((one, other), key=len)
    return len(short) > 3 and long.endswith(short) and long.removesuffix(short) in _NEGATING_PREFIXES


def opposite_in(claim: str, sentence: str) -> str:
    """A word of the claim whose opposite stands in the sentence, where neither has both. Otherwise ""."""
    ours, theirs = _possible_words(claim), _possible_words(sentence)
    for pair in _PAIRS:
        for one, other in (pair, pair[::-1]):
            if (
                (used := one & ours.keys())
                and other & theirs.keys()
                and not (other & ours.keys() or one & theirs.keys())
            ):
                return ours[min(used)]
    return ""


def negated_terms(sentence: str, reach: int = 1) -> set[str]:
    """The first `reach` content words after each negation, within its clause."""
    return {
        term
        for found in NEGATION.finditer(sentence)
        for term in content_terms(re.split(r"[,;:，；。()]|\bbut\b", sentence[found.end() :][:80])[0])[:reach]
    }


def _possible_words(text: str) -> dict[str, str]:
    """By their roots. Chinese has no spaces, so any one or two characters may be a word."""
    words = [*WORD.findall(text), *re.findall(r"(?=([\u4e00-\u9fff]{2}))", text), *re.findall(r"[\u4e00-\u9fff]", text)]
    return {_root(word): word for word in words}
