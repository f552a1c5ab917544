"""A report fit to hand to someone else: nothing in it tells where its author keeps files."""

import re
from dataclasses import replace

from scoutkit_research.evidence.sources import Source
from scoutkit_research.reports.contents import Contents

# An absolute path or file address, up to its last part. A folder's name may hold spaces.
_FOLDERS = re.compile(r"(?<![\w:/.])(?:file:/+|~?/|[A-Za-z]:[\\/]|\\\\)(?:[^\s/\\][^\n/\\]{0,100}[/\\])+")


def without_local_paths(report: Contents) -> Contents:
    """Paths in the report's own text stay, since there they are subject matter, such as /etc/hosts."""

    def bare(text: str) -> str:
        return _FOLDERS.sub("", text)

    return replace(
        report,
        topic=bare(report.topic),
        sources=list(map(_by_name, report.sources)),
        checks=report.checks | {"not_found": list(map(bare, report.checks["not_found"]))},
        incomplete=bare(report.incomplete),
        warnings=list(map(bare, report.warnings)),
        saved_to=None,
    )


def _by_name(source: Source) -> Source:
    name = source.file_name
    title = name if source.title in name else source.title if name in source.title else f"{source.title} ({name})"
    return replace(source, url="", title=title) if name else source
