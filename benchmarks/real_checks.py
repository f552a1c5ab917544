"""Citation checks on whole reports, on many long pages, and on a thesis."""

import re
import time
from pathlib import Path

import psutil

from benchmarks.running import cpu_s, family, run_parts
from benchmarks.tables import print_table
from scoutkit.text.words import skeleton
from tests.support.clients import call_whole, spawn
from tests.support.datasets import rows_of
from tests.support.loopback import Loopback, Reply
from tests.support.manuals import Manuals

PATIENT = {"SCOUTKIT_WAIT_S": 900}
PLAIN_TEXT = {"Content-Type": "text/plain; charset=utf-8"}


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
                result = await call_whole(client, "check_citations", text=text)
                found, named = result["claims"], [*(each["claim"] for each in result["claims"]), *result["uncited"]]
                claims = sorted(set(map(skeleton, named)), key=len, reverse=True)
                for paragraph in re.split(r"\n\s*\n", body):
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
        ["Text that is a claim or listed as not checked", "Addresses cited", "Lost"],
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


async def thesis(folder):
    """Each of 500 pages of the manuals is cited by copies of its own sentences, up to a million characters."""
    with Manuals() as site:
        pages = sorted(range(len(site.documents)), key=lambda at: -len(site.documents[at].text))[100:600]
        sentences = (re.findall(r"(?m)^[A-Z][\w ,'-]{50,250}(?=\. )", site.documents[at].text) for at in pages)
        parts = ("\n\n".join(f"{each} [{n}]." for each in (own * 20)[:20]) for n, own in enumerate(sentences, 1))
        text = "\n\n".join(part[: part.rfind("\n\n", 0, 1920)] for part in parts)
        text += "\n\n" + "\n".join(f"[{n}] {site.address(at)}" for n, at in enumerate(pages, 1))
        before = set(psutil.Process().children())
        env = PATIENT | {"MCP_FETCH_ALLOW_HOSTS": site.host, "SCOUTKIT_MODELS_DIR": folder}
        async with spawn("scoutkit-research", env=env) as client:
            [server] = set(psutil.Process().children()) - before
            found = (await call_whole(client, "check_citations", text=text))["claims"]
            row = [len(text), len({each["url"] for each in found}), len(found), cpu_s(server), peak_mb(server)]
    print_table("A thesis", ["Characters", "Sources", "Claims", "CPU s", "Peak MB"], [row])


def peak_mb(server):
    """With its living children, each at its own peak."""
    statuses = (Path(f"/proc/{each.pid}/status").read_text() for each in family(server))
    return round(sum(int(re.search(r"VmHWM:\s+(\d+)", status)[1]) for status in statuses) * 1024 / 1e6)


if __name__ == "__main__":
    run_parts(reports, scale, thesis)
