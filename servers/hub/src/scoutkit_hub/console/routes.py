"""The console's routes, and the headers that keep outside text harmless."""

import asyncio
import json
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import TYPE_CHECKING

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Route

from scoutkit import ui
from scoutkit.errors import InputError, RefusedError, ScoutkitError
from scoutkit.loose_json import Json, parse_json
from scoutkit_hub.console import actions
from scoutkit_hub.console.activity import describe_activity
from scoutkit_hub.console.jobs import Jobs
from scoutkit_hub.console.ledger import Ledger
from scoutkit_serving.downloads import as_download
from scoutkit_serving.http_guard import MAX_REQUEST_BYTES
from scoutkit_serving.metrics import Activity
from scoutkit_tools.gallery import look
from scoutkit_tools.services import Services

if TYPE_CHECKING:
    from scoutkit_jobs import Job

Handler = Callable[[Request], Awaitable[Response | Json]]

_STATIC = Path(__file__).with_name("static")
# Stated here, because Windows' registry often calls scripts plain text.
_MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_NOTHING_ELSE = "default-src 'none'; base-uri 'none'; form-action 'none'"
_PAGE_POLICY = (
    f"{_NOTHING_ELSE}; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; "
    "frame-src 'self'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types report"
)
_OLD_PAGE_POLICY = (
    f"{_NOTHING_ELSE}; style-src 'unsafe-inline'; frame-ancestors 'self'; "
    "sandbox allow-popups allow-popups-to-escape-sandbox"
)
_SAVE_EVERY_S = 2
_HEADERS = {
    "Content-Security-Policy": _PAGE_POLICY,
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class Console:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._jobs = Jobs(services)
        files = (*ui.FOLDER.iterdir(), *_STATIC.iterdir())
        self._files = {path.name: path for path in files if path.suffix in _MEDIA_TYPES}
        self._ledger: Ledger | None = None

    async def keep_ledger(self) -> None:
        """Until it is cancelled."""
        try:
            while True:
                await asyncio.sleep(_SAVE_EVERY_S)
                self._save_ledger()
        finally:
            self._save_ledger()

    def _save_ledger(self) -> None:
        if self._ledger:
            self._ledger.save()

    def routes(self, activity: Activity) -> list[BaseRoute]:
        services, jobs = self._services, self._jobs
        ledger = self._ledger = Ledger(services, activity)
        handlers: dict[str, Handler] = {
            "/": self._file,
            "/console/static/{name}": self._file,
            "/console/activity": lambda _: describe_activity(ledger, services, jobs),
            "/console/person": _person,
            "/console/setup": self._setup,
            "/console/pictures": lambda request: look(services, request.query_params),
            "/console/jobs": lambda request: jobs.search(request.query_params),
            "/console/jobs/{id}": lambda request: jobs.follow(request.path_params["id"]),
            "/console/jobs/{id}/report": self._old_page,
            "/console/jobs/{id}/export/{form}": self._export,
            "/console/jobs/{id}/article": lambda request: jobs.article(
                request.path_params["id"], request.query_params.get("start", "")
            ),
        }
        changes: dict[str, Handler] = {
            "/console/research": _from_the_page(lambda _, fields: actions.start_research(services, fields)),
            "/console/check": _from_the_page(lambda _, fields: actions.start_check(services, fields)),
            "/console/jobs/{id}/again": self._on_job(self._run_again),
            "/console/jobs/{id}/resume": self._on_job(actions.resume),
            "/console/jobs/{id}/cancel": self._on_job(actions.cancel),
            "/console/jobs/{id}/delete": self._on_job(lambda _, job: jobs.delete(job)),
        }
        return [
            *(Route(path, self._endpoint(handler)) for path, handler in handlers.items()),
            *(Route(path, self._endpoint(handler), methods=["POST"]) for path, handler in changes.items()),
        ]

    def _on_job(self, act: Callable[[Services, "Job"], Awaitable[Json]]) -> Handler:
        async def on_job(request: Request, _: dict[str, str]) -> Json:
            return await act(self._services, await self._jobs.get(request.path_params["id"]))

        return _from_the_page(on_job)

    def _endpoint(self, handler: Handler) -> Callable[[Request], Awaitable[Response]]:
        async def respond(request: Request) -> Response:
            try:
                answer, status = await handler(request), 200
            except ScoutkitError as error:
                answer, status = {"error": str(error)}, _status_of(error, request)
            if not isinstance(answer, Response):
                text = self._services.settings.redact(json.dumps(answer))
                answer = Response(text, status, media_type="application/json")
            for name, value in _HEADERS.items():
                answer.headers.setdefault(name, value)
            return answer

        return respond

    async def _file(self, request: Request) -> Response:
        path = self._files.get(request.path_params.get("name", "index.html"))
        if path is None:
            raise InputError("The console has no such file. Reload the page.")
        return Response(path.read_bytes(), media_type=_MEDIA_TYPES[path.suffix])

    async def _setup(self, _: Request) -> Json:
        return {"has_documents": bool(self._services.settings.document_roots)}

    async def _run_again(self, services: Services, job: "Job") -> Json:
        return await actions.run_again(services, job, alone=await self._jobs.followed(job.arguments) == {})

    async def _old_page(self, request: Request) -> Response:
        page = self._services.settings.redact(await self._jobs.old_page(request.path_params["id"]))
        headers = {"Content-Security-Policy": _OLD_PAGE_POLICY}
        return Response(page.encode(errors="replace"), media_type="text/html", headers=headers)

    async def _export(self, request: Request) -> Response:
        return as_download(*await self._jobs.export(request.path_params["id"], request.path_params["form"]))


async def _person(request: Request) -> Json:
    """The token's holder has no name."""
    return {"name": request.state.person.name if request.state.person else ""}


def _from_the_page(change: Callable[[Request, dict[str, str]], Awaitable[Json]]) -> Handler:
    """A browser sends JSON to another site only with that site's leave, which this server never gives."""

    async def handle(request: Request) -> Json:
        is_json = request.headers.get("content-type", "").partition(";")[0].strip() == "application/json"
        if not is_json or request.headers.get("sec-fetch-site", "same-origin") != "same-origin":
            raise RefusedError("Only the console's own page may ask for this, and as JSON.")
        body = bytearray()
        async for chunk in request.stream():
            body += chunk
            if len(body) > MAX_REQUEST_BYTES:
                raise InputError("The request is too large. Send less.")
        fields = parse_json(body.decode(errors="replace"))
        if not isinstance(fields, dict) or not all(isinstance(value, str) for value in fields.values()):
            raise InputError("The request is not a JSON object of texts. Reload the page.")
        return await change(request, fields)

    return handle


def _status_of(error: ScoutkitError, request: Request) -> int:
    if isinstance(error, InputError):
        return 400 if request.method == "POST" else 404
    return 403 if isinstance(error, RefusedError) else 503
