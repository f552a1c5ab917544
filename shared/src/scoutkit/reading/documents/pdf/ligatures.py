"""Some files name a ligature by its last letter alone, so that "office" reads "oice". Its width gives it away."""

import re
from collections import defaultdict
from collections.abc import Callable
from statistics import median

# What a letter stands for when it is about twice, and about three times, as wide as it should be.
_MEANINGS = {"i": ("fi", "ffi"), "l": ("fl", "ffl"), "t": ("ft", "ft"), "h": ("Th", "Th"), "f": ("ff", "ff")}
_CANDIDATE = re.compile(r"(?<![^\W\d_])h(?=[aeiouyr])|(?<!f)[ilt]|(?<=[a-z])f(?![filt])")
_TWICE, _THRICE = 1.7, 2.65
_MIN_SAMPLES = 4


def lost_letters(
    text: str, edges: Callable[[int], tuple[float, float]], font: Callable[[int], object]
) -> dict[int, str]:
    """The whole ligature at each place where one was cut short. `font` gives a letter's font and size."""
    if len(re.findall("fi|ﬁ", text)) * 1500 > len(text):  # The file spells its ligatures out, as most do.
        return {}
    widths: dict[str, dict[int, float]] = defaultdict(dict)
    for at in sorted({each.start() for each in _CANDIDATE.finditer(text)}.union(_first(text, "h"))):
        left, right = edges(at)
        widths[text[at]][at] = right - left
    found = {}
    for letter, own in widths.items():
        typical = median(own.values())
        if not (wide := [at for at, width in own.items() if width > 1.4 * typical > 0]):
            continue
        fonts = {at: font(at) for at in own}
        for at in wide:
            fellows = sorted(width for other, width in own.items() if fonts[other] == fonts[at])
            is_spelled = edges(at) in (edges(max(0, at - 1)), edges(at + 1))  # Several letters share one glyph.
            if len(fellows) >= _MIN_SAMPLES and not is_spelled and own[at] > _TWICE * median(fellows) > 0:
                found[at] = _MEANINGS[letter][own[at] > _THRICE * median(fellows)]
    return found


def _first(text: str, letter: str) -> list[int]:
    """Some places of a letter inside words, which show its ordinary width."""
    return [each.start() for each in re.finditer(rf"(?<=[a-z]){letter}", text)][:40]
