import os
import sys
from contextlib import aclosing

import pytest
from PIL import Image

from scoutkit.errors import ConfigError
from scoutkit_hub.console.gallery import Gallery
from scoutkit_tools.services import Services


async def test_with_no_folder_it_says_how_to_allow_one(settings_for):
    async with aclosing(Services(settings_for({}))) as services:
        gallery = Gallery(services)
        with pytest.raises(ConfigError, match="IMAGE_ROOTS"):
            await gallery.folder({})


async def test_several_folders_are_offered_and_the_trail_stops_at_each(settings_for, tmp_path):
    for name in ("one/inner", "two"):
        (tmp_path / name).mkdir(parents=True)
    async with aclosing(Services(settings_for({"IMAGE_ROOTS": [tmp_path / "one", tmp_path / "two"]}))) as services:
        gallery = Gallery(services)
        first, _ = (await gallery.folder({}))["folders"]
        (inner,) = (await gallery.folder(first))["folders"]
        assert [step["name"] for step in (await gallery.folder(inner))["trail"]] == ["All folders", "one", "inner"]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
async def test_a_name_that_is_not_text_still_has_its_thumbnail(settings_for, tmp_path):
    Image.new("RGB", (640, 320)).save(tmp_path / os.fsdecode(b"caf\xe9\n.png"))
    async with aclosing(Services(settings_for({"IMAGE_ROOTS": [tmp_path]}))) as services:
        gallery = Gallery(services)
        (image,) = (await gallery.folder({}))["images"]
        assert image["name"] == r"caf\xe9\x0a.png"
        assert tuple((await gallery.thumbnail(image["path"])).size) == (320, 160)
