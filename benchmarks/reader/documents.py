"""Real documents beside markitdown: Debian's r-doc-pdf, and pages of the manuals converted by LibreOffice.

A converted page is compared with its HTML, and one of R's manuals with what poppler's pdftotext finds in it.
Scoutkit's time includes starting a child process for each file. markitdown's leaves out its start-up.
"""

import asyncio
import json
import re
import resource
import subprocess
import time
from collections import Counter
from pathlib import Path

import lxml.html

from benchmarks.reader.manuals import NUMBER, body_of, count, pages_of
from benchmarks.tables import print_table
from scoutkit import Reader, Settings
from tests.support.manuals import MANUALS
from tests.support.outside import PROJECT

WORK = PROJECT / ".scratch" / "documents"
PEER = "markitdown[pdf,docx,xlsx]"
R_MANUALS = Path("/usr/share/R/doc/manual")
PAGES_A_MANUAL = 4
TARGETS = {
    "docx": "docx:MS Word 2007 XML",
    "odt": "odt:writer8",
    "epub": "epub",
    "pdf": "pdf:writer_pdf_Export",
    "xlsx": "xlsx",
    "ods": "ods",
}

_RUN_PEER = """
import json, sys, time
from markitdown import MarkItDown
reader, results = MarkItDown(), {}
for path in sys.argv[1:]:
    started = time.process_time()
    try:
        results[path] = [reader.convert(path).text_content, time.process_time() - started]
    except Exception:
        pass
print(json.dumps(results))
"""


def converted():
    """Each converted file, with the text of its source. Spreadsheets are made from the tables of Debian's reference."""
    WORK.mkdir(parents=True, exist_ok=True)
    sources = {}
    for name in MANUALS:
        pages = [
            page
            for page in pages_of(name)
            if 40_000 < page.stat().st_size < 250_000 and "index" not in page.name and "_modules" not in page.parts
        ]
        for number, page in enumerate(pages[:: len(pages) // PAGES_A_MANUAL][:PAGES_A_MANUAL]):
            body = body_of(page.read_bytes())
            for picture in body.xpath(".//img"):
                picture.drop_tree()
            path = WORK / f"{name}{number}.html"
            path.write_bytes(b"<html><head><meta charset=utf-8></head><body>" + b"".join(map(lxml.html.tostring, body)))
            count(body)  # It puts spaces between the blocks.
            sources[path] = body.text_content()
    files = {}
    for suffix, target in TARGETS.items():
        is_sheet = suffix in ("xlsx", "ods")
        chosen = [path for path in sources if not is_sheet or path.name.startswith("debref")]
        if todo := [path for path in chosen if not path.with_suffix(f".{suffix}").exists()]:
            kind = "calc_HTML_WebQuery" if is_sheet else "HTML (StarWriter)"
            command = ["soffice", "--headless", f"--infilter={kind}", "--convert-to", target, "--outdir", WORK, *todo]
            subprocess.run(command, check=True, capture_output=True)
        files[suffix] = {path.with_suffix(f".{suffix}"): sources[path] for path in chosen}
    return files


def r_manuals():
    paths = sorted(R_MANUALS.glob("R-*.pdf"))
    return {
        path: subprocess.run(["pdftotext", "-raw", path, "-"], check=True, capture_output=True, text=True).stdout
        for path in paths
    }


async def ours(paths):
    def cpu():
        return time.process_time() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    results = {}
    async with Reader(Settings(document_roots=(WORK, R_MANUALS), scoutkit_home=WORK / "home")) as reader:
        for path in paths:
            started = cpu()
            text = (await reader.read_file(path, timeout_s=120)).text
            results[str(path)] = [re.sub(r"(?m)^## Page \d+$", "", text), cpu() - started]
    return results


def theirs(paths):
    command = ["uv", "run", "--quiet", "--no-project", "--with", PEER, "python", "-c", _RUN_PEER, *paths]
    return json.loads(subprocess.run(command, check=True, capture_output=True, cwd=WORK).stdout)


def words_of(text):
    return Counter(re.findall(r"[\u3400-\u9fff]|[^\W\d_\u3400-\u9fff]+", text.lower()))


def score(files, results):
    """The words and the numbers of the source that arrive. An altered number counts as lost."""
    totals = Counter()
    for path, source in files.items():
        markdown, seconds = results[str(path)]
        # Markdown's own parser would take a list's numbers out, so only addresses and emphasis are removed.
        text = re.sub(r"\]\((?:https?|file|mailto|#|\.)[^)\s]*(?: \"[^\"]*\")?\)", "]", markdown)
        text, source = (re.sub(r"(?<=[a-z])[*`]+(?=[a-z])", "", each) for each in (text, source))
        source = re.sub(r"(?<=[a-z])-\n(?=[a-z])", "", source)
        for kind, items in (("words", words_of), ("numbers", lambda each: Counter(NUMBER.findall(each)))):
            totals.update({kind: items(source).total(), f"{kind} kept": (items(source) & items(text)).total()})
        totals["seconds"] += seconds
    shares = [f"{totals[f'{kind} kept'] / totals[kind]:.2%} of {totals[kind]:,}" for kind in ("words", "numbers")]
    return [*shares, f"{totals['seconds']:.1f}"]


def run():
    rows = []
    for name, files in {"r-doc-pdf": r_manuals(), **converted()}.items():
        for reader, results in (("Scoutkit", asyncio.run(ours(files))), ("markitdown", theirs(files))):
            figures = score(files, results) if len(results) == len(files) else ["not read", "", ""]
            rows.append([name, len(files), reader, *figures])
    print_table("Real documents", ["", "files", "", "words kept", "numbers kept unchanged", "CPU s"], rows)
