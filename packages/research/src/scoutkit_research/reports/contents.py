"""What a report holds, and the lines that every form of it shares."""

from dataclasses import dataclass, field
from pathlib import Path

from scoutkit.loose_json import Json
from scoutkit_research.checks.verdicts import count_verdicts
from scoutkit_research.evidence.sources import Note, Source
from scoutkit_research.outside_text import as_text
from scoutkit_research.phrases import Phrases
from scoutkit_research.request import Format
from scoutkit_research.writing.checked_text import Citation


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

    def remarks(self) -> list[str]:
        usage, say = self.usage, Phrases(self.language)
        cost = f", ${usage['cost_usd']:.4f}" if "cost_usd" in usage else ""
        return [
            say(
                "work",
                **{name: usage[name] for name in ("searches", "pages", "tokens")},
                cost=cost,
                seconds=usage["elapsed_s"],
            ),
            *(f"{say('warning')}: {as_text(warning)}" for warning in self.warnings),
            *([say("saved_to", folder=self.saved_to)] if self.saved_to else []),
        ]


def citations_of(report: Contents) -> list[Citation]:
    return report._citations


def source_remarks(source: Source, say: Phrases) -> str:
    work = source.work
    remarks = [
        say("retracted") if work and work.is_retracted else "",
        ", ".join(filter(None, (" ".join([*work.authors[:1], *["et al."] * (len(work.authors) > 1)]), work.venue)))
        if work
        else "",
        source.date[:10],
        (say("partly_read") if source.is_partial else "")
        if source.was_read
        else say("abstract_only" if work else "snippet_only"),
        say("same_text", number=source.copy_of) if source.copy_of else "",
    ]
    return f" ({as_text('; '.join(filter(None, remarks)))})" if any(remarks) else ""


def verdict_summary(report: Contents) -> str:
    checks, say = report.checks, Phrases(report.language)
    counts = [f"{checks[name]} {name}" for name in count_verdicts(()) if checks[name]]
    refuted = f"; contradicted: {checks['contradicted']}" if checks.get("contradicted") else ""
    lines = [
        say("citations", counts=(", ".join(counts) or say("none")) + refuted),
        say("mended", mended=checks["mended"], dropped=checks["dropped"])
        if checks.get("mended") or checks.get("dropped")
        else "",
        say("uncited", count=checks["uncited"]) if checks["uncited"] else "",
    ]
    return " ".join(filter(None, lines))


def disagreement_lines(report: Contents) -> list[str]:
    return [
        f" {Phrases(report.language)('against')} ".join(
            f'"{as_text(quote)}" [{number}]' for number, quote in zip(sides["sources"], sides["quotes"], strict=True)
        )
        for sides in report.checks["disagreements"]
    ]
