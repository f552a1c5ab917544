"""Sheets as typed tables in SQLite, and the questions that can be put to them."""
