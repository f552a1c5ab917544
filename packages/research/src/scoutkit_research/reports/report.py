"""A finished report."""

from dataclasses import asdict, dataclass

from scoutkit.loose_json import Json
from scoutkit.records import from_record
from scoutkit.run import Run
from scoutkit_research.checks.verdicts import PASSING, Check, count_verdicts
from scoutkit_research.evidence.sources import Note, Source
from scoutkit_research.evidence.store import Evidence
from scoutkit_research.phrases import Phrases
from scoutkit_research.reports.contents import Contents
from scoutkit_research.reports.markdown import framed, next_step
from scoutkit_research.reports.page import render_page
from scoutkit_research.writing.checked_text import CheckedText, Citation

FORMAT_VERSION = 1
_MOST_GAPS = 12


@dataclass
class Report(Contents):
    """`text` cites `sources` by number. With `is_extract` it is quotes that no model wrote. `incomplete` says why the
    work was cut short, or is ""."""

    @property
    def claims(self) -> list[Check]:
        return [citation.check for citation in self._citations]

    def to_html(self) -> str:
        """One file with no scripts, in which each citation opens its quote and verdict."""
        return render_page(self)

    def to_markdown(self) -> str:
        return framed(self)

    def to_json(self) -> Json:
        return {
            "topic": self.topic,
            "title": self.title or self.topic,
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
            "flagged": [check.to_json() for check in self.claims if check.verdict not in PASSING],
            # Not `job_id`: clients take that key to mean that there is more to ask for.
            **({"report_id": self.job_id} if self.job_id else {}),
            **({"next_step": next_step(self)} if next_step(self) else {}),
        }


def to_record(report: Report) -> Json:
    """All of it, with its sources' text, for exports, follow-ups and later checks."""
    return asdict(report) | {"version": FORMAT_VERSION, "saved_to": None}


def report_from_record(stored: Json) -> Report:
    return from_record(
        Report,
        stored,
        sources=list(map(Source.from_record, stored["sources"])),
        notes=[from_record(Note, note) for note in stored["notes"]],
        _citations=[
            from_record(Citation, each, sources=tuple(each["sources"]), check=from_record(Check, each["check"]))
            for each in stored["_citations"]
        ],
    )


def report_of(topic: str, text: CheckedText, evidence: Evidence, phrases: Phrases, run: Run) -> Report:
    checks, usage = _summarise_checks(text, evidence, phrases), _summarise_usage(run, evidence.pages_read)
    return Report(
        topic,
        text.text,
        evidence.sources,
        text.notes,
        checks,
        usage,
        warnings=text.warnings,
        _citations=text.citations,
        language=phrases.language,
    )


def _summarise_checks(text: CheckedText, evidence: Evidence, say: Phrases) -> Json:
    gaps = [say("unanswered", question=question) for question in evidence.unanswered] + evidence.gaps[:_MOST_GAPS]
    if len(evidence.gaps) > _MOST_GAPS:
        gaps.append(f"And {len(evidence.gaps) - _MOST_GAPS} more.")
    return count_verdicts(citation.check for citation in text.citations) | {
        "contradicted": sum(citation.check.contradicted for citation in text.citations),
        "repaired": text.repaired,
        "mended": text.mended,
        "dropped": text.dropped,
        "uncited": text.uncited,
        "disagreements": text.disagreements,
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
    known: Json = {"copy_of": source.copy_of, "partial": source.was_read and source.is_partial}
    if work := source.work:
        known |= {"doi": work.doi, "authors": list(work.authors), "venue": work.venue, "retracted": work.is_retracted}
    return entry | {"read": source.was_read} | {name: value for name, value in known.items() if value}
