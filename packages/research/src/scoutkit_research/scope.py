"""Where a research request may look, and the addresses and files that its topic names."""

from dataclasses import dataclass

from scoutkit.concurrency import compute
from scoutkit.text.links import LOCATOR
from scoutkit_research.corpora import corpus_names
from scoutkit_research.corpora.corpus import is_local
from scoutkit_research.corpora.documents.naming import named_documents
from scoutkit_research.gathering.team import Field
from scoutkit_research.request import Request
from scoutkit_research.resources import Resources
from scoutkit_search.query import Query
from scoutkit_search.searcher import excluded_sites


@dataclass(frozen=True)
class Scope:
    """`topic` and `instructions` are the user's without their paths, and `question` the topic without addresses too."""

    topic: str
    instructions: str
    question: str
    fields: list[Field]
    filters: Query
    warnings: list[str]


def filters_of(request: Request) -> Query:
    """Raises `InputError` for a filter that cannot be read."""
    return Query.parse("-", None, request.recency, request.sites, request.exclude_sites, request.after, request.before)


async def scope_of(request: Request, resources: Resources, *, has_evidence: bool) -> Scope:
    named = [await compute(named_documents, text, resources.settings) for text in (request.topic, request.instructions)]
    topic, instructions = (each.text for each in named)
    files, warnings = [url for each in named for url in each.files], [text for each in named for text in each.warnings]
    names_a_path = files or any(each.names_a_folder for each in named)
    addresses = [each for each in LOCATOR.findall(f"{topic}\n{instructions}") if not is_local(each)]
    chosen = [resources.corpora[name] for name in corpus_names(request.sources)]
    public = [corpus for corpus in chosen if not corpus.is_private]
    private = [
        corpus for corpus in resources.corpora.values() if corpus.is_private and (names_a_path or corpus in chosen)
    ]
    # A missing key is said before a model is paid, unless there is something to read anyway.
    for corpus in chosen:
        if corpus.is_private or not (addresses or names_a_path or has_evidence):
            corpus.check_set_up()
    if addresses and not public:
        warnings.append("With documents alone no web address is read. Add web to `sources` for that.")
    readable = [corpus for corpus in resources.corpora.values() if not corpus.is_private]
    fields = [Field(False, public, readable, addresses)] * bool(public) + [Field(True, private, private, files)] * bool(
        private
    )
    filters = filters_of(request).without("SEARCH_EXCLUDE_SITES", excluded_sites(resources.settings))
    return Scope(topic, instructions, " ".join(LOCATOR.sub("", topic).split()) or topic, fields, filters, warnings)
