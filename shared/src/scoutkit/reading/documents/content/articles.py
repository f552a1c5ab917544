"""On an article, trafilatura says where the story is, which leaves out teasers and readers' comments.

The classifier still supplies what trafilatura tends to drop inside the story: headings, code, tables and short lines.
"""

from collections.abc import Sequence
from itertools import compress

from scoutkit.reading.documents.content.grouping import Grouping
from scoutkit.reading.documents.content.second_opinion import article_votes
from scoutkit.reading.documents.content.vocabulary import Columns
from scoutkit.reading.documents.html import tree as o

MIN_PROSE = 0.3  # of the chosen words
MOSTLY_PROSE = 0.65  # Below this, linked headlines may be what the page is for.
# How much of the classifier's choice trafilatura must share, on a page that calls itself an article and on any other.
MIN_AGREEMENT, MIN_AGREEMENT_UNDECLARED = 0.3, 0.6
# The chance that a block needs without trafilatura's vote, inside the story and outside it; and with it, inside.
SURE_INSIDE, SURE_OUTSIDE, PLAUSIBLE = 0.8, 0.97, 0.2
LIKELY = 0.6  # for a summary
TEASER_LINKED = 0.7
# trafilatura's time grows faster than a page does, so it is not asked about a very long one.
MAX_BLOCKS, MAX_WORDS = 1500, 40_000

_WORTH_SHOWING = 0.02  # Leaving out the menus saves over half of its time.
_PROSE_WORDS = 15
_STORY_WORDS = 100
_NEAR_THE_HEADLINE = 8  # blocks
_STRUCTURE = o.PRE | o.CELL | o.QUOTE | o.NOTE


def story(grouping: Grouping, kept: list[bool], chances: Sequence[float], columns: Columns) -> list[bool]:
    """The chosen blocks that belong to the story. All of them, on a page that is no article."""
    prose = _prose_share(grouping, kept)
    shown = [is_kept or chance > _WORTH_SHOWING for is_kept, chance in zip(kept, chances, strict=True)]
    is_other = columns["page_is_discussion"][0] >= 1 or columns["page_is_product"][0] > columns["page_is_article"][0]
    if is_other or prose < MIN_PROSE or sum(shown) > MAX_BLOCKS or grouping.total > MAX_WORDS:
        return kept
    given = iter(article_votes(list(compress(grouping.blocks, shown))))
    votes = [is_shown and next(given) for is_shown in shown]
    if not _agree(grouping, kept, chances, votes, columns):
        return kept
    body = [at for at, words in enumerate(grouping.words) if kept[at] and votes[at] and words >= 5] or [0]
    found = []
    for at, block in enumerate(grouping.blocks):
        element, chance, is_inside = block.element, chances[at], body[0] < at < body[-1]
        is_link = prose > MOSTLY_PROSE and grouping.linked[at] >= TEASER_LINKED and not element.flags & _STRUCTURE
        if votes[at]:
            is_teaser = is_link and grouping.words[at] >= 6 and not element.flags & o.ITEM and not element.heading
            found.append(not is_teaser and (kept[at] or (is_inside and chance > PLAUSIBLE)))
        elif is_inside:
            is_part = element.flags & _STRUCTURE or element.heading or element.tag == "dt" or chance > SURE_INSIDE
            found.append(kept[at] and not is_link and bool(is_part))
        else:
            # The summary under a headline often stands apart from the body.
            is_summary = (
                grouping.top < at < min(body[0], grouping.top + _NEAR_THE_HEADLINE)
                and grouping.words[at] >= _PROSE_WORDS
            )
            is_part = element.flags & (o.NOTE | o.PRE) and not columns["in_comments"][at]
            is_part = is_part or (is_summary and chance > LIKELY and not element.flags & o.PICTURED)
            found.append(kept[at] and not is_link and bool(is_part or chance > SURE_OUTSIDE))
    found[grouping.top] |= kept[grouping.top] and grouping.blocks[grouping.top].element.heading == 1
    return found


def _prose_share(grouping: Grouping, kept: Sequence[bool]) -> float:
    chosen = list(compress(zip(grouping.words, grouping.linked, strict=True), kept))
    prose = sum(words * (1 - linked) for words, linked in chosen if words >= _PROSE_WORDS)
    return prose / (sum(words for words, _ in chosen) + 1)


def _agree(
    grouping: Grouping, kept: list[bool], chances: Sequence[float], votes: Sequence[bool], columns: Columns
) -> bool:
    """Comments may outweigh the story that they follow, so they do not count, unless the page looks like a forum."""
    voted = grouping.sums_before(
        [chance * is_kept * vote for chance, is_kept, vote in zip(chances, kept, votes, strict=True)]
    )[-1]
    has_story = voted > _STORY_WORDS and columns["page_is_discussion"][0] < 0.02 and columns["page_is_article"][0]
    counts = [
        is_kept and (vote or not (has_story and is_comment))
        for is_kept, vote, is_comment in zip(kept, votes, columns["in_comments"], strict=True)
    ]
    expected = grouping.sums_before([chance * each for chance, each in zip(chances, counts, strict=True)])[-1]
    return voted > expected * (MIN_AGREEMENT if columns["page_is_article"][0] else MIN_AGREEMENT_UNDECLARED)
