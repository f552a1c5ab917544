"""Brings samples of more than 8 bits to 8, so that the levels that hold data can be told apart."""

from typing import Any

FULL_SCALE = {"uchar": 255, "ushort": 65535, "float": 1, "double": 1}
# Instruments mark gaps with the largest number that they can write.
_ABSURD = 1e30
GAP = 2 * _ABSURD


def has_data(image: Any, no_data: float | None) -> Any:
    """A libvips mask, band by band. NaN fails every comparison."""
    real = image.abs() < _ABSURD
    return real if no_data is None else real & (image != no_data)


def to_eight_bits(image: Any, sample_format: str, changes: list[str]) -> Any:
    """`image` is in memory, with `GAP` where it has no data. All bands share one range, which keeps their colours."""
    real = has_data(image, None)
    if not real.max():
        changes.append("it holds no data")
        return real
    low, high = real.ifthenelse(image, _ABSURD).min(), real.ifthenelse(image, -_ABSURD).max()
    full, kind = FULL_SCALE.get(sample_format, 0), "grey" if image.bands == 1 else "colour"
    # Instruments write 10 or 12 bits into 16, which at the full scale would look black.
    # Resampling overshoots at edges, so a shrunk 12-bit picture reaches into the 13th bit.
    if full and low >= 0 and high <= full * 1.001 and (high > full / 8 or high == low or full == 255):
        low, high = 0, full
        changes += [f"deep {kind} scaled to 8 bits"] * (full != 255)
    else:
        low = min(low, 0) if kind == "colour" else low
        changes.append(f"{kind} levels {low:g} to {high:g} stretched from black to white")
    if not real.min():
        changes.append("places without data shown in black")
    return real.ifthenelse((image - low) * (255 / ((high - low) or 1)) + 0.5, 0).cast("uchar")
