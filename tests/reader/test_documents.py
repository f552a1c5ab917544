import json
import re
import sys
from types import ModuleType

import pytest

from scoutkit.errors import UpstreamError
from scoutkit.reading.documents import formats
from tests.reader.documents import PROSE, article, locked_pdf, pdf, scanned_pdf
from tests.support.outside import PROJECT

SAMPLES = {
    "gbk": "港务局每周发布潮汐表，引航员在每次出海之前都会仔细阅读。",
    "big5": "港務局每週發布潮汐表，引航員在每次出海之前都會仔細閱讀。",
    "shift_jis": "港湾事務所は毎週潮汐表を発行し、水先案内人は出航の前に必ずそれを読みます。",
    "euc-kr": "항만 사무소는 매주 조석표를 발행하고, 도선사들은 출항 전에 그것을 읽습니다.",
    "windows-1251": "Управление порта каждую неделю публикует таблицы приливов, и лоцманы их читают.",
    "iso-8859-1": "Le bureau du port publie les marées à l'aube, et les pilotes étudient déjà ça près du quai.",
    "utf-16": "Tide tables, таблицы приливов, 潮汐表.",
}


@pytest.mark.parametrize("charset", SAMPLES)
@pytest.mark.parametrize("declared", ["header", "meta", "nowhere"])
async def test_any_encoding(reader, site, charset, declared):
    head = f'<meta charset="{charset}">' * (declared == "meta") + f"<style>{'a{color:red}' * 2000}</style>"
    label = {"header": f"; charset={charset}"}.get(declared, "")
    url = site.add(article(f"<p>{SAMPLES[charset]}</p>", head).encode(charset), content_type=f"text/html{label}")
    assert (await reader.read(url)).text == f"# Tides\n\n{SAMPLES[charset]}"


@pytest.mark.parametrize(
    ("text", "codec", "meta"),
    [("“Quoted” – €5", "cp1252", "iso-8859-1"), ("朱镕基𠀀", "gb18030", "gb2312")],
)
async def test_labels_are_read_as_browsers_read_them(reader, site, text, codec, meta):
    body = article(f"<p>{text}</p>", f"<meta charset={meta}>").encode(codec)
    assert text in (await reader.read(site.add(body, content_type="text/html"))).text


RSS = """<?xml version="1.0"?><rss><channel><title>News</title><item><title>Spring tide</title><link>/spring</link>
<pubDate>Tue, 05 Mar 2024 10:00:00 GMT</pubDate><description>&lt;p&gt;It is &lt;b&gt;high&lt;/b&gt;.&lt;/p&gt;
</description></item></channel></rss>"""
ATOM = """<feed xmlns="http://www.w3.org/2005/Atom"><title>News</title><entry><title>Spring tide</title>
<link href="/spring"/><updated>2024-03-05T10:00:00Z</updated><content type="xhtml">
<div xmlns="http://www.w3.org/1999/xhtml">It is <b>high</b>.</div></content></entry></feed>"""
FEED = "# News\n\n## [Spring tide](SITE/spring)\n\n2024-03-05\n\nIt is **high**."
XML = '<?xml version="1.0"?>\n<tides><high at="6"/></tides>'


@pytest.mark.parametrize("header", ["", "text/html", "text/plain", "application/octet-stream", "application/pdf"])
@pytest.mark.parametrize(
    ("body", "kind", "text"),
    [
        (article(), "text/html", f"# Tides\n\n{PROSE}"),
        ('{"a":[1.10,{}],"b":"\\u6f6e <p>"}', "application/json", '{\n "a": [\n  1.10,\n  {}\n ],\n "b": "潮 <p>"\n}'),
        (RSS, "application/xml", FEED),
        (ATOM, "application/xml", FEED),
        (XML, "application/xml", XML),
        ("if a < b:\r\n    pass", "text/plain", "if a < b:\n    pass"),
    ],
    ids=["html", "json", "rss", "atom", "xml", "plain"],
)
async def test_content_decides_when_the_header_lies(reader, site, header, body, kind, text):
    page = await reader.read(site.add(body.encode(), content_type=header))
    assert (page.content_type, page.text) == (kind, text.replace("SITE", site.url))


@pytest.mark.parametrize(
    "body", ['port,depth\nOslo,"1,5"\n', "\ufeffsep=;\r\nport;depth;\r\n\r\nOslo;1,5;", "port\tdepth\nOslo\t1,5"]
)
async def test_csv_becomes_a_table(reader, site, body):
    page = await reader.read(site.add(body.encode(), "/depths.csv"))
    assert (page.content_type, page.text) == ("text/csv", "| port | depth |\n| --- | --- |\n| Oslo | 1,5 |")


@pytest.mark.parametrize("codec", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("line_end", ["\r\n", "\r", "\r\r\n"])
async def test_a_page_saved_another_way_reads_the_same(reader, site, codec, line_end):
    html = "\n" + article("<p>Café\nau lait.</p><pre>a\n  b</pre>", "").upper() + "\n\x1a"
    page = await reader.read(
        site.add(html.replace("\n", line_end).encode(codec), content_type=f"text/html; charset={codec}")
    )
    assert page.text == "# TIDES\n\nCAFÉ AU LAIT.\n\n```\nA\n  B\n```"


async def test_markdown_is_kept_as_written(reader, site):
    text = '<p align="center">Logo</p>\n\n# Tides\n\n    indented *code*'
    page = await reader.read(site.add(text.encode(), "/README.md", content_type="text/plain"))
    assert (page.content_type, page.title, page.text) == ("text/markdown", "Tides", text)


async def test_a_feed_cannot_include_a_file(reader, site, tmp_path):
    (tmp_path / "secret").write_text("SECRET")
    doctype = f'?><!DOCTYPE rss [<!ENTITY x SYSTEM "{(tmp_path / "secret").as_uri()}">]>'
    page = await reader.read(site.add(RSS.replace("?>", doctype).replace("Spring", "&x;").encode()))
    assert "high" in page.text
    assert "SECRET" not in page.text


async def test_json_nested_past_any_parser_is_passed_on(reader, site):
    text = "[" * 50_000 + json.dumps("deep") + "]" * 50_000
    assert (await reader.read(site.add(text.encode()))).text == text


async def test_a_pdf_has_page_numbers_and_details(reader, site):
    page = await reader.read(site.add(pdf("High water", "", "Low water"), content_type="text/html"))
    assert page.text == "## Page 1\n\nHigh water\n\n## Page 3\n\nLow water"
    assert (page.content_type, page.title, page.author, page.date) == (
        "application/pdf",
        "Tide report",
        "Ana Reis",
        "2024-03-05",
    )
    assert page.page_count == 3


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (scanned_pdf("High water"), "scan, with no text on pages 1"),
        (locked_pdf(), "password"),
        (b"\x89PNG\r\n\x1a\n" + bytes(100), "image/png"),
        (b"PK\x03\x04" + bytes(100), "damaged Office file or ZIP"),
        (bytes(range(256)), "application/octet-stream"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
async def test_what_cannot_be_read_is_named(reader, site, body, cause):
    with pytest.raises(UpstreamError, match=cause):
        await reader.read(site.add(body, content_type="text/html"))


async def test_the_recipe_adds_a_format_with_one_module_and_one_line(reader, site, monkeypatch):
    module = ModuleType(f"{formats.__name__}.subtitles")
    exec(re.search(r"```python\n(.*?)```", (PROJECT / "docs/adding-a-format.md").read_text(), re.S)[1], vars(module))
    monkeypatch.setitem(sys.modules, module.__name__, module)
    monkeypatch.setattr(formats, "MODULES", ["subtitles", *formats.MODULES])
    page = await reader.read(site.add(b"1\n00:00:01,000 --> 00:00:02,000\nAll aboard.", "/film.srt"))
    assert (page.content_type, page.text) == ("application/x-subrip", "[00:00:01,000] All aboard.")
