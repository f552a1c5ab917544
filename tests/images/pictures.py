"""Pictures made on the spot, and checks on what is sent. The benchmarks use them too."""

import base64
import io
import random
import struct
import zlib
from pathlib import Path

from PIL import Image, ImageChops, ImageDraw, ImageFont, ImageStat

SAMPLES = {
    "English": [
        "The harbour office opens at 8:30 and closes at five.",
        "Please bring your ticket, passport and a warm jacket.",
        "Ferries leave every 45 minutes when the weather allows.",
        "Your download finished, but three files were skipped.",
    ],
    "Spanish": [
        "La estación está cerrada hasta mañana por la tarde.",
        "¿Cuántos años tiene el niño que vive en el jardín?",
        "El pingüino comió pescado después de nadar rápido.",
        "Revise la configuración y vuelva a iniciar la sesión.",
    ],
    "Chinese": [
        "今天下午的会议改到三楼举行，请大家准时参加。",
        "系统已经完成更新，重新启动以后就可以使用。",
        "图书馆每天早上八点开门，周末照常开放。",
        "如果网络连接失败，请检查设置并且再试一次。",
    ],
    "Russian": [
        "Поезд отправляется завтра утром с третьей платформы.",
        "Проверьте настройки сети и повторите попытку позже.",
        "В библиотеке появились новые книги по истории города.",
        "Файл успешно сохранён в папке с вашими документами.",
    ],
    "code": [
        "def load_config(path: str, retries=3) -> dict:",
        "for (int i = 0; i < count; i++) { total += data[i]; }",
        'raise ValueError(f"bad size: {width}x{height}")',
        "const user = await fetch(url).then(r => r.json());",
    ],
}
_FONT_FILES = {"Chinese": "NotoSansCJK-Regular.ttc", "code": "DejaVuSansMono.ttf"}


def font_for(language, size):
    """Raises OSError if the font is not installed."""
    name = _FONT_FILES.get(language, "DejaVuSans.ttf")
    return ImageFont.truetype(name, size, index=2 if language == "Chinese" else 0)


def screenshot(lines, font):
    """The lines on a light panel, then again on a dark one."""
    image = Image.new("RGB", (1280, 720), "white")
    pen = ImageDraw.Draw(image)
    pen.rectangle((0, 360, 1280, 720), "#1e1e1e")
    for top, colour in ((30, "#202020"), (390, "#d4d4d4")):
        for number, line in enumerate(lines):
            pen.text((40, top + number * 30), line, colour, font)
    return image


def page_of_text(size, font, line_height):
    """A page filled with words, and its lines."""
    words = [word.lower() for line in SAMPLES["English"] for word in line.split() if word.isalpha()]
    chance, lines = random.Random(1), []
    image = Image.new("RGB", size, "white")
    pen = ImageDraw.Draw(image)
    for y in range(12, size[1] - line_height, line_height):
        lines.append(" ".join(chance.choices(words, k=int(size[0] / font.size / 4.2))))
        pen.text((24, y), lines[-1], "#202020", font)
    return image, lines


def character_errors(expected, found):
    """Edit distance as a share of the expected length; a run of white space counts as one space."""
    expected, found = " ".join(expected.split()), " ".join(found.split())
    row = list(range(len(found) + 1))
    for index, wanted in enumerate(expected, 1):
        previous, row = row, [index]
        for at, letter in enumerate(found):
            row.append(min(previous[at] + (letter != wanted), previous[at + 1] + 1, row[at] + 1))
    return row[-1] / len(expected)


def noise(size, mode="RGB", seed=0):
    return Image.frombytes(mode, size, random.Random(seed).randbytes(len(Image.new(mode, size).tobytes())))


def scene(size, seed=0):
    """Smooth, and different in every corner."""
    return noise((6, 4), seed=seed).resize(size, Image.Resampling.BICUBIC)


def encoded(image, kind, **options):
    buffer = io.BytesIO()
    image.save(buffer, kind, **options)
    return buffer.getvalue()


def png_declaring(width, height):
    data = bytearray(encoded(Image.new("L", (8, 8)), "PNG"))
    data[16:24] = struct.pack(">II", width, height)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    return bytes(data)


def difference(one, other):
    return sum(ImageStat.Stat(ImageChops.difference(one.convert("RGB"), other.convert("RGB"))).mean) / 3


def acceptable(data, mime_type):
    """The decoded picture, after checking every limit."""
    image = Image.open(io.BytesIO(data), formats=["JPEG", "PNG"])
    image.load()
    assert image.get_format_mimetype() == mime_type
    assert image.mode in ("L", "RGB")
    assert min(image.size) >= 32 and max(image.size) <= 2000
    assert len(data) < 700_000
    assert not [key for key in image.info if not key.startswith("jfif")]
    return image


async def look(client, path, **arguments):
    """The caption and picture of a `read_image` call."""
    result = await client.call_tool("read_image", {"filePath": str(Path(path)), **arguments})
    assert not result.is_error, result.content[0].text
    caption, image = result.content
    assert result.structured_content is None
    assert len(result.model_dump_json()) < 1_000_000
    return caption.text, acceptable(base64.b64decode(image.data), image.mime_type)
