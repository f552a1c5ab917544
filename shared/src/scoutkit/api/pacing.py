"""Spaces out the requests to a vendor that has said "too many", and finds the pace that its key allows."""

import asyncio
import time

from scoutkit.errors import ApiError

GAP_S = 1.1  # Free keys often allow one request a second.
LONGEST_WAIT_S = 60
_SHORTEST_GAP_S = 0.01
_SLOW_FOR_S = 60
_ANSWERS_TO_SPEED_UP = 10


class Pace:
    """Full speed until a refusal, then the slowest pace. Answers double it and refusals halve it, since a paid key
    allows far more than a free one. A minute with no refusal restores full speed."""

    def __init__(self) -> None:
        self.gap_s = 0.0
        self._answers = 0
        self._waiting = 0
        self._refused_at = self._sent_at = 0.0
        self._queue = asyncio.Lock()

    def note_refusal(self) -> None:
        self.gap_s = min(GAP_S, 2 * self.gap_s) or GAP_S
        self._answers = 0
        self._refused_at = self._sent_at = time.monotonic()

    def note_answer(self) -> None:
        self._answers += 1
        if self.gap_s and self._answers % _ANSWERS_TO_SPEED_UP == 0:
            self.gap_s = max(_SHORTEST_GAP_S, self.gap_s / 2)

    async def wait_for_turn(self) -> None:
        if not self._waiting and time.monotonic() > self._refused_at + _SLOW_FOR_S:
            self.gap_s = 0
        if not self.gap_s:
            return
        if self._waiting * self.gap_s >= LONGEST_WAIT_S:
            raise ApiError("rate limited, and many searches are waiting. Retry in a minute.", "rate", 60)
        self._waiting += 1
        try:
            async with self._queue:
                await asyncio.sleep(self._sent_at + self.gap_s - time.monotonic())
                self._sent_at = time.monotonic()
        finally:
            self._waiting -= 1
