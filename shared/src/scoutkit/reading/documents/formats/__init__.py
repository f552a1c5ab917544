"""One module a format, each with a `FORMAT`. The first that recognises a document reads it."""

from collections.abc import Iterator
from dataclasses import replace
from importlib import import_module
from urllib.parse import unquote

from scoutkit.reading.documents.format import MAX_DECODED_BYTES, MAX_NESTING, Document, Format, member_address
from scoutkit.reading.documents.result import MAX_TEXT_CHARS, TOO_LONG, DocumentError, Extracted

MODULES = [
    "pdf",
    "word",
    "powerpoint",
    "excel",
    "epub",
    "opendocument",
    "zip",
    "doc",
    "xls",
    "ppt",
    "msg",
    "rtf",
    "eml",
    "notebook",
    "feed",
    "xml",
    "json",
    "csv",
    "markdown",
    "html",
    "plain",
]


def formats() -> Iterator[Format]:
    return (import_module(f"{__name__}.{name}").FORMAT for name in MODULES)


def format_of(document: Document) -> Format:
    if chosen := next((each for each in formats() if each.recognises(document)), None):
        return chosen
    if "EncryptedPackage" in document.streams:
        raise DocumentError("is an Office file locked with a password. Save a copy without the password.")
    if (kind := document.binary_type).startswith("image/"):
        how = "view=image" if document.name else "view=image if it is on the web, and read_image if it is local"
        raise DocumentError(f"is a picture ({kind}). See it with {how}.")
    names = ", ".join(dict.fromkeys(each.name for each in formats()))
    raise DocumentError(f"is a binary file ({kind}). These can be read as text: {names}.")


def read_parts(document: Document, member: str = "") -> Iterator[Extracted]:
    """The first part names the media type. A parser that fails halfway leaves the parts before, marked partial."""
    document = open_member(document, member)
    chosen = format_of(document)
    room = MAX_TEXT_CHARS
    try:
        for at, part in enumerate(chosen.read(document)):
            if not at:
                part = replace(part, media_type=part.media_type or _exact_type(chosen, document.declared_type))
            if len(part.text) > room:
                is_page = any(name.startswith("page=") for name in part.anchors) and room < MAX_TEXT_CHARS / 2
                yield (Extracted("") if is_page else replace(part, text=part.text[: max(0, room)])).lacking(TOO_LONG)
                return
            yield part
            room -= len(part.text) + 2
    except (DocumentError, MemoryError):
        raise
    except Exception as error:
        if not chosen.child_memory_bytes:
            raise
        if room > MAX_TEXT_CHARS - 100 or document.database:
            raise _damaged(chosen) from error
        yield Extracted("").lacking("Partial: the file is damaged, so only its beginning could be read.")
    if document.is_cut:
        yield Extracted("").lacking(f"Partial: only the first {MAX_DECODED_BYTES // 1_000_000} MB were read.")


def open_member(document: Document, path: str) -> Document:
    """A file inside a document, or with no path the document itself. Slashes lead on into a member's own members."""
    while path:
        chosen = format_of(document)
        try:
            members = chosen.members(document) if chosen.members else {}
            spellings = [path, unquote(path)]
            fits = [name for name in members for each in spellings if f"{each}/".startswith(f"{name}/")]
            if not fits:
                names = ", ".join(list(members)[:20])
                advice = f"It holds: {names}." if names else "It holds no files; leave `#member` out."
                raise DocumentError(f"has no member {path[:200]!r}. {advice}")
            name = max(fits, key=len)
            document = inner_document(document, name, members[name]())
        except (DocumentError, MemoryError):
            raise
        except Exception as error:
            raise _damaged(chosen) from error
        path = next(each for each in spellings if f"{each}/".startswith(f"{name}/"))[len(name) + 1 :]
    return document


def inner_document(outer: Document, name: str, data: bytes) -> Document:
    if outer.depth >= MAX_NESTING:
        raise DocumentError(f"is nested more than {MAX_NESTING} archives deep. Unpack it, and read the inner file.")
    path = f"{outer.name}/{name}" if outer.name else name
    return replace(
        outer,
        source=data,
        content_type="",
        locator=member_address(outer.locator, path),
        name=path,
        depth=outer.depth + 1,
    )


def _damaged(chosen: Format) -> DocumentError:
    return DocumentError(f"is a damaged {chosen.name} file. Look for another copy.")


def _exact_type(chosen: Format, declared: str) -> str:
    """A more exact name for the same thing, such as application/rss+xml or text/x-python, is worth keeping."""
    kind = chosen.media_type
    is_exact = declared.endswith(f"+{kind.partition('/')[2]}") or (kind, declared) == ("application/xml", "text/xml")
    is_exact |= kind == "text/plain" and declared.startswith("text/") and declared != "text/html"
    return declared if is_exact else kind
