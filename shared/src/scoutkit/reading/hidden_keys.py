"""Takes configured keys out of a page as it comes in, so that no model, cache, index or report is handed one."""

from dataclasses import replace

from scoutkit.config import Settings
from scoutkit.reading.page import Reading

_HIDDEN = "A key or password from Scoutkit's settings stands in this page, and is shown as [hidden]."
_FIELDS = ("url", "final_url", "title", "text", "content_type", "author", "date")


def without_keys(reading: Reading, settings: Settings) -> Reading:
    page, redact = reading.page, settings.redact
    fields = {name: getattr(page, name) for name in _FIELDS}
    labels = [*reading.anchors, *reading.links, *reading.links.values(), *(title for _, title, _ in reading.bookmarks)]
    if all(redact(text) == text for text in (*fields.values(), "\n".join([*labels, *page.notices]))):
        return reading
    moved, start = {0: 0}, 0
    for at in sorted(set(reading.anchors.values())):
        moved[at], start = moved[start] + len(redact(page.text[start:at])), at
    hidden = {name: redact(text) for name, text in fields.items()}
    return replace(
        reading,
        page=replace(page, **hidden, notices=(*map(redact, page.notices), _HIDDEN)),  # type: ignore[arg-type]
        anchors={redact(name): moved[at] for name, at in reading.anchors.items()},
        links={redact(address): redact(label) for address, label in reading.links.items()},
        bookmarks=[(level, redact(title), number) for level, title, number in reading.bookmarks],
    )
