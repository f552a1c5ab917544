"""How often the dossier, with no model, cites every gold page. Search is a real searx over the pooled pages."""

from statistics import mean

from benchmarks.running import run_parts
from benchmarks.tables import print_table
from tests.support.clients import call_json, spawn
from tests.support.datasets import documents_of, rows_of
from tests.support.library import Library
from tests.support.processes import searx

MOST_SOURCES = 10


async def multihop(folder):
    table = []
    for name in ("hotpotqa", "musique"):
        rows = rows_of("multihop", f"{name}.jsonl")
        found = {"one search (baseline)": [], "dossier": []}
        with Library(documents_of(rows)) as library, searx(library, folder) as url:
            async with spawn(
                "scoutkit-research", env={"SEARXNG_URL": url, "MCP_FETCH_ALLOW_HOSTS": library.host}
            ) as client:
                for row in rows:
                    gold = {
                        library.address(library.documents.index(page)) for page in documents_of([row], gold_only=True)
                    }
                    brief = await call_json(client, "research", topic=row["question"], format="json")
                    cited = {s["url"] for s in brief["sources"][:MOST_SOURCES] if f"[{s['number']}." in brief["report"]}
                    found["dossier"].append(gold <= cited)
                    found["one search (baseline)"].append(
                        gold <= {hit["url"] for hit in library.search(row["question"])}
                    )
        table += [
            (name, method, *(float(mean(part)) for part in (ok, ok[1::2], ok[::2]))) for method, ok in found.items()
        ]
    print_table("Every gold page within ten sources", ["Data", "Method", "All 50", "Held out", "Tuned half"], table)


run_parts(multihop)
