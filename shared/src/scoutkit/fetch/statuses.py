"""What an HTTP status other than success means to the caller."""

from scoutkit.errors import UpstreamError
from scoutkit.fetch.address import shown
from scoutkit.fetch.download import Download
from scoutkit.fetch.obstacles import Obstacle


class GoneError(UpstreamError):
    """The page is no longer there, so an archive may be the only place that has it."""


_MEANINGS = {
    401: "it asks for a login, and only public pages can be read. Use another source.",
    402: "it is behind a paywall. Use another source.",
    403: "the site forbids access, as many do to automated readers. Use another source.",
    404: "the page was not found. Check the address, or search for the page's new one.",
    407: "the proxy wants a login. Put it in HTTP_PROXY, HTTPS_PROXY or ALL_PROXY.",
    410: "the page has been removed. Search for a copy elsewhere.",
    451: "the page is withheld for legal reasons. Use another source.",
}


def status_error(download: Download, obstacle: Obstacle | None) -> UpstreamError:
    status = download.status
    if download.headers.get("cf-mitigated") == "challenge" or obstacle is Obstacle.MAYBE_BOT_CHECK:
        obstacle = Obstacle.BOT_CHECK
    if obstacle in (Obstacle.BOT_CHECK, Obstacle.LOGIN):
        meaning = f"it {obstacle.value}"
    elif status == 429 or status >= 500:
        wait = download.headers.get("retry-after", "")
        when = f"in {wait} s" if wait.isdecimal() and len(wait) < 7 else "later"
        meaning = f"{'the site is limiting requests' if status == 429 else 'the site has a fault'}. Try again {when}."
    else:
        meaning = _MEANINGS.get(status, "the site did not give the page. Check the address, or use another source.")
    kind = GoneError if status in (404, 410) else UpstreamError
    return kind(f"HTTP {status} from {shown(download.url)}: {meaning}")
