"""Lets a job that the first release began go on without paying for its model's replies again.

A reply is recorded under a hash of its prompt, and the prompts have changed. So the replies are known by their shape.
"""

import json
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

from scoutkit.loose_json import Json, find_json, objects_at
from scoutkit.models.interface import Chat
from scoutkit.models.replies import ChatReply, read_reply
from scoutkit.records import from_record
from scoutkit.run import Run, Spend
from scoutkit_research.citations.marks import cites_in


async def earlier_replies(run: Run) -> Json:
    """The gathering turns and the draft. Being a job's first step, this finds none in a job that began later."""

    async def collect(_: Run) -> Json:
        entries = [entry for entry in await run.earlier_steps() if objects_at(entry, "value", "choices")]
        # The chat client recorded each reply twice, which tells it from a search provider's.
        counts = Counter(json.dumps(entry, sort_keys=True) for entry in entries)
        replies = [json.loads(text) for text, count in counts.items() if count > 1]
        # Each turn's prompt holds the one before it.
        replies.sort(key=lambda entry: entry["spend"]["input_tokens"])
        read = [(entry, read_reply(entry["value"])) for entry in replies]
        return {
            "turns": [entry for entry, reply in read if reply.tool_calls],
            "drafts": [entry for entry, reply in read if not reply.tool_calls and _is_draft(reply.text)],
        }

    return await run.recorded_step("earlier replies", collect)


class Replaying:
    """A model that first gives the replies that it is handed."""

    def __init__(self, model: Chat, replies: list[Json]) -> None:
        self._model = model
        self._replies = list(replies)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._model, name)

    async def chat(
        self,
        messages: Sequence[Json],
        run: Run,
        *,
        max_tokens: int,
        tools: Sequence[Json] = (),
        on_text: Callable[[str], None] | None = None,
    ) -> ChatReply:
        if not self._replies:
            return await self._model.chat(messages, run, max_tokens=max_tokens, tools=tools, on_text=on_text)
        entry = self._replies.pop(0)
        run.add_spend(from_record(Spend, entry["spend"]))
        return read_reply(entry["value"], {call["id"] for each in messages for call in objects_at(each, "tool_calls")})


def _is_draft(text: str) -> bool:
    return bool(cites_in(text)) and not objects_at(find_json(text), "verdicts")
