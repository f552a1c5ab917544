"""What a page ten times as long costs."""

from itertools import pairwise
from statistics import median

from benchmarks.reader.speed import extract_html, timed
from benchmarks.tables import print_table

SHAPES = {
    "linked paragraphs": (
        "{}",
        '<p>Paragraph {0} tells of the tides, and links to <a href="/p/{0}">its source</a>.</p>',
        1,
    ),
    "table rows": ("<table>{}</table>", "<tr><td>Row {0}</td><td>{0}.5</td></tr>", 2),
    "forum posts": (
        "{}",
        '<div class="post"><a href="/u/{0}">user{0}</a><p>Reply {0} agrees with the last one.</p></div>',
        2,
    ),
}
# Past 10,000 blocks the classifier is skipped, so a step across that limit would flatter. No series crosses it.
SERIES = {"classified": (98, 980, 9800), "too long to classify": (11_000, 110_000)}
ROUNDS = 5


def run():
    rows = []
    for name, shape in SHAPES.items():
        for path, sizes in SERIES.items():
            costs = _costs([_page(*shape, blocks) for blocks in sizes], ROUNDS if path == "classified" else 3)
            for (small, large), (cheap, dear) in zip(pairwise(sizes), pairwise(costs), strict=True):
                times = (f"{cheap * 1000:.1f}", f"{dear * 1000:.1f}", f"{dear / cheap:.1f}")
                rows.append([name, path, f"{small:,} to {large:,}", *times])
    print_table("CPU time as a page grows tenfold", ["", "path", "blocks", "from, ms", "to, ms", "times"], rows)


def _page(wrapper, unit, blocks_a_unit, blocks):
    body = wrapper.format("".join(map(unit.format, range(round(blocks / blocks_a_unit)))))
    return f"<html><body><main><h1>Tides</h1>{body}</main></body></html>".encode()


def _costs(pages, rounds):
    """The median for each page. The sizes take turns, so that a slow moment of the machine falls on all alike."""
    runs = [[timed(extract_html, page)[1] for page in pages] for _ in range(rounds)]
    return [median(each) for each in zip(*runs, strict=True)]
