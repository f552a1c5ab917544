"""A finished report and its renderings as text and JSON."""

from dataclasses import asdict, dataclass, field
from pathlib import Path

from scoutkit.loose_json import Json
from scoutkit.run import Run
from scoutkit.text.lines import one_line
from scoutkit_research.checks.review import Citation, Review
from scoutkit_research.checks.verdicts import PASSING, Check, count_verdicts
from scoutkit_research.evidence import Evidence, Note, Source, as_text
from scoutkit_research.request import Format

FORMAT_VERSION = 1
_MOST_GAPS = 12


@dataclass
class Report:
    """`text` cites `sources` by number. With `is_extract` it is quotes that no model wrote. `incomplete` says why the
    work was cut short, or is ""."""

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

    @property
    def claims(self) -> list[Check]:
        return [citation.check for citation in self._citations]

    def to_html(self) -> str:
        """One file with no scripts, in which each citation opens its quote and verdict."""
        from scoutkit_research.report_page import render_page

        return render_page(self, self._citations)

    def to_markdown(self) -> str:
        header = [f"**Turns used:** {self.turns_used}", f"**Notes collected:** {len(self.notes)}"]
        parts = [
            f"# Research Report: {one_line(self.topic, 300)}",
            "\n".join([*header, f"**Format:** {self.format}"]),
            "---",
            f"**Incomplete:** {as_text(self.incomplete)}" if self.incomplete else "",
            self.text,
            appendix(self.sources, self.checks),
            "\n".join(f"- {line}" for line in self.remarks()),
            "---",
            "## Raw Research Notes",
            *map(_note_block, self.notes),
        ]
        return "\n\n".join(filter(None, parts))

    def to_json(self) -> Json:
        return {
            "topic": self.topic,
            "format": self.format,
            "turnsUsed": self.turns_used,
            "incomplete": self.incomplete or False,
            "extract": self.is_extract,
            "usage": self.usage,
            "checks": self.checks,
            "warnings": self.warnings,
            **({"saved_to": str(self.saved_to)} if self.saved_to else {}),
            "sources": [source_entry(source) for source in self.sources],
            "report": self.text,
            "notes": [asdict(note) for note in self.notes],
            "flagged": [asdict(check) for check in self.claims if check.verdict not in PASSING],
        }

    def remarks(self) -> list[str]:
        usage = self.usage
        cost = f", ${usage['cost_usd']:.4f}" if "cost_usd" in usage else ""
        return [
            f"Work: {usage['searches']} searches, {usage['pages']} pages read, {usage['tokens']:,} tokens{cost}, "
            f"{usage['elapsed_s']} s.",
            *(f"Warning: {as_text(warning)}" for warning in self.warnings),
            *([f"Saved to {self.saved_to}"] if self.saved_to else []),
        ]


def report_of(topic: str, review: Review, evidence: Evidence, run: Run) -> Report:
    checks, usage = _summarise_checks(review, evidence), _summarise_usage(run, evidence.pages_read)
    return Report(
        topic,
        review.text,
        evidence.sources,
        review.notes,
        checks,
        usage,
        warnings=review.warnings,
        _citations=review.citations,
    )


def _summarise_checks(review: Review, evidence: Evidence) -> Json:
    gaps = evidence.gaps[:_MOST_GAPS]
    if len(evidence.gaps) > _MOST_GAPS:
        gaps.append(f"And {len(evidence.gaps) - _MOST_GAPS} more.")
    return count_verdicts(citation.check for citation in review.citations) | {
        "repaired": review.repaired,
        "uncited": review.uncited,
        "disagreements": review.disagreements,
        "not_found": gaps,
    }


def _summarise_usage(run: Run, pages: int) -> Json:
    spend = run.spend
    return {
        "searches": spend.searches,
        "pages": pages,
        "tokens": spend.tokens,
        "input_tokens": spend.input_tokens,
        "output_tokens": spend.output_tokens,
        **({"cost_usd": round(spend.cost_usd, 6)} if spend.cost_usd else {}),
        "elapsed_s": run.elapsed_s,
    }


def source_entry(source: Source) -> Json:
    entry = {"number": source.number, "url": source.url, "title": source.title, "date": source.date}
    return entry | {"read": source.was_read} | ({"copy_of": source.copy_of} if source.copy_of else {})


def source_remarks(source: Source) -> str:
    remarks = [
        source.date[:10],
        "" if source.was_read else "search snippet only; the page was not read",
        f"same text as source {source.copy_of}" if source.copy_of else "",
    ]
    return f" ({'; '.join(filter(None, remarks))})" if any(remarks) else ""


def verdict_summary(checks: Json) -> str:
    counts = ", ".join(f"{checks[verdict]} {verdict}" for verdict in count_verdicts(()) if checks[verdict])
    uncited = f" Sentences that cite nothing ({checks['uncited']}) were not checked." if checks["uncited"] else ""
    return f"Citations: {counts or 'none'}.{uncited}"


def appendix(sources: list[Source], checks: Json) -> str:
    """The part of a report that code writes: disagreements, gaps, the reference list and the verdicts."""
    disagreements = [
        "- " + " against ".join(f'"{as_text(quote)}" [{number}]' for number, quote in zip(*sides.values(), strict=True))
        for sides in checks["disagreements"]
    ]
    sections = {
        "Where sources may disagree": disagreements,
        "Not found": [f"- {as_text(gap)}" for gap in checks["not_found"]],
        "Sources": [f"- [{s.number}] {as_text(s.title) or 'Untitled'} - {s.url}{source_remarks(s)}" for s in sources],
        "Checks": [verdict_summary(checks)],
    }
    return "\n\n".join(f"## {title}\n\n" + "\n".join(lines) for title, lines in sections.items() if lines)


def _note_block(note: Note) -> str:
    lines = [
        f"### {as_text(note.topic)}",
        f"- **Confidence:** {note.confidence}",
        f"- **Source:** {note.source_url}",
        f"- **Finding:** {as_text(note.finding)}",
    ]
    return "\n".join(lines if note.quote == note.finding else [*lines, f'- **Quote:** "{as_text(note.quote)}"'])
