"""Step 5: a finished report as a file for other people."""

from collections.abc import Callable
from pathlib import Path

from scoutkit.config import Settings
from scoutkit.errors import ConfigError
from scoutkit.paths.private import make_folder, write_whole
from scoutkit.paths.trouble import write_trouble
from scoutkit_research.reports.bibtex import render_bibtex
from scoutkit_research.reports.contents import Contents
from scoutkit_research.reports.markdown import unframed
from scoutkit_research.reports.page import render_page
from scoutkit_research.reports.saving import slug
from scoutkit_research.reports.sharing import without_local_paths


def _render_word(report: Contents) -> bytes:
    from scoutkit_research.reports.word import render_word

    return render_word(report)


FORMS: dict[str, tuple[str, Callable[[Contents], str | bytes]]] = {
    "docx": ("docx", _render_word),
    "html": ("html", render_page),
    "markdown": ("md", unframed),
    "bibtex": ("bib", render_bibtex),
}


def render(report: Contents, form: str) -> tuple[str, bytes]:
    """The file's name and its content."""
    suffix, render = FORMS[form]
    content = render(without_local_paths(report))
    name = f"{slug(report.title or report.topic)}.{suffix}"
    return name, content if isinstance(content, bytes) else f"{content}\n".encode(errors="replace")


def save_export(name: str, content: bytes, job_id: str, settings: Settings) -> Path:
    """An earlier export that someone has edited since is never written over."""
    folder = settings.scoutkit_home.absolute() / "exports" / job_id
    try:
        make_folder(folder)
        path, number = folder / name, 1
        while path.exists() and path.read_bytes() != content:
            number += 1
            path = folder / f"{Path(name).stem}-{number}{Path(name).suffix}"
        write_whole(path, content)
    except OSError as error:
        raise ConfigError(f"The export could not be saved: {folder} {write_trouble(error)}") from None
    return path
