"""Use Scoutkit as a library, with no MCP: search, read the best page, then research the topic.

uv run examples/library.py "Why are there two tides a day?"
"""

import asyncio
import sys

from scoutkit import Reader, ScoutkitError, load_settings
from scoutkit_research import Researcher
from scoutkit_search import WebSearch


async def main(topic: str) -> None:
    settings = load_settings()
    async with WebSearch(settings) as search, Reader(settings) as reader:
        for hit in (await search.find(topic, max_results=1)).hits:
            excerpt = await reader.excerpt(hit.url, query=topic, max_chars=500)
            print(f"{excerpt.page.title}\n{excerpt.text}\n")

    async with Researcher(settings) as researcher:
        report = await researcher.research(topic, max_turns=6)
    for check in report.claims:
        print(f"{check.verdict}: {check.claim} ({check.url})")


if __name__ == "__main__":
    try:
        asyncio.run(main(" ".join(sys.argv[1:])))
    except ScoutkitError as error:
        raise SystemExit(str(error)) from None
