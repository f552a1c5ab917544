"""Takes configured keys out of a page as it comes in, so that no model, cache, index or report is handed one."""

from dataclasses import replace

from scoutkit.config import Settings
from scoutkit.reading.page import Page

_HIDDEN = "A key or password from Scoutkit's settings stands in this page, and is shown as [hidden]."
_FIELDS = ("url", "final_url", "title", "text", "content_type", "author", "date")


def without_keys(page: Page, settings: Settings) -> Page:
    redact = settings.redact
    fields = {name: getattr(page, name) for name in _FIELDS}
    others = [*page.anchors, *page.links, *page.links.values(), *page.notices, *page.members, *page.tables]
    others += [title for _, title, _ in page.bookmarks] + [text for _, _, text in page.left_out]
    if all(redact(text) == text for text in (*fields.values(), "\n".join(others))):
        return page
    moved, start = {0: 0}, 0
    for at in sorted({*page.anchors.values(), *(at for at, _, _ in page.left_out)}):
        moved[at], start = moved[start] + len(redact(page.text[start:at])), at
    return replace(
        page,
        **{name: redact(text) for name, text in fields.items()},  # type: ignore[arg-type]
        notices=(*map(redact, page.notices), _HIDDEN),
        left_out=[(moved[at], role, redact(text)) for at, role, text in page.left_out],
        anchors={redact(name): moved[at] for name, at in page.anchors.items()},
        links={redact(address): redact(label) for address, label in page.links.items()},
        bookmarks=[(level, redact(title), number) for level, title, number in page.bookmarks],
        tables=list(map(redact, page.tables)),
        members=list(map(redact, page.members)),
    )
