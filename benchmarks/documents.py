"""Searching a folder: exact counts on real manuals, the speed of indexing, and the end of a long PDF.

`speed` compares with the checkout that EARLIER names, and DOCUMENTS sets the number of files.
"""

import os
import random
import re
import shutil
import subprocess
import sys
import time
import unicodedata
import zlib
from pathlib import Path
from urllib.parse import unquote

import docx
import lxml.html
import openpyxl
import pptx
import psutil

from benchmarks.running import run_parts
from benchmarks.tables import print_table
from tests.reader.documents import PROSE, pdf
from tests.support.clients import call_text, clean_environment, installed, spawn
from tests.support.manuals import MANUALS

_BLOCKS = "p div li dt dd td th h1 h2 h3 h4 h5 h6 pre br tr caption section".split()  # noqa: SIM905
# A search that waits for the whole index, as both releases can run it.
_FIRST_SEARCH = """
import asyncio, sys
from mcp import Client, StdioServerParameters, stdio_client
import os, re, time
async def main():
    async with Client(stdio_client(StdioServerParameters(command=sys.argv[1], env=dict(os.environ)))) as client:
        while True:
            asked = {"query": "function", "sources": "documents"}
            text = (await client.call_tool("quick_search", asked)).content[0].text
            while job := not text.startswith("Found") and re.search(r"job_id\\W+([\\w-]+)", text):
                text = (await client.call_tool("get_result", {"job_id": job[1]})).content[0].text
            if "not whole" not in text and "not indexed yet" not in text:
                assert text.startswith("Found"), text
                return
            await asyncio.sleep(3)
asyncio.run(main())
"""


def pages_of(name):
    return sorted(MANUALS[name][1].rglob("*.zh-cn.html" if name == "debref" else "*.html"))


def plain_text(path):
    """By lxml alone, so that the scan shares no code with Scoutkit."""
    body = lxml.html.fromstring(path.read_bytes(), parser=lxml.html.HTMLParser(encoding="utf-8")).body
    for each in body.xpath(".//script | .//style"):
        each.drop_tree()
    for each in body.iter(*_BLOCKS):
        each.text, each.tail = f"\n\n{each.text or ''}", f"\n\n{each.tail or ''}"
    return unicodedata.normalize("NFKC", body.text_content())


def index(folder, home):
    env = clean_environment(home, {"DOCUMENT_ROOTS": folder})
    subprocess.run([installed("scoutkit-research"), "--index"], env=env, check=True, capture_output=True)
    return {"DOCUMENT_ROOTS": folder, "SCOUTKIT_HOME": home}


async def exact(scratch):
    pick, folder = random.Random(int(os.environ.get("SEED", "1"))), scratch / "manuals"
    folder.mkdir()
    texts = {}
    for name in ("py", "pg", "debref"):
        for number, page in enumerate(pages_of(name)):
            texts[shutil.copy(page, folder / f"{name}{number}.html").name] = plain_text(page)
    lower = {name: " ".join(text.lower().replace("’", "'").split()) for name, text in texts.items()}

    def holders(phrase):
        edge = "[A-Za-z0-9_]" if phrase.isascii() else "(?!)"
        pattern = re.compile(f"(?<!{edge}){re.escape(phrase.lower())}(?!{edge})")
        return {name for name, text in lower.items() if phrase.lower() in text and pattern.search(text)}

    def drawn(pattern, count, prefix=""):
        found = set()
        while len(found) < count:
            text = texts[pick.choice([name for name in texts if name.startswith(prefix)])]
            found.update(pick.sample(matches, 1) if (matches := re.findall(pattern, text)) else ())
        return sorted(found)

    phrases = drawn(r"(?<!\S)[A-Za-z]+(?: [a-z]+){2,3}(?!\S)", 40)
    queries = {
        "Phrases": [f'"{each}"' for each in phrases],
        "Chinese phrases": [f'"{each}"' for each in drawn(r"[\u4e00-\u9fff]{4}", 10, "debref")],
        "Identifiers": drawn(r"\b[A-Za-z]+(?:[_.][A-Za-z]{2,})+\b", 50),
    }
    shuffled = (" ".join(reversed(each.split())) for each in phrases)
    queries["Absent phrases"] = [f'"{each}"' for each in shuffled if not holders(each)][:20]
    rows = []
    async with spawn("scoutkit-research", env=index(folder, scratch / "home")) as client:
        for kind, asked in queries.items():
            right = listed = wrong = 0
            for query in asked:
                found = await call_text(client, "quick_search", query=query, sources="documents", maxResults=20)
                stated = int(re.search(r"([\d,]+) of [\d,]+ documents", found)[1].replace(",", ""))
                names, truth = set(map(unquote, re.findall(r"URL: .*/(.*)", found))), holders(query.strip('"'))
                right, listed, wrong = right + (stated == len(truth)), listed + len(names), wrong + len(names - truth)
                if stated != len(truth) or names - truth:
                    print(
                        f"{query}: {stated} stated, {len(truth)} by the scan",
                        sorted(names ^ truth)[:3],
                        file=sys.stderr,
                    )
            rows.append([kind, len(asked), right, listed, wrong])
    header = ["Queries", "Asked", "Count is the scan's", "Files listed", "Of those, without it"]
    print_table(f"Exact search in {len(texts):,} pages of three manuals", header, rows)


def mixed_documents(folder, count):
    """PostgreSQL's pages, in turn as they are and as text, Markdown, PDF, Word, CSV, Excel and PowerPoint."""
    folder.mkdir()
    pages = pages_of("pg")
    for number in range(count):
        page, kind = pages[number * 7 % len(pages)], "html txt md pdf docx pdf docx csv xlsx pptx".split()[number % 10]  # noqa: SIM905
        lines = [" ".join(each.split()) for each in plain_text(page).split("\n\n") if each.strip()]
        path, rows = folder / f"{number}.{kind}", [[at, len(line), *line.split()[:3]] for at, line in enumerate(lines)]
        if kind == "html":
            shutil.copy(page, path)
        elif kind in ("txt", "md"):
            path.write_text("\n\n".join(lines))
        elif kind == "csv":
            path.write_text("\n".join(",".join(re.sub(r'[",]', "", str(cell)) for cell in row) for row in rows))
        elif kind == "pdf":
            short = re.findall(r"\S.{0,90}\s", re.sub(r"[^ -'*-\[\]-~]", " ", " ".join(lines)) + " ")
            streams = ("".join(f"({each}) ' " for each in short[at : at + 55]) for at in range(0, len(short), 55))
            path.write_bytes(
                pdf(*(zlib.compress(f"BT /F 9 Tf 12 TL 50 750 Td {each} ET".encode()) for each in streams))
            )
        elif kind == "docx":
            document = docx.Document()
            for line in lines[:300]:
                document.add_paragraph(line)
            document.save(path)
        elif kind == "xlsx":
            workbook = openpyxl.Workbook()
            for row in rows:
                workbook.active.append([cell.lstrip("=") if isinstance(cell, str) else cell for cell in row])
            workbook.save(path)
        else:
            deck = pptx.Presentation()
            for at in range(0, min(120, len(lines)), 8):
                slide = deck.slides.add_slide(deck.slide_layouts[1])
                slide.shapes.title.text, slide.placeholders[1].text = lines[at], "\n".join(lines[at + 1 : at + 8])
            deck.save(path)


async def speed(scratch):
    count = int(os.environ.get("DOCUMENTS", "5000"))
    mixed_documents(folder := scratch / "mixed", count)
    commands = {"This checkout": installed("scoutkit-research")}
    if earlier := os.environ.get("EARLIER"):
        commands["The earlier one"] = str(Path(earlier, ".venv", "bin", "scoutkit-research"))
    rows = []
    for name, command in commands.items():
        env = clean_environment(scratch / name, {"DOCUMENT_ROOTS": folder})
        began, cpu = time.perf_counter(), sum(psutil.Process().cpu_times()[2:4])
        subprocess.run([sys.executable, "-c", _FIRST_SEARCH, command], env=env, check=True, stderr=subprocess.DEVNULL)
        rows.append([name, time.perf_counter() - began, sum(psutil.Process().cpu_times()[2:4]) - cpu])
    print_table(
        f"From the start of a server until {count:,} documents are indexed", ["", "Seconds", "CPU seconds"], rows
    )


async def long_pdf(scratch):
    (folder := scratch / "long").mkdir()
    page = zlib.compress(b"BT /F 9 Tf 12 TL 50 750 Td " + b"(%s) ' " % PROSE.encode() * 40 + b"ET")
    (folder / "long.pdf").write_bytes(pdf(*[page] * 2999, "The quillon is on the last page"))
    began = time.perf_counter()
    async with spawn("scoutkit-research", env=index(folder, scratch / "home")) as client:
        found = await call_text(client, "quick_search", query="quillon", sources="documents")
    row = ["Page 3000: The quillon" in found, time.perf_counter() - began]
    print_table("Words on the last of 3,000 pages", ["Found", "Seconds"], [row])


if __name__ == "__main__":
    run_parts(exact, speed, long_pdf)
