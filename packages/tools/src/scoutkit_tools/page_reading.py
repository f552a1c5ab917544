"""What `fetch_page` and `read_url` share: their arguments, and reading one address or several."""

import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import Field

from scoutkit.concurrency import gather
from scoutkit.config import Settings
from scoutkit.errors import InputError, ScoutkitError, UpstreamError
from scoutkit_images.limits import DEFAULT_SIDE
from scoutkit_tools.services import Services
from scoutkit_tools.tool import Reply

if TYPE_CHECKING:
    from scoutkit import Excerpt

MAX_URLS = 10

Url = Annotated[
    str,
    Field(
        description="A web address, allowed file or folder. #section or #page=N starts there; #member=NAME is inside."
    ),
]
Urls = Annotated[list[str], Field(description=f"In place of url: up to {MAX_URLS}, which share the length.")]
Passages = Annotated[str, Field(description="Return only the passages or table rows that match this.")]
Sql = Annotated[
    str,
    Field(description="One SQLite SELECT on a workbook or CSV, to sum or count. Each sheet is a table; a.csv is a."),
]
View = Annotated[
    Literal["text", "all", "outline", "links", "image"],
    Field(description="all: asides and menus too. outline: headings with their start. image: a page or picture."),
]


@dataclass(frozen=True)
class PageOrder:
    """One call's arguments. A job stores them under these names."""

    url: str
    length: int
    start: int
    query: str
    view: Literal["text", "all", "outline", "links", "image"]
    timeout_s: float
    urls: list[str] = field(default_factory=list)
    sql: str = ""

    @property
    def addresses(self) -> list[str]:
        addresses = list(dict.fromkeys(filter(str.strip, [self.url, *self.urls])))
        if not addresses:
            raise InputError("The required argument `url` is missing. Call again with it.")
        if len(addresses) > MAX_URLS:
            raise InputError(f"`urls` has {len(addresses)} addresses; the limit is {MAX_URLS}. Split the list.")
        if len(addresses) > 1 and (self.start or self.view == "image"):
            raise InputError("`start` and view=image are for one address. Call again with `url` alone.")
        return addresses


async def read_each(services: Services, order: PageOrder, *, in_job: bool) -> "dict[str, Excerpt | ScoutkitError]":
    """With `urls`, a failure is one of the results. Outside a job, a long document raises `NeedsMoreTimeError`."""
    from scoutkit import reading

    reader, addresses = services.parts.reader, order.addresses
    budget = reading.Budget(order.timeout_s, "go on" if in_job else "raise")

    async def read(address: str, length: int) -> "Excerpt | ScoutkitError":
        assert order.view != "image"
        try:
            request = reading.View(length, order.start, order.query, order.view, sql=order.sql)
            return await reader.show(await reader.locate(address), request, budget)
        except ScoutkitError as error:
            if not order.urls:
                raise
            return error

    share = max(1, order.length // len(addresses))
    results = dict(zip(addresses, await gather(read(address, share) for address in addresses), strict=True))
    found = {address: each for address, each in results.items() if not isinstance(each, ScoutkitError)}
    if not found:
        raise UpstreamError(" ".join(map(str, results.values())))
    # What the short and the failed leave over goes to the others.
    cut = [address for address, each in found.items() if each.truncated]
    left = order.length - sum(len(each.text) for each in found.values() if not each.truncated)
    if cut and left // len(cut) > share * 1.2:
        results |= zip(cut, await gather(read(address, left // len(cut)) for address in cut), strict=True)
    return results


async def picture_of(services: Services, order: PageOrder) -> Reply:
    """It is fitted by an image reader whose one allowed folder holds nothing else, so an SVG can link to no file."""
    from scoutkit.reading import Budget
    from scoutkit_images import ImageReader

    reader = services.parts.reader
    snapshot = await reader.picture(await reader.locate(order.addresses[0]), DEFAULT_SIDE, Budget(order.timeout_s))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder).resolve() / "picture"
        path.write_bytes(snapshot.data)
        try:
            async with ImageReader(Settings(image_roots=(path.parent,))) as images:
                picture = await images.read(path)
        except InputError as error:
            raise InputError(str(error).replace(str(path), snapshot.url)) from None
    lines = [f"Picture of {snapshot.url}", f"Shows: {snapshot.shows}.", f"Original: {picture.size} {picture.format}"]
    lines += [f"Sent: {picture.image.size}", *([f"Changes: {'; '.join(picture.changes)}"] if picture.changes else [])]
    return Reply("\n".join(lines), [picture.image])
