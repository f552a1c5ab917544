"""Arabic and Hebrew in the order in which they are read. A file may draw their letters in any order."""

import re
import unicodedata
from collections.abc import Sequence

_LETTERS = "\u0590-\u065f\u066e-\u06ef\u06fa-\u08ff\ufb1d-\ufdff\ufe70-\ufefc"
RIGHT_TO_LEFT = re.compile(f"[{_LETTERS}]")
_SHAPED = re.compile("[\ufb1d-\ufdff\ufe70-\ufefc]+")
_MIRRORED = str.maketrans("()[]", ")(][")


def in_reading_order(pieces: Sequence[str]) -> str:
    """`pieces` are a line's letters, left-to-right words and spaces, as they stand from left to right."""
    kinds = ["R" if RIGHT_TO_LEFT.search(piece) else "L" if any(map(str.isalnum, piece)) else "" for piece in pieces]
    latin = sum(sum(map(str.isalpha, piece)) for piece, kind in zip(pieces, kinds, strict=True) if kind == "L")
    main = "R" if kinds.count("R") >= latin else "L"
    runs: list[tuple[str, list[str]]] = []
    for at, piece in enumerate(pieces):
        kind = kinds[at] or _between(pieces, kinds, at, main)
        if not runs or runs[-1][0] != kind:
            runs.append((kind, []))
        runs[-1][1].append(piece)
    texts = ["".join(reversed(run) if kind == "R" else run) for kind, run in runs]
    text = "".join(reversed(texts) if main == "R" else texts)
    text = _SHAPED.sub(lambda shaped: unicodedata.normalize("NFKC", shaped[0]), text)
    # Some files name a bracket by its shape and others by its meaning.
    return text.translate(_MIRRORED) if re.match(r"[^(]*\).*\(", text) else text


def _between(pieces: Sequence[str], kinds: list[str], at: int, main: str) -> str:
    """A space or a mark runs as its neighbours do if they agree. Two numbers with a space between are read apart."""
    before = next((each for each in range(at - 1, -1, -1) if kinds[each]), None)
    after = next((each for each in range(at + 1, len(kinds)) if kinds[each]), None)
    if before is None or after is None or kinds[before] != kinds[after]:
        return main
    are_numbers = not any(map(str.isalpha, pieces[before] + pieces[after]))
    return main if are_numbers and " " in pieces[before:after] else kinds[before]
