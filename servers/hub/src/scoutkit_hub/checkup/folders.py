"""The folders and formats of the image server."""

from pathlib import Path

from scoutkit.config import Settings
from scoutkit.paths.allowed import AllowedRoots
from scoutkit.paths.forms import printable
from scoutkit_hub.checkup.finding import Finding
from scoutkit_images.formats import Formats


async def check_folders(settings: Settings) -> list[Finding]:
    Formats(settings.image_extensions)  # refuses one that cannot be decoded
    if not settings.image_roots:
        return [Finding("warning", "No folder is allowed. Name one as an argument, or in IMAGE_ROOTS.")]
    roots = AllowedRoots(settings.image_roots)
    return [_check_folder(roots, folder) for folder in roots.folders]


async def check_document_folders(settings: Settings) -> list[Finding]:
    roots = AllowedRoots(settings.document_roots)
    findings = [_check_folder(roots, folder) for folder in roots.folders]
    return findings or [Finding("ok", "None is allowed. To read local documents, set DOCUMENT_ROOTS.")]


def _check_folder(roots: AllowedRoots, folder: Path) -> Finding:
    name = printable(str(folder))
    try:
        with roots.scan(folder) as entries:
            next(entries, None)
    except OSError as error:
        mend = (
            "Let this user read it" if isinstance(error, PermissionError) else "Correct the path, or attach its drive"
        )
        return Finding("fault", f"{name} cannot be listed: {error.strerror}. {mend}.")
    return Finding("ok", f"{name} can be read.")
