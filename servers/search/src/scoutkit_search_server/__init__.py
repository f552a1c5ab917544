"""The web search MCP server."""
