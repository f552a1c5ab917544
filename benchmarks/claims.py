"""What `check_citations` says of claims whose truth is known, with no key.

The claims in `data/claims.txt` are model-written and model-labelled. Half of their pages are held out.
"""

import json
import os
import random
import re
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from statistics import mean

from benchmarks.running import run_parts
from benchmarks.tables import print_table
from scoutkit import Settings
from scoutkit.models.local.catalogue import ENTAILMENT
from scoutkit.text.words import skeleton
from tests.support.clients import call_whole, spawn
from tests.support.copies import copies_of, sentences_of
from tests.support.datasets import rows_of
from tests.support.loopback import Loopback, Reply
from tests.support.manuals import MANUALS, Manuals

PATIENT = {"SCOUTKIT_WAIT_S": 900}
PLAIN_TEXT = {"Content-Type": "text/plain; charset=utf-8"}
MODEL_VARIABLES = ("OPENROUTER_", "DEEPSEEK_", "MIMO_", "LLM_")
PASSES, ACCUSES = ("matched", "supported"), ("doubtful", "unsupported")


@dataclass
class Labelled:
    half: str
    page: str
    is_true: bool
    text: str
    deciding: str = ""
    found: dict = field(default_factory=dict)

    @property
    def language(self):
        return "German" if ".de." in self.page else "Chinese" if ".zh-" in self.page else "English"


def labelled_claims():
    claims = []
    for line in (Path(__file__).parent / "data" / "claims.txt").read_text("utf-8").splitlines():
        if line.startswith("@"):
            half, page = line.split()[1:]
        elif line[:1] in ("+", "-"):
            claims.append(Labelled(half, page, line[0] == "+", *line[2:].split(" || ")))
    return claims


def server_for(site, models):
    """With the judge only where a model's key is set."""
    model = {name: value for name, value in os.environ.items() if name.startswith(MODEL_VARIABLES) and value}
    env = PATIENT | model | {"MCP_FETCH_ALLOW_HOSTS": site.host, "SCOUTKIT_MODELS_DIR": models}
    return spawn("scoutkit-research", env=env)


async def checked(client, text, url):
    """One claim a call, so that no passage is shown for another claim's sake. Of its parts, the worst comes first."""
    result = await call_whole(client, "check_citations", text=f"{text} [1]\n\n[1] {url}")
    return result["claims"][0]


def share(claims, test):
    return f"{sum(map(test, claims))} of {len(claims)}"


def shown(claim):
    return "\n".join(claim.found.get(key, "") for key in ("quote", "passage"))


async def manuals(folder):
    claims = await _on_the_manuals(folder, "Claims about the manuals")
    _save_for_a_reader([each for each in claims if each.half == "held-out"])


async def local_model(_):
    if weights := ENTAILMENT.folder(Settings()):
        await _on_the_manuals(weights.parents[2], "The same, with the `models` extra")


async def _on_the_manuals(models, title):
    claims, rows = labelled_claims(), []
    with Manuals() as site:
        async with server_for(site, models) as client:
            for claim in claims:
                claim.found = await checked(client, claim.text, site.url + claim.page)
    for half in ("held-out", "tuning"):
        for language in ("All", "English", "German", "Chinese"):
            own = [each for each in claims if each.half == half and language in ("All", each.language)]
            true, false = ([each for each in own if each.is_true == side] for side in (True, False))
            passed, accused = (lambda c, kinds=kinds: c.found["verdict"] in kinds for kinds in (PASSES, ACCUSES))
            verdicts = [share(false, passed), share(true, accused), share(true, passed), share(false, accused)]
            deciding = share(own, lambda each: skeleton(each.deciding) in skeleton(shown(each)))
            length = round(mean(len(each.found.get("passage") or each.found["quote"]) for each in own))
            rows.append([half, language, *verdicts, deciding, length])
    header = ["False passed", "True accused", "True passed", "False accused", "Deciding words shown", "Characters"]
    print_table(title, ["Half", "Language", *header], rows)
    return claims


def _save_for_a_reader(claims):
    """The results in a shuffled order, for a model to judge, and the labels apart from them."""
    claims = random.Random(0).sample(claims, len(claims))
    (folder := Path(".scratch")).mkdir(exist_ok=True)
    lines = (json.dumps({"n": n} | each.found, ensure_ascii=False) for n, each in enumerate(claims, 1))
    (folder / "results.jsonl").write_text("\n".join(lines), "utf-8")
    (folder / "labels.json").write_text(json.dumps({n: each.is_true for n, each in enumerate(claims, 1)}))


async def copies(folder):
    """Sentences of pages drawn by chance, as they stand and with one thing changed."""
    chance, right, total = random.Random(20), Counter(), Counter()
    files = [
        (name, file)
        for name, pattern, count in (("py", "library/*.html", 30), ("pg", "*.html", 60), ("debref", "ch*.*.html", 9))
        for file in chance.sample(sorted(MANUALS[name][1].glob(pattern)), count)
    ]
    with Manuals() as site:
        async with server_for(site, folder) as client:
            for name, file in files:
                url = f"{site.url}/{name}/{file.relative_to(MANUALS[name][1]).as_posix()}"
                for kind, claim in copies_of(sentences_of(file), chance, 3):
                    total[kind] += 1
                    right[kind] += (await checked(client, claim, url))["verdict"] in (ACCUSES if kind else PASSES)
    rows = [[kind or "nothing", f"{right[kind]} of {total[kind]}", right[kind] / total[kind]] for kind in total]
    print_table("Copies: passed if unchanged, accused if changed", ["Changed", "Right", "Share"], rows)


async def public(folder):
    """WiCE and ExpertQA, with the labels that people gave them."""
    table = []
    for name in ("wice", "expertqa"):
        rows = rows_of("claims", f"{name}.jsonl")
        pages = ["\n".join(row["evidence"]).encode() for row in rows]
        with Loopback(lambda request, pages=pages: Reply(pages[int(request.path[1:])], headers=PLAIN_TEXT)) as site:
            async with server_for(site, folder) as client:
                for n, row in enumerate(rows):
                    # A table's row is checked whole, and a claim's own addresses must not be fetched.
                    claim = " ".join(re.sub(r"(?i)\s*\[\d+\]|https?://", "", row["claim"]).split())
                    row["verdict"] = (await checked(client, f"| {claim}", f"{site.url}/{n}"))["verdict"]
        good = [row["verdict"] for row in rows if row["label"] in ("supported", "complete")]
        bad = [row["verdict"] for row in rows if row["label"] not in ("supported", "complete")]
        cells = ((bad, PASSES), (good, ACCUSES), (good, PASSES), (bad, ACCUSES))
        table.append([name, *(share(verdicts, kinds.__contains__) for verdicts, kinds in cells)])
    header = ["Data", "Unsupported passed", "Supported accused", "Supported passed", "Unsupported accused"]
    print_table("Claims that people labelled", header, table)


if __name__ == "__main__":
    run_parts(manuals, local_model, copies, public)
