"""`sql` on made sales sheets, beside pandas. Each side starts cold, in a process of its own, with its imports.

Scoutkit's CPU time and memory include its child's. The peer is installed into a throwaway environment by uv.
"""

import asyncio
import csv
import json
import random
import subprocess
import sys
import time
from datetime import date, timedelta

import openpyxl
import psutil

from benchmarks.running import run_parts
from benchmarks.tables import print_table

HEADER = ["Order", "Date", "Customer", "Region", "Product", "Units", "Price", "Amount"]
_PEER = """
import json, sys, time, warnings
warnings.simplefilter("ignore")
began = time.perf_counter()
import pandas
imported = time.perf_counter()
frame = (pandas.read_csv if sys.argv[1].endswith("csv") else pandas.read_excel)(sys.argv[1])
sums = frame.groupby("Region").Amount.sum().round(2).tolist()
print(json.dumps([time.perf_counter() - began, time.perf_counter() - imported, sums]))
"""


def sales(path, count):
    pick = random.Random(0)
    rows = (
        [
            f"SO-{number}",
            date(2025, 1, 1) + timedelta(pick.randrange(365)),
            f"Customer {pick.randrange(400)}",
            pick.choice(["North", "South", "East", "West"]),
            f"P{pick.randrange(50)}",
            pick.randrange(1, 90),
            pick.randrange(100, 9999) / 100,
            pick.randrange(100, 999_999) / 100,
        ]
        for number in range(count)
    )
    if path.suffix == ".csv":
        with path.open("w", newline="") as file:
            csv.writer(file).writerows([HEADER, *rows])
    else:
        sheet = (workbook := openpyxl.Workbook(write_only=True)).create_sheet("sales")
        for row in [HEADER, *rows]:
            sheet.append(row)
        workbook.save(path)
    return path


async def ask_twice(folder, name):
    began, own, peak = time.perf_counter(), psutil.Process(), 0
    from scoutkit import Reader, Settings
    from scoutkit.reading import Budget, View

    async def watch():
        nonlocal peak
        while True:
            try:
                peak = max(peak, sum(each.memory_info().rss for each in [own, *own.children()]))
            except psutil.Error:
                continue
            await asyncio.sleep(0.05)

    watching, seconds = asyncio.create_task(watch()), []
    async with Reader(Settings(document_roots=[folder], scoutkit_home=f"{folder}/home")) as reader:
        for column in ("Product", "Region"):
            request = View(5000, sql=f"SELECT {column}, sum(Amount) FROM sales GROUP BY 1 ORDER BY 1")
            found = await reader.show(await reader.locate(name), request, Budget(180))
            seconds.append(time.perf_counter() - began)
            began = time.perf_counter()
    watching.cancel()
    print(json.dumps([*seconds, peak / 1e6, [float(line.split()[-2]) for line in found.text.splitlines()[4:]]]))


def printed(*command):
    return json.loads(subprocess.run(command, check=True, capture_output=True).stdout)


def compare(folder, suffix):
    rows = []
    for count in (100_000, 1_000_000):
        path = sales(folder / f"sales.{suffix}", count)
        first, second, peak, sums = printed(sys.executable, "-m", "benchmarks.sheets", "--ask", folder, path.name)
        peer = ["-", "-"]
        if count == 100_000:
            command = ["uv", "run", "--no-project", "--with", "pandas", "--with", "openpyxl", "python", "-c"]
            printed(*command, "import pandas, openpyxl; print(0)")  # The first import compiles it.
            *peer, peers_sums = printed(*command, _PEER, path)
            assert sums == peers_sums, (sums, peers_sums)
        rows.append([f"{count:,}", first, second, round(peak), *peer])
    header = ["Rows", "First query, s", "Second, s", "Peak MB", "pandas, s", "pandas without its import, s"]
    print_table(f"A grouped sum over a .{suffix} file", header, rows)


async def text(folder):
    compare(folder, "csv")


async def workbook(folder):
    compare(folder, "xlsx")


if __name__ == "__main__":
    if sys.argv[1:2] == ["--ask"]:
        asyncio.run(ask_twice(*sys.argv[2:]))
    else:
        run_parts(text, workbook)
