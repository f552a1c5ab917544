"""The tools that the research model calls, and how one turn's calls are carried out."""

from collections.abc import Awaitable, Callable

from scoutkit.concurrency import gather
from scoutkit.cores.pool import offload
from scoutkit.errors import ScoutkitError
from scoutkit.limits import clamp
from scoutkit.loose_json import Json, number_at
from scoutkit.models.replies import ToolCall
from scoutkit.text.lines import one_line
from scoutkit.text.passages import labelled
from scoutkit_research.evidence.notes import CONFIDENCES, take_note
from scoutkit_research.evidence.sources import Source
from scoutkit_research.gathering.gatherer import Gatherer
from scoutkit_research.outside_text import quoted
from scoutkit_research.phrases import Phrases
from scoutkit_research.select import select
from scoutkit_search import Hit

FEWEST_NOTES = 3
PAGE_CHARS = 10_000
_MOST_PAGE_CHARS = 30_000
_MOST_REQUESTS_A_TURN = 10
_SNIPPET_CHARS = 500

# A request has been answered; calling this files the answer and gives the text for the model.
PendingResult = Callable[[], Awaitable[str]]


def _tool(name: str, description: str, required: list[str], **properties: Json) -> Json:
    parameters = {"type": "object", "properties": properties, "required": required}
    return {"type": "function", "function": {"name": name, "description": description, "parameters": parameters}}


def _text(description: str) -> Json:
    return {"type": "string", "description": description}


TOOLS = [
    _tool(
        "web_search",
        "Search the web. Gives titles, addresses and snippets.",
        ["query"],
        query=_text("A few precise words."),
        max_results={"type": "integer"},
        search_depth={"type": "string", "enum": ["basic", "advanced"]},
    ),
    _tool(
        "read_url",
        "Read a page whose address came from the user, a search or a page. A long page gives its best passages.",
        ["url"],
        url=_text("The address, exactly as it was given."),
        query=_text("What you want from the page."),
        max_length={"type": "integer"},
    ),
    _tool(
        "save_note",
        "Save one fact from a page you read. Only saved notes and read pages reach the report.",
        ["topic", "finding", "source_url", "quote", "confidence"],
        topic=_text("The theme it belongs to."),
        finding=_text("The fact, in one or two sentences."),
        source_url=_text("The page's address."),
        quote=_text("The page's exact words that state it."),
        confidence={"type": "string", "enum": list(CONFIDENCES)},
    ),
    _tool(
        "synthesize_report",
        f"End the research and have the report written. Needs at least {FEWEST_NOTES} notes.",
        [],
        topic=_text("The topic."),
        format={"type": "string", "enum": ["markdown", "json", "bullet"]},
    ),
]


class Toolbox:
    def __init__(self, work: Gatherer, topic: str, most_pages: int | None) -> None:
        self.finished = False
        self.page_chars = _MOST_PAGE_CHARS  # lowered when the model's context overflows
        self._work = work
        self._topic = topic
        self._pages_left = most_pages
        # One who starts from earlier evidence may find that nothing is missing.
        self._asked_to_finish = bool(work.evidence.sources)

    async def carry_out(self, calls: list[ToolCall]) -> list[str]:
        """One answer for each call. Searches and reads run together."""
        answers: dict[str, str] = {}
        # Notes on pages already read go first, so that a deadline during the requests cannot lose them.
        for call in calls:
            if call.name == "save_note" and self._work.evidence.source_at(_argument(call, "source_url", "source")):
                answers[call.id] = await self._save_note(call)
        requests = [call for call in calls if call.name in ("web_search", "read_url") and call.arguments is not None]
        requests = requests[:_MOST_REQUESTS_A_TURN]
        pending = await gather(self._search(c) if c.name == "web_search" else self._read(c) for c in requests)
        for call, result in zip(requests, pending, strict=True):
            answers[call.id] = await result()
        for call in sorted(calls, key=lambda call: call.name == "synthesize_report"):
            if call.id not in answers:
                answers[call.id] = await self._answer_at_once(call)
        return [answers[call.id] for call in calls]

    async def _answer_at_once(self, call: ToolCall) -> str:
        if call.name == "synthesize_report":
            return self._finish()
        if call.arguments is None:
            return "Error: the arguments are not valid JSON. Send the call again."
        if call.name == "save_note":
            return await self._save_note(call)
        if call.name in ("web_search", "read_url"):
            return f"Error: at most {_MOST_REQUESTS_A_TURN} searches and reads run in one turn. Ask again next turn."
        return f"Error: no such tool. Use one of: {', '.join(tool['function']['name'] for tool in TOOLS)}."

    async def _search(self, call: ToolCall) -> PendingResult:
        query = _argument(call, "query")
        count = int(number_at(call.arguments, "max_results") or 8)
        outcome = await self._work.search(query, count, thorough=_argument(call, "search_depth") == "advanced")

        async def file() -> str:
            hits = self._work.file_search(query, outcome) if query else []
            if not hits and (error := next((each for each in outcome if isinstance(each, ScoutkitError)), None)):
                return f"Error: {error}"
            return listed(hits, self.page_chars) if hits else "No results. Try other words."

        return file

    async def _read(self, call: ToolCall) -> PendingResult:
        url = _argument(call, "url")
        outcome = await self._work.fetch(url) if self._may_read(url) else None

        async def file() -> str:
            if outcome is None:
                return "Error: you have read your share of pages. Save your notes, then call synthesize_report."
            source = await self._work.file_page(url, outcome)
            if isinstance(source, ScoutkitError):
                return f"Error: {source}"
            room = clamp(int(number_at(call.arguments, "max_length") or PAGE_CHARS), 500, self.page_chars)
            query = _argument(call, "query") or " ".join([self._topic, *self._work.evidence.queries[-3:]])
            self._work.evidence.asked.setdefault(source.number, []).append(query)
            return await offload(_page_for_model, source, query, room)

        return file

    def _may_read(self, url: str) -> bool:
        evidence = self._work.evidence
        if self._pages_left is None or evidence.source_at(url) or not evidence.known_address(url):
            return True
        self._pages_left -= 1
        return self._pages_left >= 0

    async def _save_note(self, call: ToolCall) -> str:
        topic, finding, quote, confidence = (
            _argument(call, key) for key in ("topic", "finding", "quote", "confidence")
        )
        evidence, address = self._work.evidence, _argument(call, "source_url", "source", "url")
        try:
            note = await take_note(evidence, topic, finding, address, quote, confidence)
        except ScoutkitError as error:
            return f"Error: not saved. {error}"
        self._work.run.progress(f'Noted from [{note.source}]: "{one_line(note.quote, 160)}"')
        self._work.show_findings()
        return f"Saved as note {len(evidence.notes)}."

    def _finish(self) -> str:
        count = len(self._work.evidence.notes)
        # Refused only once: a narrow topic may not bear more.
        self.finished, self._asked_to_finish = count >= FEWEST_NOTES or self._asked_to_finish, True
        if self.finished:
            return "The report will now be written."
        return f"Error: only {count} notes are saved. Save at least {FEWEST_NOTES}, or call again if there is no more."


def listed(hits: list[Hit], room: int) -> str:
    room = clamp(room // len(hits), 100, _SNIPPET_CHARS)
    return quoted(
        "\n\n".join(f"{hit.title} {hit.published}\nURL: {hit.url}\n{one_line(hit.snippet, room)}" for hit in hits)
    )


def _page_for_model(source: Source, query: str, room: int) -> str:
    remarks = [
        f" It repeats source [{source.copy_of}], so it is no second opinion." if source.copy_of else "",
        "" if source.was_read else " Only its abstract could be read.",
        f" Caution: {Phrases()(source.caution)}." if source.caution else "",
    ]
    text = source.text
    if len(text) > room:
        text = labelled(select([source], [query], room).of(source)) or text[:room]
        remarks.append(" These are its best passages; read it again with another `query` for others.")
    return f"Source [{source.number}], URL: {source.url}\n{''.join(remarks)}\n" + quoted(f"{source.title}\n\n{text}")


def _argument(call: ToolCall, *names: str) -> str:
    sent = {key.replace("_", "").lower(): value for key, value in (call.arguments or {}).items()}
    value = next((sent[key] for name in names if (key := name.replace("_", "")) in sent), None)
    return str(value).strip() if isinstance(value, str | int | float) else ""
