"""Short texts that only this server and its replicas can make: download links, and a browser's sign-in."""

import hmac
import secrets
import time

import jwt

from scoutkit.config import Settings
from scoutkit.loose_json import Json


class Signer:
    """A text that was signed for one `purpose` is refused for any other."""

    def __init__(self, settings: Settings, purpose: str) -> None:
        shared = (settings.scoutkit_oidc_client_secret or settings.scoutkit_token).get_secret_value()
        self._key = hmac.digest(shared.encode() or secrets.token_bytes(), purpose.encode(), "sha256")

    def sign(self, fields: Json, lasts_s: int) -> str:
        return jwt.encode(fields | {"exp": int(time.time()) + lasts_s}, self._key, "HS256")

    def read(self, text: str) -> Json:
        """The fields, or nothing if the text is forged or has expired."""
        try:
            return jwt.decode(text, self._key, ["HS256"])
        except jwt.InvalidTokenError:
            return {}
