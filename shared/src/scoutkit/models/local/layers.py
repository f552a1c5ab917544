"""The layers that the local models share, in NumPy.

Their publishers give safetensors weights. PyTorch would run them too, but on Linux it is a download of several
gigabytes, and it has no build for Intel Macs.
"""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open

from scoutkit.errors import ConfigError

Array = NDArray[np.float32]


class Weights:
    """Each is read from the file when it is first used."""

    def __init__(self, folder: Path, norm_epsilon: float) -> None:
        try:
            self._file: Any = safe_open(folder / "model.safetensors", "numpy")
        except (OSError, SafetensorError) as error:
            raise ConfigError(
                f"The model in {folder} is damaged ({error}). Delete it and run `scoutkit models`."
            ) from None
        self._epsilon = norm_epsilon
        self._read: dict[str, Array] = {}

    def __getitem__(self, name: str) -> Array:
        if name not in self._read:
            self._read[name] = self._file.get_tensor(name).astype(np.float32, copy=False)
        return self._read[name]

    def rows(self, name: str, numbers: list[int]) -> Array:
        """A few rows of a table that is too large to be worth holding."""
        table = self._file.get_slice(name)
        return np.concatenate([table[number : number + 1] for number in numbers]).astype(np.float32)

    def linear(self, name: str, x: Array) -> Array:
        product: Array = x @ self[f"{name}.weight"].T
        product += self[f"{name}.bias"]
        return product

    def norm(self, name: str, x: Array) -> Array:
        centred = x - x.mean(-1, keepdims=True)
        scaled: Array = centred / np.sqrt((centred * centred).mean(-1, keepdims=True) + self._epsilon)
        return scaled * self[f"{name}.weight"] + self[f"{name}.bias"]


def gelu(x: Array) -> Array:
    """Worked in one array, since making a new one costs more than the arithmetic."""
    gate: Array = x * x
    gate *= 0.7978846 * 0.044715
    gate += 0.7978846
    gate *= x
    np.tanh(gate, out=gate)
    gate += 1
    gate *= x
    gate *= 0.5
    return gate


def softmax(x: Array) -> Array:
    raised: Array = np.exp(x - x.max(-1, keepdims=True))
    raised /= raised.sum(-1, keepdims=True)
    return raised


def by_head(x: Array, heads: int) -> Array:
    return x.reshape(len(x), heads, -1).transpose(1, 0, 2)


def joined_heads(x: Array) -> Array:
    return x.transpose(1, 0, 2).reshape(x.shape[1], -1)
