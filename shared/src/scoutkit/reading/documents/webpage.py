"""An HTML page as Markdown."""

import re
from collections.abc import Sequence
from contextlib import suppress
from urllib.parse import urljoin

from scoutkit.reading.documents.block_pages import find_obstacle
from scoutkit.reading.documents.content.manuals import is_manual
from scoutkit.reading.documents.content.roles import other_roles
from scoutkit.reading.documents.content.second_opinion import declared_details
from scoutkit.reading.documents.content.selection import main_content
from scoutkit.reading.documents.html.embedded import framework_text, linked_data_text
from scoutkit.reading.documents.html.figures import add_figures
from scoutkit.reading.documents.html.inline import link_target
from scoutkit.reading.documents.html.linked_data import Item, linked_items
from scoutkit.reading.documents.html.markdown import links_of, to_markdown
from scoutkit.reading.documents.html.metadata import find_author, find_published, find_title, near_the_top
from scoutkit.reading.documents.html.parser import parse_html
from scoutkit.reading.documents.html.tabs import label_tabs
from scoutkit.reading.documents.html.tree import ASIDE, FOOTER, HEADER, LINK, NAV, NOSCRIPT, Additions, Block, Tree
from scoutkit.reading.documents.result import Extracted
from scoutkit.reading.documents.word_count import word_count

THIN_WORDS = 60
SHELL_WORDS = 12
MAX_REFRESH_DELAY_S = 10

_REFRESH = re.compile(r"(\d{0,6})[\d.]*\s*[;,\s]\s*(?:url\s*=\s*)?['\"]?([^'\"]+)", re.IGNORECASE)
_ASKS_FOR_SCRIPTS = re.compile(
    r"(?:enable|turn on|activate|requires?|needs?|without|启用|开启|включите)\W{0,3}(?:\w+ )?javascript"
    r"|javascript (?:is |must be |to be )?(?:required|disabled|enabled|not enabled)",
    re.IGNORECASE,
)
_WAITING = re.compile(r"(?:loading|please wait|加载中|正在加载|загрузка)[\w ]{0,25}\W*", re.IGNORECASE)
_PARTIAL = "Partial: the page's markup is too large or too deeply nested, so only its beginning was read."
_FLATTENED = "The page's markup is too deeply nested in places, where its text is given without structure."
_REVEALED = "The page hides this text until its script has run."
_MOSTLY_HIDDEN = "Most of the page's text is hidden from its readers, and was left out."
_FROM_DATA = "The page is built by JavaScript; this text comes from the data embedded in it."


def extract_webpage(html: str, url: str) -> Extracted:
    tree = parse_html(html)
    items = linked_items(tree.linked_data)
    base = _base_address(tree, url)
    placeholders = [block for block in tree.blocks if _is_placeholder(block)]
    content = main_content(tree, items)
    if placeholders:
        unwanted = set(placeholders)
        content = [block for block in content if block not in unwanted]
    words = sum(word_count(block.text) for block in content)
    causes = {_PARTIAL: tree.partial, _FLATTENED: tree.flattened and not tree.partial}
    causes |= {_REVEALED: tree.revealed, _MOSTLY_HIDDEN: tree.mostly_hidden}
    notices = [notice for notice, applies in causes.items() if applies]
    written = to_markdown(tree, _with_tabs_and_figures(tree, content), base, other_roles(tree, content, placeholders))
    text, anchors, left_out = written.text, written.anchors, written.left_out
    needs_scripts = words < THIN_WORDS and _is_shell(tree, content, placeholders)
    obstacle = find_obstacle(tree, words)
    if words < THIN_WORDS and not obstacle and (embedded := _embedded_text(tree, items, base, words, needs_scripts)):
        text, needs_scripts = embedded if needs_scripts or not text else f"{text}\n\n{embedded}", False
        anchors, left_out = {}, [(len(text), role, block) for _, role, block in left_out]
        notices.append(_FROM_DATA)
    if not text and not needs_scripts:
        notices += _frame_notices(tree, base)
    return Extracted(
        text,
        *_title_and_author(tree, items, content),
        find_published(tree, items, content, url),
        tuple(notices),
        is_partial=tree.partial,
        anchors=anchors,
        left_out=left_out,
        links=_links(tree, base if base != url else ""),
        obstacle=obstacle,
        doi=(tree.meta.get("citation_doi") or tree.meta.get("prism.doi", "")).strip()[:300],
        refresh_to=_refresh_target(tree, base, words),
        needs_scripts=needs_scripts,
    )


def _title_and_author(tree: Tree, items: Sequence[Item], content: Sequence[Block]) -> tuple[str, str]:
    """What the page states plainly, and otherwise what trafilatura makes of its metadata."""
    title, author = find_title(tree), find_author(tree, items, content)
    if title and author:
        return title, author
    other_title, other_author = declared_details(tree, near_the_top(tree, content))
    if tree.title and _is_subheading(other_title, tree, content):
        other_title = ""
    return title or other_title or tree.title, author or other_author


def _is_subheading(name: str, tree: Tree, content: Sequence[Block]) -> bool:
    """trafilatura takes any heading whose class is "title", such as that of a box in the middle of the text."""
    if any(name in declared for declared in (tree.title, *tree.meta.values())):
        return False
    headings = [block for block in content if block.element.heading]
    return any(block.text == name and block.element.heading >= headings[0].element.heading for block in headings[1:])


def _with_tabs_and_figures(tree: Tree, content: list[Block]) -> list[Block]:
    kept = set(content)
    above: Additions = {}
    label_tabs(tree, kept, above)
    add_figures(tree, kept, above, every_picture=is_manual(tree))
    blocks: list[Block] = []
    for block in tree.blocks:
        blocks += above.get(block, ())
        if block in kept:
            blocks.append(block)
    return blocks + above.get(None, [])


def _base_address(tree: Tree, url: str) -> str:
    with suppress(ValueError):
        if (base := urljoin(url, tree.base.strip())).startswith(("http://", "https://")) and len(base) < 2000:
            return base
    return url


def _links(tree: Tree, base: str) -> dict[str, str]:
    """Few callers ask for them, so an address stays relative unless the page has a <base> of its own."""
    labels = links_of(tree)
    return {link_target(href, base): label for href, label in labels.items()} if base else labels


def _frame_notices(tree: Tree, base: str) -> list[str]:
    targets = " ".join(dict.fromkeys(filter(None, (link_target(frame, base) for frame in tree.frames))))
    return [f"The page only shows other pages in frames. Read those: {targets}"] if targets else []


def _is_placeholder(block: Block) -> bool:
    """Text that only stands in for what a script will show."""
    if block.element.flags & NOSCRIPT:
        return len(block.text) < 300 and "javascript" in block.text.lower()
    if len(block.text) < 40 and _WAITING.fullmatch(block.text) and block.text.endswith(("...", "…", "ing", "中")):
        return True
    return len(block.text) < 100 and block.element.last < 5 and bool(_ASKS_FOR_SCRIPTS.search(block.text))


def _is_shell(tree: Tree, content: Sequence[Block], placeholders: Sequence[Block]) -> bool:
    """Whether a page with little text is waiting for its scripts, and not simply short."""
    if not tree.has_scripts:
        return bool(tree.blocks) and not content
    own = [block for block in content if not block.element.flags & (NAV | HEADER | FOOTER | ASIDE | LINK)]
    own = [block for block in own if not block.element.heading]
    words = sum(word_count(block.text) for block in own)
    has_sentence = any(block.text[-1] in ".!?。！？" for block in own)
    return bool(placeholders) or tree.has_empty_mount or (words < SHELL_WORDS and not has_sentence)


def _embedded_text(tree: Tree, items: Sequence[Item], base: str, shown_words: int, is_shell: bool) -> str:
    """Empty unless the data says clearly more than the page shows. A one-line description is not the content."""
    text = linked_data_text(items, base)
    if (is_shell or not shown_words) and word_count(text) < 5 * THIN_WORDS:
        text = max(text, framework_text(tree.scripts, base), key=len)
    has_body = any("articleBody" in item or "offers" in item for item in items)
    enough = SHELL_WORDS if has_body or not items else 3 * SHELL_WORDS
    return text if word_count(text) >= max(enough, 2 * shown_words) else ""


def _refresh_target(tree: Tree, base: str, words: int) -> str:
    match = _REFRESH.match(tree.meta.get("refresh", ""))
    if not match or int(match[1] or 0) > (MAX_REFRESH_DELAY_S if words < THIN_WORDS else 0):
        return ""
    with suppress(ValueError):
        return urljoin(base, match[2].strip())
    return ""
