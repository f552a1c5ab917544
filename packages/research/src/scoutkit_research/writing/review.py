"""Checks a model's draft against the evidence. A failing claim is cited anew, sent back to be mended, or marked."""

import re
from dataclasses import replace

from scoutkit.concurrency import compute
from scoutkit.cores.pool import offload
from scoutkit.errors import ApiError
from scoutkit.models.interface import Chat
from scoutkit.run import Run
from scoutkit.text.lines import one_line
from scoutkit_research.checks.cases import Case, Judge
from scoutkit_research.checks.matching import Match, settled
from scoutkit_research.checks.source_text import GAP
from scoutkit_research.checks.verdicts import PASSING, Check
from scoutkit_research.citations.claims import as_bullets
from scoutkit_research.citations.marks import cites_in, with_marks
from scoutkit_research.evidence.conflicts import find_disagreements
from scoutkit_research.evidence.sources import Note
from scoutkit_research.evidence.store import Evidence
from scoutkit_research.outside_text import as_text
from scoutkit_research.phrases import Phrases
from scoutkit_research.writing.checked_text import CheckedText, Citation
from scoutkit_research.writing.citing import Item, items_in, note_cases
from scoutkit_research.writing.cleaning import clean_draft
from scoutkit_research.writing.mending import MOST_MENDED, corrections

_FLAGGED_QUOTE_CHARS = 300


class Review:
    """`result` gives what is known at any point, so a deadline in the middle loses no verdict."""

    def __init__(self, topic: str, evidence: Evidence, phrases: Phrases, run: Run) -> None:
        self._topic = topic
        self._evidence = evidence
        self._phrases = phrases
        self._run = run
        self._text = ""
        self._items: list[Item] = []
        self._credits: list[tuple[int, int]] = []
        self._uncited = self._dropped = 0
        self._rewritten: list[str] = []
        self._notes: list[Case] = []
        self._rulings: dict[object, Match] = {}
        self._warnings: list[str] = []

    async def take(self, draft: str, *, bullets: bool = False) -> None:
        """Find the draft's claims, and check them by code."""
        text = await compute(clean_draft, draft, self._evidence)
        await self._take_text(as_bullets(text) if bullets else text)
        self._notes = list(map(self._with_own_sources, await offload(note_cases, self._evidence)))

    async def judge(self, judge: Judge, *, needs_sources: bool = True) -> None:
        cases = {_key(case): case for case in (*(item.case for item in self._items), *self._notes)}
        fresh = [case for key, case in cases.items() if key not in self._rulings]
        self._run.progress(f"Checking {len(fresh)} statements against their sources")
        matches, warnings = await judge.weigh(
            [c if needs_sources else replace(c, needs_sources=False) for c in fresh], self._run
        )
        self._rulings |= zip(map(_key, fresh), matches, strict=True)
        self._warnings += warnings

    async def mend(self, writer: Chat, judge: Judge) -> None:
        failed = [(item, match) for item, match in self._judged() if match.verdict in ("doubtful", "unsupported")]
        if not failed:
            return
        self._run.progress(f"Sending {len(failed)} sentences back to the writer")
        try:
            changed = await corrections(self._text, failed[:MOST_MENDED], self._evidence, writer, self._run)
        except ApiError as error:
            self._warnings.append(f"Failing sentences could not be corrected. {writer.provider}: {error}")
            return
        if changed:
            # Each sentence gets its own marks first, since the one that covered it may be about to go.
            edits = [(item, changed.get(item.claim.start, self._cited(item))) for item, _ in self._judged()]
            await self._take_text(
                self._edited([(i.claim.start, i.claim.end, new or _gap(i, self._text)) for i, new in edits])[0]
            )
            self._dropped = sum(not new for new in changed.values())
            self._rewritten = list(filter(None, changed.values()))
            await self.judge(judge, needs_sources=False)

    async def result(self) -> CheckedText:
        judged = self._judged()
        finished = [self._finished(item, match) for item, match in judged]
        text, starts = self._edited(
            [(i.claim.start, i.claim.end, new) for (i, _), (new, _) in zip(judged, finished, strict=True)]
        )
        result = CheckedText(
            text.rstrip(), self._checked_notes(), dropped=self._dropped, warnings=list(dict.fromkeys(self._warnings))
        )
        result.citations = [
            replace(c, start=at, end=at + len(new)) for (new, c), at in zip(finished, starts, strict=True)
        ]
        result.uncited = self._uncited + len(self._items) - len(judged)
        passing = [(item, self._source_of(item)) for item, match in judged if match.verdict in PASSING]
        result.repaired = sum(item.cites != item.claim.cites for item, _ in passing)
        result.mended = sum(any(sentence in new for _, sentence in passing) for new in self._rewritten)
        relied_on = [(c.sources[0], c.check.quote.partition(GAP)[0]) for c in result.citations if c.sources]
        relied_on += [(note.source, note.quote) for note in result.notes]
        result.disagreements = await offload(find_disagreements, relied_on, self._evidence)
        return result

    async def _take_text(self, text: str) -> None:
        asked = f"{self._topic}\n{self._run.started.date()}"
        items, self._credits, self._uncited = await offload(items_in, text, asked, self._evidence)
        self._items = [replace(item, case=self._with_own_sources(item.case)) for item in items]
        self._text = text

    def _with_own_sources(self, case: Case) -> Case:
        """A case that was made in another process comes with copies of its sources."""
        return replace(case, sources=[self._evidence.sources[each.number - 1] for each in case.sources])

    def _judged(self) -> list[tuple[Item, Match]]:
        matches = (self._rulings.get(_key(item.case), item.case.match) for item in self._items)
        return [
            (item, settled(match, item.claim.is_covered))
            for item, match in zip(self._items, matches, strict=True)
            if not match.is_remark
        ]

    def _source_of(self, item: Item) -> str:
        return self._text[item.claim.start : item.claim.end]

    def _cited(self, item: Item) -> str:
        return with_marks(self._source_of(item), item.claim.cites)

    def _edited(self, edits: list[tuple[int, int, str]]) -> tuple[str, list[int]]:
        """The text with the edits made and without its lines of credit, and where each edit now starts."""
        text, position, starts = "", 0, {}
        for start, end, new in sorted([*edits, *((start, end, "") for start, end in self._credits)]):
            text += self._text[position:start]
            position = max(position, end)
            if not new and (start, end) not in self._credits:
                text, position = _closed_up(text, self._text, position)
            starts[start] = len(text)
            text += new
        return text + self._text[position:], [starts[start] for start, _, _ in edits]

    def _finished(self, item: Item, match: Match) -> tuple[str, Citation]:
        cites = () if match.verdict == "unsupported" else item.cites
        sources = [self._evidence.sources[number - 1] for number in item.cites]
        bare = with_marks(self._source_of(item), cites)
        labels = [
            f"[{as_text(', '.join(filter(None, (each.file_name, match.section * (at == 0)))))}]"
            for at, each in enumerate(sources)
            if each.file_name and cites
        ]
        labels += [f"[{self._phrases('retracted')}]"] * any(each.work and each.work.is_retracted for each in sources)
        url = next((each.url for each in sources if not match.quotes or each.number == match.quotes[0][0]), "")
        check = Check(
            item.claim.text, url, match.verdict, match.quote, match.reason, match.contradicted, match.derivation
        )
        flag = " ".join(filter(None, (*labels, self._flag(match))))
        flag = flag.replace("|", "\\|") if item.claim.is_in_table else flag
        return with_marks(bare, cites_in(bare), flag), Citation(0, 0, cites, check, bare, match.section)

    def _checked_notes(self) -> list[Note]:
        flags = (self._flag(self._rulings.get(_key(case), case.match)) for case in self._notes)
        pairs = zip(self._evidence.notes, flags, strict=False)
        return [replace(note, finding=f"{note.finding} {flag}".strip()) for note, flag in pairs]

    def _flag(self, match: Match) -> str:
        if match.verdict in PASSING:
            return ""
        reason = match.reason
        if self._phrases.language != "en" and reason.isascii():
            key = "not_checked" if match.verdict == "unchecked" else "no_figure" if match.missing else "not_borne_out"
            reason = self._phrases(key, figure=match.missing[0].text if match.missing else "")
        refuted = f' [contradicted: "{as_text(one_line(match.quote, _FLAGGED_QUOTE_CHARS))}"]' * match.contradicted
        return f"[{match.verdict}: {as_text(reason)}]{refuted}"


def _key(case: Case) -> object:
    return case.claim, case.statement.subject, tuple(source.number for source in case.sources), case.match.is_final


def _gap(item: Item, text: str) -> str:
    """What stands in for a dropped claim: a cell must stay, to keep its row whole."""
    return "—" if item.claim.is_in_table and "|" not in text[item.claim.start : item.claim.end] else ""


def _closed_up(before: str, text: str, after: int) -> tuple[str, int]:
    """Without the space, or the whole line and its bullet, that a dropped sentence leaves."""
    line = before[before.rfind("\n") + 1 :]
    if text[after : after + 1] not in ("", "\n"):
        return before, after + (text[after] == " ")
    if re.fullmatch(r"[\s>*+#-]*(?:\d+[.)]\s*)?", line):
        return before.removesuffix(line), after + 1
    return before.rstrip(" "), after
