"""How often the dossier of `research` with no model holds the answer. Search is a real searx over the manuals.

In `data/questions.jsonl`, one model wrote the questions and named the words that answer them. Another, which was not
shown the manuals, wrote the queries. A follow-up is sent only where the first call lacks the answer.
"""

import json
import re
from pathlib import Path
from statistics import mean

from benchmarks.running import run_parts
from benchmarks.tables import print_table
from scoutkit.text.words import skeleton
from tests.support.clients import call_text, spawn
from tests.support.manuals import Manuals
from tests.support.processes import searx


def questions(half="tuning"):
    lines = (Path(__file__).parent / "data" / "questions.jsonl").read_text("utf-8").splitlines()
    return [row for row in map(json.loads, lines) if row["half"] == half]


def holds(text, row):
    return any(skeleton(answer) in skeleton(text) for answer in row["answers"])


async def asked(client, row):
    """Whether the answer came with no queries, with queries, and after a follow-up; and the dossier's length."""
    bare = await call_text(client, "research", topic=row["question"])
    first = second = await call_text(client, "research", topic=row["question"], queries=row["queries"])
    if not holds(first, row):
        report_id = re.search(r'job_id="(\w+)"', first)[1]
        second = await call_text(
            client, "research", topic=row["question"], queries=row["follow_up"], followUp=report_id
        )
    return holds(bare, row), holds(first, row), holds(second, row), len(first)


async def dossier(folder):
    rows = []
    with Manuals() as site, searx(site, folder) as url:
        env = {"SEARXNG_URL": url, "MCP_FETCH_ALLOW_HOSTS": site.host, "SCOUTKIT_WAIT_S": 900}
        async with spawn("scoutkit-research", env=env) as client:
            for half in ("held-out", "tuning"):
                *found, lengths = zip(*[await asked(client, row) for row in questions(half)], strict=True)
                rows.append(
                    [half, *(f"{sum(each)} of {len(each)}" for each in found), round(mean(lengths)), max(lengths)]
                )
    header = ["Half", "No queries", "One call", "With a follow-up", "Mean characters", "Longest"]
    print_table("Dossiers that hold the answer", header, rows)


if __name__ == "__main__":
    run_parts(dossier)
