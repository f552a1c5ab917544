"""What research works with."""

from scoutkit.parts import Parts
from scoutkit_search.searcher import Searcher


class Resources:
    def __init__(self, parts: Parts, searcher: Searcher) -> None:
        self.settings = parts.settings
        self.searcher = searcher
        self.reader = parts.reader
        self.model = parts.model
