"""Photographs the views and the console, served for real over the tests' stand-ins.

python -m scripts.screenshots          # renews the pictures in docs/
python -m scripts.screenshots FOLDER   # every scene, light and dark, wide and narrow, to look over
"""

import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from PIL import Image, ImageDraw, ImageOps
from playwright.sync_api import Page

from tests.standins import World
from tests.support.console import launched_chromium, writing_held
from tests.support.outside import PROJECT
from tests.support.processes import serving
from tests.support.views import show_view

DRAFT = """# The Lindholm ferry: a briefing

The Lindholm ferry reopens on 4 January after repairs to the northern pier [1]. The crossing takes 25 minutes in calm
weather [1]. Bicycles have to stay off the upper deck [1]. Night sailings begin in May [4].

## History

The Lindholm ferry was founded in **1887** by Marta Eklund [2]. The ferry carried 900,000 passengers in 2019 [2]. An
electric boat joined the fleet in 2021 [2].

## Fares

| Traveller | Single ticket |
| --- | ---: |
| Adult | 6 euros |
| Children under seven | free of charge |

Source: [3]

"""
IN_THE_DOCS = {"report-view": "report-view.png", "grid-view": "picture-view.png", "console-check": "console.png"}
HOST = {"availableDisplayModes": ["inline", "fullscreen"]}


def draw_pictures(root: Path) -> None:
    for number, colour in enumerate(["teal", "tomato", "gold", "orchid", "skyblue", "olive", "coral", "navy"] * 2, 1):
        reach = 1.5 / number**1.5
        extent = (-0.75 - reach * 1.5, 0.1 - reach, -0.75 + reach * 1.5, 0.1 + reach)
        shades = Image.effect_mandelbrot((1200, 900), extent, 60)
        (root / "Scans").mkdir(parents=True, exist_ok=True)
        ImageOps.colorize(shades, "black", "white", colour).save(root / f"fractal-{number}.jpg")
    for folder, total in (("before", "4,200"), ("after", "4,700")):
        page = Image.new("RGB", (1280, 560), "white")
        for row, line in enumerate(["Invoice 2041", "Pier repairs, northern side", f"Total {total} euros"]):
            ImageDraw.Draw(page).text((80, 70 + 90 * row), line, "black", font_size=34)
        (root / folder).mkdir()
        page.save(root / folder / "invoice.png")


def tour_views(page: Page, draft: str) -> Iterator[str]:
    """Stops at each scene, and gives its name."""
    view = show_view(page, "check_citations", host=HOST, text=draft)
    view.locator(".report").wait_for()
    yield "report-view-unopened"
    view.locator(".prose").get_by_text("900,000 passengers").click()
    yield "report-view"
    view.get_by_role("radio", name="Unchecked").check()
    view.locator(".cite:visible").first.click()
    yield "report-view-unchecked"
    view = show_view(page, "list_images", host=HOST, directoryPath=".")
    for number in (2, 3):
        view.get_by_label(f"Pick fractal-{number}.jpg").check()
    view.locator("img[src]").nth(7).wait_for()
    yield "grid-view"
    view.get_by_role("link", name="fractal-3.jpg").click()
    view.get_by_role("application").press("ArrowLeft")
    yield "picture-view"
    view = show_view(page, "compare_images", host=HOST, filePath="before/invoice.png", otherPath="after/invoice.png")
    view.locator(".changes a").first.wait_for()
    yield "comparison-view"
    view.locator(".changes a").first.click()
    view.get_by_role("button", name="Whole picture").wait_for()
    yield "comparison-view-zoomed"


def tour_console(page: Page, draft: str) -> Iterator[str]:
    page.goto("/#check")
    page.get_by_label("Draft").fill(draft)
    page.keyboard.press("Control+Enter")
    page.locator(".prose").get_by_text("900,000 passengers").click()
    page.evaluate("scrollTo(0, 0)")
    yield "console-check"
    job = page.url.rpartition("=")[2]
    page.goto("/#research")
    page.get_by_label("Topic", exact=True).fill("The Lindholm ferry")
    page.keyboard.press("Enter")
    page.locator(".report:visible").wait_for()
    yield "console-research"
    for name, ready in (("pictures", "img.thumb[src]"), ("tools", ".pair form"), ("activity", ".about")):
        page.goto(f"/#{name}")
        page.locator(ready).first.wait_for()
        yield f"console-{name}"
    exported = page.request.get(f"/console/jobs/{job}/export/html").text()
    page.goto("about:blank")
    page.set_content(exported)
    page.locator(".prose").get_by_text("900,000 passengers").click()
    yield "exported"


def tour_progress(page: Page, world: World) -> Iterator[str]:
    with writing_held(world.model):
        view = show_view(page, "research", topic="The Lindholm ferry in depth", depth="deep")
        view.get_by_text("Writing section").first.wait_for()
        yield "progress-view"


def photograph(page: Page, path: Path, theme: str, width: int) -> None:
    page.emulate_media(color_scheme=theme)
    page.set_viewport_size({"width": width, "height": 800})
    page.wait_for_timeout(250)
    (page.locator("iframe") if "view" in path.stem else page).screenshot(path=path)


def main(folder: Path | None) -> None:
    with tempfile.TemporaryDirectory() as scratch, World() as world, launched_chromium() as browser:
        draw_pictures(Path(scratch, "Pictures"))
        draft = DRAFT + "\n".join(f"[{n}] {world.library.address(at)}" for n, at in enumerate((0, 1, 2, 99), 1))
        for keys, tours in (
            ((), (tour_views, tour_console)),
            (("openrouter",), (lambda page, _: tour_progress(page, world),)),
        ):
            with serving(Path(scratch), "Pictures", env=world.env("tavily", *keys)) as server:
                page = browser.new_page(base_url=server.url, device_scale_factor=1 if folder else 1.5)
                for scene in (scene for tour in tours for scene in tour(page, draft)):
                    wide = 820 if "view" in scene else 1280
                    if folder:
                        for theme, width in (("dark", 390), ("light", 390), ("dark", wide), ("light", wide)):
                            photograph(page, folder / f"{scene}-{theme}-{width}.png", theme, width)
                    elif scene in IN_THE_DOCS:
                        photograph(page, PROJECT / "docs" / IN_THE_DOCS[scene], "light", wide)


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else None)
