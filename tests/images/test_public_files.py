"""Each public test file gives the result that its README states, through a real client."""

import pytest
from PIL import Image, ImageStat

from tests.images.pictures import difference, look
from tests.support.clients import call_text, connect
from tests.support.outside import shared_data

pytestmark = pytest.mark.outside


def mean(image):
    return ImageStat.Stat(image.convert("L")).mean[0]


async def test_photos_are_upright():
    folder = shared_data("images")
    async with connect("scoutkit-images", folder) as client:
        _, upright = await look(client, "orientation/Landscape_1.jpg")
        for tag in range(9):
            caption, image = await look(client, f"orientation/Landscape_{tag}.jpg")
            assert "Original: 1800x1200 JPEG" in caption and difference(image, upright) < 4
        _, upright = await look(client, "avif/kimono.avif")
        for path in folder.glob("avif/kimono*"):
            _, image = await look(client, path)
            assert image.size == (722, 1024) and difference(image, upright) < 6
        assert "of 5 frames" in (await look(client, "avif/star-8bpc.avifs"))[0]
        assert (await look(client, "avif/star-8bpc.avifs", frame=5))[1].size == (159, 159)
        caption, kitchen = await look(client, "heic/iphone_13_pro_max.HEIC")
        assert kitchen.size == (1176, 1568) and "Display P3" in caption
        facts = await call_text(client, "image_info", filePath="heic/iphone_13_pro_max.HEIC")
        assert "3024x4032" in facts and "2022-02-16 12:55:41" in facts
        for path in folder.glob("heic/*.heif"):
            caption, image = await look(client, path)
            assert f"Original: {path.stem.rpartition('_')[2]}" in caption and 10 < mean(image) < 245


async def test_png_and_bmp_suites():
    folder = shared_data("images")
    async with connect("scoutkit-images", folder) as client:
        seen = {path.stem: await look(client, path) for path in folder.glob("png/*.png")}
        assert abs(mean(seen["basn0g16"][1]) - 144) < 1.5
        assert all("transparent" in caption for name, (caption, _) in seen.items() if name.startswith("tb"))
        assert len({image.tobytes() for name, (_, image) in seen.items() if name.startswith("z")}) == 1
        for path in folder.glob("bmp/*.bmp"):
            twin = next(png for png in folder.glob("bmp/*.png") if path.stem.replace("32", "24").startswith(png.stem))
            with Image.open(twin) as expected:
                assert difference((await look(client, path))[1], expected) <= ("565" in path.stem)
