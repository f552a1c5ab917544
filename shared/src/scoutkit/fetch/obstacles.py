"""What a site may show in place of its content."""

from enum import Enum


class Obstacle(Enum):
    """A page that stands in the way of the one asked for."""

    BOT_CHECK = "answered with a bot check, not the page. Open it in a browser, or use another source."
    MAYBE_BOT_CHECK = "may be a bot check, and not the page that was asked for. Judge by its text."
    LOGIN = "asks for a login, and only public pages can be read. Use another source."
    NOT_FOUND = "shows a 'page not found' (404) message. Check the address, or search for the page's new one."
