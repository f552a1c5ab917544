"""What to search for, and the filters that every provider must honour."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, replace
from datetime import date, timedelta

from scoutkit.errors import InputError
from scoutkit.limits import checked_text
from scoutkit.loose_json import Json
from scoutkit.records import to_record
from scoutkit.text.ranking import telling_words
from scoutkit.text.sentences import split_sentences
from scoutkit_search.filters import is_on_site, parse_day, parse_sites
from scoutkit_search.places import Place, parse_place

_WORDS_OF_A_SUBJECT = 4
RECENCY_DAYS = {"day": 1, "week": 7, "month": 31, "year": 366}
# Journals and the cache know a query by these fields, and by later ones only where they are set.
_FIRST_FIELDS = ("text", "place", "recency", "sites", "fast", "thorough", "max_results", "max_keyword", "limit")

Location = str | Mapping[str, object] | None


@dataclass(frozen=True)
class Query:
    text: str
    place: Place | None = None
    recency: str = ""
    sites: tuple[str, ...] = ()
    fast: bool = False
    thorough: bool = False
    max_results: int = 10
    max_keyword: int = 0  # MiMo's; 0 leaves it to the settings
    limit: int = 0
    exclude_sites: tuple[str, ...] = ()
    after: str = ""  # published on this ISO day or later
    before: str = ""  # published earlier than this one

    @classmethod
    def parse(
        cls,
        text: str,
        location: Location = None,
        recency: str = "",
        sites: str | Iterable[str] = (),
        exclude_sites: str | Iterable[str] = (),
        after: str = "",
        before: str = "",
    ) -> "Query":
        recency = recency.strip().lower()
        if recency not in ("", "any", *RECENCY_DAYS):
            raise InputError(f"`recency` is {recency[:40]!r}. Use one of: {', '.join(RECENCY_DAYS)}.")
        query = cls(
            checked_text("query", text),
            parse_place(location),
            recency.removeprefix("any"),
            parse_sites("`sites`", sites),
            after=parse_day("`after`", after),
            before=parse_day("`before`", before),
        )
        if query.before and query.after >= query.before:
            raise InputError(f"No day lies after {query.after} and before {query.before}. Give a later `before`.")
        return query.without("`exclude_sites`", parse_sites("`exclude_sites`", exclude_sites))

    def without(self, name: str, sites: tuple[str, ...]) -> "Query":
        """The query with more sites left out. `name` says who asks for that."""
        if self.sites and all(is_on_site(f"//{site}", sites) for site in self.sites):
            raise InputError(f"{name} leaves out every site in `sites`. Change one of the two.")
        return replace(self, exclude_sites=tuple(dict.fromkeys(self.exclude_sites + sites)))

    def to_record(self) -> Json:
        return to_record(self, *_FIRST_FIELDS) | {"place": asdict(self.place) if self.place else None}

    @property
    def is_dated(self) -> bool:
        return bool(self.recency or self.after or self.before)

    @property
    def is_filtered(self) -> bool:
        return self.is_dated or bool(self.sites or self.exclude_sites)

    def count(self, most: int) -> int:
        """How many results to ask for where more cost nothing, since our own filters may drop some."""
        return most if self.is_filtered else min(most, self.max_results)

    @property
    def place_remark(self) -> str:
        """A sentence to append to a prompt, or ""."""
        return f" The user is in {self.place}." if self.place else ""

    def echo(self) -> dict[str, object]:
        """How a result names what was asked."""
        return {"query": self.text, "location": asdict(self.place) if self.place else None}

    def earliest_day(self, today: date) -> str:
        return max(self.after, (today - timedelta(RECENCY_DAYS[self.recency])).isoformat() if self.recency else "")

    @property
    def latest_day(self) -> str:
        return _day_before(self.before)

    def date_operators(self, today: date | None = None) -> list[str]:
        """`after:` and `before:`, neither of which includes its day. With `today`, they stand for `recency` too."""
        days = {"after": _day_before(self.earliest_day(today) if today else self.after), "before": self.before}
        return [f"{operator}:{day}" for operator, day in days.items() if day]

    def allows_site(self, url: str) -> bool:
        return (not self.sites or is_on_site(url, self.sites)) and not is_on_site(url, self.exclude_sites)

    def allows_day(self, day: str, today: date) -> bool:
        """An unknown day, which is "", passes."""
        return not day or (day >= self.earliest_day(today) and (not self.before or day < self.before))

    def site_operators(self, limit: int) -> str:
        """Empty if they would crowd a query of `limit` characters. The results are still filtered afterwards."""
        sites = " OR ".join(f"site:{site}" for site in self.sites)
        sites = sites or " ".join(f"-site:{site}" for site in self.exclude_sites)
        return sites if len(sites) <= limit * 0.4 else ""

    def as_keywords(self, limit: int, *operators: str, with_sites: bool = True) -> str:
        """One line of at most `limit` characters, for an engine that takes place and sites only as words."""
        place = (self.place.city or self.place.region or self.place.country)[:30] if self.place else ""
        extras = [place if place not in self.text else "", self.site_operators(limit) * with_sites, *operators]
        tail = "".join(f" {extra}" for extra in extras if extra)
        return gist(" ".join(self.text.split()), limit - len(tail)) + tail


def gist(text: str, room: int) -> str:
    """A text that is too long to search for, as its questions and what stands nearest to them, or else its start."""
    if len(text) <= room:
        return text
    sentences = split_sentences(text)
    asking = [at for at, each in enumerate(sentences) if each.rstrip("\"'”)*").endswith(("?", "？"))]
    kept = set(asking)
    # A question such as "How do I fix it?" leaves its subject to the sentences before it.
    for at in reversed(range(asking[-1] if asking else 0)):
        words = " ".join(sentences[each] for each in sorted(kept))
        if len(telling_words(words)) < _WORDS_OF_A_SUBJECT and len(words) + len(sentences[at]) < room:
            kept.add(at)
    text = " ".join(sentences[at] for at in sorted(kept)) or text
    cut = text.rfind(" ", room // 2, room + 1) if len(text) > room else room
    return text[: cut if cut > 0 else room]


def _day_before(day: str) -> str:
    return (date.fromisoformat(day) - timedelta(1)).isoformat() if day else ""
