"""Writes the verdicts into a draft. A sentence that failed says so where it stands."""

import re
from collections.abc import Iterable
from dataclasses import replace

from scoutkit.cores.pool import offload
from scoutkit.text.lines import one_line
from scoutkit_checks import Case, Check, Claim, Draft, examine
from scoutkit_checks.drafts.marks import cites_in, with_marks
from scoutkit_checks.verdicts import PASSING
from scoutkit_research.evidence.sources import Note
from scoutkit_research.evidence.store import Evidence
from scoutkit_research.outside_text import as_text
from scoutkit_research.phrases import Phrases
from scoutkit_research.reports.contents import Citation, Marked
from scoutkit_research.reviewing.checking import Checking, Sentence, document_of

_FLAGGED_QUOTE_CHARS = 300


def marked(checking: Checking, say: Phrases) -> Marked:
    sentences = list(checking.sentences())
    finished = [_finished(each, checking.evidence, say) if each.checks else None for each in sentences]
    wordings = [done[0] if done else each.source for each, done in zip(sentences, finished, strict=True)]
    claims = (each.claim for each in sentences)
    text, starts, credit_starts = edited(checking.draft, zip(claims, wordings, strict=True))
    result = Marked(text.rstrip())
    # A last line of credit takes along the blank line before it, or it would join a table above.
    result.credits = [
        (min(at, len(result.text)), text[len(result.text) : at] + checking.draft.text[start:end])
        for at, (start, end) in zip(credit_starts, checking.draft.credits, strict=True)
    ]
    for sentence, done, wording, start in zip(sentences, finished, wordings, starts, strict=True):
        if done:
            result.citations.append(replace(done[1], start=start, end=start + len(wording)))
        elif any(map(str.isalnum, sentence.claim.text)):
            result.not_checked.append(sentence.claim.text)
            # The title, a lead-in or a question states nothing that a reader would look for a source of.
            claim = sentence.claim
            is_title = claim.is_heading and checking.draft.text[: claim.start].strip() == "#"
            if claim.is_prose and not is_title and not claim.words.endswith((":", "：", "?", "？")):
                result.uncited.append((start, start + len(wording)))
    return result


async def flagged_notes(evidence: Evidence, say: Phrases) -> list[Note]:
    """A note stands beside its quote, so code alone checks it."""
    notes = list(evidence.notes)
    for source in evidence.sources:
        own = [at for at, note in enumerate(notes) if note.source == source.number and note.finding != note.quote]
        claims = [(Claim(notes[at].finding, notes[at].finding), notes[at].quote) for at in own]
        findings = await offload(examine, document_of(source), claims) if own else []
        for at, (claim, _), finding in zip(own, claims, findings, strict=True):
            flag = _flag(Case(claim, {source.number: finding}).check(source.number, ""), source.number, say)
            notes[at] = replace(notes[at], finding=f"{notes[at].finding} {flag}".strip())
    return notes


def edited(draft: Draft, wordings: Iterable[tuple[Claim, str]]) -> tuple[str, list[int], list[int]]:
    """The text with its claims reworded and without its lines of credit, where the claims now start, and where those
    lines stood."""
    edits = [(claim.start, claim.end, new) for claim, new in wordings]
    parts, length, position, starts = [""], 0, 0, {}
    for start, end, new in sorted([*edits, *((start, end, None) for start, end in draft.credits)], key=lambda e: e[:2]):
        before, position = draft.text[position:start], max(position, end)
        if new == "":
            length -= len(last := parts.pop())
            before, position = _closed_up(last + before, draft.text, position)
        starts[start] = length + len(before)
        parts.append(before + (new or ""))
        length += len(parts[-1])
    text = "".join([*parts, draft.text[position:]])
    return text, [starts[at] for at, _, _ in edits], [starts[at] for at, _ in draft.credits]


def _finished(sentence: Sentence, evidence: Evidence, say: Phrases) -> tuple[str, Citation]:
    """A source that does not bear the sentence out loses its number there."""
    pairs = list(zip(sentence.numbers, sentence.checks, strict=True))
    kept = [
        (source, check) for n, check in pairs if check.verdict != "unsupported" and (source := evidence.numbered(n))
    ]
    cites = tuple(number for number in sentence.claim.cites if any(source.number == number for source, _ in kept))
    bare = with_marks(sentence.source, cites)
    labels = [
        f"[{as_text(', '.join(filter(None, (source.file_name, check.section.rpartition(' > ')[2]))))}]"
        for source, check in kept
        if source.file_name
    ]
    labels += dict.fromkeys(f"[{say(source.caution)}]" for source, _ in kept if source.caution)
    flag = " ".join(filter(None, (*labels, _flag(sentence.checks[0], sentence.numbers[0], say))))
    flag = flag.replace("|", "\\|") if sentence.claim.is_in_table else flag
    check, *others = sentence.checks
    citation = Citation(0, 0, cites, check, bare, others=tuple(others), checked=sentence.numbers)
    return with_marks(bare, cites_in(bare), flag), citation


def _flag(check: Check, number: int, say: Phrases) -> str:
    """What no model judged gets one line at the report's top, and no mark of its own."""
    if check.verdict in (*PASSING, "unchecked"):
        return ""
    reason = check.reason
    if say.language != "en" and reason.isascii() and check.verdict != "unreachable":
        reason = f"{say('not_borne_out')} ({reason})"
    quote = as_text(one_line(check.quote, _FLAGGED_QUOTE_CHARS))
    refuted = f' [contradicted: "{quote}" ({say("source", number=number)})]' * check.contradicted
    return f"[{check.verdict}: {as_text(one_line(reason, _FLAGGED_QUOTE_CHARS))}]{refuted}"


def _closed_up(before: str, text: str, after: int) -> tuple[str, int]:
    """Without the space, or the whole line and its bullet, that a dropped sentence leaves."""
    line = before[before.rfind("\n") + 1 :]
    if text[after : after + 1] not in ("", "\n"):
        return before, after + (text[after] == " ")
    if re.fullmatch(r"[\s>*+#-]*(?:\d+[.)]\s*)?", line):
        return before.removesuffix(line), after + 1
    return before.rstrip(" "), after
