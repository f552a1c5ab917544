"""A checked draft as its pieces in order, each sentence with the checks that it got."""

from collections import deque
from contextlib import suppress
from typing import TYPE_CHECKING

from scoutkit.concurrency import compute
from scoutkit.errors import InputError
from scoutkit.loose_json import Json
from scoutkit.text.lines import one_line
from scoutkit_tools.services import Services
from scoutkit_tools.stored_reports import stored_report

if TYPE_CHECKING:
    from scoutkit_checks import Draft
    from scoutkit_jobs import Job

# A result holds only the start of a very long claim.
_COMPARED_CHARS = 200


async def marked_draft(services: Services, job: "Job") -> Json:
    from scoutkit_research.gathering.cited import numbered

    given, result = job.arguments, job.result
    if job.kind != "check_citations" or not isinstance(result, dict):
        raise InputError("This job is not a finished check of a draft.")
    known = []
    if "job_id" in given:
        with suppress(InputError):  # the report may have been deleted since
            known = (await stored_report(services, given["job_id"])).sources
    folder = given.get("path", "") if services.settings.document_roots else None
    pieces = await compute(lambda: _pieces(numbered(given["text"], known, folder)[0], result["claims"]))
    return {"pieces": pieces, "warnings": result.get("warnings", []), "is_judged": "note" not in result}


def _pieces(parsed: "Draft", checks: list[Json]) -> list[Json]:
    """A piece without `checks` is what stands between sentences. A check that finds no sentence goes at the end."""
    draft = parsed.text
    waiting: dict[str, deque[Json]] = {}
    for check in checks:
        waiting.setdefault(one_line(check["claim"], _COMPARED_CHARS), deque()).append(check)
    pieces: list[Json] = []
    shown = 0
    for claim in parsed.claims:
        queue = waiting.get(one_line(claim.text, _COMPARED_CHARS), deque())
        own = [queue.popleft() for _ in claim.cites if queue]
        if own or claim.is_prose:
            words = claim.words if claim.is_in_table else claim.text
            pieces += [{"text": draft[shown : claim.start]}, {"text": words, "checks": own}]
            shown = max(shown, claim.end)
    pieces.append({"text": draft[shown:]})
    for queue in waiting.values():
        for check in queue:
            pieces += [{"text": "\n\n"}, {"text": check["claim"], "checks": [check]}]
    return pieces
