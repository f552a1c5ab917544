"""Where a run may look."""

from collections.abc import Sequence
from dataclasses import dataclass

from scoutkit_research.corpora import corpus_names
from scoutkit_research.corpora.corpus import Corpus
from scoutkit_research.deps import Deps


@dataclass(frozen=True)
class Scope:
    """Where one researcher works: in public places or in private ones, never both."""

    is_private: bool
    searched: Sequence[Corpus]
    readable: Sequence[Corpus]
    user_addresses: Sequence[str]


def scopes_of(
    sources: str, addresses: list[str], files: list[str], deps: Deps, *, names_a_path: bool, has_evidence: bool
) -> list[Scope]:
    """The public one first. A missing key is said here, before a model is paid, unless there is something to read."""
    chosen = [deps.corpora[name] for name in corpus_names(sources)]
    for corpus in chosen:
        if corpus.is_private or not (addresses or names_a_path or has_evidence):
            corpus.check_set_up()
    public = [corpus for corpus in chosen if not corpus.is_private]
    readable = [corpus for corpus in deps.corpora.values() if not corpus.is_private]
    private = [corpus for corpus in deps.corpora.values() if corpus.is_private and (names_a_path or corpus in chosen)]
    scopes = [Scope(False, public, readable, addresses), Scope(True, private, private, files)]
    return [scope for scope in scopes if scope.searched]
