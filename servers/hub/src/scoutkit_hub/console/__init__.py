"""The web console. Tools are run through the MCP endpoints; the routes here only read, and are not a public API."""
