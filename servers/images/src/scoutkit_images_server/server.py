"""The image server."""

from scoutkit.config import Settings
from scoutkit.paths.forms import printable
from scoutkit_serving.server import Server, new_server
from scoutkit_tools.services import Services

TOOLS = (
    "list_images",
    "read_image",
    "image_info",
    "read_image_text",
    "compare_images",
    "picture_view",
)


def instructions(settings: Settings) -> str:
    folders = ", ".join(printable(str(root)) for root in settings.image_roots) or "none yet; set IMAGE_ROOTS"
    return f"Finds, shows and reads local pictures. Allowed folders: {folders}."


def build_server(settings: Settings, services: Services | None = None) -> Server:
    return new_server("scoutkit-images", instructions(settings), TOOLS, services or Services(settings))
