"""The user's own documents under DOCUMENT_ROOTS."""

from scoutkit_research.corpora.documents.folders import open_corpus

__all__ = ["open_corpus"]
