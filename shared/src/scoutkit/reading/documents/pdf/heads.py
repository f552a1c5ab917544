"""The heads of a table without upright lines: which columns each stands over, and which lines are one head."""

from collections.abc import Sequence
from itertools import groupby

from scoutkit.reading.documents.pdf.columns import Rows, Span
from scoutkit.reading.documents.pdf.drawing import Rule
from scoutkit.reading.documents.pdf.phrases import Phrase
from scoutkit.reading.documents.pdf.table import is_ruled_between, joined


def head_rows(lines: Rows, spans: list[Span], level: Sequence[Rule]) -> tuple[list[list[str]], bool]:
    """A row for each level of heads, with a head repeated over its columns; and whether any of that was guessed."""
    stacks: list[list[tuple[range, float, str]]] = [[] for _ in spans]
    is_unsure = False
    for line in lines:
        phrases = [part for phrase in line for part in _split(phrase, spans, is_lowest=line is lines[-1])]
        own = [_under(phrase, spans) for phrase in phrases]
        for at, phrase in enumerate(phrases):
            columns = own[at]
            if line is not lines[-1] and columns.start:
                columns = _underlined(phrase, phrases, spans, level) or _centred(phrases, own, at, spans)
                is_unsure |= len(columns) > 1 and not _underlined(phrase, phrases, spans, level)
            for stack in stacks[columns.start : columns.stop]:
                middle = (phrase.left + phrase.right) / 2
                is_apart = not stack or (len(columns) > 1 and is_ruled_between(stack[-1][1], phrase.y, middle, level))
                if not is_apart and stack[-1][0] == columns:
                    stack[-1] = (columns, phrase.y, joined([stack[-1][2], phrase.text]))
                else:
                    stack.append((columns, phrase.y, phrase.text))
    depth = max(map(len, stacks))
    return [[stack[min(at, len(stack) - 1)][2] if stack else "" for stack in stacks] for at in range(depth)], is_unsure


def _under(phrase: Phrase, spans: list[Span]) -> range:
    """The columns that it overlaps; or the two that it stands midway between; or the nearest."""
    slack = min(phrase.size / 2, (phrase.right - phrase.left) / 3)
    over = [at for at, (left, right) in enumerate(spans) if phrase.left + slack < right and left < phrase.right - slack]
    if not over:
        gaps = [max(left - phrase.right, phrase.left - right) for left, right in spans]
        over = [min(range(len(spans)), key=gaps.__getitem__)]
    return range(over[0], over[-1] + 1)


def _split(phrase: Phrase, spans: list[Span], *, is_lowest: bool) -> list[Phrase]:
    """The heads of narrow columns stand only a space apart. Each then lines up with its column."""
    if len(_under(phrase, spans)) < 2:
        return [phrase]
    groups = [(own, list(words)) for own, words in groupby(phrase.words, lambda w: _under(phrase.part([w]), spans))]
    parts = [(spans[own.start], phrase.part(words)) for own, words in groups]
    lines_up = all(
        min(abs(part.right - right), abs(part.left + part.right - left - right) / 2) < 0.45 * part.size
        for (left, right), part in parts
    )
    starts_anew = not any(part.text[0].islower() for _, part in parts[1:])
    is_many = all(len(own) == 1 for own, _ in groups) and (is_lowest or (lines_up and starts_anew))
    return [part for _, part in parts] if is_many else [phrase]


def _underlined(phrase: Phrase, line: list[Phrase], spans: list[Span], level: Sequence[Rule]) -> range | None:
    """The columns along a rule that stands under this head and under no other."""
    for rule in level:
        if 0 < phrase.y - rule.at < 1.1 * phrase.size and rule.start > spans[0][1] - phrase.size:
            over = [at for at, (left, right) in enumerate(spans) if rule.covers((left + right) / 2)]
            if over and [each for each in line if rule.covers((each.left + each.right) / 2)] == [phrase]:
                return range(over[0], over[-1] + 1)
    return None


def _centred(line: list[Phrase], own: list[range], at: int, spans: list[Span]) -> range:
    """The widest run of columns, up to its neighbours, that a head is centred over."""
    phrase, values = line[at], [each for each in own if each.start]
    share, rest = divmod(len(spans) - 1, len(values))
    even = [range(1 + n * share, 1 + (n + 1) * share) for n in range(len(values))]
    fits = all(a.start in b and a[-1] in b for a, b in zip(values, even, strict=True))
    if len(values) > 1 and not rest and fits:
        return even[values.index(own[at])]
    low = max(1, own[at - 1].stop) if at else 1
    high = own[at + 1].start if at + 1 < len(own) else len(spans)
    runs = [range(a, b) for a in range(low, own[at].start + 1) for b in range(own[at].stop, high + 1)] or [own[at]]

    def offset(run: range) -> float:
        return abs(spans[run.start][0] + spans[run[-1]][1] - phrase.left - phrase.right) / 2

    left, right = spans[own[at].start]
    if len(own[at]) == 1 and min(offset(own[at]), abs(phrase.right - right), abs(phrase.left - left)) < phrase.size:
        return own[at]
    best = min(map(offset, runs))
    return max((run for run in runs if offset(run) < best + phrase.size), key=len)
