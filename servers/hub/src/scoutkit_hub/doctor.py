"""Check keys, folders, extras, the proxy and the store, and say how to mend each fault.

It spends nothing unless --live is given. The exit status is 1 if there is a fault. Warnings leave it at 0.
"""

import argparse
import asyncio
import platform
from collections import Counter
from collections.abc import Awaitable, Callable

from scoutkit import __version__
from scoutkit.config import Settings
from scoutkit.errors import ScoutkitError
from scoutkit_hub.checkup.extras import check_extras
from scoutkit_hub.checkup.finding import Finding
from scoutkit_hub.checkup.folders import check_document_folders, check_folders
from scoutkit_hub.checkup.keys import check_keys
from scoutkit_hub.checkup.live import check_live
from scoutkit_hub.checkup.origins import check_origins
from scoutkit_hub.checkup.proxies import check_proxies
from scoutkit_hub.checkup.sign_in import check_sign_in
from scoutkit_hub.checkup.store import check_store
from scoutkit_hub.terminal import show
from scoutkit_serving.launch import add_documents_flag, add_env_file_flag, settings_from

Check = Callable[[Settings], Awaitable[list[Finding]]]

_CHECKS: dict[str, Check] = {
    "Network": check_proxies,
    "Search and model": check_keys,
    "Image folders": check_folders,
    "Document folders": check_document_folders,
    "Store": check_store,
    "Signing in": check_sign_in,
    "Extras": check_extras,
}


def add_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("roots", nargs="*", metavar="ROOT", help="allowed folders to check, in place of IMAGE_ROOTS")
    parser.add_argument("--live", action="store_true", help="also run one small search and one tool call, both billed")
    add_documents_flag(parser)
    add_env_file_flag(parser)


def run(flags: argparse.Namespace) -> int:
    if flags.live:
        show("--live runs one small search and one tool call with your keys. Your vendors bill both.\n")
    show(f"Scoutkit {__version__}, Python {platform.python_version()}, {platform.platform()}\n")
    findings: list[Finding] = []
    try:
        findings += check_origins(flags.env_file)
        settings = settings_from(flags)
    except ScoutkitError as error:
        # Going on with a default in place of a bad address would send a key where it was not meant to go.
        findings.append(Finding("fault", f"{error} Correct it; nothing else is checked until then."))
        _show_section("Settings", findings, str)
    else:
        _show_section("Settings", findings, settings.redact)
        findings += asyncio.run(_check_all(settings, _CHECKS | ({"Live": check_live} if flags.live else {})))
    counts = Counter(finding.level for finding in findings)
    show(", ".join(f"{counts[level]} {level}{'s' * (counts[level] != 1)}" for level in ("fault", "warning")) + ".")
    return 1 if counts["fault"] else 0


async def _check_all(settings: Settings, checks: dict[str, Check]) -> list[Finding]:
    async def findings_of(check: Check) -> list[Finding]:
        try:
            return await check(settings)
        except ScoutkitError as error:
            return [Finding("fault", str(error))]

    running = {title: asyncio.create_task(findings_of(check)) for title, check in checks.items()}
    for title, task in running.items():
        _show_section(title, await task, settings.redact)
    return [finding for task in running.values() for finding in task.result()]


def _show_section(title: str, findings: list[Finding], redact: Callable[[str], str]) -> None:
    lines = [f"  {each.level.upper() if each.level == 'fault' else each.level:8} {each.text}" for each in findings]
    show(redact("\n".join([title, *lines, ""])))
