"""Signing in: the checks that `serve` makes as it starts."""

import asyncio
import logging

from pydantic import SecretStr

from scoutkit.config import Settings
from scoutkit_hub.checkup.finding import Finding
from scoutkit_serving.sign_in.people import wants_sign_in


async def check_sign_in(settings: Settings) -> list[Finding]:
    # A server that is given no token makes its own.
    if not wants_sign_in(settings.model_copy(update={"scoutkit_token": SecretStr("made")})):
        return [Finding("off", "It is needed only for a connector in claude.ai or ChatGPT.")]
    from key_value.aio.stores.memory import MemoryStore

    from scoutkit_serving.sign_in.provider import CALLBACK_PATH, Provider

    logging.disable()  # FastMCP would print a traceback for the fault that the report puts in words
    try:
        await asyncio.to_thread(Provider, settings, MemoryStore())
    finally:
        logging.disable(logging.NOTSET)
    back = settings.scoutkit_public_url + CALLBACK_PATH
    return [Finding("ok", f"The provider answers. It must know the redirect address {back}")]
