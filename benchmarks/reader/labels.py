"""Turns a page's labelled text into a label for each of its blocks."""

from collections import defaultdict
from itertools import accumulate, pairwise

from benchmarks.reader.pages import words_of


def label_blocks(texts: list[str], truth: str) -> list[float]:
    """The share of each block's words that are main content. Each labelled word is matched once, long runs first."""
    blocks = [words_of(text) for text in texts]
    spans = list(pairwise([0, *accumulate(map(len, blocks))]))
    page, wanted = [word for block in blocks for word in block], words_of(truth)
    matched, used = [False] * len(page), [False] * len(wanted)
    for length in (30, 12, 6, 4):
        _match_runs(page, wanted, matched, used, length)
    # Short blocks are ambiguous ("Pricing" is in the menu too), so they count only near what has matched.
    left_over = defaultdict(int)
    for word, is_used in zip(wanted, used, strict=True):
        left_over[word] += not is_used
    for reach in (1, 4, 15):
        for first, last in spans:
            rest = [at for at in range(first, last) if not matched[at]]
            found = [at for at in rest if left_over[page[at]] > 0]
            if rest and len(found) >= 0.8 * len(rest) and any(matched[max(0, first - reach) : last + reach]):
                for at in found:
                    matched[at] = True
                    left_over[page[at]] -= 1
    return [sum(matched[first:last]) / max(1, last - first) for first, last in spans]


def _match_runs(page: list[str], wanted: list[str], matched: list[bool], used: list[bool], length: int) -> None:
    places = defaultdict(list)
    for at in range(len(wanted) - length + 1):
        if not any(used[at : at + length]):
            places[tuple(wanted[at : at + length])].append(at)
    for start in range(len(page) - length + 1):
        if matched[start] or any(matched[start : start + length]):
            continue
        for place in places.get(tuple(page[start : start + length]), ()):
            if not any(used[place : place + length]):
                here, there = start, place
                while here < len(page) and there < len(wanted) and page[here] == wanted[there]:
                    if matched[here] or used[there]:
                        break
                    matched[here] = used[there] = True
                    here, there = here + 1, there + 1
                break
