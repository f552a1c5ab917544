"""The one path check: only what really lies under an allowed folder is opened or listed."""

import difflib
import errno
import heapq
import os
import re
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager
from pathlib import Path
from typing import BinaryIO

from scoutkit.errors import ConfigError, InputError, RefusedError
from scoutkit.paths.forms import path_forms, plain_form, printable
from scoutkit.paths.nofollow import open_descriptor, scan_folder

MAX_PATH_CHARS = 4096
HOW_TO_ALLOW_DOCUMENTS = "Folders of documents are allowed by --documents or by DOCUMENT_ROOTS."
_NOT_FILES = {
    stat.S_IFDIR: "a folder",
    stat.S_IFIFO: "a named pipe (FIFO)",
    stat.S_IFSOCK: "a socket",
    stat.S_IFCHR: "a device",
    stat.S_IFBLK: "a device",
}


class AllowedRoots:
    """Turns pasted paths into real ones under the roots, and opens exactly what it judged.

    `how_to_allow` is the sentence that tells an operator how to name a root. With `refuse_hidden`, what is hidden
    below a root counts as outside it; the root's own path may be hidden.
    """

    def __init__(
        self, roots: Iterable[Path], how_to_allow: str = "Name one in the settings.", *, refuse_hidden: bool = False
    ) -> None:
        self.folders = tuple(dict.fromkeys(_resolve_root(root) for root in roots))
        self._how_to_allow = how_to_allow
        self._refuse_hidden = refuse_hidden

    def locate(self, pasted: str | os.PathLike[str], *, kind: str = "File") -> Path:
        """The real location of something that exists under a root. `kind` starts the "not found" message."""
        pasted = os.fspath(pasted)
        forms = self._checked_forms(pasted)
        # An absolute reading is what the caller meant: `"/etc/x"` in quotes is outside, not a missing relative name.
        meant = [form for form in forms if Path(form).is_absolute()] or forms
        for find in (self._exact, self._lookalike):
            for form in forms:
                found = {real for place in self._places(form) if (real := find(place))}
                if len(found) > 1:
                    raise RefusedError(f"{printable(pasted)} fits several: {_names(sorted(found))}. Give one in full.")
                if found:
                    return found.pop()
        places = [place for form in reversed(meant) for place in self._places(form)]
        if not (inside := list(filter(self.contains, places))):
            raise self._outside(pasted, places)
        raise InputError(f"{kind} not found: {printable(pasted)}. {self._advice(inside)}")

    def contains(self, real: Path) -> bool:
        return any(self._holds(root, real) for root in self.folders)

    def open(self, real: Path) -> BinaryIO:
        """Open a regular file that `locate` or `scan` found. Decode from this handle, never from the path."""
        root = self._root_of(real)
        try:
            _require_regular(real, real.lstat())  # Merely opening a device can have effects.
            descriptor = open_descriptor(root, real)
        except OSError as error:
            if error.errno in (errno.ELOOP, errno.ENOTDIR):
                raise RefusedError(f"{_names([real])} leads through a link. Give the file's real path.") from None
            raise InputError(f"Cannot open {_names([real])}: {error.strerror}. Check its permissions.") from None
        try:
            _require_regular(real, os.fstat(descriptor))
        except InputError:
            os.close(descriptor)
            raise
        return os.fdopen(descriptor, "rb")

    def scan(self, real: Path) -> AbstractContextManager[Iterator[os.DirEntry[str]]]:
        """The entries of a folder, valid inside the `with` block. Raises `OSError` if it cannot be read."""
        return scan_folder(self._root_of(real), real)

    def _holds(self, root: Path, real: Path) -> bool:
        if not real.is_relative_to(root):
            return False
        steps = [real, *real.parents][: len(real.parts) - len(root.parts)]
        return not (self._refuse_hidden and any(map(is_hidden, steps)))

    def _root_of(self, real: Path) -> Path:
        for root in self.folders:
            if self._holds(root, real) and ".." not in real.parts:
                return root
        raise self._outside(str(real), [real])

    def _outside(self, pasted: str, places: list[Path]) -> RefusedError:
        if any(
            place.is_relative_to(root) and not self._holds(root, place) for place in places for root in self.folders
        ):
            return RefusedError(
                f"{printable(pasted)} is hidden, lies in a hidden folder, or is a link to such a file. Those often "
                f"hold secrets, and are not read. Copy it to a visible name, or allow the hidden folder itself. "
                f"{self._how_to_allow}"
            )
        return RefusedError(
            f"{printable(pasted)} is outside the allowed folders ({_names(self.folders)}), or is a link that leads "
            f"out of them. Choose a path there, or allow its folder. {self._how_to_allow}"
        )

    def _checked_forms(self, pasted: str) -> list[str]:
        if not self.folders:
            raise ConfigError(f"No folder is allowed yet. {self._how_to_allow}")
        if len(pasted) > MAX_PATH_CHARS:
            raise InputError(f"The path is over {MAX_PATH_CHARS} characters. Give the path of a file, not its content.")
        if re.match(r"\W*(https?://|ftp://|data:\w+/)", pasted, re.IGNORECASE):
            raise InputError(f"That is an address, not a local path. Save the file under {_names(self.folders)} first.")
        forms = path_forms(pasted)
        if not forms:
            raise InputError(f"The path is empty. Give one under the allowed folders ({_names(self.folders)}).")
        if not all(map(_can_be_a_path, forms)):
            raise InputError(f"{printable(pasted)} holds a character that no path has, such as NUL. Copy it again.")
        if any(".." in re.split(r"[/\\]", form) for form in forms):
            raise RefusedError(
                f"{printable(pasted)} has a '..' segment, which is never followed. "
                f"Give a direct path under the allowed folders ({_names(self.folders)})."
            )
        return forms

    def _places(self, form: str) -> list[Path]:
        """Where a form points once links are resolved. A relative one points into every root."""
        path = Path(form)
        if path.drive.startswith("\\\\") and all(path.anchor.lower() != root.anchor.lower() for root in self.folders):
            return []  # Resolving a network share would already contact its host.
        paths = [path] if path.is_absolute() else [root / path for root in self.folders]
        return [self._respell_root(_real(each)) for each in paths]

    def _respell_root(self, place: Path) -> Path:
        """A root's own name may be retyped too, and macOS ignores its case."""
        if not self.contains(place):
            for root in self.folders:
                depth = len(root.parts)
                head = Path(*place.parts[:depth])
                typed, actual = plain_form(str(head)), plain_form(str(root))
                if typed == actual or (typed.casefold() == actual.casefold() and _same_file(head, root)):
                    return _real(root.joinpath(*place.parts[depth:]))
        return place

    def _exact(self, place: Path) -> Path | None:
        return place if self.contains(place) and os.path.lexists(place) else None

    def _lookalike(self, place: Path) -> Path | None:
        reached, missing = self._descend(place)
        return None if missing else reached

    def _descend(self, place: Path) -> tuple[Path | None, str]:
        """Follow a path by names that look the same. Gives how far it got, and the name that is not there."""
        if not self.contains(place):
            return None, ""
        reached = self._root_of(place)
        for part in place.relative_to(reached).parts:
            if not os.path.lexists(reached / part):
                wanted = plain_form(part)
                twins = sorted(name for name in self._names_in(reached) if plain_form(name) == wanted)
                if len(twins) > 1:
                    raise InputError(f"Several names look like {printable(part)}: {twins!a}. Give the exact one.")
                if not twins:
                    return reached, part
                part = twins[0]
            reached = _real(reached / part)
            if not self.contains(reached):
                raise self._outside(str(place), [reached])
        return reached, ""

    def _names_in(self, folder: Path) -> list[str]:
        try:
            with self.scan(folder) as entries:
                return [each.name for each in entries if not (self._refuse_hidden and is_hidden(folder / each.name))]
        except OSError:
            return []

    def _advice(self, places: list[Path]) -> str:
        stops = [(folder, missing) for folder, missing in map(self._descend, places) if folder]
        for folder, missing in stops:
            if near := _near_misses(missing, self._names_in(folder)):
                return f"Did you mean {' or '.join(printable(str(folder / name)) for name in near)}?"
        folder, missing = stops[0]
        if not os.access(folder, os.X_OK) and folder.is_dir():
            return f"{_names([folder])} may not be entered. Check its permissions."
        if not folder.exists():
            return f"The allowed folder {_names([folder])} does not exist. {self._how_to_allow}"
        return f"{_names([folder])} holds nothing like {printable(missing)}. List it to see what is there."


def is_hidden(path: Path) -> bool:
    """By a dot before its name, or by the mark that Windows or macOS keeps."""
    if path.name.startswith("."):
        return True
    try:
        if sys.platform == "win32":
            return bool(path.lstat().st_file_attributes & stat.FILE_ATTRIBUTE_HIDDEN)
        return sys.platform == "darwin" and bool(path.lstat().st_flags & stat.UF_HIDDEN)
    except OSError:
        return False


def document_roots(folders: Iterable[Path]) -> AllowedRoots:
    return AllowedRoots(folders, HOW_TO_ALLOW_DOCUMENTS, refuse_hidden=True)


def _near_misses(wanted: str, names: list[str]) -> list[str]:
    wanted = plain_form(wanted).casefold()
    folded = {name: plain_form(name).casefold() for name in names}
    stem = wanted.rpartition(".")[0] or wanted
    if same_stem := sorted(name for name, plain in folded.items() if plain.rpartition(".")[0] == stem):
        return same_stem[:3]
    # Comparing costs far more than listing, so a huge folder is first narrowed to names with most letter pairs shared.
    pairs = {wanted[at : at + 2] for at in range(min(len(wanted), 24) - 1)}
    likely = heapq.nlargest(200, names, key=lambda name: sum(pair in folded[name] for pair in pairs))
    by_plain = {folded[name]: name for name in likely}
    return [by_plain[plain] for plain in difflib.get_close_matches(wanted, by_plain, n=3, cutoff=0.75)]


def _require_regular(real: Path, status: os.stat_result) -> None:
    if kind := _NOT_FILES.get(stat.S_IFMT(status.st_mode)):
        raise InputError(f"{_names([real])} is {kind}, not a file. Give the path of an ordinary file.")


def _resolve_root(root: Path) -> Path:
    """Roots are pasted too. One that is missing now is kept: its drive may be plugged in later."""
    forms = path_forms(str(root)) or [str(root)]
    return _real(Path(next((form for form in forms if os.path.isdir(form)), root)))  # noqa: PTH112 - never raises


def _can_be_a_path(form: str) -> bool:
    try:
        return b"\0" not in os.fsencode(form)
    except UnicodeError:
        return False


def _real(path: Path) -> Path:
    real = os.path.realpath(path)  # Unlike `Path.resolve`, it does not raise on a loop of links.
    # On meeting a loop it gives up and only tidies the rest, which may leave links in it.
    return Path(os.path.realpath(real))


def _same_file(one: Path, other: Path) -> bool:
    try:
        return one.samefile(other)
    except OSError:
        return False


def _names(paths: Iterable[Path]) -> str:
    return ", ".join(printable(str(path)) for path in paths)
