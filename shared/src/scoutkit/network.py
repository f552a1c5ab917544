"""How connections leave this machine: the proxy and the trusted certificates."""

import ipaddress
import ssl
import sys

from scoutkit.config import Settings
from scoutkit.errors import ConfigError

# In NO_PROXY, this stands for the list of exceptions that Windows or macOS keeps.
SYSTEM_EXCEPTIONS = "<system>"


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
    if rule == SYSTEM_EXCEPTIONS:
        from urllib.request import proxy_bypass

        return bool(proxy_bypass(host))
    try:
        return ipaddress.ip_address(host) in ipaddress.ip_network(rule, strict=False)
    except ValueError:
        name = rule.lstrip("*.")
        return rule == "*" or any(each == name or each.endswith(f".{name}") for each in (host, f"{host}:{port}"))


def tls_context(settings: Settings) -> ssl.SSLContext:
    """Loading certificates takes tens of milliseconds, so build one per client and only for https."""
    import certifi

    if settings.ssl_cert_file:
        try:
            return ssl.create_default_context(cafile=settings.ssl_cert_file)
        except OSError as error:
            raise ConfigError(f"SSL_CERT_FILE cannot be loaded: {error.strerror}. Point it at a PEM file.") from None
    if sys.platform in ("win32", "darwin"):
        import truststore

        context: ssl.SSLContext = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    else:  # here OpenSSL's own store is the system's
        context = ssl.create_default_context()
    context.load_verify_locations(certifi.where())  # a small container may have no store
    return context
