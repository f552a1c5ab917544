"""Small documents for the reader's tests and benchmarks."""

import io
import zlib

from PIL import Image, ImageDraw, ImageFont

PROSE = "The harbour office publishes tide tables each week, and the pilots read them before every crossing."


def article(body=f"<p>{PROSE}</p>", head="<title>Tides</title>"):
    return (
        f'<!doctype html><html><head>{head}</head><body><nav><a href="/">Home</a> <a href="/about">About us</a></nav>'
        f'<main><h1>Tides</h1>{body}</main><footer><a href="/privacy">Privacy policy</a></footer></body></html>'
    )


def pdf(
    *pages, trailer=b"", font=b"<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>", catalog=b"", on_page=b"", more=()
):
    """A page is a line of text, or its compressed content stream. `more` objects are numbered after the pages."""
    objects = [
        b"<</Type/Catalog/Pages 2 0 R%s>>" % catalog,
        b"<</Type/Pages/Count %d/Kids[%s]>>"
        % (len(pages), b" ".join(b"%d 0 R" % (5 + 2 * n) for n in range(len(pages)))),
        font,
        b"<</Title(Tide report)/Author(Ana Reis)/CreationDate(D:20240305120000Z)>>",
    ]
    for page in pages:
        stream = page if isinstance(page, bytes) else zlib.compress(b"BT /F 12 Tf 50 700 Td (%s) Tj ET" % page.encode())
        objects += [
            b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Resources<</Font<</F 3 0 R>>>>/Contents %d 0 R%s>>"
            % (len(objects) + 2, on_page),
            b"<</Filter/FlateDecode/Length %d>>stream\n%s\nendstream" % (len(stream), stream),
        ]
    objects += more
    data, index = b"%PDF-1.4\n", b"xref\n0 %d\n0000000000 65535 f \n" % (len(objects) + 1)
    for number, content in enumerate(objects, 1):
        index += b"%010d 00000 n \n" % len(data)
        data += b"%d 0 obj\n%s\nendobj\n" % (number, content)
    ending = b"trailer<</Size %d/Root 1 0 R/Info 4 0 R%s>>\nstartxref\n%d\n%%%%EOF" % (
        len(objects) + 1,
        trailer,
        len(data),
    )
    return data + index + ending


def locked_pdf():
    keys = b"/O<%s>/U<%s>" % (b"11" * 32, b"22" * 32)
    return pdf("Secret", trailer=b"/ID[<00><00>]/Encrypt<</Filter/Standard/V 1/R 2/P -4%s>>" % keys)


def picture(width, height):
    png = io.BytesIO()
    Image.new("RGB", (width, height), "teal").save(png, "PNG")
    return png.getvalue()


def scanned_pdf(*lines):
    """A page for each line, as a picture."""
    pages, file = [Image.new("L", (1200, 500), "white") for _ in lines], io.BytesIO()
    for page, line in zip(pages, lines, strict=True):
        ImageDraw.Draw(page).text((80, 120), line, font=ImageFont.load_default(40))
    pages[0].save(file, "PDF", save_all=True, append_images=pages[1:])
    return file.getvalue()
