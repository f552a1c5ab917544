"""Outlook messages (.msg), with their attachments."""

from typing import TYPE_CHECKING

from scoutkit.reading.documents.format import CHILD_MEMORY_BYTES, Document, Format
from scoutkit.reading.documents.result import Extracted

if TYPE_CHECKING:
    from scoutkit.reading.documents.formats.messages import Mail

_RICH_TEXT = "__substg1.0_10090102"


def _mail(document: Document) -> "Mail":
    from oxmsg import Message

    from scoutkit.reading.documents.formats.messages import Mail

    message = Message.load(document.data)
    sent = message.sent_date
    recipients = ", ".join(f"{each.name} <{each.email_address}>".removesuffix(" <>") for each in message.recipients)
    headers = {
        "Subject": message.subject,
        "From": message.sender or "",
        "Recipients": recipients,
        "Date": str(sent or ""),
    }
    mail = Mail(headers, sent.date().isoformat() if sent else "")
    if body := message.html_body or message.body:
        mail.add_body(body, is_html=bool(message.html_body))
    elif _RICH_TEXT in document.streams:
        mail.bodies.append(
            Extracted("").lacking(
                "Partial: the message's text is in Outlook's rich text, and was not read. Save it as .eml."
            )
        )
    for each in message.attachments:
        if each.attached_by_value:
            mail.attach(each.file_name or "", each.file_bytes or b"")
        else:
            mail.bodies.append(
                Extracted("").lacking("Partial: an attached Outlook item was not read. Save it as a file of its own.")
            )
    return mail


FORMAT = Format(
    "Outlook",
    "application/vnd.ms-outlook",
    lambda document: "__properties_version1.0" in document.streams,
    lambda document: _mail(document).parts(document),
    child_memory_bytes=CHILD_MEMORY_BYTES,
    members=lambda document: _mail(document).members,
)
