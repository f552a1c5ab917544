"""Scholarly papers, from several catalogues at once."""

from scoutkit_research.corpora.papers.library import open_corpus

__all__ = ["open_corpus"]
