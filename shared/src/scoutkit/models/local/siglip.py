"""SigLIP (Zhai and others 2023), which gives a picture and its description vectors that point the same way."""

import math
from pathlib import Path

import numpy as np
from threadpoolctl import ThreadpoolController  # type: ignore[import-untyped]
from tokenizers import Tokenizer

from scoutkit.concurrency import stop_if_cancelled
from scoutkit.models.local.catalogue import IMAGE_TEXT
from scoutkit.models.local.layers import Array, Weights, by_head, gelu, joined_heads, softmax

# Those of the base model. Its config.json leaves them out, as defaults.
_LAYERS = 12
_HEADS = 12
_PATCH = 16
_NORM_EPSILON = 1e-6
# It was trained on texts padded to this length, and gives nonsense for any other.
_TEXT_TOKENS = 64
_END = 1
_SIDE = 160
_MERGED_A_LAYER = 8


class _Weights(Weights):
    def linear(self, name: str, x: Array) -> Array:
        """Pictures come by the thousand, so their matrices are laid out once in the order that multiplies fastest."""
        key = f"{name}.weight"
        if name.startswith("vision") and not self[key].flags.f_contiguous:
            self._read[key] = np.asfortranarray(self[key])
        return super().linear(name, x)


class Siglip:
    """With a `side` of 224 and nothing `merged`, this is the publisher's model exactly.

    The defaults take under a third of its work: pictures are smaller, and in each layer the most alike patches
    become one (Bolya and others 2023, "Token Merging").
    """

    def __init__(self, folder: Path, side: int = _SIDE, merged: int = _MERGED_A_LAYER) -> None:
        self.name = f"{IMAGE_TEXT.name}@{IMAGE_TEXT.revision}/{side}/{merged}"
        self.side = side
        self._merged = merged
        self._weights = _Weights(folder, _NORM_EPSILON)
        self._positions = _regridded(self._weights["vision_model.embeddings.position_embedding.weight"], side // _PATCH)
        # On matrices this small, BLAS's threads mostly wait for one another. Pictures run side by side instead.
        self._blas = ThreadpoolController().select(user_api="blas")
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.enable_truncation(_TEXT_TOKENS)
        self._tokenizer.enable_padding(pad_id=_END, length=_TEXT_TOKENS)

    def text_vector(self, text: str) -> list[float]:
        with self._blas.limit(limits=1):
            return list(self._of_text(text).tolist())

    def picture_vector(self, pixels: bytes) -> list[float]:
        with self._blas.limit(limits=1):
            return list(self._of_picture(pixels).tolist())

    def _of_text(self, text: str) -> Array:
        weights, tokens = self._weights, self._tokenizer.encode(text.encode(errors="replace").decode()).ids
        x = weights.rows("text_model.embeddings.token_embedding.weight", tokens)
        x, _ = self._encode("text_model", x + weights["text_model.embeddings.position_embedding.weight"], 0)
        return weights.linear("text_model.head", weights.norm("text_model.final_layer_norm", x[-1]))

    def _of_picture(self, pixels: bytes) -> Array:
        weights, across = self._weights, self.side // _PATCH
        levels = np.frombuffer(pixels, np.uint8).astype(np.float32) / 127.5 - 1
        patches = levels.reshape(across, _PATCH, across, _PATCH, 3).transpose(0, 2, 4, 1, 3).reshape(across**2, -1)
        kernel = weights["vision_model.embeddings.patch_embedding.weight"]
        x = patches @ kernel.reshape(len(kernel), -1).T + weights["vision_model.embeddings.patch_embedding.bias"]
        x, sizes = self._encode("vision_model", x + self._positions, self._merged)
        return self._pool(weights.norm("vision_model.post_layernorm", x), sizes)

    def _encode(self, tower: str, x: Array, merged: int) -> tuple[Array, Array]:
        """The tokens, and how many patches each stands for."""
        weights, sizes = self._weights, np.ones(len(x), np.float32)
        for layer in (f"{tower}.encoder.layers.{number}" for number in range(_LAYERS)):
            stop_if_cancelled()
            normed = weights.norm(f"{layer}.layer_norm1", x)
            query, key, value = (weights.linear(f"{layer}.self_attn.{kind}_proj", normed) for kind in "qkv")
            x = x + weights.linear(f"{layer}.self_attn.out_proj", _attend(query, key, value, sizes))
            if merged:
                x, sizes = _merge(x, sizes, key, merged)
            x = x + self._widened(layer, weights.norm(f"{layer}.layer_norm2", x))
        return x, sizes

    def _widened(self, layer: str, x: Array) -> Array:
        return self._weights.linear(f"{layer}.mlp.fc2", gelu(self._weights.linear(f"{layer}.mlp.fc1", x)))

    def _pool(self, x: Array, sizes: Array) -> Array:
        """One learnt token attends to all the others."""
        weights, head = self._weights, "vision_model.head"
        matrices, biases = (np.split(weights[f"{head}.attention.in_proj_{part}"], 3) for part in ("weight", "bias"))
        inputs = (weights[f"{head}.probe"][0], x, x)
        query, key, value = (each @ w.T + b for each, w, b in zip(inputs, matrices, biases, strict=True))
        pooled = weights.linear(f"{head}.attention.out_proj", _attend(query, key, value, sizes))
        return np.ravel(pooled + self._widened(head, weights.norm(f"{head}.layernorm", pooled)))


def _regridded(positions: Array, across: int) -> Array:
    """The vectors of a square grid of patches, interpolated for a grid of another size."""
    trained = math.isqrt(len(positions))
    centres = (np.arange(across) + 0.5) * trained / across - 0.5
    shares = np.maximum(0, 1 - abs(np.subtract.outer(centres, np.arange(trained))))
    return np.asarray(np.kron(shares, shares) @ positions, np.float32)


def _attend(query: Array, key: Array, value: Array, sizes: Array) -> Array:
    query, key, value = (by_head(each, _HEADS) for each in (query, key, value))
    scores = (query / math.sqrt(query.shape[-1])) @ key.transpose(0, 2, 1)
    return joined_heads(softmax(scores + np.log(sizes)) @ value)


def _merge(x: Array, sizes: Array, key: Array, count: int) -> tuple[Array, Array]:
    """Each even token picks the odd one whose key is nearest, and the nearest pairs are averaged."""
    unit = key / np.linalg.norm(key, axis=-1, keepdims=True)
    likeness = unit[::2] @ unit[1::2].T
    chosen = np.argsort(-likeness.max(-1))[: min(count, len(x) // 4)]
    sums, sizes = x * sizes[:, None], sizes.copy()
    for source, target in zip(2 * chosen, 2 * likeness.argmax(-1)[chosen] + 1, strict=True):
        sums[target] += sums[source]
        sizes[target] += sizes[source]
    return np.delete(sums / sizes[:, None], 2 * chosen, 0), np.delete(sizes, 2 * chosen)
