"""`read_image_text`: the words in a picture."""

from typing import TYPE_CHECKING, Annotated

from pydantic import Field

from scoutkit.paths.forms import printable
from scoutkit_tools.picture_arguments import FilePath, Region
from scoutkit_tools.tool import Call, Tool

if TYPE_CHECKING:
    from scoutkit_images import ImageText


async def read_image_text(
    call: Call,
    file_path: FilePath,
    region: Region = "",
    language: Annotated[
        str, Field(description="auto, English, Spanish, Chinese, Russian, code, or Tesseract names like deu+fra.")
    ] = "auto",
) -> str:
    """Recognise the text in a picture (OCR), line by line with positions. Handles very tall screenshots."""
    return _text(await (await call.services.images()).read_text(file_path, region=region, language=language))


def _text(read: "ImageText") -> str:
    part = f"region {read.region} of " if read.region else ""
    where = f"{part}{printable(str(read.path))} ({read.size}) by {read.engine}"
    lines = [
        f"Text read from {where}. Each line: [x,y,width,height] text" if read.lines else f"No text found in {where}."
    ]
    lines += [f"[{line.region}] {line.text}" for line in read.lines]
    notes = [*read.notes, *([f'There is more. Next: region="{read.unread}"'] if read.unread else [])]
    return "\n".join([*lines, "", *notes] if notes else lines)


TOOL = Tool(read_image_text, "reads_files")
