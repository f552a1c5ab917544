import os
import sys
from base64 import b64decode
from contextlib import aclosing
from io import BytesIO

import pytest
from PIL import Image

from scoutkit.errors import ConfigError, RefusedError
from scoutkit_tools.gallery import look
from scoutkit_tools.services import Services


async def folder(services, link=None, **query):
    return await look(services, {"want": "folder", "folder": link["path"] if link else ""} | query)


async def test_with_no_folder_it_says_how_to_allow_one(settings_for):
    async with aclosing(Services(settings_for({}))) as services:
        with pytest.raises(ConfigError, match="IMAGE_ROOTS"):
            await folder(services)


async def test_several_folders_are_offered_and_the_trail_stops_at_each(settings_for, tmp_path):
    for name in ("one/inner", "two"):
        (tmp_path / name).mkdir(parents=True)
    async with aclosing(Services(settings_for({"IMAGE_ROOTS": [tmp_path / "one", tmp_path / "two"]}))) as services:
        first, _ = (await folder(services))["folders"]
        (inner,) = (await folder(services, first))["folders"]
        assert [step["name"] for step in (await folder(services, inner))["trail"]] == ["All folders", "one", "inner"]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
async def test_a_name_that_is_not_text_still_has_its_thumbnail(settings_for, tmp_path):
    Image.new("RGB", (640, 320)).save(tmp_path / os.fsdecode(b"caf\xe9\n.png"))
    async with aclosing(Services(settings_for({"IMAGE_ROOTS": [tmp_path]}))) as services:
        (image,) = (await folder(services))["images"]
        assert image["name"] == r"caf\xe9\x0a.png"
        (drawn,) = (await look(services, {"want": "thumbnails", "paths": image["path"]}))["thumbnails"]
        assert Image.open(BytesIO(b64decode(drawn.partition(",")[2]))).size == (320, 160)


async def test_a_name_finds_the_whole_group_of_its_copies(settings_for, tmp_path):
    for names, extent in ((("cat", "kopie"), (-2, -1, 1, 1)), (("dog", "hund"), (-1, 0, -0.5, 0.4))):
        for name in names:
            Image.effect_mandelbrot((300, 200), extent, 40).save(tmp_path / f"{name}.png")
    async with aclosing(Services(settings_for({"IMAGE_ROOTS": [tmp_path]}))) as services:
        found = await folder(services, duplicates="yes", pattern="cat")
        assert sorted(image["name"] for image in found["images"]) == ["cat.png", "kopie.png"]


async def test_nothing_outside_the_allowed_folders_is_shown(settings_for, tmp_path):
    (tmp_path / "allowed").mkdir()
    for path in (inside := tmp_path / "allowed" / "a.png", outside := tmp_path / "b.png"):
        Image.new("RGB", (40, 40)).save(path)
    async with aclosing(Services(settings_for({"IMAGE_ROOTS": [inside.parent]}))) as services:
        drawn = await look(services, {"want": "thumbnails", "paths": f"{inside}\n{outside}"})
        assert list(map(bool, drawn["thumbnails"])) == [True, False]
        for query in (
            {"want": "folder", "folder": str(tmp_path)},
            {"want": "folder", "similar_to": str(outside)},
            {"want": "picture", "file": str(outside)},
            {"want": "changes", "file": str(inside), "other": str(outside)},
        ):
            with pytest.raises(RefusedError):
                await look(services, query)
