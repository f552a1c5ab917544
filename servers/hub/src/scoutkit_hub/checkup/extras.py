"""The optional parts: OCR engines, the browser and the local models."""

import asyncio
from contextlib import aclosing, closing
from importlib.util import find_spec
from subprocess import TimeoutExpired

import httpx
from PIL import Image

from scoutkit.config import Settings
from scoutkit.errors import ScoutkitError
from scoutkit.fetch.browser import Browser
from scoutkit.fetch.download import Download, Downloader, Visit
from scoutkit.models.local.catalogue import HOW_TO_GET_THE_EXTRA, MODELS, LocalModel, has_extra
from scoutkit_hub.checkup.finding import Finding
from scoutkit_images.ocr.engine import EngineError
from scoutkit_images.ocr.rapid import Rapid, rapid_is_installed
from scoutkit_images.ocr.tesseract import find_tesseract

_START_S = 60
_NO_OCR_EXTRA = "That extra is empty on Python 3.15, Intel Macs, macOS 13 and Windows on ARM."
# Handed to the browser from memory; the address is never asked for.
_TRIAL_PAGE = Download(
    "http://doctor.invalid/",
    200,
    httpx.Headers({"content-type": "text/html"}),
    b"<p>This page is long enough for the browser to take it as finished.</p>",
)


async def check_extras(settings: Settings) -> list[Finding]:
    ocr, browser = await asyncio.gather(asyncio.to_thread(_check_ocr), _check_browser(settings))
    return [*ocr, browser, *(_check_model(model, settings) for model in MODELS)]


def _check_model(model: LocalModel, settings: Settings) -> Finding:
    if model.folder(settings):
        return Finding("ok", f"{model.name} is there, for {model.purpose}.")
    next_step = "Run `scoutkit models`" if has_extra() else HOW_TO_GET_THE_EXTRA
    return Finding("off", f"There is no local model for {model.purpose}. {next_step}.")


def _check_ocr() -> list[Finding]:
    program, languages = find_tesseract()
    if languages:
        tesseract = Finding("ok", f"Tesseract reads {', '.join(languages)}.")
    elif program:
        tesseract = Finding("warning", f"{program} has no languages, or does not start. Install Tesseract again.")
    else:
        tesseract = Finding("off", "Tesseract is not installed.")
    if rapid_is_installed():
        return [tesseract, _try_rapid()]
    if languages:
        return [
            tesseract,
            Finding("off", f"RapidOCR, which is better at Chinese, comes with the `ocr` extra. {_NO_OCR_EXTRA}"),
        ]
    no_engine = f"read_image_text has no engine. Install Tesseract, or the `ocr` extra. {_NO_OCR_EXTRA}"
    return [tesseract, Finding("warning", no_engine)]


def _try_rapid() -> Finding:
    try:
        with closing(Rapid()) as rapid:
            rapid.read(Image.new("RGB", (64, 64), "white"), _START_S)
    except (EngineError, TimeoutExpired) as error:
        return Finding("fault", f"{error}. Install the `ocr` extra again, or remove it.")
    return Finding("ok", "RapidOCR starts.")


async def _check_browser(settings: Settings) -> Finding:
    if not find_spec("playwright") and not settings.scoutkit_browser:
        return Finding("off", "Pages that need scripts are read only with the `browser` extra and Chrome or Chromium.")
    try:
        async with aclosing(Downloader(settings)) as downloader, aclosing(Browser(settings, downloader)) as browser:
            await browser.render(_TRIAL_PAGE, "", Visit(), _START_S)
    except ScoutkitError as error:
        return Finding("fault" if settings.scoutkit_browser else "warning", f"Browser: {error}")
    return Finding("ok", "The browser starts.")
