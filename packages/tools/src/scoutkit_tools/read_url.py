"""`read_url`: the reader, as text."""

from typing import Annotated

from pydantic import Field

from scoutkit.limits import clamp
from scoutkit_tools.tool import Call, Tool

_DEFAULT_CHARS = 10_000
_MOST_CHARS = 200_000  # keeps a result in any script under 1 MB
_TIMEOUT_S = 30


async def read_url(
    call: Call,
    url: Annotated[str, Field(description="A public web address.")],
    max_length: Annotated[int, Field(alias="maxLength", description="Characters to return.")] = _DEFAULT_CHARS,
    start: Annotated[int, Field(description="Where the last part ended, to read on.")] = 0,
    query: Annotated[str, Field(description="Return only the passages that answer this.")] = "",
) -> str:
    """Read one web page or PDF as Markdown. Use it when you have the address."""
    timeout_s = None if "mcp_fetch_timeout_s" in call.services.settings.model_fields_set else _TIMEOUT_S
    length = clamp(max_length or _DEFAULT_CHARS, 1, _MOST_CHARS)
    excerpt = await call.services.parts.reader.excerpt(
        url, max_chars=length, start=start, query=query, timeout_s=timeout_s
    )
    parts = [f"Content from {excerpt.page.url}:", excerpt.text, *(f"[{notice}]" for notice in excerpt.page.notices)]
    if excerpt.next_start is not None:
        parts.append(
            f"[Characters {start}-{excerpt.next_start} of {excerpt.total_chars}. Next: start={excerpt.next_start}]"
        )
    if excerpt.truncated:
        parts.append("[... content truncated ...]")
    return "\n\n".join(filter(None, parts))


TOOL = Tool(read_url, "reads_the_web", failure_label=lambda _: "Failed to read URL: ")
