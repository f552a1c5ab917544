"""Spaces out the requests to a vendor that has said "too many", since free keys often allow one a second."""

import time

GAP_S = 1.1
_SLOW_FOR_S = 60
_LONGEST_WAIT_S = 60


class Pace:
    """Full speed until a refusal, and again once none has come for a while, since paid keys allow more."""

    def __init__(self) -> None:
        self._slow_until = 0.0
        self._next_turn = 0.0

    def slow_down(self) -> None:
        now = time.monotonic()
        self._slow_until = now + _SLOW_FOR_S
        self._next_turn = max(self._next_turn, now + GAP_S)

    def take_turn(self) -> float | None:
        """The seconds to wait before sending, or None if too many wait already."""
        now = time.monotonic()
        if now > max(self._slow_until, self._next_turn):
            return 0
        turn = max(now, self._next_turn)
        if turn - now > _LONGEST_WAIT_S:
            return None
        self._next_turn = turn + GAP_S
        return turn - now
