"""A store as format 1 wrote it. Every later release must open it, so this text never changes."""

import sqlite3
from contextlib import closing

from tests.support.clients import call_json, call_text, connect

FORMAT_1 = """
CREATE TABLE jobs (
    id TEXT PRIMARY KEY, fingerprint TEXT, lane TEXT, listed INTEGER, delivered INTEGER,
    state TEXT, updated REAL, request TEXT, work TEXT
);
CREATE TABLE steps (job TEXT REFERENCES jobs ON DELETE CASCADE, key TEXT, entry BLOB, PRIMARY KEY (job, key));
INSERT INTO jobs VALUES (
    '8c1f0a52d7e94b36', 'f', 'long', 1, 0, 'done', strftime('%s'),
    '{"kind": "research", "arguments": {"topic": "Tides"}, "created": "2026-12-25T07:00:00+00:00", "setup": "s"}',
    '{"progress": ["Writing"], "progress_count": 9, "findings": "", "result": "# Tides", "page": "<p>", "error": null}'
);
PRAGMA user_version = 1;
"""


async def test_format_1_opens(tmp_path):
    with closing(sqlite3.connect(tmp_path / "jobs.sqlite3")) as db:
        db.executescript(FORMAT_1)
    async with connect("scoutkit-research", env={"SCOUTKIT_HOME": tmp_path}) as client:
        [job] = (await call_json(client, "get_result"))["jobs"]
        assert (job["subject"], await call_text(client, "get_result", job_id=job["job_id"])) == ("Tides", "# Tides")
