import json
from types import SimpleNamespace

from scoutkit_jobs import Job
from scoutkit_serving.web.waiting import hand_over


async def test_a_job_that_ends_while_its_status_is_made_is_not_done_without_a_result():
    async def flag(job, _):
        job.state, job.result = "done", "The report."

    services = SimpleNamespace(jobs=SimpleNamespace(flag=flag))
    job = Job("research", {"topic": "tides"}, "long", state="running")
    assert json.loads(await hand_over(services, job))["status"] == "running"
