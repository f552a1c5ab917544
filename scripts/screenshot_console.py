"""Photographs the console, served for real over the tests' stand-ins.

python -m scripts.screenshot_console          # renews docs/console.png
python -m scripts.screenshot_console FOLDER   # every view in both themes and at 390 px, to look over
"""

import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from PIL import Image, ImageOps
from playwright.sync_api import Page, sync_playwright

from tests.standins import World
from tests.support.console import ONLY_LOOPBACK
from tests.support.outside import PROJECT
from tests.support.processes import serving

TOPICS = ("Lindholm ferry fares and tickets", "How many people use the Lindholm ferry?", "The Lindholm ferry")
REPORT = """## Summary

The Lindholm ferry reopens on 4 January after repairs to the northern pier [{notice}].
The crossing takes 25 minutes in calm weather [{notice}]. A single ticket on the Lindholm ferry costs 6 euros [{fares}].

## History

The Lindholm ferry was founded in 1887 by Marta Eklund [{history}].
An electric boat joined the fleet in 2021 [{history}]. The ferry carried 900,000 passengers in 2019 [{history}].
"""


def write_report(body: dict) -> str:
    """The scripted model's report, with one wrong figure for the checks to catch."""
    headings = [line.lower() for line in body["messages"][1]["content"].splitlines() if line.startswith("[")]
    words = ("notice", "fares", "history")
    return REPORT.format(**{word: next((line[1] for line in headings if word in line), 1) for word in words})


def draw_pictures(root: Path) -> None:
    (root / "Scans").mkdir(parents=True)
    for number, colour in enumerate(("teal", "tomato", "gold", "orchid", "skyblue", "olive", "coral", "navy"), 1):
        reach = 1.5 / number**2
        extent = (-0.75 - reach * 1.5, 0.1 - reach, -0.75 + reach * 1.5, 0.1 + reach)
        shades = Image.effect_mandelbrot((1800, 1200), extent, 60)
        ImageOps.colorize(shades, "black", "white", colour).save(root / f"fractal-{number}.jpg")


def tour(page: Page, world: World) -> Iterator[str]:
    """Stops at each view, and gives its name."""
    page.goto("/#tools?server=research&tool=quick_search")
    page.get_by_label("query").fill("Lindholm ferry")
    page.keyboard.press("Enter")
    page.get_by_text("Found 4 results").wait_for()
    yield "tools"
    page.goto("/#pictures")
    page.locator(".tile").first.wait_for()
    page.evaluate("Promise.all([...document.images].map(image => image.decode()))")
    yield "pictures"
    page.locator(".tile").first.click()
    page.get_by_role("application").press("ArrowLeft")
    yield "zoom"
    page.goto("/#research")
    for topic in TOPICS:
        world.set_latency(0.6 * (topic == TOPICS[-1]))
        page.get_by_label("Topic", exact=True).fill(topic)
        page.keyboard.press("Enter")
        if topic == TOPICS[-1]:
            page.get_by_role("log").get_by_text("Writing").wait_for()
            yield "progress"
        page.frame_locator("iframe").get_by_role("heading", name=topic, exact=True).wait_for()
    page.locator(".jobs .live").wait_for(state="detached")
    page.get_by_label("Topic", exact=True).blur()
    page.mouse.move(0, 0)
    yield "report"
    page.frame_locator("iframe").locator("button.cite").first.click()
    yield "citation"
    page.goto("/#check")
    sources = "\n".join(f"[{number}] {world.library.address(number - 1)}" for number in (1, 2, 3))
    page.get_by_label("Draft").fill(f"{REPORT.format(notice=1, history=2, fares=3)}\n{sources}")
    page.keyboard.press("Control+Enter")
    page.locator(".sentence").first.wait_for()
    yield "check"
    page.goto("/#activity")
    page.get_by_role("button", name="Check keys").click()
    page.get_by_text("accepted").first.wait_for()
    yield "activity"


def main(folder: Path | None) -> None:
    with tempfile.TemporaryDirectory() as scratch, World() as world, sync_playwright() as playwright:
        world.model.write = write_report
        draw_pictures(Path(scratch, "Pictures"))
        with serving(Path(scratch), "Pictures", env=world.env("tavily", "openrouter")) as server:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=[ONLY_LOOPBACK])
            page = browser.new_page(base_url=server.url, viewport={"width": 1280, "height": 860})
            for view in tour(page, world):
                if folder:
                    for theme in ("light", "dark"):
                        page.emulate_media(color_scheme=theme)
                        page.screenshot(path=folder / f"{view}-{theme}.png")
                    page.set_viewport_size({"width": 390, "height": 860})
                    page.screenshot(path=folder / f"{view}-phone.png")
                    page.set_viewport_size({"width": 1280, "height": 860})
                elif view == "report":
                    page.screenshot(path=PROJECT / "docs" / "console.png")


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else None)
