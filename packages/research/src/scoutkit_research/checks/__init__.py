"""Checks claims against the pages they cite: by code first, then by a model."""
