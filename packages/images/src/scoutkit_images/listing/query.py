"""What a listing asks for, checked and brought to one form."""

import fnmatch
import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from typing import Literal

from scoutkit.errors import InputError
from scoutkit.paths.forms import plain_form
from scoutkit_images.formats import Formats
from scoutkit_images.listing.parse_filters import parse_bytes, parse_moment

SortKey = Literal["name", "date", "taken", "size", "match"]

_SORT_KEYS: dict[SortKey, str] = {
    "name": "name names filename alpha alphabetical",
    "date": "date time modified mtime newest latest recent oldest",
    "taken": "taken capture captured shot exif",
    "size": "size bytes filesize largest biggest smallest",
}
_ASCENDING = {"asc", "ascending", "oldest", "smallest"}
_DESCENDING = {"desc", "descending", "reverse", "reversed", "newest", "latest", "recent", "largest", "biggest"}
_FILLERS = {"first", "by", "most", "file"}


@dataclass(frozen=True)
class Order:
    key: SortKey
    descending: bool


@dataclass(frozen=True)
class Filters:
    recursive: bool
    suffixes: tuple[str, ...]
    matches: Callable[[str], bool] | None
    byte_range: tuple[float, float]
    time_range: tuple[float, float]
    keeps_status: bool


@dataclass(frozen=True)
class Sought:
    """What is asked about the inside of the pictures. It is false if nothing is."""

    text: str
    shows: str
    similar_to: str
    duplicates: bool
    taken_range: tuple[float, float]
    needs_dates: bool = False

    @property
    def ranks(self) -> bool:
        return bool(self.text or self.shows)

    @property
    def limits_taken(self) -> bool:
        return any(map(math.isfinite, self.taken_range))

    def __bool__(self) -> bool:
        return self.ranks or bool(self.similar_to) or self.duplicates or self.limits_taken or self.needs_dates


def parse_order(text: str) -> Order:
    """Dates and sizes start with the newest and the largest, as in `ls`."""
    words = set(re.findall(r"[^\W_]+", text.lower())) - _FILLERS
    if words & set(_SORT_KEYS["taken"].split()):  # as in "date taken, oldest first"
        words -= set(_SORT_KEYS["date"].split()) - _ASCENDING
    keys = [key for key, names in _SORT_KEYS.items() if words & set(names.split())] or ["name"]
    keys = ["taken"] if keys == ["date", "taken"] else keys
    if len(keys) > 1 or words - set(_SORT_KEYS[keys[0]].split()) - _ASCENDING - _DESCENDING:
        raise InputError(f"`sort` should be name, date, taken or size, optionally with asc or desc; got {text[:60]!r}.")
    descending = text.strip().startswith("-") or bool(words & _DESCENDING) or keys[0] != "name"
    return Order(keys[0], descending and not words & _ASCENDING)


def parse_suffixes(given: str | Sequence[str], formats: Formats) -> tuple[str, ...]:
    text = given if isinstance(given, str) else ",".join(given)
    extensions: list[str] = []
    for word in re.findall(r"[^\W_]+", re.sub(r"image/|\+xml|\b(and|or|all|any)\b", " ", text.lower())):
        if not (found := formats.extensions_like(word) or formats.extensions_like(word.removesuffix("s"))):
            raise InputError(
                f"`formats` has {word[:30]!r}, which is not listed. Choose from {', '.join(formats.by_extension)}, "
                "or add it to IMAGE_EXTENSIONS."
            )
        extensions += found
    return tuple(f".{extension}" for extension in extensions or formats.by_extension)


def parse_pattern(pattern: str) -> Callable[[str], bool] | None:
    """A glob, or else a piece of the name, in any case. With a slash it is held against the relative path."""
    if len(pattern) > 500:
        raise InputError("`pattern` is over 500 characters. Give a short one, such as IMG_*.jpg.")
    plain = plain_form(pattern).strip().strip("\"'").casefold().replace("\\", "/").removeprefix("./")
    if not plain:
        return None
    globs = [glob for each in _alternatives(plain) for glob in (each, each.replace("**/", ""))]
    # Brackets may be part of a name, as in "scan [1].png", so the literal reading always counts too.
    glob = re.compile("|".join(map(fnmatch.translate, globs)))
    has_folders = "/" in plain.removeprefix("**/")

    def matches(path: str) -> bool:
        name = path if has_folders else path.rpartition("/")[2]
        name = name.lower() if name.isascii() else plain_form(name).casefold()
        return plain in name or bool(glob.match(name) or glob.match(name.rpartition(".")[0]))

    return matches


def parse_byte_range(least: int | str | None, most: int | str | None) -> tuple[float, float]:
    low = -math.inf if least is None or least == "" else parse_bytes("minBytes", least)
    # Clients that fill in every number send 0 for "no limit".
    high = (parse_bytes("maxBytes", most) if most else 0) or math.inf
    if low > high:
        raise InputError("`minBytes` is above `maxBytes`, so nothing can match. Swap them.")
    return low or -math.inf, high


def parse_time_range(
    after: date | str | None, before: date | str | None, names: tuple[str, str] = ("after", "before")
) -> tuple[float, float]:
    now = datetime.now()
    low = parse_moment(names[0], after, now) if after else -math.inf
    high = parse_moment(names[1], before, now) if before else math.inf
    if low >= high:
        raise InputError(
            "`{0}` is not earlier than `{1}`. For a single day, give the next day as `{1}`.".format(*names)
        )
    return low, high


def _alternatives(pattern: str) -> list[str]:
    """Spell out `*.{png,jpg}` and `*.png, *.jpg`."""
    patterns = [pattern]
    for _ in range(3):
        patterns = [
            f"{braces[1]}{choice.strip()}{braces[3]}" if braces else each
            for each in patterns
            for braces in [re.fullmatch(r"(.*?)\{([^{}]*)\}(.*)", each)]
            for choice in (braces[2].split(",") if braces else [""])
        ][:64]
    return [*patterns, *(part.strip() for each in patterns for part in re.split(r"[,;|]", each))]
