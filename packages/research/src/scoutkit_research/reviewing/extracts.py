"""A dossier as text. Its passages are the sources' own words, so they need an id and no check."""

from collections.abc import Iterator
from dataclasses import replace

from scoutkit.paths.documents import kind_of
from scoutkit.text.lines import one_line
from scoutkit.text.markdown import block_quote, plain_text
from scoutkit.text.quotes import MAX_QUOTE_CHARS
from scoutkit.text.ranking import bm25_scores
from scoutkit.text.sentences import split_sentences
from scoutkit_checks.verdicts import Check
from scoutkit_research.evidence.sources import Note, Source
from scoutkit_research.outside_text import as_text, harmless
from scoutkit_research.reports.contents import Citation, Marked
from scoutkit_research.request import Format
from scoutkit_research.writing.dossier import Dossier, body_of, short_path

LABEL = "These are extracts from the sources, the best first. No model wrote them, and they may lack the answer."
_NOTE_CHARS = 300


def marked_extracts(dossier: Dossier, sources: list[Source], form: Format) -> tuple[Marked, list[Source]]:
    """With copies of the sources, which now know the ids of their passages."""
    sources, result = [replace(each, given=list(each.given)) for each in sources], Marked(LABEL)
    if dossier.had:
        result.text += (
            f" You have already had {', '.join(f'[{each}]' for each in dossier.had)}, which suit these queries too."
        )
    for extract in dossier.extracts:
        source, passage = sources[extract.source - 1], extract.passage
        source.given += [] if source.id_of(passage) else [passage.shown]
        label, body = (
            f"[{source.id_of(passage)}] {as_text(short_path(passage, source))}".strip(),
            harmless(body_of(passage, source)),
        )
        words = one_line(plain_text(body), MAX_QUOTE_CHARS)
        check = Check(words, source.url, "matched", words, section=passage.heading)
        result.text += "\n\n- " if form == "bullet" else "\n\n"
        start = len(result.text)
        result.citations.append(
            Citation(start, start + len(label), (source.number,), check, label, checked=(source.number,))
        )
        result.text += label + (f"\n{body}".replace("\n", "\n  ") if form == "bullet" else f"\n{block_quote(body)}")
        if all(note.source != source.number for note in result.notes):
            result.notes.append(_note_of(source, plain_text(body), " ".join(dossier.queries)))
    result.text += "".join(f"\n\n{remark}" for remark in _partial_tables(dossier, sources))
    return result, sources


def _partial_tables(dossier: Dossier, sources: list[Source]) -> Iterator[str]:
    """A sum of the rows that happen to be shown would pass for the table's."""
    for source in sources:
        passages = [each.passage for each in dossier.extracts if each.source == source.number]
        is_sheet = kind_of(source.url.partition("?")[0]) == "table"
        if not (is_sheet or any(each.opening.startswith("|") for each in passages)):
            continue
        shown, rows = sum(_rows_in(each.shown) for each in passages), _rows_in(source.text)
        if shown < rows or source.is_partial:
            of = f"{'more than ' * source.is_partial}{rows:,}"
            name = f"source {source.number}" if passages else as_text(source.title)
            advice = "For a count or a total, call read_url with `sql`" if is_sheet else "read_url gives the rest"
            yield f"{f'Only {shown:,}' if shown else 'None'} of the {of} table rows in {name} are shown. {advice}."


def _rows_in(markdown: str) -> int:
    return f"\n{markdown}".count("\n|") - 2 * markdown.count("\n| --- |")


def _note_of(source: Source, passage: str, asked: str) -> Note:
    """For programs that read the notes: the sentence of the source's best passage that is nearest to the question."""
    sentences = split_sentences(passage) or [""]
    scores = bm25_scores(asked, sentences)
    quote = one_line(sentences[scores.index(max(scores))], _NOTE_CHARS)
    confidence = "medium" if source.was_read else "low"
    return Note(source.title or "Extract", quote, source.url, confidence, quote, source.number)
