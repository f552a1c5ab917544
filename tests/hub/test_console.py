"""The console in real Chromium, behind a token, with hostile text in every place that outside text reaches."""

import os
import re
import threading
from contextlib import contextmanager
from importlib import import_module
from types import SimpleNamespace

import httpx
import pytest
from PIL import Image

from tests.standins import World
from tests.support.library import FERRY_PAGES, Document
from tests.support.outside import needs_module, needs_program
from tests.support.processes import serving

pytestmark = pytest.mark.outside

TOKEN = "console-test-token"
HOSTILE = "<img src=x onerror=alert(1)><script>alert(2)</script>"
# Windows allows no angle brackets in a name.
HOSTILE_NAME = "' onerror='alert(3) &amp; #%41" + '"><img src=x onerror=alert(4)>' * (os.name != "nt")
HOSTILE_PAGE = Document(f"Ferry </title>{HOSTILE}", f"The Lindholm ferry has a sign that reads {HOSTILE} on its deck.")
DRAWING = '<svg xmlns="http://www.w3.org/2000/svg" width="90" height="60" onload="alert(5)"><circle r="40"/></svg>'
ONLY_LOOPBACK = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("console")
    root = folder / "pictures"
    (root / HOSTILE_NAME).mkdir(parents=True)
    picture = Image.new("RGB", (4000, 2000), "white")
    picture.paste("red", (2000, 1000, 4000, 2000))
    picture.save(root / f"{HOSTILE_NAME}.png")
    (root / "drawing.svg").write_text(DRAWING)
    (root / "broken.png").write_text(HOSTILE)
    for number in range(65):
        Image.new("RGB", (40, 40), "blue").save(root / HOSTILE_NAME / f"{number:02}.png")
    Image.new("RGB", (40, 40)).save(folder / "outside.png")
    with World([HOSTILE_PAGE, *FERRY_PAGES[:3]]) as world:
        env = world.env("tavily", "openrouter", SCOUTKIT_TOKEN=TOKEN, SCOUTKIT_CACHE_TTL_S=0)
        with serving(folder, root, env=env) as server:
            yield SimpleNamespace(url=server.url, world=world, root=root)


@pytest.fixture(scope="module")
def chromium():
    needs_module("playwright", "browser")
    program = needs_program("chromium", "chromium-browser", "google-chrome")
    api = import_module("playwright.sync_api")
    api.expect.set_options(timeout=30_000)
    with api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=[ONLY_LOOPBACK, "--no-proxy-server"])


@pytest.fixture
def page(chromium, site):
    """Afterwards: no script ran or failed, the policy had nothing to block, and no other host was asked."""
    with chromium.new_context(base_url=site.url, http_credentials={"username": "", "password": TOKEN}) as context:
        page, events, addresses = context.new_page(), [], []
        page.on("dialog", lambda dialog: (events.append(dialog.message), dialog.dismiss()))
        page.on("pageerror", lambda error: events.append(str(error)))
        page.on("console", lambda message: "Failed to load resource" in message.text or events.append(message.text))
        page.on("request", lambda request: addresses.append(request.url))
        yield page
        assert page.locator("body script, [onerror], [onload]").count() == 0
        assert not events
        assert all(address.startswith((f"{site.url}/", "data:image/")) for address in addresses)
        assert f"{site.url}/x" not in addresses


def expect(locator):
    return import_module("playwright.sync_api").expect(locator)


def get(site, path, /, **query):
    return httpx.get(site.url + path, params=query, auth=("", TOKEN), trust_env=False)


def run_tool(page, server, tool, **texts):
    page.goto(f"/#tools?server={server}&tool={tool}")
    expect(page.get_by_role("heading", name=tool, exact=True)).to_be_visible()
    for name, text in texts.items():
        page.locator(f"[name={name}]").fill(text)
    page.get_by_role("button", name="Run").click()
    return page.get_by_role("region", name="Result")


def tab_to(page, locator):
    expect(locator).to_be_visible()
    for _ in range(60):
        if locator.evaluate("element => element === document.activeElement"):
            return
        page.keyboard.press("Tab")
    pytest.fail("Tab never reaches it")


@contextmanager
def writing_held(model):
    """The model finishes no report until the block ends."""
    release, write = threading.Event(), model.write
    model.write = lambda body: release.wait(60) and f"{write(body)}\n\n{HOSTILE} [go](javascript:alert(6)) ![](/x)"
    try:
        yield
    finally:
        release.set()
        del model.write


def test_every_tool_has_a_form_with_all_its_arguments(page):
    page.goto("/")
    links = page.get_by_role("navigation", name="Tools").get_by_role("link")
    expect(links.last).to_have_text("compare_images")
    assert links.count() == 18
    for link in links.all():
        link.click()
        expect(page.get_by_role("heading", level=1)).to_have_text(link.inner_text())
        definition = page.locator("form details pre").evaluate("pre => JSON.parse(pre.textContent)")
        names = page.locator(".field [name]").evaluate_all("inputs => inputs.map(input => input.name)")
        assert names == list(definition["inputSchema"]["properties"])


def test_a_tool_runs_by_keyboard_and_shows_the_models_text(page, site):
    page.goto("/")
    tab_to(page, page.get_by_role("link", name="quick_search"))
    page.keyboard.press("Enter")
    expect(page.get_by_label("query")).to_be_focused()
    page.keyboard.type("ferry sign")
    page.keyboard.press("Tab")
    page.keyboard.type("2\n")
    result = page.get_by_role("region", name="Result")
    expect(result).to_contain_text('quick_search({"query":"ferry sign","maxResults":2})')
    expect(result.locator("pre")).to_contain_text(HOSTILE)
    call = {"name": "quick_search", "arguments": {"query": "ferry sign", "maxResults": 2}}
    message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call}
    direct = httpx.post(f"{site.url}/research/mcp", json=message, auth=("", TOKEN), trust_env=False)
    assert result.locator("pre").evaluate("pre => JSON.stringify(pre.textContent)") in direct.text


def test_images_and_errors_show_as_the_model_gets_them(page):
    result = run_tool(page, "images", "read_image", filePath="drawing.svg")
    expect(result.get_by_role("img")).to_have_attribute("src", re.compile("^data:image/png;base64,"))
    result = run_tool(page, "images", "read_image", maxSize=HOSTILE)
    expect(result).to_contain_text("isError")
    expect(result.locator("pre")).to_contain_text(HOSTILE)


def test_folders_are_browsed_filtered_and_paged(page):
    page.goto("/#pictures")
    expect(page.get_by_role("link", name="broken.png")).to_contain_text("Cannot be shown")
    expect(page.get_by_role("link", name=f"{HOSTILE_NAME}.png").locator("img")).to_have_js_property("naturalWidth", 320)
    page.get_by_role("link", name="broken.png").click()
    expect(page.get_by_role("alert")).to_contain_text("broken.png")
    page.keyboard.press("Escape")
    page.get_by_role("link", name=HOSTILE_NAME, exact=True).click()
    expect(page.locator(".tile")).to_have_count(60)
    page.get_by_role("button", name="Show more").click()
    expect(page.locator(".tile")).to_have_count(65)
    page.get_by_label("Filter by name").fill("64")
    page.keyboard.press("Enter")
    expect(page.locator(".tile")).to_have_text(["64.png"])
    expect(page.get_by_label("Filter by name")).to_be_focused()


def test_dragging_zooms_in_the_originals_pixels(page):
    page.goto("/#pictures")
    page.get_by_role("link", name=f"{HOSTILE_NAME}.png").click()
    expect(page.locator(".picker img")).to_have_js_property("naturalWidth", 1568)
    box = page.locator(".picker").bounding_box()
    page.mouse.move(box["x"] + 0.9 * box["width"], box["y"] + 0.9 * box["height"])
    page.mouse.down()
    page.mouse.move(box["x"] + 0.6 * box["width"], box["y"] + 0.6 * box["height"])
    page.mouse.up()
    caption = page.locator("aside pre")
    expect(caption).to_contain_text("Region:")
    region = re.search(r"Region: (\S+)", caption.inner_text())[1]
    assert list(map(int, region.split(","))) == pytest.approx([2400, 1200, 1200, 600], abs=10)
    page.get_by_role("button", name="Metadata").click()
    expect(page.locator("aside")).to_contain_text("Size: 4000x2000")


def test_zooming_by_keyboard_nests_and_comes_back(page):
    page.goto("/#pictures")
    tile, picker = page.get_by_role("link", name=f"{HOSTILE_NAME}.png"), page.get_by_role("application")
    tab_to(page, tile)
    for keys, caption in [
        (["Enter"], "Original: 4000x2000"),
        (["ArrowRight", "Shift+ArrowUp", "Enter"], "Region: 1200,500,2000,900"),
        (["-", "-", "Enter"], "Region: 1800,770,800,360"),
        (["Escape"], "Sent: 1568x784"),
    ]:
        for key in keys:
            page.keyboard.press(key)
        expect(page.locator("aside pre")).to_contain_text(caption)
        expect(picker).to_be_focused()
    page.keyboard.press("Escape")
    expect(tile).to_be_focused()


def test_research_is_watched_live_and_a_citation_opens_its_quote(page, site):
    page.goto("/#research")
    with writing_held(site.world.model):
        page.get_by_label("Topic").fill(f"Lindholm ferry {HOSTILE}")
        page.keyboard.press("Enter")
        expect(page.get_by_role("log")).to_contain_text("Writing")
        expect(page.get_by_role("status")).to_contain_text("running")
        expect(page.get_by_role("heading", level=1)).to_contain_text(HOSTILE)
    report = page.frame_locator("iframe")
    expect(report.locator("main")).to_contain_text(HOSTILE)
    expect(report.get_by_role("link", name=HOSTILE)).to_be_visible()
    assert report.locator("script, img, [href^=javascript]").count() == 0
    expect(page.locator("iframe")).to_have_attribute("sandbox", "allow-popups allow-popups-to-escape-sandbox")
    report.locator("button.supported").first.press("Enter")
    card = report.locator("aside:popover-open")
    expect(card).to_contain_text("supported")
    assert any(card.locator("blockquote").inner_text() in each.text for each in site.world.library.documents)
    with page.context.expect_page() as opened:
        card.get_by_role("link").click()
    opened.value.wait_for_url(f"{site.world.library.url}/page/*")


def test_a_job_of_another_client_is_listed_and_has_a_report(page):
    expect(run_tool(page, "search", "web_search_deep", query="ferry fares")).to_contain_text('"checks"')
    page.get_by_role("link", name="Research", exact=True).click()
    page.get_by_role("link", name="ferry fares").click()
    page.frame_locator("iframe").locator("button.cite").first.click()
    expect(page.frame_locator("iframe").locator("aside:popover-open blockquote")).to_be_visible()


def test_a_job_is_cancelled_and_refusals_are_told(page, site):
    page.goto("/#research?job=nothing")
    expect(page.get_by_role("alert")).to_contain_text("There is no job")
    with writing_held(site.world.model):
        page.get_by_label("Topic").fill("ferry history")
        page.keyboard.press("Enter")
        page.get_by_role("button", name="Cancel").press("Enter")
        expect(page.get_by_role("status")).to_contain_text("cancelled")
        expect(page.get_by_role("status")).to_be_focused()
    page.get_by_label("Topic").fill("x" * 10_001)
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert").first).to_contain_text("`topic`")


def test_activity_shows_calls_providers_and_spend(page):
    expect(run_tool(page, "search", "web_search", query="ferry tickets")).to_contain_text('"backend": "tavily"')
    page.get_by_role("link", name="Activity").click()
    expect(page.get_by_role("region", name="Recent calls").get_by_role("row").nth(1)).to_contain_text("web_search")
    expect(page.get_by_role("region", name="Timings")).to_contain_text("search/web_search")
    expect(page.get_by_role("region", name="Spend")).to_contain_text(re.compile("openrouter[1-9]"))
    providers = page.get_by_role("region", name="Providers")
    expect(providers).to_contain_text("tavilyhas answered")
    page.get_by_role("button", name="Check keys").click()
    expect(providers).to_contain_text("tavilyaccepted")


def test_a_lost_connection_is_told_and_mends_itself(page):
    page.goto("/#pictures")
    page.route("**/console/activity*", lambda route: route.abort())
    page.get_by_role("link", name="Activity").click()
    expect(page.get_by_role("alert")).to_contain_text("does not answer")
    page.unroute("**/console/activity*")
    expect(page.get_by_role("alert")).to_have_count(0)


def test_the_routes_are_guarded(site):
    for path in ("/", "/console/static/main.js", "/console/activity", "/console/jobs", "/console/folder"):
        assert httpx.get(site.url + path, trust_env=False).status_code == 401
        answer = get(site, path)
        assert answer.status_code == 200 and "default-src 'none'" in answer.headers["content-security-policy"]
    thumbnail = get(site, "/console/thumbnail", path="drawing.svg")
    assert thumbnail.headers["content-type"] == "image/png"
    assert thumbnail.headers["cross-origin-resource-policy"] == "same-origin"
    assert get(site, "/console/thumbnail", path=str(site.root.parent / "outside.png")).status_code == 403
    assert get(site, "/console/folder", path=str(site.root.parent)).status_code == 403
    for path in ("/console/static/..%2Froutes.py", "/console/static/routes.py", "/console/jobs/nothing/report"):
        assert get(site, path).status_code == 404
