import asyncio
import os

import pytest

from scoutkit.cache import DiskCache
from tests.reader.documents import article
from tests.support.loopback import Reply


async def test_entries_are_shared_until_they_expire(tmp_path):
    folder = tmp_path / "cache"
    assert await DiskCache(folder).get("a") is None
    assert not folder.exists()
    await DiskCache(folder).set("a", b"1", 60)
    await DiskCache(folder).set("b", b"2", 1e-9)
    assert [await DiskCache(folder).get(key) for key in "ab"] == [b"1", None]


async def test_pruning_keeps_the_limit_the_recently_used_and_foreign_files(tmp_path):
    cache = DiskCache(tmp_path, max_bytes=100_000)
    (tmp_path / "notes.txt").write_text("mine")
    for number in range(60):
        await cache.set(str(number), bytes(5000), 60)
        for path in tmp_path.iterdir():
            os.utime(path, (0, path.stat().st_mtime - 1))
        assert await cache.get("0")
        assert sum(path.stat().st_size for path in tmp_path.iterdir()) <= 100_000
    assert await cache.get("1") is None
    assert (tmp_path / "notes.txt").exists()


async def test_a_newer_format_is_left_untouched(tmp_path, caplog):
    await DiskCache(tmp_path).set("a", b"1", 60)
    (tmp_path / "FORMAT").write_text("2")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    await DiskCache(tmp_path).set("a", b"2", 60)
    assert await DiskCache(tmp_path).get("a") is None
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
    assert "newer" in caplog.text


@pytest.mark.parametrize("damage", [lambda data: b"", lambda data: data[:-1], lambda data: b"\xff" * len(data)])
async def test_damage_is_a_miss_and_heals(tmp_path, damage):
    cache = DiskCache(tmp_path)
    await cache.set("a", b"value", 60)
    for path in tmp_path.iterdir():
        path.write_bytes(damage(path.read_bytes()))
    await cache.set("b", b"other", 60)
    assert await cache.get("a") is None
    await cache.set("a", b"again", 60)
    assert await cache.get("a") == b"again"


async def test_a_folder_that_cannot_be_written_only_warns(tmp_path, caplog):
    (tmp_path / "file").touch()
    cache = DiskCache(tmp_path / "file" / "cache")
    await cache.set("a", b"1", 60)
    assert await cache.get("a") is None
    assert "cannot be written" in caplog.text


async def test_a_reader_never_sees_half_a_write(tmp_path):
    values = [bytes([number]) * 200_000 for number in range(8)]
    await DiskCache(tmp_path).set("a", values[0], 60)

    async def write_and_read(value):
        await DiskCache(tmp_path).set("a", value, 60)
        return await DiskCache(tmp_path).get("a")

    assert set(await asyncio.gather(*map(write_and_read, values * 5))) - {None} <= set(values)


async def test_pages_are_reused_across_readers(make_reader, site):
    first, second, url = make_reader(), make_reader(), site.add(article())
    assert await first.read(url) == await second.read(url)
    assert (len(site.requests), first.cache_misses, second.cache_hits) == (1, 1, 1)


@pytest.mark.parametrize(("control", "ttl_s"), [("no-store", 900), ("public", 0)])
async def test_no_store_and_no_ttl_keep_pages_off_the_disk(make_reader, site, tmp_path, control, ttl_s):
    reader, url = make_reader(scoutkit_cache_ttl_s=ttl_s), site.add(article(), cache_control=control)
    await reader.read(url)
    await reader.excerpt(url, max_chars=20)
    assert len(site.requests) == 2
    assert not any(b"harbour" in path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())


@pytest.mark.parametrize(("given", "asked"), [("ETag", "If-None-Match"), ("Last-Modified", "If-Modified-Since")])
async def test_a_stale_page_is_revalidated(reader, site, given, asked):
    version = "1"

    def serve(request):
        if request.headers[asked] == version:
            return Reply(status=304)
        return Reply(f"<p>Version {version}.</p>", headers={given: version, "Cache-Control": "no-cache"})

    url = site.add(serve)
    texts = [(await reader.read(url)).text for _ in range(2)]
    version = "2"
    assert [*texts, (await reader.read(url)).text] == ["Version 1.", "Version 1.", "Version 2."]
    assert [request.headers[asked] for request in site.requests] == [None, "1", "1"]
