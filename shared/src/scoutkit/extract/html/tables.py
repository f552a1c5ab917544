"""Tables of data become Markdown tables. Tables that only lay a page out are read as ordinary text."""

from collections import Counter
from collections.abc import Sequence

from scoutkit.extract.html.inline import inline_markdown
from scoutkit.extract.html.outline import CELL, PRE, Block, Element

_MAX_COLUMNS = 60
_MAX_CELL_BLOCKS = 8
_MAX_CELL_CHARS = 1200
_MAX_REPEATED_CHARS = 80
_MAX_SLOTS_A_CELL = 20


def cell_of(block: Block) -> Element | None:
    """The innermost cell around a block, if it sits in a row."""
    if not block.element.flags & CELL:
        return None
    cell = next(each for each in block.element.lineage() if each.tag in ("td", "th"))
    return cell if cell.parent is not None and cell.parent.tag == "tr" else None


def table_of(block: Block) -> Element | None:
    cell = cell_of(block)
    return next((each for each in cell.lineage() if each.tag == "table"), None) if cell else None


def table_markdown(table: Element, blocks: Sequence[Block], base: str) -> str:
    """Empty if these blocks are not a grid of data."""
    cells: dict[Element, list[Block]] = {}
    for block in blocks:
        if cell := cell_of(block):
            cells.setdefault(cell, []).append(block)
    if not _holds_data(table, cells):
        return ""
    rows: dict[Element | None, dict[int, str]] = {}
    for cell, held in cells.items():
        text = " ".join([inline_markdown(block, base) for block in held]).replace("\n", " ").replace("|", "\\|")
        rows.setdefault(cell.parent, {})[cell.number] = text
    _repeat_spanning_cells(cells, rows)
    columns = sorted({column for row in rows.values() for column in row})
    if not 1 < len(columns) <= _MAX_COLUMNS or len(rows) * len(columns) > _MAX_SLOTS_A_CELL * len(cells):
        return ""
    lines = [f"| {' | '.join([row.get(column, '') for column in columns])} |" for row in rows.values()]
    return "\n".join([lines[0], "|" + " --- |" * len(columns), *lines[1:]])


def _holds_data(table: Element, cells: dict[Element, list[Block]]) -> bool:
    if "#presentation" in table.names or max(Counter(cell.parent for cell in cells).values()) < 2:
        return False
    if any(block.element.flags & PRE for held in cells.values() for block in held):
        return False
    if any(cell.tag == "th" for cell in cells):
        return True
    return all(
        len(held) <= _MAX_CELL_BLOCKS
        and cell.last - cell.first <= _MAX_CELL_BLOCKS
        and sum(len(block.text) for block in held) <= _MAX_CELL_CHARS
        and not any(0 < block.element.heading < 3 for block in held)
        for cell, held in cells.items()
    )


def _repeat_spanning_cells(cells: dict[Element, list[Block]], rows: dict[Element | None, dict[int, str]]) -> None:
    """A short label that spans rows is repeated, so that each row can be read by itself."""
    ordered = list(rows.values())
    position = {row: at for at, row in enumerate(rows)}
    for cell in cells:
        text = rows[cell.parent][cell.number]
        if cell.row_span > 1 and len(text) <= _MAX_REPEATED_CHARS:
            below = position[cell.parent] + 1
            for row in ordered[below : below + cell.row_span - 1]:
                row.setdefault(cell.number, text)
