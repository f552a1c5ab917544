"""How soon each view shows, in Chromium under the official app-bridge, and how large its page is."""

import statistics
import tempfile
from io import BytesIO
from pathlib import Path

from PIL import Image

from benchmarks.tables import print_table
from scoutkit_serving.views import view_page
from tests.standins import World
from tests.support.console import launched_chromium
from tests.support.library import Document
from tests.support.processes import serving
from tests.support.views import show_view

RUNS = 5
SOURCES, CITATIONS, PICTURES = 30, 300, 10_000
# The time of the first frame that is painted after the condition holds.
WHEN = """async (condition) => {
    const frame = () => new Promise(requestAnimationFrame);
    while (!condition()) {
        if (performance.now() > 30_000) throw new Error(`It stopped at: ${document.body.innerText.slice(0, 300)}`);
        await frame();
    }
    await frame();
    return performance.timeOrigin + performance.now();
}"""
REPORT_SHOWS = f"() => document.querySelectorAll('.cite').length === {CITATIONS}"
GRID_SHOWS = """() => {
    const seen = [...document.images].filter((image) => image.getBoundingClientRect().top < 600);
    return seen.length && seen.every((image) => image.naturalWidth);
}"""


def fact(number, passengers):
    return f"The ferry on route {number} carried {passengers:,} passengers across the sound last winter"


def draft_of(world):
    """A third is copied, a third has a wrong figure, and a third is reworded."""
    wordings = (lambda n: fact(n, 1000 + n), lambda n: fact(n, 9000 + n), lambda n: f"Route {n} is a busy winter ferry")
    lines = [f"{wordings[n % 3](n)} [{n % SOURCES + 1}]." + "\n\n" * (n % 5 == 4) for n in range(CITATIONS)]
    return " ".join(lines) + "\n".join(f"[{n + 1}] {world.library.address(n)}" for n in range(SOURCES))


def fill_folders(root):
    """A folder for each run, so that no thumbnail is remembered. The first 60 files are photos of 12 megapixels."""
    photo, small = BytesIO(), BytesIO()
    noise = Image.effect_noise((1000, 750), 30).convert("RGB")
    noise.resize((4000, 3000)).save(photo, "JPEG", quality=85)
    noise.resize((32, 24)).save(small, "JPEG")
    for run in range(RUNS):
        (folder := root / str(run)).mkdir(parents=True)
        for number in range(PICTURES):
            (folder / f"{number}.jpg").write_bytes((photo if number < 60 else small).getvalue())


def measure(page, tool, shows, arguments_of):
    """Seconds from the tool's result, and from the last data that the view had asked for by then."""
    from_result, from_data = [], []
    for run in range(RUNS):
        view = show_view(page, tool, **arguments_of(run))
        view.locator("main").wait_for(state="attached")
        shown = view.evaluate(f"({WHEN})({shows})")
        from_result.append((shown - page.evaluate("resultAt")) / 1000)
        from_data.append((shown - page.evaluate(f"heard.findLast(each => each.at < {shown}).at")) / 1000)
    return [statistics.median(from_data), statistics.median(from_result), max(from_result)]


def main():
    facts = [" ".join(f"{fact(n, 1000 + n)}." for n in range(at, CITATIONS, SOURCES)) for at in range(SOURCES)]
    with (
        tempfile.TemporaryDirectory() as scratch,
        World([Document(f"Ferry survey {at}", text) for at, text in enumerate(facts)]) as world,
        launched_chromium() as browser,
    ):
        fill_folders(root := Path(scratch, "pictures"))
        with serving(Path(scratch), root, env=world.env("tavily")) as server:
            page = browser.new_page(base_url=server.url, viewport={"width": 800, "height": 800})
            report = measure(page, "check_citations", REPORT_SHOWS, lambda _: {"text": draft_of(world)})
            grid = measure(page, "list_images", GRID_SHOWS, lambda run: {"directoryPath": str(run)})
    sizes = [len(view_page(name).encode()) // 1000 for name in ("report", "pictures")]
    print_table(
        f"Seconds until a view shows, median of {RUNS}",
        ["View", "From its data", "From the tool's result", "Slowest", "Page, KB"],
        [[f"{CITATIONS} citations", *report, sizes[0]], [f"First screen of {PICTURES:,} pictures", *grid, sizes[1]]],
    )


if __name__ == "__main__":
    main()
