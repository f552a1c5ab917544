import os
from zipfile import ZipFile

import pytest

from scoutkit import Settings
from scoutkit.errors import InputError, ScoutkitError
from scoutkit.reading.local_files import LocalFiles
from tests.reader.documents import PROSE, article, pdf
from tests.support.clients import call_error, call_json, connect
from tests.support.loopback import Reply


@pytest.fixture
def root(tmp_path):
    (root := tmp_path / "papers").mkdir()
    (root / "tide notes.md").write_text("# Tides\n\nHigh.\n\n## Neaps\n\nLow.")
    (tmp_path / "secret.txt").write_text("SECRET")
    return root


async def test_a_file_is_read_however_its_path_is_pasted(root):
    path = root / "tide notes.md"
    (root / "c#.pdf").write_bytes(pdf("One", "Two"))
    async with connect("scoutkit-search", env={"DOCUMENT_ROOTS": root}) as client:
        for pasted in (path, path.as_uri(), f'"{path}"', path.name, f"./{path.name}", str(path).replace(" ", "\\ ")):
            found = await call_json(client, "fetch_page", url=str(pasted))
            assert (found["url"], found["title"]) == (path.as_uri(), "Tides")
        for pasted in (f"{path}#neaps", f"<{path.as_uri()}#neaps>"):
            assert (await call_json(client, "fetch_page", url=pasted))["text"] == "## Neaps\n\nLow."
        assert (await call_json(client, "fetch_page", url="c#.pdf#page=2"))["text"] == "## Page 2\n\nTwo"
        assert "Did you mean" in await call_error(client, "fetch_page", url="tide notes.docx")


async def test_no_spelling_leaves_the_roots(root):
    secret = root.parent / "secret.txt"
    (root / "link.txt").symlink_to(secret)
    (root / "up").symlink_to(root.parent)
    os.mkfifo(root / "pipe.txt")
    spellings = [secret, secret.as_uri(), f"{secret}#x", f"{root}/../secret.txt", "../secret.txt", "..\\secret.txt"]
    spellings += [
        f"{root.as_uri()}/%2e%2e/secret.txt",
        f"{root.as_uri()}%2f..%2fsecret.txt",
        f"file://localhost{secret}",
    ]
    spellings += [
        "link.txt",
        "link.txt#page=1",
        "up/secret.txt",
        f"{root}/x#/../../secret.txt",
        "pipe.txt",
        root.parent,
        "up",
        f"{root}-2/a.txt",
    ]
    async with connect("scoutkit-search", env={"DOCUMENT_ROOTS": root, "IMAGE_ROOTS": root.parent}) as client:
        for spelling in spellings:
            for view in ("text", "image"):
                assert "SECRET" not in await call_error(client, "fetch_page", url=str(spelling), view=view)


async def test_hidden_files_are_refused_unless_their_folder_is_a_root(root):
    for name in (".env", ".ssh/notes.txt", "app/.secrets.yaml", ".shared/plan.md", ".shared/.key"):
        (root / name).parent.mkdir(exist_ok=True)
        (root / name).write_text("The plan." if name.endswith(".md") else "SECRET")
    (root / "link.txt").symlink_to(root / ".env")
    spellings = [".env", ".ssh/notes.txt", "app/.secrets.yaml", "link.txt", ".shared/.key", ".absent", "./%2Eenv"]
    roots = os.pathsep.join([str(root), str(root / ".shared")])
    async with connect("scoutkit-search", env={"DOCUMENT_ROOTS": roots}) as client:
        for spelling in (*spellings, f"{root}/.env#x", (root / ".env").as_uri(), f"{root}/．env"):
            message = await call_error(client, "fetch_page", url=spelling)
            assert "SECRET" not in message and ("hidden" in message or "．" in spelling), spelling
        assert ".secrets" not in await call_error(client, "fetch_page", url="app/secrets.yaml")
        assert (await call_json(client, "fetch_page", url=str(root / ".shared/plan.md")))["text"] == "The plan."


async def test_image_roots_grant_no_documents(root):
    async with connect("scoutkit-search", env={"IMAGE_ROOTS": root}) as client:
        assert "DOCUMENT_ROOTS" in await call_error(client, "fetch_page", url=str(root / "tide notes.md"))


async def test_nothing_from_the_web_leads_to_a_file(make_reader, site, root):
    reader, address = make_reader(document_roots=str(root)), (root / "tide notes.md").as_uri()
    for url in (address, str(root / "tide notes.md"), site.redirect("/away", address)):
        with pytest.raises(ScoutkitError, match="http"):
            await reader.read(url)
        with pytest.raises(ScoutkitError, match="http"):
            await reader.excerpt(url, max_chars=100)
    html = article(
        f'<p>{PROSE} <a href="{address}">Notes</a></p>', f'<meta http-equiv=refresh content="0;url={address}">'
    )
    page = await reader.read(site.add(Reply(html, headers={"Refresh": f"0;url={address}"})))
    assert page.text == f"# Tides\n\n{PROSE} Notes"


async def test_a_local_page_sends_no_request_and_a_change_is_seen(make_reader, site, root):
    reader, path = make_reader(document_roots=str(root)), root / "saved.html"
    path.write_text(f'<meta http-equiv=refresh content="0;url={site.url}"><script src="{site.url}/a.js"></script>')
    assert (await reader.read_file(path)).is_partial
    path.write_text(article())
    assert PROSE in (await reader.read_file(path)).text
    assert site.requests == []


@pytest.mark.parametrize("codec", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1251"])
async def test_a_saved_file_is_read_in_any_encoding(make_reader, root, codec):
    text = "Управление порта каждую неделю публикует таблицы приливов, и лоцманы их читают."
    (root / "a.txt").write_bytes(f"{text}\r\n".encode(codec))
    assert (await make_reader(document_roots=str(root)).read_file("a.txt")).text == text


async def test_a_file_over_the_limit_is_refused(make_reader, root):
    with (root / "big.txt").open("wb") as file:
        file.truncate(201_000_000)
    with pytest.raises(InputError, match="200 MB"):
        await make_reader(document_roots=str(root)).read_file("big.txt")


@pytest.mark.parametrize("name", ["link.md", "layofs-anna.md", "back.zip#member=app/.env", "gone.zip"])
def test_a_documents_bare_name_is_never_taken_for_a_host(root, name):
    (root / "link.md").symlink_to(root.parent / "secret.txt")
    assert LocalFiles(Settings(document_roots=str(root)), None).is_meant(name)
    assert not LocalFiles(Settings(document_roots=str(root)), None).is_meant("www.gov.md")


async def test_hidden_members_of_a_local_archive_are_refused_and_unlisted(root):
    with ZipFile(root / "back.zip", "w") as archive:
        for name in (".env", "app/.git/config", ".pay.csv"):
            archive.writestr(name, "a,b\nSECRET,1\nx,2\n")
        archive.writestr("./plan.md", "The plan.")
    async with connect("scoutkit-search", env={"DOCUMENT_ROOTS": root}) as client:
        url = (root / "back.zip").as_uri()
        listing = await call_json(client, "fetch_page", url=url)
        assert "plan.md" in listing["text"] and ".env" not in listing["text"] and "3 hidden" in str(listing)
        for name, sql in ((".env", ""), ("app%2F.git%2Fconfig", ""), (".pay.csv", 'SELECT * FROM ".pay"')):
            assert "SECRET" not in await call_error(client, "fetch_page", url=f"{url}#member={name}", sql=sql)
