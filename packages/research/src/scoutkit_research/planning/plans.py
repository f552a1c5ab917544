"""A plan, and how large it is at each depth."""

from dataclasses import dataclass, field
from typing import Literal

from scoutkit.text.links import LOCATOR
from scoutkit_research.planning.budget import Budget
from scoutkit_research.planning.outline import Outline
from scoutkit_research.planning.scopes import Scope
from scoutkit_research.reports.report import Report
from scoutkit_research.request import Request
from scoutkit_search.query import Query, gist

Method = Literal["queries", "agent", "sections", "answers", "citations"]
_QUESTION_CHARS = 300


@dataclass(frozen=True)
class Size:
    """`factor` is by how much the default deadline, token budget and dossier grow."""

    pages: int = 10
    factor: int = 1
    sections: range = range(0)
    later_rounds: int = 0


SIZES = {"standard": Size(), "deep": Size(40, 2, range(3, 5), 1), "exhaustive": Size(100, 4, range(5, 7), 2)}


@dataclass
class Plan:
    """`topic`, `queries` and `guidance` hold no private path. `method` says how evidence is gathered."""

    method: Method
    request: Request
    topic: str
    budget: Budget
    filters: Query
    queries: list[str] = field(default_factory=list)
    scopes: list[Scope] = field(default_factory=list)
    guidance: str = ""
    earlier: Report | None = None
    background: str = ""  # what researchers may be told of the earlier report
    outline: Outline | None = None
    draft: str = ""  # the caller's own, with the `folder` that its relative paths start from
    folder: str = ""
    enrich_mimo: bool = False
    job_id: str = ""
    warnings: list[str] = field(default_factory=list)

    @property
    def size(self) -> Size:
        return SIZES[self.request.depth]

    @property
    def question(self) -> str:
        """The topic as a search: without addresses, and without the story around a question."""
        return gist(" ".join(LOCATOR.sub("", self.topic).split()) or self.topic, _QUESTION_CHARS)
