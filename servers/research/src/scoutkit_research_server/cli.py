"""The `scoutkit-research` command."""

from scoutkit_serving.launch import launch


def main() -> None:
    launch(
        "scoutkit-research",
        "scoutkit_research_server",
        "Research with checked citations, as an MCP server.",
        indexes="document",
    )
