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
    frame: Annotated[int, Field(description="A frame or page, from 1.")] = 0,
    query: Annotated[str, Field(description="Only the lines with these words.")] = "",
) -> str:
    """Recognise the text in a picture (OCR), line by line with positions. Handles very tall screenshots."""
    images = await call.services.images()
    read = await images.read_text(file_path, region=region, language=language, frame=frame or None, query=query)
    return _text(read, "No line matches" if query.strip() else "No text found")


def _text(read: "ImageText", nothing: str) -> str:
    part = f"region {read.region} of " if read.region else ""
    where = f"{part}{printable(str(read.path))} ({read.size}) by {read.engine}"
    lines = [f"Text read from {where}. Each line: [x,y,width,height] text" if read.lines else f"{nothing} in {where}."]
    lines += [f"[{line.region}] {line.text}" for line in read.lines]
    notes = [*read.notes, *([f'There is more. Next: region="{read.unread}"'] if read.unread else [])]
    return "\n".join([*lines, "", *notes] if notes else lines)


TOOL = Tool(read_image_text, "reads_files")
