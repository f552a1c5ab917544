"""Rewrites what resvg leaves out, HTML labels, flowed text and CSS variables, into what it draws."""

import re
import textwrap
from collections.abc import Iterator
from xml.etree.ElementTree import Element, SubElement

from scoutkit_images.svg.document import length, local_name

_FONT_SIZE = 14
_BREAKS = ("br", "p", "div", "li", "tr")
_VARIABLE = re.compile(r"var\(\s*(--[\w-]+)\s*(?:,((?:[^()]|\([^()]*\))*))?\)")
_AT_MEDIA = re.compile(r"@media[^{]*\{(?:[^{}]|\{[^{}]*\})*\}")
_LIGHT_DARK = re.compile(r"light-dark\(((?:[^(),]|\([^()]*\))*),(?:[^()]|\([^()]*\))*\)")


def words_of(root: Element) -> str:
    lines = []
    for element in root.iter():
        if element.tag in ("title", "desc", "text"):
            pieces = (f" {piece}" if spaced else piece for piece, spaced in _pieces(element))
            lines.append(" ".join("".join(pieces).split()))
    return "\n".join(dict.fromkeys(filter(None, lines)))


def draw_html_labels(root: Element) -> bool:
    """Diagram tools put their labels in `foreignObject`. Says whether any were turned into plain text."""
    changed = False
    for parent in list(root.iter()):
        for index, child in reversed(list(enumerate(parent))):
            if child.tag != "foreignObject":
                continue
            if parent.tag == "switch" and index + 1 < len(parent):
                parent.remove(child)  # The author supplied a fallback.
            else:
                parent[index] = label = _plain_label(child)
                changed |= len(label) > 0
    return changed


def draw_flowed_text(root: Element) -> None:
    """Inkscape before 1.0 wrote text boxes as `flowRoot`, which never became standard."""
    for flow in list(root.iter("flowRoot")):
        box = next(flow.iterfind("flowRegion/*"), flow)
        x, y, width = (length(box.get(name)) for name in ("x", "y", "width"))
        styled = re.search(r"font-size\s*:([^;]+)", flow.get("style", ""))
        size = length(styled[1] if styled else flow.get("font-size")) or _FONT_SIZE
        letters = max(4, int(width / (size * 0.5))) if width else 80
        paragraphs = ["".join(paragraph.itertext()) for paragraph in flow.iter("flowPara")]
        lines = [line for paragraph in paragraphs for line in textwrap.wrap(paragraph, letters) or [""]]
        flow.tag, flow.text, flow[:] = "text", None, []
        for number, line in enumerate(lines):
            SubElement(flow, "tspan", x=str(x), y=str(y + (number * 1.25 + 0.9) * size)).text = line


def resolve_variables(root: Element) -> list[str]:
    """Unresolved, `var()` paints black. The first definition outside any media query is the light theme's.

    Gives the variables in use whose value is a guess, because they have none or several.
    """
    sheets = [element for element in root.iter("style") if element.text]
    styles = [_AT_MEDIA.sub("", sheet.text or "") for sheet in sheets] + [each.get("style", "") for each in root.iter()]
    values: dict[str, list[str]] = {}
    for name, value in re.findall(r"(--[\w-]+)\s*:\s*([^;}]+)", ";".join(styles)):
        values.setdefault(name, []).append(value.strip())
    guessed: dict[str, None] = {}

    def value_of(use: re.Match[str]) -> str:
        choices = values.get(use[1]) or ([use[2].strip()] if use[2] else [])
        if len(set(choices)) != 1:
            guessed[f"var({use[1]})"] = None
        return choices[0] if choices else "currentColor"

    def resolve(text: str) -> str:
        for _ in range(4):  # Variables may name variables.
            text = _VARIABLE.sub(value_of, text)
        return _LIGHT_DARK.sub(r"\1", text)

    for sheet in sheets:
        sheet.text = resolve(sheet.text or "")
    for element in root.iter():
        for key, value in element.items():
            if "var(" in value or "light-dark(" in value:
                element.set(key, resolve(value))
    return list(guessed)


def _pieces(element: Element) -> Iterator[tuple[str, bool]]:
    """Runs of text, each with whether it starts a new line."""
    yield element.text or "", local_name(element.tag) in _BREAKS or "y" in element.attrib or "dy" in element.attrib
    for child in element:
        if local_name(child.tag) not in ("style", "script"):
            yield from _pieces(child)
        yield child.tail or "", False


def _plain_label(html: Element) -> Element:
    x, y, width, height = (length(html.get(name)) for name in ("x", "y", "width", "height"))
    text = "".join("\n" * breaks + re.sub(r"\s+", " ", piece) for piece, breaks in _pieces(html))
    letters = max(12, int(width / (_FONT_SIZE * 0.45))) if width else 80
    lines = [line for paragraph in text.splitlines() for line in textwrap.wrap(paragraph.strip(), letters)]
    style = f"font:{_FONT_SIZE}px sans-serif;stroke:none;text-anchor:{'middle' if width else 'start'}"
    label = Element("text", style=style, transform=html.get("transform", "scale(1)"))
    top = y + max(0, height - len(lines) * _FONT_SIZE * 1.2) / 2
    for number, line in enumerate(lines):
        SubElement(label, "tspan", x=str(x + width / 2), y=str(top + (number * 1.2 + 0.95) * _FONT_SIZE)).text = line
    return label
