"""The arguments that the search tools share, and the query that they make."""

from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import Field

from scoutkit.loose_json import Json

if TYPE_CHECKING:
    from scoutkit_search.query import Query

QueryText = Annotated[str, Field(description="What to find, as a question or keywords.")]
Location = Annotated[str, Field(description="Where the user is, for local results: Wuhan, Hubei, China.")]
Recency = Annotated[Literal["any", "day", "week", "month", "year"], Field(description="Only pages this recent.")]
Sites = Annotated[str, Field(description="Only these sites, with commas: python.org, bbc.com")]
ExcludeSites = Annotated[str, Field(description="Never these sites.")]
Sources = Annotated[str, Field(description="Where to look, with commas: web, papers, documents.")]
After = Annotated[str, Field(description="From this day on: 2026-03-31.")]
Before = Annotated[str, Field(description="Earlier than this day.")]


def filters(exclude_sites: str, after: str, before: str) -> Json:
    """Only those that are set, as in every stored record."""
    given = {"exclude_sites": exclude_sites, "after": after, "before": before}
    return {name: value for name, value in given.items() if value}


def query_of(arguments: Json) -> "Query":
    from scoutkit_search.query import Query

    names = ("location", "recency", "sites", "exclude_sites", "after", "before")
    return Query.parse(arguments["query"], **{name: arguments.get(name, "") for name in names})
