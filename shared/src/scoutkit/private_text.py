"""The one door by which a user's words go to a search service: private paths, addresses and keys stay behind."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from urllib.parse import urlsplit

from scoutkit.config import Settings
from scoutkit.fetch.guard import AddressGuard

_SUFFIX = (
    r"\.(?:pdf|docx?|pptx?|xlsx?|od[tps]|epub|rtf|md|markdown|txt|rst|html?|csv|tsv|eml|msg|zip"
    r"|png|jpe?g|heic|gif|webp|tiff?|svg)(?![a-z0-9])"
)
_ROOT = r"file:[/\\]*|(?:~\w*|\$\{?HOME\}?|%USERPROFILE%|[a-z]:|\.\.?)[/\\]|\\\\|//?(?=[^\s/])"
_WORD = r"[^\s\"`<>|,;“”，。；？！、]+"
# A section's or a member's name says as much as the path before it. A member's may hold spaces.
FRAGMENT = rf"#(?:member=[^\n\"`<>|,;#]{{1,300}}?{_SUFFIX}(?![/\\.]\w)|{_WORD})"
# A path starts at a root, or is a relative one that ends in a document. After Chinese, a slash may mean "or".
_START = re.compile(
    rf"(?P<address>\b(?!file:)[a-z][a-z0-9+]{{1,15}}://[!#-;=?-_a-~]+)"
    rf"|(?<![a-z0-9_/\\.<])(?!(?<=\w)/[^a-z])(?:{_ROOT}){_WORD}"
    rf"|(?<![\w/\\.:-])\.?[\w-]{{1,80}}(?:(?<=[a-z0-9_-])|(?!/[a-z]))[/\\][^\s\"`<>|,;]{{1,300}}?{_SUFFIX}"
    rf"|(?<![\w/\\.:-])[\w.-]{{1,80}}{_SUFFIX}(?=#member=)",
    re.IGNORECASE,
)
# These are the same on every machine or site, and people search for them.
_COMMON = re.compile(
    r"/(?:etc|usr(?!/home)|s?bin|lib\d*|dev|proc|sys|boot|run(?!/media)|var/(?:log|lib|run|cache)|opt/homebrew"
    r"|system|library|applications|api|v\d+|r|\.well-known)(?:/.*)?"
    r"|[a-z]:/(?:windows|program|programdata)(?:/.*)?"
    rf"|(?!.*{_SUFFIX})(?:~|\$\{{?HOME\}}?)/\..*",
    re.IGNORECASE,
)
_COMMAND_OR_ROUTE = re.compile(rf"(?!.*{_SUFFIX})\.{{0,2}}//?[^/]*/?", re.IGNORECASE)
_WORDS_IN_A_FOLDER_NAME = 4
_WORDS_IN_A_FILE_NAME = 10
_CLOSERS = {'"': '"', "'": "'", "`": "`", "“": "”"}
_PUNCTUATION = ".?!:)]'"


@dataclass(frozen=True)
class PublicText:
    """`withheld` has what was taken out."""

    text: str
    withheld: list[str]

    @property
    def warnings(self) -> list[str]:
        named = ", ".join(dict.fromkeys(self.withheld))
        advice = "To search the web for such a thing, give its parts as plain words."
        return [f"Left out of the search as private: {named}. {advice}"] if named else []


def public_text(text: str, settings: Settings) -> PublicText:
    """What a search service may be told."""
    guard, pathless = AddressGuard(settings), without_private_paths(text, settings)
    withheld = list(pathless.withheld)

    def public(found: re.Match[str]) -> str:
        if not (address := (found["address"] or "").rstrip(_PUNCTUATION + ",;")):
            return found[0]
        if (kept := _public_part(address, guard)) != address:
            withheld.append("a part of an address that may hold a secret" if kept else "a private address")
        return kept + found[0].removeprefix(address)

    cleaned = _START.sub(public, pathless.text)
    if (keyless := settings.redact(cleaned)) != cleaned:
        withheld.append("a key from the settings")
    return PublicText(keyless.strip() if withheld else text, withheld)


def without_private_paths(text: str, settings: Settings, stand_in: str = "") -> PublicText:
    """Whatever is shaped like a path goes, whether or not it exists, unless it is one that every machine has."""
    kept, withheld, done = [], [], 0
    for start, end in _private_paths(text, settings):
        kept += [text[done:start], stand_in]
        withheld.append(text[start:end])
        done = end
    return PublicText("".join([*kept, text[done:]]), withheld)


def _private_paths(text: str, settings: Settings) -> Iterator[tuple[int, int]]:
    own = tuple(f"{each.as_posix()}/" for each in (*settings.document_roots, *settings.image_roots) if each.name)
    at = 0
    while found := _START.search(text, at):
        at, path = found.end(), found[0].rstrip(_PUNCTUATION).replace("\\", "/")
        if found["address"]:
            continue
        end = _end_of_path(text, found)
        is_common = _COMMON.fullmatch(path) or (end <= at and _COMMAND_OR_ROUTE.fullmatch(path))
        if f"{path}/".startswith(own) or not is_common:
            end += len(inside[0]) if (inside := re.compile(FRAGMENT, re.IGNORECASE).match(text, end)) else 0
            yield found.start(), end
            at = end


def _end_of_path(text: str, found: re.Match[str]) -> int:
    """Names may hold spaces, so later words count if they lead on to a folder, a document or something that exists."""
    start, end = found.span()
    if (closer := _CLOSERS.get(text[start - 1 : start])) and (
        quoted := re.match(f".*?(?={closer})", text[start:][:500])
    ):
        return start + max(quoted.end(), 1)
    word, skipped = found[0], 0
    at = end
    while skipped <= _WORDS_IN_A_FILE_NAME:
        if suffix := re.search(rf"{_SUFFIX}(?![/\\.]\w)", word, re.IGNORECASE):
            return at - len(word) + suffix.end()
        path = text[start:at].rstrip(_PUNCTUATION)
        # Looking at a network share would contact its host.
        exists = not re.match(r"[/\\]{2}", path) and os.path.lexists(os.path.expanduser(path))  # noqa: PTH111
        if not skipped or exists or (skipped <= _WORDS_IN_A_FOLDER_NAME and re.search(r"[/\\]", word)):
            end, skipped = start + len(path), 0
        following = re.compile(rf" (?!{_ROOT}|\w+://)({_WORD})", re.IGNORECASE).match(text, at)
        if not following or re.search(r"(?:[.?!:]|\w\.[a-z]{2,4})$", word) or at - start > 1000:
            break
        word, at, skipped = following[1], following.end(), skipped + 1
    return max(end, start + 1)


def _public_part(address: str, guard: AddressGuard) -> str:
    try:
        parts = urlsplit(address)
        host, port = parts.hostname or "", parts.port or (443 if parts.scheme == "https" else 80)
    except ValueError:
        return ""
    origin = f"{address.partition(':')[0]}://{parts.netloc.rpartition('@')[2]}"
    if parts.scheme in ("http", "https") and guard.is_known_private(host, port):
        # Error messages name these, and they say nothing about their user.
        return origin if re.fullmatch(r"localhost|[\d.]+|::1", host) else ""
    return origin + parts.path
