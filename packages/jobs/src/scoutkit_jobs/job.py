"""A job, and the flat record in which either store keeps it."""

import json
import secrets
import time
from collections.abc import Mapping
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any, Literal

from pydantic import TypeAdapter

from scoutkit.errors import ScoutkitError, pack_error
from scoutkit.loose_json import Json
from scoutkit.run import digest

State = Literal["queued", "running", "done", "failed", "cancelled"]
# Quick jobs start at once, where they were asked for. The other lanes each have a limit, and go to workers.
Lane = Literal["quick", "long", "batch"]
Result = str | Json

UNFINISHED = ("queued", "running")
OUTLINE_FIELDS = ("id", "lane", "listed", "delivered", "state", "updated", "request")
PROGRESS_KEPT = 40


@dataclass
class Job:
    """`progress` holds the newest messages, of `progress_count` in all. `listed` jobs show among the recent ones."""

    kind: str
    arguments: Json
    lane: Lane
    id: str = field(default_factory=lambda: secrets.token_hex(8))
    created: str = field(default_factory=lambda: datetime.now().astimezone().isoformat())
    updated: float = field(default_factory=time.time)
    setup: str = ""  # names the providers and the model that it began with
    state: State = "queued"
    listed: bool = False
    delivered: bool = False
    progress: list[str] = field(default_factory=list)
    progress_count: int = 0
    findings: str = ""
    result: Result | None = None
    page: str = ""  # the report as HTML, in jobs of earlier releases
    error: Json | None = None
    warning: str = ""  # about the store, so never stored
    # Large parts of the outcome, stored beside the job. `JobRunner.attachment` loads one.
    attachments: dict[str, Json] = field(default_factory=dict, repr=False)
    spend: Json = field(default_factory=dict)  # tokens, stated cost and vendors, so far
    owner: str = ""  # the person who signed in; empty for the token's holder and for a local client
    is_paused: bool = False  # set only in a list of jobs
    folders: str = ""  # names the document folders that were allowed when it began

    @property
    def is_finished(self) -> bool:
        return self.state not in UNFINISHED

    @property
    def fingerprint(self) -> str:
        """A person's starts with their id, so that only they can join the job, and a store can list theirs."""
        return owner_prefix(self.owner) + digest([self.kind, self.arguments, self.setup + self.folders])


def owner_prefix(owner: str) -> str:
    return f"{owner}:" if owner else ""


# It skips unknown keys, and so opens what a newer Scoutkit stored.
_JOB = TypeAdapter(Job)


def to_record(job: Job) -> dict[str, Any]:
    return {
        "id": job.id,
        "fingerprint": job.fingerprint,
        "lane": job.lane,
        "listed": int(job.listed),
        "delivered": int(job.delivered),
        "request": json.dumps(
            {name: getattr(job, name) for name in ("kind", "arguments", "created", "setup", "owner", "folders")}
        ),
        **changing_fields(job),
    }


def changing_fields(job: Job) -> dict[str, Any]:
    names = ("progress", "progress_count", "findings", "result", "page", "error", "spend")
    return {
        "state": job.state,
        "updated": time.time(),
        "work": json.dumps({name: getattr(job, name) for name in names}),
    }


def from_record(record: Mapping[str, Any]) -> Job:
    """A record without `work` gives an outline: the request and its state. A damaged one gives a failed job."""
    job = Job("unknown", {}, "long", id=str(record["id"]), listed=True)
    with suppress(ValueError, TypeError, LookupError):
        columns = {name: record[name] for name in OUTLINE_FIELDS if name != "request"}
        outline = _JOB.validate_python(json.loads(record["request"]) | columns)
        datetime.fromisoformat(outline.created)
        job = outline
        # Of an unfinished job only the progress is lost, and its journal brings that back.
        with nullcontext() if job.is_finished else suppress(ValueError, TypeError):
            if "work" in set(record.keys()):
                job = _JOB.validate_python(vars(job) | json.loads(record["work"]))
        return job
    damage = ScoutkitError(f"The stored record of job {job.id} is damaged. Make the request again.")
    return replace(job, state="failed", error=pack_error(damage))
