"""Weighing a claim against its sources: by code, by a small local model, and by a language model."""
