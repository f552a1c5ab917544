"""A report that no model writes: whole passages under their numbered sources, for the caller to write from."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from scoutkit.text.lines import one_line
from scoutkit.text.markdown import block_quote
from scoutkit.text.passages import PassageIndex
from scoutkit.text.sentences import split_sentences
from scoutkit.text.splitting import Passage
from scoutkit_research.checks.reading import Statement, read_for
from scoutkit_research.checks.source_text import SourceText
from scoutkit_research.checks.verdicts import Check
from scoutkit_research.checks.wording import WORD, content_terms, is_code, skeleton, terms_of_word
from scoutkit_research.evidence.conflicts import find_disagreements
from scoutkit_research.evidence.sources import Note, Source
from scoutkit_research.evidence.store import Evidence
from scoutkit_research.outside_text import as_text, harmless
from scoutkit_research.questions import without_opening
from scoutkit_research.writing.checked_text import CheckedText, Citation

LABEL = "These are extracts from the sources. No model wrote or checked them."
DOSSIER_CHARS = 17_000

# Tuned on one part of the questions of `benchmarks.dossier`, which reports the other too.
_CANDIDATES_A_SOURCE = 30
_RELEVANT_SHARE = 0.3
_REPEAT_SHARE = 0.96
_SHORT_SOURCE_CHARS = 3000
_SECTION_SHARE, _KEY_PASSAGE_SHARE = 0.5, 0.7
_LATER_SOURCE_DISCOUNT = 0.06
_COVERED_SHARE = 0.4
_USUAL_CHARS, _LENGTH_POWER = 600, 0.3
_QUOTE_CHARS = 700

_BARE_HEADING = re.compile(r"(?:#{1,6} [^\n]*(?:\n+|\Z))+")

_Section = tuple[int, str]  # a source's number and a heading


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
    chosen = _chosen([each for each in sources if each.number not in noted], without_opening(question), room)
    result = CheckedText(LABEL, list(notes))
    for source in evidence.sources:
        quotes = [("", note.quote) for note in notes if note.source == source.number]
        passages = sorted((each.passage for each in chosen if each.source is source), key=lambda each: each.start)
        if passages:
            result.notes.append(_note_of(source, passages, question))
        if quotes := quotes + _runs(passages):
            result.text += f"\n\n### {as_text(source.title) or 'Untitled'}"
            _add_quotes(result, source, quotes, bullets)
    result.disagreements = find_disagreements([(note.source, note.quote) for note in result.notes], evidence)
    names = [name for sentence in split_sentences(question) for name in Statement(sentence).names]
    shown = {term for word in WORD.findall(result.text) for term in terms_of_word(word)}
    if lacking := [word for word in dict.fromkeys(names) if not shown.issuperset(terms_of_word(word)[:1])]:
        evidence.add_gap(f"No passage mentions: {', '.join(lacking)}.")
    return result


def _chosen(sources: Sequence[Source], question: str, room: int) -> list[_Candidate]:
    scored = _scored(sources, question)
    relevant = [each for each in scored if each.score and each.score >= _RELEVANT_SHARE * scored[0].score]
    # Whatever else scores higher, each name in the question gets its entry, and each short source its best passage.
    defining = [each for name in Statement(question).code_names for each in _defining(name, sources, question)]
    best = {each.source.number: each for each in reversed(scored)}
    firsts = [best[each.number] for each in sources if len(each.text) <= _SHORT_SOURCE_CHARS and each.number in best]
    chosen: list[_Candidate] = []
    seen: list[str] = []
    for each in (*relevant[:4], *defining, *firsts, *relevant[4:], *scored[:1]):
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
        own = [each for each in source.passages.ranked(question) if name in _defined_by(each)]
        if own:
            return [_Candidate(source, each, 0) for each in (min(own, key=lambda each: each.start), own[0])]
    return []


def _defined_by(passage: Passage) -> list[str]:
    return [name for term in passage.heading.split(" > ")[1:] for name in WORD.findall(term.partition("(")[0])[-1:]]


def _scored(sources: Sequence[Source], question: str) -> list[_Candidate]:
    """The best first. All are ranked together, so that a word which every page shares counts for little."""
    pool = [(source, each) for source in sources for each in _candidates(source, question)]
    scores = PassageIndex(passage for _, passage in pool).scores(question)
    # A name such as PostgreSQL counts once, and not again for each of its parts.
    wanted = {term for word in WORD.findall(question) for term in terms_of_word(word)[: 1 if is_code(word) else None]}
    held = [wanted.intersection(content_terms(f"{source.title} {each.heading} {each.shown}")) for source, each in pool]
    weights = _weights(held)
    on_topic = _on_topic(pool, held, weights)
    sections = _best_by_section(pool, scores)
    titled = {each.number: math.fsum(weights.get(t, 0) for t in set(content_terms(each.title))) for each in sources}
    order = {source.number: at for at, source in enumerate(sources)}
    found, names = [], set(Statement(question).code_names)
    for (source, passage), score in zip(pool, scores, strict=True):
        # An answer often goes on past the words of the question, above all in a section's opening, a table, an
        # example, or the entry of something that the question names.
        is_key = passage.shows_something or passage.text.startswith("#") or not names.isdisjoint(_defined_by(passage))
        share = _KEY_PASSAGE_SHARE if is_key else _SECTION_SHARE
        score += share * (sections[source.number, passage.heading] - score) * bool(passage.heading)
        score *= (1 + titled[source.number]) * ((source.number, passage.heading) in on_topic)
        score /= max(1, len(passage.shown) / _USUAL_CHARS) ** _LENGTH_POWER  # it takes the room of several others
        found.append(_Candidate(source, passage, score / (1 + _LATER_SOURCE_DISCOUNT * order[source.number])))
    return _varied(sorted(found, key=lambda each: -each.score))


def _weights(held: list[set[str]]) -> dict[str, float]:
    """Each term's share of the question. One that few passages hold has a larger share."""
    spread = Counter(term for each in held for term in each)
    rarity = {term: math.log(1 + len(held) / count) for term, count in spread.items()}
    return {term: each / math.fsum(rarity.values()) for term, each in rarity.items()}


def _on_topic(pool: list[tuple[Source, Passage]], held: list[set[str]], weights: dict[str, float]) -> set[_Section]:
    """A section with only a few of the question's commoner words is padding, however often it repeats them.

    Half of the words are always enough, since among pages on one subject a chance word such as "get" is the rare one.
    """
    enough = max(2, len(weights) / 2)
    shares = [1 if len(each) >= enough else math.fsum(map(weights.__getitem__, each)) for each in held]
    most = max((math.fsum(map(weights.__getitem__, each)) for each in held), default=0)
    return {section for section, share in _best_by_section(pool, shares).items() if share >= _COVERED_SHARE * most}


def _best_by_section(pool: list[tuple[Source, Passage]], values: list[float]) -> dict[_Section, float]:
    best: defaultdict[_Section, float] = defaultdict(float)
    for (source, passage), value in zip(pool, values, strict=True):
        best[source.number, passage.heading] = max(best[source.number, passage.heading], value)
    return best


def _varied(found: list[_Candidate]) -> list[_Candidate]:
    """Each further passage of one section counts for less, so that no section takes all the room."""
    taken: Counter[_Section] = Counter()
    varied = []
    for each in found:
        section = each.source.number, each.passage.heading
        varied.append(replace(each, score=each.score * _REPEAT_SHARE ** (taken[section] * bool(each.passage.heading))))
        taken[section] += 1
    return sorted(varied, key=lambda each: -each.score)


def _candidates(source: Source, question: str) -> list[Passage]:
    ranked = [each for each in source.passages.ranked(question) if not _BARE_HEADING.fullmatch(each.text)]
    sections = {each.heading for each in ranked[:8] if each.heading}
    return [each for at, each in enumerate(ranked) if at < _CANDIDATES_A_SOURCE or each.heading in sections][
        : 3 * _CANDIDATES_A_SOURCE
    ]


def _runs(passages: list[Passage]) -> list[tuple[str, str]]:
    """Neighbours in one section are quoted as one. Nothing is joined across a gap or a heading."""
    runs: list[tuple[str, str]] = []
    end = 0
    for each in passages:
        text = _without_its_heading(each)
        goes_on = runs and runs[-1][0] == each.heading and each.start <= end + 2 and not each.opening
        runs.append((each.heading, f"{runs.pop()[1]}\n\n{text}" if goes_on else text))
        end = each.start + len(each.text)
    return runs


def _without_its_heading(passage: Passage) -> str:
    first, _, rest = passage.shown.partition("\n")
    return rest.strip() if first.startswith("#") and passage.heading and rest.strip() else passage.shown


def _add_quotes(result: CheckedText, source: Source, quotes: list[tuple[str, str]], bullets: bool) -> None:
    last_heading = source.title
    for heading, text in quotes:
        if heading and heading != last_heading:
            result.text += f"\n\n**{as_text(_without_parameters(heading))}**"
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


def _without_parameters(heading: str) -> str:
    """A signature stands in the passage itself."""
    return re.sub(r"(?<=\w)\(.*?\)(?= >|;|$)", "()", heading)


def _note_of(source: Source, passages: list[Passage], question: str) -> Note:
    """For programs that read the notes: the source's one sentence nearest to the question."""
    text = SourceText("\n\n".join(passage.shown for passage in passages))
    nearest = [place.text for place in read_for(Statement(question), text).places] or [text.plain.partition("\n")[0]]
    quote = one_line(nearest[0], _QUOTE_CHARS)
    return Note(
        source.title or "Extract", quote, source.url, "medium" if source.was_read else "low", quote, source.number
    )
