"""A draft with its reference lists taken out, and every citation as `[n]`."""

import re
from collections.abc import Callable
from functools import partial

from scoutkit_checks.drafts.forms import Resolver, number_citations, unwrapped
from scoutkit_checks.drafts.marks import without_marks
from scoutkit_checks.drafts.reference_lists import References

NO_SOURCE = 0


def numbered_draft(
    text: str, by_address: Callable[[str], int | None], by_number: Callable[[int], int | None] = lambda _: None
) -> str:
    """`by_address` gives a source's number, or None for a link that is no citation. `by_number` gives the source that
    a plain `[n]` means whatever the text's own list says, or None to go by that list."""
    references = References(unwrapped(text))

    def listed(address: str | None) -> int | None:
        return None if address is None else (address and by_address(address)) or NO_SOURCE

    def by_label(body: int, label: str) -> int | None:
        if numbered := re.fullmatch(r"(\d{1,9})(?:\.\d+)?", label):
            label = numbered[1]
        known = by_number(int(label)) if numbered else None
        return listed(references.by_label(label, body)) if known is None else known

    def by_author(names: str, year: str) -> int | None:
        return listed(references.by_author(names, year))

    def note(body: int, label: str) -> int:
        cited.update([(body, int(label))] if re.fullmatch(r"\d{1,9}", label) else [])
        return NO_SOURCE

    # Sources get their numbers in the order of the writer's own, so that a list from 1 on keeps its numbers.
    cited: set[tuple[int, int]] = set()
    for at, body in enumerate(references.bodies):
        number_citations(body, Resolver(lambda _: None, partial(note, at), lambda _names, _year: None))
    for at, number in sorted(cited):
        by_label(at, str(number))
    return "\n".join(
        number_citations(body, Resolver(by_address, partial(by_label, at), by_author))
        for at, body in enumerate(references.bodies)
    ).rstrip()


def without_citations(text: str) -> str:
    """For text that is shown unchecked, and so must not seem to cite anything."""
    return without_marks(numbered_draft(text, lambda _: NO_SOURCE, lambda _: NO_SOURCE))
