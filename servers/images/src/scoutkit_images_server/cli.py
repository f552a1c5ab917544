"""The `scoutkit-images` command."""

from scoutkit_serving.launch import launch


def main() -> None:
    launch(
        "scoutkit-images",
        "scoutkit_images_server",
        "Local pictures, in a form that models accept, as an MCP server.",
        takes_roots=True,
        indexes="picture",
    )
