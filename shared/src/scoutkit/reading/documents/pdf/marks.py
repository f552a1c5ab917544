"""What a page's lines and margins say about its words: strikes, fractions, line numbers and the labels of charts."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise
from statistics import median

from scoutkit.reading.documents.pdf.drawing import Box, Rule
from scoutkit.reading.documents.pdf.phrases import Phrase, phrases_of, rows_of
from scoutkit.reading.documents.pdf.words import Word

_MAX_RULES = 200
_MIN_LINE_NUMBERS = 5
_LABEL_WORDS = 7
_LABEL_REACH = 30  # points around a chart


def with_struck(
    words: list[Word], rules: list[Rule], cut: Callable[[Word, float], list[Word]], *, is_sure: bool
) -> list[Word]:
    """A line through the middle of some letters, and no longer than they are, strikes them out.

    `cut` splits a word at the letter nearest to a place. A reviewer's mark `is_sure`, wherever in the line it runs.
    """
    low, high = (-0.1, 0.8) if is_sure else (0.18, 0.45)
    lines = {(word.y, word.size) for word in words} if rules else ()
    for rule in rules[:_MAX_RULES]:
        if not any(low * size < rule.at - y < high * size for y, size in lines):
            continue
        places = [
            at
            for at, w in enumerate(words)
            if low * w.size < rule.at - w.y < high * w.size
            and min(w.right, rule.end) - max(w.left, rule.start) > w.size / 4
        ]
        if not places:
            continue
        first, last, slack = words[places[0]], words[places[-1]], 0.4 * words[places[0]].size
        if not is_sure and (rule.start < first.left - slack or rule.end > last.right + slack):
            continue
        pieces = [end for at in places for start in cut(words[at], rule.start) for end in cut(start, rule.end)]
        if inside := [at for at, piece in enumerate(pieces) if rule.covers(piece.middle)]:
            pieces[inside[0]] = replace(pieces[inside[0]], text=f"~~{pieces[inside[0]].text}")
            pieces[inside[-1]] = replace(pieces[inside[-1]], text=f"{pieces[inside[-1]].text}~~")
            words = (
                words[: places[0]] + pieces + [w for at, w in enumerate(words) if at > places[0] and at not in places]
            )
    return words


def with_underscores(words: list[Word], level: list[Rule]) -> list[Word]:
    """TeX draws an underscore as a short line between two words."""
    if not (dashes := [rule for rule in level if rule.end - rule.start < 7][:_MAX_RULES]):
        return words
    joined = words[:1]
    for word in words[1:]:
        last = joined[-1]
        gap, slack = word.left - last.right, word.size / 4
        if (
            last.y == word.y
            and slack < gap < 3 * slack
            and any(
                abs(rule.at - word.y) < slack
                and abs(rule.start - last.right) < slack
                and abs(rule.end - word.left) < slack
                for rule in dashes
            )
        ):
            joined[-1] = replace(last, text=f"{last.text}_{word.text}", right=word.right)
        else:
            joined.append(word)
    return joined


def with_fractions(words: list[Word], level: list[Rule]) -> list[Word]:
    """Words drawn one after the other, centred over and under a bar of their own width, become one."""
    bars = [rule for rule in level if rule.end - rule.start < 300][:_MAX_RULES]
    reach = 1.35 * median(word.size for word in words) if words and bars else 0
    for bar in bars:
        near = [at for at, word in enumerate(words) if abs(word.y - bar.at) < reach]
        spanned = [at for at in near if bar.start - 1 < words[at].left and words[at].right < bar.end + 1.5]
        above = [words[at] for at in spanned if words[at].y > bar.at + 1]
        below = [words[at] for at in spanned if words[at].y < bar.at]
        if not above or not below or above + below != words[spanned[0] : spanned[-1] + 1]:
            continue
        size = max(word.size for word in above + below)
        margins = [(half[0].left - bar.start, bar.end - max(word.right for word in half)) for half in (above, below)]
        # An underlined head looks the same, but a fraction stands in a line of text or is short.
        is_in_line = any(
            0 < bar.at - words[at].y < size / 2 and 0 < bar.start - words[at].right < 2 * size for at in near
        )
        is_centred = all(abs(left - right) < 0.3 * size for left, right in margins)
        if is_centred and min(map(sum, margins)) < 0.4 * size and (is_in_line or bar.end - bar.start < 1.8 * size):
            top, bottom = (" ".join(phrase.text for phrase in phrases_of(half)) for half in (above, below))
            full_size = max(size, words[spanned[0] - 1].size if spanned[0] else 0)
            fraction = Word(rf"$\frac{{{top}}}{{{bottom}}}$", bar.start, bar.end, bar.at - full_size / 4, full_size)
            words = [*words[: spanned[0]], fraction, *words[spanned[-1] + 1 :]]
    return words


def without_line_numbers(words: list[Word]) -> list[Word]:
    """They count up evenly in a margin, beside sentences that run on from line to line as no table's rows do."""
    margins = defaultdict(list)
    others = [word for word in words if not word.text.isdecimal()]
    left, right = min((word.left for word in others), default=0), max((word.right for word in others), default=0)
    for word in words:
        if (word.right < left or word.left > right) and word.text.isdecimal() and len(word.text) < 6:
            margins[word.right < left].append(word)
    for numbers in margins.values():
        steps = [int(b.text) - int(a.text) for a, b in pairwise(sorted(numbers, key=lambda word: -word.y))]
        if len(numbers) < _MIN_LINE_NUMBERS or max(map(steps.count, (1, 2, 5, 10))) < 0.8 * len(steps):
            continue
        unwanted = set(map(id, numbers))
        rest = [word for word in words if id(word) not in unwanted]
        rows = rows_of(phrases_of(rest))
        runs_on = sum(
            len(a) == len(b) == 1 and len(a[0].words) > 5 and b[0].text[0].islower() for a, b in pairwise(rows)
        )
        if runs_on >= len(rows) / 5:
            words = rest
    return words


def take_labels(phrases: list[Phrase], chart: Box) -> tuple[list[str], list[Phrase]]:
    """A chart's labels, each by itself, and the other phrases. A shape that lies behind running text has none."""
    area = chart.grown(_LABEL_REACH)
    inside = [p for p in phrases if area.holds((p.left + p.right) / 2, p.y) and len(p.words) <= _LABEL_WORDS]
    prose = [p for p in phrases if chart.holds((p.left + p.right) / 2, p.y) and len(p.words) > _LABEL_WORDS]
    if len(prose) > 1:
        return [], phrases
    labels: list[str] = []
    for before, phrase in pairwise([None, *inside]):
        assert phrase
        is_below = before and 0 < before.y - phrase.y < 1.4 * phrase.size and before.size == phrase.size
        if before and is_below and abs(before.left + before.right - phrase.left - phrase.right) < phrase.size:
            labels[-1] += f" {phrase.text}" if any(map(str.isalpha, labels[-1])) else f"; {phrase.text}"
        else:
            labels.append(phrase.text)
    taken = set(inside)
    return labels, [phrase for phrase in phrases if phrase not in taken]
