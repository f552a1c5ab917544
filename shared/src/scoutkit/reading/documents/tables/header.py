"""Finds the row that names a sheet's columns, under any title, and makes the names."""

from itertools import pairwise

from scoutkit.reading.documents.markup import is_figure, starts_with_header

ROWS_LOOKED_AT = 40
_MAX_NAME_CHARS = 120

Rows = dict[int, list[str]]  # the first rows that hold anything, by their numbers


def header_rows(rows: Rows) -> range:
    """The one or two rows of the header. With none, the range is empty and stops at the first row of data."""
    numbers, cells = list(rows), list(rows.values())
    counts = [sum(map(bool, row)) for row in cells]
    usual = sorted(counts)[len(counts) * 3 // 4]
    wide = [at for at, count in enumerate(counts) if count > usual / 2 or (count > 1 and _names(cells[at:]))]
    at = wide[0]
    for below in wide[1:]:
        is_apart = numbers[below] > numbers[below - 1] + 1 and not any(map(is_figure, cells[below]))
        is_lesser = counts[at] < counts[below] or any(one == other != "" for one, other in pairwise(cells[at]))
        if is_lesser and (is_apart or _names(cells[below:])):
            at = below
        elif counts[below] >= usual:
            break
    own, upper = cells[at], rows.get(numbers[at] - 1, [])
    if starts_with_header(cells[at:]) is False:
        if len(own) == len(upper) == 2 and upper[1] and not upper[0]:  # It names only the second of two columns.
            return range(numbers[at] - 1, numbers[at])
        return range(numbers[at], numbers[at])
    named = list(filter(None, own))
    needs_upper = len(set(named)) < len(named) or any(a and not b for a, b in zip(upper, own, strict=False))
    return range(numbers[at] - (needs_upper and sum(map(bool, upper)) > 1), numbers[at] + 1)


def is_row_of_units(rows: list[list[str]]) -> bool:
    """Whether the first row holds only short marks such as "kg" or "(EUR)", each above figures."""
    marks = {at: cell for at, cell in enumerate(rows[0]) if cell} if len(rows) > 1 else {}
    return bool(marks) and all(
        len(cell) < 9 and not is_figure(cell) and is_figure(rows[1][at]) for at, cell in marks.items()
    )


def column_names(header: list[list[str]], width: int) -> list[str]:
    """A label in the upper of two rows also stands over the empty cells to its right."""
    names, taken, group = [], {"_row", "_hidden"}, ""
    for at in range(width):
        labels = [row[at] for row in header]
        if len(labels) == 2:
            group = labels[0] = labels[0] or group
        name = " ".join(" ".join(dict.fromkeys(labels)).split())[:_MAX_NAME_CHARS] or letters_of(at)
        names.append(unique(name, taken))
    return names


def unique(name: str, taken: set[str]) -> str:
    """SQL does not tell names apart by case."""
    own, count = name, 1
    while own.lower() in taken:
        own = f"{name}_{(count := count + 1)}"
    taken.add(own.lower())
    return own


def letters_of(column: int) -> str:
    return (letters_of(column // 26 - 1) if column > 25 else "") + chr(ord("A") + column % 26)


def _names(rows: list[list[str]]) -> bool:
    """Whether the first row has words or years over every column of figures that it reaches."""
    figures = [cell for cell in rows[0] if is_figure(cell) and not (len(cell) == 4 and "1900" < cell < "2100")]
    return not figures and bool(starts_with_header(rows))
