"""Which files count as pictures. Listing goes by extension; reading goes by content."""

from collections.abc import Iterable

from scoutkit.errors import ConfigError

_BUILT_IN = {
    "JPEG": "jpg jpeg jpe jfif mpo",
    "PNG": "png apng",
    "GIF": "gif",
    "BMP": "bmp",
    "WEBP": "webp",
    "SVG": "svg svgz",
    "HEIF": "heic heif hif",
    "AVIF": "avif avifs",
    "TIFF": "tif tiff",
    "ICO": "ico",
    "RAW": "dng nef nrw arw cr2 cr3 pef raf orf rw2",
}
# Pillow knows these extensions, but only names their files or hands them to another program.
_NOT_DECODED = {"EPS", "PDF", "MPEG", "BUFR", "GRIB", "HDF5", "WMF", "PALM", "IPTC"}


class Formats:
    def __init__(self, extra_extensions: Iterable[str] = ()) -> None:
        self.by_extension = {extension: name for name, known in _BUILT_IN.items() for extension in known.split()}
        for extension in (each.lower().lstrip("*.") for each in extra_extensions):
            if extension not in self.by_extension:
                self.by_extension[extension] = _format_of(extension)
        # An extension that no decoder claims is another name for formats that are read anyway.
        self.names = tuple(dict.fromkeys(filter(None, self.by_extension.values())))

    def extensions_like(self, word: str) -> list[str]:
        """`jpg` and `jpeg` are one format, so either word finds both."""
        name = self.by_extension.get(word, word.upper())
        return [each for each, its in self.by_extension.items() if each == word or (name and its == name)]


def _format_of(extension: str) -> str:
    from PIL import Image

    name = Image.registered_extensions().get(f".{extension}", "")
    if name in _NOT_DECODED:
        raise ConfigError(f"IMAGE_EXTENSIONS names {extension}, which cannot be decoded here. Take it out.")
    return name
