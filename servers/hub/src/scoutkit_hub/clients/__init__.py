"""MCP clients: the entries that start Scoutkit in each, and the files that hold them."""
