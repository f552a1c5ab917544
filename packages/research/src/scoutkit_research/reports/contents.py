"""What a report holds, and the lines that every form of it shares. They are plain text, which each form escapes."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from scoutkit.loose_json import Json
from scoutkit_checks.verdicts import Check, count_verdicts
from scoutkit_research.evidence.sources import Note, Source
from scoutkit_research.phrases import Phrases
from scoutkit_research.request import Format

_ONE = re.compile(r"(?<= 1 )(?:(search)es|(page)s)")


@dataclass(frozen=True)
class Citation:
    """A checked sentence: where it stands in the finished text, and the `sources` that it ends up citing.

    `bare` is the sentence with its marks but without its flags. `check` speaks for it, `others` are those against its
    other sources, and `checked` has the source's number for each of them, or 0.
    """

    start: int
    end: int
    sources: tuple[int, ...]
    check: Check
    bare: str
    others: tuple[Check, ...] = ()
    checked: tuple[int, ...] = ()

    @property
    def by_source(self) -> list[tuple[int, Check]]:
        return list(zip(self.checked, (self.check, *self.others), strict=False))


@dataclass
class Marked:
    """A text with its verdicts. `uncited` are the places of statements that cite nothing, and `not_checked` the words
    of all that was not checked, headings too. `counts` says how many sentences were changed, and how."""

    text: str
    citations: list[Citation] = field(default_factory=list)
    uncited: list[tuple[int, int]] = field(default_factory=list)
    not_checked: list[str] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    counts: dict[str, int] = field(default_factory=dict)
    disagreements: list[Json] = field(default_factory=list)
    credits: list[tuple[int, str]] = field(default_factory=list)  # each `Source:` line, and where it stood


@dataclass
class Contents:
    topic: str
    text: str
    sources: list[Source]
    notes: list[Note]
    checks: Json
    usage: Json
    format: Format = "markdown"
    turns_used: int = 0
    is_extract: bool = False
    incomplete: str = ""
    warnings: list[str] = field(default_factory=list)
    saved_to: Path | None = None
    _citations: list[Citation] = field(default_factory=list, repr=False)
    title: str = ""
    language: str = "en"
    job_id: str = ""
    _uncited: list[tuple[int, int]] = field(default_factory=list, repr=False)
    not_checked: list[str] = field(default_factory=list, repr=False)
    credits: list[tuple[int, str]] = field(default_factory=list, repr=False)
    is_named_by_its_text: bool = field(default=False, repr=False)

    def remarks(self) -> list[str]:
        usage, say = self.usage, Phrases(self.language)
        cost = f", ${usage['cost_usd']:.4f}" if "cost_usd" in usage else ""
        counts = {name: usage[name] for name in ("searches", "pages", "tokens")}
        return [
            _ONE.sub(r"\1\2", say("work", **counts, cost=cost, seconds=usage["elapsed_s"])),
            *(f"{say('warning')}: {warning}" for warning in self.warnings),
            *([say("saved_to", folder=self.saved_to)] if self.saved_to else []),
        ]


def citations_of(report: Contents) -> list[Citation]:
    return report._citations


def uncited_of(report: Contents) -> list[tuple[int, int]]:
    return report._uncited


def has_own_title(report: Contents) -> bool:
    """A caller's draft keeps its title in its text."""
    return report.text.lstrip().startswith("# ")


def top_lines(report: Contents) -> list[str]:
    """What a reader must know first."""
    say, unjudged = Phrases(report.language), report.checks["unchecked"]
    return [say("unjudged", count=unjudged)] * bool(unjudged)


def used_sources(report: Contents) -> list[Source]:
    """Those that the text, a note or a disagreement refers to."""
    numbers = {number for citation in citations_of(report) for number in (*citation.checked, *citation.sources)}
    numbers.update(note.source for note in report.notes)
    numbers.update(number for sides in report.checks["disagreements"] for number in sides["sources"])
    return [source for source in report.sources if source.number in numbers]


def source_remarks(source: Source, say: Phrases) -> str:
    work = source.work
    authors = " ".join([*work.authors[:1], *["et al."] * (len(work.authors) > 1)]) if work else ""
    how_read = (
        say("partly_read") * source.is_partial if source.was_read else say("abstract_only" if work else "snippet_only")
    )
    remarks = [
        say(source.caution) if source.caution else "",
        ", ".join(filter(None, (authors, work.venue))) if work else "",
        source.date[:10],
        say("not_read") if source.problem else how_read,
        say("same_text", number=source.copy_of) if source.copy_of else "",
    ]
    return f" ({'; '.join(filter(None, remarks))})" if any(remarks) else ""


def verdict_summary(report: Contents) -> str:
    checks, say = report.checks, Phrases(report.language)
    counts = [f"{checks[name]} {name}" for name in count_verdicts(()) if checks[name]]
    refuted = f"; contradicted: {checks['contradicted']}" if checks.get("contradicted") else ""
    is_changed = checks.get("mended") or checks.get("dropped")
    lines = [
        say("citations", counts=(", ".join(counts) or say("none")) + refuted),
        say("mended", mended=checks["mended"], dropped=checks["dropped"]) if is_changed else "",
        say("uncited", count=checks["uncited"]) if checks["uncited"] else "",
    ]
    return " ".join(filter(None, lines))


def disagreement_lines(report: Contents) -> list[str]:
    say = Phrases(report.language)
    return [
        f" {say('against')} ".join(
            f'"{quote}" ({say("source", number=number)})'
            for number, quote in zip(sides["sources"], sides["quotes"], strict=True)
        )
        for sides in report.checks["disagreements"]
    ]
