"""A parsed page: its visible text as a flat list of blocks, each pointing into the tree of elements."""

from collections.abc import Iterator
from dataclasses import dataclass, field

# What an element is, or lies inside. Plain ints, as `enum.Flag` is too slow for the parser's inner loop.
LINK, BOLD, ITALIC, CODE, STRUCK, SUP, SUB, PRE, CONTROL = (1 << bit for bit in range(9))
NAV, HEADER, FOOTER, ASIDE, MAIN, ARTICLE, FORM, DIALOG = (1 << bit for bit in range(9, 17))
ITEM, CELL, QUOTE, FIGURE, NOSCRIPT, FORMULA = (1 << bit for bit in range(17, 23))
FOLDED = 1 << 23  # hidden until a click
UNVOICED = 1 << 24  # aria-hidden
SPACED = 1 << 25  # its line breaks and spaces are shown
UNWRAPPED = 1 << 26  # and its lines are never wrapped, as code is set
UNSPACED = 1 << 27  # its parts touch unless the markup has a space, as in a function's signature
NOTE, PICTURED, IMAGE, TAB, PANEL = (1 << bit for bit in range(28, 33))
UNREADABLE = 1 << 33  # its font is too small to see

HEADING_LEVELS = {f"h{level}": level for level in range(1, 7)}


@dataclass(slots=True, eq=False)
class Element:
    tag: str
    parent: "Element | None"
    names: str = ""  # its class, id, role and itemprop
    flags: int = 0
    href: str = ""
    heading: int = 0
    number: int = 0  # of a list item or a row; of a cell, its column
    counter: int = 0  # of the items, rows or columns in it so far; of a cell, the columns it spans
    row_span: int = 1
    numerals: str = ""  # of a list that is not numbered in figures: "a", "A", "i" or "I"
    controls: str = ""  # of a tab, its panel's id after a "#"
    # It holds blocks[first:last].
    first: int = 0
    last: int = 0

    def lineage(self) -> Iterator["Element"]:
        """Itself, then its ancestors."""
        element: Element | None = self
        while element is not None:
            yield element
            element = element.parent


Stretch = tuple[str, Element]


@dataclass(slots=True, eq=False)
class Block:
    """A paragraph, heading, list item, cell or piece of code. `element` is the innermost one around all of it."""

    element: Element
    runs: list[Stretch]
    text: str
    after_image: bool = False


# Blocks that the page does not have as text, by the block that they go above. None stands for the end.
Additions = dict[Block | None, list[Block]]


@dataclass
class Tree:
    blocks: list[Block] = field(default_factory=list)
    title: str = ""
    base: str = ""
    meta: dict[str, str] = field(default_factory=dict)
    times: list[tuple[int, str]] = field(default_factory=list)  # the block at each <time>, and its value
    linked_data: list[str] = field(default_factory=list)
    scripts: list[str] = field(default_factory=list)  # the inline ones, and data left for them in attributes
    frames: list[str] = field(default_factory=list)  # their addresses
    anchors: dict[str, int] = field(default_factory=dict)  # the block at each id
    pictures: list[tuple[int, str, Element]] = field(default_factory=list)  # the next block, the address, the parent
    tabs: set[Element] = field(default_factory=set)
    panels: list[Element] = field(default_factory=list)
    revealed: bool = False  # its body was hidden until a script should run
    mostly_hidden: bool = False
    has_permalinks: bool = False  # its headings carry the "¶" links of a generated manual
    has_scripts: bool = False
    has_empty_mount: bool = False  # an element such as <div id="root">, left for a framework to fill
    has_password_field: bool = False
    flattened: bool = False  # some elements were nested too deeply to be kept
    partial: bool = False
