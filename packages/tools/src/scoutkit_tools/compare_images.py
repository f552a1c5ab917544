"""`compare_images`: what changed between two pictures."""

from typing import TYPE_CHECKING, Annotated

from pydantic import Field

from scoutkit.paths.forms import printable
from scoutkit_tools.picture_arguments import FilePath
from scoutkit_tools.tool import Call, Reply, Tool

if TYPE_CHECKING:
    from scoutkit_images import Change, Comparison

_CHARS_A_CHANGE = 1000


async def compare_images(
    call: Call,
    file_path: FilePath,
    other_path: Annotated[str, Field(alias="otherPath", description="The second picture, such as the later one.")],
) -> Reply:
    """Say what changed between two pictures: the regions, their words, and one picture of both with the changes
    marked. Allows for different sizes, scrolling and JPEG noise."""
    comparison = await (await call.services.images()).compare(file_path, other_path)
    return Reply(_summary(comparison), [comparison.image])


def _summary(comparison: "Comparison") -> str:
    count = len(comparison.changes)
    lines = [
        f"First: {printable(str(comparison.path))} ({comparison.size})",
        f"Second: {printable(str(comparison.other_path))} ({comparison.other_size})",
        f"{count} change{'s' * (count > 1)}, numbered in the picture. Regions are x,y,width,height."
        if count
        else "No change in what both show.",
        *(f"{number}. {_change(change)}" for number, change in enumerate(comparison.changes, 1)),
    ]
    return "\n".join([*lines, "", *comparison.notes] if comparison.notes else lines)


def _change(change: "Change") -> str:
    if change.region and change.other_region:
        where = f"{change.region} in the first, {change.other_region} in the second"
    else:
        where = f"{change.region or change.other_region}, only in the {'first' if change.region else 'second'}"
    words = "; ".join(
        f'"{old}" became "{new}"' if old and new else f'"{old}" is gone' if old else f'"{new}" is new'
        for old, new in change.edits
    )
    if len(words) > _CHARS_A_CHANGE:
        words = f"{words[:_CHARS_A_CHANGE]}… (read_image_text gives the rest)"
    return ": ".join(filter(None, (where, words or change.look)))


TOOL = Tool(compare_images, "reads_files", view="pictures")
