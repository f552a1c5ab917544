import pytest

from scoutkit.config import Settings
from scoutkit_images import ImageReader
from tests.images.pictures import acceptable


@pytest.fixture
def root(tmp_path):
    (tmp_path / "root").mkdir()
    return (tmp_path / "root").resolve()


@pytest.fixture
async def reader(root):
    async with ImageReader(Settings(image_roots=(root,), scoutkit_home=root.parent / "home")) as reader:
        yield reader


@pytest.fixture
def see(reader):
    async def see(path, **options):
        picture = await reader.read(path, **options)
        return acceptable(picture.image.data, picture.image.mime_type)

    return see
