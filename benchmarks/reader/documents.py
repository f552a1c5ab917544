"""Real documents beside markitdown: Debian's r-doc-pdf, and pages of the manuals converted by LibreOffice.

A converted page is compared with its HTML, and one of R's manuals with what poppler's pdftotext finds in it.
Each reader has read one file before it is timed, as in a running server. Scoutkit's time includes its children's.
"""

import asyncio
import json
import re
import subprocess
from collections import Counter
from pathlib import Path

import lxml.html
import pptx
import psutil

from benchmarks.reader.manuals import NUMBER, body_of, count, pages_of
from benchmarks.running import cpu_s
from benchmarks.tables import print_table
from scoutkit import Reader, Settings
from tests.support.manuals import MANUALS
from tests.support.outside import PROJECT

WORK = PROJECT / ".scratch" / "documents"
PEER = "markitdown[pdf,docx,pptx,xlsx,xls]"
R_MANUALS = Path("/usr/share/R/doc/manual")
PAGES_A_MANUAL = 4
TARGETS = {
    "docx": "docx:MS Word 2007 XML",
    "doc": "doc:MS Word 97",
    "rtf": "rtf",
    "odt": "odt:writer8",
    "epub": "epub",
    "pdf": "pdf:writer_pdf_Export",
    "xlsx": "xlsx",
    "xls": "xls",
    "ods": "ods",
}

_RUN_PEER = """
import json, sys, time
from markitdown import MarkItDown
reader, results = MarkItDown(), {}
for path in sys.argv[1:2] + sys.argv[1:]:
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
        is_sheet = suffix in ("xlsx", "xls", "ods")
        chosen = [path for path in sources if not is_sheet or path.name.startswith("debref")]
        if todo := [path for path in chosen if not path.with_suffix(f".{suffix}").exists()]:
            kind = "calc_HTML_WebQuery" if is_sheet else "HTML (StarWriter)"
            command = ["soffice", "--headless", f"--infilter={kind}", "--convert-to", target, "--outdir", WORK, *todo]
            subprocess.run(command, check=True, capture_output=True)
        files[suffix] = {path.with_suffix(f".{suffix}"): sources[path] for path in chosen}
    files["pptx"] = {_slides(path, text): text for path, text in sources.items()}
    return files


def _slides(page, text):
    """The page's lines, eight to a slide. LibreOffice makes no slides from HTML."""
    deck, lines = pptx.Presentation(), [line for line in text.splitlines() if line.strip()]
    for at in range(0, len(lines), 8):
        slide = deck.slides.add_slide(deck.slide_layouts[1])
        slide.shapes.title.text, slide.placeholders[1].text = lines[at], "\n".join(lines[at + 1 : at + 8])
    deck.save(page.with_suffix(".pptx"))
    return page.with_suffix(".pptx")


def r_manuals():
    paths = sorted(R_MANUALS.glob("R-*.pdf"))
    return {
        path: subprocess.run(["pdftotext", "-raw", path, "-"], check=True, capture_output=True, text=True).stdout
        for path in paths
    }


async def ours(paths):
    """The first file is read under another name beforehand, since a file's text is remembered."""
    results, first = {}, next(iter(paths))
    WORK.mkdir(parents=True, exist_ok=True)
    (copy := WORK / f"warm-up{first.suffix}").write_bytes(first.read_bytes())
    async with Reader(Settings(document_roots=(WORK, first.parent), scoutkit_home=WORK / "home")) as reader:
        await reader.read_file(copy, timeout_s=120)
        for path in paths:
            started = cpu_s(psutil.Process())
            text = (await reader.read_file(path, timeout_s=120)).text
            results[str(path)] = [re.sub(r"(?m)^## Page \d+$", "", text), cpu_s(psutil.Process()) - started]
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
        if not files:
            continue
        for reader, results in (("Scoutkit", asyncio.run(ours(files))), ("markitdown", theirs(files))):
            is_read = len(results) == len(files) and (name, reader) != ("rtf", "markitdown")  # It returns the source.
            figures = score(files, results) if is_read else ["not read", "", ""]
            rows.append([name, len(files), reader, *figures])
    print_table("Real documents", ["", "files", "", "words kept", "numbers kept unchanged", "CPU s"], rows)
