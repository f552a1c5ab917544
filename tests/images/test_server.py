"""The tools as a client sees them."""

import json
import os
import re
import subprocess
import sys

from PIL import Image
from PIL.ExifTags import GPS, IFD

from tests.images.pictures import encoded, look, noise, png_declaring, scene
from tests.support.clients import call_error, call_text, connect


async def test_plain_listing_matches_the_original_and_richer_ones_add_to_it(root):
    (root / "sub").mkdir()
    for name in ("b.PNG", ".hidden.png", "A.jpg"):
        scene((60, 40)).save(root / name)
    (root / "notes.txt").touch()
    async with connect("scoutkit-images", root) as client:
        tools = (await client.list_tools()).tools
        schemas = json.dumps([tool.model_dump(by_alias=True, exclude_none=True) for tool in tools])
        assert len(tools) == 6 and len(schemas) < 10_000 and "anyOf" not in schemas
        plain = await call_text(client, "list_images", directoryPath=str(root))
        assert plain == "Image files found:\n.hidden.png\nA.jpg\nb.PNG"
        empty = await call_text(client, "list_images", directory_path="sub", limit="5", pattern=None)
        assert empty == "No image files found in the specified directory."
        assert (await call_error(client, "list_images", directoryPath="gone")).startswith("Directory not found: gone")
        assert str(root) in await call_error(client, "list_images", directoryPath="")
        first = await call_text(client, "list_images", directoryPath=".", details="true", limit=2, minBytes=1)
        assert re.search(r"^A\.jpg\t[\d.]+ k?B\t60x40\t\d{4}-", first, re.M) and "Subfolders:\nsub/" in first
        cursor = re.search('cursor="(.*)"', first)[1]
        rest = await client.call_tool("list_images", {"directoryPath": ".", "thumbnails": True, "cursor": cursor})
        assert "\n3. b.PNG" in rest.content[0].text and rest.content[1].type == "image"
        caption, _ = await look(client, "A.jpg", region={"x": 5, "y": 2, "width": 40, "height": 33})
        assert "Original: 60x40 JPEG\nSent: 40x33 JPEG\nRegion: 5,2,40,33" in caption


async def test_bad_files_are_named_for_what_they_are_and_the_server_goes_on(root):
    files = {
        "empty": b"",
        "Git LFS": b"version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 1\n",
        "HTML page": b"<!DOCTYPE html><html><svg></svg>404</html>",
        "pixel bomb": png_declaring(60_000, 60_000),
        "PDF": b"%PDF-1.7\n",
        "SVG whose XML": b"<svg width='9' height='9'><g>",
    }
    for kind in ("JPEG", "PNG", "GIF", "BMP", "WEBP", "TIFF", "AVIF"):
        data = encoded(noise((200, 200)), kind)
        files[f"{kind} file that is.* cut off"] = data[: len(data) // 2]
    async with connect("scoutkit-images", root) as client:
        for expected, data in files.items():
            (root / "bad.png").write_bytes(data)
            assert re.search(expected, await call_error(client, "read_image", filePath="bad.png"))
        if hasattr(os, "mkfifo"):
            os.mkfifo(root / "pipe.png")
            assert "FIFO" in await call_error(client, "read_image", filePath="pipe.png")
        noise((2000, 2000)).save(root / "mislabelled.png", "JPEG", quality=95)
        assert "Original: 2000x2000 JPEG" in (await look(client, "mislabelled.png", maxSize=5000))[0]


async def test_position_is_hidden_unless_switched_on(root):
    exif = Image.Exif()
    exif[IFD.GPSInfo] = {GPS.GPSLatitudeRef: "S", GPS.GPSLatitude: (33, 51, 0), GPS.GPSLongitude: (151, 12, 0)}
    scene((64, 64)).save(root / "trip.jpg", exif=exif, comment="private")
    async with connect("scoutkit-images", root) as client:
        facts = await call_text(client, "image_info", filePath="trip.jpg")
        assert "recorded, but hidden" in facts and "33.85" not in facts
        assert not (await look(client, "trip.jpg"))[1].getexif()
    async with connect("scoutkit-images", env={"IMAGE_ROOTS": root, "IMAGE_REVEAL_GPS": 1}) as client:
        assert "-33.850000, 151.200000" in await call_text(client, "image_info", filePath="trip.jpg")


def test_no_decoder_loads_before_the_first_call():
    script = (
        "import sys; from scoutkit.config import Settings; from scoutkit_images_server.server import build_server;"
        "build_server(Settings()); print({'PIL', 'pyvips', 'numpy', 'scoutkit_images.reader'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"
