import os
import sys
from datetime import datetime

import pytest
from PIL import Image

from scoutkit.errors import InputError
from scoutkit_images.listing.parse_filters import parse_bytes, parse_moment
from tests.images.pictures import acceptable, difference, scene


def put(path, size=1, day=1):
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(b"x" * size)
    os.utime(path, (datetime(2025, 3, day, 12).timestamp(),) * 2)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"pattern": "CAT"}, "cat.png"),
        ({"pattern": "*.{gif,jpeg}", "recursive": True}, "dog.jpeg sub/eel.gif"),
        ({"pattern": "sub/*", "recursive": True}, "sub/eel.gif"),
        ({"formats": ".JPG"}, "dog.jpeg"),
        ({"min_bytes": "1.5 kB"}, "dog.jpeg"),
        ({"max_bytes": 1000}, "cat.png"),
        ({"after": "5 March 2025"}, "dog.jpeg"),
        ({"before": "2025/03/05"}, "cat.png"),
        ({"sort": "newest", "recursive": True}, "sub/eel.gif dog.jpeg cat.png"),
        ({"sort": "size asc", "recursive": True}, "sub/eel.gif cat.png dog.jpeg"),
    ],
)
async def test_filters_and_orders(root, reader, options, expected):
    put(root / "cat.png", 500, 1)
    put(root / "dog.jpeg", 2000, 5)
    put(root / "sub/eel.gif", 10, 9)
    assert [image.name for image in (await reader.list_folder(root, **options)).images] == expected.split()


@pytest.mark.parametrize("sort", ["name", "-name", "date", "size asc"])
async def test_pages_neither_skip_nor_repeat_while_files_are_added(root, reader, sort):
    originals = [f"m{number}.png" for number in range(20)]
    for number, name in enumerate(originals):
        put(root / name, number % 3, 1 + number % 4)
    seen, cursor = [], ""
    while cursor or not seen:
        page = await reader.list_folder(root, sort=sort, limit=6, cursor=cursor)
        seen, cursor = seen + [image.name for image in page.images], page.next_cursor
        put(root / f"a{len(seen)}.png")
        put(root / f"z{len(seen)}.png")
    assert len(seen) == len(set(seen)) and set(originals) <= set(seen)


@pytest.mark.parametrize(
    "text",
    [
        "2025-03-14",
        "14.03.2025",
        "3/14/2025",
        "Mar 14th, 2025",
        "2025年3月14日",
        "20250314",
        "yesterday",
        "24h",
        "Friday",
    ],
)
def test_date_spellings(text):
    assert parse_moment("after", text, datetime(2025, 3, 15)) == datetime(2025, 3, 14).timestamp()


@pytest.mark.parametrize("text", ["2048", "2,048 bytes", "2 KiB", "2.048k"])
def test_size_spellings(text):
    assert parse_bytes("minBytes", text) == 2048


@pytest.mark.parametrize(
    "options", [{"after": "01/02/2025"}, {"before": "soon"}, {"sort": "hue"}, {"cursor": "x"}, {"formats": "doc"}]
)
async def test_a_bad_argument_is_named(root, reader, options):
    with pytest.raises(InputError, match=next(iter(options))):
        await reader.list_folder(root, **options)


@pytest.mark.parametrize("progressive", [False, True])
async def test_a_sheet_shows_the_picture_and_notes_what_it_cannot(root, reader, progressive):
    scene((4200, 2100)).save(root / "a.jpg", progressive=progressive)
    put(root / "b.png", 0)
    page = await reader.list_folder(root, thumbnails=True)
    assert page.images[0].size == (4200, 2100) and "empty" in page.images[1].problem
    sheet = acceptable(page.sheet.data, page.sheet.mime_type)
    assert difference(sheet.crop((6, 32, 518, 288)), scene((512, 256))) < 4


@pytest.mark.skipif(sys.platform != "linux", reason="needs links, and names that are not UTF-8")
async def test_odd_names_can_be_read_back_and_links_out_are_left_out(root, reader):
    for name in (os.fsdecode(b"caf\xe9.png"), "two\nlines.png", "../secret.png"):
        Image.new("L", (40, 40)).save(root / name)
    (root / "leak.png").symlink_to(root.parent / "secret.png")
    (root / "out").symlink_to(root.parent)
    names = [image.name for image in (await reader.list_folder(root, recursive=True)).images]
    assert names == ["caf\\xe9.png", "two\\x0alines.png"]
    assert [(await reader.read(name)).size for name in names] == [(40, 40)] * 2
