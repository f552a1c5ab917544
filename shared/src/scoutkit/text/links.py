"""Web addresses inside text, and when two of them name one page."""

import re
from urllib.parse import unquote, urlsplit

MAX_URL_CHARS = 2000

# Chinese and Japanese prose follows an address with no space. Such letters may be part of a path, but not after these.
_ENDINGS = ("com", "org", "net", "cn", "jp", "htm", "html", "shtml", "pdf", "php", "aspx")
_PROSE = "(?:{})[\u3040-\u30ff\u4e00-\u9fff]".format("|".join(rf"(?<=\.{ending})" for ending in _ENDINGS))
# Older DOIs hold a part such as "<1539::AID-ADMA1539>".
_ANGLED = r"<[\d:][\w:.+-]{1,60}>"
# Brackets belong to an address only in pairs, and closing punctuation belongs to the sentence.
URL = re.compile(
    rf"""https?://(?:(?!{_PROSE})[^\s<>"`()\[\]\\，。；：！？（）【】「」、“”]|\([^\s()]{{0,200}}\)|{_ANGLED})+"""
    r"(?<![.,;:!?'*])",
    re.IGNORECASE,
)
DOI = re.compile(rf"10\.\d{{4,9}}/(?:[^\s<>\"`()\[\]，。；）]|\([^\s()]{{0,50}}\)|{_ANGLED})+(?<![.,;:!?'*])")
# Whatever names a source in running text: a web address, a local file's address or a DOI.
LOCATOR = re.compile(rf"{URL.pattern.replace('https?', '(?:https?|file)', 1)}|\bdoi: ?{DOI.pattern}", re.IGNORECASE)
_TRACKING = re.compile(r"utm_\w+|fbclid|gclid|msclkid|spm|ref_src", re.IGNORECASE)


def page_identity(url: str) -> str:
    """The same text for every spelling of one page's address, or "" if it is not a web address."""
    url = url.strip()
    try:
        parts = urlsplit(url)
        port = "" if parts.port in (None, 80, 443) else f":{parts.port}"
    except ValueError:
        return ""
    if parts.scheme not in ("http", "https") or not parts.hostname or len(url) > MAX_URL_CHARS or not url.isprintable():
        return ""
    # A fragment such as "#/orders" is a route, which a script shows as a page of its own.
    route = f"#{parts.fragment}" if re.match(r"!?/.|!.", parts.fragment) else ""
    query = sorted(pair for pair in parts.query.split("&") if pair and not _TRACKING.fullmatch(pair.partition("=")[0]))
    return unquote(f"{parts.hostname.removeprefix('www.')}{port}{parts.path.rstrip('/')}?{'&'.join(query)}{route}")
