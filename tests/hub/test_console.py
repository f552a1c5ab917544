"""The console in real Chromium, behind a token, with hostile text in every place that outside text reaches."""

import os
import re
from types import SimpleNamespace

import httpx
import pytest
from PIL import Image, ImageDraw

from tests.standins import World
from tests.support.console import (
    HOSTILE,
    PHONE,
    TOKEN,
    expect,
    get,
    opened,
    post,
    run_tool,
    serious_faults,
    tab_to,
    writing_held,
)
from tests.support.library import FERRY_PAGES, Document
from tests.support.processes import serving, started

pytestmark = pytest.mark.outside

# Windows allows no angle brackets in a name.
HOSTILE_NAME = "' onerror='alert(3) &amp; #%41" + '"><img src=x onerror=alert(4)>' * (os.name != "nt")
HOSTILE_PAGE = Document(f"Ferry </title>{HOSTILE}", f"The Lindholm ferry has a sign that reads {HOSTILE} on its deck.")
DRAWING = '<svg xmlns="http://www.w3.org/2000/svg" width="90" height="60" onload="alert(5)"><circle r="40"/></svg>'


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
    (root / "kinds").mkdir()
    pages = [Image.new("RGB", (200, 100), colour) for colour in ("red", "green", "blue", "black", "white")]
    pages[0].save(root / "kinds" / "pages.tiff", save_all=True, append_images=pages[1:])
    Image.new("RGB", (800, 12_000), "white").save(root / "kinds" / "long.png")
    (root / "search").mkdir()
    fractal = Image.effect_mandelbrot((600, 400), (-2, -1, 1, 1), 40).convert("RGB")
    fractal.save(root / "search" / "fractal.png")
    fractal.resize((450, 300)).save(root / "search" / "smaller.jpg")
    for name, words in (("invoice", "Invoice total 4200"), ("menu", "Soup of the day")):
        sign = Image.new("RGB", (700, 200), "white")
        ImageDraw.Draw(sign).text((30, 60), words, "black", font_size=56)
        sign.save(root / "search" / f"{name}.png")
    with World([HOSTILE_PAGE, *FERRY_PAGES[:3]]) as world:
        env = world.env("tavily", "openrouter", SCOUTKIT_TOKEN=TOKEN, SCOUTKIT_CACHE_TTL_S=0)
        with serving(folder, root, env=env) as server:
            yield SimpleNamespace(url=server.url, world=world, root=root)


@pytest.fixture
def page(chromium, site):
    with opened(chromium, site.url) as page:
        yield page


def test_the_printed_link_signs_a_browser_in(chromium, tmp_path):
    with (
        started("scoutkit", "serve", "--port", 0, tmp_path, folder=tmp_path) as server,
        chromium.new_context() as context,
    ):
        page, statuses = context.new_page(), set()
        page.on("response", lambda response: statuses.add(response.status))
        with page.expect_response("**/console/**"):
            page.goto(re.search(r"Open the console: (\S+)", server.log.read_text())[1])
        page.get_by_role("link", name="Pictures").click()
        expect(page.get_by_role("button", name="Find")).to_be_visible()
        assert "token" not in page.url and 401 not in statuses


def test_every_tool_has_a_form_with_all_its_arguments(page):
    page.goto("/#tools")
    links = page.get_by_role("navigation", name="Tools").get_by_role("link")
    expect(links.last).to_be_visible()
    assert links.count() > 10
    for link in links.all():
        link.click()
        expect(page.get_by_role("heading", level=1)).to_have_text(link.inner_text())
        definition = page.locator("form details pre").evaluate("pre => JSON.parse(pre.textContent)")
        names = page.locator(".field [name]").evaluate_all("inputs => inputs.map(input => input.name)")
        assert names == list(definition["inputSchema"]["properties"])


def test_a_tool_runs_by_keyboard_and_shows_the_models_text(page, site):
    page.goto("/#tools")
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
    expect(result).to_contain_text("failed")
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
    page.locator(".tile").last.scroll_into_view_if_needed()
    page.mouse.wheel(0, 2000)
    expect(page.locator(".tile")).to_have_count(65)
    page.get_by_label("Find pictures").fill("64")
    page.keyboard.press("Enter")
    expect(page.locator(".tile")).to_have_text(["64.png"])
    expect(page.get_by_label("Find pictures")).to_be_focused()


def test_dragging_zooms_in_the_originals_pixels(page):
    page.goto("/#pictures")
    page.get_by_role("link", name=f"{HOSTILE_NAME}.png").click()
    expect(page.locator(".picker img")).to_have_js_property("naturalWidth", 1568)
    box = page.locator(".picker").bounding_box()
    page.mouse.move(box["x"] + 0.9 * box["width"], box["y"] + 0.9 * box["height"])
    page.mouse.down()
    page.mouse.move(box["x"] + 0.6 * box["width"], box["y"] + 0.6 * box["height"])
    page.mouse.up()
    caption = page.locator(".about-picture pre")
    expect(caption).to_contain_text("Region:")
    region = re.search(r"Region: (\S+)", caption.inner_text())[1]
    assert list(map(int, region.split(","))) == pytest.approx([2400, 1200, 1200, 600], abs=10)
    page.get_by_role("button", name="Metadata").click()
    expect(page.locator(".about-picture")).to_contain_text("Size: 4000x2000")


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
        expect(page.locator(".about-picture pre")).to_contain_text(caption)
        expect(picker).to_be_focused()
    page.keyboard.press("Escape")
    expect(tile).to_be_focused()


def test_research_is_watched_live_and_a_citation_opens_its_quote(page, site):
    page.goto("/#research")
    with writing_held(site.world.model):
        page.get_by_label("Topic", exact=True).fill(f"Lindholm ferry {HOSTILE}")
        page.keyboard.press("Enter")
        expect(page.get_by_role("log")).to_contain_text("Writing")
        expect(page.get_by_role("status")).to_contain_text("running")
        expect(page.get_by_role("heading", level=1)).to_contain_text(HOSTILE)
    report = page.locator(".report")
    expect(report.locator(".prose")).to_contain_text(HOSTILE)
    expect(report.locator(".appendix").get_by_role("link", name=HOSTILE)).to_be_visible()
    assert report.locator("script, img, [href^=javascript]").count() == 0
    report.locator("button.matched").first.press("Enter")
    card = report.get_by_role("group", name="Evidence")
    expect(card).to_contain_text("matched")
    assert any(card.locator("mark").inner_text() in each.text for each in site.world.library.documents)
    with page.context.expect_page() as tab:
        card.get_by_role("link", name="Open the page").click()
    tab.value.wait_for_url(f"{site.world.library.url}/page/*")


def test_a_job_of_another_client_is_listed_and_has_a_report(page):
    expect(run_tool(page, "search", "web_search_deep", query="ferry fares")).to_contain_text('"checks"')
    page.get_by_role("link", name="Research", exact=True).click()
    page.get_by_role("link", name="ferry fares").click()
    page.locator("button.cite").first.click()
    expect(page.get_by_role("group", name="Evidence").locator("blockquote")).to_be_visible()


def test_a_job_is_cancelled_and_refusals_are_told(page, site):
    page.goto("/#research?job=nothing")
    expect(page.get_by_role("alert")).to_contain_text("There is no job")
    with writing_held(site.world.model):
        page.get_by_label("Topic", exact=True).fill("ferry history")
        page.keyboard.press("Enter")
        page.get_by_role("button", name="Cancel").press("Enter")
        expect(page.get_by_role("status")).to_contain_text("cancelled")
        expect(page.get_by_role("status")).to_be_focused()
    page.get_by_label("Topic", exact=True).fill("x" * 10_001)
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert").first).to_contain_text("10,000")


def test_activity_shows_calls_providers_and_spend(page):
    expect(run_tool(page, "search", "web_search", query="ferry tickets")).to_contain_text('"backend": "tavily"')
    page.get_by_role("link", name="Activity").click()
    expect(page.get_by_role("region", name="Recent calls").get_by_role("row").nth(1)).to_contain_text("Web answer")
    expect(page.get_by_role("region", name="Timings")).to_contain_text("Web answer")
    expect(page.get_by_role("region", name="Spend")).to_contain_text(re.compile("openrouter[1-9]"))
    providers = page.get_by_role("region", name="Providers")
    expect(providers).to_contain_text("tavilyanswering")
    page.get_by_role("button", name="Check keys").click()
    expect(providers).to_contain_text("tavilyaccepted")
    expect(providers).to_contain_text("bravenot set")


def test_a_lost_connection_is_told_and_mends_itself(page):
    page.goto("/#pictures")
    page.route("**/console/activity*", lambda route: route.abort())
    page.get_by_role("link", name="Activity").click()
    expect(page.get_by_role("alert")).to_contain_text("does not answer")
    page.unroute("**/console/activity*")
    expect(page.get_by_role("alert")).to_have_count(0)


def test_the_routes_are_guarded(site):
    for path in ("/", "/console/static/main.js", "/console/activity", "/console/jobs", "/console/setup"):
        assert httpx.get(site.url + path, trust_env=False).status_code == 401
        answer = get(site, path)
        assert answer.status_code == 200 and "default-src 'none'" in answer.headers["content-security-policy"]
    drawing = get(site, "/console/pictures", want="picture", file="drawing.svg")
    assert drawing.json()["source"].startswith("data:image/png;")
    assert drawing.headers["cross-origin-resource-policy"] == "same-origin"
    assert get(site, "/console/pictures", want="picture", file=str(site.root.parent / "outside.png")).status_code == 403
    for path in ("/console/static/..%2Froutes.py", "/console/static/routes.py", "/console/jobs/nothing/report"):
        assert get(site, path).status_code == 404


def every_job(site):
    return [job for view in ("research", "check") for job in get(site, "/console/jobs", view=view).json()["jobs"]]


def test_another_site_can_change_nothing(site):
    job = post(site, "/console/check", text=f"The ferry is old ([a]({site.world.library.address(1)})).").json()[
        "job_id"
    ]
    kept = {each["job_id"] for each in every_job(site)}
    as_json = {"Content-Type": "application/json"}
    for path in ("research", "check", *(f"jobs/{job}/{act}" for act in ("again", "resume", "cancel", "delete"))):
        url, body = f"{site.url}/console/{path}", '{"topic": "tides", "text": "tides"}'
        assert httpx.post(url, content=body, headers=as_json, trust_env=False).status_code == 401
        assert get(site, f"/console/{path}").status_code == 405
        for headers in (
            {"Content-Type": "text/plain"},
            as_json | {"Origin": "https://elsewhere.example"},
            as_json | {"Sec-Fetch-Site": "same-site"},
        ):
            assert httpx.post(url, content=body, headers=headers, auth=("", TOKEN), trust_env=False).status_code == 403
    assert {each["job_id"] for each in every_job(site)} == kept
    assert post(site, "/console/research", topic=5).status_code == 400


def drag(page, start, end):
    box = page.locator(".picker").bounding_box()
    page.mouse.move(box["x"] + start[0] * box["width"], box["y"] + start[1] * box["height"])
    page.mouse.down()
    page.mouse.move(box["x"] + end[0] * box["width"], box["y"] + end[1] * box["height"])
    page.mouse.up()


def test_padding_does_not_count_as_picture(page):
    page.goto("/#pictures?file=kinds/long.png&region=100,500,400,16")
    expect(page.locator(".about-picture pre")).to_contain_text("padded")
    picker, image = page.locator(".picker").bounding_box(), page.locator(".picker img").bounding_box()
    assert image["height"] == pytest.approx(2 * picker["height"], abs=1)
    drag(page, (0.25, 0.5), (0.75, 0.99))
    expect(page.locator(".about-picture pre")).to_contain_text("Region: 200,508,200,8")


def test_frames_and_tiles_are_stepped_through(page):
    page.goto("/#pictures?file=kinds/pages.tiff")
    for number in (2, 3):
        page.get_by_role("button", name="Next frame").click()
        expect(page.locator(".about-picture pre")).to_contain_text(f"Frame {number} of 5")
    page.goto("/#pictures?file=kinds/long.png")
    page.get_by_label("Tile", exact=True).fill("3")
    page.keyboard.press("Enter")
    expect(page.locator(".about-picture pre")).to_contain_text("Tile 3 of")
    page.evaluate("document.activeElement.blur()")
    page.keyboard.press("Escape")
    expect(page.locator(".about-picture pre")).to_contain_text("overview")


def test_a_cleared_filter_and_a_changed_folder_show_what_is_there(page, site):
    folder = site.root / "changing"
    folder.mkdir()
    Image.new("RGB", (40, 40)).save(folder / "a.png")
    page.goto("/#pictures?folder=changing&pattern=nothing")
    expect(page.get_by_role("status")).to_have_text("0 pictures")
    page.get_by_label("Find pictures").fill("")
    expect(page.locator("img.thumb")).to_have_js_property("naturalWidth", 40)
    page.locator(".tile").click()
    expect(page.get_by_role("application")).to_be_visible()
    for name in ("a.png", "b.png"):
        Image.new("RGB", (90, 90)).save(folder / name)
    page.go_back()
    expect(page.locator(".tile")).to_have_text(["a.png", "b.png"])
    expect(page.locator("img.thumb").first).to_have_js_property("naturalWidth", 90)


def test_pictures_are_found_by_words_and_as_copies_and_are_compared(page):
    page.goto("/#pictures?folder=search")
    page.get_by_label("Duplicates").check()
    expect(page.locator(".tile")).to_have_text(["fractal.pngGroup 1, similar", "smaller.jpgGroup 1, similar"])
    expect(page.get_by_label("Order")).to_be_hidden()
    page.keyboard.press("Escape")
    expect(page.locator(".tile")).to_have_count(4)
    page.get_by_label("Where to look").select_option("text")
    page.get_by_label("Find pictures").fill("soup")
    page.keyboard.press("Enter")
    expect(page.locator(".tile")).to_have_text(["menu.png“Soup of the day”"], timeout=90_000)
    expect(page.get_by_label("Order").locator(":checked")).to_have_text("Best match")
    page.locator(".tile").click()
    page.get_by_role("link", name="Compare with").click()
    page.get_by_role("link", name="invoice.png").click()
    expect(page.locator(".changes")).to_contain_text("Invoice")
    assert not serious_faults(page)


def test_copies_can_be_put_in_another_order(page):
    page.goto("/#pictures?folder=search&file=search/fractal.png")
    page.get_by_role("link", name="Find copies").click()
    page.get_by_label("Order").select_option("size")
    page.wait_for_url(re.compile("similar_to=.*sort=size"))
    expect(page.locator(".tile bdi")).to_have_text(["smaller.jpg"])


def test_pictures_come_back_by_themselves_after_an_outage(page):
    page.goto("/#tools")
    expect(page.get_by_role("heading", level=1)).to_be_visible()
    page.route("**/*", lambda route: route.abort())
    page.get_by_role("link", name="Pictures").click()
    expect(page.get_by_role("alert")).to_have_count(1)
    page.unroute("**/*")
    expect(page.get_by_role("link", name="drawing.svg")).to_be_visible()
    expect(page.get_by_role("alert")).to_have_count(0)


@pytest.mark.parametrize(("server", "tool"), [("research", "quick_search"), ("search", "web_search")])
def test_a_search_result_is_a_link_and_can_be_read(page, site, server, tool):
    hit = (
        run_tool(page, server, tool, query="ferry fares ticket").get_by_role("listitem").filter(has_text="Ferry fares")
    )
    expect(hit.get_by_role("link")).to_have_attribute("href", site.world.library.address(3))
    assert not serious_faults(page)
    hit.get_by_role("button", name="Read this").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("read_url")
    expect(page.get_by_role("region", name="Result")).to_contain_text("Dogs must stay on a lead")
    expect(page.get_by_role("region", name="Result")).to_be_focused()


def test_the_first_field_follows_the_header_and_keeps_its_text(page):
    page.goto("/#tools")
    expect(page.get_by_label("query")).to_be_visible()
    for _ in range(6):
        page.keyboard.press("Tab")
    page.keyboard.type("kept words")
    page.reload()
    expect(page.get_by_label("query")).to_have_value("kept words")


def test_a_false_claim_stands_out_in_the_tools_result(page, site):
    draft = f"A single ticket on the Lindholm ferry costs 60 euros ([fares]({site.world.library.address(3)}))."
    result = run_tool(page, "research", "check_citations", text=draft)
    expect(result.locator("[role=status] .badge")).to_have_text("1 unsupported")
    expect(result.locator(".problem")).to_contain_text("costs 60 euros")
    assert not serious_faults(page)


def test_a_pasted_draft_is_marked_sentence_by_sentence(page, site):
    notice, fares = site.world.library.address(1), site.world.library.address(3)
    draft = (
        f"# Notes\n\nThe crossing takes 25 minutes in calm weather [1]. "
        f"A single ticket on the Lindholm ferry costs 60 euros [2].\n\n"
        f"Penguins steer the boat at night [2].\n\nI like it {HOSTILE}.\n\n[1] {notice}\n[2] {fares}"
    )
    page.goto("/#check")
    page.get_by_label("Draft", exact=True).fill(draft)
    page.reload()
    page.get_by_label("Draft", exact=True).press("Control+Enter")
    expect(page.locator(".legend .badge")).to_have_text(["2 unsupported", "1 matched", "1 with no source"])
    assert not serious_faults(page)
    page.locator(".cite").nth(1).press("Enter")
    expect(page.get_by_role("group", name="Evidence").locator("mark")).to_contain_text("costs 6 euros")
    assert not serious_faults(page)
    page.keyboard.press("Escape")
    expect(page.locator(".cite").nth(1)).to_be_focused()


def test_a_check_shows_as_written_and_is_edited_and_checked_again(page, site):
    rows = "| Ticket | Price |\n| --- | ---: |\n| Single ticket | 60 euros |"
    wrong = "A single ticket on the Lindholm ferry costs 60 euros [1]."
    draft = f"# Fares of 2026\n\n{rows}\n\nSource: [1]\n\n{wrong}\n\n[1] {site.world.library.address(3)}"
    page.goto(f"/#check?job={post(site, '/console/check', text=draft).json()['job_id']}")
    expect(page.get_by_role("heading", level=1)).to_have_text("Fares of 2026")
    expect(page.get_by_role("columnheader")).to_have_text(["Ticket", "Price"])
    expect(page.locator(".prose p").first).to_have_text("Source: [1]")
    expect(page.locator("td .cite")).to_be_visible()
    expect(page.locator("p .cite")).to_have_attribute("title", "unsupported")
    page.locator("p .cite").click()
    page.get_by_role("button", name="Edit").click()
    expect(page.get_by_label("Draft", exact=True)).to_have_value(draft)
    assert page.evaluate("String(getSelection())") == wrong.removesuffix(" [1].")
    page.get_by_label("Draft", exact=True).fill(draft.replace("60 euros", "6 euros"))
    page.keyboard.press("Control+Enter")
    expect(page.get_by_role("cell").last).to_contain_text("6 euros")
    expect(page.locator("p .cite")).to_have_attribute("title", "matched")
    expect(page.get_by_role("navigation", name="Checks").get_by_text("Fares of 2026")).to_have_count(2)
    assert "Fares of 2026" not in get(site, "/console/jobs", view="research").text


def test_copies_and_names_are_found_in_other_folders_and_find_looks_again(page, site):
    picture = Image.effect_mandelbrot((400, 300), (-1, 0, -0.5, 0.4), 40)
    for name in ("trip/day one/harbour.png", "backup/kept.png"):
        (site.root / name).parent.mkdir(parents=True)
        picture.save(site.root / name)
    page.goto("/#pictures")
    page.get_by_label("Find pictures").fill("harbour")
    page.keyboard.press("Enter")
    expect(page.locator(".tile bdi")).to_have_text(["harbour.png"])
    expect(page.locator(".tile small")).to_have_text(["in trip/day one"])
    Image.new("RGB", (40, 40)).save(site.root / "trip" / "harbour2.png")
    page.get_by_role("button", name="Find").click()
    expect(page.locator(".tile")).to_have_count(2)
    page.goto("/#pictures?folder=trip/day one&file=trip/day one/harbour.png")
    page.get_by_role("link", name="Find copies").click()
    expect(page.locator(".tile bdi")).to_have_text(["kept.png"])
    page.goto("/#pictures?folder=trip&similar_to=trip/day one/harbour.png&recursive=yes")
    expect(page.get_by_text("No copies were found here. Choose a folder further up")).to_be_visible()
    page.get_by_role("navigation", name="Path").get_by_role("link").first.click()
    expect(page.locator(".tile bdi")).to_have_text(["kept.png"])
    page.goto("/#pictures?duplicates=yes&pattern=zebra")
    expect(page.get_by_text("No copies were found here.", exact=True)).to_be_visible()


def test_a_search_that_fails_gives_advice_in_the_screens_words(page):
    page.goto("/#pictures?folder=search&text=!!!")
    expect(page.get_by_role("alert")).to_have_text(re.compile("^What you typed has no letters or digits. Give a few"))
    page.goto("/#pictures?folder=search&pattern=zebra")
    expect(page.get_by_text("Nothing was found. Try other words")).to_be_visible()


def test_a_result_keeps_the_focus_while_a_search_goes_on(page, site):
    found = get(site, "/console/pictures", want="folder", folder="search").json()
    shown = SimpleNamespace(count=2)
    page.route(
        "**/*want=folder*",
        lambda route: route.fulfill(json=found | {"images": found["images"][: shown.count], "unread": 4 - shown.count}),
    )
    page.goto("/#pictures?text=anything")
    page.locator(".tile").nth(1).focus()
    shown.count = 4
    expect(page.locator(".tile")).to_have_count(4)
    expect(page.locator(".tile").nth(1)).to_be_focused()


def test_leaving_a_comparison_leads_back_to_the_place_that_was_left(page):
    page.goto("/#pictures")
    page.get_by_role("link", name=HOSTILE_NAME, exact=True).click()
    page.get_by_role("button", name="Show more").scroll_into_view_if_needed()
    page.get_by_role("link", name="63.png").click()
    for steps in (["Cancel"], ["01.png", "← Back"]):
        page.get_by_role("link", name="Compare with").press("Enter")
        expect(page.get_by_role("link", name="Cancel")).to_be_focused()
        for name in steps:
            page.get_by_role("link", name=name).click()
        expect(page.get_by_role("heading", level=1)).to_have_text("63.png")
    page.get_by_role("link", name="← Folder").click()
    expect(page.get_by_role("link", name="63.png")).to_be_focused()


def test_a_tool_that_is_run_while_the_server_is_down_says_so(page):
    page.goto("/#tools?server=images&tool=list_images")
    expect(page.get_by_role("heading", level=1)).to_have_text("list_images")
    page.route("**/*", lambda route: route.abort())
    page.get_by_role("button", name="Run", exact=True).click()
    expect(page.locator("#connection")).to_be_visible()
    page.unroute("**/*")
    expect(page.locator("#connection")).to_be_hidden()
    expect(page.get_by_role("region", name="Result")).to_contain_text("The server did not answer")


def test_a_check_says_that_a_source_could_not_be_read(page, site):
    page.goto("/#check")
    page.get_by_label("Draft", exact=True).fill(
        f"A ticket costs 6 euros [1]. Dogs are free [1].\n\n[1] {site.world.library.url}/x"
    )
    page.keyboard.press("Control+Enter")
    expect(page.locator(".why")).to_have_text(["the source could not be read"] * 2)


def test_a_phone_reaches_every_tool_sees_the_result_and_scrolls_over_a_picture(chromium, site):
    with opened(chromium, site.url, **PHONE) as page:
        result = run_tool(page, "research", "quick_search", query="ferry")
        expect(result.get_by_role("link").first).to_be_in_viewport()
        expect(page.get_by_label("Tool", exact=True).locator("option")).to_have_count(page.locator(".broad a").count())
        page.goto("/#pictures?file=kinds/long.png&tile=1")
        expect(page.get_by_role("application")).to_be_visible()
        box, touch = page.locator(".picker").bounding_box(), page.context.new_cdp_session(page)

        def swipe():
            for step, kind in enumerate(["touchStart", *["touchMove"] * 5, "touchEnd"]):
                point = {"x": box["x"] + 30 + 8 * step, "y": box["y"] + 170 - 25 * step}
                touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [point] * (kind != "touchEnd")})

        swipe()
        expect(page.locator("header")).not_to_be_in_viewport(ratio=1, timeout=10_000)
        assert "region" not in page.url
        page.reload()
        page.get_by_role("button", name="Zoom by dragging").click()
        box = page.locator(".picker").bounding_box()
        swipe()
        page.wait_for_url(re.compile("region="))


@pytest.mark.parametrize("screen", [{}, PHONE], ids=["desk", "phone"])
def test_no_view_has_a_serious_fault_or_overflows(chromium, site, screen):
    job = post(site, "/console/research", topic="Lindholm ferry").json()["job_id"]
    with opened(chromium, site.url, **screen) as page:
        exported = f"/console/jobs/{job}/export/html"
        page.route("**/copy", lambda route: route.fulfill(body=get(site, exported).text, content_type="text/html"))
        for address, ready in {
            "/#research": ".jobs a",
            f"/#research?job={job}": ".report",
            "/#check": "textarea",
            "/#tools": ".pair form",
            "/#pictures": ".tile",
            "/#pictures?file=kinds/pages.tiff": ".picker",
            "/#activity": ".about",
            "/copy": ".cite",
        }.items():
            page.goto(address)
            expect(page.locator(ready).first).to_be_visible()
            assert not serious_faults(page), address
            assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"], address
