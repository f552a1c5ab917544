"""What the caller asks of a research run."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, get_args

from scoutkit.errors import InputError
from scoutkit.limits import MAX_TURNS, checked_text
from scoutkit.loose_json import Json
from scoutkit.records import to_record
from scoutkit.text.lines import one_line
from scoutkit_research.corpora import corpus_names

Format = Literal["markdown", "json", "bullet"]
Depth = Literal["standard", "deep", "exhaustive"]
DEFAULT_TURNS = 15
MAX_QUERIES = 8


@dataclass(frozen=True)
class Request:
    topic: str
    max_turns: int = DEFAULT_TURNS
    format: Format = "markdown"
    skill: str = ""
    instructions: str = ""
    language: str = ""
    save: bool = False
    depth: Depth = "standard"
    sources: str = ""  # unset: the web, or in a follow-up the places of the earlier report
    follow_up: str = ""  # the id of the job whose evidence is used again
    sites: str = ""
    exclude_sites: str = ""
    recency: str = "any"
    after: str = ""
    before: str = ""
    queries: Sequence[str] = ()

    def __post_init__(self) -> None:
        object.__setattr__(self, "topic", checked_text("topic", self.topic))
        if self.instructions.strip():
            checked_text("instructions", self.instructions)
        given = [self.queries] if isinstance(self.queries, str) else self.queries
        queries = tuple(dict.fromkeys(checked_text("queries", each) for each in given if each.strip()))
        if len(queries) > MAX_QUERIES:
            raise InputError(f"`queries` has {len(queries)}; the limit is {MAX_QUERIES}. Ask the rest with `followUp`.")
        object.__setattr__(self, "queries", queries)
        if not 1 <= self.max_turns <= MAX_TURNS:
            raise InputError(f"`maxTurns` is {self.max_turns}. Give a number from 1 to {MAX_TURNS}.")
        if self.format not in get_args(Format):
            raise InputError(f"`format` is {self.format!r}. Use one of: {', '.join(get_args(Format))}.")
        if self.depth not in get_args(Depth):
            raise InputError(f"`depth` is {self.depth!r}. Use one of: {', '.join(get_args(Depth))}.")
        sources = self.sources.strip() and ",".join(corpus_names(self.sources))
        # Two requests that mean the same must be one job.
        object.__setattr__(self, "sources", "" if sources == "web" and not self.follow_up else sources)

    def to_record(self) -> Json:
        """As a job's arguments."""
        return to_record(self, "topic", "max_turns", "format", "skill", "instructions", "language", "save")

    @property
    def language_rule(self) -> str:
        return f"Write in {one_line(self.language, 60) or 'the language of the topic'}."
