"""A report that no model writes: whole passages under their numbered sources, for the caller to write from."""

from collections.abc import Sequence
from dataclasses import dataclass

from scoutkit.text.lines import one_line
from scoutkit.text.markdown import block_quote
from scoutkit.text.passages import PassageIndex
from scoutkit.text.splitting import Passage
from scoutkit_research.checks.reading import Statement, read_for
from scoutkit_research.checks.source_text import SourceText
from scoutkit_research.checks.verdicts import Check
from scoutkit_research.checks.wording import WORD, skeleton, terms_of_word
from scoutkit_research.evidence.conflicts import find_disagreements
from scoutkit_research.evidence.sources import Note, Source
from scoutkit_research.evidence.store import Evidence
from scoutkit_research.outside_text import as_text, harmless
from scoutkit_research.writing.checked_text import CheckedText, Citation

LABEL = "These are extracts from the sources. No model wrote or checked them."
DOSSIER_CHARS = 15_000

# Tuned on half of the questions of `benchmarks.dossier`, which reports the other half.
_CANDIDATES_A_SOURCE = 30
_RELEVANT_SHARE = 0.4
_SMALL_PASSAGE_CHARS = 700
_LATER_SOURCE_DISCOUNT = 0.03
_QUOTE_CHARS = 700


@dataclass(frozen=True)
class _Candidate:
    source: Source
    passage: Passage
    score: float

    @property
    def cost(self) -> int:
        return len(self.passage.shown) + 2 * self.passage.shown.count("\n") + len(self.passage.heading) + 20


def dossier(evidence: Evidence, question: str, notes: list[Note], room: int, *, bullets: bool = False) -> CheckedText:
    """A source with `notes` gives their quotes, and any other its passages nearest to the question."""
    noted = {note.source for note in notes}
    sources = [each for each in evidence.sources if not each.copy_of]
    chosen = _chosen([each for each in sources if each.number not in noted], question, evidence.asked, room)
    result = CheckedText(LABEL, list(notes))
    for source in evidence.sources:
        quotes = [("", note.quote) for note in notes if note.source == source.number]
        passages = sorted((each.passage for each in chosen if each.source is source), key=lambda each: each.start)
        if passages:
            result.notes.append(_note_of(source, passages, question))
        if quotes := quotes + [(each.heading, _without_its_heading(each)) for each in passages]:
            result.text += f"\n\n### {as_text(source.title) or 'Untitled'}"
            _add_quotes(result, source, quotes, bullets)
    result.disagreements = find_disagreements([(note.source, note.quote) for note in result.notes], evidence)
    shown = {term for word in WORD.findall(result.text) for term in terms_of_word(word)}
    if lacking := [word for word in Statement(question).names if not shown.issuperset(terms_of_word(word)[:1])]:
        evidence.add_gap(f"No passage mentions: {', '.join(lacking)}.")
    return result


def _chosen(sources: Sequence[Source], question: str, asked: dict[int, list[str]], room: int) -> list[_Candidate]:
    pool = [(source, each) for source in sources for each in source.passages.ranked(question)[:_CANDIDATES_A_SOURCE]]
    # Ranked together, so that a word which every page shares counts for little.
    index = PassageIndex(passage for _, passage in pool)
    order = {source.number: at for at, source in enumerate(sources)}
    scored = [
        _Candidate(source, passage, score / (1 + _LATER_SOURCE_DISCOUNT * order[source.number]))
        for (source, passage), score in zip(pool, index.scores(question), strict=True)
    ]
    scored.sort(key=lambda each: -each.score)
    # Each name in the question, and each source, gets its best passage whatever else scores higher.
    defining = [each for name in Statement(question).code_names for each in _defining(name, sources, question)]
    firsts = [_first_of(source, scored, asked.get(source.number, []), question) for source in sources]
    relevant = [each for each in scored if each.score and each.score >= _RELEVANT_SHARE * scored[0].score]
    chosen: list[_Candidate] = []
    seen: list[str] = []
    for each in (*relevant[:4], *defining, *filter(None, firsts), *relevant[4:]):
        words = skeleton(each.passage.text)
        is_new = not any(
            words in other or other in words for other in seen if min(len(words), len(other)) > 40 or words == other
        )
        if is_new and each.cost <= room:
            chosen.append(each)
            seen.append(words)
            room -= each.cost
    return chosen


def _defining(name: str, sources: Sequence[Source], question: str) -> list[_Candidate]:
    """The opening of the entry that defines a name, and its passage nearest to the question."""
    for source in sources:
        own = [
            p
            for p in source.passages.ranked(question)
            if name in WORD.findall(p.heading.partition(" > ")[2].partition("(")[0])[-1:]
        ]
        if own:
            return [_Candidate(source, each, 0) for each in (min(own, key=lambda each: each.start), own[0])]
    return []


def _first_of(source: Source, scored: list[_Candidate], asked: list[str], question: str) -> _Candidate | None:
    """A source that is no better than the rest is shown by a small passage, which leaves room for the good ones."""
    query = " ".join([question, *asked])
    best = next(iter(source.passages.ranked(query)), None)
    if best and len(best.shown) > _SMALL_PASSAGE_CHARS and all(each.source is not source for each in scored[:4]):
        small = [
            each for each in source.passages.ranked(query)[:3] if len(each.shown) <= _SMALL_PASSAGE_CHARS and each.score
        ]
        best = next(iter(small), best)
    return _Candidate(source, best, 0) if best else None


def _without_its_heading(passage: Passage) -> str:
    first, _, rest = passage.shown.partition("\n")
    return rest.strip() if first.startswith("#") and passage.heading and rest.strip() else passage.shown


def _add_quotes(result: CheckedText, source: Source, quotes: list[tuple[str, str]], bullets: bool) -> None:
    last_heading = source.title
    for heading, text in quotes:
        if heading and heading != last_heading:
            result.text += f"\n\n**{as_text(heading)}**"
        last_heading, text = heading, harmless(text)
        # After a table or code, the mark needs a line of its own.
        gap = "\n\n" if text.endswith(("|", "```", "~~~")) else " "
        marked = f"{text}{gap}[{source.number}]"
        shown = "- " + marked.replace("\n", "\n  ") if bullets else block_quote(marked)
        result.text += "\n\n"
        check = Check(one_line(text, _QUOTE_CHARS), source.url, "matched", one_line(text, _QUOTE_CHARS))
        result.citations.append(
            Citation(len(result.text), len(result.text) + len(shown), (source.number,), check, shown, heading)
        )
        result.text += shown


def _note_of(source: Source, passages: list[Passage], question: str) -> Note:
    """For programs that read the notes: the source's one sentence nearest to the question."""
    text = SourceText("\n\n".join(passage.shown for passage in passages))
    nearest = [place.text for place in read_for(Statement(question), text).places] or [text.plain.partition("\n")[0]]
    quote = one_line(nearest[0], _QUOTE_CHARS)
    return Note(
        source.title or "Extract", quote, source.url, "medium" if source.was_read else "low", quote, source.number
    )
