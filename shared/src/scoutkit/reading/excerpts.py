"""Cuts a page down to what was asked for."""

from dataclasses import replace
from itertools import accumulate

from scoutkit.errors import InputError
from scoutkit.reading.page import Excerpt, Page
from scoutkit.text.language import language_of
from scoutkit.text.passages import best_passages
from scoutkit.text.splitting import Passage, break_before
from scoutkit.text.words import terms

_MAX_HEADING_CHARS = 80
_MAX_TABLES_CHARS = 8000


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
    head = _table_head(page.text, start, max_chars // 2) if page.is_table else ""
    room = max_chars - len(head)
    if head and start - (row := page.text.rfind("\n", 0, start) + 1) < room // 2:
        start = row  # The rest of a row would stand under the wrong heads.
    end = total if total - start <= room else break_before(page.text, start + room * 4 // 5, start + room)
    page = replace(page, tables=[] if start else _first_tables(page.tables))
    return Excerpt(page, head + page.text[start:end], total, end if end < total else None, end < total, start)


def _table_head(text: str, start: int, most_chars: int) -> str:
    """The header of the table in whose rows a part starts."""
    rule = text.rfind("\n| --- |", 0, start)
    if rule < 0 or text.find("\n\n", rule, start + 1) >= 0 or (end := text.find("\n", rule + 1) + 1) > start:
        return ""
    head = text[text.rfind("\n", 0, rule) + 1 : end]
    return head if len(head) <= most_chars else ""


def _first_tables(tables: list[str]) -> list[str]:
    count = sum(size <= _MAX_TABLES_CHARS for size in accumulate(map(len, tables)))
    return tables[:count] + [f"view=outline describes all {len(tables)} tables."] * (count < len(tables))


def _answering_text(text: str, max_chars: int, start: int, query: str) -> str:
    def label(passage: Passage) -> str:
        heading = f" | {passage.heading[-_MAX_HEADING_CHARS:]}" if passage.heading else ""
        return f"[start={passage.start}{heading}]\n"

    passages = best_passages(text, query, max_chars, start=start, overhead=lambda passage: len(label(passage)) + 2)
    if not any(passage.score for passage in passages):
        return ""
    return "\n\n".join(label(passage) + passage.shown for passage in passages)
