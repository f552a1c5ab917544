"""Jobs in the console, in real Chromium. A call waits one second here, so that every held job outlasts its wait."""

import json
import re
import time
from contextlib import ExitStack, contextmanager
from io import BytesIO
from types import SimpleNamespace
from zipfile import ZipFile

import httpx
import pytest

from tests.standins import World
from tests.support.console import call_tool, expect, get, opened, post, run_tool, serious_faults, writing_held
from tests.support.loopback import free_port
from tests.support.processes import serving, wait_until

pytestmark = pytest.mark.outside


@contextmanager
def served(folder, world, *keyed, port=0):
    env = world.env(*keyed, SCOUTKIT_WAIT_S=1, SCOUTKIT_CACHE_TTL_S=0)
    with serving(folder, "--port", port, env=env) as server:
        yield SimpleNamespace(url=server.url, world=world, process=server)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with World() as world, served(tmp_path_factory.mktemp("console"), world, "tavily", "openrouter") as site:
        yield site


@pytest.fixture
def page(chromium, site):
    with opened(chromium, site.url, permissions=["clipboard-read", "clipboard-write"]) as page:
        yield page


def start(page, topic):
    """Gives the id of the job that the page then shows."""
    page.get_by_label("Topic", exact=True).fill(topic)
    with page.expect_response("**/console/research*") as answer:
        page.keyboard.press("Enter")
    job = answer.value.json()["job_id"]
    page.wait_for_url(f"**job={job}")
    return job


def state(site, job):
    return get(site, f"/console/jobs/{job}").json()


def wait_for_writing(site, job):
    wait_until(lambda: any("Writing" in step for step in state(site, job)["progress"]), "the writing")


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def activity_row(page, words):
    return page.get_by_role("region", name="Recent calls").get_by_role("row").filter(has_text=words)


def test_a_report_is_downloaded_copied_and_printed(page):
    page.goto("/")
    start(page, "Lindholm ferry fares")
    files = {}
    for form in ("Word", "Web page", "Markdown", "BibTeX references"):
        press(page, "Download")
        with page.expect_download() as saved:
            press(page, form)
        files[saved.value.suggested_filename.removeprefix("lindholm-ferry-fares.")] = saved.value.path().read_bytes()
    assert b"6 euros" in ZipFile(BytesIO(files["docx"])).read("word/document.xml")
    assert b"6 euros" in files["html"] and b"/page/2" in files["bib"]
    press(page, "Copy")
    expect(page.get_by_text("Copied")).to_be_visible()
    assert page.evaluate("navigator.clipboard.readText()") == files["md"].decode()
    page.locator(".prose").select_text()
    page.keyboard.press("Control+C")
    assert re.search(r"6 euros\s*\[\d\]", page.evaluate("navigator.clipboard.readText()"))
    page.evaluate("onbeforeprint = () => (window.printed = true)")
    press(page, "Print")
    wait_until(lambda: page.evaluate("window.printed"), "the printing")
    page.emulate_media(media="print")
    printed = page.locator("body").inner_text()
    assert "6 euros" in printed and "SOURCES" in printed and "Download" not in printed


def test_depth_and_filters_outlive_a_reload_and_documents_need_a_folder(page):
    page.goto("/")
    page.get_by_label("Depth").select_option("deep")
    page.get_by_label("Papers").check()
    page.get_by_text("Filters").click()
    page.get_by_label("Never these sites").fill("example.org")
    page.reload()
    expect(page.get_by_label("Depth")).to_have_value("deep")
    expect(page.get_by_label("Papers")).to_be_checked()
    expect(page.get_by_text("Filters (1 set)")).to_be_visible()
    expect(page.get_by_label(re.compile("My documents.*no folder is set"))).to_be_disabled()


def test_no_button_takes_the_place_of_cancel_and_no_step_is_told_twice(page, site):
    page.goto("/")
    with writing_held(site.world.model):
        start(page, "The ferry as it ends")
        expect(page.get_by_role("log")).to_contain_text("Writing")
        box = page.get_by_role("button", name="Cancel").bounding_box()
        steps = page.get_by_role("log").get_by_role("listitem").all_inner_texts()
    expect(page.get_by_role("button", name="Delete")).to_be_visible()
    middle = [box["x"] + box["width"] / 2, box["y"] + box["height"] / 2]
    assert page.evaluate("([x, y]) => document.elementFromPoint(x, y).closest('button')", middle) is None
    assert len(steps) == len(set(steps)) > 3


def test_the_search_looks_in_the_text_of_reports(page):
    page.goto("/")
    start(page, "Lindholm ferry wombat")
    expect(page.locator(".prose")).to_contain_text("Marta Eklund")
    page.get_by_label("Search Reports").fill("wombat zebra")
    expect(page.get_by_text("None has these words")).to_be_visible()
    page.get_by_label("Search Reports").fill('wombat "marta EKLUND"')
    expect(page.locator(".jobs a")).to_have_count(1)


def test_depth_and_filters_are_sent_the_plan_shows_and_a_follow_up_uses_the_report(page, site):
    page.goto("/")
    page.get_by_label("Depth").select_option("deep")
    page.get_by_text("Filters").click()
    page.get_by_label("Never these sites").fill("example.org")
    with writing_held(site.world.model):
        job = start(page, "The Lindholm ferry in depth")
        expect(page.get_by_role("list", name="Plan")).to_contain_text(re.compile("sources so far: [1-9]"))
        assert not serious_faults(page)
    page.get_by_label("Follow-up").fill("And dogs on the ferry?")
    page.keyboard.press("Enter")
    expect(page.locator(".report").get_by_role("heading", level=1)).to_have_text("And dogs on the ferry?")
    asked = state(site, page.url.rpartition("=")[2])["arguments"]
    assert (asked["follow_up"], asked["exclude_sites"]) == (job, "example.org")
    expect(page.get_by_text("Follows").get_by_role("link")).to_have_attribute("href", f"#research?job={job}")
    post(site, f"/console/jobs/{job}/delete")
    page.reload()
    expect(page.get_by_text("The report that this follows is gone")).to_be_visible()
    press(page, "Run again")
    expect(page.get_by_text("The report that this follows is gone")).to_be_hidden()
    expect(page.get_by_role("status")).to_contain_text("done")


def test_activity_tells_how_a_job_ended_and_not_how_its_call_did(page, site):
    with writing_held(site.world.model):
        run_tool(page, "research", "research", topic="ferry to be cancelled")
        wait_until(lambda: "to be cancelled" in get(site, "/console/jobs").text, "the job")
        page.reload()
        page.get_by_role("link", name="Activity").click()
        row = activity_row(page, "to be cancelled")
        expect(row).to_contain_text("running")
        job = row.get_by_role("link").get_attribute("href").rpartition("=")[2]
        wait_for_writing(site, job)
        time.sleep(2)
        call_tool(site, "research", "get_result", job_id=job, cancel=True)
        expect(row.locator(".badge")).to_have_text("cancelled")
    expect(row).to_contain_text("openrouter, tavily")
    expect(row).to_contain_text("$")
    assert float(row.get_by_role("cell").last.inner_text().removesuffix(" s")) >= 2


def test_the_same_topic_runs_anew_once_it_has_ended(page, site):
    page.goto("/")
    with writing_held(site.world.model):
        first = json.loads(call_tool(site, "research", "research", topic="ferry twice"))["job_id"]
        assert start(page, "ferry twice") == first
        expect(page.get_by_text("already under way")).to_be_visible()
    expect(page.get_by_role("status")).to_contain_text("done")
    assert start(page, "ferry twice") != first


def test_seven_topics_that_begin_alike_each_open_their_own_job(page, site):
    page.goto("/")
    topics = [f"Everything that is known about the Lindholm ferry and its piers, part {n}" for n in range(7)]
    with writing_held(site.world.model):
        jobs = []
        for topic in topics:
            jobs.append(start(page, topic))
            expect(page.get_by_role("heading", level=1)).to_have_text(topic)
        press(page, "Cancel")
        expect(page.get_by_role("status")).to_contain_text("cancelled")
        assert [post(site, f"/console/jobs/{job}/cancel").json()["status"] for job in set(jobs)] == ["cancelled"] * 7


def test_old_jobs_are_paged_searched_opened_in_view_and_deleted(page, site):
    for number in range(55):
        post(site, "/console/check", text=f"Draft number{number:02} cites nothing.")
    page.goto("/#check")
    jobs = page.get_by_role("navigation", name="Checks").get_by_role("link")
    expect(jobs).to_have_count(50)
    press(page, "Show older")
    jobs.filter(has_text="number01").click()
    expect(page.get_by_role("alert")).to_be_in_viewport()
    page.get_by_label("Search Checks").fill("NUMBER01 draft")
    expect(jobs).to_have_count(1)
    press(page, "Delete")
    press(page, "Delete for good")
    expect(page.get_by_text("None has these words")).to_be_visible()
    page.go_back()
    expect(page.get_by_role("alert")).to_have_text(re.compile("^There is no job.*days old.$"))


def test_failures_show_in_activity_and_a_failed_topic_runs_again_whole(chromium, tmp_path):
    topic = "The Lindholm ferry " + "and its long history " * 20 + "to the end"
    with World() as world, served(tmp_path, world, "tavily", "deepseek") as site, opened(chromium, site.url) as page:
        page.goto("/")
        start(page, "Lindholm ferry")
        expect(page.get_by_role("status")).to_contain_text("done")
        page.get_by_role("link", name="Activity").click()
        expect(page.locator(".figures")).to_contain_text("Costnot stated")
        world.tavily.always, world.deepseek.always, world.deepseek.latency_s = 400, 401, 2
        call_tool(site, "research", "quick_search", query="ferry")
        call_tool(site, "research", "research", topic=topic)
        expect(activity_row(page, "long history").locator(".badge")).to_have_text("failed")
        expect(page.get_by_role("region", name="Providers")).to_contain_text("tavilyfailing")
        expect(page.get_by_role("region", name="Providers")).to_contain_text(re.compile("deepseekfailing.*401"))
        assert not serious_faults(page)
        activity_row(page, "long history").get_by_role("link").click()
        expect(page.get_by_role("heading", level=1)).to_have_text(topic)
        world.tavily.always, world.deepseek.always, world.deepseek.latency_s = None, None, 0
        press(page, "Run again")
        expect(page.get_by_role("status")).to_contain_text("done")
        assert state(site, page.url.rpartition("=")[2])["arguments"]["topic"] == topic


def test_after_a_restart_jobs_resume_or_say_that_they_cannot(chromium, tmp_path):
    port = free_port()
    with World() as world, opened(chromium, f"http://127.0.0.1:{port}") as page:
        with writing_held(world.model):
            with served(tmp_path, world, "tavily", "openrouter", port=port) as site:
                jobs = [post(site, "/console/research", topic=f"ferry {n}").json()["job_id"] for n in range(3)]
                for job in jobs:
                    wait_for_writing(site, job)
            with served(tmp_path, world, "tavily", "openrouter", "brave", port=port):
                page.goto(f"/#research?job={jobs[0]}")
                expect(page.locator(".jobs .badge")).to_have_text(["interrupted"] * 3)
                expect(page.get_by_role("button", name="Cancel")).to_be_visible()
                press(page, "Run again")
                expect(page.locator(".jobs .badge")).to_have_text(["running", *["interrupted"] * 2, "cancelled"])
                press(page, "Cancel")
                expect(page.get_by_role("status")).to_contain_text("cancelled")
                page.goto("/#research")
            expect(page.get_by_role("alert")).to_have_count(1)
        with served(tmp_path, world, "tavily", "openrouter", port=port):
            expect(page.locator(".jobs .badge")).to_have_text(["cancelled", "done", "done", "cancelled"])
            expect(page.get_by_role("alert")).to_have_count(0)


def test_activity_and_spending_outlive_a_restart(tmp_path):
    def activity(site):
        return get(site, "/console/activity").json()

    with World() as world:
        with ExitStack() as later, served(tmp_path, world, "tavily", "openrouter") as site:
            done = post(site, "/console/research", topic="ferry before").json()["job_id"]
            wait_until(lambda: state(site, done)["status"] == "done", "the first job")
            call_tool(site, "images", "image_info", filePath="private-name.png")
            later.enter_context(writing_held(world.model))
            cut_short = post(site, "/console/research", topic="ferry during").json()["job_id"]
            wait_for_writing(site, cut_short)
            before = activity(site)
            site.process.terminate()
            site.process.wait(60)
        assert "private-name" not in next(tmp_path.rglob("activity.json")).read_text()
        with served(tmp_path, world, "tavily", "openrouter") as site:
            wait_until(lambda: state(site, cut_short)["status"] == "done", "the second job")
            after = activity(site)
            time.sleep(2.5)
            assert activity(site)["spend"] == after["spend"]
    vendors = {call["job_id"]: call["spend"]["vendors"] for call in after["calls"] if "job_id" in call}
    assert vendors == {job: ["openrouter", "tavily"] for job in (done, cut_short)}
    assert "image_info" in [call["tool"] for call in after["calls"]] and after["since"] == before["since"]
    assert sum(each["cost_usd"] for each in after["spend"]) > sum(each["cost_usd"] for each in before["spend"]) > 0


def test_a_paused_job_says_so_and_a_look_does_not_resume_it(chromium, tmp_path):
    params = {"name": "research", "arguments": {"topic": "Lindholm ferry"}}
    call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
    with (
        World() as world,
        serving(tmp_path, env=world.env("tavily", "openrouter")) as site,
        opened(chromium, site.url) as page,
    ):
        with writing_held(world.model):
            with httpx.stream("POST", f"{site.url}/research/mcp", json=call, trust_env=False, timeout=60):
                [job] = wait_until(lambda: get(site, "/console/jobs").json()["jobs"], "the job")
                wait_for_writing(site, job["job_id"])
            page.goto("/")
            expect(page.locator(".jobs .badge")).to_have_text("paused")
            page.locator(".jobs a").click()
            expect(page.get_by_role("status")).to_contain_text("paused")
        assert state(site, job["job_id"])["status"] == "paused"
        [listed] = json.loads(call_tool(site, "research", "get_result"))["jobs"]
        assert (listed["status"], listed["paused"]) == ("running", True)
        press(page, "Resume")
        expect(page.get_by_role("status")).to_contain_text("done")
        paid = [call.body for call in world.paid_calls]
        assert len(paid) == len(set(paid))


def test_a_report_that_no_model_wrote_is_not_called_done(chromium, tmp_path):
    with World() as world, served(tmp_path, world, "tavily") as site, opened(chromium, site.url) as page:
        page.goto("/")
        start(page, "Lindholm ferry")
        expect(page.locator(".badge.warn")).to_have_text(["quotes only"] * 2)
