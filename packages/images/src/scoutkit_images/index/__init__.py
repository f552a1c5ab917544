"""Finds pictures by what is in them, and remembers what it has read."""
