"""Bytes to text."""


def decode_page(data: bytes, content_type: str = "", url: str = "") -> str:
    """A download, as a browser shows it: a false label is believed."""
    from w3lib.encoding import html_to_unicode

    return html_to_unicode(content_type, data, url=url or None)[1]


def decode_file(data: bytes) -> str:
    """A saved file, which has no header to name its encoding."""
    return data.decode(file_encoding(data), "replace")


def file_encoding(data: bytes) -> str:
    import chardet

    found = chardet.detect(
        data, encoding_era=chardet.EncodingEra.MODERN_WEB, max_bytes=len(data) + 1, prefer_superset=True
    )
    return found["encoding"] or "utf-8"
