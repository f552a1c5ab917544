"""Says what a file is when it is not a picture that can be read."""

import re

from scoutkit_images.decoding.source import UnreadablePictureError
from scoutkit_images.geometry import Size
from scoutkit_images.limits import MAX_PIXELS, MAX_SOURCE_SIDE

HEAD_BYTES = 16_384
_EXPORT = "Export it as PNG or JPEG first."
_ENABLE = "Export it as PNG or JPEG, or add {} to IMAGE_EXTENSIONS."
_SIGNATURES = (
    (rb"\Z", "it is empty (0 bytes)", "Save or download it again."),
    (rb"version https://git-lfs", "it is a Git LFS pointer, not the picture itself", "Run `git lfs pull`."),
    (rb"/annex/objects/", "it is a git-annex pointer, not the picture itself", "Run `git annex get`."),
    (
        rb"(?i)(\xef\xbb\xbf)?\s*(<\?xml.*?>\s*)?(<!--.*?-->\s*)?<(!doctype html|html|head|body|title|meta|script|h1)",
        "it is an HTML page, not a picture; probably a failed download saved an error page",
        "Download it again.",
    ),
    (rb"%PDF", "it is a PDF document", "`read_url` or `fetch_page` with view=image shows a page of it."),
    (rb"%!PS|\xc5\xd0\xd3\xc6", "it is a PostScript drawing", _EXPORT),
    (rb"PK\x03\x04", "it is a ZIP archive or an office document", "Extract the pictures from it first."),
    (rb"\x1f\x8b", "it is a gzip archive", "Unpack it first."),
    (rb"\x00\x05\x16\x07", "it is a macOS resource file (AppleDouble)", "Read the file without `._` in its name."),
    (rb"\xff\x0a|\0\0\0\x0cJXL ", "it is a JPEG XL picture, which is not supported", _EXPORT),
    (rb"8BPS", "it is a Photoshop document", _ENABLE.format("psd")),
    (rb"\0\0\0\x0cjP  |\xff\x4f\xff\x51", "it is a JPEG 2000 picture", _ENABLE.format("jp2")),
    (rb"....ftyp|\x1a\x45\xdf\xa3|RIFF....AVI ", "it is a video", "Export a frame as PNG or JPEG first."),
    (rb"\x89PNG\n\x1a|\x89PNG\r\r", "it is a PNG that was damaged by a transfer as text", "Copy it again as binary."),
    (rb"data:image/|iVBORw0KGgo|/9j/4", "it is a picture written out as base64 text", "Decode it to a file first."),
    (rb"\s*[{\[]\s*[\"{]", "it is JSON text, not a picture; probably an error reply", "Download it again."),
    (rb"\s*<[?\w]", "it is XML or HTML text, not a picture", "Download it again, or read it as text."),
    (rb"\0+\Z", "it starts with nothing but zero bytes, as an unfinished download does", "Download it again."),
    (rb"[^\0-\x08\x0e-\x1a]+\Z", "it is a text file, not a picture", "Read it as text."),
)


def not_a_picture(head: bytes, readable: tuple[str, ...]) -> UnreadablePictureError:
    for signature, reason, advice in _SIGNATURES:
        if re.match(signature, head[:1024], re.DOTALL):
            return UnreadablePictureError(reason, advice)
    return UnreadablePictureError(
        f"its content is none of {', '.join(readable)}", "Convert it, or add its format to IMAGE_EXTENSIONS."
    )


def damaged(format_name: str, error: BaseException) -> UnreadablePictureError:
    """A decoder's own words can quote the file, so they only choose between ours."""
    said = str(error).lower()
    if isinstance(error, MemoryError) or re.search(r"(insufficient|out of) memory|failed to allocate", said):
        return too_large(f"it is a {format_name} file that needs more memory than is free")
    if re.search(r"truncat|premature|end of|not enough|eof|read error", said):
        return UnreadablePictureError(
            f"it is a {format_name} file that is cut off (truncated)", "Copy or download it again."
        )
    return UnreadablePictureError(
        f"it is a {format_name} file that is damaged, cut off, or of a kind that cannot be decoded",
        "Copy it again, or export it as PNG or JPEG.",
    )


def too_large(what: str) -> UnreadablePictureError:
    return UnreadablePictureError(what, "Shrink or split it with an image editor first.")


def require_affordable(size: Size) -> None:
    width, height = size
    if width * height > MAX_PIXELS or max(size) > MAX_SOURCE_SIDE:
        raise too_large(
            f"it declares {size} pixels ({width * height / 1e6:,.0f} megapixels, a possible pixel bomb); the "
            f"limit is {MAX_PIXELS // 10**6} megapixels and {MAX_SOURCE_SIDE:,} px a side"
        )
