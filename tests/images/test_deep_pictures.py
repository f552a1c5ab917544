"""HDR, measurements and RAW files, each written here."""

import math
import struct

import pytest
from PIL import Image, PngImagePlugin

from tests.images.pictures import encoded


def tiff(*directories):
    """Each directory is its tags and its one strip. The later ones are the first's subdirectories."""
    data, offsets = bytearray(b"II*\0\0\0\0\0"), []
    for number, (tags, strip) in reversed(list(enumerate(directories))):
        tags = tags | {273: len(data), 279: len(strip)} | ({330: offsets} if offsets and not number else {})
        data += strip + b"\0" * (len(strip) % 2)
        entries = b""
        for tag, value in sorted(tags.items()):
            listed = value if isinstance(value, list | bytes) else [value]
            kind, code = (2, "B") if isinstance(value, bytes) else (4, "I") if tag in (273, 279, 330) else (3, "H")
            packed = struct.pack(f"<{len(listed)}{code}", *listed)
            if len(packed) > 4:
                data, packed = data + packed, struct.pack("<I", len(data))
            entries += struct.pack("<HHI4s", tag, kind, len(listed), packed)
        offsets = [*offsets, len(data)]
        data += struct.pack("<H", len(tags)) + entries + bytes(4)
    data[4:8] = struct.pack("<I", offsets[-1])
    return bytes(data)


def samples(code, columns, **more):
    """A picture of 400x40 in four stripes."""
    bands = len(columns[0])
    row = b"".join(struct.pack(f"<{bands}{code}", *column) * 100 for column in columns)
    tags = {256: 400, 257: 40, 258: [8 * struct.calcsize(code)] * bands, 262: 2 if more.get("rgb") else 1, 277: bands}
    tags[339] = [{"H": 1, "h": 2, "f": 3}[code]] * bands
    return tiff((tags | more.get("tags", {}), row * 40))


def stripes(image):
    return [image.getpixel((image.width * at // 8, 5)) for at in (1, 3, 5, 7)]


@pytest.mark.parametrize("side", [400, 130])
@pytest.mark.parametrize(
    ("code", "gap", "tags"),
    [("h", -9999, {42113: b"-9999\0"}), ("H", 65535, {42113: b"65535\0"}), ("f", math.nan, {}), ("f", -3.4e38, {})],
)
async def test_gaps_in_the_data_are_left_out_of_the_range(root, see, code, gap, tags, side):
    (root / "a.tif").write_bytes(samples(code, [(gap,), (200,), (300,), (400,)], tags=tags))
    assert stripes((await see("a.tif", max_size=side)).convert("L")) == pytest.approx([0, 0, 128, 255], abs=3)


@pytest.mark.parametrize(
    ("code", "top", "extra", "options"),
    [("H", 4095, (), {"rgb": True}), ("f", 1, (), {"rgb": True}), ("H", 3000, (7, 7), {"tags": {338: [0] * 4}})],
)
async def test_deep_colour_and_bands_keep_their_colours(root, see, code, top, extra, options):
    colours = [(1, 0, 0), (0, 1, 0), (0, 0, 1), (1, 1, 1)]
    (root / "a.tif").write_bytes(samples(code, [(*(top * x for x in each), *extra) for each in colours], **options))
    assert stripes(await see("a.tif")) == [tuple(255 * x for x in each) for each in colours]


async def test_a_raw_file_is_shown_upright_by_its_largest_preview(root, reader, see):
    preview = Image.new("RGB", (600, 400), "blue")
    preview.paste("red", (0, 0, 300, 400))
    thumbnail = ({254: 1, 256: 6, 257: 4, 258: [8] * 3, 262: 2, 274: 6, 277: 3}, bytes(72))
    large = ({254: 1, 256: 600, 257: 400, 259: 7, 262: 6}, encoded(preview, "JPEG"))
    (root / "a.nef").write_bytes(tiff(thumbnail, large, ({256: 606, 257: 404, 258: 16, 262: 32803}, bytes(8))))
    picture = await reader.read("a.nef")
    assert (picture.format, picture.size) == ("camera RAW", (404, 606)) and "400x600 preview" in picture.changes[0]
    assert (await see("a.nef", region="0,0,400,200")).getpixel((200, 100)) == pytest.approx((255, 0, 0), abs=5)
    assert (await reader.list_folder(root, thumbnails=True)).images[0].size == (await reader.info("a.nef")).size


@pytest.mark.parametrize(("transfer", "paper_white", "name"), [(16, 148, "PQ"), (18, 191, "HLG")])
async def test_hdr_white_is_near_white(root, reader, see, transfer, paper_white, name):
    chunks = PngImagePlugin.PngInfo()
    chunks.add(b"cICP", bytes([9, transfer, 0, 1]))
    Image.new("RGB", (40, 40), (paper_white,) * 3).save(root / "a.png", pnginfo=chunks)
    assert (await see("a.png")).getpixel((9, 9)) == pytest.approx((231,) * 3, abs=4)
    assert name in (await reader.read("a.png")).changes[0]
