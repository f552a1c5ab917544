"""Reports that no model writes: the notes' own quotes, each with its source."""

from scoutkit.text.sentences import split_sentences
from scoutkit_research.checks.conflicts import find_disagreements
from scoutkit_research.checks.review import Citation, Review
from scoutkit_research.checks.verdicts import Check
from scoutkit_research.evidence import Evidence, Note, as_text
from scoutkit_research.notes import extract_note

LABEL = "These are extracts from the sources. No model wrote or checked them."


def digest_of(evidence: Evidence, query: str, notes: list[Note], *, bullets: bool = False) -> Review:
    """`notes` are kept as they are; a source that has none gives the passage nearest to `query`."""
    noted = {note.source for note in notes}
    extracts = [extract_note(each, query) for each in evidence.sources if each.number not in noted and not each.copy_of]
    result = Review(LABEL + ("\n" if bullets else ""), notes + extracts)
    heading = None
    for note in sorted(result.notes, key=lambda note: note.source):
        if not bullets and heading != note.source:
            heading = note.source
            result.text += f"\n\n### {as_text(evidence.sources[note.source - 1].title) or 'Untitled'}"
        result.text += "\n- " if bullets else "\n\n> "
        line = f"{as_text(note.quote)} [{note.source}]"
        check = Check(note.quote, note.source_url, "matched", note.quote)
        result.citations.append(Citation(len(result.text), len(result.text) + len(line), (note.source,), check))
        result.text += line
    quoted = [(note.source, sentence) for note in result.notes for sentence in split_sentences(note.quote)]
    result.disagreements = find_disagreements(quoted, evidence)
    return result
