"""How often the dossier of `research` with no model holds the answer. Search is a real searx over the manuals."""

from pathlib import Path

from benchmarks.running import run_parts
from benchmarks.tables import print_table
from scoutkit.text.words import skeleton
from tests.support.clients import call_text, spawn
from tests.support.manuals import Manuals
from tests.support.processes import searx

MOST_CHARS = 20_000


def questions(part="tuning"):
    text = (Path(__file__).parent / "data" / "manual_questions.txt").read_text("utf-8")
    lines = text.partition(f"\n@ {part}\n")[2].partition("\n@")[0].splitlines()
    return [line.split(" || ") for line in lines]


async def dossier(folder):
    rows = []
    with Manuals() as site, searx(site, folder) as url:
        env = {"SEARXNG_URL": url, "MCP_FETCH_ALLOW_HOSTS": site.host, "SCOUTKIT_WAIT_S": 900}
        async with spawn("scoutkit-research", env=env) as client:
            for name in ("held-out", "tuning"):
                own = questions(name)
                texts = [(await call_text(client, "research", topic=question), answer) for question, answer in own]
                found = sum(skeleton(answer) in skeleton(text[:MOST_CHARS]) for text, answer in texts)
                rows.append([name, f"{found} of {len(own)}", max(len(text) for text, _ in texts)])
    print_table(f"The answering passage within {MOST_CHARS:,} characters", ["Part", "Found", "Longest dossier"], rows)


if __name__ == "__main__":
    run_parts(dossier)
