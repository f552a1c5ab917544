"""Signing in through an OpenID Connect provider: MCP clients by FastMCP's OAuth proxy, and browsers directly."""
