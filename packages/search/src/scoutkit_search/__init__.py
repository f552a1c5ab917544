"""Web search through whichever providers are configured, with a fallback chain."""

from scoutkit_search.query import Location
from scoutkit_search.results import Answer, Hit
from scoutkit_search.web_search import WebSearch

__all__ = ["Answer", "Hit", "Location", "WebSearch"]
