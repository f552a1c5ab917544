"""How connections leave this machine: the proxy and the trusted certificates."""

import ipaddress
import ssl

from scoutkit.config import Settings
from scoutkit.errors import ConfigError


def proxy_for(settings: Settings, scheme: str, host: str, port: int | None = None) -> str | None:
    """The proxy that the usual variables choose for an address. Loopback is always reached directly."""
    proxy = (
        (settings.https_proxy if scheme == "https" else settings.http_proxy) or settings.all_proxy
    ).get_secret_value()
    if not proxy or is_loopback(host) or any(_exempts(rule, host.lower(), port) for rule in settings.no_proxy):
        return None
    proxy = proxy.replace("socks://", "socks5://", 1)
    return proxy if "://" in proxy else f"http://{proxy}"


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def _exempts(rule: str, host: str, port: int | None) -> bool:
    try:
        return ipaddress.ip_address(host) in ipaddress.ip_network(rule, strict=False)
    except ValueError:
        name = rule.lstrip("*.")
        return rule == "*" or any(each == name or each.endswith(f".{name}") for each in (host, f"{host}:{port}"))


def tls_context(settings: Settings) -> ssl.SSLContext:
    """Loading certificates takes tens of milliseconds, so build one per client and only for https."""
    import certifi

    try:
        return ssl.create_default_context(cafile=settings.ssl_cert_file or certifi.where())
    except OSError as error:
        raise ConfigError(f"SSL_CERT_FILE cannot be loaded: {error.strerror}. Point it at a PEM file.") from None
