import pytest
from PIL import Image, ImageDraw

from scoutkit.errors import ConfigError, InputError
from scoutkit_images.ocr import recognising
from scoutkit_images.ocr.languages import choose_engines
from scoutkit_images.ocr.tesseract import find_tesseract
from tests.images.pictures import SAMPLES, character_errors, font_for, screenshot
from tests.support.clients import call_text, connect
from tests.support.outside import missing, needs_module, needs_program, shared_data

pytestmark = pytest.mark.outside


def font(language):
    try:
        return font_for(language, 16)
    except OSError:
        return missing("the DejaVu and Noto CJK fonts are not installed")


def needs_tesseract():
    needs_program("tesseract")
    if not {"eng", "spa", "rus", "chi_sim"} <= set(find_tesseract()[1]):
        missing("Tesseract lacks eng, spa, rus or chi_sim")


@pytest.mark.parametrize("language", SAMPLES)
async def test_each_language_is_read_without_being_named(root, reader, language):
    needs_tesseract()
    if language == "Chinese":
        needs_module("rapidocr", "ocr")
    screenshot(SAMPLES[language], font(language)).save(root / "a.png")
    found = " ".join(line.text for line in (await reader.read_text("a.png")).lines)
    assert character_errors(" ".join(SAMPLES[language] * 2), found) < 0.02, found


async def test_the_extra_works_without_tesseract(root, reader, monkeypatch):
    needs_module("rapidocr", "ocr")
    monkeypatch.setattr(recognising, "find_tesseract", lambda: ("", []))
    screenshot(SAMPLES["English"][:1], font("English")).save(root / "a.png")
    (line,) = (await reader.read_text("a.png", region="20,360,900,100", language="en-GB")).lines
    assert line.text == SAMPLES["English"][0] and abs(line.region.y - 390) < 8 and abs(line.region.x - 40) < 8


async def test_a_tall_page_gives_each_line_once_with_its_place(root):
    needs_tesseract()
    page, tops = Image.new("RGB", (400, 3000), "white"), range(20, 2950, 35)
    for top in tops:
        ImageDraw.Draw(page).text((20, top), f"This line starts at row {top}", "black", font("English"))
    page.save(root / "a.png")
    async with connect("scoutkit-images", root) as client:
        lines = (await call_text(client, "read_image_text", filePath="a.png")).splitlines()[1:]
    assert [int(line.split()[-1]) for line in lines] == list(tops)
    assert all(abs(int(line.split(",")[1]) - top) < 8 for line, top in zip(lines, tops, strict=True))


async def test_texture_in_a_photo_is_not_taken_for_text(root, reader):
    needs_module("rapidocr", "ocr")
    (root / "a.jpg").write_bytes(shared_data("images", "orientation", "Landscape_6.jpg").read_bytes())
    assert [line.text for line in (await reader.read_text("a.jpg", region="0,450,700,400")).lines] == ["left"]


def test_what_is_missing_is_named():
    with pytest.raises(ConfigError, match=r"`ocr` extra.*Tesseract"):
        choose_engines("auto", "", [], None)
    with pytest.raises(ConfigError, match="tesseract-ocr-rus"):
        choose_engines("Russian", "tesseract", ["eng"], None)
    with pytest.raises(InputError, match="language"):
        choose_engines("Elvish", "tesseract", ["eng"], None)
