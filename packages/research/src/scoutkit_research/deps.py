"""The one container of parts: the common ones, the searcher and the places to look. Each is made when first needed."""

from functools import cached_property
from importlib import import_module
from typing import TYPE_CHECKING

from scoutkit.errors import InputError
from scoutkit.parts import Parts
from scoutkit_research import corpora

if TYPE_CHECKING:
    from scoutkit.models.interface import Entailment
    from scoutkit_research.corpora.corpus import Corpus
    from scoutkit_search.searcher import Searcher


class Deps(Parts):
    @cached_property
    def searcher(self) -> "Searcher":
        from scoutkit_search.searcher import Searcher

        return Searcher(self)

    @cached_property
    def corpora(self) -> dict[str, "Corpus"]:
        from scoutkit_research.corpora.papers.catalogues import Catalogues

        catalogues = Catalogues(self.settings, self.api)
        modules = {name: import_module(f"{corpora.__name__}.{name}") for name in corpora.NAMES}
        return {name: module.open_corpus(self, self.searcher, catalogues) for name, module in modules.items()}

    @cached_property
    def local_judge(self) -> "Entailment | None":
        """The small model of the `models` extra, if it is downloaded. Raises `ConfigError` if it is damaged."""
        from scoutkit.models.local.catalogue import ENTAILMENT

        if not (folder := ENTAILMENT.folder(self.settings)):
            return None
        from scoutkit.models.local.deberta import Deberta

        return Deberta(folder)

    def corpus_holding(self, locator: str) -> "Corpus":
        from scoutkit_search import Hit

        for corpus in self.corpora.values():
            if corpus.holds(Hit(locator)):
                return corpus
        raise InputError(f"{locator[:200]} is neither a web address, a DOI nor a file. Cite it by one of those.")
