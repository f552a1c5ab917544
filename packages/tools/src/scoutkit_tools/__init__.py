"""One file a tool: its arguments, one library call and its rendering. It knows no MCP and has no public API."""

__all__: list[str] = []
