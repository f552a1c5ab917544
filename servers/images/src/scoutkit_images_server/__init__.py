"""The image reader MCP server."""
