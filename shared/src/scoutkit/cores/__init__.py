"""Heavy or risky work in child processes. `isolation` runs it, and `pool` shares the cores among callers."""
