"""Cuts a page down to what was asked for."""

from scoutkit.errors import InputError
from scoutkit.reading.page import Excerpt, Page
from scoutkit.text.language import language_of
from scoutkit.text.passages import best_passages
from scoutkit.text.splitting import Passage, break_before
from scoutkit.text.words import terms

_MAX_HEADING_CHARS = 80


def cut_excerpt(page: Page, max_chars: int, start: int, query: str) -> Excerpt:
    """At most `max_chars` characters from `start` on: the next part, or with a query the best passages."""
    total = len(page.text)
    if start and start >= total:
        raise InputError(f"start={start} is past the end: the page has {total} characters. Use a smaller start.")
    if query and total - start > max_chars:
        if not language_of(query).may_be(language_of(page.text)) and len(terms(query)) > 2:
            page = page.with_notice("The query seems to be in another language than the page. Ask in the page's.")
        if text := _answering_text(page.text, max_chars, start, query):
            return Excerpt(page, text, total, None, True, start)
        page = page.with_notice("No passage has the words of the query, so the page is given in order.")
    end = (
        total if total - start <= max_chars else break_before(page.text, start + max_chars * 4 // 5, start + max_chars)
    )
    return Excerpt(page, page.text[start:end], total, end if end < total else None, end < total, start)


def _answering_text(text: str, max_chars: int, start: int, query: str) -> str:
    def label(passage: Passage) -> str:
        heading = f" | {passage.heading[-_MAX_HEADING_CHARS:]}" if passage.heading else ""
        return f"[start={passage.start}{heading}]\n"

    passages = best_passages(text, query, max_chars, start=start, overhead=lambda passage: len(label(passage)) + 2)
    if not any(passage.score for passage in passages):
        return ""
    return "\n\n".join(label(passage) + passage.shown for passage in passages)
