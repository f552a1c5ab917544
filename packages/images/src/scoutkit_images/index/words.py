"""Finds words in recognised text, whatever their script, and in spite of OCR's slips."""

import json
import re
import unicodedata
import zlib
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import accumulate, groupby

from rapidfuzz import fuzz

from scoutkit.errors import InputError
from scoutkit_images.geometry import Region
from scoutkit_images.index.store import Database, add_content
from scoutkit_images.ocr.lines import bounds, in_blocks
from scoutkit_images.results import TextLine

MOST_RANKED = 1000
_MOST_CHARS = 500
_MOST_PIECES = 8
_LEAST_LIKENESS = 0.81
_INSIDE_A_WORD = 0.85
_IN_ANY_ORDER = 0.9
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
# What OCR takes for one another: digits and letters, and Cyrillic and Latin letters of one shape.
_LOOKALIKES = str.maketrans("01iıаеорсухкмтнві", "olllaeopcyxkmthbl")


def search_form(text: str) -> str:
    """Words between single spaces, without case, accents or punctuation. Scripts without spaces get none."""
    plain = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text.casefold()))
    plain = unicodedata.normalize("NFC", plain).lower().translate(_LOOKALIKES).replace("rn", "m")
    words = "".join(each if unicodedata.category(each)[0] in "LMN" else " " for each in plain).split()
    return re.sub(f" (?=[{_UNSPACED}])|(?<=[{_UNSPACED}]) ", "", f" {' '.join(words)} ")


def save(db: Database, lines: Sequence[TextLine]) -> int:
    ordered = [line for _, own in groupby(lines, key=lambda line: line.frame) for line in in_blocks(list(own))]
    rows = [(line.text, line.region, round(line.confidence, 2), line.frame) for line in ordered]
    number = add_content(db, zlib.compress(json.dumps(rows, ensure_ascii=False).encode()))
    db.execute(
        "INSERT INTO words (rowid, folded) VALUES (?, ?)", (number, search_form(" ".join(row[0] for row in rows)))
    )
    return number


def load(db: Database, number: int) -> list[TextLine]:
    """Release 0.1.0 stored no frame, and read only the first."""
    row = db.execute("SELECT data FROM contents WHERE id = ?", (number,)).fetchone()
    return [
        TextLine(text=text, region=Region(*region), confidence=confidence, frame=next(iter(frame), 1))
        for text, region, confidence, *frame in (json.loads(zlib.decompress(row[0])) if row else ())
    ]


class Phrase:
    def __init__(self, text: str, argument: str = "text") -> None:
        if len(text) > _MOST_CHARS:
            raise InputError(f"`{argument}` is over {_MOST_CHARS} characters. Give a few words that the picture holds.")
        self._whole = search_form(text)
        if not self._whole.strip():
            raise InputError(f"`{argument}` has no letters or digits. Give a few words that the picture holds.")
        self._words = [word for word in dict.fromkeys(map(search_form, text.split())) if word.strip()]

    def rank(self, db: Database, among: Collection[int]) -> tuple[dict[int, float], bool]:
        """Scores up to 1, for an exact match, of the texts that hold it; and whether there were too many to score."""
        votes: Counter[int] = Counter()
        for piece in self._pieces():
            if len(piece) >= 3:
                rows = db.execute("SELECT json_group_array(rowid) FROM words WHERE words MATCH ?", (f'"{piece}"',))
            else:
                rows = db.execute("SELECT json_group_array(id) FROM words_content WHERE instr(c0, ?)", (piece,))
            votes.update(filter(among.__contains__, json.loads(rows.fetchone()[0])))
        likely = json.dumps([number for number, _ in votes.most_common(MOST_RANKED)])
        texts = db.execute("SELECT rowid, folded FROM words WHERE rowid IN (SELECT value FROM json_each(?))", (likely,))
        scores = {number: score for number, folded in texts if (score := self._score(folded))}
        return scores, len(scores) == MOST_RANKED < len(votes)

    def matching(self, lines: Sequence[TextLine]) -> list[TextLine]:
        """Those that hold it exactly, or failing any, the ones that nearly do."""
        scores = [self._score(search_form(line.text)) for line in lines]
        least = 1 if 1 in scores else _LEAST_LIKENESS * _IN_ANY_ORDER
        return [line for line, score in zip(lines, scores, strict=True) if score >= least]

    def count(self, lines: Sequence[TextLine]) -> int:
        return sum(self._whole in search_form(line.text) for line in lines)

    def place(self, stored: Sequence[TextLine]) -> TextLine | None:
        """The line that holds it, or the lines over which it runs."""
        if not stored:
            return None
        folded = [search_form(line.text) for line in stored]
        text, ends = "".join(folded), list(accumulate(map(len, folded)))
        needle = self._whole if _likeness(self._whole, text) else max(self._words, key=len)
        found = fuzz.partial_ratio_alignment(needle, text)
        assert found
        margin = len(needle) // 5  # The fit is loose at its ends.
        start, stop = found.dest_start + margin, found.dest_end - margin
        lines = [
            line for line, own, end in zip(stored, folded, ends, strict=True) if end - len(own) < stop and end > start
        ]
        lines = lines or [stored[0]]
        text, confidence = " ".join(line.text for line in lines), min(line.confidence for line in lines)
        return replace(lines[0], text=text, region=bounds(line.region for line in lines), confidence=confidence)

    def _pieces(self) -> set[str]:
        """A text that is only a few slips away holds at least one of these as it is."""
        bare = self._whole.strip()
        count = max(1, min(_MOST_PIECES - 2, len(bare) // (4 if bare.isascii() else 3)))
        pieces = {bare[len(bare) * at // count : len(bare) * (at + 1) // count] for at in range(count)}
        if count == 1 and len(self._whole) > 5:  # One slip in fewer letters is no longer a near match.
            pieces |= {self._whole[: len(self._whole) // 2], self._whole[len(self._whole) // 2 :]}
        return {*pieces, self._whole, max(self._words, key=len).strip()}

    def _score(self, folded: str) -> float:
        together = _likeness(self._whole, folded)
        if together >= _IN_ANY_ORDER or len(self._words) == 1:
            return together
        apart = 0.0
        for word in self._words:
            if not (likeness := _likeness(word, folded)):
                return together
            apart += likeness / len(self._words)
        return max(together, apart * _IN_ANY_ORDER)


def _likeness(needle: str, folded: str) -> float:
    if needle in folded:
        return 1
    if re.fullmatch(r"[ ol]*\d[ ol\d]*", needle):  # A number that is one digit away is another number.
        return 0
    # The shorter of two strings is sought in the longer, so a short text must not be found in the query.
    near = fuzz.partial_ratio(needle, folded.ljust(len(needle) + 1), score_cutoff=_LEAST_LIKENESS * 100) / 100
    bare = needle.strip()
    return max(near, _INSIDE_A_WORD) if len(bare) > 3 and bare in folded else near
