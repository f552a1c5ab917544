"""The arguments that the search tools share, and the query that they make."""

from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import Field

from scoutkit.loose_json import Json

if TYPE_CHECKING:
    from scoutkit_search.query import Query

QueryText = Annotated[str, Field(description="What to find, as a question or keywords.")]
Location = Annotated[
    str, Field(description='Where the user is, for local results: "Wuhan, Hubei, China" or "湖北省武汉市".')
]
Recency = Annotated[Literal["any", "day", "week", "month", "year"], Field(description="Only pages this recent.")]
Sites = Annotated[str, Field(description="Only these sites, with commas: python.org, bbc.com")]


def query_of(arguments: Json) -> "Query":
    from scoutkit_search.query import Query

    return Query.parse(arguments["query"], *(arguments.get(name, "") for name in ("location", "recency", "sites")))
