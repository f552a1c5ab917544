"""How well `check_citations` tells fully supported claims from the rest, on human-labelled data.

The thresholds were fitted on the even rows, so the odd rows are the result. With a model key the judge is measured too.
"""

import os
import re
from statistics import mean

from scoutkit_research.checks.wording import content_terms

from benchmarks.running import run_parts
from benchmarks.tables import print_table
from tests.support.clients import call_json, spawn
from tests.support.datasets import rows_of
from tests.support.loopback import Loopback, Reply

MODEL_VARIABLES = ("OPENROUTER_", "DEEPSEEK_", "MIMO_", "LLM_")
CLAIMS_A_CALL = 25
PLAIN_TEXT = {"Content-Type": "text/plain; charset=utf-8"}
BASELINE_COVERAGE = {"wice": 0.65, "expertqa": 0.55}


def claim_of(row):
    return " ".join(re.sub(r"\s*\[\d+\]", "", row["claim"]).split())


def page_of(row):
    return "\n".join(row["evidence"])


def is_supported(row):
    return row["label"] in ("supported", "complete")


def baseline(row, coverage):
    """Most of the claim's words, and all of its numbers, are somewhere in the source."""
    words = set(content_terms(claim_of(row)))
    numbers, known = (set(re.findall(r"\d+", text)) for text in (claim_of(row), page_of(row)))
    return len(words & set(content_terms(page_of(row)))) >= coverage * len(words) and numbers <= known


async def verdicts(rows, env):
    """Through the tool: each claim is one row of a table, so that it is checked whole, and links to its page."""
    with Loopback(lambda request: Reply(page_of(rows[int(request.path[1:])]).encode(), headers=PLAIN_TEXT)) as site:
        found = {}
        async with spawn(
            "scoutkit-research", env=env | {"MCP_FETCH_ALLOW_HOSTS": site.host, "SCOUTKIT_WAIT_S": 900}
        ) as client:
            for first in range(0, len(rows), CLAIMS_A_CALL):
                numbered = list(enumerate(rows))[first : first + CLAIMS_A_CALL]
                # A claim's own addresses are labels, and must not be fetched.
                lines = [f"| {re.sub(r'(?i)https?://', '', claim_of(row))} <{site.url}/{n}> |" for n, row in numbered]
                page = await call_json(client, "check_citations", text="\n".join(lines))
                found |= {claim["url"]: claim["verdict"] for claim in page["claims"]}
                while "next_start" in page:
                    page = await call_json(client, "get_result", job_id=page["job_id"], start=page["next_start"])
                    found |= {claim["url"]: claim["verdict"] for claim in page["claims"]}
        return [found[f"{site.url}/{number}"] for number in range(len(rows))]


def scores(rows, passed):
    kept = mean(ok for row, ok in zip(rows, passed, strict=True) if is_supported(row))
    caught = mean(not ok for row, ok in zip(rows, passed, strict=True) if not is_supported(row))
    return (kept + caught) / 2, 1 - kept, caught


async def citations(folder):
    model = {name: value for name, value in os.environ.items() if name.startswith(MODEL_VARIABLES) and value}
    has_model = any(name.endswith("_API_KEY") or name == "LLM_BASE_URL" for name in model)
    table = []
    for name, coverage in BASELINE_COVERAGE.items():
        rows = rows_of("claims", f"{name}.jsonl")
        methods = {
            "words and numbers (baseline)": [baseline(row, coverage) for row in rows],
            "Scoutkit, no model": [
                verdict == "matched" for verdict in await verdicts(rows, {"SCOUTKIT_MODELS_DIR": folder})
            ],
        }
        if has_model:
            methods["Scoutkit, model judge"] = [verdict == "supported" for verdict in await verdicts(rows, model)]
        for method, passed in methods.items():
            table.append(
                (
                    name,
                    method,
                    *scores(rows[1::2], passed[1::2]),
                    scores(rows[::2], passed[::2])[0],
                    scores(rows, passed)[0],
                )
            )
    header = ["Data", "Method", "Held out", "Good claims flagged", "Bad claims caught", "Fitted half", "All rows"]
    print_table("Citation checks, balanced accuracy", header, table)
    if not has_model:
        print("\nNo model key is set, so the judge was not measured.")


run_parts(citations)
