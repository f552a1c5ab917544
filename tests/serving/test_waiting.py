import json
from types import SimpleNamespace

from scoutkit_jobs import Job
from scoutkit_tools.job_results import job_summary, render_job


async def test_a_job_that_ends_while_its_status_is_made_is_not_done_without_a_result():
    async def flag(job, _):
        job.state, job.result = "done", "The report."

    jobs = SimpleNamespace(flag=flag)
    job = Job("research", {"topic": "tides"}, "long", state="running")
    assert json.loads((await render_job(jobs, job)).text)["status"] == "running"


def test_a_job_of_any_kind_can_be_listed():
    assert job_summary(Job("count", {"limit": 3}, "long"))["subject"] == "count"
    assert job_summary(Job("check_citations", {"text": "", "path": "a.md"}, "long"))["subject"] == "a.md"


async def test_a_warning_never_hides_the_way_to_the_next_page():
    async def flag(*_):
        pass

    job = Job("research", {"topic": "tides"}, "long", state="done", result="Tide.\n\n" * 9000, warning="Disk full.")
    first = await render_job(SimpleNamespace(flag=flag), job)
    assert first.text.endswith(f"start={first.next_page['start']})]")
    last = await render_job(SimpleNamespace(flag=flag), job, first.next_page["start"])
    assert last.next_page is None and last.text.endswith("Warning: Disk full.")
