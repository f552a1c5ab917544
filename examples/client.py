"""Call a Scoutkit server from Python, with the official MCP client.

uv run examples/client.py "When is the next spring tide?"
"""

import asyncio
import json
import os
import sys

from mcp import Client, StdioServerParameters


async def main(question: str) -> None:
    server = StdioServerParameters(command="scoutkit-search", env=dict(os.environ))
    async with Client(server) as client:
        result = await client.call_tool("web_search", {"query": question})
        # A slow search answers with a job id, and goes on.
        while not result.is_error and "job_id" in (reply := json.loads(result.content[0].text)):
            result = await client.call_tool("get_result", {"job_id": reply["job_id"]})
    if result.is_error:
        raise SystemExit(result.content[0].text)
    print(reply["answer"], *reply["sources"], sep="\n")


if __name__ == "__main__":
    asyncio.run(main(" ".join(sys.argv[1:])))
