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


@pytest.mark.parametrize("turn", [Image.Transpose.ROTATE_270, Image.Transpose.ROTATE_180])
async def test_turned_text_is_read_in_order_and_placed_where_it_lies(root, reader, turn):
    needs_tesseract()
    lines, image = ["The ferry leaves at noon", "Tickets are sold on board"], Image.new("RGB", (400, 200), "white")
    ImageDraw.Draw(image).text((20, 20), "\n".join(lines), "black", font("English"), spacing=12)
    image.transpose(turn).save(root / "a.png")
    found = await reader.read_text("a.png")
    assert [line.text for line in found.lines] == lines and "rotated" in found.notes[0]
    assert found.lines[0].region.x > 150


async def test_a_region_without_text_is_named(root):
    needs_tesseract()
    screenshot(SAMPLES["English"][:1], font("English")).save(root / "a.png")
    async with connect("scoutkit-images", root) as client:
        reply = await call_text(client, "read_image_text", filePath="a.png", region="1100,200,100,100")
    assert reply.startswith("No text found in region 1100,200,100,100 of")
