"""Chromium's screenshots of the four Debian manuals, with the text that each shows. They are made once and kept."""

import json
import random
import shutil
from contextlib import asynccontextmanager

from playwright.async_api import async_playwright

from tests.support.manuals import MANUALS
from tests.support.outside import PROJECT

KEPT = PROJECT / ".scratch" / "pictures"
EACH_MANUAL = 75

_VISIBLE_TEXT = """() => {
  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT), range = new Range(), seen = [];
  while (walker.nextNode()) {
    range.selectNode(walker.currentNode);
    const box = range.getBoundingClientRect(), parent = walker.currentNode.parentElement;
    if (box.width && box.top >= 0 && box.bottom <= innerHeight && box.left >= 0 && box.right <= innerWidth
        && parent.checkVisibility({visibilityProperty: true, opacityProperty: true})
        && parent.contains(document.elementFromPoint(box.right - 2, box.top + 6)))
      seen.push(walker.currentNode.data.split(/\\s+/).join(" ").trim());
  }
  return seen.filter(Boolean);
}"""


@asynccontextmanager
async def browser_page():
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=shutil.which("chromium"))
        context = await browser.new_context(viewport={"width": 1280, "height": 720}, offline=True)
        yield await context.new_page()


def pages_of(manual):
    """Pages with enough to read, in a seeded order."""
    files = sorted(MANUALS[manual][1].rglob("ch*.zh-cn.html" if manual == "debref" else "*.html"))
    files = [file for file in files if "index" not in file.name and "_modules" not in file.parts]
    files = [file for file in files if manual == "debref" or 25_000 < file.stat().st_size < 150_000]
    return random.Random(1).sample(files, len(files))


async def screenshots():
    """The folder, and each file's pieces of visible text."""
    folder, truth = KEPT / "screenshots", KEPT / "screenshots.json"
    if not truth.exists():
        folder.mkdir(parents=True, exist_ok=True)
        texts = {}
        async with browser_page() as page:
            for manual in MANUALS:
                pages = pages_of(manual)[: 25 if manual != "debref" else None]
                per_page = -(-EACH_MANUAL // len(pages))
                for number in range(EACH_MANUAL):
                    if not number % per_page:
                        await page.goto(pages[number // per_page].as_uri())
                    share = (number % per_page) / per_page
                    await page.evaluate(f"scrollTo({{top: document.body.scrollHeight * {share}, behavior: 'instant'}})")
                    await page.screenshot(path=folder / (name := f"{manual}-{number}.png"))
                    texts[name] = await page.evaluate(_VISIBLE_TEXT)
        truth.write_text(json.dumps(texts))
    return folder, json.loads(truth.read_text())
