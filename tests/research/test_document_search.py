import asyncio
import re
import subprocess
from unittest.mock import patch

import pytest

from scoutkit import Reader
from scoutkit.cores.isolation import ChildError
from scoutkit.reading.documents.extractor import Extractor
from scoutkit_research.corpora.documents import folders
from tests.reader.documents import pdf
from tests.released.stored import lay_out_files, point_indexes_at, restore
from tests.support.clients import call_error, call_text, clean_environment, connect, installed

FILES = {
    "zephyr.md": "# Fleet\n\n## Suppliers\n\nWe pay **Zephyr**\nMarine for `max_wal_size` advice.",
    "apart.txt": "Acme. Marine life drifts on a zephyr. See os path and SO-148070.",
    "marine.txt": "Marine engines need os.path and wal_size. Двигатели шумят.",
    "orders.csv": "Order,Customer\n" + "".join(f"SO-{n},Buyer {n}\n" for n in range(14000, 15000)),
    "report.pdf": pdf("First page", "The crane was inspected"),
    "港.txt": "北码头的维修工程历时八个月。東京タワーは高い。",
    "north_2024#member=a.html": "<p>Call object.__bool__(self).</p>",
}


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "files").mkdir()
    for name, content in FILES.items():
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


@pytest.fixture
def env(folder, tmp_path, monkeypatch):
    monkeypatch.setattr(folders, "_QUICK_PATIENCE_S", 40)
    return {"DOCUMENT_ROOTS": folder, "SCOUTKIT_HOME": tmp_path / "home"}


async def search(client, query):
    return await call_text(client, "quick_search", query=query, sources="documents")


def names(found):
    return re.findall(r"^\[\d+\] (\S+)", found, re.MULTILINE)


async def test_phrases_and_identifiers_match_exactly_and_are_counted(env):
    expected = {
        '"zephyr marine"': ["zephyr.md"],
        "“Acme Marine”": [],
        "SO-14807": ["orders.csv"],
        "SO-1480": [],
        "os.path": ["marine.txt"],
        "wal_size": ["marine.txt"],
        "north_2024": ["north_2024#member=a.html"],
        "__bool__": ["north_2024#member=a.html"],
        '"码头的维修"': ["港.txt"],
        '"码头维修"': [],
        "タワー": ["港.txt"],
        "inspecting cranes": ["report.pdf"],
    }
    async with connect("scoutkit-research", env=env) as client:
        for query, files in expected.items():
            found = await search(client, query)
            assert names(found) == files and f"{len(files)} of 7 documents match" in found, query
        found = await search(client, "Zephyr Marine")
        assert names(found) == ["zephyr.md", "apart.txt", "marine.txt"] and "(Lacks: Zephyr) Marine engines" in found
        assert "2 of 7 documents match. Others that hold only some of the words: 1." in found
        assert "Snippet: Fleet > Suppliers: We pay Zephyr Marine" in found
        assert "Snippet: | SO-14807 | Buyer 14807 |" in await search(client, "SO-14807")
        assert "Snippet: Page 2: The crane" in await search(client, "crane")
        assert names(await search(client, "двигателями")) == ["marine.txt"]
        for query in ('NEAR( crane "', "crane AND NOT -x*", "words : crane ^{a}", "crane\0 '; --", '"*" crane'):
            assert "report.pdf" in await search(client, query)


async def test_a_search_answers_from_what_is_known_while_indexing_goes_on(env, monkeypatch):
    load, go_on = Reader.load, asyncio.Event()

    async def slow_for_the_pdf(reader, locator, budget):
        if locator.path.suffix == ".pdf":
            await go_on.wait()
        return await load(reader, locator, budget)

    async def search_until(query, words):
        async with asyncio.timeout(40):
            while words not in (found := await search(client, query)):
                await asyncio.sleep(0.1)
        return found

    monkeypatch.setattr(folders, "_QUICK_PATIENCE_S", 0)
    monkeypatch.setattr(Reader, "load", slow_for_the_pdf)
    monkeypatch.setattr("os.cpu_count", lambda: 2)
    async with connect("scoutkit-research", env=env) as client:
        assert names(await search_until("engines crane", "1 of 7 files are left")) == ["marine.txt"]
        go_on.set()
        assert "not whole" not in await search_until("crane", "report.pdf")


async def test_long_files_are_finished_in_parts_by_the_index_command(env, folder):
    (folder / "long.csv").write_text("Order,Text\n" + f"1,{'a' * 5000}\n" * 1100 + "2,Quillon\n")
    (folder / "locked.docx").write_bytes(b"PK\x03\x04 cut off")
    command, variables = [installed("scoutkit-research"), "--index"], clean_environment("", env)
    done = await asyncio.to_thread(subprocess.run, command, env=variables, capture_output=True, text=True, check=True)
    assert "9/9" in done.stderr and "locked.docx" in done.stdout
    with patch.object(Reader, "load", side_effect=AssertionError):
        async with connect("scoutkit-research", env=env) as client:
            assert names(await search(client, "Quillon")) == ["long.csv"]


async def test_a_pdf_that_outlasts_its_time_is_finished_from_the_page_at_which_it_stopped(env, folder, monkeypatch):
    (folder / "long.pdf").write_bytes(pdf(*(f"Leaf L{number}" for number in range(1, 8))))
    in_child = Extractor._in_child

    async def stops_after_two_pages(*arguments, **options):
        parts = await in_child(*arguments, **options)
        if len(pages := [part for part in parts if part.anchors]) > 2:
            raise ChildError("time", parts[: parts.index(pages[2])])
        return parts

    monkeypatch.setattr(Extractor, "_in_child", stops_after_two_pages)
    async with connect("scoutkit-research", env=env) as client:
        for number in range(1, 8):
            found = await search(client, f"L{number}")
            assert f"Page {number}: Leaf L{number}" in found and found.endswith("Searched with documents.")


async def test_marks_of_notes_and_struck_words_do_not_break_a_phrase(env, folder):
    (folder / "terms.md").write_text("The price is ~~80~~ 65 euros, due in 14[^1] days.\n\n[^1]: Ask first.")
    async with connect("scoutkit-research", env=env) as client:
        for phrase in ('"14 days"', '"price is 80"'):
            assert "The price is ~~80~~ 65 euros" in await search(client, phrase)


async def test_a_released_index_answers_at_once_and_its_partial_files_are_finished(tmp_path, monkeypatch):
    restore("4c51c35-finished", home := tmp_path / "home")
    (lay_out_files(files := tmp_path / "files") / "bid.md").write_text("The ferry bid is 7,310 euros. Signed: Quillon.")
    point_indexes_at(files, home)
    env = {"SCOUTKIT_HOME": home, "DOCUMENT_ROOTS": files}

    async def never(*_):
        await asyncio.Event().wait()

    with patch.object(folders, "_QUICK_PATIENCE_S", 0), patch.object(Reader, "load", never):
        async with connect("scoutkit-research", env=env) as client:
            found = await search(client, "euros")
    assert "7,310 euros" in found and "1 of 1 files are left" in found
    monkeypatch.setattr(folders, "_QUICK_PATIENCE_S", 40)
    async with connect("scoutkit-research", env=env) as client:
        found = await search(client, "Quillon")
    assert names(found) == ["bid.md"] and "not whole" not in found


async def test_an_assistant_is_told_of_the_folder_and_can_list_it(env, folder):
    (folder / "empty").mkdir()
    (folder / ".env.txt").write_text("hidden")
    (folder / "photo.png").write_text("")
    async with connect("scoutkit-research", env=env) as client:
        assert str(folder) in client.instructions
        first = await call_text(client, "read_url", url=str(folder), maxLength=250)
        assert "Documents: 7. Subfolders: 1. Other files: 1." in first and ".env" not in first
        assert re.search(r"\| apart.txt \| text \| 64 B \| \d{4}-\d\d-\d\d \|", first)
        later = await call_text(client, "read_url", url=str(folder), start=int(re.search(r"start=(\d+)", first)[1]))
        assert "| Name | Kind |" in later and "zephyr.md" in later and "apart.txt" not in later
        assert "sources=documents" in await call_error(client, "quick_search", query="crane")
    async with connect("scoutkit-research", env={"DOCUMENT_ROOTS": folder / "empty"}) as client:
        assert "has no documents" in await search(client, "crane")


async def test_a_dossier_names_a_sheet_whose_matching_rows_lie_past_what_it_read(tmp_path):
    (folder := tmp_path / "books").mkdir()
    rows = "".join(f"{n},{'Lindholm ferry and harbour company ' * 20}\n" for n in range(8000))
    (folder / "orders.csv").write_text(f"order,customer\n{rows}8000,Zebra Limited\n")
    async with connect("scoutkit-research", env={"DOCUMENT_ROOTS": folder}) as client:
        dossier = await call_text(client, "research", topic="Zebra Limited", sources="documents")
    assert re.search(r"None of the more than [\d,]+ table rows in orders.csv are shown.*`sql`", dossier)
    assert re.search(r"Only the beginning of \S+/orders.csv was read. It goes on at #sheet=1&row=\d+", dossier)


async def test_a_dossier_says_when_it_shows_only_some_rows(env):
    async with connect("scoutkit-research", env=env) as client:
        dossier = await call_text(client, "research", topic="orders of each Buyer", sources="documents")
    shown = int(re.search(r"Only (\d+) of the 1,000 table rows in source 1 are shown.*`sql`", dossier)[1])
    assert shown == len(re.findall(r"\| SO-\d+ \|", dossier))
