"""What research works with: the places to look, the models and the judge."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from importlib import import_module
from pathlib import Path

from scoutkit.errors import InputError, ScoutkitError
from scoutkit.limits import clamp
from scoutkit.models.interface import Chat, Entailment
from scoutkit.models.local.catalogue import ENTAILMENT
from scoutkit.parts import Parts
from scoutkit.run import Run
from scoutkit_research import corpora
from scoutkit_research.checks.cases import Judge, NoJudge
from scoutkit_research.checks.judge import ModelJudge
from scoutkit_research.checks.second_opinion import SecondOpinion
from scoutkit_research.corpora.corpus import Corpus, is_local
from scoutkit_research.corpora.documents.folders import check_still_allowed
from scoutkit_research.evidence.store import Evidence
from scoutkit_research.gathering.gatherer import Gatherer, in_turn
from scoutkit_search import Answer, Hit
from scoutkit_search.query import Query
from scoutkit_search.searcher import MAX_RESULTS, Searcher


class Resources:
    def __init__(self, parts: Parts, searcher: Searcher) -> None:
        self.settings = parts.settings
        self.searcher = searcher
        self.reader = parts.reader
        self.model: Chat | None = parts.model
        self.gathering_model: Chat | None = parts.fast_model
        self.corpora: dict[str, Corpus] = {
            name: import_module(f"{corpora.__name__}.{name}").open_corpus(parts, searcher) for name in corpora.NAMES
        }

    @cached_property
    def judge(self) -> Judge:
        if self.model:
            return ModelJudge(self.model)
        folder = ENTAILMENT.folder(self.settings)
        return SecondOpinion(lambda: _entailment_model(folder)) if folder else NoJudge()

    async def find(self, query: Query, names: Sequence[str], run: Run) -> Answer:
        """One search in several places. One that fails is named beside the hits of the others."""
        searched = [self.corpora[name] for name in names]
        query = replace(query, max_results=clamp(query.max_results, 1, MAX_RESULTS))
        outcome = await Gatherer(Evidence(), searched, (), query, run).search(query.text, query.max_results)
        answers = [each for each in outcome if isinstance(each, Answer)]
        if not answers and isinstance(outcome[0], ScoutkitError):
            raise outcome[0]
        warnings = [text for each in outcome for text in (each.warnings if isinstance(each, Answer) else [str(each)])]
        hits = in_turn(answer.hits for answer in answers)[: query.max_results]
        return Answer(hits, backend=", ".join(names), warnings=list(dict.fromkeys(warnings)))

    async def check_allowed(self, locator: str) -> None:
        """Call it before using a source's stored text: the file's folder may have been disallowed since."""
        if is_local(locator):
            await check_still_allowed(locator, self.settings)

    def corpus_holding(self, locator: str) -> Corpus:
        for corpus in self.corpora.values():
            if corpus.holds(Hit(locator)):
                return corpus
        raise InputError(f"{locator[:200]} is neither a web address, a DOI nor a file. Cite it by one of those.")


def _entailment_model(folder: Path) -> Entailment:
    from scoutkit.models.local.deberta import Deberta

    return Deberta(folder)
