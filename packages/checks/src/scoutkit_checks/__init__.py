"""Checks the claims of a draft against the documents that it cites."""
