"""The text of one picture: recognised now, or taken from the index where that would take long."""

import time
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

from scoutkit.errors import InputError
from scoutkit_images.geometry import choose_region
from scoutkit_images.index.searching import PictureIndex
from scoutkit_images.index.words import Phrase
from scoutkit_images.ocr.lines import in_rows, middle
from scoutkit_images.ocr.panel import Panel
from scoutkit_images.ocr.rapid import Rapid
from scoutkit_images.ocr.recognising import as_many_as_fit, engines_for, recognise
from scoutkit_images.opening import Opener
from scoutkit_images.results import ImageText
from scoutkit_images.tiles import is_elongated
from scoutkit_images.viewing import numbered

_OCR_SECONDS = 45  # Several clients give up at 60.
_FROM_THE_INDEX = "The index reads quickly, and can miss small print. Name the `language` to have it read again."


@dataclass(frozen=True)
class TextRequest:
    path: Path
    region: str | Sequence[float] | None
    language: str
    frame: int | None
    query: str

    @property
    def phrase(self) -> Phrase | None:
        return Phrase(self.query, "query") if self.query else None


def recall(request: TextRequest, opener: Opener, index: PictureIndex) -> ImageText | None:
    """A smaller picture is read anew, since that is quick and more careful."""
    phrase = request.phrase
    with opener.open(request.path) as (source, status):
        asked, notes = choose_region(request.region, source.size)
        is_plain = request.language.strip().lower() in ("", "auto") and source.frame_count == 1 and not request.frame
        lines = index.stored_text(request.path, status) if is_plain and is_elongated(asked.size) else None
    if not lines:
        return None
    left, top, right, bottom = asked.box
    lines = [
        each for each in lines if top <= middle(each) < bottom and left < each.region.box[2] and each.region.x < right
    ]
    kept, stop = as_many_as_fit(in_rows(phrase.matching(lines) if phrase else lines))
    return ImageText(
        path=request.path,
        size=source.size,
        lines=tuple(kept),
        engine="the index",
        notes=(*notes, _FROM_THE_INDEX),
        unread=asked._replace(y=stop, height=bottom - stop) if stop else None,
        region=asked if asked.size != source.size else None,
    )


def read_anew(request: TextRequest, opener: Opener, threads: int) -> ImageText:
    deadline, phrase = time.monotonic() + _OCR_SECONDS, request.phrase
    with opener.open(request.path) as (source, _), closing(Rapid()) as rapid:
        if request.frame is not None:
            source.select(numbered("frame", request.frame, source.frame_count))
        asked, notes = choose_region(request.region, source.size)
        found = recognise(source, request.path, asked, Panel(engines_for(request.language, rapid), deadline), threads)
    if found.unread == asked:
        raise InputError(f"Reading this much text takes over {_OCR_SECONDS} s. Give a smaller `region`.")
    lines = (replace(each, frame=source.frame) for each in (phrase.matching(found.lines) if phrase else found.lines))
    return replace(found, lines=tuple(lines), notes=(*notes, *found.notes))
