"""Wall times of whole calls through the official client. No file is read twice unless a column says so."""

import asyncio
import os
import shutil
import time
from statistics import median

import psutil
from PIL import ImageFont

from benchmarks.images.inputs import camera_exif, photo
from benchmarks.images.peers import SHARP, plain_pillow, sharp
from benchmarks.tables import print_table
from tests.images.pictures import page_of_text
from tests.support.clients import spawn

ROUNDS = 15


async def timed(client, tool, **arguments):
    start = time.perf_counter()
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result.content[0].text
    return time.perf_counter() - start


def copies(path, count):
    folder = path.parent / f"copies of {path.stem}"
    folder.mkdir()
    made = [shutil.copy(path, folder / f"{number}{path.suffix}") for number in range(count)]
    time.sleep(0.05)  # The server does not remember a file that was written this instant.
    return made


def medians(rounds):
    """In ms. The first round loads code, so it is left out."""
    return [median(column) * 1000 for column in zip(*rounds[1:], strict=True)]


async def reads(folder):
    photo((4032, 3024), 16).save(folder / "12 MP JPEG.jpg", quality=90)
    photo((6000, 4000), 22).save(folder / "24 MP JPEG.jpg", quality=94)
    page_of_text((3840, 2160), ImageFont.load_default(26), 56)[0].save(folder / "4K screenshot.png")
    photo((3000, 2250), 10).save(folder / "photo PNG.png", compress_level=3)
    rows = []
    async with spawn("scoutkit-images", folder) as client:
        with sharp() as sharp_seconds:
            for path in sorted(folder.iterdir()):
                rounds = []
                for copy in copies(path, ROUNDS + 1):
                    calls = [await timed(client, "read_image", filePath=str(copy)) for _ in range(2)]
                    rounds.append((*calls, sharp_seconds(copy), plain_pillow(copy)))
                ours, again, theirs, pillow = medians(rounds)
                times = (f"{each:.0f}" for each in (ours, theirs, pillow, again))
                ratios = (f"{each:.2f}" for each in (ours / theirs, ours / pillow, again / ours))
                rows.append([f"{path.stem}, {path.stat().st_size / 1e6:.1f} MB", *times, *ratios])
    header = ["input", "read_image", f"sharp {SHARP}", "Pillow", "repeat", "to sharp", "to Pillow", "repeat to first"]
    print_table("Reading (ms)", header, rows)


async def listing(folder):
    def scandir_with_stat():
        start = time.perf_counter()
        with os.scandir(folder) as entries:
            sorted((entry.name, entry.stat().st_size) for entry in entries)
        return time.perf_counter() - start

    rows, made = [], 0
    async with spawn("scoutkit-images", folder) as client:
        for count in (10_000, 30_000, 100_000):
            for number in range(made, count):
                (folder / f"IMG_{number:06}.jpg").touch()
            made = count
            ours, theirs = medians(
                [(await timed(client, "list_images", directoryPath="."), scandir_with_stat()) for _ in range(ROUNDS)]
            )
            rows.append([count, f"{ours:.0f}", f"{theirs:.0f}", f"{ours / theirs:.2f}", f"{ours / count * 1000:.2f}"])
    print_table("First page (ms)", ["files", "list_images", "scandir with stat", "ratio", "µs a file"], rows)


async def sheets(folder):
    image, rows = photo((4032, 3024), 16), []
    kinds = {"with a camera's preview": {"exif": camera_exif(image)}, "without one": {}}
    async with spawn("scoutkit-images", folder) as client:
        for kind, options in kinds.items():
            image.save(folder / f"{kind}.jpg", quality=90, **options)
            files, rounds = copies(folder / f"{kind}.jpg", 30), []
            for start in range(0, 30, 5):
                sheet = await timed(client, "list_images", directoryPath=str(files[0].parent), thumbnails=True)
                whole = [await timed(client, "read_image", filePath=str(file)) for file in files[start : start + 5]]
                rounds.append((sheet, median(whole)))
            sheet, read = medians(rounds)
            rows.append([kind, f"{sheet:.0f}", f"{read:.0f}", f"{sheet / read:.1f}"])
    print_table("Contact sheet of 30 photos (ms)", ["12 MP JPEGs", "sheet", "one read", "sheet in reads"], rows)


async def memory(folder):
    image, rows = photo((6000, 4000), 22), []
    for kind in ("baseline", "progressive"):
        image.save(folder / f"{kind}.jpg", quality=92, progressive=kind == "progressive")
        files = copies(folder / f"{kind}.jpg", 20)
        async with spawn("scoutkit-images", folder) as client:
            await timed(client, "list_images", directoryPath=".")
            (server,) = psutil.Process().children()
            work = asyncio.gather(*(timed(client, "read_image", filePath=str(file)) for file in files))
            listed = asyncio.create_task(timed(client, "list_images", directoryPath="."))
            peak = 0
            while not work.done():
                peak = max(peak, server.memory_info().rss)
                await asyncio.sleep(0.005)
            rows.append([kind, f"{peak / 1e6:.0f}", f"{max(await work) * 1000:.0f}", f"{await listed * 1000:.0f}"])
    print_table("Twenty concurrent reads", ["24 MP JPEG", "peak MB", "all reads, ms", "listing meanwhile, ms"], rows)
