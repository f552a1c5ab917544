"""Searches inside pictures, and the index behind them."""

import asyncio
import os
import random
import subprocess
import threading
from dataclasses import replace
from types import SimpleNamespace

import pytest
from PIL import Image, ImageDraw, ImageFont
from PIL.ExifTags import IFD, Base

from scoutkit.config import Settings
from scoutkit.errors import ConfigError, InputError
from scoutkit.models.local.catalogue import IMAGE_TEXT
from scoutkit_images import ImageReader, Region, TextLine
from scoutkit_images.index import kinds, store, words
from tests.images.killed_index import index_until_killed
from tests.images.pictures import SAMPLES, scene, screenshot
from tests.images.test_ocr import font, needs_tesseract
from tests.support.clients import call_error, call_text, clean_environment, connect, installed
from tests.support.outside import missing, shared_data


def names(listing):
    return [image.name for image in listing.images]


def reader_of(root, **settings):
    return ImageReader(Settings(image_roots=(root,), scoutkit_home=root.parent / "home", **settings))


def page(seed):
    """One site's layout, with different words."""
    image, chance = Image.new("RGB", (640, 360), "white"), random.Random(seed)
    pen = ImageDraw.Draw(image)
    pen.rectangle((0, 0, 640, 40), "navy")
    for top in range(60, 340, 20):
        line = " ".join(chance.choices(["tide", "mooring", "at", "harbour", "a"], k=chance.randint(8, 12)))
        pen.text((20, top), line, "black", ImageFont.load_default(13))
    return image


@pytest.fixture
def reads(monkeypatch):
    """The files that are read for copies, in order. Reading waits while `gate` is clear."""

    class Reads(list):
        gate = threading.Event()

    seen, real = Reads(), kinds.COPIES
    seen.gate.set()

    def read(source, path):
        seen.gate.wait(5)
        seen.append(path.name)
        return real.read(source, path)

    monkeypatch.setattr(kinds, "COPIES", kinds.Kind("copies", read, real.save))
    return seen


async def test_copies_are_grouped_and_pages_of_one_site_are_not(root):
    photo = scene((600, 400))
    photo.save(root / "photo.png")
    photo.resize((300, 200)).transpose(Image.Transpose.ROTATE_90).save(root / "turned.jpg", quality=50)
    scene((600, 400), 1).save(root / "other.jpg")
    for seed in range(3):
        page(seed).save(root / f"page{seed}.png")
    page(1).resize((400, 225)).save(root / "page1.webp")
    (root / "link.png").symlink_to(root / "page0.png")
    (root / "broken.png").write_text("not a picture")
    async with connect("scoutkit-images", root) as client:
        reply = await call_text(client, "list_images", directoryPath=".", duplicates=True)
        groups = dict(line.split("\t") for line in reply.splitlines() if "\tgroup" in line)
        assert groups.keys() == {"photo.png", "turned.jpg", "page1.png", "page1.webp"}
        assert groups["photo.png"] == groups["turned.jpg"] != groups["page1.png"] == groups["page1.webp"]
        assert "broken.png: it is a text file" in reply
        found = await client.call_tool(
            "list_images", {"directoryPath": ".", "similarTo": "turned.jpg", "thumbnails": 1}
        )
        assert found.content[0].text.startswith("Image files found:\n1. photo.png\n\n") and found.content[1].data
        alone = await call_text(client, "list_images", directoryPath=".", similarTo="other.jpg")
        assert alone.startswith("No picture matches.")
        assert "outside" in await call_error(client, "list_images", directoryPath=".", similarTo=__file__)


@pytest.mark.parametrize("suffix", ["png", "jpg", "tiff"])
async def test_documents_that_differ_in_one_digit_are_no_copies_and_identical_files_are_named(root, suffix):
    for total in ("140.00", "148.00", "948.00"):
        receipt = page(0)
        ImageDraw.Draw(receipt).text((500, 340), total, "black", ImageFont.load_default(14))
        first, *more = [page(0), receipt] if suffix == "tiff" else [receipt]
        first.save(root / f"{total}.{suffix}", **({"save_all": True, "append_images": more} if more else {}))
    (root / f"again.{suffix}").write_bytes((root / f"948.00.{suffix}").read_bytes())
    for side in (300, 200):
        scene((300, 300)).resize((side, side)).save(root / f"photo{side}.png")
    async with connect("scoutkit-images", root) as client:
        reply = await call_text(client, "list_images", directoryPath=".", duplicates=True)
        alone = await call_text(client, "list_images", directoryPath=".", similarTo=f"140.00.{suffix}")
    groups = dict(line.split("\t") for line in reply.splitlines() if "\tgroup" in line)
    assert groups.keys() == {f"948.00.{suffix}", f"again.{suffix}", "photo300.png", "photo200.png"}
    assert f"Identical byte for byte: {groups[f'again.{suffix}']}." in reply
    assert f"keep the largest: {groups['photo200.png']}." in reply and alone.startswith("No picture matches.")


async def test_a_key_that_a_picture_shows_is_not_stored(root, monkeypatch):
    line = TextLine(text="the key sk-0123456789", region=Region(0, 0, 40, 12), confidence=1)
    monkeypatch.setattr("scoutkit_images.index.searching.quick_engines", lambda _: [])
    monkeypatch.setattr(kinds, "recognise", lambda *_: SimpleNamespace(lines=[line], unread=None))
    scene((60, 40)).save(root / "a.png")
    async with reader_of(root, exa_api_key="sk-0123456789") as reader:
        [found] = (await reader.list_folder(root, text="the key")).images
    assert found.line.text == "the key [hidden]"


async def test_a_damaged_index_is_built_again(root):
    for name in ("a.png", "b.png"):
        scene((60, 40)).save(root / name)
    for _ in range(2):
        async with reader_of(root) as reader:
            assert (await reader.list_folder(root, duplicates=True)).total == 2
        index = root.parent / "home" / "pictures" / "index-1.sqlite3"
        index.write_bytes(index.read_bytes()[:5000])


async def test_an_example_is_named_as_it_was_listed_and_its_group_stays_whole(root):
    (root / "trip" / "more").mkdir(parents=True)
    for name, seed in {"a": 0, "b": 0, "c": 1, "d": 1, "more/e": 0}.items():
        scene((90, 60), seed).save(root / "trip" / f"{name}.png")
    async with connect("scoutkit-images", root) as client:
        for example in ("a.png", "trip/a.png", str(root / "trip/a.png")):
            reply = await call_text(client, "list_images", directoryPath="trip", similarTo=example)
            assert reply.startswith("Image files found:\nb.png\n\n") and "Set `recursive`" in reply
        reply = await call_text(client, "list_images", directoryPath="trip", similarTo="a.png", duplicates=True)
        assert reply.startswith("Image files found:\nb.png\tgroup 1\na.png\tgroup 1\n\n")


async def test_a_call_answers_in_time_and_the_work_goes_on_newest_first(root, reads, monkeypatch):
    monkeypatch.setattr(os, "cpu_count", lambda: 1)  # Several threads would race.
    for age, name in enumerate(["b.png", "c.png", "a.png"]):
        scene((60, 40)).save(root / name)
        os.utime(root / name, (1e9 - age, 1e9 - age))
    reads.gate.clear()
    async with reader_of(root, scoutkit_wait_s=0) as reader:
        assert (await reader.list_folder(root, duplicates=True)).unread == 3
        reads.gate.set()
        async with asyncio.timeout(10):
            while len(reads) < 3:
                await asyncio.sleep(0.01)
    assert reads == ["b.png", "c.png", "a.png"]


async def test_the_text_of_a_long_screenshot_is_read_after_that_of_small_pictures(root, monkeypatch):
    monkeypatch.setattr(os, "cpu_count", lambda: 1)
    order, real = [], kinds.text
    monkeypatch.setattr(
        kinds, "text", lambda *given: replace(real(*given), read=lambda _, path: order.append(path.name) or [])
    )
    sizes = {"tall.png": (1280, 16_000), "new.png": (1280, 800), "photo.jpg": (4000, 3000), "old.png": (60, 40)}
    for age, (name, size) in enumerate(sizes.items()):
        Image.new("L", size).save(root / name)
        os.utime(root / name, (1e9 - age, 1e9 - age))
    async with reader_of(root) as reader:
        assert (await reader.list_folder(root, text="error")).unread == 0
    assert order == ["new.png", "photo.jpg", "old.png", "tall.png"]


async def test_only_changed_files_are_read_again_and_deleted_ones_never_show(root, reads):
    for name in ("a.png", "b.png", "c.png", "d.png"):
        scene((60, 40)).save(root / name)
    async with reader_of(root) as reader:
        assert (await reader.list_folder(root, duplicates=True)).total == 4
    reads.clear()
    scene((60, 40), 1).save(root / "a.png")
    (root / "b.png").unlink()
    async with reader_of(root) as reader:
        assert set(names(await reader.list_folder(root, duplicates=True))) == {"c.png", "d.png"}
        assert reads == ["a.png"]
        async with asyncio.timeout(10):
            with store.opened(root.parent / "home") as db:
                while "b.png" in store.facts_under(db, "copies", root):
                    await asyncio.sleep(0.01)
    assert len(list(root.iterdir())) == 3


@pytest.mark.skipif(os.name == "nt", reason="There is no SIGKILL.")
async def test_what_was_read_before_a_kill_is_kept(root, reads):
    for number in range(20):
        scene((90, 60), number // 2).save(root / f"{number}.png")
    # It reads all twenty for their dates, and dies on opening the twelfth for copies.
    opened, died = index_until_killed(root, clean_environment(root.parent / "home"), 32)
    assert died
    async with reader_of(root) as reader:
        resumed = await reader.list_folder(root, duplicates=True)
    assert set(reads) >= {path.name for path in root.iterdir()} - set(opened[20:])
    assert 9 <= len(reads) <= 12  # Each of up to four threads loses the picture in hand.
    async with ImageReader(Settings(image_roots=(root,), scoutkit_home=root.parent / "calm")) as reader:
        assert resumed == await reader.list_folder(root, duplicates=True) and resumed.total == 20


async def test_a_filtered_search_keeps_what_is_known_of_the_other_files(root, reads):
    (root / "sub").mkdir()
    for name in ("a.png", "b é.png", "sub/c.png", "sub/gone.png"):
        scene((60, 40)).save(root / name)
    async with reader_of(root) as reader:
        await reader.list_folder(root, recursive=True, duplicates=True)
        (root / "sub/gone.png").unlink()
        await reader.list_folder(root, pattern="a.png", duplicates=True)
        async with asyncio.timeout(10):
            with store.opened(root.parent / "home") as db:
                while "sub/gone.png" in store.facts_under(db, "copies", root):
                    await asyncio.sleep(0.01)
        assert (await reader.list_folder(root, recursive=True, duplicates=True)).total == 3
    assert len(reads) == 4


async def test_capture_dates_are_the_cameras_and_undated_files_are_counted(root, reader):
    for name, taken in {
        "spring.jpg": "2021:04:02 23:30:00",
        "autumn.jpg": "2021:10:05 08:00:00",
        "none.jpg": "",
    }.items():
        exif = Image.Exif()
        exif[IFD.Exif] = {Base.DateTimeOriginal: taken, Base.OffsetTimeOriginal: "-11:00"}
        scene((40, 40)).save(root / name, exif=exif)
    found = await reader.list_folder(root, taken_after="2 April 2021", taken_before="2021-04-03")
    assert names(found) == ["spring.jpg"] and "no capture date: 1" in found.notes[0]
    with pytest.raises(InputError, match="takenAfter"):
        await reader.list_folder(root, taken_after="whenever")


async def test_names_sort_as_people_expect_across_pages(root, reader):
    expected = ["apple.png", "Éclair.png", "img.png", "img1.png", "img2.png", "IMG10.png", "Zebra.png"]
    for name in expected:
        (root / name).touch()
    first = await reader.list_folder(root, limit=5)
    assert names(first) + names(await reader.list_folder(root, cursor=first.next_cursor)) == expected


@pytest.mark.parametrize(
    ("sought", "expected"),
    [
        ("connection refused", "C0nnection refused by the"),
        ("refused by the harbour server", "C0nnection refused by the harbor server"),
        ("5432 refused", "C0nnection refused by the"),
        ("码头", "北码头 的维修工程"),
        ("北码头的维休工程", "北码头 的维修工程"),
        ("ОШИБКА", "Ошибка: port 5432"),
        ("connection accepted", None),
        ("5433", None),
        ("bor", None),
        ('" OR x', None),
    ],
)
def test_words_are_found_in_spite_of_slips(tmp_path, sought, expected):
    texts = ["C0nnection refused by the", "Sidebar", "harbor server", "北码头 的维修工程", "Ошибка: port 5432"]
    places = [(200, 0), (0, 8), (200, 16), (200, 100), (200, 200)]
    lines = [TextLine(text=t, region=Region(*at, 150, 12), confidence=1) for t, at in zip(texts, places, strict=True)]
    with store.opened(tmp_path) as db:
        number, phrase = words.save(db, lines), words.Phrase(sought)
        assert (phrase.place(words.load(db, number)).text if phrase.rank(db, {number})[0] else None) == expected


async def test_a_missing_model_names_the_next_move(root):
    async with reader_of(root, scoutkit_models_dir=root) as reader:
        with pytest.raises(ConfigError, match=r"scoutkit models.*thumbnails"):
            await reader.list_folder(root, shows="a boat")


@pytest.mark.outside
async def test_the_command_fills_the_index_and_a_search_then_needs_no_time(root):
    needs_tesseract()
    for language in ("English", "Russian"):
        screenshot(SAMPLES[language][:1], font(language)).save(root / f"{language}.png")
    home, settings = root.parent / "home", {"SCOUTKIT_MODELS_DIR": root}
    command = [installed("scoutkit-images"), "--index", root]
    done = subprocess.run(command, env=clean_environment(home, settings), capture_output=True, text=True, check=True)
    assert "Their words: 100%" in done.stderr and "scoutkit models" in done.stdout
    async with connect("scoutkit-images", root, env={"SCOUTKIT_HOME": home, "SCOUTKIT_WAIT_S": 0}) as client:
        for language in ("English", "Russian"):
            phrase = " ".join(SAMPLES[language][0].split()[1:4])
            reply = await call_text(client, "list_images", directoryPath=".", text=phrase)
            assert reply.startswith(f"Image files found:\n{language}.png\tregion=") and "Not searched" not in reply


@pytest.mark.outside
async def test_a_description_finds_its_picture_or_says_that_nothing_fits(root, reader):
    if not IMAGE_TEXT.folder(Settings()):
        missing("SigLIP is not downloaded; run `scoutkit models`")
    (root / "falls.jpg").write_bytes(shared_data("images", "orientation", "Landscape_6.jpg").read_bytes())
    page(0).save(root / "page.png")
    while (found := await reader.list_folder(root, shows="a waterfall")).unread:
        pass
    assert names(found) == ["falls.jpg"]
    assert "Nothing fits" in (await reader.list_folder(root, shows="a giraffe")).notes[0]
