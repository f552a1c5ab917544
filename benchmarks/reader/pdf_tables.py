"""The tables of the ICDAR 2013 competition, beside liteparse and pdf-inspector. No reader uses OCR."""

import asyncio
import json
import runpy
import subprocess

from benchmarks.reader.documents import WORK, ours
from benchmarks.tables import print_table
from tests.support.outside import SHARED_DATA

FOLDER = SHARED_DATA / "tables"
PEERS = {
    "liteparse": "from liteparse import LiteParse\n"
    "parser = LiteParse(ocr_enabled=False, output_format='markdown', quiet=True)\n"
    "read = lambda path: parser.parse(path).text",
    "pdf-inspector": "import pdf_inspector\nread = lambda path: pdf_inspector.process_pdf(path).markdown or ''",
}
_RUN_PEER = """
import json, sys, time
results = {}
for path in sys.argv[1:2] + sys.argv[1:]:
    started = time.process_time()
    results[path] = [read(path), time.process_time() - started]
print(json.dumps(results))
"""


def theirs(peer, paths):
    command = ["uv", "run", "--quiet", "--no-project", "--with", peer, "python", "-c", PEERS[peer] + _RUN_PEER, *paths]
    return json.loads(subprocess.run(command, check=True, capture_output=True, cwd=WORK).stdout)


def run():
    score, paths = runpy.run_path(str(FOLDER / "score.py"))["score"], sorted(FOLDER.glob("*.pdf"))
    readers = {"Scoutkit": asyncio.run(ours(paths))} | {peer: theirs(peer, paths) for peer in PEERS}
    rows = []
    for name, results in readers.items():
        pairs = [(results[str(path)][0], path.with_name(f"{path.stem}-str.xml").read_bytes()) for path in paths]
        rows.append([name, score(pairs[::2])[0], score(pairs[1::2])[0], sum(each[1] for each in results.values())])
    print_table("PDF tables", ["", "F1, files 1, 3, 5…", "F1, files 2, 4, 6…", "CPU s"], rows)
