"""A report as Markdown. Its frame is in English in every language, because clients of pi-research-agent parse it."""

import json

from scoutkit.text.lines import one_line
from scoutkit_research.evidence.sources import Note
from scoutkit_research.outside_text import as_text
from scoutkit_research.phrases import Phrases
from scoutkit_research.reports.contents import (
    Contents,
    disagreement_lines,
    has_own_title,
    source_remarks,
    top_lines,
    uncited_of,
    used_sources,
    verdict_summary,
)


def framed(report: Contents) -> str:
    header = [f"**Turns used:** {report.turns_used}", f"**Notes collected:** {len(report.notes)}"]
    # Extracts are their own notes, and nothing is printed twice.
    notes = [note for note in report.notes if not (report.is_extract and note.finding == note.quote)]
    remarks = [*map(as_text, report.remarks()), *([f"Report id: {report.job_id}"] if report.job_id else [])]
    parts = [
        f"# Research Report: {one_line(report.title or report.topic, 300)}",
        "\n".join([*header, f"**Format:** {report.format}"]),
        "---",
        *_alerts(report),
        report.text,
        appendix(report),
        "\n".join(f"- {line}" for line in remarks),
        f"## Next\n\n{next_step(report)}" if next_step(report) else "",
        "---",
        "## Raw Research Notes",
        *(map(_note_block, notes) if notes or not report.is_extract else ["The extracts above are the notes."]),
    ]
    return "\n\n".join(filter(None, parts))


def unframed(report: Contents) -> str:
    """For other readers, with each statement that cites nothing marked."""
    text, mark = report.text, f" [{Phrases(report.language)('no_source')}]"
    for start, end in reversed(uncited_of(report)):
        end = start + len(text[start:end].rstrip(" |"))
        text = text[:end] + mark + text[end:]
    title = "" if report.is_named_by_its_text else f"# {as_text(report.title or report.topic)}"
    if has_own_title(report):
        title, _, text = text.lstrip().partition("\n")
    return "\n\n".join(filter(None, (title, *_alerts(report), text.strip("\n"), appendix(report))))


def next_step(report: Contents) -> str:
    """For a caller who is to write from the extracts; otherwise ""."""
    if not (report.is_extract and report.job_id):
        return ""
    job = json.dumps(report.job_id)
    return (
        f"For what is missing: research(topic, queries=[other words], followUp={job}). Then write the answer in "
        "Markdown, with a # title. Cite each statement by its passage's id, like [3.2], and add no list of references. "
        f"Check it with check_citations(text=<your draft>, job_id={job}), which also makes it a report to export."
    )


def appendix(report: Contents) -> str:
    """The part of a report that code writes: disagreements, gaps, the reference list and the verdicts."""
    say = Phrases(report.language)
    sections = {
        "disagreements": [f"- {as_text(line)}" for line in disagreement_lines(report)],
        "not_found": [f"- {as_text(gap)}" for gap in report.checks["not_found"]],
        "sources": [
            f"- [{each.number}] {as_text(each.title) or say('untitled')} - {each.url}".removesuffix(" - ")
            + f" {as_text(source_remarks(each, say))}".rstrip()
            for each in used_sources(report)
        ],
        "checks": [] if report.is_extract else [verdict_summary(report)],
    }
    return "\n\n".join(f"## {say(key)}\n\n" + "\n".join(lines) for key, lines in sections.items() if lines)


def _alerts(report: Contents) -> list[str]:
    stopped = f"**{Phrases(report.language)('incomplete')}:** {as_text(report.incomplete)}"
    return [stopped] * bool(report.incomplete) + top_lines(report)


def _note_block(note: Note) -> str:
    lines = [
        f"### {as_text(note.topic)}",
        f"- **Confidence:** {note.confidence}",
        f"- **Source:** {note.source_url}",
        f"- **Finding:** {as_text(note.finding)}",
    ]
    return "\n".join(lines if note.quote == note.finding else [*lines, f'- **Quote:** "{as_text(note.quote)}"'])
