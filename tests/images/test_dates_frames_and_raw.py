"""Capture dates, the frames that a viewer notices, each place of a word, and cameras' own layouts."""

import os
import struct

import pytest
from PIL import Image, ImageDraw, ImageFont
from PIL.ExifTags import IFD, Base

from tests.images.pictures import encoded, look, noise, scene
from tests.images.test_ocr import needs_tesseract
from tests.support.clients import call_error, call_text, connect

FONT = ImageFont.load_default(22)


@pytest.fixture
def server(root):
    return connect("scoutkit-images", env={"IMAGE_ROOTS": root, "SCOUTKIT_HOME": root.parent / "home"})


def exif_of(taken, **tags):
    exif = Image.Exif()
    exif.update({Base[name]: value for name, value in tags.items()})
    exif.get_ifd(IFD.Exif)[Base.DateTimeOriginal] = taken
    return exif


def listed(reply):
    return [line.partition("\t")[0] for line in reply.partition("\n\n")[0].splitlines()[1:]]


async def test_photos_sort_by_the_date_in_exif_or_xmp(root, server):
    picture = scene((64, 48))
    picture.save(root / "new.jpg", exif=exif_of("2024:05:01 10:00:00"))
    picture.save(root / "scan.jpg", xmp=b'<rdf:Description photoshop:DateCreated="1991-06-15T14:05:00+02:00"/>')
    picture.save(root / "edit.webp", xmp=b"<exif:DateTimeOriginal>2003-01-02T03:04</exif:DateTimeOriginal>")
    picture.save(root / "a.png")
    os.utime(root / "new.jpg", (0, 0))
    async with server as client:
        newest = await call_text(client, "list_images", directoryPath=str(root), sort="taken")
        oldest = await call_text(client, "list_images", directoryPath=str(root), sort="date taken, oldest first")
        details = await call_text(client, "list_images", directoryPath=str(root), details=True)
        assert listed(await call_text(client, "list_images", directoryPath=str(root), takenBefore="2000-01-01")) == [
            "scan.jpg"
        ]
        assert "1991-06-15" in await call_text(client, "image_info", filePath="scan.jpg")
    assert listed(newest) == ["new.jpg", "edit.webp", "scan.jpg", "a.png"] and "no capture date: 1" in newest
    assert listed(oldest) == ["scan.jpg", "edit.webp", "new.jpg", "a.png"]
    assert "taken 1991-06-15 14:05" in details and details.count("taken") == 3


def recording(path):
    """Sixty frames, of which two show an error for three of the nine seconds."""
    frames = [Image.new("RGB", (420, 120), "white") for _ in range(60)]
    for number, frame in enumerate(frames, 1):
        pen = ImageDraw.Draw(frame)
        pen.rectangle((0, 110, number * 7, 120), "navy")
        pen.text((10, 40), "Error: the disk is full" if number in (26, 27) else "Copying", "black", FONT)
    durations = [1500 if number in (26, 27) else 100 for number in range(1, 61)]
    frames[0].save(path, save_all=True, append_images=frames[1:], duration=durations, lossless=True)


@pytest.mark.parametrize("name", ["run.gif", "run.webp", "run.png"])
async def test_an_overview_holds_the_frames_that_stay_long(root, reader, name):
    recording(root / name)
    picture = await reader.read(name)
    assert {1, 26, 27, 60} < set(picture.frames_shown) and len(picture.frames_shown) == 12
    assert picture.lasting_frames == {26: 1.5, 27: 1.5} and 26 in picture.sudden_frames


@pytest.mark.outside
async def test_the_words_of_a_later_frame_are_found_and_read(root, server):
    needs_tesseract()
    recording(root / "run.gif")
    async with server as client:
        found = await call_text(client, "list_images", directoryPath=str(root), text="disk is full")
        absent = await call_text(client, "list_images", directoryPath=str(root), text="zeppelin")
        read = await call_text(client, "read_image_text", filePath="run.gif", frame=26, language="English")
        assert "60 frames" in await call_error(client, "read_image_text", filePath="run.gif", frame=61)
        assert "stay long: 26 (1.5 s), 27 (1.5 s)" in str(await look(client, "run.gif"))
    assert "\tframe=26\t" in found and "at most 8 frames" in absent and "disk is full" in read


@pytest.mark.outside
async def test_each_place_in_a_tall_screenshot_comes_from_the_index(root, server):
    needs_tesseract()
    page = Image.new("RGB", (400, 2400), "white")
    for number in range(6):
        ImageDraw.Draw(page).text((10, 50 + 400 * number), ["The harbour is open", "Tickets sold"][number % 2], 0, FONT)
    page.save(root / "tall.png")
    async with server as client:
        anew = await call_text(client, "read_image_text", filePath="tall.png", query="harbour", language="English")
        found = await call_text(client, "list_images", directoryPath=str(root), text="harbour")
        stored = await call_text(client, "read_image_text", filePath="tall.png", query="harbour")
        assert "No line matches" in await call_text(client, "read_image_text", filePath="tall.png", query="zeppelin")
    assert "one of 3 places" in found and "by the index" in stored and "index" not in anew
    assert [(each.count("harbour is open"), "Tickets" in each) for each in (anew, stored)] == [(3, False)] * 2


async def test_a_box_and_the_button_below_it_are_two_changes_and_each_is_described(root, reader):
    for name, is_ticked, colour in (("a.png", True, "#1a73e8"), ("b.png", False, "#188038")):
        page = Image.new("RGB", (400, 200), "white")
        pen = ImageDraw.Draw(page)
        pen.rectangle((20, 40, 36, 56), "#1a73e8" if is_ticked else "white", "grey")
        pen.line((23, 48, 27, 52, 33, 43), "white", 2)
        pen.rounded_rectangle((20, 66, 140, 100), 4, colour)
        page.save(root / name)
    assert [each.look for each in (await reader.compare("a.png", "b.png")).changes] == [
        "a mark in a box is gone",
        "blue became green",
    ]


def box(kind, content):
    return struct.pack(">I", 8 + len(content)) + kind + content


@pytest.mark.parametrize("suffix", ["cr3", "raf", "orf", "rw2"])
async def test_a_raw_file_of_a_makers_own_layout_shows_its_largest_preview_upright(root, reader, suffix):
    exif = exif_of("2022:03:04 05:06:07", Orientation=6, Make="Maker", Model="Maker One")
    exif.endian = "<"
    tiff, dates = exif.tobytes()[6:], Image.Exif()
    dates[Base.DateTimeOriginal] = "2022:03:04 05:06:07"
    head = {
        "cr3": box(b"ftyp", b"crx \0\0\0\1crx isom") + box(b"CMT1", tiff) + box(b"CMT2", dates.tobytes()[6:]),
        "raf": b"FUJIFILMCCD-RAW 0201".ljust(148, b"\0"),
        "orf": b"IIRO" + tiff[4:],
        "rw2": b"IIU\0" + tiff[4:],
    }[suffix]
    preview = encoded(scene((600, 400)), "JPEG", **({"exif": exif} if suffix == "raf" else {}))
    sensor = b"\xff\xd8\xff\xe0" + noise((200, 200)).tobytes()
    (root / f"shot.{suffix}").write_bytes(head + encoded(scene((60, 40)), "JPEG") + preview + sensor)
    picture, info = await reader.read(f"shot.{suffix}"), await reader.info(f"shot.{suffix}")
    assert picture.image.size == (400, 600) and "preview" in picture.changes[0]
    assert (info.camera, info.taken.year, (await reader.list_folder(root)).total) == ("Maker One", 2022, 1)
