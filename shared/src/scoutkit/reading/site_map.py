"""A site's pages, from its llms.txt, its sitemaps and its links. Every request obeys robots.txt."""

import asyncio
import html
import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from urllib.parse import unquote, urljoin, urlsplit

from scoutkit.concurrency import compute, gather
from scoutkit.errors import ScoutkitError
from scoutkit.fetch.address import clean_url, without_login
from scoutkit.fetch.deadlines import Deadline
from scoutkit.fetch.download import Visit
from scoutkit.reading import navigation
from scoutkit.reading.documents.extractor import Budget
from scoutkit.reading.documents.format import Document
from scoutkit.reading.locators import WebUrl
from scoutkit.reading.web_pages import WebPages
from scoutkit.text.markdown import blocks, plain_words, spans
from scoutkit.text.ranking import bm25_scores

MAX_ADDRESSES = 20_000
MAX_SITEMAPS = 10
MAX_PAGES_READ = 12
MAX_SECONDS = 35

_AT_ONCE = 4
_MAX_WORDS_CHARS = 1500
_LOCATION = re.compile(
    r"<(?:\w+:)?(url|sitemap)[\s>].{0,2000}?<(?:\w+:)?loc>\s*(?:<!\[CDATA\[)?([^<\]]{1,2048})", re.DOTALL
)
_NOT_A_PAGE = re.compile(r"\.(?:png|jpe?g|gif|svg|webp|ico|css|js|woff2?|mp[34]|zip|gz|tar|exe|dmg)$", re.IGNORECASE)


@dataclass
class Entry:
    url: str
    title: str = ""
    words: str = ""  # whatever else has been said of it, such as the labels of links to its sections
    mentions: int = 0


@dataclass
class SiteMap:
    url: str
    entries: dict[str, Entry] = field(default_factory=dict)
    sources: Counter[str] = field(default_factory=Counter)  # how many addresses each kind of source added
    notices: list[str] = field(default_factory=list)

    def add(self, address: str, source: str, title: str = "", words: str = "") -> None:
        try:
            url = clean_url(address) if re.match(r"\s*https?://", address, re.IGNORECASE) else ""
        except ScoutkitError:
            return
        if not url or not self.is_on_site(url) or _NOT_A_PAGE.search(urlsplit(url).path):
            return
        if url not in self.entries and len(self.entries) < MAX_ADDRESSES:
            self.entries[url] = Entry(url)
            self.sources[source] += 1
        if entry := self.entries.get(url):
            entry.mentions += 3 if source == "llms.txt" else 1
            if "#" not in address and len(title) > len(entry.title) and len(entry.title) < 10:
                entry.title = title
            if title not in entry.words or words:
                entry.words = f"{entry.words} {title} {words}"[:_MAX_WORDS_CHARS]

    def is_on_site(self, url: str) -> bool:
        return urlsplit(url).netloc.removeprefix("www.") == urlsplit(self.url).netloc.removeprefix("www.")

    def best_first(self, query: str) -> list[Entry]:
        """By the query's words; then those under the address given, the often linked and the short."""
        entries, folder = list(self.entries.values()), urljoin(self.url, ".")
        texts = [
            f"{each.title} {each.words} " + re.sub(r"[\W_]+", " ", unquote(urlsplit(each.url).path)) for each in entries
        ]
        scores = bm25_scores(query, texts) if query and entries else [0] * len(entries)
        weights = {
            each.url: score * (1 if each.url.startswith(folder) else 0.5)
            for each, score in zip(entries, scores, strict=True)
        }
        return sorted(
            entries,
            key=lambda each: (
                -weights[each.url],
                not each.url.startswith(folder),
                -min(each.mentions, 3),
                each.url.count("/"),
            ),
        )


class SiteMapper:
    def __init__(self, web: WebPages) -> None:
        self._web = web

    async def map(self, pasted: str, query: str, limit: int, timeout_s: float) -> tuple[SiteMap, list[Entry]]:
        """What was found, and the best entries that robots.txt allows."""
        site = SiteMap(without_login(clean_url(pasted)))
        failure = None
        try:
            async with asyncio.timeout(MAX_SECONDS):
                try:
                    site.url = await self._add_links(site, site.url, timeout_s, is_start=True)
                except ScoutkitError as error:
                    failure = error
                await gather([self._add_llms_txt(site, timeout_s), self._add_sitemaps(site, timeout_s)])
                await self._follow_links(site, query, timeout_s)
        except TimeoutError:
            site.notices.append(f"The search stopped after {MAX_SECONDS} s, so the list may be incomplete.")
        if failure and not site.entries:
            raise failure
        site.notices += [str(failure)] if failure else []
        if len(site.entries) >= MAX_ADDRESSES:
            site.notices.append(
                f"Only the first {MAX_ADDRESSES:,} addresses were looked at. Give one deeper in the site."
            )
        best: list[Entry] = []
        refused: set[str] = set()  # origins whose rules cannot be had
        for entry in await compute(site.best_first, query):
            if len(best) < limit and urljoin(entry.url, "/") not in refused:
                try:
                    best += [entry] if await self._web.robots.allows(entry.url, timeout_s) else []
                except ScoutkitError:
                    refused.add(urljoin(entry.url, "/"))
        return site, best

    async def _add_links(self, site: SiteMap, url: str, timeout_s: float, *, is_start: bool = False) -> str:
        page = await self._web.read(WebUrl(url), Budget(timeout_s), obey_robots=True)
        site.url = page.final_url if is_start else site.url
        site.add(page.final_url, "links", page.title)
        for target, label in (await compute(navigation.links, page)).items():
            site.add(target, "links", label)
        return page.final_url

    async def _follow_links(self, site: SiteMap, query: str, timeout_s: float) -> None:
        """The best pages so far are read for their links, a few at a time."""

        async def follow(url: str) -> None:
            with suppress(ScoutkitError):
                await self._add_links(site, url, timeout_s)

        read = {site.url}
        while len(read) <= MAX_PAGES_READ:
            ranked = await compute(site.best_first, query)
            if not (
                batch := [each.url for each in ranked if each.url not in read and not each.url.endswith(".pdf")][
                    :_AT_ONCE
                ]
            ):
                return
            read.update(batch)
            await gather(map(follow, batch))
        if len(site.entries) > len(read) and not site.sources["sitemap"]:
            site.notices.append(f"The site has no sitemap, and only {len(read)} of its pages were read for links.")

    async def _add_llms_txt(self, site: SiteMap, timeout_s: float) -> None:
        for url in dict.fromkeys([urljoin(site.url, "llms.txt"), urljoin(site.url, "/llms.txt")]):
            document = await self._file(url, timeout_s)
            if document and not document.is_html:
                for block in await compute(blocks, document.text[:1_000_000]):
                    for span in spans(block.text) if block.kind != "code" else ():
                        with suppress(ValueError):
                            if span.kind == "link":
                                site.add(
                                    urljoin(url, span.target),
                                    "llms.txt",
                                    plain_words(span.label),
                                    block.text[span.end :][:300],
                                )

    async def _add_sitemaps(self, site: SiteMap, timeout_s: float) -> None:
        waiting = list(dict.fromkeys([urljoin(site.url, "sitemap.xml"), urljoin(site.url, "/sitemap.xml")]))
        with suppress(ScoutkitError):
            waiting = await self._web.robots.sitemaps(site.url, timeout_s) or waiting
        seen: set[str] = set()
        while waiting and len(seen) < MAX_SITEMAPS and len(site.entries) < MAX_ADDRESSES:
            seen.add(url := waiting.pop(0))
            if document := await self._file(url, timeout_s):
                waiting += await compute(_add_sitemap, site, document)
            waiting = [each for each in dict.fromkeys(waiting) if each not in seen]
        if waiting:
            site.notices.append(f"{len(waiting)} more of the site's sitemaps were not read.")

    async def _file(self, url: str, timeout_s: float) -> Document | None:
        visit = Visit(deadline=Deadline(timeout_s), before_request=lambda each: self._web.robots.check(each, timeout_s))
        with suppress(ScoutkitError):
            async with visit.deadline.running(url):
                download = await self._web.downloader.fetch(clean_url(url), visit)
            if download.status == 200:
                return Document(download.body, download.headers.get("content-type", ""), download.url)
        return None


def _add_sitemap(site: SiteMap, document: Document) -> list[str]:
    """Gives the further sitemaps that an index names. No XML parser is used, so no entity is expanded."""
    text = document.text
    found = [(kind, html.unescape(address.strip())) for kind, address in _LOCATION.findall(text)]
    if not found and "<" not in document.head:
        found = [("url", line) for line in text.split()]
    folder = urljoin(site.url, ".")
    for kind, address in sorted(found, key=lambda pair: not pair[1].startswith(folder))[:MAX_ADDRESSES]:
        if kind == "url":
            site.add(address, "sitemap")
    return [address for kind, address in found if kind == "sitemap"]
