"""One description of each paper, from what several catalogues say of it."""

import re
from collections import defaultdict
from dataclasses import fields, replace

from scoutkit.text.words import skeleton
from scoutkit_research.corpora.corpus import Work
from scoutkit_research.corpora.papers.europepmc import FULL_TEXT

_RANK_OFFSET = 5
_TELLING_TITLE_CHARS = 25
# arXiv, bioRxiv and medRxiv, SSRN, Research Square and Preprints.org.
_PREPRINT = re.compile(r"10\.(?:48550/|1101/\d|2139/ssrn|21203/|20944/)")


def merged(rankings: list[list[Work]]) -> list[Work]:
    """One entry a paper. Agreement ranks higher."""
    ranked = sorted((pair for ranking in rankings for pair in enumerate(ranking)), key=lambda pair: pair[0])
    ranked = [(rank, work) for rank, work in ranked if work.title and work.url]
    groups: defaultdict[str, list[Work]] = defaultdict(list)
    scores: defaultdict[str, float] = defaultdict(float)
    for rank, work in ranked:
        key = _main_version(work, [each for _, each in ranked]).url
        groups[key].append(work)
        scores[key] += (1 if work.abstract else 0.5) / (rank + _RANK_OFFSET)
    return [one_of(groups[key]) for key in sorted(groups, key=lambda key: -scores[key])]


def one_of(works: list[Work]) -> Work:
    """Each field from the first that has it, and a journal's version before a preprint."""
    works = sorted(works, key=lambda work: not _is_published(work))
    first = {
        each.name: next(filter(None, (getattr(w, each.name) for w in works)), getattr(works[0], each.name))
        for each in fields(Work)
    }
    texts = dict.fromkeys(text for work in works for text in work.full_texts)
    return replace(
        Work(**first),
        full_texts=tuple(sorted(texts, key=lambda text: not text.startswith(FULL_TEXT))),
        other_addresses=tuple(dict.fromkeys(address for work in works for address in work.addresses)),
    )


def _main_version(work: Work, found: list[Work]) -> Work:
    """Two published papers may share a title, as a paper and a letter about it do, so a title alone joins neither."""
    title = skeleton(work.title)
    if _is_published(work) or len(title) < _TELLING_TITLE_CHARS:
        return work
    namesakes = [each for each in found if skeleton(each.title) == title]
    published = {each.doi: each for each in namesakes if _is_published(each)}
    return work if len(published) > 1 else next(iter(published.values()), namesakes[0])


def _is_published(work: Work) -> bool:
    return bool(work.doi) and not _PREPRINT.match(work.doi)
