"""How often the dossier of `research` with no model holds the answer. Search is a real searx over the manuals."""

from pathlib import Path

from benchmarks.running import run_parts
from benchmarks.tables import print_table
from scoutkit_research.checks.wording import skeleton
from tests.support.clients import call_text, spawn
from tests.support.manuals import Manuals
from tests.support.processes import searx

MOST_CHARS = 20_000


def questions():
    lines = (Path(__file__).parent / "data" / "manual_questions.txt").read_text("utf-8").splitlines()
    return [line.split(" || ") for line in lines if not line.startswith("#")]


async def dossier(folder):
    found, sizes = [], []
    with Manuals() as site, searx(site, folder) as url:
        env = {"SEARXNG_URL": url, "MCP_FETCH_ALLOW_HOSTS": site.host, "SCOUTKIT_WAIT_S": 900}
        async with spawn("scoutkit-research", env=env) as client:
            for question, answer in questions():
                text = await call_text(client, "research", topic=question)
                found.append(skeleton(answer) in skeleton(text[:MOST_CHARS]))
                sizes.append(len(text))
    halves = {"Held out": slice(1, None, 2), "Tuning": slice(0, None, 2)}
    rows = [[name, f"{sum(found[half])} of {len(found[half])}", max(sizes[half])] for name, half in halves.items()]
    print_table(f"The answering passage within {MOST_CHARS:,} characters", ["Half", "Found", "Longest dossier"], rows)


if __name__ == "__main__":
    run_parts(dossier)
