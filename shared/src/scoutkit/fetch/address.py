"""Addresses as people paste them and as pages write them, made fit to request."""

import re
from urllib.parse import quote, urljoin

import httpx

from scoutkit.errors import InputError, UpstreamError

MAX_PASTED_CHARS = 8000

_KEPT = "%/?:@!$&'()*+,;=[]~"
_WRAPPERS = ("<>", '""', "''", "``", "()", "[]", "“”", "‘’", "«»", "「」", "（）")
_MARKDOWN_LINK = re.compile(r"\[[^\]]*\]\((\S+)\)")
_INVISIBLE = re.compile("[\t\r\n\u200b\u200e\u200f\u202a-\u202e\u2060\ufeff]")
# A colon followed by a port number does not end a scheme: "localhost:8080".
_SCHEME = re.compile(r"([a-z][a-z0-9+-]*):(?!\d+(?:[/?#]|$))", re.IGNORECASE)
_PARTS = re.compile(r"[/\\]*([^/\\?#]*)([^?#]*)([^#]*)")
_HOST = re.compile(r"[\w-]{1,63}(\.[\w-]{1,63})*\.?|[0-9a-f:.]+:[0-9a-f:.]*", re.ASCII)
_NO_CERTIFICATE_LIKELY = re.compile(r"(localhost|[\d.]+|\[.*\])(:\d+)?|.*:\d+", re.IGNORECASE)


def clean_url(pasted: str) -> str:
    """The http(s) address that was meant: ASCII only, with no fragment. Escapes already in it are kept."""
    if len(pasted) > MAX_PASTED_CHARS:
        raise InputError(f"The url is over {MAX_PASTED_CHARS:,} characters long. Give the page's address only.")
    text = _unwrap(_INVISIBLE.sub("", pasted))
    if not text:
        raise InputError("The url is empty. Give a web address such as https://example.com/page.")
    scheme = ""
    if match := _SCHEME.match(text):
        scheme, text = match[1].lower(), text[match.end() :]
        if scheme not in ("http", "https"):
            raise InputError(f"The url starts with {scheme[:20]}:, and only http and https pages can be read.")
    elif re.match(r"/(?!/)|[.~\\]", text):
        raise InputError("The url looks like a file path. Give a web address such as https://example.com/page.")
    try:
        return _assemble(scheme, text)
    except (httpx.InvalidURL, ValueError):
        raise InputError(
            f"The url {pasted.strip()[:200]!r} is not a web address. Give one such as https://example.com/page."
        ) from None


def with_route(pasted: str) -> str:
    """`clean_url`, keeping a fragment such as `#/guide`, by which a script chooses the page to show."""
    url = clean_url(pasted)
    route = re.search(r"#(?:!|/).*", _unwrap(_INVISIBLE.sub("", pasted)))
    return url + quote(route[0], safe=f"#{_KEPT}", errors="replace") if route else url


def fragment_of(pasted: str) -> str:
    return _unwrap(_INVISIBLE.sub("", pasted)).partition("#")[2]


def follow(base: str, reference: str) -> str:
    """Where a redirect leads. A bad target is the site's fault, not the caller's."""
    try:
        target = urljoin(base, reference.strip())
        return clean_url(target)
    except (InputError, ValueError):
        raise UpstreamError(
            f"{shown(base)} redirects to something that is not an http or https address. Try another source."
        ) from None


def shown(url: str) -> str:
    """An address for a message: short, and without its password."""
    url = without_login(url)
    return url if len(url) <= 200 else f"{url[:200]}…"


def without_login(url: str) -> str:
    return re.sub(r"^(\w+://)[^/]*@", r"\1", url)


def port_of(url: httpx.URL) -> int:
    return url.port or (443 if url.scheme == "https" else 80)


def _unwrap(text: str) -> str:
    while True:
        text = text.strip()
        if link := _MARKDOWN_LINK.fullmatch(text):
            text = link[1]
        elif len(text) > 1 and text[0] + text[-1] in _WRAPPERS and not re.fullmatch(r"\[[0-9a-fA-F:.]+\]", text):
            text = text[1:-1]
        elif len(text) > 2 and text[-1] in ".,;。，" and text[0] + text[-2] in _WRAPPERS:
            text = text[:-1]
        else:
            return text


def _assemble(scheme: str, rest: str) -> str:
    parts = _PARTS.match(rest)
    assert parts is not None  # every group may be empty
    authority, path, query = parts.groups()
    if not scheme:
        scheme = "http" if _NO_CERTIFICATE_LIKELY.fullmatch(authority) and not authority.endswith(":443") else "https"
    login, at, host = authority.rpartition("@")
    if not host.isascii():
        import idna

        host = idna.uts46_remap(host, std3_rules=False)
        host = ".".join(
            label if label.isascii() else f"xn--{label.encode('punycode').decode()}" for label in host.split(".")
        )
    tail = re.sub(r"%(?![0-9a-fA-F]{2})", "%25", path.replace("\\", "/") or "/") + query
    url = httpx.URL(f"{scheme}://{login}{at}{host}{quote(tail, safe=_KEPT)}")
    name = url.raw_host.decode().lower()
    url.host  # noqa: B018 - raises on an international name that httpx cannot work with later
    if len(name) > 254 or not _HOST.fullmatch(name) or not (url.port is None or 0 < url.port < 65536):
        raise ValueError(name)
    return str(url)
