"""Chooses the engines for a language, in the order in which they are tried."""

import re

from scoutkit.errors import ConfigError, InputError
from scoutkit.paths.forms import plain_form
from scoutkit_images.ocr.engine import Engine
from scoutkit_images.ocr.rapid import Rapid
from scoutkit_images.ocr.tesseract import Tesseract

# Tesseract's name for each language, and what else people call it.
_NAMES = {
    "eng": "en english code source programming inglés ingles 英文 英语 английский",
    "spa": "es spanish español espanol castellano",
    "chi_sim": "zh zho chi ch cn chinese mandarin simplified 中文 简体中文 汉语",
    "chi_tra": "traditional 繁體中文 繁体中文",
    "rus": "ru russian русский",
    "deu": "de ger german deutsch",
    "fra": "fr fre french français",
    "ita": "it italian italiano",
    "por": "pt portuguese português",
    "jpn": "ja jp japanese 日本語",
    "kor": "ko korean 한국어",
    "ukr": "uk ukrainian українська",
}
_READ_BY_RAPID = {"eng", "spa", "chi_sim", "chi_tra", "deu", "fra", "ita", "por", "jpn"}
_GET_TESSERACT = (
    "Tesseract (`brew install tesseract tesseract-lang`, `winget install UB-Mannheim.TesseractOCR`, or "
    "`apt install tesseract-ocr{}`)"
)
_GET_RAPID = "Scoutkit's `ocr` extra (`scoutkit[ocr]` in the uvx --from argument)"


def choose_engines(language: str, program: str, installed: list[str], rapid: Rapid | None) -> list[Engine]:
    wanted = _parse(language, installed)
    extra: list[Engine] = [rapid] if rapid and set(wanted) <= _READ_BY_RAPID else []

    def tesseract(*names: str) -> list[Engine]:
        usable = [name for name in dict.fromkeys(names) if name in installed]
        return [Tesseract(program, "+".join(usable))] if usable else []

    if not wanted:
        others = [name for name in ("rus", "chi_sim") if name in installed]
        engines = tesseract("eng", "spa") + extra + [each for name in others for each in tesseract(name, "eng")]
        if engines := engines or tesseract(*installed[:3]):
            return engines
        raise ConfigError(f"No OCR engine is installed. Install {_GET_RAPID}, or {_GET_TESSERACT.format('')}.")
    missing = [name for name in wanted if name not in installed]
    # Text in any language quotes English names.
    own = [] if missing else tesseract(*wanted, "eng")
    if own or extra:
        return extra + own if wanted[0].startswith("chi") else own + extra
    packages = "".join(f" tesseract-ocr-{name.replace('_', '-')}" for name in missing)
    alternative = f", or {_GET_RAPID}" if set(wanted) <= _READ_BY_RAPID else ""
    raise ConfigError(
        f"No OCR engine for `language` {'+'.join(missing)} is installed. "
        f"Install {_GET_TESSERACT.format(packages)}{alternative}."
    )


def _parse(language: str, installed: list[str]) -> list[str]:
    text = plain_form(language[:200]).lower()
    text = re.sub(r"zh[-_](tw|hk|hant)\b|traditional chinese|chinese \(?traditional", "chi_tra", text)
    text = re.sub(r"\b([a-z]{2})[-_][a-z]{2,4}\b", r"\1", text).replace("chi-", "chi_")  # en-US, zh_CN
    wanted = []
    for word in re.findall(r"\w+", text):
        if word in ("auto", "and", "any", "detect"):
            continue
        name = next((name for name, others in _NAMES.items() if word in others.split()), word)
        if name not in installed and not re.fullmatch(r"[a-z]{3}(_[a-z]+)?", name):
            raise InputError(
                f"`language` {word[:30]!r} is not known. Give auto, English, Spanish, Chinese, Russian, code, "
                "or one of Tesseract's names, such as deu."
            )
        wanted.append(name)
    return wanted
