"""The research MCP server."""
