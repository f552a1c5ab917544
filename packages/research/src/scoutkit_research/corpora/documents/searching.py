"""Finds the documents that hold a query's phrases and words. SQLite finds them, and exact matches are confirmed."""

import json
import re
import sqlite3
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import replace

from scoutkit.text.lines import one_line
from scoutkit.text.wanted import Wanted, searchable, wanted_in
from scoutkit.text.words import terms
from scoutkit_research.corpora.documents.index import ROWS_A_FILE, Entry
from scoutkit_research.corpora.documents.pieces import words_of
from scoutkit_search import Answer, Hit

_SCORES = "SELECT rowid, -bm25(pieces, 8, 1, 1) FROM pieces(?)"  # A heading counts eight times.
_ASIDE_SHARE = 0.3
_BEFORE_CHARS, _SNIPPET_CHARS, _MOST_PLACE_CHARS = 100, 300, 100
_MOST_PLACES_TRIED = 30


def search(db: sqlite3.Connection, query: str, among: Mapping[int, Entry], limit: int) -> Answer:
    """Documents that hold every word come first. The answer's `text` says how many there are."""
    if not (among and (wanted := wanted_in(query))):
        return Answer([])
    rows = {each: _rows_holding(db, each) for each in wanted}
    held: dict[int, set[Wanted]] = defaultdict(set)
    for each, found in rows.items():
        for file in {row // ROWS_A_FILE for row in found} | _named(each, among):
            held[file].add(each)
    # A word that stands nowhere may be there with another ending, in a language other than English.
    beginnings = [
        f"{_literal(_root(each))} *" for each in wanted if not (rows[each] or each.is_exact or " " in each.words)
    ]
    near = {row for match in beginnings for (row,) in db.execute("SELECT rowid FROM pieces(?)", (match,))}
    required = {each for each in wanted if each.is_required}
    files = {
        file for file in (*held, *(row // ROWS_A_FILE for row in near)) if file in among and required <= held[file]
    }
    counts = Counter(row for found in rows.values() for row in found)
    together = _rows_holding(db, Wanted(query, is_exact=True)) if len(wanted) > 1 else set()
    best: dict[int, tuple[bool, int, float, int]] = defaultdict(lambda: (False, 0, 0, 0))
    for row, score in db.execute(_SCORES, (" OR ".join([*map(_match, wanted), *beginnings]),)):
        if (file := row // ROWS_A_FILE) in files and (counts[row] or row in near):
            best[file] = max(best[file], (row in together, counts[row], score * (_ASIDE_SHARE if row % 2 else 1), row))

    def rank(file: int) -> tuple[bool, bool, float, int]:
        return len(held[file]) == len(wanted), best[file][0], best[file][2], -file

    hits = [
        _hit(db, among[file].about, best[file][3], wanted, held[file])
        for file in sorted(files, key=rank, reverse=True)[:limit]
    ]
    whole = sum(len(held[file]) == len(wanted) for file in files)
    text = f"{whole:,} of {len(among):,} documents match{'es' * (whole == 1)}."
    if len(files) > whole:
        text += f" Others that hold only some of the words: {len(files) - whole:,}."
    return Answer(hits, text)


def _rows_holding(db: sqlite3.Connection, wanted: Wanted) -> set[int]:
    if not wanted.is_exact:
        return {row for (row,) in db.execute("SELECT rowid FROM pieces(?)", (_match(wanted),))}
    found = db.execute("SELECT rowid, words FROM pieces(?)", (_match(wanted),))
    return {row for row, words in found if wanted.find(words) >= 0}


def _named(wanted: Wanted, among: Mapping[int, Entry]) -> set[int]:
    """An identifier may be a file's name. Other words are found in the title, which is indexed as a heading."""
    if not wanted.is_exact or wanted.is_required:
        return set()
    return {file for file, entry in among.items() if wanted.find(searchable(entry.name)) >= 0}


def _match(wanted: Wanted) -> str:
    own = _literal(wanted.words)
    return own if wanted.is_exact else f"{own} OR stems : {_literal(' '.join(terms(wanted.typed)))}"


def _literal(words: str) -> str:
    """Inside quotation marks, nothing is SQLite's syntax."""
    return '"{}"'.format(re.sub(r'["\0\ud800-\udfff]', " ", words))


def _root(wanted: Wanted) -> str:
    return wanted.words[: max(5, len(wanted.words) - 3)]


def _hit(db: sqlite3.Connection, about: Hit, row: int, wanted: list[Wanted], held: set[Wanted]) -> Hit:
    lacking = ", ".join(each.typed for each in wanted if each not in held)
    mark = f"(Lacks: {one_line(lacking, 80)}) " if lacking else ""
    if not (piece := db.execute("SELECT words, text, places FROM pieces WHERE rowid = ?", (row,)).fetchone()):
        return replace(about, snippet=f"{mark}Its name matches.")
    words, text, places = piece[0], piece[1], json.loads(piece[2])
    # Folding changes a text's length, so the place is found again in the text as it was written.
    at = bisect_left(range(len(text)), _densest(words, wanted) + 1, key=lambda end: len(words_of(text[: end + 1])))
    begins, place = [(0, ""), *places][bisect_right(places, at, key=lambda each: each[0])]
    start = max(begins, text.rfind("\n", 0, at) + 1, at - _BEFORE_CHARS)
    start = start if text[start - 1 : start] in "\n" else max(start, text.find(" ", start, at) + 1)
    shown = text[start : start + 2 * _SNIPPET_CHARS]
    if place and start == begins and place.endswith(shown.partition("\n")[0]):
        shown = shown.partition("\n")[2]
    label = f"{place[-_MOST_PLACE_CHARS:]}: " if place else ""
    return replace(about, snippet=f"{mark}{label}{one_line(shown, _SNIPPET_CHARS)}")


def _densest(words: str, wanted: list[Wanted]) -> int:
    """The offset from which a snippet shows the most of what is wanted."""
    found: list[tuple[int, Wanted]] = []
    for each in wanted:
        at = -1
        for _ in range(_MOST_PLACES_TRIED):
            if (at := each.find(words, at + 1)) < 0:
                break
            found.append((at, each))
        if not each.is_exact and (other := re.search(rf"\b{re.escape(_root(each)[:-1] or each.words)}", words)):
            found += [(other.start(), each)] * all(own != each for _, own in found)

    def worth(start: int) -> tuple[int, bool, int]:
        near = {each for at, each in found if 0 <= at - start < _SNIPPET_CHARS - _BEFORE_CHARS}
        return sum(1 + 2 * each.is_exact for each in near), words[start - 1 : start] in "\n", -start

    return max((at for at, _ in found), key=worth, default=0)
