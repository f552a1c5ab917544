"""The documents that a user's own words name."""

import re
from dataclasses import dataclass, field

from scoutkit.config import Settings
from scoutkit.errors import ScoutkitError
from scoutkit.paths.allowed import document_roots
from scoutkit.paths.documents import SUFFIXES
from scoutkit.private_text import FRAGMENT, without_private_paths

_SUFFIX = f"(?:{'|'.join(map(re.escape, SUFFIXES))})(?![A-Za-z0-9])"
_ROOTED = r"(?:file:/+|~?/|[A-Za-z]:[\\/]|\.\.?[\\/])"
_PATH = re.compile(
    r"(?P<address>https?://\S+)"
    rf"|(?P<path>(?P<quote>[\"'`“])(?P<quoted>[^\n\"'`“”]{{1,500}}{_SUFFIX})[\"'`”]"
    rf"|(?<![A-Za-z0-9_/.])(?P<file>{_ROOTED}(?:(?! {_ROOTED}| https?:)[^\n\"<>|]){{0,500}}?{_SUFFIX})"
    rf"|(?<![A-Za-z0-9_/.])(?P<other>{_ROOTED}[^\s\"'`<>|,;，。]{{1,500}}(?<![.?!:)])|[^\s\"'`<>|(]{{1,200}}{_SUFFIX}))"
    rf"(?:{FRAGMENT})?",
    re.IGNORECASE,
)


@dataclass
class Named:
    """`text` has "the file" or "the folder" for each private path, since it may be sent to a search."""

    text: str
    files: list[str] = field(default_factory=list)
    names_a_folder: bool = False
    warnings: list[str] = field(default_factory=list)


def named_documents(text: str, settings: Settings) -> Named:
    roots, named = document_roots(settings.document_roots), Named(text)

    def located(found: re.Match[str]) -> str:
        if found["address"]:
            return found[0]
        try:
            real = roots.locate(found["quoted"] or found["path"])
        except ScoutkitError as error:
            # "/etc/hosts" and "README.md" may well be what the topic is about.
            if found["file"] or (found["quoted"] and re.match(_ROOTED, found["quoted"])):
                named.warnings.append(f"A file named in the request was not read. {error}")
            return found[0]
        if real.is_dir():
            named.names_a_folder = True
            return "the folder"
        named.files.append(real.as_uri())
        return "the file"

    public = without_private_paths(_PATH.sub(located, text), settings, "the file")
    named.text = public.text
    named.warnings += public.warnings
    return named
