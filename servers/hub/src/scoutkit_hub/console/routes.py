"""The console's routes, and the headers that keep outside text harmless."""

import json
from collections.abc import Awaitable, Callable
from pathlib import Path

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Route

from scoutkit.errors import InputError, RefusedError, ScoutkitError
from scoutkit.loose_json import Json
from scoutkit_hub.console.activity import describe_activity
from scoutkit_hub.console.gallery import Gallery
from scoutkit_hub.console.jobs import follow_job, list_jobs, report_page
from scoutkit_serving.metrics import Activity
from scoutkit_tools.services import Services

Handler = Callable[[Request], Awaitable[Response | Json]]

_STATIC = Path(__file__).with_name("static")
# Stated here, because Windows' registry often calls scripts plain text.
_MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_NOTHING_ELSE = "default-src 'none'; base-uri 'none'; form-action 'none'"
_PAGE_POLICY = (
    f"{_NOTHING_ELSE}; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; "
    "frame-src 'self'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"
)
_REPORT_POLICY = (
    f"{_NOTHING_ELSE}; style-src 'unsafe-inline'; frame-ancestors 'self'; "
    "sandbox allow-popups allow-popups-to-escape-sandbox"
)
_HEADERS = {
    "Content-Security-Policy": _PAGE_POLICY,
    "Cross-Origin-Resource-Policy": "same-origin",  # or any site could embed the thumbnails
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}
_STATUSES = {InputError: 404, RefusedError: 403}


class Console:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._gallery = Gallery(services)
        self._files = {path.name: path for path in _STATIC.iterdir() if path.suffix in _MEDIA_TYPES}

    def routes(self, activity: Activity) -> list[BaseRoute]:
        services = self._services
        handlers: dict[str, Handler] = {
            "/": self._file,
            "/console/static/{name}": self._file,
            "/console/activity": lambda _: describe_activity(activity, services),
            "/console/folder": lambda request: self._gallery.folder(request.query_params),
            "/console/thumbnail": self._thumbnail,
            "/console/jobs": lambda _: list_jobs(services.jobs),
            "/console/jobs/{id}": lambda request: follow_job(services.jobs, request.path_params["id"]),
            "/console/jobs/{id}/report": self._report,
        }
        return [Route(path, self._endpoint(handler)) for path, handler in handlers.items()]

    def _endpoint(self, handler: Handler) -> Callable[[Request], Awaitable[Response]]:
        async def respond(request: Request) -> Response:
            try:
                answer, status = await handler(request), 200
            except ScoutkitError as error:
                answer, status = {"error": str(error)}, _STATUSES.get(type(error), 503)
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

    async def _thumbnail(self, request: Request) -> Response:
        image = await self._gallery.thumbnail(request.query_params.get("path", ""))
        return Response(image.data, media_type=image.mime_type, headers={"Cache-Control": "private, max-age=60"})

    async def _report(self, request: Request) -> Response:
        page = self._services.settings.redact(await report_page(self._services.jobs, request.path_params["id"]))
        headers = {"Content-Security-Policy": _REPORT_POLICY}
        return Response(page.encode(errors="replace"), media_type="text/html", headers=headers)
