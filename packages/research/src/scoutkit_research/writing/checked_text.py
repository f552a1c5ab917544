"""A text whose cited sentences have been checked."""

from dataclasses import dataclass, field

from scoutkit.loose_json import Json
from scoutkit_research.checks.verdicts import Check
from scoutkit_research.evidence.sources import Note


@dataclass(frozen=True)
class Citation:
    """A checked sentence: where it stands in the finished text, and the sources it ends up citing.

    `bare` is the sentence with its marks but without its flags. `section` is where in the source its quote stands.
    """

    start: int
    end: int
    sources: tuple[int, ...]
    check: Check
    bare: str
    section: str = ""


@dataclass
class CheckedText:
    """`repaired` counts claims that code cited anew, and `mended` and `dropped` those that the writer changed."""

    text: str
    notes: list[Note]
    title: str = ""
    citations: list[Citation] = field(default_factory=list)
    uncited: int = 0
    repaired: int = 0
    mended: int = 0
    dropped: int = 0
    disagreements: list[Json] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
