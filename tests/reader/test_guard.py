"""Every reader here has a stand-in resolver and connector, so no packet leaves loopback whatever the guard decides."""

import asyncio
import socket
import ssl
import subprocess

import httpcore
import pytest

from scoutkit.errors import ConfigError, RefusedError, UpstreamError
from tests.reader.documents import PROSE, article
from tests.support.outside import needs_program

PUBLIC, PUBLIC_V6 = "93.184.216.34", "2606:2800:220:1::1"
INTERNAL = """
127.0.0.1 0.0.0.0 10.1.2.3 172.16.0.1 192.168.1.1 169.254.169.254 100.64.0.1 224.0.0.1 255.255.255.255 192.0.0.192
168.63.129.16 :: ::1 fe80::1 fd00::1 fec0::1 ff02::1 ::7f00:1 ::ffff:127.0.0.1 ::ffff:100.64.0.1 ::ffff:0:a00:1
64:ff9b::7f00:1 64:ff9b:1::1 2002:7f00:1:: 2002:a9fe:a9fe:: 2001:0:4136:e378:8000:63bf:80ff:fffe 2606:2800::5efe:a00:1
"""


class Network(httpcore.AsyncNetworkBackend):
    """Notes where a connection was meant to go, and makes it to the test's own server instead."""

    def __init__(self, port):
        self.port = port
        self.names = {}
        self.dialled = []
        self.dead = set()

    async def resolve(self, host, port):
        if host not in self.names:
            raise socket.gaierror
        answers = self.names[host]
        return answers() if callable(answers) else answers

    async def connect_tcp(self, host, port, **_):
        self.dialled.append(host)
        if host in self.dead:
            await asyncio.Event().wait()
        return await httpcore.AnyIOBackend().connect_tcp("127.0.0.1", self.port)


@pytest.fixture
def network(site):
    site.add(article(), "/")
    return Network(site.port)


@pytest.fixture
def guarded(make_reader, network):
    return lambda **settings: make_reader(network.resolve, network, **{"mcp_fetch_allow_hosts": ""} | settings)


@pytest.mark.parametrize("address", INTERNAL.split())
async def test_internal_addresses_are_refused_as_literals_and_as_answers(guarded, network, address):
    network.names["site.example"] = [PUBLIC, address]
    for host in (f"[{address}]" if ":" in address else address, "site.example"):
        with pytest.raises(RefusedError, match="MCP_FETCH_ALLOW_HOSTS"):
            await guarded().read(f"http://{host}/")
    assert network.dialled == []


@pytest.mark.parametrize(
    "host", ["2130706433", "0x7f.1", "127.1", "017700000001", "１２７.0.0.1", "a.example@127.0.0.1"]
)
@pytest.mark.parametrize("proxy", ["", "http://proxy.example:3128"])
async def test_other_spellings_of_loopback_are_refused(guarded, network, host, proxy):
    with pytest.raises(RefusedError):
        await guarded(http_proxy=proxy).read(f"http://{host}/")
    assert network.dialled == []


@pytest.mark.parametrize("address", [PUBLIC, PUBLIC_V6, "64:ff9b::5db8:d822"])
async def test_it_connects_to_the_address_it_judged_under_the_original_name(guarded, network, site, address):
    answers = iter([[address], ["10.0.0.1"]])
    network.names["rebind.example"] = lambda: next(answers)
    assert PROSE in (await guarded().read("http://rebind.example/")).text
    assert network.dialled == [address]
    assert site.requests[0].headers["Host"] == "rebind.example"


@pytest.mark.parametrize("how", ["redirect", "meta refresh", "refresh header", "robots.txt"])
async def test_every_hop_is_judged(guarded, network, site, how):
    network.names = {"site.example": [PUBLIC], "inside.example": ["10.0.0.1"]}
    target = "http://inside.example/"
    if how == "meta refresh":
        site.add(f'<meta http-equiv="refresh" content="0; url={target}">', "/go")
    elif how == "refresh header":
        site.add("", "/go", refresh=f"0; url={target}")
    else:
        site.redirect("/go" if how == "redirect" else "/robots.txt", target)
    with pytest.raises(RefusedError, match=r"inside\.example"):
        await guarded().read("http://site.example/go", obey_robots=True)
    assert set(network.dialled) == {PUBLIC}


@pytest.mark.parametrize("fake", ["198.18.0.7", "fc00::7", "fdfe:dcba:9876::7"])
async def test_fake_ip_ranges_need_their_setting_and_a_public_name(guarded, network, fake):
    network.names = {name: [fake] for name in ("site.example", "router", "nas.lan")}
    allowing = guarded(mcp_fetch_allow_fake_ip=True)
    assert PROSE in (await allowing.read("http://site.example/")).text
    with pytest.raises(RefusedError, match="MCP_FETCH_ALLOW_FAKE_IP=1"):
        await guarded().read("http://site.example/")
    for host in (f"[{fake}]" if ":" in fake else fake, "router", "nas.lan"):
        with pytest.raises(RefusedError):
            await allowing.read(f"http://{host}/")


async def test_allowed_hosts_are_matched_by_name_and_port(guarded, network):
    network.names = {name: ["10.0.0.1"] for name in ("wiki.example", "docs.example", "sub.wiki.example")}
    reader = guarded(mcp_fetch_allow_hosts="Wiki.example, docs.example:8080, [fd00::1]:81")
    for host in ("wiki.example", "wiki.example:9", "docs.example:8080", "[fd00::1]:81"):
        assert PROSE in (await reader.read(f"http://{host}/")).text
    for host in ("docs.example", "sub.wiki.example", "10.0.0.1", "[fd00::1]"):
        with pytest.raises(RefusedError):
            await reader.read(f"http://{host}/")


async def test_a_stricter_reader_does_not_get_a_laxer_ones_cached_page(guarded):
    assert PROSE in (await guarded(mcp_fetch_allow_private=True).read("http://10.0.0.1/")).text
    with pytest.raises(RefusedError):
        await guarded().read("http://10.0.0.1/")


async def test_behind_a_proxy(guarded, network, site):
    network.names["inside.example"] = ["10.0.0.1"]
    reader = guarded(http_proxy="http://ana:secret@proxy.example:3128")
    assert PROSE in (await reader.read("http://unknown-locally.example/")).text
    assert site.requests[0].target == "http://unknown-locally.example/"
    assert site.requests[0].headers["Proxy-Authorization"].startswith("Basic ")
    for host in ("inside.example", "10.0.0.1", "intranet", "db.internal"):
        with pytest.raises(RefusedError):
            await reader.read(f"http://{host}/")
    assert network.dialled == ["proxy.example"]


async def test_proxy_faults_name_the_setting(guarded):
    with pytest.raises(ConfigError, match="HTTP_PROXY"):
        await guarded(http_proxy="ftp://proxy.example").read("http://site.example/")
    with pytest.raises(UpstreamError, match="proxy"):
        await guarded(https_proxy="http://proxy.example").read("https://site.example/")


async def test_a_socks_proxy_that_speaks_something_else(guarded, network):
    async def answer(incoming, outgoing):
        await incoming.read(3)
        outgoing.write(b"HTTP/1.1 400 Bad Request")
        outgoing.close()

    async with await asyncio.start_server(answer, "127.0.0.1", 0) as server:
        network.port = server.sockets[0].getsockname()[1]
        with pytest.raises(UpstreamError, match="ALL_PROXY"):
            await guarded(all_proxy="socks5://proxy.example:1080").read("http://site.example/")


async def test_a_dead_address_gives_way_to_the_next(guarded, network):
    network.names["site.example"], network.dead = [PUBLIC_V6, PUBLIC], {PUBLIC_V6}
    assert PROSE in (await guarded().read("http://site.example/")).text


async def test_an_unknown_host_is_named(guarded):
    with pytest.raises(UpstreamError, match=r"nowhere\.example was not found"):
        await guarded().read("nowhere.example")


@pytest.mark.outside
async def test_tls_checks_the_name_and_not_the_pinned_address(guarded, network, tmp_path):
    pem = tmp_path / "site.pem"
    request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=site.example -addext subjectAltName=DNS:site.example"
    subprocess.run([needs_program("openssl"), *request.split(), "-keyout", pem, "-out", pem], check=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(pem)

    async def answer(incoming, outgoing):
        await incoming.readuntil(b"\r\n\r\n")
        outgoing.write(b"HTTP/1.1 200 OK\r\nContent-Length: 6\r\nConnection: close\r\n\r\nsecure")
        outgoing.close()

    async with await asyncio.start_server(answer, "127.0.0.1", 0, ssl=tls) as server:
        network.port = server.sockets[0].getsockname()[1]
        network.names = {"site.example": [PUBLIC], "other.example": [PUBLIC]}
        reader = guarded(ssl_cert_file=str(pem))
        assert (await reader.read("site.example")).text == "secure"
        with pytest.raises(UpstreamError, match="certificate is not trusted"):
            await reader.read("other.example")
