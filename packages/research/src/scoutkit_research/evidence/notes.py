"""Taking notes. Each carries a quote that code has found in the stored page."""

from scoutkit.cores.pool import offload
from scoutkit.errors import InputError
from scoutkit.text.lines import one_line
from scoutkit.text.markdown import plain_text
from scoutkit.text.passages import PassageIndex
from scoutkit.text.quotes import MAX_QUOTE_CHARS, find_quote
from scoutkit.text.sentences import split_sentences, unwrapped
from scoutkit_checks.drafts.numbering import without_citations
from scoutkit_research.evidence.sources import Note, Source
from scoutkit_research.evidence.store import Evidence

CONFIDENCES = ("high", "medium", "low")
_MAX_FINDING_CHARS = 1000
_PASSAGES_SEARCHED = 5


async def take_note(evidence: Evidence, topic: str, finding: str, address: str, quote: str, confidence: str) -> Note:
    """File a model's note. Raises `InputError` with what the model must mend."""
    finding = one_line(without_citations(finding), _MAX_FINDING_CHARS)
    if not finding:
        raise InputError("`finding` is empty.")
    number = address.strip("[] ")
    source = evidence.numbered(int(number)) if number.isdecimal() and len(number) < 5 else evidence.source_at(address)
    lead = evidence.lead_to(source.url if source else address)
    if not (read := source or (Source(0, "", lead.title, "", False, text=lead.snippet) if lead else None)):
        raise InputError("That source has not been read. Use the address of a page that you read.")
    if not (found := await offload(_own_words, quote.strip() or finding, read)):
        where = "page" if read.was_read else "search snippet; read the page first"
        raise InputError(f"The quote is not in that {where}. Copy the source's exact words into `quote`.")
    if source is None:
        assert lead is not None
        source = evidence.add_snippet(lead)
    if any((note.source, note.finding) == (source.number, finding) for note in evidence.notes):
        raise InputError("That note is already saved.")
    confidence = confidence.strip().lower()
    note = Note(
        one_line(without_citations(topic), 120) or "Finding",
        finding,
        source.url,
        confidence if confidence in CONFIDENCES else "medium",
        one_line(found, MAX_QUOTE_CHARS),
        source.number,
    )
    evidence.notes.append(note)
    return note


def _own_words(quote: str, source: Source) -> str:
    nearest = sorted(PassageIndex(source.passages).ranked(quote)[:_PASSAGES_SEARCHED], key=lambda each: each.start)
    texts = (each.shown if source.is_plain else plain_text(each.shown, footnotes=False) for each in nearest)
    return find_quote(plain_text(quote, footnotes=False), split_sentences(unwrapped("\n\n".join(texts))))
