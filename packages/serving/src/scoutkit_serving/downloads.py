"""Short-lived links that download an export, for a user who cannot open the server's files."""

from collections.abc import Callable
from contextvars import ContextVar
from urllib.parse import quote

from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from scoutkit.config import Settings
from scoutkit.errors import ScoutkitError
from scoutkit_serving.signing import Signer
from scoutkit_tools.call_ids import owner
from scoutkit_tools.services import Services
from scoutkit_tools.stored_reports import LINK_MINUTES, exported

PATH = "/download"
# Set for each HTTP request. It takes a job's id and a form.
link_maker: ContextVar[Callable[[str, str], str] | None] = ContextVar("link_maker", default=None)
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'none'; sandbox",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


class Downloads:
    """The link is its own proof, since the browser that opens it has not signed in."""

    def __init__(self, settings: Settings) -> None:
        self._signer = Signer(settings, "download")
        self._public_url = settings.scoutkit_public_url

    def link(self, request: Request, job_id: str, form: str) -> str:
        ticket = self._signer.sign({"job": job_id, "form": form, "owner": owner.get()}, LINK_MINUTES * 60)
        return f"{self._public_url or f'{request.url.scheme}://{request.url.netloc}'}{PATH}?ticket={ticket}"

    def route(self, services: Services) -> Route:
        async def download(request: Request) -> Response:
            if not (ticket := self._signer.read(request.query_params.get("ticket", ""))):
                return PlainTextResponse("This link is incomplete or has expired. Export the report again.\n", 403)
            owner.set(ticket["owner"])
            try:
                return as_download(*await exported(services, ticket["job"], ticket["form"]))
            except ScoutkitError as error:
                return PlainTextResponse(f"{services.settings.redact(str(error))}\n", 404)

        return Route(PATH, download)


def as_download(name: str, content: bytes) -> Response:
    headers = _HEADERS | {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(name, safe='')}"}
    return Response(content, media_type="application/octet-stream", headers=headers)
