"""Searches that are cached, and paid for once however many callers ask at the same time."""

import asyncio
import json
from collections.abc import Sequence
from dataclasses import asdict, replace

from scoutkit.concurrency import SingleFlight
from scoutkit.config import Settings
from scoutkit.errors import ConfigError, InputError
from scoutkit.limits import clamp
from scoutkit.loose_json import Json, parse_json
from scoutkit.parts import Parts
from scoutkit.private_text import public_text
from scoutkit.run import Run, digest
from scoutkit.text.links import URL, page_identity
from scoutkit_search.answers import write_answer
from scoutkit_search.fallback import FallbackChain
from scoutkit_search.filters import parse_sites
from scoutkit_search.marks import with_known_marks
from scoutkit_search.providers.base import Provider
from scoutkit_search.query import Query
from scoutkit_search.registry import ProviderRegistry
from scoutkit_search.results import Answer, restore_answer

MAX_RESULTS = 20
NOTHING_FOUND = "No results found."
_CACHE_FORMAT = 1


class Searcher:
    def __init__(self, parts: Parts) -> None:
        self.parts = parts
        self.settings = parts.settings
        self.providers = ProviderRegistry(parts.settings, parts.api)
        self.chain = FallbackChain(parts.settings.search_timeout_s)
        self.cache_hits = self.cache_misses = 0
        self._flights: SingleFlight[Json] = SingleFlight()

    async def ask(self, query: Query, run: Run, *, only: str = "") -> Answer:
        return await self._search(query, run, wants_answer=True, only=only)

    async def find(self, query: Query, run: Run) -> Answer:
        # Fast, because MiMo bills each keyword; its results a keyword are free.
        count = clamp(query.max_results, 1, MAX_RESULTS)
        query = replace(query, max_results=count, fast=True, limit=self.settings.mimo_limit)
        found = await self._search(query, run, wants_answer=False)
        return replace(found, hits=found.hits[: query.max_results], text="")

    async def _search(self, query: Query, run: Run, *, wants_answer: bool, only: str = "") -> Answer:
        query, withheld = public_query(query, self.settings)
        query = query.without("SEARCH_EXCLUDE_SITES", excluded_sites(self.settings))
        chosen = self.providers.choose(wants_answer=wants_answer, only=only)
        providers = [provider for provider in chosen if provider.suits(query, wants_answer)]
        request = ["search", query.to_record(), wants_answer, only]
        # Servers with other settings may share the cache.
        who = (
            [[each.name, each.vendor.base_url, each.model] for each in providers],
            self.parts.model and self.parts.model.model,
        )
        key = f"search/{_CACHE_FORMAT}/{digest([request, who, run.started.date()])}"

        async def shared(step: Run) -> Json:
            step.spend.searches += 1
            return await self._flights.join(key, lambda: self._cached(key, providers, query, wants_answer, step))

        answer = restore_answer(await run.recorded_step(request, shared))
        return replace(answer, warnings=withheld + answer.warnings)

    async def _cached(
        self, key: str, providers: Sequence[Provider], query: Query, wants_answer: bool, run: Run
    ) -> Json:
        keep_s = self.settings.scoutkit_cache_ttl_s
        if (
            keep_s
            and (stored := await self.parts.cache.get(key))
            and (known := parse_json(stored.decode(errors="replace")))
        ):
            self.cache_hits += 1
            return {**known, "attempts": [{"provider": known["backend"], "outcome": "cached"}]}
        self.cache_misses += 1
        deadline = asyncio.get_running_loop().time() + self.settings.search_timeout_s
        provider, answer = await self.chain.search(providers, query, run)
        model = provider.writer or self.parts.model
        if wants_answer and answer.hits and not answer.text:
            limit = model.answer_tokens(fast=query.fast) if model else 0
            answer = await write_answer(answer, query, self.parts.reader, model, limit, deadline, run)
        result = asdict(_with_cautions(answer) if wants_answer else answer)
        if keep_s and answer.hits and not (answer.is_extract and model):
            await self.parts.cache.set(key, json.dumps(result).encode(), keep_s)
        return result


def public_query(query: Query, settings: Settings) -> tuple[Query, list[str]]:
    """The query as it may leave the machine, and warnings. Whatever asks a search service calls this first."""
    public = public_text(query.text, settings)
    if public.withheld and not any(map(str.isalnum, public.text)):
        raise InputError(f"Nothing is left to search for. {public.warnings[0]}")
    return replace(query, text=public.text), public.warnings


def excluded_sites(settings: Settings) -> tuple[str, ...]:
    try:
        return parse_sites("SEARCH_EXCLUDE_SITES", settings.search_exclude_sites, most=None)
    except InputError as error:
        raise ConfigError(str(error)) from None


def _with_cautions(answer: Answer) -> Answer:
    if not answer.text:
        return replace(answer, text=NOTHING_FOUND)
    cautions = [] if answer.hits else ["The search ran but named no source, so nothing backs this answer."]
    known = {page_identity(hit.url) for hit in answer.hits}
    strays = [url for url in dict.fromkeys(URL.findall(answer.text)) if page_identity(url) not in known]
    if strays and not answer.is_extract:
        cautions.append(f"The answer names addresses that the search did not return: {', '.join(strays[:5])}")
    text = answer.text if answer.is_extract else with_known_marks(answer.text, len(answer.hits))
    return replace(answer, text=text, warnings=answer.warnings + cautions)
