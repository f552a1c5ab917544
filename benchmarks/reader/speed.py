"""CPU time of extraction on the labelled pages, beside trafilatura with its defaults."""

import time
from statistics import mean

from benchmarks.reader.pages import load_pages
from benchmarks.tables import print_table
from scoutkit.reading.documents.extractor import extract_here
from scoutkit.reading.documents.format import Document


def extract(page):
    return extract_html(page.html.encode(), page.url)


def extract_html(data, url="", content_type="text/html; charset=utf-8"):
    return extract_here(Document(data, content_type, url or "https://example.com/"))


def timed(work, *arguments):
    started = time.process_time()
    result = work(*arguments)
    return result, time.process_time() - started


def run(every=1):
    import trafilatura

    pages = load_pages()[::every]
    extract(pages[0])  # imports and the model load outside the timing
    trafilatura.extract(pages[0].html)
    seconds = {"Scoutkit": [], "trafilatura": []}
    for page in pages:
        html = page.html
        seconds["Scoutkit"].append(timed(extract_html, html.encode(), page.url)[1])
        seconds["trafilatura"].append(timed(trafilatura.extract, html)[1])
    peer = mean(seconds["trafilatura"])
    print_table(
        f"CPU time of extraction, {len(pages):,} pages (trafilatura {trafilatura.__version__})",
        ["", "mean ms", "slowest ms", "of trafilatura's mean"],
        [
            [name, f"{mean(each) * 1000:.1f}", round(max(each) * 1000), mean(each) / peer]
            for name, each in seconds.items()
        ],
    )
