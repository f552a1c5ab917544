"""Decides which hosts may be read, by the addresses they resolve to."""

import asyncio
import re
import socket
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address

from scoutkit.config import Settings
from scoutkit.errors import InputError, RefusedError, UpstreamError
from scoutkit.fetch.address import clean_url

Resolver = Callable[[str, int], Awaitable[Sequence[str]]]
Address = IPv4Address | IPv6Address

PROXIED_LOOKUP_S = 2

# Clash, sing-box and Surge answer every name from these ranges and connect by name themselves.
_FAKE_IP = (IPv4Network("198.18.0.0/15"), IPv6Network("fdfe:dcba:9876::/64"), IPv6Network("fc00::/18"))
# Mapped, translated and NAT64 addresses end in the IPv4 address that they lead to.
_ENDS_IN_IPV4 = (IPv6Network("::ffff:0:0/96"), IPv6Network("::ffff:0:0:0/96"), IPv6Network("64:ff9b::/96"))
_GLOBAL_UNICAST = IPv6Network("2000::/3")
# Internal, though `is_global` says otherwise in some or all versions of Python. The last is Azure's host agent.
_ALSO_INTERNAL = (IPv4Network("192.0.0.0/24"), IPv4Network("192.88.99.0/24"), IPv4Network("168.63.129.16/32"))
_LOCAL_SUFFIXES = (".localhost", ".local", ".localdomain", ".internal", ".lan", ".home", ".corp", ".home.arpa")


async def system_resolver(host: str, port: int) -> list[str]:
    found = await asyncio.get_running_loop().getaddrinfo(host, port, type=socket.SOCK_STREAM)
    return [str(entry[4][0]) for entry in found]


def is_public(address: Address) -> bool:
    if isinstance(address, IPv4Address):
        return address.is_global and not address.is_multicast and not any(address in net for net in _ALSO_INTERNAL)
    if any(address in net for net in _ENDS_IN_IPV4):
        return is_public(IPv4Address(address.packed[-4:]))
    if address.sixtofour:
        return is_public(address.sixtofour)
    is_isatap = address.packed[9:12] == b"\x00\x5e\xfe"
    if is_isatap and not is_public(IPv4Address(address.packed[-4:])):
        return False
    return address in _GLOBAL_UNICAST and address.is_global and not address.teredo


class AddressGuard:
    def __init__(self, settings: Settings, resolver: Resolver = system_resolver) -> None:
        self._resolver = resolver
        self._allow_all = settings.mcp_fetch_allow_private
        self._allow_fake_ip = settings.mcp_fetch_allow_fake_ip
        self._allowed = {_parse_rule(rule) for rule in settings.allowed_private_hosts}

    def is_known_private(self, host: str, port: int) -> bool:
        """Whether its spelling or the settings show that a host is private. No name is looked up."""
        name, literal = _canonical(host), _literal(host)
        is_listed = not self._allowed.isdisjoint([(name, None), (name, port)])
        return is_listed or (not is_public(literal) if literal else _is_local_name(host))

    async def addresses(self, host: str, port: int) -> list[str]:
        """The only addresses that a connection to this host may use. One bad address refuses them all."""
        self._judge_spelling(host, port)
        if literal := _literal(host):
            return [str(literal)]
        try:
            found = list(dict.fromkeys(await self._resolver(host, port)))
        except (OSError, UnicodeError):
            found = []
        if not found:
            raise UpstreamError(f"The host {host} was not found. Check its spelling and this machine's connection.")
        self._judge_answers(host, port, found)
        return found

    async def check_proxied(self, host: str, port: int) -> None:
        """The proxy resolves the name again, so this cannot pin; and local DNS may know no outside names."""
        self._judge_spelling(host, port)
        if _literal(host) or self._allows(host, port):
            return
        if _is_local_name(host):
            raise _refusal(host, port, "is a name on the local network")
        with suppress(OSError, UnicodeError):  # includes TimeoutError
            async with asyncio.timeout(PROXIED_LOOKUP_S):
                self._judge_answers(host, port, await self._resolver(host, port))

    def _allows(self, host: str, port: int) -> bool:
        name = _canonical(host)
        return self._allow_all or (name, None) in self._allowed or (name, port) in self._allowed

    def _judge_spelling(self, host: str, port: int) -> None:
        literal = _literal(host)
        if literal and not is_public(literal) and not self._allows(host, port):
            raise _refusal(host, port, "is a private or reserved address")

    def _judge_answers(self, host: str, port: int, answers: Sequence[str]) -> None:
        if self._allows(host, port):
            return
        for answer in answers:
            address = ip_address(answer)
            if is_public(address) or self._allows(answer, port):
                continue
            if _is_local_name(host) or not any(address in net for net in _FAKE_IP):
                raise _refusal(host, port, "leads to a private or reserved address")
            if not self._allow_fake_ip:
                raise RefusedError(
                    f"Refused: {host} leads to {answer}, a reserved address. If a proxy such as Clash, sing-box or "
                    "Surge answers this machine's DNS in fake-IP mode, set MCP_FETCH_ALLOW_FAKE_IP=1."
                )


def _literal(host: str) -> Address | None:
    """The address that a host spells, old forms such as `2130706433` and `0x7f.1` included."""
    with suppress(ValueError):
        return ip_address(host)
    if re.fullmatch(r"((0x[0-9a-f]*|\d+)(\.|$)){1,4}", host, re.IGNORECASE):
        with suppress(OSError):
            return IPv4Address(socket.inet_aton(host.rstrip(".")))
    return None


def _canonical(host: str) -> str:
    return str(_literal(host) or host.lower().rstrip("."))


def _is_local_name(host: str) -> bool:
    name = _canonical(host)
    return "." not in name or name.endswith(_LOCAL_SUFFIXES)


def _parse_rule(rule: str) -> tuple[str, int | None]:
    authority = re.sub(r"^\w+://|/$", "", rule)
    if _literal(authority):
        return _canonical(authority), None
    host, port = authority, None
    if match := re.fullmatch(r"(.*):(\d+)", authority):
        host, port = match[1], int(match[2])
    if not host.isascii():
        with suppress(InputError):
            host = clean_url(host).split("/")[2]
    return _canonical(host.strip("[]")), port


def _refusal(host: str, port: int, reason: str) -> RefusedError:
    entry = f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
    return RefusedError(
        f"Refused: {host} {reason}, and only public pages are read. To allow it, add {entry} to MCP_FETCH_ALLOW_HOSTS."
    )
