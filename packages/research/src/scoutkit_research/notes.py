"""Taking notes. Each carries a quote that code has found in the stored page."""

from scoutkit.errors import InputError
from scoutkit.text.lines import one_line
from scoutkit.text.links import page_identity
from scoutkit.text.passages import best_passages, bm25_scores
from scoutkit_research.checks.matching import MAX_QUOTE_CHARS, match_claim
from scoutkit_research.checks.review import without_citations
from scoutkit_research.checks.source_text import SourceText
from scoutkit_research.checks.wording import content_terms
from scoutkit_research.evidence import Evidence, Note, Source

CONFIDENCES = ("high", "medium", "low")
_MAX_FINDING_CHARS = 1000
_EXTRACT_CHARS = 600
_ADDED_CHARS = 400


def take_note(evidence: Evidence, topic: str, finding: str, address: str, quote: str, confidence: str) -> Note:
    """File a model's note. Raises `InputError` with what the model must mend."""
    finding = one_line(without_citations(finding), _MAX_FINDING_CHARS)
    if not finding:
        raise InputError("`finding` is empty.")
    number = address.strip("[] ")
    source = evidence.numbered(int(number)) if number.isdecimal() and len(number) < 5 else evidence.source_at(address)
    lead = evidence.leads.get(page_identity(source.url if source else address))
    snippet = [SourceText(lead.snippet, lead.title)] if lead and not source else []
    if not (texts := [source.index] if source else snippet):
        raise InputError("That source has not been read. Use the address of a page that you read.")
    match = match_claim(finding, texts)
    found = texts[0].find_quote(quote) if quote.strip() else match.quote if match.verdict == "matched" else ""
    if not found:
        where = "page" if source and source.was_read else "search snippet; read the page first"
        raise InputError(f"The quote is not in that {where}. Copy the source's exact words into `quote`.")
    if match.is_final:
        raise InputError(f"The finding goes beyond the page: {match.reason}.")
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


def extract_note(source: Source, query: str) -> Note:
    """With no model to read it, a source's note is its passage nearest to the query."""
    text = SourceText(source.text)
    quote = _best_run(text, query)
    if more := _what_it_lacks(quote, text, query):
        quote += f" [...] {more}"
    return Note(
        source.title or "Extract", quote, source.url, "medium" if source.was_read else "low", quote, source.number
    )


def _best_run(text: SourceText, query: str) -> str:
    passages = best_passages(text.plain, query, 3 * _EXTRACT_CHARS)
    best = SourceText(max(passages, key=lambda passage: passage.score).text) if passages else text
    sentences = [sentence for sentence in best.sentences if not sentence.startswith("#")] or best.sentences or [""]
    scores = bm25_scores(query, sentences)
    first = 0 if sum(map(len, sentences)) <= _EXTRACT_CHARS else scores.index(max(scores))
    quote = sentences[first]
    for sentence in sentences[first + 1 :]:
        if len(quote) + len(sentence) > _EXTRACT_CHARS:
            break
        quote += f" {sentence}"
    return one_line(quote, MAX_QUOTE_CHARS)


def _what_it_lacks(quote: str, text: SourceText, query: str) -> str:
    """The sentence with most of the query's other words: a page's opening names the subject but seldom answers."""
    lacking = set(content_terms(query)).difference(content_terms(quote))
    adding = [
        (len(lacking & found), sentence)
        for sentence, found in zip(text.sentences, text.sentence_terms, strict=True)
        if lacking & found and len(sentence) < _ADDED_CHARS and not sentence.startswith("#")
    ]
    return max(adding, key=lambda pair: pair[0])[1].lstrip(">-* ") if adding else ""
