"""Four real manuals from Debian's packages, served on loopback with a search engine over them."""

import mimetypes
import os
import re
from pathlib import Path
from urllib.parse import unquote

import lxml.html

from tests.support.library import Document, Library, words_of
from tests.support.loopback import Reply
from tests.support.outside import missing

# The first part of an address, the package, and where it puts its pages.
MANUALS = {
    "py": ("python3.11-doc", Path("/usr/share/doc/python3.11/html")),
    "pg": ("postgresql-doc-15", Path("/usr/share/doc/postgresql-doc-15/html")),
    "sympy": ("python-sympy-doc", Path("/usr/share/doc/python-sympy-doc/html")),
    "debref": ("debian-reference-zh-cn", Path("/usr/share/debian-reference")),
}
# Lists of every word would come first in every search.
_INDEX_PAGE = re.compile(r"genindex|modindex|bookindex|/contents\.html|/search\.html|/_modules/")


class Manuals(Library):
    """Serves `/py/library/json.html`, `/pg/wal-intro.html`, `/sympy/index.html` and `/debref/ch01.zh-cn.html`."""

    def __init__(self):
        self.paths, documents = [], []
        for name, (package, folder) in MANUALS.items():
            files = sorted(folder.rglob("*.zh-cn.html" if name == "debref" else "*.html"))
            if not files:
                missing(f"Debian's package {package} is not installed")
            for file in files:
                if not _INDEX_PAGE.search(path := f"/{name}/{file.relative_to(folder).as_posix()}"):
                    self.paths.append(path)
                    documents.append(_document(file))
        super().__init__(documents)

    def address(self, number):
        return self.url + self.paths[number]

    @property
    def pages_served(self):
        return [request.path for request in self.requests if request.path.split("/")[1] in MANUALS]

    def snippet(self, document, query):
        """The paragraph that holds most of the query's words."""
        wanted = set(words_of(query))
        return max(document.text.split("\n\n"), key=lambda text: len(wanted.intersection(words_of(text[:400]))))

    def handle(self, request):
        name, _, rest = unquote(os.path.normpath(request.path)).lstrip("/").partition("/")
        if name not in MANUALS:
            return super().handle(request) if name in ("hits", "robots.txt") else Reply("Not found", 404)
        file = MANUALS[name][1] / rest
        if file.is_dir() and not request.path.endswith("/"):
            return Reply(status=301, headers={"Location": f"{request.path}/"})
        if file.is_dir():
            file /= "index.zh-cn.html" if name == "debref" else "index.html"
        if ".." in file.parts or not file.is_file():
            return Reply("Not found", 404)
        self.pause(self.latency_s)
        kind = mimetypes.guess_type(file)[0] or "application/octet-stream"
        return Reply(file.read_bytes(), headers={"Content-Type": kind})


def _document(file):
    page = lxml.html.fromstring(file.read_bytes(), parser=lxml.html.HTMLParser(encoding="utf-8"))
    blocks = (" ".join(block.text_content().split()) for block in page.iter("h1", "h2", "h3", "p", "dt", "pre"))
    return Document(" ".join((page.findtext(".//title") or "").split()), "\n\n".join(blocks))
