"""The parts of a Word, Excel or PowerPoint file, and the links between them. Strict files differ only in namespaces."""

import posixpath
from collections.abc import Callable, Iterator
from functools import cached_property, partial
from typing import IO, Any, NamedTuple
from urllib.parse import unquote

from scoutkit.reading.documents.format import Document
from scoutkit.reading.documents.members import Inserts
from scoutkit.reading.documents.office.archive import open_archive, parse_xml


class Link(NamedTuple):
    kind: str
    target: str  # a part's name, or an address
    is_external: bool


class Package:
    def __init__(self, document: Document) -> None:
        self.archive = open_archive(document)
        self.inserts = Inserts(document)
        self.missing: list[str] = []  # parts that hold text, and that the file points to but lacks
        self._names = {_key(name): name for name in self.archive.namelist()}
        self._parts: dict[str, Part] = {}

    def __iter__(self) -> Iterator["Part"]:
        return (Part(self, name) if name not in self._parts else self._parts[name] for name in self._names.values())

    def part(self, name: str) -> "Part | None":
        if (stored := self._names.get(_key(name))) is None:
            return None
        return self._parts.setdefault(stored, Part(self, stored))

    def main(self, usual_name: str) -> "Part":
        found = next(iter(Part(self, "").related("officeDocument")), None) or self.part(usual_name)
        if found is None:
            raise KeyError(usual_name)
        return found


class Part:
    def __init__(self, package: Package, name: str) -> None:
        self.package, self.name = package, name

    @cached_property
    def root(self) -> Any:
        return parse_xml(self.package.archive.read(self.name))

    @property
    def size(self) -> int:
        return self.package.archive.getinfo(self.name).file_size

    def open(self) -> IO[bytes]:
        return self.package.archive.open(self.name)

    @cached_property
    def links(self) -> dict[str, Link]:
        folder, file = posixpath.split(self.name.replace("\\", "/"))
        listing = self.package.part(f"{folder}/_rels/{file}.rels")
        links = {}
        for each in listing.root if listing else ():
            target, is_external = each.get("Target", ""), each.get("TargetMode") == "External"
            target = target if is_external else posixpath.normpath(posixpath.join(folder, target))
            links[each.get("Id")] = Link(each.get("Type", "").rpartition("/")[2], target, is_external)
        return links

    def related(self, *kinds: str) -> list["Part"]:
        parts = (self.package.part(link.target) for link in self.links.values() if link.kind in kinds)
        return [part for part in parts if part]

    def related_root(self, kind: str) -> Any:
        return next((part.root for part in self.related(kind)), None)

    def target(self, link_id: str) -> "Part | None":
        link = self.links.get(link_id)
        if not (part := self.package.part(link.target) if link else None):
            self.package.missing.append(link.target if link else link_id)
        return part

    def address(self, link_id: str) -> str:
        link = self.links.get(link_id)
        return link.target if link and link.is_external else ""

    def insert(self, link_id: str, *, is_picture: bool) -> str:
        """The mark for a picture or an embedded file, as HTML."""
        link, inserts = self.links.get(link_id), self.package.inserts
        part = self.package.part(link.target) if link else None
        return (inserts.picture if is_picture else inserts.file)(part.name if part else "")


def stored_files(document: Document) -> dict[str, Callable[[], bytes]]:
    archive = open_archive(document)
    return {each.filename: partial(archive.read, each) for each in archive.infolist() if not each.is_dir()}


def _key(name: str) -> str:
    return unquote(name).replace("\\", "/").lstrip("/").lower()
