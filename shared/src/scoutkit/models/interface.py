"""What research, search and the picture index need of a model."""

from collections.abc import Callable, Sequence
from typing import Protocol

from scoutkit.loose_json import Json
from scoutkit.models.replies import ChatReply
from scoutkit.run import Run


class Chat(Protocol):
    model: str
    provider: str
    warnings: list[str]

    def answer_tokens(self, *, fast: bool = False) -> int:
        """The output limit for an answer to a search."""

    async def chat(
        self,
        messages: Sequence[Json],
        run: Run,
        *,
        max_tokens: int,
        tools: Sequence[Json] = (),
        schema: Json | None = None,
        on_text: Callable[[str], None] | None = None,
    ) -> ChatReply:
        """Raises `ApiError`. Where the server can, the reply follows `schema`, and is streamed to `on_text`."""


class Entailment(Protocol):
    def chance_of_contradiction(self, evidence: str, claim: str) -> float:
        """From 0 to 1."""


class ImageTextModel(Protocol):
    name: str
    """It changes whenever the vectors would."""
    side: int

    def picture_vector(self, pixels: bytes) -> list[float]:
        """Of `side` rows of `side` RGB pixels."""

    def text_vector(self, text: str) -> list[float]:
        """Its cosine with a picture's vector is the higher, the better the text describes the picture."""
