"""Calls to vendors' APIs: one retry policy, one reading of failures."""
