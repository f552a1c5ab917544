"""The web console. Its routes serve its own page, and are not a public API."""
