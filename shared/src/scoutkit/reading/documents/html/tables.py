"""Tables of data become Markdown tables. Tables that only lay a page out are read as ordinary text."""

from collections import Counter
from collections.abc import Sequence
from itertools import groupby, islice

from scoutkit.reading.documents.html.code import table_code
from scoutkit.reading.documents.html.inline import inline_markdown
from scoutkit.reading.documents.html.tree import BOLD, CELL, PRE, Block, Element
from scoutkit.reading.documents.markup import markdown_table, starts_with_header

_MAX_COLUMNS = 60
_MAX_CELL_BLOCKS = 8
_MAX_CELL_CHARS = 1200
_MAX_REPEATED_CHARS = 200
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
    if all(cell.tag == "td" for cell in cells):
        by_row = groupby(cells, lambda cell: cell.parent)
        if code := table_code([[block for cell in line for block in cells[cell]] for _, line in by_row]):
            return code
    if not _holds_data(table, cells):
        return ""
    rows: dict[Element | None, dict[int, str]] = {}
    for cell, held in cells.items():
        rows.setdefault(cell.parent, {})[cell.number] = _cell_text(held, base)
    _repeat_spanning_cells(cells, rows)
    _join_header_rows(cells, rows)
    _repeat_across_columns(cells, rows)
    columns = sorted({column for row in rows.values() for column in row})
    if not 1 < len(columns) <= _MAX_COLUMNS or len(rows) * len(columns) > _MAX_SLOTS_A_CELL * len(cells):
        return ""
    grid = [[row.get(column, "") for column in columns] for row in rows.values()]
    top = next(iter(rows))
    is_marked = all(_is_head(cell, held) for cell, held in cells.items() if cell.parent is top)
    return markdown_table(grid, has_header=is_marked or bool(starts_with_header(grid)))


def _is_head(cell: Element, blocks: Sequence[Block]) -> bool:
    if cell.tag == "th" or any(each.tag == "thead" for each in islice(cell.lineage(), 3)):
        return True
    return all(
        element.flags & BOLD or element.heading for block in blocks for text, element in block.runs if text.strip()
    )


def _cell_text(blocks: Sequence[Block], base: str) -> str:
    pieces = []
    for before, block in zip([None, *blocks], blocks, strict=False):
        if before:
            are_items = before.element.tag == block.element.tag == "li"
            pieces.append("; " if are_items and before.text[-1] not in ".,;:。" else "\n")
        pieces.append(inline_markdown(block, base))
    return "".join(pieces)


def _join_header_rows(cells: dict[Element, list[Block]], rows: dict[Element | None, dict[int, str]]) -> None:
    """Markdown has one header row, so "Price" over "Month" and "Year" becomes "Price Month" and "Price Year"."""
    if len(rows) < 3:
        return
    upper, lower = islice(rows, 2)
    heads = [cell for cell in cells if cell.parent in (upper, lower)]
    groups = [cell for cell in heads if cell.parent is upper]
    if len(groups) < 2 or any(cell.tag != "th" for cell in heads) or all(cell.counter == 1 for cell in groups):
        return
    if any(len(rows[upper][group.number]) > _MAX_REPEATED_CHARS for group in groups):
        return
    for group in groups:
        name = rows[upper][group.number]
        for column in range(group.number, group.number + group.counter):
            own = rows[lower].get(column, "")
            if own != name and (own or column == group.number):
                rows[lower][column] = f"{name} {own}".strip()
    del rows[upper]


def _holds_data(table: Element, cells: dict[Element, list[Block]]) -> bool:
    if "#presentation" in table.names or max(Counter(cell.parent for cell in cells).values()) < 2:
        return False
    code = [block for held in cells.values() for block in held if block.element.flags & PRE]
    if any(cell.tag == "th" for cell in cells):
        return not any("\n" in "".join([text for text, _ in block.runs]).strip() for block in code)
    if code:
        return False
    return all(
        len(held) <= _MAX_CELL_BLOCKS
        and cell.last - cell.first <= _MAX_CELL_BLOCKS
        and sum(len(block.text) for block in held) <= _MAX_CELL_CHARS
        and not any(0 < block.element.heading < 3 for block in held)
        for cell, held in cells.items()
    )


def _repeat_spanning_cells(cells: dict[Element, list[Block]], rows: dict[Element | None, dict[int, str]]) -> None:
    """A cell that spans rows is repeated, so that each row can be read by itself."""
    ordered = list(rows.values())
    position = {row: at for at, row in enumerate(rows)}
    for cell in cells:
        text = rows[cell.parent][cell.number]
        if cell.row_span > 1:
            below = position[cell.parent] + 1
            for row in ordered[below : below + cell.row_span - 1]:
                for column in range(cell.number, cell.number + cell.counter):
                    row.setdefault(column, text if len(text) <= _MAX_REPEATED_CHARS else "(as above)")


def _repeat_across_columns(cells: dict[Element, list[Block]], rows: dict[Element | None, dict[int, str]]) -> None:
    """So is one that spans columns, unless it is all there is in its row, as the title of a group of rows is."""
    columns = {column for row in rows.values() for column in row}
    spanning = [cell for cell in cells if cell.counter > 1 and len(rows.get(cell.parent, ())) > 1]
    for cell in spanning:
        row = rows[cell.parent]
        text = row[cell.number]
        for column in columns.intersection(range(cell.number, cell.number + cell.counter)):
            row.setdefault(column, text if len(text) <= _MAX_REPEATED_CHARS else "(as on the left)")
