"""What a page ten times as long costs."""

from itertools import pairwise

from benchmarks.reader.speed import timed
from benchmarks.reader.tables import print_table
from scoutkit.extract.document import extract_text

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
# The first three sizes are classified block by block; the largest is past that limit and takes the cheaper path.
BLOCKS = (90, 900, 9000, 90_000)


def run():
    rows = []
    for name, (wrapper, unit, blocks_a_unit) in SHAPES.items():
        costs = []
        for blocks in BLOCKS:
            body = wrapper.format("".join(map(unit.format, range(blocks // blocks_a_unit))))
            html = f"<html><body><main><h1>Tides</h1>{body}</main></body></html>".encode()
            costs.append(
                min(
                    timed(extract_text, html, "text/html", "https://example.com/")[1]
                    for _ in range(3 if blocks < 10_000 else 1)
                )
            )
        rows.append(
            [
                name,
                *(round(cost * 1000) for cost in costs),
                *(f"{b / a:.1f}" for a, b in pairwise(costs)),
            ]
        )
    header = [
        "",
        *(f"{blocks:,} blocks, ms" for blocks in BLOCKS),
        *(f"step {n}, times" for n in range(1, len(BLOCKS))),
    ]
    print_table("CPU time as a page grows tenfold", header, rows)
