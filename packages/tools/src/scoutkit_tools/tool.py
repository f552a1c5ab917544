"""What a tool is made of. Each tool's file gives one `TOOL`, and a `JOB` if its work may outlast the call."""

import time
from collections.abc import Awaitable, Callable, Coroutine, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

from scoutkit.config import Settings
from scoutkit.errors import ScoutkitError
from scoutkit.loose_json import Json
from scoutkit_tools.services import Services

if TYPE_CHECKING:
    from scoutkit.run import Run
    from scoutkit_images import Rendition
    from scoutkit_jobs.job import Job, Lane, Result

Access = Literal["reads_files", "reads_the_web", "reads_the_web_and_writes"]
SendProgress = Callable[[int, str], Awaitable[None]]
OnSent = Callable[[], Coroutine[Any, Any, None]]


@dataclass(frozen=True)
class Reply:
    """A result that is more than text. `next_page` holds the arguments of `get_result` for the rest of a long one.

    `on_sent` is called once the result has gone to the client, and never if the client has gone first.
    """

    text: str
    images: Sequence["Rendition"] = ()
    next_page: Json | None = None
    on_sent: OnSent | None = None


@dataclass(frozen=True)
class Call:
    """One call of a tool. `can_poll` turns false when the caller has no way left to ask for a result later.

    Over HTTP, `link_to(job_id, form)` gives an address that downloads an export.
    """

    services: Services
    send_progress: SendProgress
    can_poll: Callable[[], bool] = lambda: True
    link_to: Callable[[str, str], str] | None = None
    began: float = field(default_factory=time.monotonic)

    def keeps_waiting(self) -> bool:
        return time.monotonic() - self.began < self.services.settings.scoutkit_wait_s or not self.can_poll()


@dataclass(frozen=True)
class JobKind:
    """`name` is that of the tool's file, where a worker finds it. It is stored with the job's arguments."""

    name: str
    work: Callable[[Services, "Job", "Run"], Awaitable["Result"]]
    lane: "Lane" = "quick"


@dataclass(frozen=True)
class Tool:
    """`function` takes a `Call` and then the tool's arguments; its name and docstring are the tool's."""

    function: Callable[..., Awaitable[str | Reply]]
    access: Access
    # Programs written for pi-research-agent know a failure by these first words.
    failure_label: Callable[[ScoutkitError], str] = lambda _: ""
    defaults: Callable[[Settings], dict[str, Any]] = lambda _: {}
    output_schema: Json | None = None  # with one, the result is JSON, and is sent as structured content too
    view: Literal["", "report", "pictures"] = ""  # what a host with MCP Apps shows beside the result
    is_for_views: bool = False  # such a host keeps it from the model
