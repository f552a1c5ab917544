"""`image_info`: a picture's facts, without the picture."""

from typing import TYPE_CHECKING

from scoutkit.paths.forms import printable
from scoutkit_tools.picture_arguments import FilePath
from scoutkit_tools.picture_text import file_size
from scoutkit_tools.tool import Call, Tool

if TYPE_CHECKING:
    from scoutkit_images import ImageInfo


async def image_info(call: Call, file_path: FilePath) -> str:
    """Give a picture's format, size, frames, colour, camera and capture date, without sending the picture."""
    return _info(await (await call.services.images()).info(file_path))


def _info(facts: "ImageInfo") -> str:
    if facts.position:
        position = "{:.6f}, {:.6f} (latitude, longitude)".format(*facts.position)
    else:
        position = "recorded, but hidden; the operator can set IMAGE_REVEAL_GPS=1" * facts.has_position
    rows = {
        "File": printable(str(facts.path)),
        "Format": facts.format,
        "Size": str(facts.size),
        "File size": f"{file_size(facts.file_bytes)} ({facts.file_bytes} bytes)",
        "Frames": f"{facts.frame_count}{' (animated)' * facts.animated}",
        "Colour": facts.colour,
        "Colour profile": facts.colour_profile,
        "Orientation": f"EXIF {facts.orientation}; the size above is upright" * (facts.orientation != 1),
        "Camera": facts.camera,
        "Lens": facts.lens,
        "Exposure": facts.exposure,
        "Software": facts.software,
        "Taken": facts.taken.isoformat(" ", "seconds") if facts.taken else "",
        "Modified": facts.modified.isoformat(" ", "seconds"),
        "GPS position": position,
    }
    return "\n".join(f"{label}: {value}" for label, value in rows.items() if value)


TOOL = Tool(image_info, "reads_files")
