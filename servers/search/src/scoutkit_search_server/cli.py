"""The `scoutkit-search` command."""

from scoutkit_serving.launch import launch


def main() -> None:
    launch("scoutkit-search", "scoutkit_search_server", "Web search and page reading, as an MCP server.")
