"""Narrows a folder's files by what is in them. Only files that a walk has just found can come out."""

import math
import os
import time
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path
from typing import Any

from scoutkit.config import Settings
from scoutkit.errors import ConfigError, InputError, RefusedError, ScoutkitError
from scoutkit.models.interface import ImageTextModel
from scoutkit.models.local.catalogue import HOW_TO_GET_THE_EXTRA, IMAGE_TEXT, has_extra
from scoutkit.paths.allowed import AllowedRoots
from scoutkit.paths.trouble import DamagedIndexError
from scoutkit_images.index import copies, descriptions, kinds, store, words
from scoutkit_images.index.confirming import Confirmer, File, Group
from scoutkit_images.index.filling import Files, Filler
from scoutkit_images.listing.parse_filters import seconds_of
from scoutkit_images.listing.query import Sought
from scoutkit_images.listing.scanning import Found
from scoutkit_images.ocr.rapid import Rapid
from scoutkit_images.ocr.recognising import quick_engines
from scoutkit_images.opening import Opener
from scoutkit_images.results import ListedImage, TextLine

_WAIT_SECONDS = 20
_NEVER = 10**12
_MAY_HAVE_FRAMES = (".gif", ".apng", ".tif", ".tiff")
_MOST_DESCRIPTION_CHARS = 500


@dataclass
class Search:
    """The files that still match, and what was learnt on the way."""

    home: Path
    folder: Path
    files: Files
    deadline: float
    unread: set[str] = field(default_factory=set)
    problems: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    scores: dict[str, float] = field(default_factory=dict)
    groups: dict[str, int] = field(default_factory=dict)
    identical: set[int] = field(default_factory=set)
    """The groups whose files have the same bytes."""
    ranks: dict[str, int] = field(default_factory=dict)
    """The higher, the earlier."""
    taken: dict[str, str] = field(default_factory=dict)
    phrase: words.Phrase | None = None
    texts: dict[str, int] = field(default_factory=dict)

    def keep(self, names: Iterable[str]) -> None:
        self.files = {name: self.files[name] for name in names}

    def file(self, name: str) -> File:
        return File(name, Path(os.path.realpath(self.folder / name)), store.stamp_of(self.files[name]))

    def keep_scored(self, values: dict[str, int], scores: dict[int, float]) -> None:
        self.scores = {name: scores[number] for name, number in values.items() if number in scores}
        self.ranks = {name: round(score * 1e6) for name, score in self.scores.items()}
        self.keep(self.scores)

    def explain(self, names: Sequence[str], images: Sequence[ListedImage]) -> tuple[ListedImage, ...]:
        with store.opened(self.home) as db:
            texts = {name: words.load(db, self.texts[name]) for name in names if self.phrase and name in self.scores}
        return tuple(
            replace(
                image,
                line=self.phrase.place(texts.get(name, ())) if self.phrase else None,
                places=self.phrase.count(texts.get(name, ())) if self.phrase else 0,
                score=self.scores.get(name),
                group=self.groups.get(name),
                identical=self.groups.get(name) in self.identical,
                taken=datetime.fromisoformat(self.taken[name]) if name in self.taken else None,
            )
            for name, image in zip(names, images, strict=True)
        )

    def taken_seconds(self, name: str, descending: bool) -> int:
        """A picture without a capture date comes last either way."""
        return round(_seconds_of_text(self.taken[name])) if name in self.taken else _NEVER * (-1 if descending else 1)


class PictureIndex:
    def __init__(self, settings: Settings, roots: AllowedRoots, opener: Opener) -> None:
        self._settings = settings
        self._home = settings.scoutkit_home
        self._roots = roots
        self._opener = opener
        self._rapid = Rapid()
        self._filler = Filler(self._home, opener, self._rapid.close)
        self._model: ImageTextModel | None = None

    def close(self) -> None:
        self._filler.close()
        self._rapid.close()

    def search(self, folder: Path, found: Found, sought: Sought) -> Search:
        with suppress(DamagedIndexError):
            return self._search(folder, found, sought)
        return self._search(folder, found, sought)

    def _search(self, folder: Path, found: Found, sought: Sought) -> Search:
        """The cheapest test goes first, so the dearer ones read fewer files."""
        deadline = time.monotonic() + min(_WAIT_SECONDS, self._settings.scoutkit_wait_s)
        search = Search(self._home, folder, dict(zip(found.names, found.statuses, strict=True)), deadline)
        search.phrase = words.Phrase(sought.text) if sought.text else None
        if sought.limits_taken:
            self._by_date(search, *sought.taken_range)
        groups = self._groups(search, found.links) if sought.duplicates else []
        if sought.duplicates:
            search.keep(file.name for group in groups for file in group.files)
        candidates = search.files
        if sought.similar_to:
            self._by_example(search, self._locate_example(folder, sought.similar_to))
        if sought.shows:
            self._by_description(search, sought.shows)
        if search.phrase:
            self._by_words(search, search.phrase)
        if sought.needs_dates and not sought.limits_taken:
            dates = self._values(search, kinds.TAKEN)
            search.taken = {name: value for name, value in dates.items() if value}
            if undated := len(dates) - len(search.taken):
                search.notes.append(f"Listed last for having no capture date: {undated}.")
        if sought.duplicates:
            # A small or turned copy may fail a test that its original passes, so a group stays whole.
            groups = [group for group in groups if any(file.name in search.files for file in group.files)]
            search.groups = {file.name: number for number, group in enumerate(groups, 1) for file in group.files}
            search.identical = {number for number, group in enumerate(groups, 1) if group.is_identical}
            search.ranks = {name: -place for place, name in enumerate(search.groups)}
            search.files = {name: candidates[name] for name in search.groups}
        return search

    def fill(self, folder: Path, found: Found, on_progress: Callable[[str, int, int], None]) -> tuple[str, ...]:
        files = dict(zip(found.names, found.statuses, strict=True))
        notes = dict.fromkeys(found.problems)
        makers: list[Callable[[], kinds.Kind]] = [
            lambda: kinds.TAKEN,
            lambda: kinds.COPIES,
            lambda: kinds.shows(self._image_text_model()),
            lambda: kinds.text(quick_engines(self._rapid), self._settings.redact),
        ]
        for make in makers:
            try:
                kind = make()
            except ConfigError as missing:
                notes[str(missing)] = None
                continue

            def report(left: int, name: str = kind.name) -> None:
                on_progress(name, len(files) - left, len(files))

            known = self._filler.learn(kind, folder, files, math.inf, report)
            report(len(known.unread))
            notes |= dict.fromkeys(known.problems)
        self._groups(Search(self._home, folder, files, math.inf), found.links)
        return tuple(notes)

    def stored_text(self, path: Path, status: os.stat_result) -> list[TextLine] | None:
        """None unless a search has read the file as it is now."""
        with suppress(ScoutkitError), store.opened(self._home) as db:
            fact = store.fact_of(db, "text", path)
            return words.load(db, fact[3]) if fact and fact[0] == store.stamp_of(status) and not fact[2] else None
        return None

    def _values(self, search: Search, kind: kinds.Kind) -> dict[str, Any]:
        known = self._filler.learn(kind, search.folder, search.files, search.deadline)
        search.unread.update(known.unread)
        search.problems += known.problems
        return known.values

    def _by_date(self, search: Search, after: float, before: float) -> None:
        values = self._values(search, kinds.TAKEN)
        dated = sorted(filter(None, values.values()))
        # Times sort as their texts do, so only a few have to be parsed.
        start, stop = (bisect_left(dated, limit, key=_seconds_of_text) for limit in (after, before))
        within = set(dated[start:stop])
        search.taken = {name: value for name, value in values.items() if value in within}
        search.keep(search.taken)
        if undated := len(values) - len(dated):
            search.notes.append(f"Left out for having no capture date: {undated}. `after` and `before` test any file.")

    def _locate_example(self, folder: Path, pasted: str) -> Path:
        """A listing names files from its own folder, so that is where a relative path is sought first."""
        with suppress(InputError, RefusedError):
            return self._roots.locate(folder / pasted)
        return self._roots.locate(pasted)

    def _by_example(self, search: Search, example: Path) -> None:
        with self._opener.open(example) as (source, status):
            mark = kinds.COPIES.read(source, example)
        values = self._values(search, kinds.COPIES)
        with store.opened(self._home) as db:
            originals = set(copies.originals_of(db, mark))
        alike = [
            search.file(name)
            for name, number in values.items()
            if number in originals and search.folder / name != example
        ]
        wanted = File("", example, store.stamp_of(status))
        with self._confirming(search) as confirmer:
            search.keep(
                file.name for file in alike if (found := confirmer.differences(file, [wanted])) and found[0] <= 1
            )

    @contextmanager
    def _confirming(self, search: Search) -> Iterator[Confirmer]:
        with store.opened(self._home) as db:
            yield (confirmer := Confirmer(db, self._roots, self._opener, search.deadline))
        search.unread.update(confirmer.unread)
        search.problems += confirmer.problems

    def _by_description(self, search: Search, description: str) -> None:
        if len(description) > _MOST_DESCRIPTION_CHARS:
            raise InputError(f"`shows` is over {_MOST_DESCRIPTION_CHARS} characters. Describe it in one sentence.")
        model = self._image_text_model()
        wanted = model.text_vector(description)
        values = self._values(search, kinds.shows(model))
        with store.opened(self._home) as db:
            search.keep_scored(values, descriptions.rank(db, wanted, values.values()))
        if values and not search.files:
            search.notes.append(
                f"Nothing fits that description, among {len(values)} looked at. Describe it in other words, "
                "or leave out `shows` and set `thumbnails` to see them."
            )
        if sum(letter.isalpha() and not letter.isascii() for letter in description) > len(description) / 4:
            search.notes.append("The model behind `shows` knows little but English. Describe the picture in English.")

    def _by_words(self, search: Search, phrase: words.Phrase) -> None:
        search.texts = self._values(search, kinds.text(quick_engines(self._rapid), self._settings.redact))
        with store.opened(self._home) as db:
            scores, too_many = phrase.rank(db, set(search.texts.values()))
        search.keep_scored(search.texts, scores)
        if not scores and any(name.lower().endswith(_MAY_HAVE_FRAMES) for name in search.texts):
            search.notes.append(f"Of an animation or a file of pages, at most {kinds.MOST_FRAMES} frames were read.")
        if too_many:
            search.notes.append(f"More than {words.MOST_RANKED} pictures may hold this. Give more words, or a filter.")

    def _groups(self, search: Search, links: set[str]) -> list[Group]:
        """The groups that waste most space come first, and within each the largest file."""
        values = self._values(search, kinds.COPIES)
        for link in links:  # A link and its file are not two copies: deleting the file would lose both.
            values.pop(link, None)
        counts, by_original = Counter(values.values()), defaultdict(list)
        for name, number in values.items():
            if counts[number] > 1:
                by_original[number].append(search.file(name))
        with self._confirming(search) as confirmer:
            groups = [group for alike in by_original.values() for group in confirmer.groups(alike)]

        def size_of(file: File) -> int:
            return search.files[file.name].st_size

        for group in groups:
            group.files.sort(key=lambda file: (size_of(file), file.name), reverse=True)
        return sorted(groups, key=lambda group: (-sum(map(size_of, group.files[1:])), group.files[0].name))

    def _image_text_model(self) -> ImageTextModel:
        if self._model is None:
            if not (folder := IMAGE_TEXT.folder(self._settings)):
                remedy = "Run `scoutkit models` to download it" if has_extra() else HOW_TO_GET_THE_EXTRA
                raise ConfigError(
                    f"`shows` needs a local model. {remedy}. Until then, set `thumbnails` to see contact sheets."
                )
            from scoutkit.models.local.siglip import Siglip

            self._model = Siglip(folder)
        return self._model


def _seconds_of_text(taken: str) -> float:
    return seconds_of(datetime.fromisoformat(taken))
