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
        '<flowRoot><flowRegion><rect width="90" height="40"/></flowRegion><flowPara>Hello</flowPara></flowRoot>',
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


async def test_modern_css_colours(root, see):
    expected = {
        "rgb(0 200 0 / 50%)": (127, 227, 127),
        "hsl(0.5turn 100% 25%)": (0, 128, 128),
        "hwb(120deg 20% 20%)": (51, 204, 51),
        "oklch(62.3% 0.214 259.815)": (43, 127, 255),
        "oklab(0.628 0.2249 0.1258)": (255, 0, 0),
        "lch(54.29 106.84 40.86)": (255, 0, 0),
        "lab(50% none 0)": (119, 119, 119),
        "color(srgb 1 0.5 0)": (255, 128, 0),
        "#f00;fill:color(display-p3 0.9175 0.2003 0.1386)": (255, 0, 0),
        "oklch(1e300 x)": (0, 0, 0),
    }
    body = "".join(f'<rect x="{n * 10}" width="10" height="99" style="fill:{c}"/>' for n, c in enumerate(expected))
    (root / "a.svg").write_text(svg(f'<rect width="100" height="100" fill="white"/>{body}'))
    image = (await see("a.svg", max_size=200)).convert("RGB")
    for place, (colour, rgb) in enumerate(expected.items()):
        assert image.getpixel((int((place + 0.5) * image.width / 10), 50)) == pytest.approx(rgb, abs=3), colour


@pytest.mark.parametrize(
    ("colour", "rgb"),
    [
        ("color-mix(in srgb, red, white)", (255, 128, 128)),
        ("color-mix(in srgb, 25% blue, color-mix(in srgb, rgb(255, 0, 0), red))", (191, 0, 64)),
        ("color-mix(in hsl longer hue, red, lime)", (0, 0, 255)),
        ("color-mix(in srgb, red 20%, red 20%)", (255, 153, 153)),
        ("color(rec2020 1 1 1)", (255, 255, 255)),
        ("RebeccaPurple", (102, 51, 153)),
    ],
)
async def test_mixed_and_rare_colours_are_drawn(root, see, colour, rgb):
    (root / "a.svg").write_text(svg(f'<rect width="100" height="100" fill="white"/><circle r="200" fill="{colour}"/>'))
    assert (await see("a.svg", max_size=64)).convert("RGB").getpixel((9, 9)) == pytest.approx(rgb, abs=3)


async def test_a_colour_that_is_not_drawn_is_named(root, reader):
    colours = ["rgb(from red r g 99)", "Canvas", "var(--absent)", "var(--twice)"]
    body = "<style>.a{--twice:red} .b{--twice:blue} color:hover{fill:teal}</style>"
    (root / "a.svg").write_text(svg(body + "".join(f'<circle r="9" style="fill:{each}"/>' for each in colours)))
    [named] = [change for change in (await reader.read("a.svg")).changes if "not drawn" in change]
    assert sorted(named.partition(": ")[2].split(", ")) == sorted(colours)


async def test_markup_copied_from_a_web_page(root, reader):
    label = '<p>A&nbsp;&mdash;<br>B &amp;<br class="x">&copy;<br/>C<br></br>&reg;</p>'
    body = f'<foreignObject width="99" height="99">{label}</foreignObject>'
    (root / "a.svg").write_text(f'<!DOCTYPE svg [<!ENTITY reg "own">]>{svg(body)}')
    assert (await reader.read("a.svg")).text == "A — B & © C own"


async def test_an_icons_enlargement_is_a_plain_number(root, reader):
    (root / "a.svg").write_text(svg('<circle r="9"/>', 'viewBox="0 0 16 16"'))
    assert "drawn at 6400%" in (await reader.read("a.svg")).changes
