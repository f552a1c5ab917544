"""Mail as it is sent and saved (.eml), with its attachments."""

import codecs
import mimetypes
import re
from typing import TYPE_CHECKING, Any

from scoutkit.reading.documents.format import CHILD_MEMORY_BYTES, Document, Format
from scoutkit.reading.documents.result import Extracted
from scoutkit.text.decode import decode_file, decode_page

if TYPE_CHECKING:
    from scoutkit.reading.documents.formats.messages import Mail

_HEADERS = re.compile(r"\s*(?:From .*\n)?((?:[!-9;-~]+:.*\n(?:[ \t].*\n)*)+)")
_ONLY_IN_MAIL = re.compile(r"^(?:MIME-Version|Message-ID|Received|Delivered-To):", re.IGNORECASE | re.MULTILINE)


def _recognises(document: Document) -> bool:
    """A memo may begin with From and Subject too. A mailbox or a patch, which begins "From ", stays as written."""
    headers = _HEADERS.match(document.head)
    if not headers or document.is_labelled("message/rfc822", ".eml"):
        return bool(headers)
    return bool(_ONLY_IN_MAIL.search(headers[1])) and not document.head.startswith("From ")


def _mail(document: Document) -> "Mail":
    from email import message_from_bytes, policy

    from scoutkit.reading.documents.formats.messages import Mail

    data = document.data
    data = data.decode("utf-16").encode() if data.startswith((codecs.BOM_LE, codecs.BOM_BE)) else data
    data = data if b"\n" in data else data.replace(b"\r", b"\n")
    data = re.sub(rb"=[ \t]+(?=\r?\n)", b"=", data)  # Gateways pad lines, which would keep a soft break from being one.
    message = message_from_bytes(data.removeprefix(codecs.BOM_UTF8).lstrip(), policy=policy.default)
    headers = {name: str(message.get(name, "")) for name in ("Subject", "From", "To", "Cc", "Bcc", "Date")}
    sent = getattr(message["Date"], "datetime", None)
    _add(message, mail := Mail(headers, sent.date().isoformat() if sent else ""))
    return mail


def _add(part: Any, mail: "Mail") -> None:
    kind, name = part.get_content_type(), part.get_filename("")
    if kind == "message/rfc822":
        mail.attach(name or "message.eml", part.get_payload(0).as_bytes())
    elif part.is_multipart():
        inner = part.get_payload()
        # Of several forms of one text, the last is the one that a mail program shows.
        forms = [
            each for each in inner if each.get_content_type() in ("text/plain", "text/html") or each.is_multipart()
        ]
        for each in inner:
            if kind != "multipart/alternative" or each not in forms[:-1]:
                _add(each, mail)
    elif kind in ("text/plain", "text/html") and not name and not part.is_attachment():
        data, charset = part.get_payload(decode=True), part.get_content_charset()
        text = decode_page(data, f"{kind}; charset={charset}") if charset else decode_file(data)
        mail.add_body(text, is_html=kind == "text/html")
    elif kind.startswith("multipart/"):
        mail.bodies.append(
            Extracted("").lacking("Partial: the message is damaged, and its parts could not be told apart.")
        )
    else:
        mail.attach(name or f"attachment{mimetypes.guess_extension(kind) or ''}", part.get_payload(decode=True) or b"")


FORMAT = Format(
    "mail",
    "message/rfc822",
    _recognises,
    lambda document: _mail(document).parts(document),
    child_memory_bytes=CHILD_MEMORY_BYTES,
    members=lambda document: _mail(document).members,
)
