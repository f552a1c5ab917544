import pytest
from PIL import Image, ImageDraw, ImageFont

from scoutkit_images.ocr import recognising
from tests.images.pictures import acceptable, page_of_text, scene
from tests.images.test_ocr import font, needs_tesseract
from tests.support.clients import connect


@pytest.fixture
def compare(root, reader, monkeypatch):
    monkeypatch.setattr(recognising, "find_tesseract", lambda: ("", []))
    monkeypatch.setattr(recognising, "rapid_is_installed", lambda: False)

    async def compare(one, other, suffix="png"):
        one.save(root / "one.png", compress_level=1)
        other.save(root / f"other.{suffix}", quality=60, compress_level=1)
        found = await reader.compare("one.png", f"other.{suffix}")
        acceptable(found.image.data, found.image.mime_type)
        return found

    return compare


@pytest.fixture(scope="module")
def page():
    return page_of_text((480, 700), ImageFont.load_default(15), 24)[0].convert("RGB")


def marked(image, box):
    copy = image.copy()
    ImageDraw.Draw(copy).rectangle(box, "red")
    return copy


async def test_noise_and_size_are_no_change(compare, page):
    assert not (await compare(page, page, "jpg")).changes
    assert not (await compare(scene((400, 300)), scene((400, 300)).resize((200, 150)), "jpg")).changes
    assert not (await compare(Image.new("RGB", (1, 1)), Image.new("RGB", (1, 1)))).changes


async def test_a_change_is_placed_in_both_though_the_page_scrolled(compare, page):
    found = await compare(
        page.crop((0, 0, 480, 600)), marked(page, (200, 300, 239, 311)).crop((0, 77, 480, 677)), "jpg"
    )
    (change,) = found.changes
    assert change.region == pytest.approx((200, 300, 40, 12), abs=7)
    assert change.other_region == pytest.approx((200, 223, 40, 12), abs=7)
    assert "77 px higher" in " ".join(found.notes) and "Install" in found.notes[-1]


async def test_an_added_block_is_the_only_change(compare, page):
    longer = Image.new("RGB", (480, 760), "white")
    longer.paste(page.crop((0, 0, 480, 350)))
    longer.paste(page.crop((0, 350, 480, 700)), (0, 410))
    (change,) = (await compare(page, marked(longer, (50, 365, 149, 394)))).changes
    assert change.other_region[1] == pytest.approx(365, abs=20)


async def test_a_crop_is_found_inside_its_picture(compare, page):
    found = await compare(page, page.crop((60, 100, 400, 500)))
    assert not found.changes and "columns 60 to 400" in found.notes[0]


async def test_different_pictures_are_not_passed_off_as_scrolled(compare):
    found = await compare(scene((400, 300)), scene((400, 300), 1))
    assert sum(change.region.width * change.region.height for change in found.changes) > 100_000


async def test_transparent_parts_get_one_backdrop(compare):
    art = Image.new("RGBA", (300, 200))
    art.paste("black", (20, 20, 120, 180))
    more = art.copy()
    more.paste("white", (200, 20, 260, 80))
    (change,) = (await compare(art, more)).changes
    assert change.other_region == pytest.approx((200, 20, 60, 60), abs=4)
    flat = Image.alpha_composite(Image.new("RGBA", art.size, "white"), more).convert("RGB")
    assert not (await compare(more, flat, "jpg")).changes


async def test_a_region_stays_inside_its_picture(compare, page):
    (change,) = (await compare(page.crop((0, 0, 480, 300)), Image.new("RGB", (1, 1)))).changes
    assert change.region == (0, 0, 480, 300)


@pytest.mark.outside
async def test_the_changed_word_is_named(root):
    needs_tesseract()
    for price in ("140", "148"):
        image = Image.new("RGB", (600, 200), "white")
        ImageDraw.Draw(image).text((20, 60), f"Harbour office\nMooring costs {price} crowns", "black", font("English"))
        image.save(root / f"{price}.png")
    async with connect("scoutkit-images", root) as client:
        text, picture = (
            await client.call_tool("compare_images", {"filePath": "140.png", "otherPath": "148.png"})
        ).content
    assert "1 change," in text.text and '"140" became "148"' in text.text and picture.type == "image"


async def test_words_beside_a_change_are_not_said_to_have_changed(root, reader):
    needs_tesseract()
    for name, is_on in (("on.png", True), ("off.png", False)):
        form = Image.new("RGB", (400, 300), "white")
        pen, face = ImageDraw.Draw(form), ImageFont.load_default(20)
        for row, words in enumerate(("Send me mail", "Pay by card", "Unread" + " 57" * is_on)):
            pen.text((60, 28 + 90 * row), words, "black", face)
        pen.rectangle((30, 30, 50, 50), outline="black", width=2)
        pen.ellipse((30, 120, 42, 132), outline="black")
        if is_on:
            pen.line((33, 40, 39, 47, 48, 33), "black", 3)
            pen.ellipse((33, 123, 39, 129), "black")
        form.save(root / name)
    changes = (await reader.compare("on.png", "off.png")).changes
    assert [each.edits or each.look for each in changes] == [*["a mark in a box is gone"] * 2, (("57", ""),)]
