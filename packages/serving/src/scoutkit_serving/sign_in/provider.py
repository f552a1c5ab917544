"""FastMCP's OAuth proxy in front of the provider, letting in only the people on the list."""

import logging
from contextlib import suppress

import httpx2
from fastmcp.server.auth.oauth_proxy.upstream import OAuthError
from fastmcp.server.auth.oidc_proxy import OIDCProxy
from key_value.aio.protocols import AsyncKeyValue
from mcp.server.auth.provider import TokenError

from scoutkit.config import Settings
from scoutkit.errors import ConfigError, RefusedError
from scoutkit.loose_json import Json, object_at, parse_json, text_at
from scoutkit_serving.sign_in.people import Person, admitted, identity_in

log = logging.getLogger(__name__)

CALLBACK_PATH = "/auth/callback"
SCOPES = "openid email"
_DISCOVERY = "/.well-known/openid-configuration"
_CLIENT_CALLBACKS = [
    "https://claude.ai/api/mcp/auth_callback",
    "https://chatgpt.com/connector/oauth/*",
    "https://chatgpt.com/connector_platform_oauth_redirect",
    "http://localhost:*",
    "http://127.0.0.1:*",
]
_UNUSED_CLIENT_S = 90 * 86_400  # anyone may register a client, so they must not pile up
_TIMEOUT_S = 8


class Provider(OIDCProxy):
    """This is the one use of FastMCP's private parts outside `fastmcp_internals.py`; the sign-in tests cover it."""

    def __init__(self, settings: Settings, state: AsyncKeyValue) -> None:
        self._settings = settings
        try:
            super().__init__(
                config_url=settings.scoutkit_oidc_issuer.removesuffix(_DISCOVERY) + _DISCOVERY,
                client_id=settings.scoutkit_oidc_client_id,
                client_secret=settings.scoutkit_oidc_client_secret.get_secret_value(),
                base_url=settings.scoutkit_public_url,
                redirect_path=CALLBACK_PATH,
                verify_id_token=True,  # many providers' access tokens are opaque
                forward_resource=False,  # the provider does not know this server as a resource
                valid_scopes=[*SCOPES.split(), "offline_access"],
                allowed_client_redirect_uris=_CLIENT_CALLBACKS,
                client_storage=state,
                client_registration_ttl_seconds=_UNUSED_CLIENT_S,
            )
        except (httpx2.HTTPError, ValueError, TypeError) as error:
            raise ConfigError(
                f"No OpenID Connect provider answers at {settings.scoutkit_oidc_issuer} ({type(error).__name__}). "
                f"Check SCOUTKIT_OIDC_ISSUER: with {_DISCOVERY} added, it must give the provider's description."
            ) from None
        # Without a refresh token, people would sign in every hour. Google has a parameter in place of the scope.
        offline = {"scope": f"{SCOPES} offline_access"}
        if "offline_access" not in (self.oidc_config.scopes_supported or ()):
            offline = {"scope": SCOPES, "access_type": "offline"}
        self._extra_authorize_params = offline | {"prompt": "consent"}

    async def person_of(self, token: str) -> Person | None:
        """The list is read anew, so that a person who was taken off it loses the tokens that they hold."""
        if access := await self.verify_token(token):
            with suppress(RefusedError):
                return admitted(object_at(access.claims, "upstream_claims"), self._settings)
        return None

    def browser_url(self, state: str) -> tuple[str, str]:
        """Where a browser signs in, and the PKCE verifier for `identity_by_code`."""
        verifier, challenge = self._generate_pkce_pair()
        query = {"response_type": "code", "client_id": self._settings.scoutkit_oidc_client_id, "scope": SCOPES}
        query |= {"redirect_uri": self._settings.scoutkit_public_url + CALLBACK_PATH, "state": state}
        query |= {"code_challenge": challenge, "code_challenge_method": "S256"}
        return str(httpx2.URL(str(self.oidc_config.authorization_endpoint)).copy_merge_params(query)), verifier

    async def identity_by_code(self, code: str, verifier: str) -> Json:
        """Raises `RefusedError`."""
        back = self._settings.scoutkit_public_url + CALLBACK_PATH
        try:
            async with self._upstream_oauth_client() as client:
                url = str(self.oidc_config.token_endpoint)
                tokens = await client.fetch_token(url, code=code, redirect_uri=back, code_verifier=verifier)
            return await self._identity(tokens)
        except (OAuthError, httpx2.HTTPError, ValueError) as error:
            raise RefusedError(f"The provider did not confirm the sign-in ({error}). Try again.") from None

    async def _extract_upstream_claims(self, idp_tokens: Json) -> Json:
        """FastMCP calls this whenever it issues a token, and puts the result into the token's claims."""
        try:
            return await self._identity(idp_tokens)
        except RefusedError as error:
            raise TokenError("invalid_grant", str(error)) from None

    async def _identity(self, tokens: Json) -> Json:
        try:
            identity = identity_in(await self._claims(tokens))
            admitted(identity, self._settings)
        except RefusedError as error:
            log.warning("A sign-in was refused: %s", error)
            raise
        return identity

    async def _claims(self, tokens: Json) -> Json:
        verified = await self._token_validator.verify_token(text_at(tokens, "id_token"))
        if verified is None:
            raise RefusedError("The provider's ID token is expired, not signed with RS256, or meant for someone else.")
        if "email_verified" in verified.claims or not self.oidc_config.userinfo_endpoint:
            return verified.claims
        # A provider may leave the mail address out of the ID token.
        async with httpx2.AsyncClient(timeout=_TIMEOUT_S) as client:
            bearer = {"Authorization": f"Bearer {text_at(tokens, 'access_token')}"}
            reply = await client.get(str(self.oidc_config.userinfo_endpoint), headers=bearer)
        more = object_at(parse_json(reply.text))
        return more if more.get("sub") == verified.claims.get("sub") else verified.claims
