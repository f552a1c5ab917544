import base64

import pytest
from PIL import Image

from scoutkit.errors import InputError
from scoutkit_images.svg import drawing


def svg(body, size='width="100" height="100"'):
    return f'<svg xmlns="http://www.w3.org/2000/svg" {size}>{body}</svg>'


def has_red(image):
    return any(red > 200 and green < 60 for _, (red, green, _) in image.convert("RGB").getcolors(1 << 22))


@pytest.mark.parametrize(
    "body",
    [
        '<text x="5" y="50" font-family="No Such Font">Hello</text>',
        '<foreignObject width="90" height="40"><p xmlns="http://www.w3.org/1999/xhtml">Hello</p></foreignObject>',
    ],
)
async def test_text_is_drawn_and_returned(root, reader, see, body):
    (root / "a.svg").write_text(svg(body))
    assert (await reader.read("a.svg")).text == "Hello"
    assert (await see("a.svg")).convert("L").getextrema() == (0, 255)


@pytest.mark.parametrize("size", ['width="100000" height="100000"', 'width="20mm" height="20mm"', 'viewBox="0 0 9 9"'])
async def test_sizes_regions_and_variables(root, see, size):
    (root / "a.svg").write_text(
        svg('<style>:root{--c:red}</style><rect width="50%" height="50%" fill="var(--c)"/>', size)
    )
    assert has_red(await see("a.svg", region="0%,0%,40%,40%", max_size=64))
    assert not has_red(await see("a.svg", region="60%,0%,40%,40%", max_size=64))


async def test_only_files_under_the_roots_are_drawn(root, see):
    outside = root.parent / "secret.png"
    for path in (outside, root / "inside.png"):
        Image.new("RGB", (9, 9), "red").save(path)
    image = '<image width="100" height="100" href="{}"/>'.format
    nested = base64.b64encode(svg(image(outside)).encode()).decode()
    links = [outside, "../secret.png", outside.as_uri(), "&e;", f"data:image/svg+xml;base64,{nested}"]
    body = "".join(map(image, links)) + f'<filter id="f"><feImage href="{outside}"/></filter>'
    body += '<rect width="100" height="100" filter="url(#f)"/>'
    (root / "a.svg").write_text(f'<!DOCTYPE svg [<!ENTITY e "{outside}">]>{svg(body)}')
    assert not has_red(await see("a.svg", max_size=64))
    (root / "b.svg").write_text(svg(image("inside.png")))
    assert has_red(await see("b.svg", max_size=64))


async def test_a_runaway_is_stopped(root, reader, monkeypatch):
    monkeypatch.setattr(drawing, "DRAW_SECONDS", 1)
    body = '<filter id="f"><feTurbulence baseFrequency=".1" numOctaves="9"/></filter>'
    (root / "a.svg").write_text(svg(body + '<rect width="100" height="100" filter="url(#f)"/>' * 500))
    with pytest.raises(InputError, match="SVG that takes over"):
        await reader.read("a.svg")
