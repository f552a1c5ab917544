"""The number of a list item in figures, letters or Roman numerals."""

_ROMAN = [
    (1000, "m"), (900, "cm"), (500, "d"), (400, "cd"), (100, "c"), (90, "xc"), (50, "l"), (40, "xl"), (10, "x"),
    (9, "ix"), (5, "v"), (4, "iv"), (1, "i"),
]  # fmt: skip


def spelled(number: int, style: str) -> str:
    """`style` is how the first item reads: "1", "01", "a", "A", "i" or "I"."""
    if style in ("", "bullet"):
        return ""
    if style in ("1", "01") or not 0 < number < 4000:
        return str(number).zfill(len(style))
    letters = chr(ord("a") + (number - 1) % 26) * ((number + 25) // 26)
    if style in ("i", "I"):
        letters = ""
        for value, numeral in _ROMAN:
            times, number = divmod(number, value)
            letters += numeral * times
    return letters.upper() if style.isupper() else letters
