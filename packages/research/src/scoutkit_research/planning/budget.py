"""The time and the tokens that a run may spend, and why it was cut short."""

import asyncio

from scoutkit.config import Settings

OUT_OF_TIME = "The deadline (RESEARCH_TIMEOUT_S) was reached."
OUT_OF_TOKENS = "The token budget (RESEARCH_MAX_TOKENS) ran out."
OWN_FAULT = "Scoutkit hit a fault of its own; its log has the details."

# Shares of the deadline and the tokens. The rest is kept for the later steps.
GATHERING_SHARE, WRITING_SHARE = 0.7, 0.92


class Budget:
    """`factor` widens a deadline and a number of tokens that the user has not set."""

    def __init__(self, settings: Settings, factor: int = 1) -> None:
        given = settings.model_fields_set
        self.stops: list[str] = []
        self.tokens = settings.research_max_tokens * (1 if "research_max_tokens" in given else factor)
        self._seconds = settings.research_timeout_s * (1 if "research_timeout_s" in given else factor)
        self._began = asyncio.get_running_loop().time()

    def until(self, share: float) -> asyncio.Timeout:
        return asyncio.timeout_at(self._began + share * self._seconds)
