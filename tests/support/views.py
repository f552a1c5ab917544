"""Shows a tool's view in real Chromium, under the official app-bridge."""

import subprocess
from functools import cache

from tests.support.outside import missing
from tests.support.processes import NODE_FOLDER, node_program

# The specification's policy for a view that declares none.
DEFAULT_POLICY = (
    "default-src 'none'; script-src 'self' 'unsafe-inline'; style-src 'self' 'unsafe-inline'; "
    "img-src 'self' data:; media-src 'self' data:; connect-src 'none'"
)
_HOST_PAGE = """<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>Host</title><link rel="icon" href="data:image/png,">
<style>body { margin: 0 } iframe { display: block; width: 100%; border: 0 }</style><body>"""


@cache
def _host_script():
    if not (NODE_FOLDER / "node_modules" / "@modelcontextprotocol" / "ext-apps").exists():
        missing("the app-bridge is not installed; run `npm ci` in tests/node")
    words = [node_program("rolldown"), "host.mjs", "--format", "iife", "--platform", "browser"]
    return subprocess.run(words, cwd=NODE_FOLDER, capture_output=True, check=True, encoding="utf-8").stdout


def show_view(page, tool, endpoint="/mcp", host=None, **arguments):
    """Gives the view's frame."""
    page.route("**/host", lambda route: route.fulfill(body=_HOST_PAGE, content_type="text/html"))
    page.goto("/host")
    page.evaluate(f"console.debug = () => {{}}; {_host_script()}; null")
    call = {"endpoint": endpoint, "name": tool, "args": arguments, "policy": DEFAULT_POLICY, "hostContext": host or {}}
    page.evaluate("callWithView", call)
    return page.locator("iframe").element_handle().content_frame()


def heard(page, key):
    """The last thing with that key which the view asked of its host."""
    return page.wait_for_function("key => heard.findLast(each => key in each)?.[key]", arg=key).json_value()
