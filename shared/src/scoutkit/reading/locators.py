"""What to read. The two types keep an address from the web from ever naming a file."""

import re
from dataclasses import dataclass
from pathlib import Path

from scoutkit.fetch.address import fragment_of, with_route
from scoutkit.reading.documents.format import member_address

_MEMBER = re.compile(
    r"member=(.*?)(?:[&#]((?:page|slide|sheet|row)=\d+(?:&row=\d+)?)|#(.*))?", re.IGNORECASE | re.DOTALL
)


@dataclass(frozen=True, kw_only=True)
class _Place:
    fragment: str = ""  # where to start in the text
    member: str = ""  # a file inside the document
    part: str = ""  # where to begin reading a document that is too long to be read at once, as in `Page.rest`


@dataclass(frozen=True)
class WebUrl(_Place):
    url: str

    @classmethod
    def parse(cls, pasted: str) -> "WebUrl":
        member, fragment = split_member(fragment_of(pasted))
        return cls(with_route(pasted), member=member, fragment=fragment)


@dataclass(frozen=True)
class LocalPath(_Place):
    """A file that has passed the path check. `Reader.locate` makes one."""

    path: Path

    @property
    def url(self) -> str:
        return self.path.as_uri()


Locator = WebUrl | LocalPath


def split_member(fragment: str) -> tuple[str, str]:
    """The NAME of `member=NAME`, and the rest of the fragment."""
    match = _MEMBER.fullmatch(fragment)
    return (match[1], match[2] or match[3] or "") if match else ("", fragment)


def address_of(locator: Locator, url: str = "") -> str:
    """The document's own address, or `url` as the address that it moved to."""
    url = url or locator.url
    return member_address(url, locator.member, is_quoted=True) if locator.member else url


def member_label(member: str) -> str:
    """What follows a document's address in a message."""
    return member_address("", member[:300], is_quoted=True) if member else ""


def key_of(locator: Locator) -> str:
    """The same for every locator that leads to one text."""
    return address_of(locator) + (f"#{locator.part}" if locator.part else "")
