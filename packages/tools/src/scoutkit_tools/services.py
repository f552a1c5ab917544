"""The one place that builds a process's parts and hands them to each other. Each is made when it is first needed."""

import asyncio
import logging
import time
from functools import cached_property
from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING

from scoutkit.config import Settings
from scoutkit.errors import ConfigError
from scoutkit.turns import Caller
from scoutkit_tools.call_ids import call_id, owner

if TYPE_CHECKING:
    from cachetools import LRUCache

    from scoutkit.cores.pool import Cores
    from scoutkit.models.ocr import Ocr
    from scoutkit.run import Run
    from scoutkit_images import ImageReader
    from scoutkit_jobs.job import Job, Result
    from scoutkit_jobs.runner import JobRunner
    from scoutkit_research.deps import Deps

log = logging.getLogger(__name__)


class _OcrOnDemand:
    """The image decoders load only when a scanned page is met."""

    @cached_property
    def _engine(self) -> "Ocr":
        from scoutkit_images.ocr.scans import ScanOcr

        return ScanOcr()

    async def recognise(self, picture: bytes) -> str:
        return await (await asyncio.to_thread(lambda: self._engine)).recognise(picture)


class Services:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self._images: ImageReader | None = None
        self._loading_images = asyncio.Lock()

    @cached_property
    def cores(self) -> "Cores":
        from scoutkit.cores.pool import Cores

        return Cores()

    @cached_property
    def parts(self) -> "Deps":
        from scoutkit_research.deps import Deps

        return Deps(self.settings, ocr=_OcrOnDemand())

    @cached_property
    def jobs(self) -> "JobRunner":
        from scoutkit_jobs.runner import JobRunner

        return JobRunner(self.settings, self._perform, owner.get)

    @cached_property
    def drawn_reports(self) -> "LRUCache[str, tuple[str, int]]":
        """A long report is fetched in parts, and drawn only for the first."""
        from cachetools import LRUCache

        return LRUCache(4)

    async def images(self) -> "ImageReader":
        """The decoders take long to load, so that happens off the event loop."""
        async with self._loading_images:
            if self._images is None:
                self._images = await asyncio.to_thread(self._new_image_reader)
            return self._images

    @property
    def has_used_the_web(self) -> bool:
        return "parts" in vars(self)

    async def aclose(self) -> None:
        """Jobs go first, because they use the rest. A later call builds the parts anew."""
        images, self._images = self._images, None
        built = {name: vars(self).pop(name, None) for name in ("jobs", "parts", "cores")}
        for part in (built["jobs"], built["parts"], built["cores"], images):
            if part:
                await part.aclose()

    def _new_image_reader(self) -> "ImageReader":
        from scoutkit_images import ImageReader

        return ImageReader(self.settings)

    async def _perform(self, job: "Job", run: "Run") -> "Result":
        module = f"scoutkit_tools.{job.kind}"
        kind = getattr(import_module(module), "JOB", None) if job.kind.isidentifier() and find_spec(module) else None
        if kind is None:
            raise ConfigError(f"This Scoutkit does not know jobs of the kind {job.kind!r}. Upgrade it.")
        call_id.set(call_id.get() or job.id)
        owner.set(job.owner)
        started, problem = time.monotonic(), "stopped"
        try:
            with self.cores.working_for(Caller(is_long=job.lane != "quick")):
                result: Result = await kind.work(self, job, run)
            problem = ""
        except Exception as error:
            problem = str(error) or type(error).__name__
            raise
        finally:
            # It may end long after its call, or in a worker, where no call's line tells of it.
            if job.lane != "quick":
                fields = {"job_id": job.id, "kind": job.kind, "seconds": round(time.monotonic() - started, 3)}
                log.info("job", extra={"fields": fields | {"error": problem}})
        return result
