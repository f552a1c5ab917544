"""Right pixels, inside the limits."""

import asyncio
import os
import tempfile
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageDraw, ImageOps

from scoutkit.config import Settings
from scoutkit.errors import ConfigError, InputError
from scoutkit_images import ImageReader
from tests.images.pictures import acceptable, difference, encoded, noise, scene
from tests.support.outside import IN_CI

MODES = {
    "PNG": "1 L LA P RGB RGBA I;16",
    "JPEG": "L RGB CMYK",
    "GIF": "L P",
    "BMP": "1 L P RGB",
    "WEBP": "RGB RGBA",
    "TIFF": "1 L LA P RGB RGBA CMYK I;16 I;16B I F LAB",
}
KINDS = st.sampled_from([(kind, mode) for kind, modes in MODES.items() for mode in modes.split()])
SIZES = st.tuples(st.integers(1, 60) | st.integers(1, 5000), st.integers(1, 90))


def read_bytes(data, **options):
    async def read(folder):
        async with ImageReader(Settings(image_roots=(folder,))) as reader:
            return await reader.read("picture", **options)

    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "picture").write_bytes(data)
        picture = asyncio.run(read(Path(folder)))
    assert acceptable(picture.image.data, picture.image.mime_type).size == picture.image.size
    return picture


@settings(max_examples=300)
@given(KINDS, SIZES, st.booleans(), st.integers(1, 3000))
def test_nothing_is_ever_sent_outside_the_limits(kind, size, tall, max_size):
    size = size[::-1] if tall else size
    picture = read_bytes(encoded(noise(size, kind[1]), kind[0]), max_size=max_size)
    assert picture.size == size


@pytest.mark.filterwarnings("ignore::UserWarning")
@settings(max_examples=200 if IN_CI else 40)
@given(KINDS, st.integers(0, 200), st.binary(min_size=1, max_size=3))
def test_a_corrupted_file_is_refused_or_sent_clean(kind, at, junk):
    data = encoded(noise((40, 40), kind[1]), kind[0])
    with suppress(InputError):
        read_bytes(data[:at] + junk + data[at + len(junk) :])


@pytest.mark.parametrize("kind", ["jpg", "png", "webp", "tif", "avif"])
async def test_every_orientation_whole_and_by_region(root, see, kind):
    for tag in range(1, 9):
        exif, path = Image.Exif(), root / f"{tag}.{kind}"
        exif[0x0112] = tag
        for stored in [scene((180, 120))] + [scene((180, 120)).convert("RGBA").convert("LA")] * (kind == "tif"):
            stored.save(path, exif=exif.tobytes())
            stored.info["exif"] = exif.tobytes()
            upright = ImageOps.exif_transpose(stored)
            assert difference(await see(path), upright) < 4
            assert difference(await see(path, region="10,20,70,50"), upright.crop((10, 20, 80, 70))) < 4


@pytest.mark.parametrize("kind", ["png", "gif", "webp", "ico"])
@pytest.mark.parametrize("ink", ["black", "white"])
async def test_art_on_a_clear_ground_stays_visible(root, see, kind, ink):
    art = Image.new("RGBA", (128, 128))
    ImageDraw.Draw(art).rectangle((32, 32, 96, 96), ink)
    art.save(root / f"art.{kind}")
    low, high = (await see(f"art.{kind}", max_size=64)).convert("L").getextrema()
    assert high - low > 180


@pytest.mark.parametrize("clear_at", [None, 0, 100])
async def test_colour_under_clear_pixels_never_bleeds_out(root, see, clear_at):
    image = Image.new("RGBA", (300, 300), "black")
    if clear_at is not None:
        image.paste((255, 0, 0, 0), (clear_at, clear_at, clear_at + 99, clear_at + 99))
    image.save(root / "a.png")
    small = await see("a.png", max_size=70)
    assert difference(small, small.convert("L")) < 0.05


async def test_black_art_with_a_white_part_is_not_put_on_a_dark_ground(root, see):
    art = Image.new("RGBA", (100, 100))
    art.paste("black", (10, 10, 60, 90))
    art.paste("white", (70, 10, 90, 30))
    art.save(root / "art.png")
    assert 100 < (await see("art.png")).convert("L").getpixel((2, 2)) < 160


async def test_cmyk_mpo_and_deep_grey(root, see):
    picture = scene((90, 60))
    picture.convert("CMYK").save(root / "print.jpg", quality=95)
    picture.save(root / "stereo.jpg", "MPO", save_all=True, append_images=[noise((90, 60))], quality=95)
    assert difference(await see("print.jpg"), picture) < 5 and difference(await see("stereo.jpg"), picture) < 5
    ramp = Image.linear_gradient("L")
    for gain in (16, 257):
        ramp.convert("I").point(lambda value, gain=gain: value * gain).convert("I;16").save(root / "deep.tif")
        assert difference(await see("deep.tif"), ramp) < 1


@pytest.mark.parametrize(
    "region",
    ["[20, 10, 100, 50]", "20 10 100 50", "w=100, h=50, x=20, y=10", "100x50+20+10", "10%,10%,50%,50%", ".1,.1,.5,.5"],
)
async def test_region_spellings(root, reader, region):
    scene((200, 100)).save(root / "a.png")
    assert (await reader.read("a.png", region=region)).region == (20, 10, 100, 50)


@pytest.mark.parametrize("options", [{"region": "1,2,3"}, {"region": "900,0,5,5"}, {"tile": 2}, {"frame": 2}])
async def test_a_bad_argument_is_named(root, reader, options):
    scene((200, 100)).save(root / "a.png")
    with pytest.raises(InputError, match=next(iter(options))):
        await reader.read("a.png", **options)


async def test_tiles_cover_a_tall_page_at_full_detail(root, reader, see):
    page = scene((300, 5000))
    page.save(root / "page.png", compress_level=1)
    reached = 1
    for number, tile in enumerate((await reader.read("page.png")).tiles, 1):
        assert tile.y < reached and difference(await see("page.png", tile=number), page.crop(tile.box)) < 2
        reached = tile.box[3]
    assert reached == 5000


@pytest.mark.parametrize(("kind", "default"), [("gif", 12), ("png", 12), ("webp", 12), ("tif", 1)])
async def test_frames_and_pages(root, reader, see, kind, default):
    first, *rest = (Image.new("RGB", (60, 40), (number * 12, 0, 0)) for number in range(20))
    first.save(root / f"a.{kind}", save_all=True, append_images=rest)
    overview = await reader.read(f"a.{kind}")
    assert (overview.frame_count, len(overview.frames_shown)) == (20, default)
    assert difference(await see(f"a.{kind}", frame=11), rest[9]) < 2


async def test_a_repeat_is_remembered_until_the_file_changes(root, reader, see):
    for colour in ("red", "blue"):
        Image.new("RGB", (40, 40), colour).save(root / "a.bmp")
        os.utime(root / "a.bmp", (1e9, 1e9))
        assert await reader.read("a.bmp") is await reader.read("a.bmp")
        assert difference(await see("a.bmp"), Image.new("RGB", (40, 40), colour)) == 0
        await asyncio.sleep(0.02)


async def test_a_200_megapixel_photo_is_read(root, see):
    Image.new("L", (16320, 12240), 90).save(root / "huge.jpg")
    assert (await see("huge.jpg")).size == (1568, 1176)


async def test_more_formats_can_be_switched_on(root, reader):
    scene((50, 50)).save(root / "a.tga")
    with pytest.raises(InputError, match="IMAGE_EXTENSIONS"):
        await reader.read("a.tga")
    async with ImageReader(Settings(image_roots=(root,), image_extensions=".TGA")) as wider:
        assert (await wider.read((await wider.list_folder(root)).images[0].path)).format == "TGA"
    with pytest.raises(ConfigError, match="eps"):
        ImageReader(Settings(image_extensions="eps"))


@pytest.mark.parametrize("name", ["scan.tif", "scan.png"])
async def test_twelve_bit_grey_stays_visible_when_shrunk(root, see, name):
    picture = Image.new("I", (600, 400))
    picture.paste(4095, (101, 101, 500, 300))
    picture.convert("I;16").save(root / name)
    assert (await see(name, max_size=250)).convert("L").getpixel((125, 83)) > 200
