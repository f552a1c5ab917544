"""Files as another program saves them, and our text beside that program's own."""

import re
from collections import Counter

import lxml.html
import pytest

from scoutkit.reading.documents.result import DocumentError
from tests.reader.office_files import LEDGER, LETTER, TALK, convert, ledger, letter, read, talk
from tests.support.manuals import MANUALS
from tests.support.outside import missing

pytestmark = pytest.mark.outside

PAGES = [("py", "library/struct.html"), ("pg", "datatype-numeric.html"), ("debref", "pr01.zh-cn.html")]
WRITER = {"docx": "docx:MS Word 2007 XML", "doc": "doc:MS Word 97", "rtf": "rtf", "odt": "odt:writer8"}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("converted")


@pytest.mark.parametrize(
    ("make", "name", "target", "expected"),
    [
        *((letter, "letter.docx", target, LETTER) for target in ("doc", "rtf", "odt")),
        *((ledger, "ledger.xlsx", target, LEDGER) for target in ("xls", "ods")),
        *((talk, "talk.pptx", target, TALK) for target in ("ppt", "odp")),
    ],
)
def test_a_file_reads_the_same_in_each_format(folder, make, name, target, expected):
    (folder / name).write_bytes(make())
    data = convert(folder, target, folder / name)[0].read_bytes()
    found = read(data)
    assert [each for each in expected if each not in found.text] == [], found.text
    assert ("Obey" in found.text, found.is_partial) == (False, False)
    for member in found.members:
        with pytest.raises(DocumentError, match=r"is a picture \(image/png\)"):
            read(data, member)


def words_and_figures(text):
    return Counter(re.findall(r"[\u3400-\u9fff]|[^\W\d_\u3400-\u9fff]+|\d+(?:[.,]\d+)*", text))


@pytest.fixture(scope="module")
def pages(folder):
    """Each page of a manual, with the text that LibreOffice finds in it."""
    paths = []
    for manual, page in PAGES:
        package, root = MANUALS[manual]
        if not (root / page).exists():
            missing(f"Debian's package {package} is not installed")
        body = lxml.html.fromstring((root / page).read_bytes(), parser=lxml.html.HTMLParser(encoding="utf-8")).body
        for each in body.xpath(".//img | .//form | .//input | .//script"):
            each.drop_tree()
        paths.append(folder / f"{manual}-page.html")
        paths[-1].write_bytes(b"<html><head><meta charset=utf-8></head>" + lxml.html.tostring(body))
    texts = convert(folder, "txt:Text (encoded):UTF8", *paths, options=["--infilter=HTML (StarWriter)"])
    return {path: text.read_text(encoding="utf-8") for path, text in zip(paths, texts, strict=True)}


@pytest.mark.parametrize("target", WRITER.values(), ids=WRITER)
def test_real_documents_keep_the_words_and_figures_that_libreoffice_shows(folder, pages, target):
    files = convert(folder, target, *pages, options=["--infilter=HTML (StarWriter)"])
    for file, shown in zip(files, pages.values(), strict=True):
        found = read(file.read_bytes())
        text = re.sub(r"\]\((?:https?|mailto):[^)]*\)|[*`^\[\]\\]", "", found.text)
        theirs = words_and_figures(re.sub(r"[*`^\[\]\\]", "", shown))
        assert theirs.total() > 1000
        assert (theirs - words_and_figures(text), found.is_partial) == (Counter(), False), file.name
