"""Citation checks on real material: claims about the manuals, whole reports, and many long pages.

The claims in `data/*_claims.txt` are model-written and model-labelled. Half of their pages are held out.
"""

import json
import re
import time
from dataclasses import dataclass, field
from pathlib import Path

import psutil

from benchmarks.running import run_parts
from benchmarks.tables import print_table
from scoutkit import Settings
from scoutkit.models.local.catalogue import ENTAILMENT
from scoutkit.text.markdown import plain_text
from scoutkit.text.words import skeleton
from tests.standins import World
from tests.support.clients import call_whole, spawn
from tests.support.datasets import rows_of
from tests.support.loopback import Loopback, Reply
from tests.support.manuals import Manuals

PATIENT = {"SCOUTKIT_WAIT_S": 900}
PLAIN_TEXT = {"Content-Type": "text/plain; charset=utf-8"}


@dataclass
class Labelled:
    half: str
    page: str
    sign: str
    text: str
    deciding: str = ""
    search_words: str = ""
    found: dict = field(default_factory=dict)


def labelled_claims(name="manual_claims"):
    claims = []
    for line in (Path(__file__).parent / "data" / f"{name}.txt").read_text("utf-8").splitlines():
        if line.startswith("@"):
            half, page = line.split()[1:]
        elif not line.startswith("#"):
            claims.append(Labelled(half, page, line[0], *line[2:].split(" || ")))
    return claims


def by_page(claims):
    return [[each for each in claims if each.page == page] for page in dict.fromkeys(each.page for each in claims)]


def draft_of(claims, site):
    """Each claim is a paragraph under a heading of its own, so that none is another's context."""
    return "\n\n".join(f"## Point\n\n{each.text} [1]" for each in claims) + f"\n\n[1] {site.url}{claims[0].page}"


async def manuals(folder):
    claims, reworded = labelled_claims(), labelled_claims("reworded_claims")
    ways = {"No model": folder}
    if weights := ENTAILMENT.folder(Settings()):
        ways["With the `models` extra"] = weights.parents[2]
    with Manuals() as site:
        for way, models in ways.items():
            env = PATIENT | {"MCP_FETCH_ALLOW_HOSTS": site.host, "SCOUTKIT_MODELS_DIR": models}
            async with spawn("scoutkit-research", env=env) as client:
                for own in (*by_page(claims), *by_page(reworded)):
                    result = await call_whole(client, "check_citations", text=draft_of(own, site))
                    for claim, found in zip(own, result["claims"], strict=True):
                        claim.found[way] = found["verdict"] == "matched"
        await record_the_judges_prompts(claims, site)
    rows = []
    for half in ("held-out", "tuning"):
        true, false, translated = ([c for c in claims if c.half == half and c.sign == sign] for sign in "+-~")
        rows += [["Near copies", half, way, *accuracy(true, false, way)] for way in ways]
        freer = [[c for c in reworded if c.half == half and c.sign == sign] for sign in "+-"]
        rows += [["Reworded", half, way, *accuracy(*freer, way)] for way in ways]
        shown = [f"{sum(c.found['shown'] for c in each)} of {len(each)}" for each in (true, translated)]
        print(f"{half}: the judge was shown the deciding words of {shown[0]} true claims and {shown[1]} translations.")
    header = ["False claims", "Half", "Way", "Right", "True passed", "False caught"]
    print_table("Claims about the manuals, no key", header, rows)


def accuracy(true, false, way):
    kept, caught = sum(c.found[way] for c in true), sum(not c.found[way] for c in false)
    return (kept + caught) / len(true + false), f"{kept} of {len(true)}", f"{caught} of {len(false)}"


async def record_the_judges_prompts(claims, site):
    """One claim a call, so that no claim's passage is shown for another's sake."""
    with World(library=site) as world:
        async with spawn("scoutkit-research", env=world.env("openrouter", **PATIENT)) as client:
            for claim in (each for each in claims if each.deciding):
                words = json.dumps({"claims": [{"id": 1, "words": claim.search_words}]})
                world.model.translate = lambda _, words=words: words
                await call_whole(client, "check_citations", text=draft_of([claim], site))
                [source] = json.loads(world.openrouter.bodies()[-1]["messages"][1]["content"])["sources"]
                claim.found["shown"] = skeleton(claim.deciding) in skeleton(plain_text(source["text"]))


async def reports(folder):
    """The reports come without their pages, so every address leads to one stub, and only coverage is measured."""
    checked = total = citations = lost = 0
    with Loopback(lambda _: Reply(b"A stub page.", headers=PLAIN_TEXT)) as site:
        env = PATIENT | {"MCP_FETCH_ALLOW_HOSTS": site.host, "SCOUTKIT_MODELS_DIR": folder}
        async with spawn("scoutkit-research", env=env) as client:
            for row in rows_of("reports.jsonl"):
                text = re.sub(r"(?i)https?://", f"{site.url}/", row["article"])
                listed = dict(re.findall(r"(?m)^\[(\d+)\] (http\S+)", text))
                body = re.sub(r"(?m)^\[\d+\] http.*", "", text)
                found = (await call_whole(client, "check_citations", text=text))["claims"]
                claims = sorted({skeleton(each["claim"]) for each in found}, key=len, reverse=True)
                for paragraph in (each for each in re.split(r"\n\s*\n", body) if re.search(r"\[\d+\]", each)):
                    left = whole = skeleton(re.sub(r"\[\d+\]", "", paragraph))
                    for claim in filter(None, claims):
                        left = left.replace(claim, "|")
                    total, checked = total + len(whole), checked + len(whole) - len(left.replace("|", ""))
                used = {listed[number] for number in re.findall(r"\[(\d+)\]", body) if number in listed}
                reached = {skeleton(each["url"].partition("#")[0]) for each in found}
                citations += len(used)
                lost += sum(skeleton(url.partition("#")[0]) not in reached for url in used)
    print_table(
        "25 real reports",
        ["Cited paragraphs' text checked", "Addresses cited", "Lost"],
        [[checked / total, citations, lost]],
    )


async def scale(folder):
    with Manuals() as library:
        prose = "\n\n".join(document.text for document in library.documents)
    pages = [prose[number * 150_000 :][:500_000].encode() for number in range(100)]
    rows = []
    with Loopback(lambda request: Reply(pages[int(request.path[1:])], headers=PLAIN_TEXT)) as site:
        for count in (10, 100):
            links = "".join(f"[{number + 1}]({site.url}/{number})" for number in range(count))
            before = set(psutil.Process().children())
            env = PATIENT | {"MCP_FETCH_ALLOW_HOSTS": site.host, "SCOUTKIT_MODELS_DIR": folder}
            async with spawn("scoutkit-research", env=env) as client:
                [server] = set(psutil.Process().children()) - before
                began, cpu = time.monotonic(), cpu_s(server)
                found = await call_whole(
                    client, "check_citations", text=f"The default value is 64 in this module {links}."
                )
                assert len(found["claims"]) == count and not found["counts"]["unreachable"]
                rows.append([count, cpu_s(server) - cpu, time.monotonic() - began, peak_mb(server)])
    print_table("One sentence that cites many pages of 500 kB", ["Pages", "CPU s", "Seconds", "Peak MB"], rows)


def cpu_s(server):
    return sum(sum(process.cpu_times()[:4]) for process in (server, *server.children(recursive=True)))


def peak_mb(server):
    """With its living children, each at its own peak."""
    statuses = (Path(f"/proc/{each.pid}/status").read_text() for each in (server, *server.children(recursive=True)))
    return round(sum(int(re.search(r"VmHWM:\s+(\d+)", status)[1]) for status in statuses) * 1024 / 1e6)


if __name__ == "__main__":
    run_parts(manuals, reports, scale)
