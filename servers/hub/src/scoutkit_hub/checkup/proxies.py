"""The way out: proxies and certificates."""

import asyncio
from urllib.parse import urlsplit

from scoutkit.concurrency import gather
from scoutkit.config import Settings
from scoutkit.errors import ConfigError
from scoutkit.network import proxy_for, tls_context
from scoutkit_hub.checkup.finding import Finding

_CONNECT_S = 5
_DEFAULT_PORTS = {"http": 80, "https": 443, "socks5": 1080, "socks5h": 1080}
_ANY_HOST = "host.invalid"  # only to ask which proxy would be chosen


async def check_proxies(settings: Settings) -> list[Finding]:
    in_use = {}
    for scheme in ("https", "http"):
        if proxy := proxy_for(settings, scheme, _ANY_HOST):
            in_use[f"{scheme.upper()}_PROXY" if getattr(settings, f"{scheme}_proxy") else "ALL_PROXY"] = proxy
    findings = list(await gather(_check_proxy(variable, proxy) for variable, proxy in in_use.items()))
    findings = findings or [Finding("ok", "No proxy is used.")]
    if settings.ssl_cert_file:
        try:
            tls_context(settings)
            findings.append(Finding("ok", "SSL_CERT_FILE loads."))
        except ConfigError as error:
            findings.append(Finding("fault", str(error)))
    return findings


async def _check_proxy(variable: str, proxy: str) -> Finding:
    try:
        parts = urlsplit(proxy)
        default_port = _DEFAULT_PORTS[parts.scheme]
        host, port = parts.hostname, parts.port or default_port
    except (ValueError, KeyError):
        host, port = None, 0
    if not host:
        return Finding("fault", f"{variable} is not a proxy's address. Write http://host:port or socks5://host:port.")
    try:
        _, connection = await asyncio.wait_for(asyncio.open_connection(host, port), _CONNECT_S)
    except (OSError, UnicodeError):
        return Finding(
            "fault", f"{variable}: nothing answers at {host}:{port}. Start the proxy, or correct or unset it."
        )
    connection.close()
    return Finding("ok", f"{variable}: {host}:{port} takes connections.")
