"""Listing, decoding, fitting, metadata and OCR of local pictures."""
