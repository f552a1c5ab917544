"""The `scoutkit` command. It has no public API."""
