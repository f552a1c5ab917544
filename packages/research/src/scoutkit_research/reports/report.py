"""A finished report."""

from dataclasses import asdict, dataclass

from scoutkit.loose_json import Json
from scoutkit.records import from_record
from scoutkit.run import Run
from scoutkit_checks.verdicts import PASSING, Check, count_verdicts
from scoutkit_research.evidence.sources import Note, Source
from scoutkit_research.evidence.store import Evidence
from scoutkit_research.phrases import Phrases
from scoutkit_research.reports.contents import Citation, Contents, Marked
from scoutkit_research.reports.markdown import framed, next_step

FORMAT_VERSION = 1
_MOST_GAPS = 12


@dataclass
class Report(Contents):
    """`text` cites `sources` by number. With `is_extract` it is quotes that no model wrote. `incomplete` says why the
    work was cut short, or is ""."""

    @property
    def claims(self) -> list[Check]:
        """One for each cited sentence."""
        return [citation.check for citation in self._citations]

    @property
    def every_check(self) -> list[Check]:
        """One for each cited sentence and each of its sources."""
        return [
            check
            for citation in self._citations
            for _, check in sorted(citation.by_source, key=lambda each: each[0] or 1e9)
        ]

    def to_html(self) -> str:
        """One file with no scripts, in which each citation opens its quote and verdict."""
        from scoutkit_research.reports.page import render_page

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
    sources = list(map(Source.from_record, stored["sources"]))
    return from_record(
        Report,
        stored,
        sources=sources,
        notes=[from_record(Note, note) for note in stored["notes"]],
        _citations=[_citation_from(each, sources) for each in stored["_citations"]],
    )


def report_of(topic: str, text: Marked, evidence: Evidence, language: str, run: Run) -> Report:
    checks, usage = _summarise_checks(text, evidence, Phrases(language)), _summarise_usage(run, evidence.pages_read)
    return Report(
        topic,
        text.text,
        evidence.sources,
        text.notes,
        checks,
        usage,
        turns_used=evidence.turns_used,
        _citations=text.citations,
        language=language,
        _uncited=text.uncited,
        not_checked=text.not_checked,
        credits=text.credits,
    )


def _citation_from(stored: Json, sources: list[Source]) -> Citation:
    """Until 0.2, a citation had one check, named its source by the address alone, and held the section itself."""
    check = from_record(Check, {"section": stored.get("section", "")} | stored["check"])
    checked = stored.get("checked") or [next((each.number for each in sources if each.url == check.url), 0)]
    others = tuple(from_record(Check, each) for each in stored.get("others", ()))
    return from_record(
        Citation, stored, sources=tuple(stored["sources"]), check=check, others=others, checked=tuple(checked)
    )


def _summarise_checks(text: Marked, evidence: Evidence, say: Phrases) -> Json:
    gaps = [say("unanswered", question=question) for question in evidence.unanswered] + evidence.gaps[:_MOST_GAPS]
    if len(evidence.gaps) > _MOST_GAPS:
        gaps.append(f"And {len(evidence.gaps) - _MOST_GAPS} more.")
    return count_verdicts(citation.check for citation in text.citations) | {
        "contradicted": sum(citation.check.contradicted for citation in text.citations),
        **{name: text.counts.get(name, 0) for name in ("repaired", "mended", "dropped")},
        "uncited": len(text.uncited),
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
        **({"cached_tokens": spend.cached_tokens} if spend.cached_tokens else {}),
        **({"cost_usd": round(spend.cost_usd, 6)} if spend.cost_usd else {}),
        "elapsed_s": run.elapsed_s,
    }


def source_entry(source: Source) -> Json:
    entry = {"number": source.number, "url": source.url, "title": source.title, "date": source.date}
    known: Json = {"copy_of": source.copy_of, "partial": source.was_read and source.is_partial}
    if work := source.work:
        known |= {"doi": work.doi, "authors": list(work.authors), "venue": work.venue, "retracted": work.is_retracted}
        known["caution"] = work.caution
    return entry | {"read": source.was_read} | {name: value for name, value in known.items() if value}
