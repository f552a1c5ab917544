"""A long result in pages. Each page of a JSON result is a JSON object too."""

import json
from collections.abc import Iterator
from typing import Any

from scoutkit.errors import InputError
from scoutkit.limits import MAX_RESULT_CHARS
from scoutkit.loose_json import Json

# In the `_meta` of a result, so that a program need not read the footer that a model reads.
NEXT_PAGE_KEY = "scoutkit/next_page"
PAGE_CHARS = MAX_RESULT_CHARS - 1500  # the rest is for the footer and a warning
_PIECE_CHARS = 3000


def to_json(value: Any) -> str:
    return json.dumps(value, indent=2, ensure_ascii=False)


def next_call(job_id: str, start: int = 0) -> str:
    return f'get_result(job_id="{job_id}"{f", start={start}" if start else ""})'


def page_of(result: str | Json, job_id: str, start: int, warning: str = "") -> tuple[str | Json, int]:
    """The page at `start`, and where the next one starts or 0. Only the last page of a text bears the warning."""
    if isinstance(result, dict):
        page, next_start = _json_page(result, job_id, start)
        return page | ({"warnings": [*page.get("warnings", ()), warning]} if warning else {}), next_start
    _check_start(start, len(result))
    if len(result) - start <= PAGE_CHARS:
        return result[start:] + (f"\n\nWarning: {warning}" if warning else ""), 0
    from scoutkit.text.splitting import break_before

    end = break_before(result, start + PAGE_CHARS // 2, start + PAGE_CHARS)
    return f"{result[start:end]}\n\n[Characters {start}-{end} of {len(result)}. Next: {next_call(job_id, end)}]", end


def _json_page(result: Json, job_id: str, start: int) -> tuple[Json, int]:
    """To put the pages together, join the strings, the lists and the objects of equal keys."""
    if not start and len(to_json(result)) <= PAGE_CHARS:
        return result, 0
    pieces = list(_pieces(result))
    _check_start(start, len(pieces))
    page: Json = (
        {} if start else {key: type(value)() for key, value in result.items() if isinstance(value, str | list | dict)}
    )
    size = len(to_json(page))
    for index, (key, piece) in enumerate(pieces[start:], start):
        size += len(to_json({key: piece}))
        if size > PAGE_CHARS and index > start:
            return page | {"job_id": job_id, "next_start": index, "next": next_call(job_id, index)}, index
        page[key] = joined(page[key], piece) if key in page else piece
    return page, 0


def _pieces(result: Json) -> Iterator[tuple[str, Any]]:
    """Small values first, so that the first page has every key; then long texts; then long lists and objects."""
    long = {key for key, value in result.items() if len(to_json(value)) > _PIECE_CHARS}
    for key, value in sorted(
        result.items(), key=lambda item: (item[0] in long, not isinstance(item[1], str), isinstance(item[1], dict))
    ):
        step = _PIECE_CHARS if isinstance(value, str) else 1
        if key not in long:
            yield key, value
        elif isinstance(value, dict):
            yield from ((key, {name: each}) for name, each in value.items())
        else:
            yield from ((key, value[at : at + step]) for at in range(0, len(value), step))


def joined(earlier: Any, later: Any) -> Any:
    """One key's values on two pages."""
    return earlier | later if isinstance(earlier, dict) else earlier + later


def _check_start(start: int, length: int) -> None:
    if start and not 0 < start < length:
        raise InputError(
            f"`start` is {start}, which is outside this result. Use 0, or the value that the last page gave."
        )
