"""Who may sign in, and the settings that signing in needs."""

from dataclasses import dataclass
from urllib.parse import urlsplit

from scoutkit.config import Settings
from scoutkit.errors import ConfigError, RefusedError
from scoutkit.loose_json import Json, text_at
from scoutkit.network import is_loopback
from scoutkit.run import digest

_PROVIDER = ("scoutkit_oidc_issuer", "scoutkit_oidc_client_id", "scoutkit_oidc_client_secret")


@dataclass(frozen=True)
class Person:
    """`id` owns the person's jobs. It comes from the subject, since a mail address may pass to someone else."""

    id: str
    name: str


def wants_sign_in(settings: Settings) -> bool:
    """Raises `ConfigError` if it is set up only in part."""
    if not any(getattr(settings, name) for name in (*_PROVIDER, "scoutkit_allowed_users")):
        return False
    if missing := [name.upper() for name in (*_PROVIDER, "scoutkit_public_url") if not getattr(settings, name)]:
        raise ConfigError(f"Signing in also needs {', '.join(missing)}. See docs/hosting.md.")
    if not settings.scoutkit_allowed_users:
        raise ConfigError(
            "Set SCOUTKIT_ALLOWED_USERS to who may sign in: mail addresses, @domain or subjects. "
            "Without it, anyone with an account at the provider could spend your keys."
        )
    if not settings.scoutkit_token:
        raise ConfigError("--no-token would let in people who have not signed in. Leave it out.")
    for name in ("scoutkit_public_url", "scoutkit_oidc_issuer"):
        address = urlsplit(getattr(settings, name))
        if address.scheme != "https" and not is_loopback(address.hostname or ""):
            raise ConfigError(f"{name.upper()} must start with https://, since tokens are sent to it.")
    if urlsplit(settings.scoutkit_public_url).path:
        raise ConfigError("Signing in needs a host of its own. Give SCOUTKIT_PUBLIC_URL without a path.")
    if any(settings.scoutkit_home.resolve().is_relative_to(root.resolve()) for root in settings.document_roots):
        raise ConfigError("People could read each other's exports. Move SCOUTKIT_HOME out of DOCUMENT_ROOTS.")
    return True


def identity_in(claims: Json) -> Json:
    """The subject, and the mail address if the provider has verified it."""
    is_verified = claims.get("email_verified") in (True, "true")
    return {"sub": text_at(claims, "sub"), "email": text_at(claims, "email") if is_verified else ""}


def admitted(identity: Json, settings: Settings) -> Person:
    """Raises `RefusedError` for a person who is not on the list."""
    subject, email = text_at(identity, "sub"), text_at(identity, "email")
    addresses = {email.lower(), f"@{email.rpartition('@')[2].lower()}"} if "@" in email else set()
    # An entry with an @ is never taken for a subject, which some providers let people choose.
    if subject and any(
        entry.lower() in addresses if "@" in entry else entry == subject for entry in settings.scoutkit_allowed_users
    ):
        return Person(digest([settings.scoutkit_oidc_issuer, subject])[:16], email or subject)
    known_as = email or "An account with no verified mail address"
    raise RefusedError(f"{known_as} (subject {subject}) may not sign in here. Ask to be put in SCOUTKIT_ALLOWED_USERS.")
