"""The views inside a chat: real Chromium, the official app-bridge, the default policy and the real servers."""

import json
import re
from io import BytesIO
from types import SimpleNamespace
from zipfile import ZipFile

import httpx
import pytest
from PIL import Image, ImageDraw

from tests.hub.test_console import HOSTILE_NAME, HOSTILE_PAGE
from tests.standins import World
from tests.support.console import HOSTILE, PHONE, expect, opened, serious_faults, writing_held
from tests.support.library import FERRY_PAGES
from tests.support.processes import serving
from tests.support.views import heard, show_view

pytestmark = pytest.mark.outside


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """With no key."""
    folder = tmp_path_factory.mktemp("views")
    for name, total in (("before", "4200"), ("after", "4700")):
        (folder / "pictures" / name).mkdir(parents=True)
        sign = Image.new("RGB", (1400, 500), "white")
        ImageDraw.Draw(sign).text((30, 60), f"Invoice total {total}", "black", font_size=56)
        sign.save(folder / "pictures" / name / "invoice.png")
    root = folder / "pictures"
    Image.new("RGB", (4000, 2000), "red").save(root / f"{HOSTILE_NAME}.png")
    for number in range(130):
        Image.new("RGB", (40, 40), "blue").save(root / f"p{number:03}.png")
    with World([HOSTILE_PAGE, *FERRY_PAGES[:3]]) as world, serving(folder, root, env=world.env("tavily")) as server:
        addresses = [world.library.address(number) for number in (0, 1, 3)]
        draft = (
            f"# Notes {HOSTILE}\n\n**The crossing** takes 25 minutes in calm weather [2]. A single ticket on the "
            "Lindholm ferry costs 60 euros [3]. Owners have to keep dogs on a lead [3].\n\n"
            f"- The Lindholm ferry has a sign that reads {HOSTILE} on its deck [1].\n\n"
        ) + "\n".join(f"[{number}] {address}" for number, address in enumerate(addresses, 1))
        yield SimpleNamespace(url=server.url, root=root, draft=draft, fares=addresses[2])


@pytest.fixture
def page(chromium, site):
    with opened(chromium, site.url) as page:
        yield page


def evidence(view):
    return view.get_by_role("group", name="Evidence")


def said(page):
    return heard(page, "content")[0]["text"]


def test_a_sentence_opens_its_passage_beside_it_with_a_link_to_the_place(page, site):
    view = show_view(page, "check_citations", "/research/mcp", text=site.draft)
    expect(view.locator(".summary")).to_contain_text("1 of 4 cited sentences needs attention")
    expect(view.locator(".why")).to_have_text(re.compile("gives 6 euros, not 60 euros"))
    expect(view.locator(".prose strong")).to_have_text("The crossing")
    view.locator(".prose").get_by_text("costs 60 euros").click()
    expect(evidence(view).locator("mark")).to_have_text("A single ticket on the Lindholm ferry costs 6 euros.")
    expect(evidence(view).locator("blockquote")).to_contain_text("Children under seven")
    text = view.locator(".prose").bounding_box()
    assert evidence(view).bounding_box()["x"] > text["x"] + text["width"]
    evidence(view).get_by_role("link", name="Open the page").click()
    assert heard(page, "url").startswith(f"{site.fares}#:~:text=A%20single%20ticket")
    assert not serious_faults(view)


def test_markup_in_a_draft_and_a_page_is_text_and_only_a_match_looks_like_a_pass(page, site):
    view = show_view(page, "check_citations", text=site.draft)
    expect(view.get_by_role("heading", level=1)).to_contain_text(HOSTILE)
    view.locator("li .cite").click()
    expect(evidence(view).locator("blockquote")).to_contain_text(HOSTILE)
    assert view.locator("main :is(img, script)").count() == 0
    colour = "cite => getComputedStyle(cite).color.match(/\\d+/g).map(Number)"
    spreads = {}
    for verdict in ("matched", "unchecked"):
        red, green, blue = view.locator(f".cite.{verdict}:not(.chosen)").first.evaluate(colour)
        spreads[verdict] = green - max(red, blue)
    assert spreads["matched"] > 30 and spreads["unchecked"] <= 0


def test_the_filter_and_the_keyboard_lead_through_what_needs_attention(page, site):
    view = show_view(page, "check_citations", text=site.draft)
    expect(view.locator(".beside").first).to_be_hidden()
    view.get_by_role("radio", name="Everything").press("ArrowRight")
    expect(view.locator(".beside:visible")).to_have_text(re.compile("^Source 3: “A single ticket .* 6 euros.”$"))
    prose = view.locator(".prose")
    assert "60 euros" in prose.inner_text() and not re.search("crossing|dogs|sign", prose.inner_text())
    for key in ("ArrowRight", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(evidence(view)).to_be_focused()
    expect(evidence(view)).to_contain_text("Nobody has judged it")
    page.keyboard.press("Escape")
    expect(view.locator(".cite.unchecked").first).to_be_focused()
    view.get_by_role("radio", name="Everything").check()
    view.locator(".cite").first.click()
    view.get_by_role("button", name="Next").click()
    expect(evidence(view)).to_contain_text("60 euros")


def test_a_sentence_with_one_bad_source_is_flagged_counted_once_and_tells_that_first(page, site):
    sources = site.draft.rpartition("\n\n")[2]
    view = show_view(page, "check_citations", text=f"Owners have to keep dogs on a lead [3][1].\n\n{sources}")
    expect(view.get_by_role("heading", level=1)).to_have_text("Checked draft")
    expect(view.locator(".legend .badge")).to_have_text(["1 unsupported", "1 unchecked"])
    for name in ("Needs attention (1)", "Unchecked (1)"):
        view.get_by_role("radio", name=name).check()
        expect(view.locator(".cite:visible")).to_have_count(2)
    view.locator(".said.unsupported").click()
    expect(evidence(view).locator(".badge")).to_have_text(["unsupported", "unchecked"])


def test_a_source_line_at_the_very_end_stays_out_of_the_table_above_it(page, site):
    draft = f"| Ticket | Price |\n| --- | --- |\n| Single | 6 euros |\n\nSource: [1]\n\n[1] {site.fares}"
    view = show_view(page, "check_citations", text=draft)
    expect(view.locator(".prose p")).to_have_text("Source: [1]")
    expect(view.get_by_role("row")).to_have_count(2)


def test_a_citation_never_starts_a_line(page, site):
    view = show_view(page, "check_citations", text=site.draft)
    expect(view.locator(".cite")).to_have_count(4)
    starts = """(prose) => [...Array(150).keys()].filter((more) => {
        prose.style.width = `${250 + more}px`;
        return [...prose.querySelectorAll("p .cite")].some((cite) => cite.offsetLeft - prose.offsetLeft < 10);
    })"""
    assert view.locator(".prose").evaluate(starts) == []


def test_the_buttons_ask_to_mend_and_save_for_word(page, site):
    view = show_view(page, "check_citations", text=site.draft)
    view.get_by_role("button", name="Ask to mend 1 sentence").click()
    assert re.match(r"Mend the 1 flagged sentence of report [0-9a-f]{16}\.", said(page))
    view.get_by_role("button", name="Save as Word").click()
    saved = httpx.get(heard(page, "url"), trust_env=False).content
    assert b"60 euros" in ZipFile(BytesIO(saved)).read("word/document.xml")


def test_a_report_too_long_for_one_result_arrives_whole(page, site):
    draft = "\n\n".join(f"A ticket on boat {n} costs 6 euros [1]." for n in range(400)) + f"\n\n[1] {site.fares}"
    view = show_view(page, "check_citations", text=draft)
    expect(view.locator(".proof")).to_have_count(400)
    assert heard(page, "answered")["arguments"]["start"] > 0


def test_a_dossier_shows_and_a_failure_is_told(page):
    view = show_view(page, "research", topic="Lindholm ferry fares")
    expect(view.locator(".prose")).to_contain_text("costs 6 euros")
    view = show_view(page, "check_citations", text="It cites nothing.")
    expect(view.get_by_role("alert")).to_contain_text("The text cites nothing")


@pytest.mark.parametrize("wait_s", [1, 45], ids=["after the call", "during the call"])
def test_the_plan_and_progress_show_and_then_the_report(chromium, tmp_path, wait_s):
    with (
        World() as world,
        serving(tmp_path, env=world.env("tavily", "openrouter", SCOUTKIT_WAIT_S=wait_s)) as site,
        opened(chromium, site.url) as page,
    ):
        with writing_held(world.model):
            view = show_view(page, "research", topic="The Lindholm ferry in depth", depth="deep")
            expect(view.get_by_role("list", name="Plan")).to_contain_text(re.compile("sources so far: [1-9]"))
            expect(view.get_by_role("log")).to_contain_text("Writing")
            page.wait_for_function(f"Boolean(window.resultAt) === {json.dumps(wait_s == 1)}")
            assert not serious_faults(view)
        expect(view.locator(".prose")).to_contain_text("Marta Eklund")
        view = show_view(page, "web_search_deep", "/search/mcp", query="ferry fares")
        expect(view.locator(".cite").first).to_be_visible()
        assert "report_view" not in page.request.get("/console/activity").text()


def test_the_grid_loads_as_it_scrolls_and_picked_pictures_go_to_the_assistant(page, site):
    view = show_view(page, "list_images", "/images/mcp", directoryPath=".", limit=5)
    expect(view.get_by_role("link", name=f"{HOSTILE_NAME}.png").locator("img")).to_have_js_property("naturalWidth", 320)
    expect(view.locator(".tile")).to_have_count(60)
    assert view.locator("img[src]").count() < 40
    view.get_by_label(f"Pick {HOSTILE_NAME}.png").check()
    for count in (120, 131):
        view.locator("main").evaluate("main => main.scrollTo(0, main.scrollHeight)")
        expect(view.locator(".tile")).to_have_count(count)
    view.get_by_label("Pick p129.png").check()
    expect(view.locator("img.thumb").last).to_have_js_property("naturalWidth", 40)
    view.get_by_label("Ask about them").fill("Which is larger?")
    page.keyboard.press("Enter")
    question, _, _, *paths = said(page).splitlines()
    assert question == "Which is larger?"
    assert list(map(json.loads, paths)) == [str(site.root / name) for name in (f"{HOSTILE_NAME}.png", "p129.png")]
    assert not serious_faults(view)


def test_the_grid_keeps_the_calls_filters_and_can_search(page):
    view = show_view(page, "list_images", directory_path=".", pattern="invoice", recursive="true", minBytes=10)
    expect(view.locator(".tile small")).to_have_text(["in after", "in before"])
    view.get_by_label("Find pictures").fill("p007")
    page.keyboard.press("Enter")
    expect(view.locator(".tile")).to_have_text(["p007.png"])


def test_a_folder_whose_name_is_a_zero_opens(page, site):
    (site.root / "0").mkdir()
    Image.new("RGB", (40, 40)).save(site.root / "0" / "only.png")
    view = show_view(page, "list_images", directoryPath="0", minBytes=0)
    expect(view.locator(".tile")).to_have_text(["only.png"])


def test_a_dragged_region_is_zoomed_and_goes_to_the_assistant(page, site):
    view = show_view(page, "read_image", filePath=f"{HOSTILE_NAME}.png")
    expect(view.get_by_role("heading", level=1)).to_have_text(f"{HOSTILE_NAME}.png")
    expect(view.get_by_role("button", name="Send")).to_be_in_viewport()
    box = view.locator(".picker").bounding_box()
    page.mouse.move(box["x"] + 0.25 * box["width"], box["y"] + 0.5 * box["height"])
    page.mouse.down()
    page.mouse.move(box["x"] + 0.75 * box["width"], box["y"] + 0.75 * box["height"])
    page.mouse.up()
    view.get_by_label("Ask about this region").press("Enter")
    asked = json.loads(re.search(r"read_image\((.*)\) shows", said(page))[1])
    assert asked["filePath"] == str(site.root / f"{HOSTILE_NAME}.png")
    assert list(map(int, asked["region"].split(","))) == pytest.approx([1000, 1000, 2000, 500], abs=12)
    assert not serious_faults(view)
    page.keyboard.press("Escape")
    view.get_by_role("button", name="Zoom in").click()
    expect(view.locator(".about-picture")).to_contain_text("Region: 1000,500,2000,1000")


def test_a_comparison_slides_tells_its_files_apart_and_zooms_to_a_change(page):
    view = show_view(page, "compare_images", filePath="before/invoice.png", otherPath="after/invoice.png")
    expect(view.locator(".sides bdi")).to_have_text(["◀ before/invoice.png", "after/invoice.png ▶"])
    expect(view.locator(".changes")).to_contain_text("“4200” became “4700”")
    view.get_by_label("Mark changes").uncheck()
    looks = []
    for key in ("Home", "End"):
        view.get_by_role("slider").press(key)
        looks.append(Image.open(BytesIO(view.locator(".picker").screenshot())).crop((20, 20, 600, 200)).tobytes())
    assert looks[0] != looks[1] and not serious_faults(view)
    view.get_by_role("slider").fill("50")
    view.locator(".divider").drag_to(view.locator(".picker"), target_position={"x": 0, "y": 20})
    expect(view.get_by_role("slider")).to_have_value("0")
    view.locator(".changes a").click()
    expect(view.locator(".picker img")).to_have_count(2)
    expect(view.locator(".picker")).to_have_count(2)
    expect(view.locator(".picker img").last).to_have_js_property("naturalWidth", 360)


def test_a_view_follows_the_hosts_theme_and_size(page, site):
    host = {
        "theme": "dark",
        "containerDimensions": {"maxHeight": 300},
        "availableDisplayModes": ["inline", "fullscreen"],
    }
    view = show_view(page, "check_citations", host=host, text=site.draft)
    expect(view.locator("body")).to_have_css("background-color", "rgb(22, 29, 33)")
    expect(page.locator("iframe")).to_have_css("height", "300px")
    page.evaluate(
        "bridge.setHostContext({theme: 'light', styles: {variables: {'--color-background-primary': '#fafaf0'}}})"
    )
    expect(view.locator("body")).to_have_css("background-color", "rgb(250, 250, 240)")
    view.get_by_role("button", name="Expand").click()
    expect(view.get_by_role("button", name="Shrink")).to_be_visible()


def test_each_view_fits_a_phone(chromium, site):
    with opened(chromium, site.url, **PHONE) as page:
        for tool, arguments, ready in (
            ("list_images", {"directoryPath": "."}, ".tile"),
            ("read_image", {"filePath": f"{HOSTILE_NAME}.png"}, ".picker"),
            ("compare_images", {"filePath": "p001.png", "otherPath": "after/invoice.png"}, ".picker"),
            ("check_citations", {"text": site.draft}, ".cite"),
        ):
            view = show_view(page, tool, **arguments)
            expect(view.locator(ready).first).to_be_visible()
            assert view.locator("main").evaluate("main => main.scrollWidth <= main.clientWidth"), tool
            assert not serious_faults(view), tool
        view.locator(".cite").nth(1).tap()
        expect(evidence(view).locator("mark")).to_be_in_viewport()
        sentence = view.locator(".cite.chosen").bounding_box()
        assert sentence["y"] + sentence["height"] <= evidence(view).bounding_box()["y"]


def test_the_exported_page_does_the_same_with_no_script(chromium, page, site):
    view = show_view(page, "check_citations", text=site.draft)
    expect(view.locator(".report")).to_be_visible()
    exported = page.request.get(f"/console/jobs/{heard(page, 'answered')['arguments']['job_id']}/export/html").text()
    with chromium.new_context(java_script_enabled=False) as context:
        paper = context.new_page()
        paper.set_content(exported)
        paper.get_by_role("radio", name="Needs attention").check()
        expect(paper.locator(".cite:visible")).to_have_count(1)
        paper.locator(".prose").get_by_text("costs 60 euros").click()
        expect(evidence(paper).locator("mark")).to_contain_text("costs 6 euros")
