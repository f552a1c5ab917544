"""`compare_images` on full-page screenshots of the manuals. The first four are for tuning."""

import re

from PIL import Image

from benchmarks.images.finding import HALVES, described
from benchmarks.images.screenshots import browser_page, pages_of
from benchmarks.tables import print_table
from tests.support.clients import call_text, spawn

_CHANGE_A_WORD = """([pattern, word]) => {
  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT), nodes = [];
  const found = new RegExp(pattern);
  while (walker.nextNode()) {
    const parent = walker.currentNode.parentElement;
    if (parent.tagName == "P" && parent.checkVisibility() && parent.getBoundingClientRect().bottom < 5000
        && found.test(walker.currentNode.data)) nodes.push(walker.currentNode);
  }
  const node = nodes[nodes.length >> 1], old = node.data.match(found)[0];
  node.data = node.data.replace(found, word);
  return old;
}"""


async def shoot(page, path):
    height = min(6000, await page.evaluate("document.documentElement.scrollHeight"))
    await page.screenshot(path=path, full_page=True, clip={"x": 0, "y": 0, "width": 1280, "height": height})
    return Image.open(path).convert("RGB")


async def changes(folder):
    tallies = {}
    async with browser_page() as page, spawn("scoutkit-images", folder) as client:

        async def judge(half, case, first, second, words=None):
            reply = await call_text(client, "compare_images", filePath=first, otherPath=second)
            listed = re.findall(r"^\d+\. .*", reply, re.M)
            right = any(all(word in line for word in words) for line in listed) if words else not listed
            tallies.setdefault(case, {}).setdefault(half, []).append(right)
            if half == HALVES[0] and (not right or len(listed) > 1):
                print(f"\n{case}, {words}:\n{reply}", flush=True)

        for number, manual in enumerate(("py", "pg", "sympy", "debref") * 2):
            half = HALVES[number >= 4]
            await page.goto(pages_of(manual)[number // 4].as_uri())
            before = await shoot(page, folder / "before.png")
            pattern, new = (
                ("[\u4e00-\u9fff]{2}(?=。)", "港湾") if manual == "debref" else ("(?<= )[a-z]{5,}(?= )", "harbour")
            )
            old = await page.evaluate(_CHANGE_A_WORD, [pattern, new])
            after = await shoot(page, folder / "after.png")
            after.crop((0, 137, 1280, after.height)).save(folder / "scrolled.jpg", quality=75)
            before.save(folder / "same.jpg", quality=60)
            before.resize((960, before.height * 3 // 4), Image.Resampling.BICUBIC).save(
                folder / "smaller.jpg", quality=80
            )
            await judge(half, "one word changed: named", "before.png", "after.png", (old, new))
            await judge(half, "the same, scrolled and as JPEG", "before.png", "scrolled.jpg", (old, new))
            await judge(half, "PNG and JPEG: no change", "before.png", "same.jpg")
            await judge(half, "PNG and a smaller JPEG: no change", "before.png", "smaller.jpg")
        for number, (path, _) in enumerate(described()[:12]):
            photo = Image.open(path).convert("RGB")
            photo.save(folder / "photo.jpg", quality=90)
            photo.save(folder / "photo.webp", quality=60, method=0)
            await judge(HALVES[number >= 4], "a photo as JPEG and WebP: no change", "photo.jpg", "photo.webp")
    rows = [[case, *(f"{sum(each)} of {len(each)}" for each in halves.values())] for case, halves in tallies.items()]
    print_table("compare_images", ["case", *HALVES], rows)
